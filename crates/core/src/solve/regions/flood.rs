//! The region of one cell where runs are short: a flood through a copy of the bits, a word at a
//! time. It labels no other region, and takes a bit for each cell of the rows that it reaches.

use std::ops::Range;

use crate::grid::{Grid, SetRuns, paint};

/// Labelling a run costs about as much as flooding this many cells.
const CELLS_A_RUN: usize = 64;
/// The rows on either side of the cell that tell how short the runs are.
const SAMPLED_ROWS: usize = 8;
/// A larger grid may have long runs elsewhere, which as bits would take far more memory.
const MOST_BYTES: usize = 512 << 20;

/// The index of a word, and cells of it that touch the region as far as it is known.
type Seeds = (usize, u64);

/// The bytes of each row of [`region`]. Every row ends in a clear cell, so no run leaves its row.
pub(super) fn row_bytes(grid: &Grid<'_>) -> usize {
    8 * (grid.cols() / 64 + 1)
}

/// Whether the runs near `row` are so short that a flood costs less than labelling them.
pub(super) fn suits(grid: &Grid<'_>, row: usize) -> bool {
    if grid.rows() * row_bytes(grid) > MOST_BYTES {
        return false;
    }
    let rows = row.saturating_sub(SAMPLED_ROWS)..grid.rows().min(row + SAMPLED_ROWS);
    let mut set = SetRuns::default();
    let count = |row: usize| {
        set.clear();
        grid.read_runs(row..row + 1, &mut set);
        set.row(0).len()
    };
    rows.clone().map(count).sum::<usize>() * CELLS_A_RUN > rows.len() * grid.cols()
}

/// The packed rows of the grid, with only the region of a set cell left. The memory of rows far
/// from it is never touched.
pub(super) fn region(grid: &Grid<'_>, row: usize, col: usize) -> Vec<u8> {
    let stride = row_bytes(grid) / 8;
    let mut bits = vec![0; grid.rows() * 8 * stride];
    // These rows are in `bits`, less the cells that the flood has reached.
    let mut loaded = row..row;
    // The flood goes in waves, since a stack of seeds would outgrow the bits.
    let mut wave = vec![(row * stride + col / 64, 1 << (63 - col % 64))];
    let (mut next, mut count) = (Vec::new(), 1);
    while count > 0 && !grid.stopped() {
        let seeds = &wave[..count];
        let ends =
            |(first, last): (usize, usize), &(word, _): &Seeds| (first.min(word), last.max(word));
        let (first, last) = seeds.iter().fold((usize::MAX, 0), ends);
        if loaded.start > 0 && first < (loaded.start + 1) * stride {
            let rows = loaded.start.saturating_sub(grid.slab_rows())..loaded.start;
            loaded.start = rows.start;
            toggle(grid, rows, &mut bits);
        }
        if loaded.end < grid.rows() && last + stride >= loaded.end * stride {
            let rows = loaded.end..grid.rows().min(loaded.end + grid.slab_rows().max(2));
            loaded.end = rows.end;
            toggle(grid, rows, &mut bits);
        }
        next.resize(next.len().max(4 * count), (0, 0));
        count = spread(bits.as_chunks_mut().0, stride, seeds, &mut next);
        std::mem::swap(&mut wave, &mut next);
    }
    for top in loaded.clone().step_by(grid.slab_rows()).take_while(|_| !grid.stopped()) {
        toggle(grid, top..loaded.end.min(top + grid.slab_rows()), &mut bits);
    }
    bits
}

/// Flips in `bits` each cell of these rows that the grid has set.
fn toggle(grid: &Grid<'_>, rows: Range<usize>, bits: &mut [u8]) {
    let mut buffer = Vec::new();
    let slab = grid.slab(rows.clone(), 0..grid.row_bytes(), &mut buffer);
    for (out, row) in bits.chunks_mut(row_bytes(grid)).skip(rows.start).zip(slab.iter()) {
        out.iter_mut().zip(row).for_each(|(out, byte)| *out ^= byte);
        paint(out, grid.cols()..8 * row.len(), false);
    }
}

/// Clears the runs of `wave` within their words, lists in `next` the cells of other words that
/// touch those, and gives their number. It takes no branch that noise would mispredict.
fn spread(words: &mut [[u8; 8]], stride: usize, wave: &[Seeds], next: &mut [Seeds]) -> usize {
    let mut count = 0;
    for &(index, seeds) in wave {
        let open = u64::from_be_bytes(words[index]);
        let seeds = seeds & open;
        // A carry runs to the left end of each run, and doubling shifts to the right end.
        let mut reached = (open.wrapping_add(seeds) ^ open) & open | seeds;
        let mut through = open;
        for shift in [1, 2, 4, 8, 16, 32] {
            reached |= through & reached >> shift;
            through &= through >> shift;
        }
        words[index] = (open & !reached).to_be_bytes();
        let beside = [
            (index + stride, reached),
            (index.wrapping_sub(stride), reached),
            (index + 1, reached << 63),
            (index.wrapping_sub(1), reached >> 63),
        ];
        for (other, cells) in beside {
            let cells = cells & words.get(other).map_or(0, |&word| u64::from_be_bytes(word));
            next[count] = (other, cells);
            count += usize::from(cells != 0);
        }
    }
    count
}
