//! GeoTIFF keys: codes, numbers and texts, spread over three tags.

use crate::Result;
use crate::grids::GeoKeyTags;
use crate::grids::formats::tiff::directory::{Directory, Tag};

const KEY_DIRECTORY: Tag = Tag(34735, "GeoKeyDirectory");
const DOUBLE_PARAMS: Tag = Tag(34736, "GeoDoubleParams");
const ASCII_PARAMS: Tag = Tag(34737, "GeoAsciiParams");

const RASTER_TYPE: u64 = 1025;
const PIXEL_IS_POINT: u64 = 2;

pub(super) const USER_DEFINED: u64 = 32767;

pub(in crate::grids::formats::tiff) struct GeoKeys(GeoKeyTags);

impl GeoKeys {
    pub(in crate::grids::formats::tiff) fn read(directory: &Directory) -> Result<Self> {
        let entries = directory.integers(KEY_DIRECTORY, 1024)?;
        Ok(Self(GeoKeyTags {
            entries: entries
                .into_iter()
                .map(|entry| entry.try_into().unwrap_or(u16::MAX))
                .collect(),
            doubles: directory.floats(DOUBLE_PARAMS, 256)?,
            texts: directory.bytes(ASCII_PARAMS, 128 << 10)?,
        }))
    }

    /// `None` if there is no key.
    pub(in crate::grids::formats::tiff) fn into_tags(self) -> Option<GeoKeyTags> {
        (self.0.entries.len() > 4).then_some(self.0)
    }

    /// Whether coordinates are those of a cell's centre rather than its corner.
    pub(in crate::grids::formats::tiff) fn pixel_is_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    /// The count, and the value or its index.
    fn find(&self, id: u64, tag: u16) -> Option<(usize, u64)> {
        let mut keys = self.0.entries.chunks_exact(4).skip(1);
        let key = keys.find(|key| u64::from(key[0]) == id && key[1] == tag)?;
        Some((key[2].into(), key[3].into()))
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
        let numbers = self.0.doubles.get(index as usize..)?.get(..count)?;
        numbers.iter().all(|number| number.is_finite()).then_some(numbers)
    }

    /// The value of the first of these keys that the file has.
    pub(super) fn number(&self, ids: &[u64]) -> Option<f64> {
        ids.iter().find_map(|&id| self.numbers(id)?.first()).copied()
    }

    pub(super) fn text(&self, id: u64) -> Option<String> {
        let (count, index) = self.find(id, ASCII_PARAMS.0)?;
        let rest = self.0.texts.get(index as usize..)?;
        let text = String::from_utf8_lossy(&rest[..count.min(rest.len())]);
        Some(text.trim_end_matches(['|', '\0']).to_owned())
    }
}
