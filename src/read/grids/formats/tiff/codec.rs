//! The compressions of TIFF, each as a stream of one strip or tile.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use hayro_ccitt::{DecodeSettings, EncodingMode};
use weezl::{BitOrder, LzwStatus, decode::Configuration};

use crate::grid::paint;
use crate::read::bytes::Input;
use crate::read::grids::codecs::jpeg::MAX_PIXELS_PER_BYTE;
use crate::{Error, Result};

/// Compressed bytes of one fax strip or tile, which its decoder needs whole.
const MAX_FAX_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstd,
    Jpeg,
    Webp,
    Fax(Fax),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fax {
    RunLength,
    Group3,
    Group3TwoDimensional,
    Group4,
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
            50001 => return Ok(Self::Webp),
            6 => "old-style JPEG".to_owned(),
            34661 => "JBIG".to_owned(),
            33003 | 33005 | 34712 => "JPEG 2000".to_owned(),
            34887 => "LERC".to_owned(),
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
            Self::Webp => return 0,
            Self::Fax(_) => return rows as u64 / 8,
        };
        (rows * row_bytes) as u64 / best_ratio
    }

    /// The decompressed bytes of a chunk. `max_window` bounds the history that zstd may keep.
    pub(super) fn open(
        self,
        input: &Input,
        chunk: Range<usize>,
        reversed: bool,
        max_window: usize,
    ) -> Result<Box<dyn Read>> {
        let mut reader = input.reader();
        reader.consume(chunk.start);
        let stored = reader.take(chunk.len() as u64);
        let mut stored: Box<dyn BufRead> = match reversed {
            true => Box::new(BufReader::new(Reversed(stored))),
            false => Box::new(stored),
        };
        Ok(match self {
            Self::None => Box::new(stored),
            Self::PackBits => Box::new(PackBits { stored, left: 0, repeated: None }),
            Self::Lzw => {
                // Before TIFF 5, codes were packed from the lowest bit. The first is always Clear.
                let configuration = match stored.fill_buf()? {
                    [0, second, ..] if second & 1 == 1 => Configuration::new(BitOrder::Lsb, 8),
                    _ => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
                };
                Box::new(Lzw {
                    stored,
                    decoder: configuration.with_yield_on_full_buffer(true).build(),
                })
            }
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stored)?.single_frame();
                decoder.window_log_max(max_window.ilog2())?;
                Box::new(decoder)
            }
            Self::Jpeg | Self::Webp => unreachable!("pictures are decoded whole"),
            Self::Fax(_) => unreachable!("fax rows are pushed, not read"),
        })
    }
}

/// Undoes FillOrder 2.
struct Reversed<R>(R);

impl<R: Read> Read for Reversed<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(out)?;
        out[..count].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        Ok(count)
    }
}

struct Lzw {
    stored: Box<dyn BufRead>,
    decoder: weezl::decode::Decoder,
}

impl Read for Lzw {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let codes = self.stored.fill_buf()?;
            let step = self.decoder.decode_bytes(codes, out);
            self.stored.consume(step.consumed_in);
            let status = step.status.map_err(io::Error::other)?;
            let is_stuck = step.consumed_in == 0 && matches!(status, LzwStatus::NoProgress);
            if step.consumed_out > 0 || is_stuck || matches!(status, LzwStatus::Done) {
                return Ok(step.consumed_out);
            }
        }
    }
}

struct PackBits {
    stored: Box<dyn BufRead>,
    /// What remains of the current run.
    left: usize,
    repeated: Option<u8>,
}

impl PackBits {
    fn next_byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.stored.read_exact(&mut byte)?;
        Ok(byte[0])
    }
}

impl Read for PackBits {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            (self.left, self.repeated) = match usize::from(self.next_byte()?) {
                128 => (0, None),
                literals @ ..128 => (literals + 1, None),
                repeats => (257 - repeats, Some(self.next_byte()?)),
            };
        }
        let count = self.left.min(out.len());
        match self.repeated {
            Some(byte) => out[..count].fill(byte),
            None => self.stored.read_exact(&mut out[..count])?,
        }
        self.left -= count;
        Ok(count)
    }
}

impl Fax {
    /// Calls `visit` with each row of a chunk, black runs as ones.
    pub(super) fn decode(
        self,
        input: &Input,
        chunk: Range<usize>,
        reversed: bool,
        [rows, cols]: [usize; 2],
        visit: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if chunk.len() > MAX_FAX_BYTES {
            return Err(Error::limit("the fax data is past the limit of 256 MiB a strip"));
        }
        let mut stored = input.bytes(chunk);
        if reversed {
            stored.to_mut().iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        let settings = DecodeSettings {
            columns: cols as u32,
            rows: rows as u32,
            end_of_block: true,
            end_of_line: false,
            rows_are_byte_aligned: self == Self::RunLength,
            encoding: match self {
                Self::RunLength | Self::Group3 => EncodingMode::Group3_1D,
                Self::Group3TwoDimensional => EncodingMode::Group3_2D,
                Self::Group4 => EncodingMode::Group4,
            },
            strict: true,
            cancel: None,
        };
        let row = vec![0; cols.div_ceil(8)];
        let mut sink = FaxRows { row, cols, visit, done: Ok(0) };
        let decoded = hayro_ccitt::decode(&stored, &mut sink, &settings);
        match (sink.done?, decoded) {
            (done, _) if done == rows => Ok(()),
            (done, Err(error)) => Err(Error::malformed(format!("{error} in row {done}"))),
            (done, Ok(_)) => Err(Error::malformed(format!("the fax data ends in row {done}"))),
        }
    }
}

struct FaxRows<'a> {
    row: Vec<u8>,
    cols: usize,
    visit: &'a mut dyn FnMut(&[u8]) -> Result<()>,
    done: Result<usize>,
}

impl hayro_ccitt::Decoder for FaxRows<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Ok(done) = self.done else { return };
        self.row.fill(0);
        for black in changes.chunks(2) {
            let end = black.get(1).map_or(self.cols, |&end| end as usize);
            paint(&mut self.row, black[0] as usize..end, true);
        }
        self.done = (self.visit)(&self.row).map(|()| done + 1);
    }
}
