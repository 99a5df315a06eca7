//! The steps that turn a chunk's values into stored bytes, undone.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::blosc;
use crate::bytes::zstd_decoder;
use crate::support::fuzzable::checksum_holds;
use crate::{Error, Result};

/// A step from bytes to bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    Blosc,
    Zstd,
    Gzip,
    Zlib,
    Lz4,
    Crc32c,
}

impl Codec {
    /// Zarr 3 names the codecs that it borrows from Zarr 2 with a prefix.
    pub(super) fn named(name: &str) -> Result<Self> {
        Ok(match name.strip_prefix("numcodecs.").unwrap_or(name) {
            "blosc" => Self::Blosc,
            "zstd" => Self::Zstd,
            "gzip" => Self::Gzip,
            "zlib" => Self::Zlib,
            "lz4" => Self::Lz4,
            "crc32c" => Self::Crc32c,
            _ => {
                return Err(Error::unsupported(format!(
                    "the Zarr codec {name:?} is not supported"
                )));
            }
        })
    }

    fn undo(self, stored: &[u8], most: usize) -> Result<Vec<u8>> {
        let whole = |stream: &mut dyn Read| {
            let mut out = Vec::with_capacity(most.min(64 << 20));
            stream.take(most as u64).read_to_end(&mut out)?;
            Ok(out)
        };
        match self {
            Self::Blosc => blosc::decode(stored, most),
            Self::Zstd => whole(&mut zstd_decoder(stored)?),
            Self::Gzip => whole(&mut MultiGzDecoder::new(stored)),
            Self::Zlib => whole(&mut ZlibDecoder::new(stored)),
            Self::Lz4 => {
                match lz4_flex::block::uncompressed_size(stored).map_err(Error::malformed)? {
                    (len, block) if len <= most => {
                        lz4_flex::block::decompress(block, len).map_err(Error::malformed)
                    }
                    _ => Err(Error::malformed("it is longer than its shape")),
                }
            }
            Self::Crc32c => match stored.split_last_chunk() {
                Some((data, &sum))
                    if checksum_holds(crc32c::crc32c(data), u32::from_le_bytes(sum)) =>
                {
                    Ok(data.to_vec())
                }
                _ => Err(Error::malformed("the checksum is wrong")),
            },
        }
    }
}

/// Undoes `codecs`, which are in the order of writing. Fails unless that gives `len` bytes.
pub(super) fn decode(codecs: &[Codec], stored: &[u8], len: usize) -> Result<Vec<u8>> {
    // A step in between may be a little longer than the values.
    let most = len + len / 16 + 1024;
    let mut bytes = Cow::Borrowed(stored);
    for codec in codecs.iter().rev() {
        bytes = Cow::Owned(codec.undo(&bytes, most)?);
    }
    if bytes.len() != len {
        return Err(Error::malformed(format!("it does not hold the {len} bytes of its shape")));
    }
    Ok(bytes.into_owned())
}
