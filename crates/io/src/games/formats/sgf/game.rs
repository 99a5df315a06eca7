//! One game tree, read along its main line.

use gridmill_core::game::{Colour, GameHeader, Move};

use super::points::{number_rows_from_bottom, play, play_plain_nodes};
use super::root::Root;
use super::set_up::SetUp;
use super::tree::{MainLine, Nesting};
use crate::games::part::{Flaw, GameFacts};
use crate::games::text::{self, fields};
use crate::{Error, Result};

/// What the user says of every game.
#[derive(Clone, Copy)]
pub(super) struct Given {
    /// It stands in for a missing `SZ`.
    pub(super) size: Option<u8>,
    /// With a rule, any tree is taken for five in a row.
    pub(super) has_rule: bool,
}

/// The tree that the text opens with, and its game. A tree that is not closed runs to the root of
/// the next game, or to the end of the text.
#[inline]
pub(super) fn read<'a>(
    text: &'a [u8],
    given: Given,
    moves: &mut Vec<Move>,
) -> (&'a [u8], Result<GameFacts, Flaw<'a>>) {
    let mut line = MainLine::of(text);
    let mut root = Root::new(given.size.map_or(GameHeader::USUAL, GameHeader::of_size));
    let set_up = read_main_line(&mut line, &mut root, moves);

    let (mut nesting, mut end) = (Nesting::at_depth(line.depth), line.at);
    nesting.reaches_end(text, &mut end, text.len());
    let tree = &text[..end.min(text.len())];
    if nesting.depth > 0 {
        return (tree, Err((Error::malformed("the game tree is not closed"), tree)));
    }
    if !given.has_rule
        && let Err(error) = root.check_game()
    {
        return (tree, Err((error, tree)));
    }
    let Root { mut header, mut notes, has_more, .. } = root;
    header.is_annotated |= nesting.has_variation;
    // On a board of another size, the tree's points would be other moves.
    if (has_more || nesting.has_variation) && given.size.is_none_or(|size| size == header.size) {
        notes.get_or_insert_default().sgf_tree = text::string(tree);
    }
    number_rows_from_bottom(moves, header.size, given.size);
    (tree, set_up.map(|set_up| GameFacts { header, notes, set_up }))
}

/// Returns how many of the moves were set up.
#[inline]
fn read_main_line<'a>(
    line: &mut MainLine<'a>,
    root: &mut Root,
    moves: &mut Vec<Move>,
) -> Result<usize, Flaw<'a>> {
    let mut stones = SetUp::default();
    // Known from the first move on.
    let mut set_up = None;
    while let Some((name, value)) = line.next() {
        let value = value.trim_ascii();
        let mover = match &name {
            b"B   " | b"QSLB" | b"QPR " => Some(Colour::Black),
            b"W   " | b"QSLW" => Some(Colour::White),
            _ => None,
        };
        let size = root.header.size;
        if mover.is_some() && set_up.is_none() {
            set_up = Some(stones.place(size, mover, moves)?);
        }
        let read = match (&name, mover) {
            // Gomoku Quest lists the first moves in one property.
            (b"QPR ", _) => fields(value)
                .try_for_each(|point| play(Colour::of_move(moves.len()), point, size, moves)),
            (_, Some(mover)) => play(mover, value, size, moves),
            (b"AB  " | b"AW  " | b"AE  ", _) if set_up.is_some() => {
                Err(Error::unsupported("set-up stones (AB, AW, AE) after a move are not supported"))
            }
            (b"SZ  ", _) if set_up.is_some() => {
                Err(Error::malformed("the board size comes after a move"))
            }
            (b"AB  " | b"AW  " | b"AE  " | b"PL  ", _) => {
                stones.note(name, value);
                Ok(())
            }
            _ => root.read(name, value),
        };
        read.map_err(|error| (error, value))?;
        if set_up.is_some() {
            line.at += play_plain_nodes(&line.text[line.at..], size, moves);
        }
    }
    set_up.map_or_else(|| stones.place(root.header.size, None, moves), Ok)
}
