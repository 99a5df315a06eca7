//! Move strings: one game a line, as in `h8h9j10` or `white h8 h9 j10`.

use gridmill_core::game::notation::{self, leading_point};
use gridmill_core::game::{Game, GameHeader, GameResult, Move, column_letters};

use super::Sign;
use crate::Result;
use crate::bytes::Input;
use crate::format::About;
use crate::games::records::{self, Flaw, GameFacts};
use crate::games::text::{self, MAX_TITLE_LINES, after, expected, fields, offset};
use crate::games::writer::{push_number, refuse_set_up};
use crate::games::{Encoder, GameFormat, GameOptions, GameRounds};

pub static FORMAT: GameFormat = GameFormat {
    about: About::new("moves", &["moves", "renju"]),
    sign: Sign::Head(recognises),
    open,
    encoder: Some(Encoder {
        encode,
        assumed_size: Some(SIZE),
        one_game_a_file: false,
        keeps_notes: false,
        stored_rule: |_| None,
    }),
};

const SIZE: u8 = 15;
const RESULTS: [(&str, Option<GameResult>); 4] = [
    ("black", Some(GameResult::BLACK)),
    ("white", Some(GameResult::WHITE)),
    ("draw", Some(GameResult::Draw)),
    ("unknown", None),
];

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

fn read_line<'a>(line: &'a [u8], moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
    let stated = RESULTS.iter().find_map(|&(word, result)| Some((result, after(line, word)?)));
    let (recorded, rest) = stated.unwrap_or((None, line));
    read_moves(rest, moves)?;
    Ok(GameFacts::bare(GameHeader { recorded, ..GameHeader::of_size(SIZE) }))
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
    let mut lines = 0;
    let mut games = 0;
    let mut moves = Vec::new();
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
    records::read_lines(input, start, read_line)
}
