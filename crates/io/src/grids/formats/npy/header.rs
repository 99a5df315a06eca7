//! The Python dictionary that opens a .npy file.

use std::io::Read;

use gridmill_core::grid::samples::SampleType;

use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// The most cells of a grid, in four bands.
const MAX_SAMPLES: u64 = 1 << 44;
const MAX_HEADER_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub(in crate::grids) struct Header {
    pub(super) sample: SampleType,
    pub(in crate::grids) fortran: bool,
    pub(super) shape: Vec<u64>,
    /// The header's own length.
    pub(super) len: usize,
}

impl Header {
    pub(in crate::grids) fn read(stream: &mut dyn Read) -> Result<Self> {
        let mut read = |out: &mut [u8]| {
            stream.read_exact(out).map_err(|error| match error.kind() {
                std::io::ErrorKind::UnexpectedEof => {
                    Error::malformed("the .npy header is cut short")
                }
                _ => error.into(),
            })
        };
        let (mut opening, mut size) = ([0; 8], [0; 4]);
        read(&mut opening)?;
        let size_bytes = match opening.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            Some([major, minor]) => {
                return Err(Error::unsupported(format!(
                    ".npy version {major}.{minor} is not supported"
                ))
                .at_byte(6));
            }
            _ => return Err(Error::malformed("not a .npy array").at_byte(0)),
        };
        read(&mut size[..size_bytes])?;
        let size = u32::from_le_bytes(size) as usize;
        if size > MAX_HEADER_BYTES {
            return Err(Error::limit(format!(
                "a header of {size} bytes is past the limit of {MAX_HEADER_BYTES}"
            ))
            .at_byte(8));
        }
        let mut text = vec![0; size];
        read(&mut text)?;
        let start = opening.len() + size_bytes;
        Self::parse(&String::from_utf8_lossy(&text), start + size)
            .map_err(|error| error.at_byte(start))
    }

    fn parse(text: &str, len: usize) -> Result<Self> {
        let wrong = |key| Error::malformed(format!("the header has no valid '{key}'"));
        let descr = value_of(text, "descr").ok_or_else(|| wrong("descr"))?;
        if descr.starts_with(['[', '(']) {
            return Err(Error::unsupported("structured arrays are not supported"));
        }
        let dtype = descr.split(['\'', '"']).nth(1).filter(|dtype| dtype.len() < 32);
        let sample = SampleType::from_numpy(dtype.ok_or_else(|| wrong("descr"))?)?;
        let fortran = match value_of(text, "fortran_order") {
            Some(order) if order.starts_with("True") => true,
            Some(order) if order.starts_with("False") => false,
            _ => return Err(wrong("fortran_order")),
        };
        let tuple =
            value_of(text, "shape").and_then(|text| text.strip_prefix('(')?.split_once(')'));
        let sides = tuple.ok_or_else(|| wrong("shape"))?.0.split(',').map(str::trim);
        // Python 2 wrote long integers with an L.
        let sides = sides.filter(|side| !side.is_empty()).map(|s| s.trim_end_matches('L').parse());
        let shape: Vec<u64> = sides.collect::<Result<_, _>>().map_err(|_| wrong("shape"))?;
        if shape.contains(&0) {
            return Err(Error::malformed(format!("an array of shape {shape:?} has no cells")));
        }
        let samples = shape.iter().fold(1u64, |product, &side| product.saturating_mul(side));
        if samples > MAX_SAMPLES {
            return Err(Error::limit(format!(
                "an array of shape {shape:?} is past the limit of 2^44 values"
            )));
        }
        Ok(Self { sample, fortran, shape, len })
    }

    /// Fails unless the array fits `available` bytes, its header included.
    pub(in crate::grids) fn check_fits(&self, available: u64) -> Result<()> {
        let needed = self.len + self.shape.iter().product::<u64>() as usize * self.sample.bytes;
        if needed as u64 > available {
            return Err(Error::malformed(format!(
                "the array is cut short: its shape needs {needed} bytes"
            ))
            .at_byte(available as usize));
        }
        Ok(())
    }
}

/// The text from the value of a key onwards.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let after = text.split_once(key)?.1.strip_prefix(['\'', '"'])?;
    Some(after.trim_start().strip_prefix(':')?.trim_start())
}
