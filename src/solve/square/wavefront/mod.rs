//! The dynamic program, run as a diagonal wavefront of tiles.
//!
//! Each worker takes the next slab of rows and crosses it tile by tile, one tile behind the
//! worker above. A grid much longer than it is wide is first cut into independent parts.

mod row;
mod tile;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Census;
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::support::simd::Level;
use row::{BLOCK_BYTES, Block};
use tile::{MAX_TILE_BYTES, Sweeper, Tile};

/// Bytes of a slab that is packed or read into a buffer.
const SLAB_BYTES: usize = 4 << 20;
/// A part is this many times as long as its overlap with the one before.
const PART_OVERLAPS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub(super) slab_rows: usize,
    /// A multiple of `BLOCK_BYTES`.
    pub(super) tile_bytes: usize,
    pub(super) part_slabs: usize,
    pub(super) part_tiles: usize,
}

impl Tiling {
    pub(super) fn of(grid: &Grid<'_>) -> Self {
        let (rows, row_bytes) = (grid.rows(), grid.row_bytes().max(1));
        let threads = rayon::current_num_threads();
        let is_wide = grid.cols() > 2 * PART_OVERLAPS * rows;
        // A slab needs a few tiles for each thread, or the workers below it wait.
        let share =
            if threads == 1 || is_wide { row_bytes } else { row_bytes.div_ceil(2 * threads) };
        let tile_bytes =
            share.max(4 * BLOCK_BYTES).next_multiple_of(BLOCK_BYTES).min(MAX_TILE_BYTES);
        let part_tiles = if is_wide {
            2 * PART_OVERLAPS * rows.div_ceil(8 * tile_bytes).max(1)
        } else {
            usize::MAX
        };
        let part_bytes = row_bytes.min(part_tiles.saturating_mul(tile_bytes));
        let slab_rows = (SLAB_BYTES / part_bytes)
            .clamp(16, 256)
            .max(grid.source().rows_per_fill(part_bytes).min(4096));
        let is_narrow = row_bytes.div_ceil(tile_bytes) < 2 * threads;
        let part_slabs = if is_narrow && threads > 1 {
            2 * PART_OVERLAPS * grid.cols().div_ceil(slab_rows).max(1)
        } else {
            usize::MAX
        };
        Self { slab_rows, tile_bytes, part_slabs, part_tiles }
    }
}

/// Slabs or tiles of a part. Those before `own` only lead up to it and are counted elsewhere.
#[derive(Clone)]
struct Stretch {
    all: Range<usize>,
    own: usize,
}

/// Cuts `0..count` into stretches of `length`, each led by `overlap` more.
fn stretches(count: usize, length: usize, overlap: usize) -> Vec<Stretch> {
    let stretch = |own: usize| Stretch {
        all: own.saturating_sub(overlap)..count.min(own.saturating_add(length)),
        own,
    };
    (0..count).step_by(length).map(stretch).collect()
}

/// If `grid` is the `transposed` one, the answer is for the original.
pub(super) fn count(grid: &Grid<'_>, transposed: bool, level: Level, tiling: Tiling) -> Census {
    let Tiling { slab_rows, tile_bytes, part_slabs, part_tiles } = tiling;
    // No square reaches further back than the grid's short side.
    let reach = grid.rows().min(grid.cols());
    let down = stretches(grid.rows().div_ceil(slab_rows), part_slabs, reach.div_ceil(slab_rows));
    let across = stretches(
        grid.row_bytes().div_ceil(tile_bytes),
        part_tiles,
        reach.div_ceil(8 * tile_bytes),
    );
    let solve = |index: usize| {
        let (slabs, tiles) =
            (down[index / across.len()].clone(), across[index % across.len()].clone());
        Part { grid, transposed, level, tiling, slabs, tiles }.count(down.len() * across.len() == 1)
    };
    match down.len() * across.len() {
        1 => solve(0),
        parts => (0..parts).into_par_iter().map(solve).reduce(Census::default, Census::merged),
    }
}

struct Part<'a> {
    grid: &'a Grid<'a>,
    transposed: bool,
    level: Level,
    tiling: Tiling,
    slabs: Stretch,
    tiles: Stretch,
}

/// A column of tiles: the sides in the last row done, and how many slabs that was.
struct Edge {
    sides: Mutex<Vec<Block<u32>>>,
    slabs_done: AtomicUsize,
}

/// Lets every waiting worker through if one panics, so that the panic surfaces.
struct Unblock<'a>(&'a [Edge]);

impl Drop for Unblock<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.iter().for_each(|edge| edge.slabs_done.store(usize::MAX, Ordering::Release));
        }
    }
}

impl Part<'_> {
    fn bytes_of(&self, tiles: Range<usize>) -> Range<usize> {
        tiles.start * self.tiling.tile_bytes
            ..self.grid.row_bytes().min(tiles.end * self.tiling.tile_bytes)
    }

    /// Slabs are shared between threads only if this part is `alone`.
    fn count(&self, alone: bool) -> Census {
        let edge = |tile: usize| Edge {
            sides: Mutex::new(vec![
                [[0; BLOCK_BYTES]; 8];
                self.bytes_of(tile..tile + 1).len().div_ceil(BLOCK_BYTES)
            ]),
            slabs_done: AtomicUsize::new(0),
        };
        let edges: Vec<_> = self.tiles.all.clone().map(edge).collect();
        let cross = |(sweeper, buffer): &mut (Sweeper, Vec<u8>), index| {
            self.cross_slab(index, &edges, sweeper, buffer);
            !self.grid.stopped()
        };
        let workers = if alone && edges.len() > 1 {
            in_order(self.slabs.all.len(), Default::default, cross)
        } else {
            let mut worker = Default::default();
            (0..self.slabs.all.len()).all(|index| cross(&mut worker, index));
            vec![worker]
        };
        workers.iter().map(|(sweeper, _)| sweeper.census).fold(Census::default(), Census::merged)
    }

    fn cross_slab(
        &self,
        index: usize,
        edges: &[Edge],
        sweeper: &mut Sweeper,
        buffer: &mut Vec<u8>,
    ) {
        let _unblock = Unblock(edges);
        let number = self.slabs.all.start + index;
        let top = number * self.tiling.slab_rows;
        let rows = top..self.grid.rows().min(top + self.tiling.slab_rows);
        let bytes = self.bytes_of(self.tiles.all.clone());
        let slab = self.grid.slab(rows.clone(), bytes.clone(), buffer);
        sweeper.start_slab(rows.len());
        for (tile, edge) in self.tiles.all.clone().zip(edges) {
            while edge.slabs_done.load(Ordering::Acquire) < index {
                std::thread::yield_now();
            }
            let own = self.bytes_of(tile..tile + 1);
            let tile = Tile {
                slab,
                bytes: own.start - bytes.start..own.end - bytes.start,
                top,
                left: own.start * 8,
                last_mask: if own.end == self.grid.row_bytes() {
                    self.grid.last_byte_mask()
                } else {
                    0xff
                },
                transposed: self.transposed,
                is_last: own.end == bytes.end,
                counted: number >= self.slabs.own && tile >= self.tiles.own,
            };
            sweeper.sweep(
                self.level,
                &tile,
                &mut edge.sides.lock().expect("no worker has panicked"),
            );
            edge.slabs_done.fetch_max(index + 1, Ordering::Release);
        }
    }
}
