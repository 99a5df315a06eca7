//! Judge text: a move count, then that many `row col` pairs, and so on for any number of games.
//!
//! Line breaks are free, but in most files each game opens a line, and that line alone holds an
//! odd number of fields. Such a file can be cut anywhere, and a wrong count spoils one game only.

mod layout;
mod plain;

use crate::game::{Game, GameHeader, MAX_MOVES, Move, Notes, check_length};
use crate::read::bytes::Input;
use crate::read::format::About;
use crate::read::games::records::{self, Fault, Part, Syntax};
use crate::read::games::text::{self, expected, fields, integer, is_separator, offset};
use crate::read::games::writer::push_number;
use crate::read::games::{Encoder, GameFormat, GameOptions, GameRounds};
use crate::{Error, Result};
use layout::Opening;

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["txt", "csv"], ..About::new("judge", &[]) },
    recognises: |head| Opening::of(head).holds_games(),
    open,
    encoder: Some(Encoder {
        encode,
        assumed_size: Some(HEADER.size),
        one_game_a_file: false,
        keeps_notes: false,
        stored_rule: |_| None,
    }),
};

const HEADER: GameHeader = GameHeader::of_size(19);

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    if game.moves.contains(&Move::PASS) {
        return Err(Error::unsupported("judge text cannot hold a pass"));
    }
    out.extend_from_slice(itoa::Buffer::new().format(game.moves.len()).as_bytes());
    out.push(b'\n');
    for [row, col] in game.moves.iter().map(|played| played.one_based()) {
        push_number(out, row, b' ');
        push_number(out, col, b'\n');
    }
    Ok(())
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let opening = Opening::of(&head);
    if let Some((error, place)) = opening.objection() {
        return Err(crate::read::text::at_line(error, input, offset(&head, place)));
    }
    if opening.games_open_lines() {
        records::read(input, opening.start, ByLine)
    } else {
        records::read(input, opening.start, ByCount)
    }
}

fn move_count(field: &[u8]) -> Result<usize, Fault<'_>> {
    let count = integer(field).and_then(|count| usize::try_from(count).ok());
    let count = count.ok_or_else(|| (expected("a move count", field), field))?;
    check_length(count).map_err(|error| (error, field))?;
    Ok(count)
}

/// Reads a game from all of `numbers`, which must be as many as `first` says.
fn read_game<'a>(
    first: &'a [u8],
    numbers: impl Iterator<Item = &'a [u8]>,
    moves: &mut Vec<Move>,
) -> Result<(GameHeader, Option<Notes>), Fault<'a>> {
    let count = move_count(first)?;
    let (mut found, mut row) = (0, 0);
    for field in numbers {
        let number = integer(field).ok_or_else(|| (expected("a row or column", field), field))?;
        if found % 2 == 1 && moves.len() < count {
            moves.push(Move::from_one_based(row, number));
        }
        (found, row) = (found + 1, number);
    }
    if found != 2 * count {
        let half = if found % 2 == 1 { " and a half" } else { "" };
        let message = format!("the move count is {count}, but {}{half} moves follow", found / 2);
        return Err((Error::malformed(message), first));
    }
    Ok((HEADER, None))
}

/// Each game opens a line.
struct ByLine;

fn opens_game(line: &[u8]) -> bool {
    fields(line).count() % 2 == 1
}

impl Syntax for ByLine {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let line = text::whole_lines_after(text, least).find(|line| opens_game(line))?;
        Some(offset(text, line))
    }

    fn parse(&self, text: &[u8], part: &mut Part) {
        if let Some(games) = plain::read(crate::support::simd::level(), text, true) {
            return part.games = games;
        }
        let mut lines = text::lines(text).map(|line| (line, fields(line).count())).peekable();
        while let Some((first_line, mut found)) = lines.next() {
            let first = fields(first_line).next().unwrap_or(first_line);
            let wanted = move_count(first).map_or(0, |count| 1 + 2 * count);
            let mut end = offset(text, first_line) + first_line.len();
            let is_whole_line = found > 2;
            // After a move that lost a number, the lines of the game fall short by just that one.
            let lost_number = |rest: &mut dyn Iterator<Item = (&[u8], usize)>, found: usize| {
                let pairs = rest.skip(1).take_while(|&(_, width)| width == 2).count();
                wanted == found + 2 * pairs + 2
            };
            while let Some(&(line, width)) = lines.peek() {
                let continues = if width % 2 == 0 {
                    // A long line with a number too few or too many is a game of its own.
                    !(is_whole_line && width > 2 && found + 1 >= wanted)
                } else {
                    width == 1
                        && found % 2 == 1
                        && found < wanted
                        && lost_number(&mut lines.clone(), found)
                };
                if !continues {
                    break;
                }
                (found, end) = (found + width, offset(text, line) + line.len());
                lines.next();
            }
            let record = text::lines(&text[offset(text, first)..end]).flat_map(fields);
            let read = read_game(first, record.skip(1), &mut part.moves);
            part.finish(text, first, read);
        }
    }
}

/// Only the counts tell where games begin.
struct ByCount;

impl Syntax for ByCount {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let mut at = 0;
        while at < least {
            let first = fields(&text[at..]).next()?;
            at = offset(text, first) + first.len();
            match move_count(first) {
                Ok(count) => at = skip_fields(text, at, 2 * count)?,
                // Nothing after this will be read.
                Err(_) => return (at < text.len()).then_some(at),
            }
        }
        Some(at)
    }

    fn parse(&self, text: &[u8], part: &mut Part) {
        if let Some(games) = plain::read(crate::support::simd::level(), text, false) {
            return part.games = games;
        }
        let mut numbers = fields(text);
        while let Some(first) = numbers.next() {
            let count = move_count(first).unwrap_or(MAX_MOVES + 1);
            let mut own = numbers.by_ref().take(2 * count);
            let read = read_game(first, &mut own, &mut part.moves);
            own.for_each(drop);
            part.finish(text, first, read);
            if count > MAX_MOVES {
                return part.is_last = true;
            }
        }
    }
}

/// Where the `count`th field after the separator at `at` ends.
fn skip_fields(text: &[u8], mut at: usize, mut count: usize) -> Option<usize> {
    const STRIDE: usize = 32;
    let ends_field = |pair: &[u8]| !is_separator(pair[0]) & is_separator(pair[1]);
    while count > STRIDE / 2
        && let Some(block) = text.get(at..=at + STRIDE)
    {
        count -=
            usize::from((0..STRIDE).map(|at| u8::from(ends_field(&block[at..at + 2]))).sum::<u8>());
        at += STRIDE;
    }
    while count > 0 {
        count -= usize::from(ends_field(text.get(at..at + 2)?));
        at += 1;
    }
    (at < text.len()).then_some(at)
}
