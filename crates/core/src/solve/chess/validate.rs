//! The pass that checks every row against the first, a vector at a time.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::dispatch;

use super::Parity;
use crate::grid::{Grid, Slab, bit};
use crate::support::parallel::in_order;
use crate::support::simd::Level;

/// Large enough that two threads seldom fault in the same page table.
pub(super) const TASK_BYTES: usize = 4 << 20;
/// Pieces to a task: a packed piece stays in the second-level cache.
const PIECES: usize = 32;

type Cell = (usize, usize);

/// The order in which one odd cell comes before another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Rows,
    Columns,
}

impl Order {
    fn first(self, cells: impl IntoIterator<Item = Cell>) -> Option<Cell> {
        cells
            .into_iter()
            .min_by_key(|&(row, col)| if self == Self::Rows { (row, col) } else { (col, row) })
    }

    /// Whether no cell of a later row can come before this one. Column 0 is never odd.
    fn settles(self, (_, col): Cell) -> bool {
        self == Self::Rows || col == 1
    }
}

#[derive(Default)]
struct Worker {
    buffer: Vec<u8>,
    first_col: Parity,
    odd_cell: Option<Cell>,
}

/// The set cells of the first row and column, or the first cell that breaks the pattern.
pub(super) fn first_lines(
    grid: &Grid<'_>,
    order: Order,
    level: Level,
    task_bytes: usize,
) -> Result<(Parity, Parity), Cell> {
    let mut buffer = Vec::new();
    let first_row = grid.slab(0..1, 0..grid.row_bytes(), &mut buffer).row(0);
    let pieces = grid.pieces(task_bytes.div_ceil(PIECES));
    let failed_piece = AtomicUsize::new(usize::MAX);
    let workers = in_order(pieces.len().div_ceil(PIECES), Worker::default, |worker, task| {
        (task * PIECES..pieces.len().min((task + 1) * PIECES)).all(|index| {
            if index > failed_piece.load(Relaxed) || grid.stopped() {
                return false;
            }
            worker.check(grid, order, level, first_row, pieces.get(index));
            let settled = worker.odd_cell.filter(|&cell| order.settles(cell));
            settled.inspect(|_| _ = failed_piece.fetch_min(index, Relaxed)).is_none()
        })
    });
    if let Some(cell) = order.first(workers.iter().filter_map(|worker| worker.odd_cell)) {
        return Err(cell);
    }
    let (last, whole) = first_row.split_last().expect("the board has columns");
    let in_row = |mask: u8| {
        let bytes = whole.iter().copied().chain([last & grid.last_byte_mask()]);
        bytes.map(|byte| (byte & mask).count_ones() as usize).sum()
    };
    let in_col = |parity: usize| workers.iter().map(|worker| worker.first_col[parity]).sum();
    Ok(([0b1010_1010, 0b0101_0101].map(in_row), [0, 1].map(in_col)))
}

impl Worker {
    fn check(
        &mut self,
        grid: &Grid<'_>,
        order: Order,
        level: Level,
        first_row: &[u8],
        (rows, bytes): (Range<usize>, Range<usize>),
    ) {
        // A piece that starts within a row has only that row.
        let lead = (bytes.start > 0)
            .then(|| bit(grid.slab(rows.clone(), 0..1, &mut self.buffer).row(0), 0));
        let slab = grid.slab(rows.clone(), bytes.clone(), &mut self.buffer);
        let last_mask = if bytes.end == grid.row_bytes() { grid.last_byte_mask() } else { 0xff };
        let model =
            Model { bytes: &first_row[bytes.clone()], corner: bit(first_row, 0), last_mask, order };
        let first_col = &mut self.first_col;
        let found = dispatch!(level, _ => model.first_odd_cell(slab, rows.start, lead, first_col));
        let found = found.map(|(row, col)| (row, bytes.start * 8 + col));
        self.odd_cell = order.first(self.odd_cell.into_iter().chain(found));
    }
}

/// The part of the first row that a piece is compared with.
struct Model<'a> {
    bytes: &'a [u8],
    corner: bool,
    last_mask: u8,
    order: Order,
}

impl Model<'_> {
    #[inline(always)]
    fn first_odd_cell(
        &self,
        slab: Slab<'_>,
        top: usize,
        lead: Option<bool>,
        first_col: &mut Parity,
    ) -> Option<Cell> {
        let last = self.bytes.len() - 1;
        // With no padding, the whole row goes through the vector loop.
        let whole = last + usize::from(self.last_mask == 0xff);
        let mut first = None;
        for index in 0..slab.rows() {
            let row = slab.row(index);
            let starts_set = lead.unwrap_or(bit(row, 0));
            first_col[(top + index) % 2] += usize::from(starts_set && lead.is_none());
            let flip = if starts_set == self.corner { 0 } else { 0xff };
            let mut odd = (row[last] ^ self.bytes[last] ^ flip) & self.last_mask;
            for (cells, model) in row[..whole].iter().zip(&self.bytes[..whole]) {
                odd |= cells ^ model ^ flip;
            }
            if odd != 0 {
                let mut bytes = row
                    .iter()
                    .zip(self.bytes)
                    .map(|(cells, model)| cells ^ model ^ flip)
                    .enumerate();
                let (byte, odd) = bytes.find(|&(_, odd)| odd != 0)?;
                let cell = (top + index, byte * 8 + odd.leading_zeros() as usize);
                first = self.order.first(first.into_iter().chain([cell]));
                if self.order == Order::Rows {
                    break;
                }
            }
        }
        first
    }
}
