//! One game of judge text, read field by field.

use gridmill_core::game::{GameHeader, Move, Rule, check_length};

use crate::games::part::{Flaw, GameFacts};
use crate::games::text::{expected, integer};
use crate::{Error, Result};

/// Judge text states no board or rule. These are those of the programming puzzle that it comes
/// from.
pub(in crate::games::formats) const HEADER: GameHeader =
    GameHeader::of_size(19).assuming(Rule::Standard);

pub(super) fn move_count(field: &[u8]) -> Result<usize, Flaw<'_>> {
    let count = integer(field).and_then(|count| usize::try_from(count).ok());
    let count = count.ok_or_else(|| (expected("a move count", field), field))?;
    check_length(count).map_err(|error| (error, field))?;
    Ok(count)
}

/// Reads one game: `first` is its move count, and `numbers` must be exactly that many pairs.
pub(super) fn read_game<'a>(
    first: &'a [u8],
    numbers: impl Iterator<Item = &'a [u8]>,
    moves: &mut Vec<Move>,
) -> Result<GameFacts, Flaw<'a>> {
    let count = move_count(first)?;
    let mut found = 0;
    let mut row = 0;
    for field in numbers {
        let number = integer(field).ok_or_else(|| (expected("a row or column", field), field))?;
        if found % 2 == 1 && moves.len() < count {
            moves.push(Move::from_one_based(row, number));
        }
        found += 1;
        row = number;
    }
    if found != 2 * count {
        let half = if found % 2 == 1 { " and a half" } else { "" };
        let message = format!("the move count is {count}, but {}{half} moves follow", found / 2);
        return Err((Error::malformed(message), first));
    }
    Ok(GameFacts::bare(HEADER))
}
