//! One source of a VRT: which window of which file goes where in the raster.

use std::path::{Path, PathBuf};

use gridmill_core::grid::Area;

use super::document::{number_in, path_of, recognises, refuse_changes, refused};
use crate::bytes::Input;
use crate::grids::bands;
use crate::grids::declared::number;
use crate::grids::image::Image;
use crate::grids::mosaic::tiles::{Holes, OpenImage, open_tile};
use crate::grids::xml::Element;
use crate::{Error, Result};

/// GDAL computes offsets from map positions, so they are whole only to within rounding.
const WHOLE: f64 = 0.01;

/// A rectangle's top, left, height and width.
fn rectangle(source: &Element, name: &str) -> Result<Option<[i64; 4]>> {
    let Some(element) = source.child(name) else { return Ok(None) };
    let mut sides = [0; 4];
    for (side, key) in sides.iter_mut().zip(["yOff", "xOff", "ySize", "xSize"]) {
        let value = number(element.attribute(key).unwrap_or_default())
            .map_err(|error| error.at(name))?
            .to_f64();
        let is_whole = (value - value.round()).abs() <= WHOLE && value.abs() < 1e12;
        *side = is_whole
            .then_some(value.round() as i64)
            .ok_or_else(|| refused("a source that is off its lattice, and so needs resampling,"))?;
    }
    Ok(Some(sides))
}

/// A source as the XML has it, cut to the raster.
#[derive(PartialEq)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) from: Area,
    pub(super) to: Area,
    pub(super) holes: Holes,
}

pub(super) struct Vrt<'a> {
    pub(super) input: &'a Input,
    pub(super) shape: [usize; 2],
    pub(super) open_image: OpenImage,
}

impl Vrt<'_> {
    /// Opens a source, or only one band of it.
    pub(super) fn opener(
        &self,
        path: &Path,
        band: Option<usize>,
    ) -> impl Fn() -> Result<Image> + use<> {
        let (vrt, path, open_image) = (self.input.clone(), path.to_owned(), self.open_image);
        let open = move |path: &Path| {
            let file = open_tile(&vrt, path)?;
            if recognises(&file.head()) {
                return Err(refused("another VRT as a source"));
            }
            let image = open_image(&file)?;
            match band.filter(|&band| (band, image.pixel.bands) != (0, 1)) {
                Some(band) => bands::split(image)?
                    .nth(band)
                    .ok_or_else(|| Error::malformed(format!("it has no band {}", band + 1)))?,
                None => Ok(image),
            }
        };
        move || open(&path).map_err(|error| error.in_file(&path))
    }

    /// The source with the band that is taken from it. `None` if it lies outside the raster.
    pub(super) fn source(&self, element: &Element) -> Result<Option<(Source, usize)>> {
        if !["SimpleSource", "ComplexSource", "AveragedSource"].iter().any(|name| element.is(name))
        {
            return Err(refused(format_args!("<{}>", element.name())));
        }
        refuse_changes(element)?;
        let path = path_of(element, self.input.name())?;
        let band = element
            .text_of("SourceBand")
            .unwrap_or("1")
            .parse::<usize>()
            .ok()
            .and_then(|band| band.checked_sub(1));
        let band = band.ok_or_else(|| refused("a source that is no plain band"))?;
        let stated = |key| {
            element
                .child("SourceProperties")?
                .attribute(key)?
                .parse::<u32>()
                .ok()
                .map(|side| side as usize)
        };
        let shape = match (stated("RasterYSize"), stated("RasterXSize")) {
            (Some(rows), Some(cols)) => [rows, cols],
            _ => self.opener(&path, None)().map(|image| [image.rows, image.cols])?,
        };
        let whole = [0, 0, shape[0] as i64, shape[1] as i64];
        let (from, to) = match (rectangle(element, "SrcRect")?, rectangle(element, "DstRect")?) {
            (None, None) => (whole, whole),
            (Some(from), Some(to)) if from[2..] == to[2..] => (from, to),
            _ => return Err(refused("a source at another resolution, which needs resampling,")),
        };
        let [rows, cols] = [0, 1].map(|axis| {
            let skipped = 0.max(-from[axis]).max(-to[axis]);
            let end = from[axis + 2]
                .min(shape[axis] as i64 - from[axis])
                .min(self.shape[axis] as i64 - to[axis]);
            (skipped < end).then(|| {
                [from[axis], to[axis]]
                    .map(|start| (start + skipped) as usize..(start + end) as usize)
            })
        });
        let holes = match number_in(element, "NODATA")? {
            _ if element.is("SimpleSource") => Holes::None,
            Some(value) => Holes::Value(value),
            None if element
                .text_of("UseMaskBand")
                .is_some_and(|flag| flag.eq_ignore_ascii_case("true")) =>
            {
                Holes::Own
            }
            None => Holes::None,
        };
        Ok(rows.zip(cols).map(|([from_rows, rows], [from_cols, cols])| {
            (
                Source {
                    path,
                    from: Area { rows: from_rows, cols: from_cols },
                    to: Area { rows, cols },
                    holes,
                },
                band,
            )
        }))
    }
}
