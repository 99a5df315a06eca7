//! The formats without compression: binary PBM, .npy and text.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use super::raster::{OnProgress, Raster};
use crate::Result;

/// A .npy header is padded to a multiple of 64 bytes, and any of ours fits two.
const NPY_HEADER_BYTES: usize = 128;
/// Packed bytes of a waiting stack that are unpacked at a time.
const UNPACK_BYTES: usize = 16 << 10;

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

/// How a row's stored bytes are written.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    AsStored,
    /// Each bit as a byte.
    Unpacked,
    /// Each bit as a digit, between spaces and a row to a line.
    Digits,
}

impl Spelling {
    /// Appends the part of a row of `cols` cells that is in `stored`, from byte `first` on.
    fn append(self, stored: &[u8], first: usize, cols: usize, out: &mut Vec<u8>) {
        let count = (cols.saturating_sub(first * 8)).min(stored.len() * 8);
        let start = out.len();
        let unpacked = stored.iter().map(|&byte| UNPACKED[usize::from(byte)]);
        match self {
            Self::AsStored => out.extend_from_slice(stored),
            Self::Unpacked => {
                out.resize(start + 8 * stored.len(), 0);
                let eights = out[start..].as_chunks_mut().0;
                eights.iter_mut().zip(unpacked).for_each(|(out, cells)| *out = cells);
                out.truncate(start + count);
            }
            Self::Digits => {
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

    pub(super) fn write_rows(
        self,
        raster: Raster<'_>,
        out: &mut dyn Write,
        on_progress: OnProgress<'_>,
    ) -> Result<()> {
        let (pieces, cols) = (raster.pieces(), raster.shape().1);
        let spell = |stored: Vec<u8>, bytes: Range<usize>| {
            if matches!(self, Self::AsStored) {
                return stored;
            }
            let mut spelled = Vec::new();
            for row in stored.chunks(bytes.len()) {
                self.append(row, bytes.start, cols, &mut spelled);
            }
            spelled
        };
        let write = |spelled: Vec<u8>| Ok(out.write_all(&spelled)?);
        raster.encode_in_order(pieces.len(), |index| pieces.get(index), spell, on_progress, write)
    }
}

/// What comes before all the rows of `count` arrays: of booleans, or else of bytes.
pub(super) fn npy_header(count: u64, (rows, cols): (usize, usize), of_booleans: bool) -> Vec<u8> {
    let shape =
        if count == 1 { format!("({rows}, {cols})") } else { format!("({count}, {rows}, {cols})") };
    let sample = if of_booleans { "|b1" } else { "|u1" };
    let fields = format!("{{'descr': '{sample}', 'fortran_order': False, 'shape': {shape}, }}");
    let mut header = b"\x93NUMPY\x01\0".to_vec();
    header.extend((NPY_HEADER_BYTES as u16 - 10).to_le_bytes());
    header.extend(fields.bytes());
    header.resize(NPY_HEADER_BYTES - 1, b' ');
    header.push(b'\n');
    header
}

/// Writes packed rows of `cols` cells as those of a .npy of booleans.
pub(super) fn unpack(packed: &mut SpooledTempFile, cols: usize, out: &mut dyn Write) -> Result<()> {
    packed.rewind()?;
    let mut packed = BufReader::with_capacity(4 * UNPACK_BYTES, packed);
    let (mut bits, mut cells) = (vec![0; UNPACK_BYTES], Vec::new());
    while !packed.fill_buf()?.is_empty() {
        for first in (0..cols.div_ceil(8)).step_by(UNPACK_BYTES) {
            let bits = &mut bits[..UNPACK_BYTES.min(cols.div_ceil(8) - first)];
            packed.read_exact(bits)?;
            cells.clear();
            Spelling::Unpacked.append(bits, first, cols, &mut cells);
            out.write_all(&cells)?;
        }
    }
    Ok(())
}
