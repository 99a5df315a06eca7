//! Judge text whose games open lines, at least at first.
//!
//! There, a game's first line alone holds an odd number of fields, so lines and counts each say
//! where a game ends. Where they disagree, either a count is wrong or the line breaks have become
//! free. The lines that follow tell which: after a wrong count they agree with the counts again.

use std::ops::Range;

use gridmill_core::support::simd;

use super::game::{move_count, read_game};
use super::plain;
use crate::games::part::ParsedPart;
use crate::games::records::{PART_BYTES, Syntax};
use crate::games::text::{self, fields, offset};

/// Lines and counts that agree for this many bytes do not do so by chance.
const AGREEING_BYTES: usize = 1024;
/// How far the counts are followed to see whether line breaks have become free.
const TRIAL_GAMES: usize = 16;
/// The fewest moves that make five.
const SHORTEST_WIN: usize = 9;
/// Holds the longest game several times.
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
        let numbers = JudgeNumbers::of(sample);
        numbers.games().all(|game| numbers.agreed_end(game.start) == Some(game.end))
    };
    agrees.then_some(start)
}

impl Syntax for ByLine {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        // The end of a text may be no end of the file, so the games near it are in doubt.
        let walk = |length: usize, games_after: usize| {
            let numbers = JudgeNumbers::of(&text[..length.min(text.len())]);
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
        let numbers = JudgeNumbers::of(text);
        for game in numbers.games() {
            let first = numbers.field(game.start);
            let rest = (game.start + 1..game.end).map(|index| numbers.field(index));
            let read = read_game(first, rest, &mut part.moves);
            part.finish(text, first, read);
        }
    }
}

struct JudgeNumber {
    start: u32,
    end: u32,
    /// The fields of its line if it is the first of them, and else 0.
    line_width: u32,
}

/// The fields of a text. Positions and ranges count fields.
struct JudgeNumbers<'a> {
    text: &'a [u8],
    list: Vec<JudgeNumber>,
}

impl<'a> JudgeNumbers<'a> {
    fn of(text: &'a [u8]) -> Self {
        let mut list = Vec::new();
        for line in text::lines(text) {
            let first = list.len();
            list.extend(fields(line).map(|field| {
                let start = offset(text, field) as u32;
                JudgeNumber { start, end: start + field.len() as u32, line_width: 0 }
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

    /// Where the count says that its game ends, which may be past the text.
    fn end_by_count(&self, start: usize) -> Option<usize> {
        Some(start + 1 + 2 * move_count(self.field(start)).ok()?)
    }

    /// Where the lines say that the game ends, or some line's end past `limit` if that is sooner.
    fn end_by_lines(&self, start: usize, limit: usize) -> usize {
        let wanted_end = self.end_by_count(start).unwrap_or(start);
        let is_whole_line = self.line_width(start) > 2;
        // After a move that lost a number, the lines of the game fall short by just that one.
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

    /// The end of the game at `start`, if it opens a line and lines and count agree.
    fn agreed_end(&self, start: usize) -> Option<usize> {
        if self.line_width(start) == 0 {
            return None;
        }
        self.end_by_count(start).filter(|&end| self.end_by_lines(start, end) == end)
    }

    /// Whether lines and counts agree on two games from here, or on the last.
    fn lines_hold_from(&self, start: usize) -> bool {
        let end = self.agreed_end(start).filter(|&end| end > start + 1);
        end.is_some_and(|end| end == self.list.len() || self.agreed_end(end).is_some())
    }

    /// Whether the counts are right and the lines mean nothing, at a game on which they disagree.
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
        // After a wrong count, following the counts runs over games that the lines bear out.
        let mut overrun = 0;
        let mut borne_out = 0;
        let mut at = self.end_by_lines(start, end);
        // A number left over from lines of two stands alone, and is no game.
        while at + 1 < end {
            overrun += 1;
            borne_out += usize::from(self.agreed_end(at).is_some_and(|end| end > at + 1));
            at = self.end_by_lines(at, end);
        }
        // Among lines of one move each, it also takes coordinates for counts.
        let pairs = (start..end).filter(|&at| self.line_width(at) == 2).count();
        let is_pair_a_line = 5 * 2 * pairs >= 4 * (end - start);
        let are_whole_games =
            overrun == 0 && lengths.iter().skip(1).all(|&moves| moves >= SHORTEST_WIN);
        (borne_out == 0 || 3 * borne_out < overrun)
            && (!is_pair_a_line || lengths.len() == 1 || are_whole_games)
    }

    /// Each game, with its count. A faulty one has more or fewer fields than its count says.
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
