//! The fewest row and column swaps that turn a board into a chessboard.
//!
//! Swaps cannot change whether two rows are equal, so every row must be the first row or its
//! complement. Rows and columns are then sorted apart, by the first column and the first row.
//!
//! ```
//! # use gridmill_core as gridmill;
//! use gridmill::chess::{self, Outcome};
//! use gridmill::grid::Bitmap;
//!
//! let board = Bitmap::from_fn(4, 4, |row, col| (row / 2 + col / 2) % 2 == 0);
//! assert_eq!(chess::solve(&board.grid()), Outcome::Swaps { rows: 1, cols: 1 });
//! ```

pub mod reference;
#[cfg(test)]
mod tests;
mod validate;

use std::fmt;

use crate::grid::{Grid, bit};
use crate::support::simd::{self, Level};
use validate::Order;

/// Whether a board can become a chessboard, and at what cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It can.
    Swaps {
        /// The fewest swaps of two rows.
        rows: usize,
        /// The fewest swaps of two columns.
        cols: usize,
    },
    /// It cannot: this is the first cell that makes an odd number of set cells with the three
    /// that share its row and column in the first column and row.
    Pattern {
        /// The cell's row.
        row: usize,
        /// The cell's column.
        col: usize,
    },
    /// It cannot: the first row or column is not half set, give or take an odd cell.
    Balance,
}

impl Outcome {
    /// Why the board cannot be solved, as tables spell it.
    #[doc(hidden)]
    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Swaps { .. } => None,
            Self::Pattern { .. } => Some("pattern"),
            Self::Balance => Some("balance"),
        }
    }

    /// The row and column of the cell that breaks the pattern.
    #[doc(hidden)]
    pub fn broken_cell(self) -> Option<(usize, usize)> {
        if let Self::Pattern { row, col } = self { Some((row, col)) } else { None }
    }

    /// The number of swaps in all, if the board can be solved.
    pub fn swaps(self) -> Option<usize> {
        match self {
            Self::Swaps { rows, cols } => Some(rows + cols),
            _ => None,
        }
    }
}

/// The swaps that solve a board. It prints as `r0:3 c1:2`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// Pairs of rows to swap. No row is in two.
    pub rows: Vec<(usize, usize)>,
    /// Pairs of columns to swap. No column is in two.
    pub cols: Vec<(usize, usize)>,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows.iter().map(|pair| ('r', pair));
        let swaps = rows.chain(self.cols.iter().map(|pair| ('c', pair)));
        for (index, (axis, (first, second))) in swaps.enumerate() {
            write!(f, "{}{axis}{first}:{second}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// The set cells of a line, at even and at odd positions.
type Parity = [usize; 2];

/// The parity of the positions that the set cells of a line must leave, if it can alternate.
fn parity_to_leave(set: Parity, length: usize) -> Option<usize> {
    match (2 * (set[0] + set[1])).checked_signed_diff(length)? {
        0 => Some(usize::from(set[1] <= set[0])),
        1 => Some(1),
        -1 => Some(0),
        _ => None,
    }
}

/// Solves a board in one parallel pass, which ends at the first cell that rules it out.
pub fn solve(grid: &Grid<'_>) -> Outcome {
    solve_with(grid, simd::level(), validate::TASK_BYTES)
}

fn solve_with(grid: &Grid<'_>, level: Level, task_bytes: usize) -> Outcome {
    if grid.rows() == 0 || grid.cols() == 0 {
        return Outcome::Swaps { rows: 0, cols: 0 };
    }
    let swaps = |set: Parity, length| parity_to_leave(set, length).map(|parity| set[parity]);
    let lines = match grid.stored_columns() {
        Some(columns) => validate::first_lines(&columns, Order::Columns, level, task_bytes)
            .map(swapped)
            .map_err(swapped),
        None => validate::first_lines(grid, Order::Rows, level, task_bytes),
    };
    match lines {
        Err((row, col)) => Outcome::Pattern { row, col },
        Ok((first_row, first_col)) => {
            match (swaps(first_col, grid.rows()), swaps(first_row, grid.cols())) {
                (Some(rows), Some(cols)) => Outcome::Swaps { rows, cols },
                _ => Outcome::Balance,
            }
        }
    }
}

/// A shortest plan for a board that [`solve`] found solvable. Only the first row and column are
/// looked at.
pub fn plan(grid: &Grid<'_>) -> Plan {
    let (first_row, first_col) = match grid.stored_columns() {
        Some(columns) => swapped(first_lines(&columns)),
        None => first_lines(grid),
    };
    Plan { rows: line_plan(&first_col), cols: line_plan(&first_row) }
}

fn swapped<T>((first, second): (T, T)) -> (T, T) {
    (second, first)
}

fn first_lines(grid: &Grid<'_>) -> (Vec<bool>, Vec<bool>) {
    let (mut first_row, mut first_col) = (Vec::new(), Vec::new());
    if grid.cols() > 0 {
        grid.for_each_row(|index, row| {
            if index == 0 {
                first_row.extend((0..grid.cols()).map(|col| bit(row, col)));
            }
            first_col.push(bit(row, 0));
        });
    }
    (first_row, first_col)
}

fn line_plan(line: &[bool]) -> Vec<(usize, usize)> {
    let at =
        |parity: usize, set: bool| (parity..line.len()).step_by(2).filter(move |&i| line[i] == set);
    let Some(parity) = parity_to_leave([at(0, true).count(), at(1, true).count()], line.len())
    else {
        return Vec::new();
    };
    at(parity, true).zip(at(1 - parity, false)).map(|(a, b)| (a.min(b), a.max(b))).collect()
}
