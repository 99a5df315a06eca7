//! Grids to bytes: binary PBM, .npy of booleans, and text.

use std::io::Write;
use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::grid::Grid;

/// Packed bytes that one task encodes.
const PIECE_BYTES: usize = 64 << 10;
/// Every .npy header is this long, so that a stack's count can be filled in afterwards.
const NPY_HEADER_BYTES: usize = 128;

/// The eight cells of each packed byte, a byte each.
static UNPACKED: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        table[at / 8][at % 8] = (at / 8) as u8 >> (7 - at % 8) & 1;
        at += 1;
    }
    table
};

/// A format that grids can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GridEncoding {
    Pbm,
    Npy,
    /// Zeros and ones between spaces, a row to a line.
    Text,
}

impl GridEncoding {
    /// What comes before the rows of one grid.
    pub(crate) fn header(self, rows: usize, cols: usize) -> Vec<u8> {
        match self {
            Self::Pbm => format!("P4\n{cols} {rows}\n").into_bytes(),
            Self::Npy => npy_header(&format!("({rows}, {cols})")),
            // Without a size line, the first cell of this one shape could be taken for one.
            Self::Text if (rows, cols) == (2, 1) => b"2 1\n".to_vec(),
            Self::Text => Vec::new(),
        }
    }

    /// What comes before all the rows of a .npy stack.
    pub(crate) fn npy_stack_header(count: usize, rows: usize, cols: usize) -> Vec<u8> {
        npy_header(&format!("({count}, {rows}, {cols})"))
    }

    /// Appends the part of a row of `cols` cells that is packed in `bits`, from byte `first` on.
    pub(crate) fn encode(self, bits: &[u8], first: usize, cols: usize, out: &mut Vec<u8>) {
        let count = (cols - first * 8).min(bits.len() * 8);
        let (start, unpacked) = (out.len(), bits.iter().map(|&byte| UNPACKED[usize::from(byte)]));
        match self {
            Self::Pbm => {
                out.extend_from_slice(bits);
                out[start + bits.len() - 1] &= 0xff << (bits.len() * 8 - count);
            }
            Self::Npy => {
                out.resize(start + 8 * bits.len(), 0);
                out[start..]
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(unpacked)
                    .for_each(|(out, cells)| *out = cells);
                out.truncate(start + count);
            }
            Self::Text => {
                unpacked.for_each(|cells| {
                    out.extend_from_slice(cells.map(|cell| [b'0' + cell, b' ']).as_flattened());
                });
                out.truncate(start + 2 * count);
                if first * 8 + count == cols {
                    out[start + 2 * count - 1] = b'\n';
                }
            }
        }
    }

    /// Writes every row, encoding a few pieces for each thread at a time.
    pub(crate) fn write_rows(self, grid: &Grid, out: &mut dyn Write) -> Result<()> {
        let pieces: Vec<_> = grid.pieces(PIECE_BYTES).par_iter().collect();
        let encode = |buffer: &mut Vec<u8>, (rows, bytes): &(Range<usize>, Range<usize>)| {
            let mut encoded = Vec::new();
            for row in grid.slab(rows.clone(), bytes.clone(), buffer).iter() {
                self.encode(row, bytes.start, grid.cols(), &mut encoded);
            }
            encoded
        };
        for wave in pieces.chunks(4 * rayon::current_num_threads()).take_while(|_| !grid.stopped())
        {
            let encoded: Vec<_> = wave.par_iter().map_init(Vec::new, encode).collect();
            encoded.iter().try_for_each(|piece| out.write_all(piece))?;
        }
        Ok(())
    }
}

fn npy_header(shape: &str) -> Vec<u8> {
    let fields = format!("{{'descr': '|b1', 'fortran_order': False, 'shape': {shape}, }}");
    let mut header = b"\x93NUMPY\x01\0".to_vec();
    header.extend((NPY_HEADER_BYTES as u16 - 10).to_le_bytes());
    header.extend(fields.bytes());
    header.resize(NPY_HEADER_BYTES - 1, b' ');
    header.push(b'\n');
    header
}
