//! An inflater for zlib streams that are mostly runs.
//!
//! Deflate spells a long run as the same match of 258 bytes over and over. Such matches are
//! recognised by their bits and joined, so the run is one fill, and one step of the checksum.
//! History is kept as bytes, in a window that stays in cache. A match then needs no search, and
//! pixels of several bytes or a patch of noise need no other decoder.

mod adler;
mod codes;
#[cfg(any(test, fuzzing))]
pub(super) mod reference;
#[cfg(test)]
mod tests;

use fearless_simd::dispatch;

use super::bit_input::{BitInput, WORD_BITS, word_at};
use super::{Compressed, Decompressor, ends_early};
use crate::support::fuzzable;
use crate::support::simd::{self, Level};
use crate::{Error, Result};
use adler::Adler;
use codes::BlockCodes;

const HISTORY_BYTES: usize = 32 << 10;
/// The window moves once it holds this much more than the history.
const SLIDE_BYTES: usize = fuzzable::piece(192 << 10);
const LONGEST_MATCH: usize = 258;
/// Short matches are copied as this many bytes, whatever their length.
const SHORT_COPY: usize = 32;
/// How far past the bytes that were asked for decoding may write.
const SLACK_BYTES: usize = LONGEST_MATCH + 2 * SHORT_COPY;
/// Shorter runs cost less to sum as bytes.
const SUMMED_RUN_BYTES: usize = fuzzable::piece(2048);
/// Bytes are summed once there are this many, while they are still in the nearest cache.
const UNSUMMED_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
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
    stage: Stage,
    is_last_block: bool,
    /// `window[..filled]` is the end of what was decoded: all of it, or at least the history.
    window: Vec<u8>,
    filled: usize,
    /// How much of the window has been handed out, and how much is in the checksum.
    taken: usize,
    summed: usize,
    checksum: Adler,
}

impl Default for Inflater {
    fn default() -> Self {
        Self {
            level: simd::level(),
            input: BitInput::default(),
            codes: Box::new(BlockCodes::new()),
            stage: Stage::StreamHeader,
            is_last_block: false,
            window: Vec::new(),
            filled: 0,
            taken: 0,
            summed: 0,
            checksum: Adler::START,
        }
    }
}

impl Decompressor for Inflater {
    fn start(&mut self, source: Compressed) {
        self.input.restart(source);
        self.stage = Stage::StreamHeader;
        self.is_last_block = false;
        self.filled = 0;
        self.taken = 0;
        self.summed = 0;
        self.checksum = Adler::START;
    }

    #[inline]
    fn take(&mut self, len: usize) -> Result<&[u8]> {
        if self.filled - self.taken < len {
            self.decode(len)?;
            if self.filled - self.taken < len {
                return Err(ends_early());
            }
        }
        self.taken += len;
        Ok(&self.window[self.taken - len..self.taken])
    }

    fn finish(&mut self, padding: usize) -> Result<()> {
        self.skip(padding)?;
        if self.stage == Stage::CutShort { Err(ends_early()) } else { Ok(()) }
    }
}

impl Inflater {
    /// Decodes past `most` more bytes, or to the end of the stream or the input if that is nearer.
    /// The checksum is tested on the way.
    pub(crate) fn skip(&mut self, most: usize) -> Result<()> {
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
        matches!(self.stage, Stage::Ended | Stage::CutShort)
    }

    /// Decodes until `len` bytes wait to be taken, or the stream is over.
    fn decode(&mut self, len: usize) -> Result<()> {
        self.make_room(len);
        let target = self.taken + len;
        while self.filled < target && !self.is_over() {
            self.input.top_up()?;
            let before = self.filled;
            let step = match self.stage {
                Stage::StreamHeader => self.read_stream_header(),
                Stage::BlockHeader => self.read_block_header(),
                Stage::Stored { left } => Ok(self.copy_stored(left, target)),
                Stage::Coded => dispatch!(self.level, _ => self.decode_symbols(target)),
                Stage::Checksum => self.test_checksum(),
                Stage::Ended | Stage::CutShort => unreachable!("the stream is not over"),
            };
            if self.input.is_overrun() {
                // Some of that step was made of the zeros after the input.
                self.filled = before;
                self.summed = before;
                self.stage = Stage::CutShort;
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

    fn read_stream_header(&mut self) -> Result<Stage> {
        let method = self.input.bits(8);
        let flags = self.input.bits(8);
        let is_deflate = method & 0xf == 8 && method >> 4 <= 7;
        if !is_deflate || !(method << 8 | flags).is_multiple_of(31) {
            return Err(Error::malformed("the data does not start with a zlib header"));
        }
        if flags & 0x20 != 0 {
            return Err(Error::malformed("the data needs a preset dictionary"));
        }
        Ok(Stage::BlockHeader)
    }

    fn read_block_header(&mut self) -> Result<Stage> {
        self.is_last_block = self.input.bits(1) == 1;
        match self.input.bits(2) {
            0 => {
                self.input.skip_to_byte();
                let left = self.input.bits(16);
                if self.input.bits(16) != left ^ 0xffff {
                    return Err(Error::malformed("the length of a stored block is damaged"));
                }
                Ok(Stage::Stored { left })
            }
            1 => self.codes.use_fixed().map(|()| Stage::Coded),
            2 => self.codes.read(&mut self.input).map(|()| Stage::Coded),
            _ => Err(Error::malformed("a block is of no known type")),
        }
    }

    fn after_block(&self) -> Stage {
        if self.is_last_block { Stage::Checksum } else { Stage::BlockHeader }
    }

    fn copy_stored(&mut self, left: usize, target: usize) -> Stage {
        let bytes = self.input.bytes(left.min(target - self.filled));
        let count = bytes.len();
        self.window[self.filled..][..count].copy_from_slice(bytes);
        self.filled += count;
        match count {
            _ if count == left => self.after_block(),
            0 => Stage::CutShort,
            _ => Stage::Stored { left: left - count },
        }
    }

    fn test_checksum(&mut self) -> Result<Stage> {
        self.sum_bytes();
        self.input.skip_to_byte();
        let stored = (self.input.bits(32) as u32).swap_bytes();
        if !fuzzable::checksum_holds(self.checksum.value(), stored) {
            return Err(Error::malformed("the Adler-32 checksum does not match the data"));
        }
        Ok(Stage::Ended)
    }

    /// Decodes until the window is filled to `target`, the block ends, or the input runs low.
    ///
    /// One word of input holds four short literals, or a match with all its extra bits. Each turn
    /// starts before `target` and adds at most one match to that, which the slack has room for.
    #[inline(always)]
    fn decode_symbols(&mut self, target: usize) -> Result<Stage> {
        let after_block = self.after_block();
        let BlockCodes { main, distances } = &*self.codes;
        let (input, limit) = (self.input.buffer(), self.input.limit());
        let window = &mut self.window[..];
        let mut position = self.input.position;
        let mut filled = self.filled;
        let mut outcome = Ok(Stage::Coded);
        while filled < target && position < limit {
            let mut word = word_at(input, position);
            let mut symbol = main.short(word);
            if symbol.is_literal() {
                let out: &mut [u8; 4] = window[filled..].first_chunk_mut().expect("slack");
                for byte in out {
                    *byte = symbol.byte();
                    filled += 1;
                    position += symbol.bits();
                    word >>= symbol.bits();
                    symbol = main.short(word);
                    if !symbol.is_literal() {
                        break;
                    }
                }
                continue;
            }
            if !symbol.is_number() {
                symbol = main.any(word);
                if !symbol.is_number() {
                    position += symbol.bits();
                    if symbol.is_literal() {
                        window[filled] = symbol.byte();
                        filled += 1;
                        continue;
                    }
                    outcome = if symbol.is_end() { Ok(after_block) } else { Err(no_code()) };
                    break;
                }
            }
            let mut len = symbol.number(word);
            let rest = word >> symbol.bits();
            let mut far = distances.short(rest);
            if !far.is_number() {
                far = distances.any(rest);
            }
            let distance = far.number(rest);
            let match_bits = symbol.bits() + far.bits();
            position += match_bits;
            if !far.is_number() {
                outcome = Err(no_code());
                break;
            }
            if distance > filled {
                outcome = Err(Error::malformed("a match reaches back before the data"));
                break;
            }
            if len <= distance.min(SHORT_COPY) {
                window.copy_within(filled - distance..filled - distance + SHORT_COPY, filled);
                filled += len;
                continue;
            }
            if len == LONGEST_MATCH {
                // The same bits again are the same match, and two in a row are one longer match.
                debug_assert!(match_bits <= WORD_BITS);
                while filled + len < target
                    && position + match_bits < limit
                    && (word_at(input, position) ^ word) << (64 - match_bits) == 0
                {
                    position += match_bits;
                    len += LONGEST_MATCH;
                }
            }
            repeat(window, filled, distance, len);
            if distance == 1 && len >= SUMMED_RUN_BYTES {
                self.checksum.add_bytes(self.level, &window[self.summed..filled]);
                self.checksum.add_run(window[filled], len);
                self.summed = filled + len;
            }
            filled += len;
        }
        self.input.position = position;
        self.filled = filled;
        outcome
    }
}

/// Writes a match at `at`, and perhaps rubbish in the `SHORT_COPY` bytes after it.
#[inline(always)]
fn repeat(window: &mut [u8], at: usize, distance: usize, len: usize) {
    let from = at - distance;
    if distance == 1 {
        let byte = window[from];
        match len {
            ..=SHORT_COPY => window[at..at + SHORT_COPY].fill(byte),
            _ => window[at..at + len].fill(byte),
        }
        return;
    }
    // What has been copied repeats the pattern too, so each step may take twice as much.
    let mut done = 0;
    while done < len {
        let count = (distance + done).min(len - done);
        window.copy_within(from..from + count, at + done);
        done += count;
    }
}

#[cold]
fn no_code() -> Error {
    Error::malformed("the data has a code that stands for nothing")
}
