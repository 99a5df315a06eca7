//! The samples of one strip or tile of one plane, as a stream.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use gridmill_core::support::storage::sized;
use weezl::{BitOrder, LzwStatus, decode::Configuration};

use super::zstd::Zstd;
use crate::grids::formats::tiff::codec::Compression;
use crate::grids::formats::tiff::page::TiffPage;
use crate::grids::formats::tiff::{lerc, pictures};
use crate::grids::runs::{Compressed, Decompressor, Inflater, Lzw, PackBits, Stretch, ends_early};
use crate::{Error, Result};

/// A chunk that shrank less than this has few runs, and the libraries decode it faster.
const RUNS_RATIO: usize = 12;
/// Each plane has a decoder open, and those for runs keep more history than the libraries'.
const MOST_PLANES_IN_RUNS: usize = 4;
/// Bytes of history that the zstd decoders of one task may keep.
const ZSTD_WINDOW_BYTES: usize = 128 << 20;

/// Decodes chunks of one page, one after another.
#[derive(Default)]
pub(crate) struct ChunkStream {
    /// The decoder for runs, made when the first chunk needs it.
    for_runs: Option<Box<dyn Decompressor>>,
    zstd: Option<Zstd>,
    library: Library,
}

impl ChunkStream {
    /// Starts on the chunk at `place`, of which `rows` rows are wanted.
    pub(super) fn open(
        &mut self,
        page: &TiffPage,
        place: Range<usize>,
        rows: usize,
    ) -> Result<&mut dyn Decompressor> {
        let mut reader = page.directory.file.input.reader();
        reader.consume(place.start);
        let stored = reader.take(place.len() as u64);
        let mut stored: Compressed = match page.reversed {
            true => Box::new(BufReader::new(Reversed(stored))),
            false => Box::new(stored),
        };
        let sample_bytes = rows * page.chunk_row_bytes;
        let has_runs =
            place.len() <= sample_bytes / RUNS_RATIO && page.planes <= MOST_PLANES_IN_RUNS;
        // Before TIFF 5, LZW codes were packed from the lowest bit. The first is always Clear.
        let is_old_lzw = page.compression == Compression::Lzw
            && matches!(stored.fill_buf()?, [0, second, ..] if second & 1 == 1);
        let samples: Samples = match page.compression {
            Compression::PackBits => return Ok(self.in_runs::<PackBits>(stored)),
            Compression::Lzw if has_runs && !is_old_lzw => return Ok(self.in_runs::<Lzw>(stored)),
            Compression::Deflate if has_runs => return Ok(self.in_runs::<Inflater>(stored)),
            Compression::None => stored,
            Compression::Lzw => {
                let configuration = match is_old_lzw {
                    true => Configuration::new(BitOrder::Lsb, 8),
                    false => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
                };
                let decoder = configuration.with_yield_on_full_buffer(true).build();
                Box::new(LibraryLzw { stored, decoder })
            }
            Compression::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            Compression::Zstd => {
                // The planes are open side by side, and each fills no more window than its size.
                let are_small = page.planes * sample_bytes <= ZSTD_WINDOW_BYTES;
                let window = ZSTD_WINDOW_BYTES / if are_small { 1 } else { page.planes };
                let zstd = match &mut self.zstd {
                    Some(zstd) => zstd,
                    unmade => unmade.insert(Zstd::new()?),
                };
                zstd.reset(window)?;
                zstd.start(stored);
                return Ok(zstd);
            }
            Compression::Jpeg => Box::new(Cursor::new(pictures::jpeg(page, place, rows)?)),
            Compression::Webp => Box::new(Cursor::new(pictures::webp(page, place, rows)?)),
            Compression::Lerc => Box::new(Cursor::new(lerc::samples(page, place, rows)?)),
            Compression::Fax(_) => unreachable!("fax rows are pushed, not read"),
        };
        self.library.samples = samples;
        Ok(&mut self.library)
    }

    fn in_runs<D: Decompressor + Default + 'static>(
        &mut self,
        stored: Compressed,
    ) -> &mut dyn Decompressor {
        let decoder = self.for_runs.get_or_insert_with(|| Box::new(D::default()));
        decoder.start(stored);
        &mut **decoder
    }
}

type Samples = Box<dyn Read + Send>;

/// A library's decoder, behind the same interface.
struct Library {
    samples: Samples,
    buffer: Vec<u8>,
}

impl Default for Library {
    fn default() -> Self {
        Self { samples: Box::new(io::empty()), buffer: Vec::new() }
    }
}

impl Decompressor for Library {
    /// Starts on samples that are not compressed.
    fn start(&mut self, source: Compressed) {
        self.samples = source;
    }

    fn take(&mut self, len: usize) -> Result<Stretch<'_>> {
        let out = sized(&mut self.buffer, len);
        self.samples.read_exact(out).map_err(explain)?;
        Ok(out[..].into())
    }

    fn finish(&mut self, padding: usize) -> Result<()> {
        let mut rest = Read::take(&mut self.samples, padding as u64 + 1);
        io::copy(&mut rest, &mut io::sink()).map(drop).map_err(explain)
    }
}

fn explain(error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { ends_early() } else { error.into() }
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

struct LibraryLzw {
    stored: Compressed,
    decoder: weezl::decode::Decoder,
}

impl Read for LibraryLzw {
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
