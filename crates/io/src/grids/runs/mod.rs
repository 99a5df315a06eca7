//! Decoding compressed images into runs. docs/algorithms/decoding.md has the whole picture.
//!
//! A [`Decompressor`] yields rows of bytes, which are cut into runs of pixels while they are in
//! cache. Filters and the cell rule then work on the runs, and a [`GridBuilder`] stores them.

mod bit_input;
mod builder;
mod cut;
mod draft;
mod drafter;
mod inflate;
mod lzw;
mod packbits;
mod shelf;
mod stretch;
#[cfg(test)]
pub(super) mod testing;
#[cfg(test)]
mod tests;
mod unfilter;

pub(super) use builder::{GridBuilder, SlabWriter, copy_labels};
pub(super) use cut::{Attempts, PixelRun, cut, expand, extend_runs};
pub(super) use draft::Draft;
pub(super) use drafter::Drafter;
pub(super) use inflate::Inflater;
pub use inflate::reference::fuzz;
pub(super) use lzw::Lzw;
pub(super) use packbits::PackBits;
pub(super) use shelf::{Piece, Shelf};
pub(super) use stretch::Stretch;
pub(super) use unfilter::Unfilter;

use std::io::BufRead;

use crate::{Error, Result};

/// A row of pixels as its file stores them, with any filter or predictor undone.
#[derive(Clone, Copy)]
pub(crate) enum StoredRow<'a> {
    Bytes(&'a [u8]),
    /// Several rows of so many bytes, one after another.
    Block(&'a [u8], usize),
    /// Runs of whole pixels, or of bytes if pixels are narrower.
    Runs(&'a [PixelRun]),
    /// Runs of single pixels however narrow, each widened to its whole type.
    Pixels(&'a [PixelRun]),
}

/// The bytes of a compressed stream.
pub(crate) type Compressed = Box<dyn BufRead + Send>;

/// Decodes one stream after another with the same buffers, and lends its bytes from them.
pub(crate) trait Decompressor: Send {
    fn start(&mut self, source: Compressed);

    /// The next `len` bytes.
    fn take(&mut self, len: usize) -> Result<Stretch<'_>>;

    /// Tests the stream's checksum, if it has one within `padding` more bytes.
    fn finish(&mut self, _padding: usize) -> Result<()> {
        Ok(())
    }
}

pub(super) fn ends_early() -> Error {
    Error::malformed("the data ends before the last row")
}

#[cold]
fn no_code() -> Error {
    Error::malformed("the data has a code that stands for nothing")
}
