//! Moves as the puzzle lists them, one a line: `1 - (3,3)`, with the row first. A move numbered 1
//! begins a game.

use gridmill_core::game::Move;

use super::judge::HEADER;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts, ParsedPart};
use crate::games::records::{self, Syntax};
use crate::games::text::{
    self, MAX_TITLE_LINES, expected, fields, integer, leading_number, offset,
};
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["txt"], ..About::new("list", &[]) },
    sign: Sign::Head(|head| first_move(head).is_some()),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

const A_MOVE: &str = "a move such as `1 - (3,3)`";

/// The number that a line opens with, after any bullet, and what follows it.
fn numbered(line: &[u8]) -> Option<(i64, &[u8])> {
    let start = line.iter().position(|&byte| byte.is_ascii_alphanumeric() || byte == b'(')?;
    leading_number(&line[start..])
}

/// The number and the point of a line. Words such as a colour may stand around the point.
fn listed_move(line: &[u8]) -> Option<(i64, Move)> {
    let (number, rest) = numbered(line)?;
    let (before, rest) = rest.split_at(memchr::memchr(b'(', rest)?);
    let (inside, after) = rest[1..].split_at(memchr::memchr(b')', &rest[1..])?);
    let mut point = fields(inside).map(integer);
    let played = Move::from_one_based(point.next()??, point.next()??);
    let is_all = point.next().is_none() && !before.iter().chain(after).any(u8::is_ascii_digit);
    is_all.then_some((number, played))
}

/// Whether a line is a move or a damaged one, rather than a title or a count.
fn is_meant_as_move(line: &[u8]) -> bool {
    match numbered(line) {
        Some((_, rest)) => rest.iter().any(|&byte| byte == b'(' || byte.is_ascii_digit()),
        None => {
            line.windows(2).any(|pair| pair[0] == b'(' && pair[1].is_ascii_digit())
                && line.contains(&b',')
        }
    }
}

fn opens_game(line: &[u8]) -> bool {
    listed_move(line).is_some_and(|(number, _)| number == 1)
}

fn first_move(head: &[u8]) -> Option<&[u8]> {
    memchr::memchr(b'(', head)?;
    text::lines(head).take(MAX_TITLE_LINES).find(|line| opens_game(line))
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let Some(first) = first_move(&head) else {
        return Err(text::expected_first(A_MOVE, input));
    };
    records::read(input, offset(&head, first), NumberedLines)
}

struct NumberedLines;

impl Syntax for NumberedLines {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        text::whole_lines_after(text, least)
            .find(|line| opens_game(line))
            .map(|line| offset(text, line))
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        let mut lines = text::lines(text).filter(|line| is_meant_as_move(line)).peekable();
        while let Some(first) = lines.next() {
            let mut read = play(first, &mut part.moves);
            while let Some(line) = lines.next_if(|line| !opens_game(line)) {
                read = read.and_then(|()| play(line, &mut part.moves));
            }
            part.finish(text, first, read.map(|()| GameFacts::bare(HEADER)));
        }
    }
}

fn play<'a>(line: &'a [u8], moves: &mut Vec<Move>) -> Result<(), Flaw<'a>> {
    let (number, played) = listed_move(line).ok_or_else(|| (expected(A_MOVE, line), line))?;
    moves.push(played);
    if number != moves.len() as i64 {
        let message = format!("expected move {}, found move {number}", moves.len());
        return Err((Error::malformed(message), line));
    }
    Ok(())
}
