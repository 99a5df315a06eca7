//! TIFF's LZW, with codes that remember whether their string is one repeated byte.
//!
//! Such a string is a fill. Any other is copied from where it was first written, so the output
//! since the last Clear code is kept: 8 MiB at most, as each string is at most one byte longer
//! than an earlier one.

use fearless_simd::dispatch;

use super::bit_input::BitInput;
use super::{Compressed, Decompressor, ends_early};
use crate::support::fuzzable;
use crate::support::simd::{self, Level};
use crate::{Error, Result};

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
    /// The last string, where it was just written. None follows a Clear.
    last: Option<Phrase>,
    out: Vec<u8>,
    /// Places in `out`: of the last Clear, and the ends of what was handed out and decoded.
    cleared: usize,
    taken: usize,
    filled: usize,
}

impl Default for Lzw {
    fn default() -> Self {
        let literal = |code: usize| Phrase { start: 0, len: 1, first: code as u8, is_run: true };
        Self {
            level: simd::level(),
            input: BitInput::default(),
            phrases: Box::new(std::array::from_fn(literal)),
            next_code: FIRST_FREE,
            last: None,
            out: Vec::new(),
            cleared: 0,
            taken: 0,
            filled: 0,
        }
    }
}

impl Decompressor for Lzw {
    fn start(&mut self, source: Compressed) {
        self.input.restart(source);
        self.next_code = FIRST_FREE;
        self.last = None;
        self.cleared = 0;
        self.taken = 0;
        self.filled = 0;
    }

    fn take(&mut self, len: usize) -> Result<&[u8]> {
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
        Ok(&self.out[target - len..target])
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
        let mut outcome = Ok(());
        while filled < target && position < limit {
            // In TIFF, codes widen one code before they must.
            let width = (next_code + 1).min(CODES - 1).ilog2() as usize + 1;
            let bytes = *input[position / 8..].first_chunk().expect("a reserve");
            let code = (u32::from_be_bytes(bytes) << (position % 8) >> (32 - width)) as usize;
            position += width;
            if code == CLEAR {
                next_code = FIRST_FREE;
                last = None;
                cleared = filled;
                continue;
            }
            if let Some(last) = last
                && next_code < CODES
            {
                // The new string is the last one and this one's first byte. It may be this one.
                let first =
                    if code == next_code { last.first } else { phrases[code % CODES].first };
                let is_run = last.is_run & (first == last.first);
                phrases[next_code] = Phrase { len: last.len + 1, is_run, ..last };
                next_code += 1;
            }
            if code == END || code >= next_code {
                let unknown = || Error::malformed("the data has a code that stands for nothing");
                outcome = Err(if code == END { ends_early() } else { unknown() });
                break;
            }
            let phrase = phrases[code % CODES];
            write_phrase(out, phrase, cleared, filled);
            last = Some(Phrase { start: (filled - cleared) as u32, ..phrase });
            filled += usize::from(phrase.len);
        }
        self.input.position = position;
        self.next_code = next_code;
        self.last = last;
        self.cleared = cleared;
        self.filled = filled;
        outcome
    }
}

#[inline(always)]
fn write_phrase(out: &mut [u8], phrase: Phrase, cleared: usize, at: usize) {
    let len = usize::from(phrase.len);
    if phrase.is_run {
        // Three steps hold most strings, and cost less than a wrong guess at how many are needed.
        out[at..at + 3 * STEP].fill(phrase.first);
        if len > 3 * STEP {
            out[at..at + len].fill(phrase.first);
        }
        return;
    }
    let from = cleared + phrase.start as usize;
    for done in (0..len).step_by(STEP) {
        out.copy_within(from + done..from + done + STEP, at + done);
    }
    // The newest string ends with the byte that it starts with, which was not yet written.
    if from + len > at {
        out[at + len - 1] = phrase.first;
    }
}
