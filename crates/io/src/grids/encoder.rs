//! What a format declares in order to be written, and the plain ways to spell rows.

use std::io::Write;
use std::ops::Range;

use gridmill_core::grid::samples::{SampleKind, SampleType};
use gridmill_geo::Georef;

use super::axes::Patch;
use super::image::Image;
use super::raster::{OnProgress, Raster};
use crate::Result;

/// How files of one format are written.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub(super) start: fn() -> Box<dyn Encoder>,
    pub(super) extension: &'static str,
    /// Another extension, for images of a kind that has its own.
    pub(super) extension_for: fn(&Image) -> Option<&'static str>,
    pub(super) holds_many: bool,
    /// Whether the file itself says all of a place on the map.
    pub(super) holds_place: fn(&Georef) -> bool,
    /// Whether it holds nodata, scales and a mask of valid cells.
    pub(super) holds_metadata: bool,
}

impl Writer {
    /// For a format that holds the samples of one grid, and nothing about them.
    pub(super) const fn of_one(extension: &'static str, start: fn() -> Box<dyn Encoder>) -> Self {
        Self {
            start,
            extension,
            extension_for: |_| None,
            holds_many: false,
            holds_place: |_| false,
            holds_metadata: false,
        }
    }
}

/// Writes the grids of one file.
pub(super) trait Encoder: Send {
    fn add(&mut self, raster: Raster, georef: Option<&Georef>, sink: &mut Sink) -> Result<()>;

    fn finish(&mut self, _sink: &mut Sink) -> Result<()> {
        Ok(())
    }
}

impl<F: Fn(Raster, Option<&Georef>, &mut Sink) -> Result<()> + Send> Encoder for F {
    fn add(&mut self, raster: Raster, georef: Option<&Georef>, sink: &mut Sink) -> Result<()> {
        self(raster, georef, sink)
    }
}

/// Where an encoder writes.
pub(super) struct Sink<'a> {
    pub(super) out: &'a mut dyn Write,
    pub(super) on_progress: OnProgress<'a>,
    /// How many grids there will be, if that is known.
    pub(super) planned: Option<u64>,
    /// What the grids are the slices of, if anything.
    pub(super) patch: Option<Patch>,
}

/// Bytes that wait for the end of the file in memory rather than in a temporary file.
pub(super) const WAITING_BYTES: usize = 8 << 20;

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
    /// Each little-endian sample of one band as a number, between such separators and a row to
    /// a line.
    Numbers(SampleType, u8),
}

impl Spelling {
    /// Appends the part of a row of `cols` cells that is in `stored`, from byte `first` on.
    pub(super) fn append(self, stored: &[u8], first: usize, cols: usize, out: &mut Vec<u8>) {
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
            Self::Numbers(sample, separator) => {
                let sample = SampleType { big_endian: false, ..sample };
                for (col, bytes) in (first / sample.bytes..).zip(stored.chunks(sample.bytes)) {
                    let number = sample.decode(sample.load(bytes));
                    let text = match (sample.kind, sample.bytes) {
                        (SampleKind::Float, ..8) => format!("{:?}", number.to_f64() as f32),
                        _ => number.to_string(),
                    };
                    out.extend(text.bytes().chain([if col + 1 == cols {
                        b'\n'
                    } else {
                        separator
                    }]));
                }
            }
        }
    }
}

impl Sink<'_> {
    pub(super) fn write_rows(&mut self, raster: Raster, spelling: Spelling) -> Result<()> {
        let (pieces, cols) = (raster.pieces(), raster.shape().1);
        let spell = |stored: Vec<u8>, bytes: Range<usize>| {
            if matches!(spelling, Spelling::AsStored) {
                return Ok(vec![stored]);
            }
            let mut spelled = Vec::new();
            for row in stored.chunks(bytes.len()) {
                spelling.append(row, bytes.start, cols, &mut spelled);
            }
            Ok(vec![spelled])
        };
        let write = &mut |spelled: Vec<u8>| Ok(self.out.write_all(&spelled)?);
        let piece = &|index| pieces.get(index);
        raster.encode_in_order(pieces.len(), piece, &spell, self.on_progress, write)
    }

    /// The same sink, but for where the bytes go.
    pub(super) fn diverted<'b>(&'b self, out: &'b mut dyn Write) -> Sink<'b> {
        Sink { out, on_progress: self.on_progress, planned: self.planned, patch: self.patch }
    }
}
