//! The two files that Yixin-Board saves a game in: binary `.pos`, which RenLib reads too, and text
//! `.sav`.

use gridmill_core::game::{GameHeader, Games, Move};

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts};
use crate::games::records;
use crate::games::text::{self, expected, fields, integer};
use crate::{Error, Result};

pub(super) static POS: GameFormat = GameFormat {
    about: About::new("pos", &["pos"]),
    sign: Sign::Extension,
    charset: Charset::Binary,
    open: open_pos,
    encoder: None,
};

pub(super) static SAV: GameFormat = GameFormat {
    about: About { shared_extensions: &["sav"], ..About::new("sav", &[]) },
    sign: Sign::File(recognises_sav),
    charset: Charset::Utf8,
    open: open_sav,
    encoder: None,
};

const POS_SIZE: u8 = 15;

/// A byte of count, then a byte `15 x + y` for each move.
fn open_pos(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let count = head.first().map_or(0, |&count| usize::from(count));
    if input.len() != 1 + count {
        let message = format!(
            "a .pos file with a count of {count} has {} bytes, but this has {}",
            1 + count,
            input.len()
        );
        return Err(Error::malformed(message).at_byte(input.len().min(1 + count)));
    }
    let mut moves = Vec::new();
    for (at, &code) in head.iter().enumerate().skip(1) {
        if code >= POS_SIZE * POS_SIZE {
            return Err(
                Error::malformed(format!("{code} is no point of a 15x15 board")).at_byte(at)
            );
        }
        moves.push(Move::new((code % POS_SIZE).into(), (code / POS_SIZE).into()));
    }
    let mut games = Games::default();
    games.push(&moves, GameHeader::of_size(POS_SIZE), None)?;
    Ok(Box::new(std::iter::once(Ok(vec![games]))))
}

/// The text from its first line of numbers on.
fn numbers_of(text: &[u8]) -> &[u8] {
    &text[text::after_titles(text, |line| fields(line).all(|field| integer(field).is_some()))..]
}

/// Judge text may open with two equal numbers too, but not alone on their lines before pairs.
fn recognises_sav(input: &Input, head: &[u8]) -> bool {
    let lines = text::lines(numbers_of(head));
    let mut numbers = lines.clone().flat_map(fields).map(integer);
    let size = numbers.next().flatten();
    if size.is_none() || size != numbers.next().flatten() {
        return false;
    }
    let has_layout =
        || lines.clone().take(4).map(|line| fields(line).take(3).count()).eq([1, 1, 1, 2]);
    input.extension() == "sav" || (has_layout() && read_sav(head, &mut Vec::new()).is_ok())
}

fn open_sav(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    records::read_single(input, |text, part| {
        let read = read_sav(text, &mut part.moves);
        part.finish(text, text, read);
    })
}

/// The height, the width, the count, then `row col` from 0 for each move.
fn read_sav<'a>(text: &'a [u8], moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
    let text = numbers_of(text);
    let mut numbers = text::lines(text).flat_map(fields);
    let mut next = |what: &str| match numbers.next() {
        Some(field) => integer(field)
            .filter(|&number| number >= 0)
            .ok_or_else(|| (expected(what, field), field)),
        None => {
            let last = text::lines(text).last().unwrap_or(text);
            Err((Error::malformed(format!("the file ends before {what}")), last))
        }
    };
    let height = next("a board size")?;
    let width = next("a board size")?;
    let size = text::board_size(width, height).map_err(|error| (error, text))?;
    for _ in 0..next("a move count")? {
        let row = next("a row")?;
        moves.push(Move::from_one_based(row + 1, next("a column")? + 1));
    }
    match numbers.next() {
        Some(extra) => Err((expected("no more moves than the count says", extra), extra)),
        None => Ok(GameFacts::bare(GameHeader::of_size(size))),
    }
}
