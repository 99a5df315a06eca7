//! TIFF's LZW, with codes that remember whether their string is one repeated byte.
//!
//! Such strings are joined into one run while their byte is the same. Any other is copied from
//! where it was first written, so the output since the last Clear code is kept: 8 MiB at most, as
//! each string is at most one byte longer than an earlier one.

use fearless_simd::dispatch;
use gridmill_core::support::simd::{self, Level};

use super::bit_input::BitInput;
use super::stretch::{Repeat, Stretch, write_run};
use super::{Compressed, Decompressor, ends_early, no_code};
use crate::Result;
use crate::support::fuzzable;

const CLEAR: usize = 256;
const END: usize = 257;
const FIRST_FREE: usize = 258;
const CODES: usize = 4096;
/// Strings are written in whole steps, so rubbish may follow them.
const STEP: usize = 64;
const SLACK_BYTES: usize = CODES + STEP;
/// Output that is no longer needed is dropped once there is this much.
const DROPPED_BYTES: usize = fuzzable::piece(64 << 10);

/// The string of a code.
#[derive(Clone, Copy, Default)]
struct Phrase {
    /// Where it lies, counted from the output of the first code after Clear.
    start: u32,
    len: u16,
    first: u8,
    is_run: bool,
}

pub(crate) struct Lzw {
    level: Level,
    input: BitInput,
    phrases: Box<[Phrase; CODES]>,
    next_code: usize,
    /// The last string, where it was just written. It is empty after a Clear.
    last: Phrase,
    out: Vec<u8>,
    /// Places in `out`: of the last Clear, and the ends of what was handed out and decoded.
    cleared: usize,
    taken: usize,
    filled: usize,
    repeats: Vec<Repeat>,
}

impl Default for Lzw {
    fn default() -> Self {
        let literal = |code: usize| Phrase { start: 0, len: 1, first: code as u8, is_run: true };
        Self {
            level: simd::level(),
            input: BitInput::default(),
            phrases: Box::new(std::array::from_fn(literal)),
            next_code: FIRST_FREE,
            last: Phrase::default(),
            out: Vec::new(),
            cleared: 0,
            taken: 0,
            filled: 0,
            repeats: Vec::new(),
        }
    }
}

impl Decompressor for Lzw {
    fn start(&mut self, source: Compressed) {
        self.input.restart(source);
        self.next_code = FIRST_FREE;
        self.last = Phrase::default();
        self.cleared = 0;
        self.taken = 0;
        self.filled = 0;
    }

    fn take(&mut self, len: usize) -> Result<Stretch<'_>> {
        self.repeats.clear();
        self.make_room(len);
        let target = self.taken + len;
        while self.filled < target {
            self.input.top_up()?;
            let decoded = dispatch!(self.level, _ => self.decode(target));
            if self.input.is_overrun() {
                return Err(ends_early());
            }
            decoded?;
        }
        self.taken = target;
        Ok(Stretch::new(&self.out, target - len..target, &self.repeats))
    }
}

impl Lzw {
    fn make_room(&mut self, len: usize) {
        let unused = self.cleared.min(self.taken);
        if unused >= DROPPED_BYTES {
            self.drop_output(0, unused);
            self.cleared -= unused;
        }
        if self.next_code == CODES {
            // A writer may go on with a full table, whose strings then lie ever further behind.
            let newest = self.phrases[CODES - 1];
            let table_end = self.cleared + newest.start as usize + usize::from(newest.len);
            if self.taken >= table_end + DROPPED_BYTES {
                self.drop_output(table_end, self.taken - table_end);
            }
        }
        let needed = self.taken + len + SLACK_BYTES;
        if self.out.len() < needed {
            self.out.resize(needed, 0);
        }
    }

    fn drop_output(&mut self, from: usize, count: usize) {
        self.out.copy_within(from + count..self.filled, from);
        self.taken -= count;
        self.filled -= count;
    }

    /// Decodes until the output reaches `target`, or the input runs low.
    #[inline(always)]
    fn decode(&mut self, target: usize) -> Result<()> {
        let (input, limit) = (self.input.buffer(), self.input.limit());
        let (phrases, out) = (&mut *self.phrases, &mut self.out[..]);
        let Self { mut next_code, mut last, mut cleared, mut filled, .. } = *self;
        let mut position = self.input.position;
        // The output from `written` on is a run of `last.first` that is still to be written.
        let mut written = filled;
        let outcome = loop {
            if filled >= target || position >= limit {
                break Ok(());
            }
            // In TIFF, codes widen one code before they must.
            let width = (next_code + 1).min(CODES - 1).ilog2() as usize + 1;
            let mut code = code_at(input, position, width);
            if code == next_code && last.is_run {
                // In a new run, each code is the string that it defines: a byte longer each time.
                let widens_at = ((1 << width) - 1).max(next_code + 1);
                while code == next_code && code < widens_at && filled < target && position < limit {
                    last.len += 1;
                    phrases[code % CODES] = last;
                    last.start = (filled - cleared) as u32;
                    filled += usize::from(last.len);
                    next_code += 1;
                    position += width;
                    code = code_at(input, position, width);
                }
                continue;
            }
            position += width;
            let start = (filled - cleared) as u32;
            if code == CLEAR {
                next_code = FIRST_FREE;
                last = Phrase { first: last.first, ..Phrase::default() };
                cleared = filled;
                continue;
            }
            // The new string is the last one and this one's first byte. It may be this one.
            let phrase = match code == next_code {
                true => Phrase { len: last.len + 1, ..last },
                false => phrases[code % CODES],
            };
            if last.len > 0 && next_code < CODES {
                let is_run = last.is_run & (phrase.first == last.first);
                phrases[next_code] = Phrase { len: last.len + 1, is_run, ..last };
                next_code += 1;
            }
            if code == END || code >= next_code {
                break Err(if code == END { ends_early() } else { no_code() });
            }
            if !phrase.is_run || phrase.first != last.first {
                write_run(out, written..filled, last.first, &mut self.repeats);
                written = filled;
                if !phrase.is_run {
                    copy_phrase(out, phrase, cleared, filled);
                    written += usize::from(phrase.len);
                }
            }
            last = Phrase { start, ..phrase };
            filled += usize::from(phrase.len);
        };
        write_run(out, written..filled, last.first, &mut self.repeats);
        self.input.position = position;
        self.next_code = next_code;
        self.last = last;
        self.cleared = cleared;
        self.filled = filled;
        outcome
    }
}

#[inline(always)]
fn code_at(input: &[u8], position: usize, width: usize) -> usize {
    let bytes = input[position / 8..position / 8 + 4].try_into().expect("four bytes");
    (u32::from_be_bytes(bytes) << (position % 8) >> (32 - width)) as usize
}

#[inline(always)]
fn copy_phrase(out: &mut [u8], phrase: Phrase, cleared: usize, at: usize) {
    let len = usize::from(phrase.len);
    let from = cleared + phrase.start as usize;
    let mut done = 0;
    while done < len {
        out.copy_within(from + done..from + done + STEP, at + done);
        done += STEP;
    }
    // The newest string ends with the byte that it starts with, which was not yet written.
    if from + len > at {
        out[at + len - 1] = phrase.first;
    }
}
