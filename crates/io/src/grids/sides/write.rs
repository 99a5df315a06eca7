//! The side files that say what a written raster cannot.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use gridmill_core::grid::samples::Pixel;
use gridmill_geo::Georef;

use super::names::Precedence;
use crate::Result;
use crate::grids::declared::nodata_colour;
use crate::grids::formats::tiff;
use crate::grids::raster::Raster;

/// The contents of a file that belongs beside a raster.
pub struct SideFile {
    name: fn(&Path) -> PathBuf,
    pub bytes: Vec<u8>,
}

impl SideFile {
    pub fn beside(&self, raster: &Path) -> PathBuf {
        (self.name)(raster)
    }
}

/// The files that give a raster this place, and the nodata, scales and mask of `unsaid`.
pub(in crate::grids) fn side_files_for(
    precedence: Precedence,
    mut place: Option<&Georef>,
    unsaid: Option<Raster>,
) -> Result<Vec<SideFile>> {
    let mut sides = Vec::new();
    let mut pixel = unsaid.and_then(Raster::image).map(|image| image.pixel.clone());
    if precedence == Precedence::HeaderAndPrj {
        let system = place.take().and_then(|georef| georef.system().gdal_text());
        let name = |raster: &Path| raster.with_extension("prj");
        sides.extend(system.map(|text| SideFile { name, bytes: text.as_bytes().to_vec() }));
        pixel.iter_mut().for_each(|pixel| pixel.nodata.clear());
    }
    let elements = place.map(place_xml).unwrap_or_default()
        + &pixel.as_ref().map(bands_xml).unwrap_or_default();
    if !elements.is_empty() {
        let bytes = format!("<PAMDataset>\n{elements}</PAMDataset>\n").into_bytes();
        sides.push(SideFile { name: |raster| raster.with_added_extension("aux.xml"), bytes });
    }
    if let Some(valid) = unsaid.and_then(Raster::valid) {
        let bytes = tiff::mask_file_bytes(&valid, pixel.map_or(1, |pixel| pixel.bands))?;
        sides.push(SideFile { name: |raster| raster.with_added_extension("msk"), bytes });
    }
    Ok(sides)
}

fn place_xml(georef: &Georef) -> String {
    let system = georef.system().gdal_text().map_or(String::new(), |text| {
        format!("  <SRS>{}</SRS>\n", quick_xml::escape::partial_escape(text))
    });
    let transform = georef.transform().map(|number| format!("{number:?}")).join(", ");
    format!("{system}  <GeoTransform>{transform}</GeoTransform>\n")
}

fn bands_xml(pixel: &Pixel) -> String {
    let mut xml = String::new();
    // A PNG holds the transparent colour of three bands itself.
    if let Some(values) = nodata_colour(pixel).filter(|_| pixel.bands != 3) {
        _ = writeln!(xml, r#"  <Metadata><MDI key="NODATA_VALUES">{values}</MDI></Metadata>"#);
    }
    for band in 0..pixel.bands {
        let nodata =
            pixel.nodata_of(band).map(|value| format!("<NoDataValue>{value}</NoDataValue>"));
        let scaling = pixel.scaling_of(band).map(|scaling| {
            format!("<Offset>{:?}</Offset><Scale>{:?}</Scale>", scaling.offset, scaling.scale)
        });
        let (number, said) = (band + 1, nodata.into_iter().chain(scaling).collect::<String>());
        if !said.is_empty() {
            _ = writeln!(xml, r#"  <PAMRasterBand band="{number}">{said}</PAMRasterBand>"#);
        }
    }
    xml
}
