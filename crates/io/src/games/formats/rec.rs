//! `.rec` (Gomotur): two names, then a line `x,y,milliseconds` a move, counting from 0.

use std::path::Path;

use gridmill_core::game::{GameHeader, Move, Notes, Rule};

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts};
use crate::games::records;
use crate::games::text::{self, MAX_TITLE_LINES, expected, fields, integer};
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("rec", &["rec"]),
    sign: Sign::File(recognises),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

const HEADER: GameHeader = GameHeader::of_size(20).assuming(Rule::Freestyle);

/// The numbers of a line `x,y,milliseconds`. The time may be left out.
#[inline]
pub(super) fn timed_move(line: &[u8]) -> Option<[i64; 3]> {
    let mut numbers = fields(line).map(integer);
    let found = [numbers.next()??, numbers.next()??, numbers.next().unwrap_or(Some(0))?];
    numbers.next().is_none().then_some(found)
}

/// Whether names are followed by a move.
fn is_shaped(head: &[u8]) -> bool {
    let first_move =
        text::lines(head).take(MAX_TITLE_LINES).position(|line| timed_move(line).is_some());
    first_move.is_some_and(|names| names >= 2)
}

/// Without the extension, only thinking times set the moves apart from a table of three columns.
fn recognises(input: &Input, head: &[u8]) -> bool {
    let is_timed = |line| timed_move(line).is_some_and(|[_, _, time]| time > 0xff);
    let mut moves = Vec::new();
    if !is_shaped(head) {
        return false;
    }
    input.extension() == "rec"
        || text::lines(head).any(is_timed)
            && read(head, false, &mut moves).is_ok()
            && moves.len() >= 5
            && (0..moves.len())
                .all(|at| moves[at].point().is_some() && !moves[..at].contains(&moves[at]))
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    records::read_single(input, |text, part| {
        let read = read(text, second_begins(input.name()), &mut part.moves);
        part.finish(text, text, read);
    })
}

/// Gomotur keeps the order of the names, and lets the second player begin in games with an even
/// number. The number ends a name such as `0102AlBi02.rec`.
fn second_begins(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().as_encoded_bytes();
    let is_numbered =
        stem.len() == 10 && stem[..4].iter().chain(&stem[8..]).all(u8::is_ascii_digit);
    is_numbered && stem[9].is_multiple_of(2)
}

fn read<'a>(
    text: &'a [u8],
    second_begins: bool,
    moves: &mut Vec<Move>,
) -> Result<GameFacts, Flaw<'a>> {
    let mut lines = text::lines(text).enumerate().peekable();
    let mut names: [&[u8]; 2] = [b"", b""];
    let is_name = |&(index, line): &(usize, &[u8])| match index {
        0 | 1 => timed_move(line).is_none(),
        _ => index < MAX_TITLE_LINES && fields(line).all(|field| integer(field).is_none()),
    };
    while let Some((_, name)) = lines.next_if(is_name) {
        names = [names[1], name];
    }
    while let Some((_, line)) = lines.next() {
        match timed_move(line) {
            Some([x, y, _]) => moves.push(Move::from_one_based(y + 1, x + 1)),
            // A status code may close the file.
            None if integer(line).is_some() && lines.peek().is_none() => {}
            None => return Err((expected("a move `x,y,time`", line), line)),
        }
    }
    if moves.is_empty() {
        return Err((Error::malformed("expected two names and then moves, found no move"), text));
    }
    if second_begins {
        names.reverse();
    }
    let [black, white] = names.map(text::string);
    Ok(GameFacts::with_notes(HEADER, Notes { black, white, ..Notes::default() }))
}
