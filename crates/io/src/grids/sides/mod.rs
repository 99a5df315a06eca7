//! The files beside a raster that GDAL takes as part of it: `.aux.xml`, `.msk`, world files and
//! `.prj`. Damage to the first two is an error, because they say which cells are valid. One of the
//! others is passed over with a warning, and the raster then has no place or no system.

mod mask;
mod names;
mod world;
mod write;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use gridmill_core::grid::CellRule;
use gridmill_geo::{CoordinateSystem, Georef};

pub(super) use names::Precedence;
pub use write::SideFile;
pub(super) use write::side_files_for;

use super::declared::Declared;
use super::image::{Image, Images, Placement};
use crate::bytes::Input;
use crate::support::escape::path_label;
use crate::text;
use crate::{Error, Result};

/// Bytes of a side file that is text. Histograms and attribute tables make an `.aux.xml` large.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Gives each image its place on the map. As in GDAL, the side files belong to the first.
pub(super) fn attach(
    images: Images,
    raster: &Input,
    precedence: Precedence,
    rule: &CellRule,
) -> Images {
    let mut sides = raster.has_sides().then(|| Sides {
        raster: raster.clone(),
        precedence,
        rule: rule.clone(),
    });
    Box::new(images.map(move |image| {
        let (sides, mut image) = (sides.take(), image?);
        if let Some(sides) = sides {
            sides.amend(&mut image)?;
        }
        let Placement { transform, crs } = std::mem::take(&mut image.placement);
        image.georef = transform.and_then(|transform| {
            Georef::new(transform, crs.unwrap_or_else(CoordinateSystem::unnamed))
        });
        Ok(image)
    }))
}

struct Sides {
    raster: Input,
    precedence: Precedence,
    /// It chooses the band of a `.msk` that has one for each.
    rule: CellRule,
}

impl Sides {
    fn amend(&self, image: &mut Image) -> Result<()> {
        use Precedence::*;
        let declared = match self.found(names::aux).next() {
            Some((label, file)) => file
                .and_then(|file| Declared::parse(&text_of(&file)?))
                .map_err(|error| error.at(label))?,
            None => Declared::default(),
        };
        declared.scale(&mut image.pixel);
        let is_transparent = !(image.pixel.hidden.is_empty() && image.pixel.key.is_empty());
        if self.precedence == AuxFirst || (self.precedence == WorldFirst && !is_transparent) {
            declared.set_nodata(&mut image.pixel);
        }
        // GDAL prefers a mask within the raster.
        if let Some((label, file)) =
            self.found(names::mask).next().filter(|_| image.valid.is_none())
        {
            let valid = file.and_then(|file| mask::open(&file, image, &self.rule, label.clone()));
            image.valid = Some(valid.map_err(|error| error.at(label))?);
        }
        let Image { placement: Placement { transform, crs }, warnings, .. } = image;
        if self.precedence == HeaderAndPrj {
            *crs = self.first_parsed(names::prj, CoordinateSystem::parse, warnings)?;
            return Ok(());
        }
        *crs = declared.crs.or(crs.take());
        *transform = match declared.transform.or(*transform) {
            Some(found) if self.precedence == AuxFirst => Some(found),
            found => self.first_parsed(names::world, world::parse, warnings)?.or(found),
        };
        Ok(())
    }

    /// Those of these files that exist, each with its name for messages.
    fn found(
        &self,
        names_of: fn(&Path) -> Vec<PathBuf>,
    ) -> impl Iterator<Item = (String, Result<Input>)> {
        names_of(self.raster.name()).into_iter().filter_map(|path| {
            let file = self.raster.open_side(&path)?;
            let name = Path::new(path.file_name().unwrap_or(OsStr::new("")));
            Some((format!("side file {}", path_label(name)), file))
        })
    }

    /// The meaning of the first of these text files that has one.
    fn first_parsed<T>(
        &self,
        names_of: fn(&Path) -> Vec<PathBuf>,
        parse: fn(&str) -> Result<T>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<T>> {
        for (label, file) in self.found(names_of) {
            let text = file.and_then(|file| text_of(&file)).map_err(|error| error.at(&label))?;
            match parse(&text) {
                Ok(meaning) => return Ok(Some(meaning)),
                Err(error) => warnings.push(format!("{label} is ignored: {error}")),
            }
        }
        Ok(None)
    }
}

fn text_of(file: &Input) -> Result<String> {
    if file.len() > MAX_TEXT_BYTES {
        return Err(Error::limit("the file is past the limit of 64 MiB"));
    }
    let text = text::string(&file.bytes(0..file.len()));
    file.verify().map(|()| text)
}
