//! `.rec` (Gomotur): two names, then a line `x,y,milliseconds` a move, counting from 0.

use gridmill_core::game::{GameHeader, Move, Notes};

use super::Sign;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding;
use crate::games::records::{self, Flaw, GameFacts};
use crate::games::text::{self, MAX_TITLE_LINES, expected, fields, integer};
use crate::games::{GameFormat, GameOptions, GameRounds};
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("rec", &["rec"]),
    sign: Sign::File(recognises),
    open,
    encoder: None,
};

const SIZE: u8 = 20;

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
            && read(head, &mut moves).is_ok()
            && moves.len() >= 5
            && (0..moves.len())
                .all(|at| moves[at].point().is_some() && !moves[..at].contains(&moves[at]))
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    records::read_single(&encoding::in_utf8(input, options.charset())?, |text, part| {
        let read = read(text, &mut part.moves);
        part.finish(text, text, read);
    })
}

fn read<'a>(text: &'a [u8], moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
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
    let [black, white] = names.map(text::string);
    Ok(GameFacts::with_notes(GameHeader::of_size(SIZE), Notes { black, white, ..Notes::default() }))
}
