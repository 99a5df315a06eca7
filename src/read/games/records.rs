//! Reads a text file of many records in parallel: cut it between records, then parse the parts.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::GameRounds;
use crate::game::{GameHeader, Games, Move, Notes};
use crate::read::bytes::Input;
use crate::read::text::{LineCounter, at_line};
use crate::support::fuzzable;
use crate::support::parallel::in_order;
use crate::{Error, Result};

/// A part and its games stay in a core's cache.
pub(super) const PART_BYTES: usize = fuzzable::piece(128 << 10);
/// The text of one game, with its comments and variations.
pub(super) const MAX_RECORD_BYTES: usize = 16 << 20;

/// A round ends early with this many games. A bad line of two bytes costs a hundred times that.
pub(super) const ROUND_GAMES: usize = fuzzable::piece(128 << 10);

/// The bytes of one round: enough parts to keep the threads evenly busy.
pub(super) fn round_bytes() -> usize {
    (rayon::current_num_threads() * 8 * PART_BYTES).min(MAX_RECORD_BYTES)
}

pub(super) trait Syntax: Send + Sync + 'static {
    /// The first place at or after byte `least` that surely lies between records. The text begins
    /// between records, is longer than `least`, and may stop anywhere.
    fn cut(&self, text: &[u8], least: usize) -> Option<usize>;

    /// Reads whole records.
    fn parse(&self, text: &[u8], part: &mut Part);
}

/// The games of one stretch of text.
#[derive(Default)]
pub(super) struct Part {
    pub(super) games: Games,
    /// The moves of the game being read.
    pub(super) moves: Vec<Move>,
    /// Whether the file ends here, or cannot be read any further.
    pub(super) is_last: bool,
    /// Where in the text each error lies.
    error_offsets: Vec<usize>,
}

/// An error, and the slice of the text that it is about.
pub(super) type Fault<'a> = (Error, &'a [u8]);

impl Part {
    /// Ends the game being read, whose record opens with `first`.
    pub(super) fn finish(
        &mut self,
        text: &[u8],
        first: &[u8],
        read: Result<(GameHeader, Option<Notes>), Fault>,
    ) {
        let pushed = read.and_then(|(header, notes)| {
            self.games.push(&self.moves, header, notes).map_err(|error| (error, first))
        });
        self.moves.clear();
        if let Err(fault) = pushed {
            self.fail(text, fault);
        }
    }

    pub(super) fn fail(&mut self, text: &[u8], (error, place): Fault) {
        self.games.push_error(error);
        self.error_offsets.push(super::text::offset(text, place));
    }
}

/// The records from byte `start` on.
pub(super) fn read(input: &Input, start: usize, syntax: impl Syntax) -> Result<GameRounds> {
    Ok(Box::new(Reader {
        input: input.clone(),
        syntax,
        position: start,
        lines: LineCounter::default(),
    }))
}

/// Reads a file that is one record.
pub(super) fn read_single(
    input: &Input,
    parse: impl FnOnce(&[u8], &mut Part),
) -> Result<GameRounds> {
    if input.len() > MAX_RECORD_BYTES {
        return Err(too_long());
    }
    let mut part = Part { moves: Vec::with_capacity(128), ..Part::default() };
    parse(&input.bytes(0..input.len()), &mut part);
    let games = locate(&mut LineCounter::default(), input, 0, part);
    Ok(Box::new(std::iter::once(Ok(vec![games]))))
}

fn too_long() -> Error {
    Error::limit(format!("a record is past the limit of {} MiB", MAX_RECORD_BYTES >> 20))
}

struct Reader<S> {
    input: Input,
    syntax: S,
    position: usize,
    lines: LineCounter,
}

impl<S: Syntax> Reader<S> {
    fn cut_parts(&self, window: &[u8], reaches_end: bool) -> Vec<Range<usize>> {
        let (mut parts, mut start) = (Vec::new(), 0);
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

    /// Parses the first of `ranges`, and those after it while the round has room.
    fn parse_parts(&self, window: &[u8], ranges: &[Range<usize>], file_end: usize) -> Vec<Part> {
        let in_round = AtomicUsize::new(0);
        let workers = in_order(ranges.len(), Vec::new, |parts, index| {
            let mut part = Part { is_last: ranges[index].end == file_end, ..Part::default() };
            self.syntax.parse(&window[ranges[index].clone()], &mut part);
            let games = part.games.len();
            parts.push((index, part));
            in_round.fetch_add(games, Relaxed) + games < ROUND_GAMES
        });
        let mut parts: Vec<_> = workers.into_iter().flatten().collect();
        parts.sort_unstable_by_key(|(index, _)| *index);
        // Many threads begin many parts before the first is counted.
        let mut kept = 0;
        let has_room = |part: &Part| {
            let before = kept;
            kept += part.games.len();
            before < ROUND_GAMES
        };
        parts.into_iter().map(|(_, part)| part).take_while(has_room).collect()
    }

    fn round(&mut self) -> Result<Vec<Games>> {
        let (start, left) = (self.position, self.input.len() - self.position);
        let mut length = round_bytes();
        let (window, ranges) = loop {
            let window = self.input.bytes(start..start + length);
            let ranges = self.cut_parts(&window, length >= left);
            if !ranges.is_empty() {
                break (window, ranges);
            }
            if length >= MAX_RECORD_BYTES {
                return Err(at_line(too_long(), &self.input, start));
            }
            length = MAX_RECORD_BYTES.min(4 * length);
        };
        let parts = self.parse_parts(&window, &ranges, left);
        let mut round = Vec::with_capacity(parts.len());
        for (part, range) in parts.into_iter().zip(&ranges) {
            self.position = start + if part.is_last { left } else { range.end };
            round.push(locate(&mut self.lines, &self.input, start + range.start, part));
            if self.position == self.input.len() {
                break;
            }
        }
        Ok(round)
    }
}

impl<S: Syntax> Iterator for Reader<S> {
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
fn locate(lines: &mut LineCounter, input: &Input, start: usize, mut part: Part) -> Games {
    for (error, offset) in part.games.errors_mut().iter_mut().zip(part.error_offsets) {
        *error = error.clone().at_line(lines.line_of(input, start + offset));
    }
    part.games
}
