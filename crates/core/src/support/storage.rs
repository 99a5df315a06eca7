//! Bytes that are lent where they lie, or read on demand.

use std::ops::Range;

use crate::Result;

/// Random access to bytes that may be more than memory holds.
///
/// Access never fails. After a fault the bytes read as zeros and `stopped` turns true, so solvers
/// end early, and whoever opened the storage calls `verify` before trusting their answer.
pub trait Storage: Send + Sync {
    fn len(&self) -> usize;

    /// The bytes in place, if they are in memory or mapped. Ask for what is about to be used, a
    /// few MiB at most: a mapping counts lent ranges to report progress and stay small.
    fn lend(&self, range: Range<usize>) -> Option<&[u8]>;

    fn read(&self, offset: usize, out: &mut [u8]) {
        out.copy_from_slice(self.lend(offset..offset + out.len()).expect("lends or reads"));
    }

    /// The bytes in place, or else copied to `buffer`.
    fn get<'a>(&'a self, range: Range<usize>, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        self.lend(range.clone()).unwrap_or_else(|| {
            let out = sized(buffer, range.len());
            self.read(range.start, out);
            out
        })
    }

    /// Whether further work on these bytes is pointless.
    fn stopped(&self) -> bool {
        false
    }

    /// Fails if anything read so far may not be the file as it was opened.
    fn verify(&self) -> Result<()> {
        Ok(())
    }
}

/// The first `len` bytes of a reused buffer, holding anything.
pub fn sized(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    if buffer.len() < len {
        buffer.resize(len, 0);
    }
    &mut buffer[..len]
}

impl Storage for Vec<u8> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn lend(&self, range: Range<usize>) -> Option<&[u8]> {
        Some(&self[range])
    }
}

impl Storage for &[u8] {
    fn len(&self) -> usize {
        <[u8]>::len(self)
    }

    fn lend(&self, range: Range<usize>) -> Option<&[u8]> {
        Some(&self[range])
    }
}
