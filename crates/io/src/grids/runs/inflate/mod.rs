//! An inflater for zlib streams that are mostly runs.
//!
//! Deflate spells a long run as the same match of 258 bytes over and over. Such matches are
//! recognised by their bits and joined, so the run is one fill, one step of the checksum, and one
//! note that spares the caller from looking at it.
//!
//! History is kept as bytes, in a window that stays in cache. A match then needs no search, and
//! pixels of several bytes or a patch of noise need no other decoder.

mod adler;
mod codes;
pub(super) mod reference;
mod symbols;
#[cfg(test)]
mod tests;

use fearless_simd::dispatch;
use gridmill_core::support::simd::{self, Level};

use super::bit_input::BitInput;
use super::stretch::{Repeat, Stretch};
use super::{Compressed, Decompressor, ends_early};
use crate::support::fuzzable;
use crate::{Error, Result};
use adler::Adler;
use codes::BlockCodes;
use symbols::SLACK_BYTES;

const HISTORY_BYTES: usize = 32 << 10;
/// The window moves once it holds this much more than the history.
const SLIDE_BYTES: usize = fuzzable::piece(160 << 10);
/// Bytes are summed once there are this many, while they are still in the nearest cache.
const UNSUMMED_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    StreamHeader,
    BlockHeader,
    Stored {
        left: usize,
    },
    Coded,
    Checksum,
    Ended,
    /// The input ended before the stream did.
    CutShort,
}

pub(crate) struct Inflater {
    level: Level,
    input: BitInput,
    codes: Box<BlockCodes>,
    stage: Phase,
    is_last_block: bool,
    /// `window[..filled]` is the end of what was decoded: all of it, or at least the history.
    window: Vec<u8>,
    filled: usize,
    /// How much of the window has been handed out, and how much is in the checksum.
    taken: usize,
    summed: usize,
    checksum: Adler,
    /// The long runs among the bytes that were decoded last.
    repeats: Vec<Repeat>,
}

impl Default for Inflater {
    fn default() -> Self {
        Self {
            level: simd::level(),
            input: BitInput::default(),
            codes: Box::new(BlockCodes::new()),
            stage: Phase::StreamHeader,
            is_last_block: false,
            window: Vec::new(),
            filled: 0,
            taken: 0,
            summed: 0,
            checksum: Adler::START,
            repeats: Vec::new(),
        }
    }
}

impl Decompressor for Inflater {
    fn start(&mut self, source: Compressed) {
        self.input.restart(source);
        self.stage = Phase::StreamHeader;
        self.is_last_block = false;
        self.filled = 0;
        self.taken = 0;
        self.summed = 0;
        self.checksum = Adler::START;
        self.repeats.clear();
    }

    #[inline]
    fn take(&mut self, len: usize) -> Result<Stretch<'_>> {
        if self.filled - self.taken < len {
            self.decode(len)?;
            if self.filled - self.taken < len {
                return Err(ends_early());
            }
        }
        self.taken += len;
        Ok(Stretch::new(&self.window, self.taken - len..self.taken, &self.repeats))
    }

    fn finish(&mut self, padding: usize) -> Result<()> {
        self.skip(padding)?;
        if self.stage == Phase::CutShort { Err(ends_early()) } else { Ok(()) }
    }
}

impl Inflater {
    /// Decodes past `most` more bytes, or to the end of the stream or the input if that is nearer.
    /// The checksum is tested on the way.
    pub fn skip(&mut self, most: usize) -> Result<()> {
        let mut skipped = 0;
        while skipped <= most && !self.is_over() {
            self.decode(256)?;
            skipped += self.filled - self.taken;
            self.taken = self.filled;
        }
        Ok(())
    }

    /// Reads the rest of the source, for the sake of any checks that it makes.
    pub(crate) fn read_to_end(&mut self) -> Result<()> {
        self.input.read_to_end()
    }

    fn is_over(&self) -> bool {
        matches!(self.stage, Phase::Ended | Phase::CutShort)
    }

    /// Decodes until `len` bytes wait to be taken, or the stream is over.
    fn decode(&mut self, len: usize) -> Result<()> {
        self.repeats.clear();
        self.make_room(len);
        let target = self.taken + len;
        while self.filled < target && !self.is_over() {
            self.input.top_up()?;
            let before = self.filled;
            let step = match self.stage {
                Phase::StreamHeader => self.read_stream_header(),
                Phase::BlockHeader => self.read_block_header(),
                Phase::Stored { left } => Ok(self.copy_stored(left, target)),
                Phase::Coded => dispatch!(self.level, _ => self.decode_symbols(target)),
                Phase::Checksum => self.test_checksum(),
                Phase::Ended | Phase::CutShort => unreachable!("the stream is not over"),
            };
            if self.input.is_overrun() {
                // Some of that step was made of the zeros after the input.
                self.filled = before;
                self.summed = before;
                self.stage = Phase::CutShort;
                return Ok(());
            }
            self.stage = step?;
        }
        if self.filled - self.summed >= UNSUMMED_BYTES {
            self.sum_bytes();
        }
        Ok(())
    }

    fn make_room(&mut self, len: usize) {
        if self.taken > HISTORY_BYTES + SLIDE_BYTES {
            self.sum_bytes();
            let dropped = self.taken - HISTORY_BYTES;
            self.window.copy_within(dropped..self.filled, 0);
            self.filled -= dropped;
            self.taken -= dropped;
            self.summed = self.filled;
        }
        let needed = self.taken + len + SLACK_BYTES;
        if self.window.len() < needed {
            self.window.resize(needed, 0);
        }
    }

    fn sum_bytes(&mut self) {
        self.checksum.add_bytes(self.level, &self.window[self.summed..self.filled]);
        self.summed = self.filled;
    }

    fn read_stream_header(&mut self) -> Result<Phase> {
        let method = self.input.bits(8);
        let flags = self.input.bits(8);
        let is_deflate = method & 0xf == 8 && method >> 4 <= 7;
        if !is_deflate || !(method << 8 | flags).is_multiple_of(31) {
            return Err(Error::malformed("the data does not start with a zlib header"));
        }
        if flags & 0x20 != 0 {
            return Err(Error::malformed("the data needs a preset dictionary"));
        }
        Ok(Phase::BlockHeader)
    }

    fn read_block_header(&mut self) -> Result<Phase> {
        self.is_last_block = self.input.bits(1) == 1;
        match self.input.bits(2) {
            0 => {
                self.input.skip_to_byte();
                let left = self.input.bits(16);
                if self.input.bits(16) != left ^ 0xffff {
                    return Err(Error::malformed("the length of a stored block is damaged"));
                }
                Ok(Phase::Stored { left })
            }
            1 => self.codes.use_fixed().map(|()| Phase::Coded),
            2 => self.codes.read(&mut self.input).map(|()| Phase::Coded),
            _ => Err(Error::malformed("a block is of no known type")),
        }
    }

    fn after_block(&self) -> Phase {
        if self.is_last_block { Phase::Checksum } else { Phase::BlockHeader }
    }

    fn copy_stored(&mut self, left: usize, target: usize) -> Phase {
        let bytes = self.input.bytes(left.min(target - self.filled));
        let count = bytes.len();
        self.window[self.filled..][..count].copy_from_slice(bytes);
        self.filled += count;
        match count {
            _ if count == left => self.after_block(),
            0 => Phase::CutShort,
            _ => Phase::Stored { left: left - count },
        }
    }

    fn test_checksum(&mut self) -> Result<Phase> {
        self.sum_bytes();
        self.input.skip_to_byte();
        let stored = (self.input.bits(32) as u32).swap_bytes();
        if !fuzzable::checksum_holds(self.checksum.value(), stored) {
            return Err(Error::malformed("the Adler-32 checksum does not match the data"));
        }
        Ok(Phase::Ended)
    }
}
