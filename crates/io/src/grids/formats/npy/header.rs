//! The Python dictionary that opens a .npy file.

use std::io::Read;

use gridmill_core::grid::samples::SampleType;
use gridmill_core::support::limits::check_shape;

use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(in crate::grids) struct Header {
    pub(super) sample: SampleType,
    pub(in crate::grids) fortran: bool,
    /// The grids in the array: 1 unless it is a stack.
    pub(in crate::grids) count: usize,
    pub(super) rows: usize,
    pub(super) cols: usize,
    /// Whether the shape is (rows, cols, 1), which could also be a stack of columns.
    pub(super) is_one_channel: bool,
    /// The header's own length.
    pub(super) len: usize,
}

impl Header {
    /// With `stack`, a last axis of 1 counts as the columns.
    pub(in crate::grids) fn read(stream: &mut dyn Read, stack: bool) -> Result<Self> {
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
        Self::parse(&String::from_utf8_lossy(&text), start + size, stack)
            .map_err(|error| error.at_byte(start))
    }

    fn parse(text: &str, len: usize, stack: bool) -> Result<Self> {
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
        let is_one_channel = !stack && matches!(sides[..], [_, _, 1]);
        let (count, (rows, cols)) = match squeezed(&sides, stack)[..] {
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
        Ok(Self { sample, fortran, count, rows, cols, is_one_channel, len })
    }

    pub(in crate::grids) fn cells(&self) -> usize {
        self.count * self.rows * self.cols
    }

    /// Fails unless the array fits `available` bytes, its header included.
    pub(in crate::grids) fn check_fits(&self, available: u64) -> Result<()> {
        let needed = self.len + self.cells() * self.sample.bytes;
        if needed as u64 > available {
            return Err(Error::malformed(format!(
                "the array is cut short: its shape needs {needed} bytes"
            ))
            .at_byte(available as usize));
        }
        Ok(())
    }
}

/// The shape without the axes of length 1 that stand for one channel or a batch of one, as in
/// (N, 1, H, W) and (N, H, W, 1). Dropping such an axis moves no cell, in either order.
fn squeezed(shape: &[u64], stack: bool) -> Vec<u64> {
    let mut shape = shape.to_vec();
    if !stack && matches!(shape[..], [_, _, .., 1]) {
        shape.pop();
    }
    // One colour image with its channels last is no stack of thin grids.
    let is_colour = matches!(shape[..], [1, rows, _, 3 | 4] if rows > 1);
    while shape.len() > 3 && !is_colour {
        let leading = &shape[..shape.len() - 2];
        let Some(axis) = leading.iter().position(|&side| side == 1) else { break };
        shape.remove(axis);
    }
    shape
}

/// The text from the value of a key onwards.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let after = text.split_once(key)?.1.strip_prefix(['\'', '"'])?;
    Some(after.trim_start().strip_prefix(':')?.trim_start())
}
