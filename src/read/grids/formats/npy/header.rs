//! The Python dictionary that opens a .npy file.

use std::io::Read;

use crate::grid::samples::SampleType;
use crate::support::limits::check_shape;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(in crate::read::grids) struct Header {
    pub(super) sample: SampleType,
    pub(in crate::read::grids) fortran: bool,
    /// The grids in the array: 1 unless it is a stack.
    pub(in crate::read::grids) count: usize,
    pub(super) rows: usize,
    pub(super) cols: usize,
    /// The header's own length.
    pub(super) len: usize,
}

impl Header {
    pub(in crate::read::grids) fn read(stream: &mut dyn Read) -> Result<Self> {
        let mut read = |out: &mut [u8]| {
            stream.read_exact(out).map_err(|error| match error.kind() {
                std::io::ErrorKind::UnexpectedEof => Error::malformed("the header is cut short"),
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
                    "byte 6: .npy version {major}.{minor} is not supported"
                )));
            }
            _ => return Err(Error::malformed("byte 0: not a .npy array")),
        };
        read(&mut size[..size_bytes])?;
        let size = u32::from_le_bytes(size) as usize;
        if size > MAX_HEADER_BYTES {
            return Err(Error::limit(format!(
                "byte 8: a header of {size} bytes is past the limit of {MAX_HEADER_BYTES}"
            )));
        }
        let mut text = vec![0; size];
        read(&mut text)?;
        let start = opening.len() + size_bytes;
        Self::parse(&String::from_utf8_lossy(&text), start + size)
            .map_err(|error| error.at(format_args!("byte {start}")))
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
        let sides: Vec<u64> = sides.collect::<Result<_, _>>().map_err(|_| wrong("shape"))?;
        let (count, (rows, cols)) = match sides[..] {
            [rows, cols] => (1, check_shape(rows, cols)?),
            [count, rows, cols] => {
                let shape = check_shape(rows, cols)?;
                check_shape(count.saturating_mul(rows), cols)?;
                (count as usize, shape)
            }
            _ => {
                let found = sides.len();
                return Err(Error::unsupported(format!(
                    "a {found}-D array is neither a grid (2-D) nor a stack of grids (3-D)"
                )));
            }
        };
        if sides.contains(&0) {
            return Err(Error::malformed(format!("an array of shape {sides:?} has no cells")));
        }
        Ok(Self { sample, fortran, count, rows, cols, len })
    }

    pub(in crate::read::grids) fn cells(&self) -> usize {
        self.count * self.rows * self.cols
    }

    /// Fails unless the array fits `available` bytes, its header included.
    pub(in crate::read::grids) fn check_fits(&self, available: u64) -> Result<()> {
        let needed = self.len + self.cells() * self.sample.bytes;
        if needed as u64 > available {
            return Err(Error::malformed(format!(
                "byte {available}: the array is cut short: its shape needs {needed} bytes"
            )));
        }
        Ok(())
    }
}

/// The text from the value of a key onwards.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let after = text.split_once(key)?.1.strip_prefix(['\'', '"'])?;
    Some(after.trim_start().strip_prefix(':')?.trim_start())
}
