//! Boards a known number of swaps from a chessboard, or spoiled in a known way.

use std::ops::Range;

use gridmill_core::grid::{Bitmap, Grid, Source};
use gridmill_core::solve::chess::Outcome;
use gridmill_core::support::random::Random;

gridmill_core::choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum BoardKind {
        /// Some swaps make a chessboard
        Solvable,
        /// Solvable but for one flipped cell
        Flipped,
        /// One column too many of one sort
        Unbalanced,
    }
}

struct Board {
    first_row: Vec<u8>,
    /// Which rows are the complement of `first_row`: a cell for each row.
    complemented: Bitmap,
    flipped: Option<(usize, usize)>,
}

/// An alternating line after some random swaps, and the number of those. No cell is swapped twice,
/// and at most half of the cells are, so no fewer swaps can make the line alternate again.
fn shuffled_line(length: usize, random: &mut Random) -> (Bitmap, usize) {
    let mut line = Bitmap::from_fn(1, length, |_, index| index % 2 == 0);
    let swaps = random.below(length / 4 + 1);
    for parity in [0, 1] {
        let (mut wanted, places) = (swaps, (parity..length).step_by(2));
        for (left, index) in (1..=places.len()).rev().zip(places) {
            if random.below(left) < wanted {
                line.set(0, index, parity == 1);
                wanted -= 1;
            }
        }
    }
    (line, swaps)
}

/// A board of at least 2x2 cells and its answer.
pub(crate) fn board(
    kind: BoardKind,
    rows: usize,
    cols: usize,
    seed: u64,
) -> (Grid<'static>, Outcome) {
    let mut random = Random::new(seed);
    let (complemented, row_swaps) = shuffled_line(rows, &mut random);
    let (mut first_row, col_swaps) = shuffled_line(cols, &mut random);
    let (row, col) = (1 + random.below(rows - 1), 1 + random.below(cols - 1));
    let outcome = match kind {
        BoardKind::Solvable => Outcome::Swaps { rows: row_swaps, cols: col_swaps },
        BoardKind::Flipped => Outcome::Pattern { row, col },
        BoardKind::Unbalanced => {
            let clear = (col..cols).chain(0..col).find(|&col| !first_row.get(0, col));
            first_row.set(0, clear.expect("about half the cells are clear"), true);
            Outcome::Balance
        }
    };
    let flipped = (kind == BoardKind::Flipped).then_some((row, col));
    let board = Board { first_row: first_row.row_mut(0).to_vec(), complemented, flipped };
    (Grid::new(rows, cols, board), outcome)
}

impl Source for Board {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        for (row, out) in rows.zip(out.chunks_mut(bytes.len().max(1))) {
            let complement = if self.complemented.get(0, row) { 0xff } else { 0 };
            out.iter_mut()
                .zip(&self.first_row[bytes.clone()])
                .for_each(|(out, cells)| *out = cells ^ complement);
            if let Some((_, col)) =
                self.flipped.filter(|&(at, col)| at == row && bytes.contains(&(col / 8)))
            {
                out[col / 8 - bytes.start] ^= 0x80 >> (col % 8);
            }
        }
    }

    fn stopped(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridmill_core::solve::chess::reference;

    #[test]
    fn constructed_answers_hold() {
        let mut random = Random::new(10);
        for kind in [BoardKind::Solvable, BoardKind::Flipped, BoardKind::Unbalanced] {
            for seed in 0..300 {
                let (grid, outcome) = board(kind, 2 + random.below(30), 2 + random.below(30), seed);
                assert_eq!(reference::solve(&grid), outcome, "{kind:?} {grid:?} {seed}");
            }
        }
    }
}
