//! The dynamic program, run as a diagonal wavefront of tiles.
//!
//! Each worker takes the next slab of rows and crosses it tile by tile, one tile behind the
//! worker above. A grid much longer than it is wide is first cut into independent sections.

mod edge;
mod row;
mod tile;

use std::ops::Range;

use rayon::prelude::*;

use super::Census;
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::support::simd::Level;
use edge::{Edge, Unblock};
use row::PANEL_BYTES;
use tile::{MAX_TILE_BYTES, Tile, TileWorker};

/// Bytes of a slab that is packed or read into a buffer.
const SLAB_BYTES: usize = 4 << 20;
/// A section is this many times as long as its overlap with the one before.
const SECTION_OVERLAPS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub(super) slab_rows: usize,
    /// A multiple of `PANEL_BYTES`.
    pub(super) tile_bytes: usize,
    pub(super) section_slabs: usize,
    pub(super) section_tiles: usize,
}

impl Tiling {
    pub(super) fn of(grid: &Grid<'_>) -> Self {
        let rows = grid.rows();
        let row_bytes = grid.row_bytes().max(1);
        let threads = rayon::current_num_threads();
        let is_wide = grid.cols() > 2 * SECTION_OVERLAPS * rows;
        // A slab needs a few tiles for each thread, or the workers below it wait.
        let share =
            if threads == 1 || is_wide { row_bytes } else { row_bytes.div_ceil(2 * threads) };
        let tile_bytes =
            share.max(4 * PANEL_BYTES).next_multiple_of(PANEL_BYTES).min(MAX_TILE_BYTES);
        let section_tiles = if is_wide {
            2 * SECTION_OVERLAPS * rows.div_ceil(8 * tile_bytes).max(1)
        } else {
            usize::MAX
        };
        let section_bytes = row_bytes.min(section_tiles.saturating_mul(tile_bytes));
        let slab_rows = (SLAB_BYTES / section_bytes)
            .clamp(16, 256)
            .max(grid.source().rows_per_fill(section_bytes).min(4096));
        let is_narrow = row_bytes.div_ceil(tile_bytes) < 2 * threads;
        let section_slabs = if is_narrow && threads > 1 {
            2 * SECTION_OVERLAPS * grid.cols().div_ceil(slab_rows).max(1)
        } else {
            usize::MAX
        };
        Self { slab_rows, tile_bytes, section_slabs, section_tiles }
    }
}

/// Slabs or tiles of a section. Those before `own` only lead up to it and are counted elsewhere.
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
    let Tiling { slab_rows, tile_bytes, section_slabs, section_tiles } = tiling;
    // No square reaches further back than the grid's short side.
    let reach = grid.rows().min(grid.cols());
    let down = stretches(grid.rows().div_ceil(slab_rows), section_slabs, reach.div_ceil(slab_rows));
    let across = stretches(
        grid.row_bytes().div_ceil(tile_bytes),
        section_tiles,
        reach.div_ceil(8 * tile_bytes),
    );
    let solve = |index: usize| {
        let slabs = down[index / across.len()].clone();
        let tiles = across[index % across.len()].clone();
        Section { grid, transposed, level, tiling, slabs, tiles }
            .count(down.len() * across.len() == 1)
    };
    match down.len() * across.len() {
        1 => solve(0),
        sections => {
            (0..sections).into_par_iter().map(solve).reduce(Census::default, Census::merged)
        }
    }
}

struct Section<'a> {
    grid: &'a Grid<'a>,
    transposed: bool,
    level: Level,
    tiling: Tiling,
    slabs: Stretch,
    tiles: Stretch,
}

impl Section<'_> {
    fn bytes_of(&self, tiles: Range<usize>) -> Range<usize> {
        tiles.start * self.tiling.tile_bytes
            ..self.grid.row_bytes().min(tiles.end * self.tiling.tile_bytes)
    }

    /// Slabs are shared between threads only if this section is `alone`.
    fn count(&self, alone: bool) -> Census {
        let edge = |tile: usize| Edge::new(self.bytes_of(tile..tile + 1).len());
        let edges: Vec<_> = self.tiles.all.clone().map(edge).collect();
        let cross = |(worker, buffer): &mut (TileWorker, Vec<u8>), index| {
            self.cross_slab(index, &edges, worker, buffer);
            !self.grid.stopped()
        };
        let workers = if alone && edges.len() > 1 {
            in_order(self.slabs.all.len(), Default::default, cross)
        } else {
            let mut only = Default::default();
            (0..self.slabs.all.len()).all(|index| cross(&mut only, index));
            vec![only]
        };
        workers.iter().map(|(worker, _)| worker.census).fold(Census::default(), Census::merged)
    }

    fn cross_slab(
        &self,
        index: usize,
        edges: &[Edge],
        worker: &mut TileWorker,
        buffer: &mut Vec<u8>,
    ) {
        let _unblock = Unblock(edges);
        let number = self.slabs.all.start + index;
        let top = number * self.tiling.slab_rows;
        let rows = top..self.grid.rows().min(top + self.tiling.slab_rows);
        let bytes = self.bytes_of(self.tiles.all.clone());
        let slab = self.grid.slab(rows.clone(), bytes.clone(), buffer);
        worker.start_slab(rows.len());
        for (tile, edge) in self.tiles.all.clone().zip(edges) {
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
            edge.take_turn(index, |sides| worker.sweep(self.level, &tile, sides));
        }
    }
}
