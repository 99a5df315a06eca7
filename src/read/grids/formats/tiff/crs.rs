//! GeoTIFF keys, and the name of the coordinate system that they describe.

use super::directory::{Directory, Tag};
use crate::Result;

const KEY_DIRECTORY: Tag = Tag(34735, "GeoKeyDirectory");
const DOUBLE_PARAMS: Tag = Tag(34736, "GeoDoubleParams");

const MODEL_TYPE: u64 = 1024;
const RASTER_TYPE: u64 = 1025;
const GEOGRAPHIC_CRS: u64 = 2048;
const DATUM: u64 = 2050;
const PRIME_MERIDIAN: u64 = 2051;
const ANGULAR_UNITS: u64 = 2054;
const ELLIPSOID: u64 = 2056;
const SEMI_MAJOR_AXIS: u64 = 2057;
const SEMI_MINOR_AXIS: u64 = 2058;
const INVERSE_FLATTENING: u64 = 2059;
const PRIME_MERIDIAN_LONGITUDE: u64 = 2061;
const SHIFT_TO_WGS84: u64 = 2062;
const PROJECTED_CRS: u64 = 3072;
const PROJECTION: u64 = 3074;
const PROJECTION_METHOD: u64 = 3075;
const LINEAR_UNITS: u64 = 3076;

// Writers put each parameter under the key for a natural origin, a false origin or a centre.
const FIRST_PARALLEL: &[u64] = &[3078];
const SECOND_PARALLEL: &[u64] = &[3079];
const LONGITUDE: &[u64] = &[3080, 3084, 3088];
const LATITUDE: &[u64] = &[3081, 3085, 3089];
const EASTING: &[u64] = &[3082, 3086, 3090];
const NORTHING: &[u64] = &[3083, 3087, 3091];
const SCALE: &[u64] = &[3092, 3093];
const POLE_LONGITUDE: &[u64] = &[3095];

const USER_DEFINED: u64 = 32767;

/// GeoJSON without a system is taken for longitude and latitude, so say that it is not.
const UNNAMED: &str = r#"LOCAL_CS["as in the raster"]"#;

pub(super) struct GeoKeys {
    /// After a header, each key is its number, the tag of its value (0: here), a count and the
    /// value or its index.
    entries: Vec<u64>,
    doubles: Vec<f64>,
}

impl GeoKeys {
    pub(super) fn read(directory: &Directory) -> Result<Self> {
        let entries = directory.integers(KEY_DIRECTORY, 1024)?;
        Ok(Self { entries, doubles: directory.floats(DOUBLE_PARAMS, 256)? })
    }

    fn find(&self, id: u64, tag: u16) -> Option<u64> {
        let mut keys = self.entries.chunks_exact(4).skip(1);
        keys.find(|key| key[..2] == [id, tag.into()]).map(|key| key[3])
    }

    /// A code from a register, unless it is absent or user-defined.
    fn code(&self, id: u64) -> Option<u64> {
        self.find(id, 0).filter(|code| (1..USER_DEFINED).contains(code))
    }

    /// The value of the first of these keys that the file has.
    fn number(&self, ids: &[u64]) -> Option<f64> {
        ids.iter()
            .find_map(|&id| self.doubles.get(self.find(id, DOUBLE_PARAMS.0)? as usize))
            .copied()
    }

    /// Whether coordinates are those of a cell's centre rather than its corner.
    pub(super) fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(2)
    }

    /// An EPSG code, else a PROJ string, else a local system that claims no place on Earth.
    pub(super) fn crs(&self) -> String {
        let has = |id| self.find(id, 0).is_some();
        let is_projected = [PROJECTED_CRS, PROJECTION, PROJECTION_METHOD].into_iter().any(has);
        let is_geographic = self.code(MODEL_TYPE).map_or(!is_projected, |model| model == 2);
        if let Some(code) = self.code(if is_geographic { GEOGRAPHIC_CRS } else { PROJECTED_CRS }) {
            return format!("urn:ogc:def:crs:EPSG::{code}");
        }
        let projection = if is_geographic { Some("longlat".to_owned()) } else { self.projection() };
        let known = projection.zip(self.datum());
        known
            .map_or(UNNAMED.to_owned(), |(projection, datum)| format!("+proj={projection} {datum}"))
    }

    /// `None` where leaving out a datum shift or another meridian would misplace the answer.
    fn datum(&self) -> Option<String> {
        let is_usual = matches!(self.code(PRIME_MERIDIAN), None | Some(8901))
            && matches!(self.code(ANGULAR_UNITS), None | Some(9102 | 9122))
            && self.number(&[PRIME_MERIDIAN_LONGITUDE]).is_none_or(|longitude| longitude == 0.0)
            && self.number(&[SHIFT_TO_WGS84]).is_none();
        // A datum's code is that of its geographic system, plus 2000.
        let datum = self.code(GEOGRAPHIC_CRS).map(|code| code + 2000).or(self.code(DATUM));
        Some(match (datum, self.code(ELLIPSOID)) {
            _ if !is_usual => return None,
            (Some(6326), _) => "+datum=WGS84".to_owned(),
            (Some(6269), _) => "+datum=NAD83".to_owned(),
            (Some(6267), _) => "+datum=NAD27".to_owned(),
            (Some(6258), _) | (None, Some(7019)) => "+ellps=GRS80".to_owned(),
            (None, Some(7030)) => "+ellps=WGS84".to_owned(),
            (Some(_), _) => return None,
            (None, _) => {
                let major = self.number(&[SEMI_MAJOR_AXIS])?;
                match self.number(&[INVERSE_FLATTENING]).filter(|&inverse| inverse > 0.0) {
                    Some(inverse) => format!("+a={major} +rf={inverse}"),
                    None => format!("+a={major} +b={}", self.number(&[SEMI_MINOR_AXIS])?),
                }
            }
        })
    }

    fn projection(&self) -> Option<String> {
        let (units, metres) = match self.find(LINEAR_UNITS, 0) {
            None | Some(9001) => ("m", 1.0),
            Some(9002) => ("ft", 0.3048),
            Some(9003) => ("us-ft", 1200.0 / 3937.0),
            Some(_) => return None,
        };
        match self.code(PROJECTION) {
            Some(code @ 16001..=16060) => {
                return Some(format!("utm +zone={} +units={units}", code % 100));
            }
            Some(code @ 16101..=16160) => {
                return Some(format!("utm +zone={} +south +units={units}", code % 100));
            }
            Some(_) => return None,
            None => {}
        }
        let (latitude, longitude) = (("lat_0", LATITUDE), ("lon_0", LONGITUDE));
        let (first, second) = (("lat_1", FIRST_PARALLEL), ("lat_2", SECOND_PARALLEL));
        let (scale, true_scale) = (("k_0", SCALE), ("lat_ts", FIRST_PARALLEL));
        let polar = [("lat_ts", LATITUDE), ("lon_0", POLE_LONGITUDE), scale];
        let (name, parameters): (_, &[_]) = match self.code(PROJECTION_METHOD)? {
            1 => ("tmerc", &[latitude, longitude, scale]),
            7 => ("merc", &[true_scale, longitude, scale]),
            8 => ("lcc", &[latitude, longitude, first, second]),
            9 => ("lcc", &[latitude, longitude, ("lat_1", LATITUDE), scale]),
            10 => ("laea", &[latitude, longitude]),
            11 => ("aea", &[latitude, longitude, first, second]),
            12 => ("aeqd", &[latitude, longitude]),
            15 if self.number(LATITUDE)? < 0.0 => ("stere +lat_0=-90", &polar),
            15 => ("stere +lat_0=90", &polar),
            17 => ("eqc", &[true_scale, latitude, longitude]),
            24 => ("sinu", &[longitude]),
            _ => return None,
        };
        let given = parameters
            .iter()
            .filter_map(|(name, ids)| Some(format!(" +{name}={}", self.number(ids)?)));
        let [x, y] = [EASTING, NORTHING].map(|ids| self.number(ids).unwrap_or(0.0) * metres);
        Some(format!("{name}{} +x_0={x} +y_0={y} +units={units}", given.collect::<String>()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crs(codes: &[(u64, u64)], numbers: &[(u64, f64)]) -> String {
        let codes = codes.iter().map(|&(id, code)| [id, 0, 1, code]);
        let places = numbers.iter().zip(0..).map(|(&(id, _), index)| [id, 34736, 1, index]);
        let entries = [[1, 1, 0, 0]].into_iter().chain(codes).chain(places).flatten().collect();
        GeoKeys { entries, doubles: numbers.iter().map(|key| key.1).collect() }.crs()
    }

    #[test]
    fn a_system_without_a_code_is_spelled_out_or_called_local() {
        let utm = |datum| [(MODEL_TYPE, 1), (GEOGRAPHIC_CRS, datum), (PROJECTION, 16133)];
        assert_eq!(crs(&utm(4326), &[]), "+proj=utm +zone=33 +south +units=m +datum=WGS84");
        assert_eq!(crs(&utm(4230), &[]), UNNAMED);
        let sphere = [(SEMI_MAJOR_AXIS, 6e6), (SEMI_MINOR_AXIS, 6e6), (3088, 15.0), (3082, 1000.0)];
        assert_eq!(
            crs(&[(PROJECTION_METHOD, 24), (LINEAR_UNITS, 9002)], &sphere),
            "+proj=sinu +lon_0=15 +x_0=304.8 +y_0=0 +units=ft +a=6000000 +b=6000000"
        );
        assert_eq!(crs(&[(PROJECTION_METHOD, 23)], &sphere), UNNAMED);
        assert_eq!(crs(&[], &[]), UNNAMED);
    }
}
