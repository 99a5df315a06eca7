//! The YAML file of a ROS map.

use std::path::{Path, PathBuf};

use gridmill_geo::{CoordinateSystem, Georef};
use serde::Deserialize;

use crate::bytes::HEAD_BYTES;
use crate::grids::image::Image;
use crate::text;
use crate::{Error, Result};

/// The grey that mapping tools save unexplored cells in.
pub const UNEXPLORED: f64 = 205.0;

#[derive(Deserialize, PartialEq)]
pub(super) struct Description {
    image: PathBuf,
    resolution: Real,
    /// The x and y of the bottom-left corner, and the angle of the rows in radians.
    origin: [Real; 3],
    negate: Option<Real>,
    occupied_thresh: Option<Real>,
    pub(super) free_thresh: Real,
    mode: Option<String>,
}

/// A number as ROS reads it: perhaps in quotes, or one of YAML's words for true and false.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub(super) struct Real(pub(super) f64);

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
    pub(super) fn parse(text: &[u8]) -> Result<Self> {
        if text.len() >= HEAD_BYTES {
            return Err(Error::limit(
                "the YAML of a map in the format ros is past the limit of 64 KiB",
            ));
        }
        serde_saphyr::from_str(&text::string(text)).map_err(|error| {
            let message = error.without_snippet().to_string();
            Error::malformed(message.lines().next().unwrap_or_default()).at("ROS map (format ros)")
        })
    }

    /// Where the image should be and then, if that is elsewhere, a file of its name beside the
    /// YAML: maps are saved with full paths, and copied to other computers.
    pub(super) fn image_paths(&self, yaml: &Path) -> Vec<PathBuf> {
        let folder = yaml.parent().unwrap_or(Path::new(""));
        let moved = self.image.file_name().filter(|_| self.image.has_root());
        let names = [self.image.as_os_str()].into_iter().chain(moved);
        names.map(|name| folder.join(name).components().collect()).collect()
    }

    /// Whether a shade is free space. In raw mode it is the occupancy in percent.
    pub(super) fn freedom(&self) -> Result<impl Fn(f64) -> bool + Copy + use<>> {
        let (raw, is_trinary) = match self.mode.as_deref().map(str::to_ascii_lowercase).as_deref() {
            None | Some("trinary") => (false, true),
            Some("scale") => (false, false),
            Some("raw") => (true, false),
            Some(other) => {
                return Err(Error::unsupported(format!("ROS map mode {other:?} is not supported")));
            }
        };
        let negate = self.negate.is_some_and(|negate| negate.0 != 0.0);
        // Nav2 works in single precision, which decides a shade that lies on the threshold.
        let free = self.free_thresh.0 as f32;
        let occupied = self.occupied_thresh.map_or(1.0, |occupied| occupied.0.min(1.0)) as f32;
        Ok(move |shade: f64| {
            if is_trinary && shade.round() == UNEXPLORED {
                return false;
            }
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
    pub(super) fn georef(&self, rows: usize, warnings: &mut Vec<String>) -> Option<Georef> {
        let ([x, y, mut yaw], resolution) = (self.origin.map(|real| real.0), self.resolution.0);
        if yaw.is_nan() {
            warnings.push("the yaw of the origin is NaN, and is taken as 0".to_owned());
            yaw = 0.0;
        }
        let (sin, cos) = (resolution * yaw.sin(), resolution * yaw.cos());
        let transform = [x - rows as f64 * sin, cos, sin, y + rows as f64 * cos, sin, -cos];
        Georef::new(transform, CoordinateSystem::local()).filter(|_| resolution > 0.0)
    }

    /// The lines that hold for any part of the map.
    pub(super) fn settings(&self) -> String {
        let mode = self.mode.as_ref().map_or(String::new(), |mode| format!("mode: {mode}\n"));
        let negate = u8::from(self.negate.is_some_and(|negate| negate.0 != 0.0));
        let occupied = self.occupied_thresh.map_or(1.0, |occupied| occupied.0);
        format!(
            "{mode}resolution: {:?}\nnegate: {negate}\noccupied_thresh: {occupied:?}\nfree_thresh: {:?}\n",
            self.resolution.0, self.free_thresh.0
        )
    }
}

/// The YAML for an image of this name that holds part of a map, whose bottom-left corner is that
/// of the cell at `row` and `col`. `None` if `map` is no ROS map.
pub fn yaml_for_part(map: &Image, name: &str, [row, col]: [usize; 2]) -> Option<String> {
    let (settings, georef) = (map.ros_settings.as_ref()?, map.georef.as_ref()?);
    let ([x, y], [_, cos, _, _, sin, _]) = (georef.corner(row + 1, col), georef.transform());
    let (name, yaw) = (serde_json::Value::from(name), sin.atan2(cos));
    Some(format!("image: {name}\norigin: [{x:?}, {y:?}, {yaw:?}]\n{settings}"))
}
