//! Pictures of a chessboard's answer: the swaps, or the reason why none will do.

use gridmill_core::grid::{Bitmap, Grid, bit};
use gridmill_core::solve::chess::{self, Outcome};

use super::grid_image::{ANSWER, CLEAR, Image, PAPER};
use super::grid_view::{Cells, View};
use crate::Result;

/// Scaled down, any chessboard is plain grey, so larger ones show their top-left corner.
const CORNER_CELLS: usize = 128;
const BOARD_PIXELS: usize = 560;
const MARGIN: usize = 16;
/// The room for the arrow between two boards.
const GAP: usize = 80;

/// The PNG for a board, whichever its outcome is.
pub(crate) fn answer(grid: &Grid<'_>) -> Result<Vec<u8>> {
    let order = |length: usize, swaps: &[(usize, usize)]| {
        let mut order: Vec<_> = (0..length).collect();
        swaps.iter().for_each(|&(first, second)| order.swap(first, second));
        order
    };
    let is_uneven = |line: Grid<'_>| chess::solve(&line) == Outcome::Balance;
    match chess::solve(grid) {
        Outcome::Swaps { .. } => {
            let plan = chess::plan(grid);
            before_and_after(grid, &order(grid.rows(), &plan.rows), &order(grid.cols(), &plan.cols))
        }
        Outcome::Pattern { row, col } => broken_pattern(grid, row, col),
        _ => unbalanced(
            grid,
            is_uneven(grid.corner(1, usize::MAX)),
            is_uneven(grid.corner(usize::MAX, 1)),
        ),
    }
}

/// A PNG of the board before and after its swaps, with the lines that move marked at the edge.
///
/// `row_order[i]` is the row that ends up at position `i`, and likewise `col_order`.
fn before_and_after(grid: &Grid, row_order: &[usize], col_order: &[usize]) -> Result<Vec<u8>> {
    let orders = [row_order, col_order].map(|order| &order[..order.len().min(CORNER_CELLS)]);
    let unmoved = orders.map(|order| (0..order.len()).collect::<Vec<_>>());
    let boards = [pick(grid, &unmoved[0], &unmoved[1]), pick(grid, orders[0], orders[1])];
    let [before, after] = boards.map(|board| View::whole(&board.grid(), BOARD_PIXELS).image);
    let (height, width) = (before.height, before.width);
    let mut image = Image::from_fn(height + 2 * MARGIN, 2 * (width + MARGIN) + GAP, |_, _| PAPER);
    for (board, left) in [(&before, MARGIN), (&after, MARGIN + width + GAP)] {
        image.paste(board, MARGIN, left);
        for (axis, order) in orders.iter().enumerate() {
            let (start, pixels) = [(MARGIN, height), (left, width)][axis];
            let edge = |line: usize| start + line * pixels / order.len();
            for line in (0..order.len()).filter(|&line| order[line] != line) {
                let mut tick = [MARGIN - 10..MARGIN - 4, left - 10..left - 4];
                tick[axis] = edge(line) + 1..edge(line + 1);
                image.tint(tick, ANSWER, 1.0);
            }
        }
    }
    let (middle, tip) = (image.height / 2, MARGIN + width + GAP - 22);
    image.tint([middle - 2..middle + 2, tip - 42..tip - 8], CLEAR, 1.0);
    (1..12).for_each(|back| {
        image.tint([middle - back..middle + back, tip - back..tip - back + 1], CLEAR, 1.0)
    });
    image.png()
}

/// A PNG that marks the corners from the first cell to this one, an odd number of which are set.
fn broken_pattern(grid: &Grid, row: usize, col: usize) -> Result<Vec<u8>> {
    let corners = [(0, 0), (0, col), (row, 0), (row, col)];
    marked(grid, &corners.map(|(row, col)| [row..row + 1, col..col + 1]))
}

/// A PNG that marks the first row, the first column or both, whichever is not half set.
fn unbalanced(grid: &Grid, first_row: bool, first_col: bool) -> Result<Vec<u8>> {
    let row = [0..usize::from(first_row), 0..grid.cols()];
    marked(grid, &[row, [0..grid.rows(), 0..usize::from(first_col)]])
}

fn marked(grid: &Grid, marks: &[Cells]) -> Result<Vec<u8>> {
    let mut view = View::whole(grid, BOARD_PIXELS);
    marks.iter().for_each(|cells| view.outline(cells, ANSWER));
    view.image.png()
}

/// The cells where the given rows and columns cross.
fn pick(grid: &Grid, rows: &[usize], cols: &[usize]) -> Bitmap {
    let mut buffer = Vec::new();
    Bitmap::from_fn(rows.len(), cols.len(), |row, col| {
        let (row, col) = (rows[row], cols[col]);
        bit(grid.slab(row..row + 1, col / 8..col / 8 + 1, &mut buffer).row(0), col % 8)
    })
}
