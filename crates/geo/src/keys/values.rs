//! The keys as they are stored: codes, numbers and texts, spread over three tags.

use crate::tag::{ASCII_PARAMS, DOUBLE_PARAMS};

pub(super) const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
pub(super) const PROJECTED_CRS: u16 = 3072;
pub(super) const PROJECTED_CITATION: u16 = 3073;

pub(super) const PROJECTED_MODEL: u16 = 1;
pub(super) const USER_DEFINED: u16 = 32767;
const PIXEL_IS_AREA: [u16; 4] = [RASTER_TYPE, 0, 1, 1];
const PIXEL_IS_POINT: u16 = 2;

/// ArcGIS and GDAL put this before the WKT of a system that no other keys express.
pub(super) const WKT_CITATION: &str = "ESRI PE String = ";
/// GDAL reads a citation into a buffer of 2,400 bytes.
const MAX_CITATION_BYTES: usize = 2399;

/// The three tags that hold GeoTIFF's keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GeoKeys {
    /// After a header, each key is its number, the tag of its value (0: here), a count and the
    /// value or its index.
    pub entries: Vec<u16>,
    pub doubles: Vec<f64>,
    pub texts: Vec<u8>,
}

impl GeoKeys {
    /// A model, cells that are areas, and one more key.
    fn of_model(model: u16, key: [u16; 4]) -> Self {
        let entries = [[1, 1, 0, 3], [MODEL_TYPE, 0, 1, model], PIXEL_IS_AREA, key].concat();
        Self { entries, ..Self::default() }
    }

    pub(crate) fn projected(code: u16) -> Self {
        Self::of_model(PROJECTED_MODEL, [PROJECTED_CRS, 0, 1, code])
    }

    /// Keys that quote a system, if it is WKT that fits.
    pub(crate) fn citing(system: &str) -> Option<Self> {
        let texts = format!("{WKT_CITATION}{system}|").into_bytes();
        let fits = texts.len() <= MAX_CITATION_BYTES && !system.contains('|');
        let key = [PROJECTED_CITATION, ASCII_PARAMS, texts.len() as u16, 0];
        (fits && system.ends_with(']')).then(|| Self { texts, ..Self::of_model(USER_DEFINED, key) })
    }

    /// The same keys for a transform of the cells' corners, which is the kind that is written.
    pub(crate) fn with_pixel_as_area(&self) -> Self {
        let mut keys = self.clone();
        for key in keys.entries.as_chunks_mut().0.iter_mut().skip(1) {
            *key = if key[0] == RASTER_TYPE { PIXEL_IS_AREA } else { *key };
        }
        keys
    }

    /// Whether there is no key after the header.
    pub fn is_empty(&self) -> bool {
        self.entries.len() <= 4
    }

    /// Whether coordinates are those of a cell's centre rather than its corner.
    pub(crate) fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    /// The count, and the value or its index.
    fn find(&self, id: u16, tag: u16) -> Option<(usize, u16)> {
        let key = self.entries.chunks_exact(4).skip(1).find(|key| key[..2] == [id, tag])?;
        Some((key[2].into(), key[3]))
    }

    /// A key's code, whatever it is.
    pub(super) fn short(&self, id: u16) -> Option<u16> {
        self.find(id, 0).map(|(_, value)| value)
    }

    /// A code from a register, unless it is absent or user-defined.
    pub(super) fn code(&self, id: u16) -> Option<u16> {
        self.short(id).filter(|code| (1..USER_DEFINED).contains(code))
    }

    pub(super) fn numbers(&self, id: u16) -> Option<&[f64]> {
        let (count, index) = self.find(id, DOUBLE_PARAMS)?;
        let numbers = self.doubles.get(index.into()..)?.get(..count)?;
        numbers.iter().all(|number| number.is_finite()).then_some(numbers)
    }

    /// The value of the first of these keys that the file has.
    pub(super) fn number(&self, ids: &[u16]) -> Option<f64> {
        ids.iter().find_map(|&id| self.numbers(id)?.first()).copied()
    }

    pub(super) fn text(&self, id: u16) -> Option<String> {
        let (count, index) = self.find(id, ASCII_PARAMS)?;
        let rest = self.texts.get(index.into()..)?;
        let text = String::from_utf8_lossy(&rest[..count.min(rest.len())]);
        Some(text.trim_end_matches(['|', '\0']).to_owned())
    }
}
