//! Reads a text file of many records in parallel. A *record* is the text of one game. The file is
//! taken a few MiB at a time, in a *round*, which is cut between records into *parts* for the threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gridmill_core::game::{Games, Move};
use gridmill_core::support::parallel::in_order;

use super::format::GameRounds;
use super::part::{Flaw, GameFacts, ParsedPart, SaidWarnings};
use crate::bytes::Input;
use crate::support::fuzzable;
use crate::text::LineCounter;
use crate::{Error, Result};

/// The text that one task parses. So little stays in a core's cache, together with its games.
pub(super) const PART_BYTES: usize = fuzzable::piece(128 << 10);
/// The text of one game, with its comments and variations.
pub(super) const MAX_RECORD_BYTES: usize = 16 << 20;
/// Holds the longest record, and enough of the next to see that it begins.
const MAX_WINDOW_BYTES: usize = MAX_RECORD_BYTES + 4096;

/// A round ends early once it has this many games, which bounds its memory: a bad line of two bytes
/// becomes an error of two hundred.
pub(super) const ROUND_GAMES: usize = fuzzable::piece(128 << 10);

/// The bytes of one round: enough parts to keep the threads evenly busy.
pub(super) fn round_bytes() -> usize {
    (rayon::current_num_threads() * 8 * PART_BYTES).min(MAX_RECORD_BYTES)
}

/// How the records of a text format are told apart and read.
pub(super) trait Syntax: Send + Sync + 'static {
    /// The first place at or after byte `least` that surely lies between records. The text begins
    /// between records, is longer than `least`, and may stop anywhere.
    fn cut(&self, text: &[u8], least: usize) -> Option<usize>;

    /// Reads whole records.
    fn parse(&self, text: &[u8], part: &mut ParsedPart);

    /// The first place where a record begins, in text that may begin anywhere.
    fn resume(&self, text: &[u8]) -> Option<usize> {
        self.cut(text, 0)
    }

    /// Where reading goes on after the record at byte `start`, which is too long to hold.
    fn skip(&self, input: &Input, start: usize) -> Result<usize> {
        const STEP: usize = 1 << 20;
        // The windows overlap, so that each opening lies whole in one of them.
        for at in (start + 1..input.len()).step_by(STEP) {
            input.check()?;
            if let Some(length) = self.resume(&input.bytes(at..at + 2 * STEP)) {
                return Ok(at + length);
            }
        }
        Ok(input.len())
    }
}

/// The records from byte `start` on.
pub(super) fn read(input: &Input, start: usize, syntax: impl Syntax) -> Result<GameRounds> {
    Ok(Box::new(TextRounds {
        input: input.clone(),
        syntax: Box::new(syntax),
        position: start,
        lines: LineCounter::default(),
        said: SaidWarnings::default(),
    }))
}

/// The records from byte `start` on, in a format that has one on each line.
pub(super) fn read_lines<F>(input: &Input, start: usize, read_line: F) -> Result<GameRounds>
where
    F: for<'a> Fn(&'a [u8], &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> + Send + Sync + 'static,
{
    read(input, start, RecordLines(read_line))
}

struct RecordLines<F>(F);

impl<F> Syntax for RecordLines<F>
where
    F: for<'a> Fn(&'a [u8], &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> + Send + Sync + 'static,
{
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        super::text::line_end(text, least)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        for line in super::text::lines(text) {
            let read = self.0(line, &mut part.moves);
            part.finish(text, line, read);
        }
    }
}

/// Reads a file that is one record.
pub(super) fn read_single(
    input: &Input,
    parse: impl FnOnce(&[u8], &mut ParsedPart),
) -> Result<GameRounds> {
    if input.len() > MAX_RECORD_BYTES {
        return Err(too_long());
    }
    let mut part = ParsedPart { moves: Vec::with_capacity(128), ..ParsedPart::default() };
    let text = input.bytes(0..input.len());
    parse(&text, &mut part);
    let games = locate(&mut LineCounter::default(), input, 0, part);
    Ok(Box::new(std::iter::once(Ok(vec![games]))))
}

fn too_long() -> Error {
    Error::limit(format!("a record is past the limit of {} MiB", MAX_RECORD_BYTES >> 20))
}

struct TextRounds {
    input: Input,
    /// It is called once for each part, so `dyn` costs nothing, and the rounds are compiled once.
    syntax: Box<dyn Syntax>,
    position: usize,
    lines: LineCounter,
    said: SaidWarnings,
}

impl TextRounds {
    fn cut_parts(&self, window: &[u8], reaches_end: bool) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = 0;
        while window.len() - start > PART_BYTES
            && let Some(length) = self.syntax.cut(&window[start..], PART_BYTES)
        {
            parts.push(start..start + length);
            start += length;
        }
        if reaches_end && start < window.len() {
            parts.push(start..window.len());
        }
        parts
    }

    /// The bytes of the records before one that does not end within the window.
    fn before_long_record(&self, window: &[u8]) -> usize {
        let mut end = 0;
        while window.len() - end > 1
            && let Some(length) = self.syntax.cut(&window[end..], 1)
        {
            end += length;
        }
        end
    }

    /// Parses the first of `ranges`, and those after it while the round has room.
    fn parse_parts(
        &self,
        window: &[u8],
        ranges: &[Range<usize>],
        file_end: usize,
    ) -> Vec<ParsedPart> {
        let in_round = AtomicUsize::new(0);
        let workers = in_order(ranges.len(), Vec::new, |parts, index| {
            let mut part =
                ParsedPart { is_last: ranges[index].end == file_end, ..ParsedPart::default() };
            self.syntax.parse(&window[ranges[index].clone()], &mut part);
            let weight = part.weight();
            parts.push((index, part));
            in_round.fetch_add(weight, Relaxed) + weight < ROUND_GAMES
        });
        // Threads claim parts in order, so none is missing before the last that was parsed.
        let mut parts: Vec<_> = workers.into_iter().flatten().collect();
        parts.sort_unstable_by_key(|(index, _)| *index);
        parts.into_iter().map(|(_, part)| part).collect()
    }

    /// Gives the record at the current position an error, and moves on.
    fn skip_long_record(&mut self) -> Result<Vec<Games>> {
        let opening = self.input.bytes(self.position..self.position + PART_BYTES);
        let first = self.position + opening.len() - opening.trim_ascii_start().len();
        let mut games = Games::default();
        games.push_error(too_long().at_line(self.lines.line_of(&self.input, first)));
        self.position = self.syntax.skip(&self.input, first)?;
        Ok(vec![games])
    }

    fn round(&mut self) -> Result<Vec<Games>> {
        let start = self.position;
        let left = self.input.len() - start;
        let mut length = round_bytes();
        let (window, ranges) = loop {
            let window = self.input.bytes(start..start + length);
            let mut ranges = self.cut_parts(&window, length >= left);
            if ranges.is_empty() && length >= MAX_WINDOW_BYTES {
                match self.before_long_record(&window) {
                    0 => return self.skip_long_record(),
                    end => ranges.push(0..end),
                }
            }
            if !ranges.is_empty() {
                break (window, ranges);
            }
            length = MAX_WINDOW_BYTES.min(4 * length);
        };
        let parts = self.parse_parts(&window, &ranges, left);
        let mut round = Vec::with_capacity(parts.len());
        for (mut part, range) in parts.into_iter().zip(&ranges) {
            self.position = start + if part.is_last { left } else { range.end };
            self.said.drop_repeats(&mut part.games);
            round.push(locate(&mut self.lines, &self.input, start + range.start, part));
            if self.position == self.input.len() {
                break;
            }
        }
        Ok(round)
    }
}

impl Iterator for TextRounds {
    type Item = Result<Vec<Games>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.position >= self.input.len() {
            return None;
        }
        let round = self.input.check().and_then(|()| self.round());
        Some(round.inspect_err(|_| self.position = usize::MAX))
    }
}

/// The games of a part that began at byte `start`, with a line number on each error.
fn locate(lines: &mut LineCounter, input: &Input, start: usize, mut part: ParsedPart) -> Games {
    for (error, offset) in part.games.errors_mut().iter_mut().zip(part.error_offsets) {
        *error = error.clone().at_line(lines.line_of(input, start + offset));
    }
    part.games
}
