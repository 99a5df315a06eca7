//! ROS occupancy maps: a YAML file that names an image and says which shades are free.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_core::grid::{CellRule, CellTest};
use serde::Deserialize;

use super::drivers;
use crate::bytes::{HEAD_BYTES, Input};
use crate::grids::canvas::copy;
use crate::grids::reading::Reading;
use crate::grids::{Georef, GridItem, GridItems, GridOptions, PendingGrid};
use crate::support::escape::path_label;
use crate::{Error, Result};

/// The grey that mapping tools save unexplored cells in.
const UNEXPLORED: f64 = 205.0;

#[derive(Deserialize)]
struct Description {
    image: PathBuf,
    resolution: Real,
    /// The x and y of the bottom-left corner, and the angle of the rows in radians.
    origin: [Real; 3],
    negate: Option<Real>,
    occupied_thresh: Option<Real>,
    free_thresh: Real,
    mode: Option<String>,
}

/// A number as ROS reads it: perhaps in quotes, or one of YAML's words for true and false.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Real(f64);

impl TryFrom<String> for Real {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "on" => Ok(Self(1.0)),
            "false" | "no" | "n" | "off" => Ok(Self(0.0)),
            ".nan" => Ok(Self(f64::NAN)),
            number => number.parse().map(Self).map_err(|_| format!("{text:?} is not a number")),
        }
    }
}

impl Description {
    fn parse(text: &[u8]) -> Result<Self> {
        if text.len() >= HEAD_BYTES {
            return Err(Error::limit(
                "the YAML of a map in the format ros is past the limit of 64 KiB",
            ));
        }
        // A copy, because mapped bytes may change and so must never be taken as a `str`.
        let text = text.to_vec();
        serde_saphyr::from_slice(&text).map_err(|error| {
            let message = error.without_snippet().to_string();
            Error::malformed(message.lines().next().unwrap_or_default()).at("ROS map (format ros)")
        })
    }

    fn image_beside(&self, yaml: &Path) -> PathBuf {
        yaml.parent().unwrap_or(Path::new("")).join(&self.image).components().collect()
    }

    /// Whether a shade is free space. In raw mode it is the occupancy in percent.
    fn freedom(&self) -> Result<impl Fn(f64) -> bool + Copy + use<>> {
        let raw = match self.mode.as_deref().map(str::to_ascii_lowercase).as_deref() {
            None | Some("trinary" | "scale") => false,
            Some("raw") => true,
            Some(other) => {
                return Err(Error::unsupported(format!("ROS map mode {other:?} is not supported")));
            }
        };
        let negate = self.negate.is_some_and(|negate| negate.0 != 0.0);
        // Nav2 works in single precision, which decides a shade that lies on the threshold.
        let free = self.free_thresh.0 as f32;
        let occupied = self.occupied_thresh.map_or(1.0, |occupied| occupied.0.min(1.0)) as f32;
        Ok(move |shade: f64| {
            let shade = shade as f32;
            let occupancy = match (raw, negate) {
                (true, _) => shade.round() / 100.0,
                (false, true) => shade / 255.0,
                (false, false) => 1.0 - shade / 255.0,
            };
            occupancy <= free && occupancy <= occupied
        })
    }

    /// The image's rows run down, against y. `None` if the position is no number.
    fn georef(&self, rows: usize) -> Option<Georef> {
        let ([x, y, yaw], resolution) = (self.origin.map(|real| real.0), self.resolution.0);
        let (sin, cos) = (resolution * yaw.sin(), resolution * yaw.cos());
        let transform = [x - rows as f64 * sin, cos, sin, y + rows as f64 * cos, sin, -cos];
        Georef::new(transform, gridmill_geo::CoordinateSystem::local()).filter(|_| resolution > 0.0)
    }
}

pub(super) fn side_files(input: &Input) -> Vec<PathBuf> {
    let description = Description::parse(&input.head());
    description.map(|map| map.image_beside(input.name())).into_iter().collect()
}

/// Advice for a PGM that is read by itself, though it is the image of the map beside it.
pub(super) fn hint_for_image(image: &Input, rule: &CellRule) -> Option<String> {
    // A walk reads the map in place of its image.
    if !image.is_named() || *rule != CellRule::default() || image.extension() != "pgm" {
        return None;
    }
    let names_image = |path: &PathBuf| {
        let named = image.open_related(path).map(|yaml| side_files(&yaml)).unwrap_or_default();
        named.iter().any(|named| named.file_name() == image.name().file_name())
    };
    let yaml = ["yaml", "yml"]
        .map(|end| image.name().with_extension(end))
        .into_iter()
        .find(names_image)?;
    Some(format!(
        "this is the image of a ROS map, and by itself it sets unexplored cells too; name {} to \
         get the free space",
        path_label(&yaml)
    ))
}

pub(super) fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let description = Description::parse(&input.head())?;
    let path = description.image_beside(input.name());
    let in_image = move |error: Error| error.at(format_args!("image {}", path.display()));
    let image = input.open_related(&description.image_beside(input.name())).map_err(&in_image)?;
    let rule = options.cells.clone();
    let keeps_labels = options.keeps_labels;
    let cells = 8 * image.len() as u64;
    // The runner watches only the YAML file for changes, so the grid must not lie in the image.
    let detached = move || {
        let item = if keeps_labels {
            load(&description, &image.with_stream(image.reader())?, rule, true)?
        } else {
            let item = load(&description, &image, rule, false)?;
            GridItem { grid: copy(&image, &item.grid)?, ..item }
        };
        image.verify().map(|()| item)
    };
    Ok(PendingGrid::new(cells, move || detached().map_err(in_image)).alone())
}

fn load(
    description: &Description,
    image: &Input,
    rule: CellRule,
    keeps_labels: bool,
) -> Result<GridItem> {
    let is_free = description.freedom()?;
    let threshold = description.free_thresh.0;
    let invert = rule.invert;
    let mut item;
    if rule.test != CellTest::NonZero || rule.band.is_some() {
        item = decode(image, Reading::Stored(rule).keeping_labels(keeps_labels))?;
    } else {
        let reading = Reading::Shade(Arc::new(move |shade| is_free(shade) != invert));
        item = decode(image, reading.keeping_labels(keeps_labels))?;
        item.rule = format!("occupancy {} {threshold}", if invert { ">" } else { "<=" }).into();
        if is_free(UNEXPLORED) {
            let unexplored = Reading::Shade(Arc::new(|shade| shade.round() == UNEXPLORED));
            let count = decode(image, unexplored)?.grid.count_set();
            item.warnings.extend((count > 0).then(|| {
                format!(
                    "free_thresh {threshold} makes {count} cells of unexplored grey (205) free; \
                     0.196 would leave them out"
                )
            }));
        }
    }
    item.format = format!("ros, {}", item.format).into();
    item.georef = description.georef(item.grid.rows());
    Ok(item)
}

fn decode(image: &Input, reading: Reading) -> Result<GridItem> {
    (drivers::first_of(image, reading)?.load)()
}
