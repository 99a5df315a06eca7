//! The compressions of TIFF.

mod fax;

use crate::grids::codecs::jpeg::MAX_PIXELS_PER_BYTE;
use crate::{Error, Result};
use fax::Fax;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstd,
    Jpeg,
    Webp,
    Lerc,
    Fax(Fax),
}

impl Compression {
    pub(super) fn new(code: Option<u64>, two_dimensional: bool) -> Result<Self> {
        let name = match code.unwrap_or(1) {
            1 => return Ok(Self::None),
            2 => return Ok(Self::Fax(Fax::RunLength)),
            3 if two_dimensional => return Ok(Self::Fax(Fax::Group3TwoDimensional)),
            3 => return Ok(Self::Fax(Fax::Group3)),
            4 => return Ok(Self::Fax(Fax::Group4)),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            34926 | 50000 => return Ok(Self::Zstd),
            7 => return Ok(Self::Jpeg),
            34887 => return Ok(Self::Lerc),
            50001 => return Ok(Self::Webp),
            6 => "old-style JPEG".to_owned(),
            34661 => "JBIG".to_owned(),
            33003 | 33005 | 34712 => "JPEG 2000".to_owned(),
            34925 => "LZMA".to_owned(),
            50002 | 52546 => "JPEG XL".to_owned(),
            other => format!("number {other}"),
        };
        Err(Error::unsupported(format!("TIFF compression {name} is not supported")))
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::None => "uncompressed",
            Self::PackBits => "PackBits",
            Self::Lzw => "LZW",
            Self::Deflate => "Deflate",
            Self::Zstd => "zstd",
            Self::Jpeg => "JPEG",
            Self::Webp => "WebP",
            Self::Lerc => "LERC",
            Self::Fax(Fax::RunLength) => "fax run-length",
            Self::Fax(Fax::Group3) => "fax Group 3",
            Self::Fax(Fax::Group3TwoDimensional) => "fax Group 3 2-D",
            Self::Fax(Fax::Group4) => "fax Group 4",
        }
    }

    /// The fewest bytes that so many rows can be compressed to.
    pub(super) fn least_bytes(self, rows: usize, row_bytes: usize) -> u64 {
        let best_ratio = match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => 1032,
            Self::Lzw => 4096,
            Self::Zstd => 1 << 16,
            // A pixel has up to four samples.
            Self::Jpeg => 4 * MAX_PIXELS_PER_BYTE,
            Self::Webp | Self::Lerc => return 0,
            Self::Fax(_) => return rows as u64 / 8,
        };
        (rows * row_bytes) as u64 / best_ratio
    }
}
