//! The stones that stand on the board before the first move: `AB`, `AW`, `AE` and `PL`.

use gridmill_core::game::{Colour, Move};

use super::points::point;
use super::tree::PropertyName;
use crate::games::part::Flaw;
use crate::games::text::expected;

#[derive(Default)]
pub(super) struct SetUp<'a> {
    /// What to put on which points. They are read last, since `SZ` may come after them.
    edits: Vec<(Option<Colour>, &'a [u8])>,
    to_move: Option<Colour>,
}

impl<'a> SetUp<'a> {
    pub(super) fn note(&mut self, name: PropertyName, value: &'a [u8]) {
        match (&name, value) {
            (_, []) => {}
            (b"PL  ", [b'B' | b'b' | b'1', ..]) => self.to_move = Some(Colour::Black),
            (b"PL  ", [b'W' | b'w' | b'2', ..]) => self.to_move = Some(Colour::White),
            (b"AB  ", _) => self.edits.push((Some(Colour::Black), value)),
            (b"AW  ", _) => self.edits.push((Some(Colour::White), value)),
            (b"AE  ", _) => self.edits.push((None, value)),
            _ => {}
        }
    }

    /// Black's stones and white's, in the order in which they were put.
    fn stones(&self, size: u8) -> Result<[Vec<Move>; 2], Flaw<'a>> {
        let side = usize::from(size);
        // For each point, the last edit that touched it.
        let mut edit_of = vec![None; side * side];
        for (index, &(_, value)) in self.edits.iter().enumerate() {
            // `aa:cc` is a rectangle.
            let (first, last) = match value {
                [_, _, b':', last @ ..] => (&value[..2], last),
                _ => (value, value),
            };
            let (top, left) = point(first, size).map_err(|error| (error, value))?;
            let (bottom, right) = point(last, size).map_err(|error| (error, value))?;
            if top > bottom || left > right || bottom.max(right) >= side {
                let wanted = format!("set-up stones on a board of size {size} (see --size)");
                return Err((expected(&wanted, value), value));
            }
            for row in top..=bottom {
                edit_of[row * side..][left..=right].fill(Some(index));
            }
        }
        let mut touched: Vec<_> =
            edit_of.iter().enumerate().filter_map(|(at, edit)| Some(((*edit)?, at))).collect();
        touched.sort_unstable();
        let mut stones = [Vec::new(), Vec::new()];
        for (edit, at) in touched {
            if let (Some(colour), _) = self.edits[edit] {
                stones[colour as usize].push(Move::new(at / side, at % side));
            }
        }
        Ok(stones)
    }

    /// Begins `moves` with the stones, padded as `Game::set_up` says, and tells how long that is.
    #[inline]
    pub(super) fn place(
        &self,
        size: u8,
        first_mover: Option<Colour>,
        moves: &mut Vec<Move>,
    ) -> Result<usize, Flaw<'a>> {
        if self.edits.is_empty() && self.to_move.is_none() {
            return Ok(0);
        }
        let [black, white] = self.stones(size)?;
        for turn in 0..black.len().max(white.len()) {
            moves.extend([&black, &white].map(|stones| *stones.get(turn).unwrap_or(&Move::PASS)));
        }
        if moves.last() == Some(&Move::PASS) {
            moves.pop();
        }
        let by_count = if black.len() == white.len() + 1 { Colour::White } else { Colour::Black };
        if Colour::of_move(moves.len()) != first_mover.or(self.to_move).unwrap_or(by_count) {
            moves.push(Move::PASS);
        }
        Ok(moves.len())
    }
}
