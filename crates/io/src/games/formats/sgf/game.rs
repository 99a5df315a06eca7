//! What the properties along a tree's main line mean.

use gridmill_core::game::{Colour, GameHeader, GameResult, Move, Notes, Rule};

use super::set_up::SetUp;
use super::tree::{GameTree, PropertyName};
use crate::games::records::{Flaw, GameFacts};
use crate::games::text::{self, expected, fields, integer};
use crate::games::words::{result_named_in, rule_named_in};
use crate::{Error, Result};

const SIZE: u8 = 15;
/// Up to this size, `tt` is a pass.
const LARGEST_WITH_TT_PASS: u8 = 19;
/// Gomocup's rule codes. 5 is renju with the bit for "exactly five" set as well.
const CODES: [(i64, Rule); 6] = [
    (0, Rule::Freestyle),
    (1, Rule::Standard),
    (4, Rule::Renju),
    (5, Rule::Renju),
    (8, Rule::CaroOverline),
    (9, Rule::Caro),
];

/// `given_size` is the user's, which stands in for a missing `SZ`.
pub(super) fn read<'a>(
    tree: GameTree<'a>,
    given_size: Option<u8>,
    moves: &mut Vec<Move>,
) -> Result<GameFacts, Flaw<'a>> {
    let mut facts = GameFacts::bare(GameHeader::of_size(given_size.unwrap_or(SIZE)));
    let mut notes = Notes::default();
    let mut set_up = SetUp::default();
    let mut is_in_play = false;
    for (name, value) in tree.main_line() {
        let value = value.trim_ascii();
        let mover = match &name {
            b"B   " | b"QSLB" | b"QPR " => Some(Colour::Black),
            b"W   " | b"QSLW" => Some(Colour::White),
            _ => None,
        };
        if mover.is_some() && !is_in_play {
            facts.set_up = set_up.place(facts.header.size, mover, moves)?;
            is_in_play = true;
        }
        let size = facts.header.size;
        let read = match (&name, mover) {
            // Gomoku Quest lists the first moves in one property.
            (b"QPR ", _) => fields(value)
                .try_for_each(|point| play(Colour::of_move(moves.len()), point, size, moves)),
            (_, Some(mover)) => play(mover, value, size, moves),
            (b"AB  " | b"AW  " | b"AE  ", _) if is_in_play => {
                Err(Error::unsupported("set-up stones (AB, AW, AE) after a move are not supported"))
            }
            (b"SZ  ", _) if is_in_play => {
                Err(Error::malformed("the board size comes after a move"))
            }
            (b"AB  " | b"AW  " | b"AE  " | b"PL  ", _) => {
                set_up.note(name, value);
                Ok(())
            }
            _ => read_property(tree, name, value, &mut facts.header, &mut notes),
        };
        read.map_err(|error| (error, value))?;
    }
    if !is_in_play {
        facts.set_up = set_up.place(facts.header.size, None, moves)?;
    }
    number_rows_from_bottom(moves, facts.header.size, given_size);
    Ok(GameFacts { notes: Some(notes), ..facts })
}

/// A row below the board keeps its number, and so stays off the board.
fn number_rows_from_bottom(moves: &mut [Move], size: u8, given_size: Option<u8>) {
    let is_below = |played: &Move| played.point().is_some_and(|(row, _)| row >= size.into());
    // A user who gives a larger size because `SZ` is wrong means the rows to be that board's.
    let height =
        given_size.filter(|&given| given > size && moves.iter().any(is_below)).unwrap_or(size);
    for played in moves {
        let [row, col] = played.one_based();
        if (1..=height).contains(&row) {
            *played = Move::from_one_based((height + 1 - row).into(), col.into());
        }
    }
}

/// The row from the top and the column of a point such as `hh`, both from 0.
#[inline]
pub(super) fn point(value: &[u8], size: u8) -> Result<(usize, usize)> {
    // Capitals continue after `z`. On a board that has no use for them, they are a matter of style.
    let index = |letter: u8| {
        usize::from(letter.to_ascii_lowercase() - b'a')
            + if letter.is_ascii_uppercase() && size >= 26 { 26 } else { 0 }
    };
    match *value {
        [col, row] if col.is_ascii_alphabetic() && row.is_ascii_alphabetic() => {
            Ok((index(row), index(col)))
        }
        _ => Err(expected("a point such as `hh`", value)),
    }
}

fn play(mover: Colour, value: &[u8], size: u8, moves: &mut Vec<Move>) -> Result<()> {
    let turn = Colour::of_move(moves.len());
    if mover != turn {
        return Err(Error::unsupported(format!(
            "the colours do not alternate: move {} is not {turn}'s",
            moves.len() + 1
        )));
    }
    let is_pass =
        value.is_empty() || (size <= LARGEST_WITH_TT_PASS && value.eq_ignore_ascii_case(b"tt"));
    if is_pass {
        moves.push(Move::PASS);
    } else {
        let (row, col) = point(value, size)?;
        moves.push(Move::new(row, col));
    }
    Ok(())
}

fn read_property(
    tree: GameTree,
    name: PropertyName,
    value: &[u8],
    header: &mut GameHeader,
    notes: &mut Notes,
) -> Result<()> {
    match &name {
        b"SZ  " => {
            let mut sides = value.splitn(2, |&byte| byte == b':').map(integer);
            let width = sides.next().flatten();
            let sides = width.zip(sides.next().unwrap_or(width));
            let (width, height) = sides.ok_or_else(|| expected("a board size", value))?;
            header.size = text::board_size(width, height)?;
        }
        b"RU  " => header.rule = rule(value)?,
        b"RE  " if value == b"0" => header.recorded = Some(GameResult::Draw),
        b"RE  " => header.recorded = result_named_in(&tree.decode(value)),
        b"PB  " => notes.black = tree.decode(value),
        b"PW  " => notes.white = tree.decode(value),
        b"DT  " => notes.date = tree.decode(value),
        b"EV  " => notes.event = tree.decode(value),
        _ => {}
    }
    Ok(())
}

fn rule(value: &[u8]) -> Result<Option<Rule>> {
    let Some(code) = integer(value) else { return Ok(rule_named_in(value)) };
    match CODES.iter().find(|&&(known, _)| known == code) {
        Some(&(_, rule)) => Ok(Some(rule)),
        None => Err(Error::unsupported(format!("Gomocup rule code {code} is not supported"))),
    }
}
