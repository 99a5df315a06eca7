//! Decompressed bytes, with the runs that the decompressor met while it made them.

use std::ops::Range;

/// Shorter repeats cost less to find again than to note.
pub(super) const SHORTEST_REPEAT: usize = 192;

/// A part of a decompressor's buffer in which the first `period` bytes come over and over.
#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    pub(super) range: Range<usize>,
    pub(super) period: usize,
}

#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub bytes: &'a [u8],
    /// Where `bytes` starts in the buffer.
    origin: usize,
    /// Some of the buffer's repeats, in the order of their ends.
    repeats: &'a [Repeat],
}

impl<'a> From<&'a [u8]> for Stretch<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { bytes, origin: 0, repeats: &[] }
    }
}

impl<'a> Stretch<'a> {
    #[inline]
    pub(super) fn new(buffer: &'a [u8], range: Range<usize>, repeats: &'a [Repeat]) -> Self {
        Self { origin: range.start, bytes: &buffer[range], repeats }
    }

    /// Splits off the first `len` bytes.
    #[inline]
    pub fn advance(&mut self, len: usize) -> Self {
        let (bytes, rest) = self.bytes.split_at(len);
        let first = Self { bytes, ..*self };
        self.bytes = rest;
        self.origin += len;
        while let [repeat, later @ ..] = self.repeats
            && repeat.range.end <= self.origin
        {
            self.repeats = later;
        }
        first
    }

    /// Ranges in which each byte is known to equal the one `unit` later. They may overlap, and
    /// reach past the end.
    #[inline(always)]
    pub(super) fn known_runs(self, unit: usize) -> impl Iterator<Item = Range<usize>> {
        let place = move |at: usize| at.saturating_sub(self.origin);
        self.repeats
            .iter()
            .take_while(move |repeat| place(repeat.range.start) < self.bytes.len())
            .filter(move |repeat| repeat.period == 1 || unit.is_multiple_of(repeat.period))
            .map(move |repeat| place(repeat.range.start)..place(repeat.range.end - unit))
    }
}

/// Writes a run of one byte in `buffer`, and notes it if it is long. Up to 64 bytes from its start
/// are written however short it is.
#[inline(always)]
pub(super) fn write_run(buffer: &mut [u8], range: Range<usize>, byte: u8, notes: &mut Vec<Repeat>) {
    if range.len() <= 64 {
        return buffer[range.start..range.start + 64].fill(byte);
    }
    buffer[range.clone()].fill(byte);
    if range.len() >= SHORTEST_REPEAT {
        notes.push(Repeat { range, period: 1 });
    }
}
