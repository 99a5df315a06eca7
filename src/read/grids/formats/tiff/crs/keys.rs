//! GeoTIFF keys: codes, numbers and texts, spread over three tags.

use crate::Result;
use crate::read::grids::formats::tiff::directory::{Directory, Tag};

const KEY_DIRECTORY: Tag = Tag(34735, "GeoKeyDirectory");
const DOUBLE_PARAMS: Tag = Tag(34736, "GeoDoubleParams");
const ASCII_PARAMS: Tag = Tag(34737, "GeoAsciiParams");

const RASTER_TYPE: u64 = 1025;
const PIXEL_IS_POINT: u64 = 2;

pub(super) const USER_DEFINED: u64 = 32767;

pub(in crate::read::grids::formats::tiff) struct GeoKeys {
    /// After a header, each key is its number, the tag of its value (0: here), a count and the
    /// value or its index.
    entries: Vec<u64>,
    doubles: Vec<f64>,
    texts: Vec<u8>,
}

impl GeoKeys {
    pub(in crate::read::grids::formats::tiff) fn read(directory: &Directory) -> Result<Self> {
        Ok(Self {
            entries: directory.integers(KEY_DIRECTORY, 1024)?,
            doubles: directory.floats(DOUBLE_PARAMS, 256)?,
            texts: directory.bytes(ASCII_PARAMS, 128 << 10)?,
        })
    }

    /// Whether coordinates are those of a cell's centre rather than its corner.
    pub(in crate::read::grids::formats::tiff) fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    /// The count, and the value or its index.
    fn find(&self, id: u64, tag: u16) -> Option<(usize, u64)> {
        let mut keys = self.entries.chunks_exact(4).skip(1);
        keys.find(|key| key[..2] == [id, tag.into()]).map(|key| (key[2] as usize, key[3]))
    }

    /// A key's code, whatever it is.
    pub(super) fn short(&self, id: u64) -> Option<u64> {
        self.find(id, 0).map(|(_, value)| value)
    }

    /// A code from a register, unless it is absent or user-defined.
    pub(super) fn code(&self, id: u64) -> Option<u64> {
        self.short(id).filter(|code| (1..USER_DEFINED).contains(code))
    }

    pub(super) fn numbers(&self, id: u64) -> Option<&[f64]> {
        let (count, index) = self.find(id, DOUBLE_PARAMS.0)?;
        let numbers = self.doubles.get(index as usize..)?.get(..count)?;
        numbers.iter().all(|number| number.is_finite()).then_some(numbers)
    }

    /// The value of the first of these keys that the file has.
    pub(super) fn number(&self, ids: &[u64]) -> Option<f64> {
        ids.iter().find_map(|&id| self.numbers(id)?.first()).copied()
    }

    pub(super) fn text(&self, id: u64) -> Option<String> {
        let (count, index) = self.find(id, ASCII_PARAMS.0)?;
        let rest = self.texts.get(index as usize..)?;
        let text = String::from_utf8_lossy(&rest[..count.min(rest.len())]);
        Some(text.trim_end_matches(['|', '\0']).to_owned())
    }
}
