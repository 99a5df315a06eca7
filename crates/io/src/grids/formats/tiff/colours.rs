//! What the samples of a page look like.

use gridmill_core::grid::samples::SampleKind;

use super::codec::Compression;
use super::page::{COLOR_MAP, EXTRA_SAMPLES, MAX_BANDS, PHOTOMETRIC, TiffPage, YCBCR_SUBSAMPLING};
use crate::Result;
use crate::grids::tones::Tones;

impl TiffPage {
    pub(super) fn tones(&self) -> Result<Tones> {
        let full = u64::MAX >> (64 - self.depth);
        Ok(match self.directory.integer(PHOTOMETRIC)? {
            Some(5) if self.pixel.bands >= 4 => Tones::Encoded("CMYK"),
            Some(6) if self.compression != Compression::Jpeg || self.planes > 1 => {
                Tones::Encoded("YCbCr")
            }
            Some(8..=10) if self.pixel.bands >= 3 => Tones::Encoded("CIELAB"),
            _ if self.pixel.sample.kind != SampleKind::Unsigned => Tones::Unknown,
            Some(0) => Tones::UpToBlack(full),
            Some(1 | 2 | 6) | None => Tones::UpToWhite(full),
            Some(3) if matches!(self.depth, 1 | 2 | 4 | 8 | 16) => {
                // All the reds come first, then the greens and the blues.
                let levels = self.directory.integers(COLOR_MAP, 3 << self.depth)?;
                let entries = levels.len() / 3;
                let entry = |index| [0, 1, 2].map(|band| levels[band * entries + index] as u16);
                let palette = (0..entries).map(entry);
                // Some writers leave the levels at 8 bits.
                if levels.iter().all(|&level| level < 256) {
                    Tones::of_palette(
                        &palette.map(|rgb| rgb.map(|level| level as u8)).collect::<Vec<_>>(),
                    )
                } else {
                    Tones::Palette(palette.collect())
                }
            }
            _ => Tones::Unknown,
        })
    }

    /// The tags that give a copy of the decoded samples their meaning, where `tones` does not.
    pub(super) fn colour_tags(&self) -> Result<Vec<(u16, Vec<u16>)>> {
        let is_encoded = matches!(self.tones()?, Tones::Encoded(_));
        let mut tags = Vec::new();
        for tag in [PHOTOMETRIC, EXTRA_SAMPLES, YCBCR_SUBSAMPLING] {
            let values = self.directory.integers(tag, MAX_BANDS)?;
            let is_needed =
                is_encoded || self.is_rgb && (tag.0 == PHOTOMETRIC.0 || !values.is_empty());
            if is_needed {
                tags.push((tag.0, values.into_iter().map(|value| value as u16).collect()));
            }
        }
        Ok(tags)
    }
}
