//! Judge text in which each game starts a line, at least near the start of the file.
//!
//! A game's first line holds its count and whole moves, so it is the only one with an odd number of
//! fields. The end of a game can therefore be found in two ways: by its count, and by the next odd
//! line. If the two disagree, either the count is wrong, or the file has changed to *free breaks*,
//! which fall anywhere. The following games tell which: after a wrong count, the two ways agree
//! again.

use std::ops::Range;

use gridmill_core::support::simd;

use super::game::{move_count, read_game};
use super::plain;
use crate::games::part::ParsedPart;
use crate::games::records::{PART_BYTES, Syntax};
use crate::games::text::{self, fields, offset};

/// If lines and counts agree for this many bytes, it is not by chance.
const AGREEING_BYTES: usize = 1024;
/// How many games are followed by their counts, to see whether breaks have become free.
const TRIAL_GAMES: usize = 16;
/// The fewest moves that make five.
const SHORTEST_WIN: usize = 9;
/// The most text that is searched for a cut. It holds the longest game several times.
const LOOKAHEAD_BYTES: usize = 4 << 20;

pub(super) struct ByLine;

/// The first whole line after byte `from` with an odd number of fields.
fn next_odd_line(text: &[u8], from: usize) -> Option<usize> {
    let mut lines = text::whole_lines_after(text, from.min(text.len()));
    lines.find(|line| fields(line).count() % 2 == 1).map(|line| offset(text, line))
}

/// The first odd line after byte `from`, if lines and counts agree from there on.
fn agreed_start(text: &[u8], from: usize) -> Option<usize> {
    let near = &text[..text.len().min(from + PART_BYTES.max(8 * AGREEING_BYTES))];
    let start = next_odd_line(near, from)?;
    let sample = &near[start..next_odd_line(near, start + AGREEING_BYTES)?];
    let agrees = plain::read(simd::level(), sample, true).is_some() || {
        let numbers = Fields::of(sample);
        numbers.games().all(|game| numbers.agreed_end(game.start) == Some(game.end))
    };
    agrees.then_some(start)
}

impl Syntax for ByLine {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        // The text may stop in mid-file, so a start is trusted only if more games follow it.
        let walk = |length: usize, games_after: usize| {
            let numbers = Fields::of(&text[..length.min(text.len())]);
            let mut starts = numbers.games().map(|game| numbers.list[game.start].start as usize);
            let start = starts.find(|&start| start >= least)?;
            (starts.take(games_after).count() == games_after).then_some(start)
        };
        let games_after = if text.len() < least + LOOKAHEAD_BYTES { TRIAL_GAMES } else { 0 };
        agreed_start(text, least)
            .or_else(|| walk(least + 16 * AGREEING_BYTES, TRIAL_GAMES))
            .or_else(|| walk(least + PART_BYTES, TRIAL_GAMES))
            .or_else(|| walk(least + LOOKAHEAD_BYTES, games_after))
    }

    fn resume(&self, text: &[u8]) -> Option<usize> {
        (0..text.len()).step_by(8 * AGREEING_BYTES).find_map(|from| agreed_start(text, from))
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        if let Some(games) = plain::read(simd::level(), text, true) {
            part.games = games;
            return;
        }
        let numbers = Fields::of(text);
        for game in numbers.games() {
            let first = numbers.field(game.start);
            let rest = (game.start + 1..game.end).map(|index| numbers.field(index));
            let read = read_game(first, rest, &mut part.moves);
            part.finish(text, first, read);
        }
    }
}

/// One field: its bytes in the text.
struct Field {
    start: u32,
    end: u32,
    /// For the first field of a line, the number of fields on that line. For any other, 0.
    line_width: u32,
}

/// The fields of a text. The positions that its methods take and return are indices into `list`.
struct Fields<'a> {
    text: &'a [u8],
    list: Vec<Field>,
}

impl<'a> Fields<'a> {
    fn of(text: &'a [u8]) -> Self {
        let mut list = Vec::new();
        for line in text::lines(text) {
            let first = list.len();
            list.extend(fields(line).map(|field| {
                let start = offset(text, field) as u32;
                Field { start, end: start + field.len() as u32, line_width: 0 }
            }));
            let width = list.len() - first;
            if let Some(number) = list.get_mut(first) {
                number.line_width = width as u32;
            }
        }
        Self { text, list }
    }

    fn field(&self, at: usize) -> &'a [u8] {
        &self.text[self.list[at].start as usize..self.list[at].end as usize]
    }

    fn line_width(&self, at: usize) -> usize {
        self.list.get(at).map_or(0, |number| number.line_width as usize)
    }

    /// The end of the game at `start` according to its count. It may lie past the text.
    fn end_by_count(&self, start: usize) -> Option<usize> {
        Some(start + 1 + 2 * move_count(self.field(start)).ok()?)
    }

    /// The end of the game at `start` according to the lines. The search stops at the first line
    /// that ends past `limit`.
    fn end_by_lines(&self, start: usize, limit: usize) -> usize {
        let wanted_end = self.end_by_count(start).unwrap_or(start);
        let is_whole_line = self.line_width(start) > 2;
        // A line with one field is a move that lost a number, and not the next count, if the
        // lines of two after it end one field short of what the count says.
        let lost_number = |lone: usize| {
            let mut line_starts = (lone + 1..).step_by(2);
            line_starts.find(|&at| self.line_width(at) != 2) == Some(wanted_end - 1)
        };
        let mut end = start + self.line_width(start);
        while end < self.list.len() && end <= limit {
            let width = self.line_width(end);
            let continues = if width.is_multiple_of(2) {
                // A long line with a number too few or too many is a game of its own.
                !(is_whole_line && width > 2 && end + 1 >= wanted_end)
            } else {
                width == 1 && (end - start) % 2 == 1 && end < wanted_end && lost_number(end)
            };
            if !continues {
                break;
            }
            end += width;
        }
        end
    }

    /// The end of the game at `start`, if the game starts a line and both ways give the same end.
    fn agreed_end(&self, start: usize) -> Option<usize> {
        if self.line_width(start) == 0 {
            return None;
        }
        self.end_by_count(start).filter(|&end| self.end_by_lines(start, end) == end)
    }

    /// Whether both ways agree on the next two games, or on the last game of the text.
    fn lines_hold_from(&self, start: usize) -> bool {
        let end = self.agreed_end(start).filter(|&end| end > start + 1);
        end.is_some_and(|end| end == self.list.len() || self.agreed_end(end).is_some())
    }

    /// For a game on which the two ways disagree: true if breaks have become free, and false if its
    /// count is wrong.
    fn breaks_become_free(&self, start: usize) -> bool {
        let mut lengths = Vec::new();
        let mut end = start;
        while lengths.len() < TRIAL_GAMES && end < self.list.len() && self.agreed_end(end).is_none()
        {
            match self.end_by_count(end) {
                Some(next) if next <= self.list.len() => {
                    lengths.push((next - end) / 2);
                    end = next;
                }
                // A file may be cut short after its line breaks changed.
                Some(_)
                    if lengths.len() >= 4 && lengths.iter().all(|&moves| moves >= SHORTEST_WIN) =>
                {
                    break;
                }
                _ => return false,
            }
        }
        // If the count was wrong, following it has skipped games on which both ways agree.
        let mut skipped = 0;
        let mut skipped_sound = 0;
        let mut at = self.end_by_lines(start, end);
        // A number left over from lines of two stands alone, and is no game.
        while at + 1 < end {
            skipped += 1;
            skipped_sound += usize::from(self.agreed_end(at).is_some_and(|end| end > at + 1));
            at = self.end_by_lines(at, end);
        }
        // With one move on each line, following a wrong count reads coordinates as counts.
        let pairs = (start..end).filter(|&at| self.line_width(at) == 2).count();
        let is_pair_a_line = 5 * 2 * pairs >= 4 * (end - start);
        let are_whole_games =
            skipped == 0 && lengths.iter().skip(1).all(|&moves| moves >= SHORTEST_WIN);
        (skipped_sound == 0 || 3 * skipped_sound < skipped)
            && (!is_pair_a_line || lengths.len() == 1 || are_whole_games)
    }

    /// The fields of each game, starting with its count. A faulty game has more or fewer than its
    /// count says.
    fn games(&self) -> impl Iterator<Item = Range<usize>> {
        let all = self.list.len();
        let mut next = 0;
        let mut are_breaks_free = false;
        std::iter::from_fn(move || {
            let start = next;
            if start >= all {
                return None;
            }
            are_breaks_free = if are_breaks_free {
                !self.lines_hold_from(start)
            } else {
                self.agreed_end(start).is_none() && self.breaks_become_free(start)
            };
            next = match self.end_by_count(start) {
                _ if !are_breaks_free => self.end_by_lines(start, all),
                Some(end) => end.min(all),
                None => (start + 1..all).find(|&at| self.lines_hold_from(at)).unwrap_or(all),
            };
            Some(start..next)
        })
    }
}
