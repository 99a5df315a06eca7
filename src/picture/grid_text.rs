//! A small grid and its answers as text.

use std::fmt::Write;

use gridmill_core::grid::Grid;
use gridmill_core::solve::chess::{self, Outcome};

use super::grid::{GridPicture, extent_note, with_margin};
use super::grid_view::Cells;
use crate::figure::{Figure, Finding};
use crate::{Error, Result};

/// The most rows, and columns, that are shown.
const MOST_LINES: usize = 200;
/// The answers that get a letter and a line of their own. The others are drawn as [`OTHERS`].
const LETTERS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const OTHERS: u8 = b'+';
/// No more shapes than these are looked at.
const MOST_SHAPES: usize = MOST_LINES * MOST_LINES;

impl GridPicture<'_> {
    /// A character for each cell, row 0 on top, and then a line for each answer.
    pub(crate) fn text(&self) -> Result<String> {
        let grid = self.backdrop.grid;
        let whole = [0..grid.rows(), 0..grid.cols()];
        if !self.zoom {
            check_small(&whole)?;
        }
        let mut all = self.answers.all()?;
        let shapes: Vec<_> = all.by_ref().take(MOST_SHAPES).collect();
        let join = |one: Cells, other: Cells| {
            [0, 1].map(|at| one[at].start.min(other[at].start)..one[at].end.max(other[at].end))
        };
        let shown = match shapes.iter().map(Finding::cells).reduce(join) {
            Some(bounds) if self.zoom => with_margin(&bounds, &whole),
            _ => whole.clone(),
        };
        check_small(&shown)?;
        let mut lines = characters(grid, &shown);
        if let Some(valid) = self.backdrop.valid {
            let marks = characters(valid, &shown).concat();
            let cells = lines.iter_mut().flatten().zip(marks);
            cells
                .filter(|(cell, mark)| [**cell, *mark] == *b"..")
                .for_each(|(cell, _)| *cell = b'?');
        }
        // Earlier answers lie on top.
        for (index, shape) in shapes.iter().enumerate().rev() {
            let [rows, cols] = shape.cells();
            for (row, col) in rows.flat_map(|row| cols.clone().map(move |col| (row, col))) {
                let line = lines.get_mut(row - shown[0].start);
                let cell = line.and_then(|line| line.get_mut(col - shown[1].start));
                if let Some(cell) = cell.filter(|_| covers(shape, row, col)) {
                    let mark = *LETTERS.get(index).unwrap_or(&OTHERS);
                    let is_clear = matches!(*cell, b'.' | b'?' | b'a'..=b'z');
                    *cell = match is_clear {
                        true if mark == OTHERS => *cell,
                        true => mark.to_ascii_lowercase(),
                        false => mark,
                    };
                }
            }
        }
        let (noun, count) = (self.answers.noun(), shapes.len());
        let total = match count {
            0 => format!("no {noun}"),
            1 => format!("1 {noun}"),
            _ if all.next().is_some() => format!("the first {count} {noun}s"),
            _ => format!("{count} {noun}s"),
        };
        let mut text = format!("{}{}; {total}\n", spaced(&lines), extent_note(&shown, &whole));
        for (shape, &letter) in shapes.iter().zip(LETTERS) {
            let name = Some(shape.name(false)).filter(|name| !name.is_empty());
            let part = name.map(|name| format!("{} {name}: ", shape.name_key(false)));
            let (letter, part) = (char::from(letter), part.unwrap_or_default());
            writeln!(text, "{letter}  {part}{}", shape.description(self.cell))
                .expect("a String takes any text");
        }
        Ok(text)
    }
}

/// A board, and the swaps that make a chessboard of it or the reason why none do.
pub(crate) fn of_board(grid: &Grid) -> Result<String> {
    let whole = [0..grid.rows(), 0..grid.cols()];
    check_small(&whole)?;
    let list = |lines: &str, swaps: &[(usize, usize)]| -> String {
        swaps.iter().map(|(one, other)| format!("swap {lines} {one} and {other}\n")).collect()
    };
    let verdict = match chess::solve(grid) {
        Outcome::Swaps { .. } => {
            let plan = chess::plan(grid);
            list("rows", &plan.rows) + &list("columns", &plan.cols) + "this makes a chessboard\n"
        }
        Outcome::Pattern { row, col } => format!(
            "no swaps will do: an odd number of the corners from the first cell to row {row}, column {col} are set\n"
        ),
        _ => "no swaps will do: the first row or column is not half set\n".into(),
    };
    Ok(spaced(&characters(grid, &whole)) + &verdict)
}

fn check_small([rows, cols]: &Cells) -> Result<()> {
    let (rows, cols) = (rows.len(), cols.len());
    if rows.max(cols) > MOST_LINES {
        return Err(Error::usage(format!(
            "{rows} x {cols} cells are too many for text, which shows {MOST_LINES} x {MOST_LINES}: \
             give -o NAME.png, or fewer cells with --zoom"
        )));
    }
    Ok(())
}

/// `#` for each set cell, and `.` for each clear one.
fn characters(grid: &Grid, [rows, cols]: &Cells) -> Vec<Vec<u8>> {
    let character = |row, col| if grid.get(row, col) { b'#' } else { b'.' };
    rows.clone().map(|row| cols.clone().map(|col| character(row, col)).collect()).collect()
}

/// With a space between the cells, which makes them about square on a terminal.
fn spaced(lines: &[Vec<u8>]) -> String {
    let line = |line: &Vec<u8>| {
        let text: String = line.iter().flat_map(|&cell| [char::from(cell), ' ']).collect();
        format!("{}\n", text.trim_end())
    };
    lines.iter().map(line).collect()
}

/// Whether a shape holds the centre of one of its `cells`.
fn covers(shape: &Finding, row: usize, col: usize) -> bool {
    match shape.figure {
        Figure::Ranked(..) | Figure::Box(_) => true,
        Figure::Turned(turned) => turned.holds(row, col),
        Figure::Circle(circle) => {
            let [down, across] =
                [row.abs_diff(circle.row), col.abs_diff(circle.col)].map(|it| it as u64);
            down * down + across * across < circle.squared
        }
    }
}
