//! Move strings: one game a line, as in `h8h9j10` or `white h8 h9 j10`.

mod plain;

use std::path::Path;

use gridmill_core::game::notation::{self, leading_point};
use gridmill_core::game::{Game, GameHeader, GameResult, Move, Rule, column_letters};
use gridmill_core::support::simd;

use crate::Result;
use crate::bytes::{Input, extension};
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{Encoder, GameFormat, GameRounds, Keeps, Layout, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts, ParsedPart};
use crate::games::records::{self, Syntax};
use crate::games::text::{self, MAX_TITLE_LINES, after, expected, fields, offset};
use crate::games::writer::{push_number, refuse_set_up};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("moves", &["moves", "renju"]),
    sign: Sign::Head(recognises),
    charset: Charset::Utf8,
    open,
    encoder: Some(Encoder {
        encode,
        read_back: |header, name| GameHeader { recorded: header.recorded, ..header_for(name) },
        keeps: Keeps::Moves,
        layout: Layout::Plain,
    }),
};

const RESULTS: [(&str, Option<GameResult>); 4] = [
    ("black", Some(GameResult::BLACK)),
    ("white", Some(GameResult::WHITE)),
    ("draw", Some(GameResult::Draw)),
    ("unknown", None),
];

/// The extension `.renju` gives the rule.
fn header_for(name: &Path) -> GameHeader {
    if extension(name) == "renju" {
        GameHeader::USUAL.assuming(Rule::Renju)
    } else {
        GameHeader::USUAL
    }
}

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    refuse_set_up(game, "a move string")?;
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

/// Appends the moves of a move string.
pub(super) fn read_moves<'a>(text: &'a [u8], moves: &mut Vec<Move>) -> Result<(), Flaw<'a>> {
    notation::read_moves(text, moves)
        .map_err(|rest| (expected("a move such as h8", fields(rest).next().unwrap_or(rest)), rest))
}

/// The result that a line opens with, and the rest.
#[inline]
fn split_result(line: &[u8]) -> (Option<GameResult>, &[u8]) {
    if line.get(1).is_some_and(u8::is_ascii_digit) {
        return (None, line);
    }
    let stated = RESULTS.iter().find_map(|&(word, result)| Some((result, after(line, word)?)));
    stated.unwrap_or((None, line))
}

/// The lines from the first that is a game, or was meant to be one.
fn lines_after_titles(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_title = |line: &&[u8]| {
        let has_point = fields(line).any(|field| leading_point(field).is_some());
        !has_point && read_moves(split_result(line).1, &mut Vec::new()).is_err()
    };
    let lines = text::lines(text::uncut(head));
    let titles = lines.clone().take(MAX_TITLE_LINES).take_while(is_title).count();
    lines.skip(titles)
}

fn recognises(head: &[u8]) -> bool {
    let mut lines = 0;
    let mut games = 0;
    let mut moves = Vec::new();
    for line in lines_after_titles(head).take(16) {
        // Column names such as `c1,c2,c3` read as moves, but the rows below them are numbers.
        if !line.iter().any(|&byte| byte.is_ascii_alphabetic() || byte == b'-') {
            return false;
        }
        lines += 1;
        games += usize::from(read_moves(split_result(line).1, &mut moves).is_ok());
    }
    // A lone game with a mistake still opens with several moves.
    let opens_well = lines == 1 && moves.len() >= 4;
    opens_well || (moves.iter().any(|played| played.point().is_some()) && 2 * games >= lines)
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let start = lines_after_titles(&head).next().map_or(0, |line| offset(&head, line));
    records::read(input, start, GameLines(header_for(input.name())))
}

/// With the header that the file's name gives.
struct GameLines(GameHeader);

impl Syntax for GameLines {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        text::line_end(text, least)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        let mut room = plain::Room::new();
        let mut rest = text;
        while !rest.is_empty() {
            let (recorded, string) = split_result(rest);
            let header = GameHeader { recorded, ..self.0 };
            if let Some((moves, after)) = plain::read_line(simd::level(), string, &mut room) {
                part.games.push(moves, header, None).expect("the room is less than the limit");
                rest = after.strip_prefix(b"\r").unwrap_or(after);
                rest = rest.strip_prefix(b"\n").unwrap_or(rest);
                continue;
            }
            let (line, after) =
                rest.split_at(text::line_end(rest, 0).map_or(rest.len(), |end| end + 1));
            if let Some(line) = text::lines(line).next() {
                let (recorded, string) = split_result(line);
                let facts = GameFacts::bare(GameHeader { recorded, ..self.0 });
                let read = read_moves(string, &mut part.moves).map(|()| facts);
                part.finish(text, line, read);
            }
            rest = after;
        }
    }
}
