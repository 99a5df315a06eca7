//! The inner loop: the literals and matches of a coded block.

use super::codes::BlockCodes;
use super::{Inflater, Phase};
use crate::grids::runs::no_code;
use crate::grids::runs::stretch::{Repeat, SHORTEST_REPEAT, write_run};
use crate::grids::scanline::WIDEST_UNIT;
use crate::support::fuzzable;
use crate::{Error, Result};

const LONGEST_MATCH: usize = 258;
/// Short matches are copied in steps of this many bytes, whatever their length.
const STEP: usize = 32;
/// How far past the bytes that were asked for decoding may write.
pub(super) const SLACK_BYTES: usize = LONGEST_MATCH + 2 * STEP;
/// Shorter runs cost less to sum as bytes.
const SUMMED_RUN_BYTES: usize = fuzzable::piece(1024);

/// The next bits of the input, in a register.
struct Bits<'a> {
    input: &'a [u8],
    /// The bit at `position` is the lowest. The first `count` end at a byte's edge.
    word: u64,
    count: usize,
    position: usize,
}

impl<'a> Bits<'a> {
    #[inline(always)]
    fn new(input: &'a [u8], position: usize) -> Self {
        let mut bits = Self { input, word: 0, count: 0, position: position / 8 * 8 };
        bits.refill();
        bits.consume(position % 8);
        bits.refill();
        bits
    }

    /// Makes `count` at least 56. The bits above those are the true next ones, or zeros.
    #[inline(always)]
    fn refill(&mut self) {
        let at = (self.position + self.count) / 8;
        let bytes = self.input[at..at + 8].try_into().expect("eight bytes");
        self.word |= u64::from_le_bytes(bytes) << self.count;
        self.count |= 56;
    }

    #[inline(always)]
    fn consume(&mut self, count: usize) {
        self.word >>= count;
        self.count -= count;
        self.position += count;
    }
}

impl Inflater {
    /// Decodes until the window is filled to `target`, the block ends, or the input runs low.
    ///
    /// Each turn starts with 56 bits, and `symbol` looked up from them. They hold three entries of
    /// literals and the code after those, or a match with all its extra bits. A turn starts before
    /// `target`, and ends within a match of it, which the slack has room for.
    #[inline(always)]
    pub(super) fn decode_symbols(&mut self, target: usize) -> Result<Phase> {
        let after_block = self.after_block();
        let BlockCodes { main, distances } = &*self.codes;
        let window = &mut self.window[..];
        let limit = self.input.limit();
        let mut bits = Bits::new(self.input.buffer(), self.input.position);
        let mut filled = self.filled;
        let mut symbol = main.short(bits.word);
        let outcome = loop {
            if filled >= target || bits.position >= limit {
                break Ok(Phase::Coded);
            }
            if symbol.is_literal() {
                for _ in 0..3 {
                    window[filled..filled + 2].copy_from_slice(&symbol.literals());
                    filled += symbol.literal_count();
                    bits.consume(symbol.bits());
                    symbol = main.short(bits.word);
                    if !symbol.is_literal() {
                        break;
                    }
                }
                bits.refill();
                continue;
            }
            if !symbol.is_number() {
                symbol = main.any(bits.word);
                if symbol.is_literal() {
                    continue;
                }
                if !symbol.is_number() {
                    bits.consume(symbol.bits());
                    break if symbol.is_end() { Ok(after_block) } else { Err(no_code()) };
                }
            }
            let spelling = bits.word;
            let mut len = symbol.number(spelling);
            let rest = spelling >> symbol.bits();
            let mut far = distances.short(rest);
            if !far.is_number() {
                far = distances.any(rest);
                if !far.is_number() {
                    break Err(no_code());
                }
            }
            let distance = far.number(rest);
            let match_bits = symbol.bits() + far.bits();
            bits.consume(match_bits);
            bits.refill();
            if len == LONGEST_MATCH {
                // The same bits again are the same match, and two in a row are one longer match.
                while (bits.word ^ spelling) << (64 - match_bits) == 0
                    && filled + len < target
                    && bits.position + match_bits < limit
                {
                    bits.consume(match_bits);
                    bits.refill();
                    len += LONGEST_MATCH;
                }
            }
            symbol = main.short(bits.word);
            let Some(from) = filled.checked_sub(distance) else {
                break Err(Error::malformed("a match reaches back before the data"));
            };
            if len <= distance.min(STEP) {
                window.copy_within(from..from + STEP, filled);
            } else if distance == 1 {
                let byte = window[from];
                write_run(window, filled..filled + len, byte, &mut self.repeats);
                if len >= SUMMED_RUN_BYTES {
                    self.checksum.add_bytes(self.level, &window[self.summed..filled]);
                    self.checksum.add_run(byte, len);
                    self.summed = filled + len;
                }
            } else {
                copy_match(window, from, filled, len);
                if len >= SHORTEST_REPEAT && distance <= WIDEST_UNIT {
                    self.repeats.push(Repeat { range: from..filled + len, period: distance });
                }
            }
            filled += len;
        };
        self.input.position = bits.position;
        self.filled = filled;
        outcome
    }
}

/// Writes a match at `at`, and perhaps rubbish in the `STEP` bytes after it.
#[inline(always)]
fn copy_match(window: &mut [u8], from: usize, at: usize, len: usize) {
    let distance = at - from;
    let step = distance.min(STEP);
    let mut done = 0;
    if len <= 4 * step {
        while done < len {
            window.copy_within(from + done..from + done + STEP, at + done);
            done += step;
        }
    }
    // What has been copied repeats the pattern too, so each turn may take twice as much.
    while done < len {
        let count = (distance + done).min(len - done);
        window.copy_within(from..from + count, at + done);
        done += count;
    }
}
