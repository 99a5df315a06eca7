//! Moves as SGF spells them. Their rows count from the top, until `number_rows_from_bottom`.

use gridmill_core::game::{Colour, Move};

use crate::games::text::expected;
use crate::{Error, Result};

/// Up to this size, `tt` is a pass.
const LARGEST_WITH_TT_PASS: u8 = 19;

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

/// Appends the move that is the value of a property.
pub(super) fn play(mover: Colour, value: &[u8], size: u8, moves: &mut Vec<Move>) -> Result<()> {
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

/// Appends the moves of the usual nodes that the text opens with, such as `;B[hh]`, as `play` would.
/// Returns their bytes. Each is taken as one word, several times as fast as property by property.
/// Inlined, the loop would lose its registers to the caller.
#[inline(never)]
pub(super) fn play_plain_nodes(text: &[u8], size: u8, moves: &mut Vec<Move>) -> usize {
    const NODE_BYTES: usize = 6;
    /// The bytes of a node that must be those of the pattern: all but the point's two letters.
    const FRAME: u64 = 0xff00_00ff_ffff;
    const BLACK: u64 = u64::from_le_bytes(*b";B[\0\0]\0\0");
    const WHITE: u64 = u64::from_le_bytes(*b";W[\0\0]\0\0");

    let letters = size.min(26);
    let mut pattern = [BLACK, WHITE][moves.len() % 2];
    // Moves are gathered on the stack, so that the loop need not keep the vector's length.
    let mut gathered = [Move::PASS; 128];
    let (mut at, mut count) = (0, 0);
    while count < gathered.len()
        && let Some(&word) = text.get(at..).and_then(<[u8]>::first_chunk)
    {
        let word = u64::from_le_bytes(word);
        // The row and then the column, from 1. Any other byte than a letter comes out too large or 0.
        let point = ((word >> 24) as u16).swap_bytes() ^ 0x6060;
        let [row, col] = point.to_le_bytes().map(|number| number.wrapping_sub(1));
        if word & FRAME == pattern && row < letters && col < letters {
            gathered[count] = bytemuck::cast(point.to_le_bytes());
            count += 1;
            pattern ^= BLACK ^ WHITE;
            at += NODE_BYTES;
        } else if (word as u8).is_ascii_whitespace() {
            at += 1;
        } else {
            break;
        }
    }
    moves.extend_from_slice(&gathered[..count]);
    at
}

/// A row below the board keeps its number, and so stays off the board.
#[inline]
pub(super) fn number_rows_from_bottom(moves: &mut [Move], size: u8, given_size: Option<u8>) {
    let is_below = |played: &Move| played.point().is_some_and(|(row, _)| row >= size.into());
    // A user who gives a larger size because `SZ` is wrong means the rows to be that board's.
    let height =
        given_size.filter(|&given| given > size && moves.iter().any(is_below)).unwrap_or(size);
    for played in moves {
        // Whole words, and no branch, let the compiler use vectors.
        let word = u16::from_le_bytes(played.one_based());
        let from_top = (word & 0xff).wrapping_sub(1);
        let turned = word & 0xff00 | u16::from(height).wrapping_sub(from_top);
        *played =
            bytemuck::cast(if from_top < height.into() { turned } else { word }.to_le_bytes());
    }
}
