//! A grid's place on its map, as GeoTIFF tags or as the `.aux.xml` that GDAL reads beside a raster.

use gridmill_geo::geotiff::GeoTags;
use gridmill_geo::{GeoKeys, Georef, tag};

use super::tiff::Values;

/// The tags, and whether they hold the system as well as the transform.
pub(super) fn geotiff_tags(georef: &Georef) -> (Vec<(u16, Values)>, bool) {
    let GeoTags { pixel_scale, tiepoint, transformation, keys } = GeoTags::of(georef);
    let holds_system = !keys.is_empty() || georef.system().gdal_text().is_none();
    let GeoKeys { entries, doubles, mut texts } = keys;
    let doubles = [
        (tag::PIXEL_SCALE, pixel_scale),
        (tag::TIEPOINT, tiepoint),
        (tag::TRANSFORMATION, transformation),
        (tag::DOUBLE_PARAMS, doubles),
    ];
    let present = doubles.into_iter().filter(|(_, values)| !values.is_empty());
    let mut tags: Vec<_> = present.map(|(tag, values)| (tag, Values::Doubles(values))).collect();
    if !entries.is_empty() {
        tags.push((tag::KEY_DIRECTORY, Values::Shorts(entries)));
    }
    if !texts.is_empty() {
        texts.extend((!texts.ends_with(&[0])).then_some(0));
        tags.push((tag::ASCII_PARAMS, Values::Text(texts)));
    }
    (tags, holds_system)
}

pub(super) fn aux_xml(georef: &Georef) -> String {
    let system = georef.system().gdal_text().map_or(String::new(), |text| {
        format!("  <SRS>{}</SRS>\n", quick_xml::escape::partial_escape(text))
    });
    let transform = georef.transform().map(|number| format!("{number:?}")).join(", ");
    format!("<PAMDataset>\n{system}  <GeoTransform>{transform}</GeoTransform>\n</PAMDataset>\n")
}
