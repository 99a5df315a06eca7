//! A grid's place on its map, as GeoTIFF tags or as the `.aux.xml` that GDAL reads beside a raster.

use super::tiff::Values;
use crate::Georef;
use crate::grids::GeoKeyTags;

const PIXEL_SCALE: u16 = 33550;
const TIEPOINT: u16 = 33922;
const TRANSFORMATION: u16 = 34264;
const KEY_DIRECTORY: u16 = 34735;
const DOUBLE_PARAMS: u16 = 34736;
const ASCII_PARAMS: u16 = 34737;

/// A key is its number, the tag of its value (0: here), a count, and the value or its index.
const PIXEL_IS_AREA: [u16; 4] = [1025, 0, 1, 1];
const USER_DEFINED_MODEL: [u16; 4] = [1024, 0, 1, 32767];
const PROJECTED_CITATION: u16 = 3073;
/// GDAL reads a citation into a buffer of 2,400 bytes.
const MAX_CITATION_BYTES: usize = 2399;

/// The system of a ROS map.
const LOCAL_METRES: &str = r#"LOCAL_CS["map",UNIT["metre",1]]"#;

/// The system as GDAL's side files spell it, if the grid has one.
fn system_text(georef: &Georef) -> Option<&str> {
    let text = georef.crs().unwrap_or(LOCAL_METRES);
    georef.names_its_system().then(|| text.strip_prefix("type=crs ").unwrap_or(text))
}

/// The tags, and whether they hold the system as well as the transform.
pub(super) fn geotiff_tags(georef: &Georef) -> (Vec<(u16, Values)>, bool) {
    let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] = georef.transform();
    let is_north_up = [x_per_row, y_per_col] == [0.0; 2] && x_per_col > 0.0 && y_per_row < 0.0;
    let mut tags = if is_north_up {
        vec![
            (PIXEL_SCALE, Values::Doubles(vec![x_per_col, -y_per_row, 0.0])),
            (TIEPOINT, Values::Doubles(vec![0.0, 0.0, 0.0, x, y, 0.0])),
        ]
    } else {
        let matrix = [
            [x_per_col, x_per_row, 0.0, x],
            [y_per_col, y_per_row, 0.0, y],
            [0.0; 4],
            [0.0, 0.0, 0.0, 1.0],
        ];
        vec![(TRANSFORMATION, Values::Doubles(matrix.concat()))]
    };
    let keys = georef.geo_keys().cloned().or_else(|| cited(system_text(georef)?));
    let holds_system = keys.is_some() || !georef.names_its_system();
    tags.extend(keys.map(key_tags).unwrap_or_default());
    (tags, holds_system)
}

/// Keys that quote WKT, as ArcGIS and GDAL do for a system that no other keys express.
fn cited(system: &str) -> Option<GeoKeyTags> {
    let citation = format!("ESRI PE String = {system}|");
    let fits = citation.len() <= MAX_CITATION_BYTES && !system.contains('|');
    let key = [PROJECTED_CITATION, ASCII_PARAMS, citation.len() as u16, 0];
    (fits && system.ends_with(']')).then(|| GeoKeyTags {
        entries: [[1, 1, 0, 3], USER_DEFINED_MODEL, PIXEL_IS_AREA, key].concat(),
        doubles: Vec::new(),
        texts: citation.into_bytes(),
    })
}

fn key_tags(GeoKeyTags { mut entries, doubles, mut texts }: GeoKeyTags) -> Vec<(u16, Values)> {
    // The transform is that of the cells' corners, whatever the source's was.
    for key in entries.as_chunks_mut().0.iter_mut().skip(1) {
        *key = if key[0] == PIXEL_IS_AREA[0] { PIXEL_IS_AREA } else { *key };
    }
    let mut tags = vec![(KEY_DIRECTORY, Values::Shorts(entries))];
    if !doubles.is_empty() {
        tags.push((DOUBLE_PARAMS, Values::Doubles(doubles)));
    }
    if !texts.is_empty() {
        texts.extend((!texts.ends_with(&[0])).then_some(0));
        tags.push((ASCII_PARAMS, Values::Text(texts)));
    }
    tags
}

pub(super) fn aux_xml(georef: &Georef) -> String {
    let system = system_text(georef).map_or(String::new(), |text| {
        format!("  <SRS>{}</SRS>\n", quick_xml::escape::partial_escape(text))
    });
    let transform = georef.transform().map(|number| format!("{number:?}")).join(", ");
    format!("<PAMDataset>\n{system}  <GeoTransform>{transform}</GeoTransform>\n</PAMDataset>\n")
}
