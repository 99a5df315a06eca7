//! Move strings: one game a line, as in `h8h9j10` or `white h8 h9 j10`.

use crate::Result;
use crate::game::{Game, GameHeader, GameResult, Move, column_letters};
use crate::read::bytes::Input;
use crate::read::format::About;
use crate::read::games::records::{self, Fault, Part, Syntax};
use crate::read::games::text::{
    self, MAX_TITLE_LINES, after, expected, fields, is_separator, leading_number, offset,
};
use crate::read::games::writer::push_number;
use crate::read::games::{Encoder, GameFormat, GameOptions, GameRounds};

pub(crate) static FORMAT: GameFormat = GameFormat {
    about: About::new("moves", &["moves", "renju"]),
    recognises,
    open,
    encoder: Some(Encoder { encode, assumed_size: Some(SIZE), one_game_a_file: false }),
};

const SIZE: u8 = 15;
const RESULTS: [(&str, Option<GameResult>); 4] = [
    ("black", Some(GameResult::BLACK)),
    ("white", Some(GameResult::WHITE)),
    ("draw", Some(GameResult::Draw)),
    ("unknown", None),
];

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    // The word keeps a game without moves from being a blank line.
    if game.header.recorded.is_some() || game.moves.is_empty() {
        out.extend_from_slice(game.header.recorded.map_or("unknown", GameResult::name).as_bytes());
        out.push(b' ');
    }
    for &played in game.moves {
        match played.point() {
            Some((row, col)) => {
                out.extend_from_slice(column_letters(col).as_bytes());
                push_number(out, row as u8 + 1, b' ');
            }
            None if played == Move::PASS => out.extend_from_slice(b"-- "),
            None => out.extend_from_slice(b"a0 "),
        }
    }
    out.pop();
    out.push(b'\n');
    Ok(())
}

/// The point that the text opens with, such as `h8`, and what follows it.
#[inline]
pub(super) fn leading_point(text: &[u8]) -> Option<(Move, &[u8])> {
    let letter = |byte: &u8| i64::from(byte.to_ascii_lowercase() - b'a') + 1;
    let (col, rest) = match text {
        [b'a' | b'A', second @ (b'a'..=b'f' | b'A'..=b'F'), rest @ ..] => {
            (26 + letter(second), rest)
        }
        [first, rest @ ..] if first.is_ascii_alphabetic() => (letter(first), rest),
        _ => return None,
    };
    let (row, rest) = leading_number(rest)?;
    Some((Move::from_one_based(row, col), rest))
}

/// Reads points and passes, with or without separators and move numbers between them.
pub(super) fn read_moves<'a>(mut text: &'a [u8], moves: &mut Vec<Move>) -> Result<(), Fault<'a>> {
    while let [first, tail @ ..] = text {
        text = if is_separator(*first) || *first == b'_' {
            tail
        } else if let Some((point, rest)) = leading_point(text) {
            moves.push(point);
            rest
        } else if let Some(rest) = after(text, "--").or_else(|| after(text, "pass")) {
            moves.push(Move::PASS);
            rest
        } else if let Some((_, [b'.', rest @ ..])) = leading_number(text) {
            rest
        } else {
            return Err((expected("a move such as h8", fields(text).next().unwrap_or(text)), text));
        };
    }
    Ok(())
}

fn read_line<'a>(line: &'a [u8], moves: &mut Vec<Move>) -> Result<GameHeader, Fault<'a>> {
    let stated = RESULTS.iter().find_map(|&(word, result)| Some((result, after(line, word)?)));
    let (recorded, rest) = stated.unwrap_or((None, line));
    read_moves(rest, moves)?;
    Ok(GameHeader { recorded, ..GameHeader::of_size(SIZE) })
}

/// The lines from the first that is a game, or was meant to be one.
fn lines_after_titles(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_title = |line: &&[u8]| {
        let has_point = fields(line).any(|field| leading_point(field).is_some());
        !has_point && read_line(line, &mut Vec::new()).is_err()
    };
    let lines = text::lines(text::uncut(head));
    let titles = lines.clone().take(MAX_TITLE_LINES).take_while(is_title).count();
    lines.skip(titles)
}

fn recognises(head: &[u8]) -> bool {
    let (mut lines, mut games, mut moves) = (0, 0, Vec::new());
    for line in lines_after_titles(head).take(16) {
        // Column names such as `c1,c2,c3` read as moves, but the rows below them are numbers.
        if !line.iter().any(|&byte| byte.is_ascii_alphabetic() || byte == b'-') {
            return false;
        }
        lines += 1;
        games += usize::from(read_line(line, &mut moves).is_ok());
    }
    // A lone game with a mistake still opens with several moves.
    let opens_well = lines == 1 && moves.len() >= 4;
    opens_well || (moves.iter().any(|played| played.point().is_some()) && 2 * games >= lines)
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let start = lines_after_titles(&head).next().map_or(0, |line| offset(&head, line));
    records::read(input, start, Lines)
}

struct Lines;

impl Syntax for Lines {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        Some(least + memchr::memchr2(b'\n', b'\r', &text[least..])?)
    }

    fn parse(&self, text: &[u8], part: &mut Part) {
        for line in text::lines(text) {
            let read = read_line(line, &mut part.moves);
            part.finish(text, line, read.map(|header| (header, None)));
        }
    }
}
