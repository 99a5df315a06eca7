//! Bytes to polygons, each with its coordinate system and some of its properties.

mod feature;
mod geojson;
mod geopackage;
mod shapefile;
mod table;
#[cfg(test)]
mod tests;
mod well_known;

pub use feature::{Feature, Features, OutlineFormat, PendingFeature};

use crate::bytes::Input;
use crate::{Error, Result};

/// Every format of polygons, in the order in which they are tried.
pub static FORMATS: &[&OutlineFormat] =
    &[&geopackage::FORMAT, &shapefile::FORMAT, &geojson::FORMAT, &table::FORMAT];

/// The format that the file's contents show.
pub fn detect(input: &Input) -> Option<&'static OutlineFormat> {
    let head = input.head();
    FORMATS.iter().copied().find(|format| (format.recognises)(input, &head))
}

/// The format of a file that is meant to hold polygons. Failing its contents, its name decides,
/// and that format's reader then says what is wrong.
pub fn best_guess(input: &Input) -> Result<&'static OutlineFormat> {
    let extension = input.extension();
    let by_name = || FORMATS.iter().copied().find(|format| format.about.has_extension(&extension));
    let unknown = "not GeoJSON, a GeoPackage, a Shapefile, or a table with WKT or WKB";
    detect(input).or_else(by_name).ok_or_else(|| Error::malformed(unknown).at_byte(0))
}
