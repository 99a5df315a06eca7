//! The compressed bytes, read at any bit.

use std::io::Read;

use super::Compressed;
use crate::Result;
use crate::support::fuzzable;

/// More than the longest header of a Deflate block.
const RESERVE_BYTES: usize = 640;
const BUFFER_BYTES: usize = RESERVE_BYTES + fuzzable::piece(32 << 10);

/// A part of a stream. Whatever is read past the stream's end is zero, so a decoder need not
/// test each read, but must ask [`BitInput::is_overrun`] before it trusts what it made of them.
pub(super) struct BitInput {
    source: Compressed,
    /// The bytes that were read, and once `ended` a reserve of zeros.
    buffer: Vec<u8>,
    filled: usize,
    ended: bool,
    /// The next bit of `buffer`.
    pub(super) position: usize,
}

impl Default for BitInput {
    fn default() -> Self {
        let buffer = vec![0; BUFFER_BYTES + RESERVE_BYTES];
        Self { source: Box::new(std::io::empty()), buffer, filled: 0, ended: false, position: 0 }
    }
}

impl BitInput {
    pub(super) fn restart(&mut self, source: Compressed) {
        self.source = source;
        self.filled = 0;
        self.ended = false;
        self.position = 0;
    }

    /// Makes sure of a reserve of bytes after `position`, unless the stream ends first.
    #[inline]
    pub(super) fn top_up(&mut self) -> Result<()> {
        if self.ended || self.position / 8 + RESERVE_BYTES <= self.filled {
            return Ok(());
        }
        self.read_more()
    }

    fn read_more(&mut self) -> Result<()> {
        let used = self.position / 8;
        self.buffer.copy_within(used..self.filled, 0);
        self.filled -= used;
        self.position %= 8;
        while self.filled < RESERVE_BYTES && !self.ended {
            let count = self.source.read(&mut self.buffer[self.filled..BUFFER_BYTES])?;
            self.filled += count;
            self.ended = count == 0;
        }
        if self.ended {
            self.buffer[self.filled..][..RESERVE_BYTES].fill(0);
        }
        Ok(())
    }

    pub(super) fn read_to_end(&mut self) -> Result<()> {
        std::io::copy(&mut self.source, &mut std::io::sink())?;
        Ok(())
    }

    pub(super) fn buffer(&self) -> &[u8] {
        &self.buffer
    }

    /// A decoder may start on a code before this position, and read 192 bits from there.
    pub(super) fn limit(&self) -> usize {
        if self.ended { 8 * self.filled + 1 } else { 8 * self.filled - 192 }
    }

    /// The bytes in the buffer from `position` on.
    pub(super) fn unread(&self) -> &[u8] {
        &self.buffer[(self.position / 8).min(self.filled)..self.filled]
    }

    pub(super) fn is_overrun(&self) -> bool {
        self.position > 8 * self.filled
    }

    /// At least 57 bits from `position` on, the first one lowest.
    pub(super) fn word(&self) -> u64 {
        let bytes = *self.buffer[self.position / 8..].first_chunk().expect("a reserve");
        u64::from_le_bytes(bytes) >> (self.position % 8)
    }

    /// The next `count` bits as a number, the lowest first.
    pub(super) fn bits(&mut self, count: usize) -> usize {
        let value = self.word() & ((1 << count) - 1);
        self.position += count;
        value as usize
    }

    pub(super) fn skip_to_byte(&mut self) {
        self.position = self.position.next_multiple_of(8);
    }

    /// Up to `most` whole bytes. It is empty only at the end of the stream.
    #[inline]
    pub(super) fn bytes(&mut self, most: usize) -> &[u8] {
        let start = self.position / 8;
        let count = most.min(self.filled - start);
        self.position += 8 * count;
        &self.buffer[start..start + count]
    }
}
