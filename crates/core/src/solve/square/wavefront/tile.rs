//! One tile of the dynamic program, in the narrowest lanes that its sides allow.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use super::row::{Fill, PANEL_BYTES, Panel, Row, Side, run_at_end, scan_runs};
use crate::grid::Slab;
use crate::solve::square::{Census, Square};
use crate::support::simd::{Level, prefetch};

/// Keeps a row of sides in the first-level cache, and its sum within 32 bits a lane.
pub(super) const MAX_TILE_BYTES: usize = 1024;

pub(super) struct Tile<'a> {
    pub(super) slab: Slab<'a>,
    /// The tile's part of each row of the slab.
    pub(super) bytes: Range<usize>,
    pub(super) top: usize,
    pub(super) left: usize,
    pub(super) last_mask: u8,
    /// Whether its rows are the columns of the grid that the answer is for.
    pub(super) transposed: bool,
    /// Whether no tile follows in this slab.
    pub(super) is_last: bool,
    pub(super) counted: bool,
}

/// What a row brings along from the tile to its left.
#[derive(Clone, Copy, Default)]
struct Carry {
    /// The set cells that end there.
    run: u32,
    /// The side at the last cell of the row above.
    diagonal: u32,
}

/// A worker's state as it crosses slabs.
#[derive(Default)]
pub(super) struct TileWorker {
    pub(super) census: Census,
    carries: Vec<Carry>,
    bytes: Vec<Panel<u8>>,
    halves: Vec<Panel<u16>>,
}

impl TileWorker {
    pub(super) fn start_slab(&mut self, rows: usize) {
        self.carries.clear();
        self.carries.resize(rows, Carry::default());
    }

    /// Moves `edge` from the row above the tile to its last row.
    pub(super) fn sweep(&mut self, level: Level, tile: &Tile<'_>, edge: &mut [Panel<u32>]) {
        let Self { census, carries, bytes, halves } = self;
        let mut rows = TileRows { tile, census, carries, next: 0 };
        dispatch!(level, simd => rows.sweep_narrow(simd, edge, bytes));
        dispatch!(level, simd => rows.sweep_narrow(simd, edge, halves));
        dispatch!(level, simd => rows.sweep(simd, edge));
    }
}

/// The rows of a tile from `next` on.
struct TileRows<'a> {
    tile: &'a Tile<'a>,
    census: &'a mut Census,
    carries: &'a mut [Carry],
    next: usize,
}

#[inline(always)]
fn flat<T>(panels: &mut [Panel<T>]) -> &mut [T] {
    panels.as_flattened_mut().as_flattened_mut()
}

impl TileRows<'_> {
    #[inline(always)]
    fn sweep_narrow<S: Simd, T: Side>(
        &mut self,
        simd: S,
        edge: &mut [Panel<u32>],
        narrow: &mut Vec<Panel<T>>,
    ) {
        if self.next == self.carries.len() {
            return;
        }
        narrow.resize(edge.len(), [[T::default(); PANEL_BYTES]; 8]);
        let mut most = 0;
        for (narrow, &mut wide) in flat(narrow).iter_mut().zip(flat(edge)) {
            *narrow = T::capped(wide);
            most = most.max(wide);
        }
        if most < T::MOST {
            self.sweep(simd, narrow);
            for (wide, &mut narrow) in flat(edge).iter_mut().zip(flat(narrow)) {
                *wide = narrow.into();
            }
        }
    }

    /// Goes on to the last row, or until a side fills its lane.
    #[inline(always)]
    fn sweep<S: Simd, T: Side>(&mut self, simd: S, sides: &mut [Panel<T>]) {
        let tile = self.tile;
        let mut squares = S::u64s::splat(simd, 0);
        // The run of set cells before each byte.
        let mut runs = [T::default(); MAX_TILE_BYTES + 1];
        let mut fills = [Fill::Mixed; MAX_TILE_BYTES / PANEL_BYTES];
        let mut padded = [0; PANEL_BYTES];
        let mut rest_mask = [0; PANEL_BYTES];
        let last = (tile.bytes.len() - 1) % PANEL_BYTES;
        rest_mask[..last].fill(0xff);
        rest_mask[last] = tile.last_mask;
        while self.next < self.carries.len() {
            let index = self.next;
            self.next += 1;
            let cells = &tile.slab.row(index)[tile.bytes.clone()];
            let carry = self.carries[index];
            if !tile.is_last {
                let diagonal = sides[sides.len() - 1][7][PANEL_BYTES - 1].into();
                self.carries[index] = Carry { run: run_at_end(cells, carry.run), diagonal };
            }
            let whole = cells[..cells.len() - usize::from(tile.last_mask != 0xff)].as_chunks().0;
            let rest = &cells[whole.len() * PANEL_BYTES..];
            if !rest.is_empty() {
                // Reading on into the next rows and masking is quicker than a short copy.
                let start = index * tile.slab.stride() + tile.bytes.end - rest.len();
                match tile.slab.data()[start..].first_chunk() {
                    Some(bytes) => padded = *bytes,
                    None => padded[..rest.len()].copy_from_slice(rest),
                }
                padded.iter_mut().zip(&rest_mask).for_each(|(byte, mask)| *byte &= mask);
            }
            // Two short loops overlap better in the processor than one long one.
            runs[0] = T::capped(carry.run);
            let mut run = T::Native::<S>::splat(simd, runs[0]);
            let ahead = (index + 2) * tile.slab.stride() + tile.bytes.start;
            for number in 0..sides.len() {
                prefetch(tile.slab.data(), ahead + number * PANEL_BYTES);
                let (bytes, used) =
                    whole.get(number).map_or((&padded, rest.len()), |bytes| (bytes, PANEL_BYTES));
                let out = &mut runs[1 + number * PANEL_BYTES..][..PANEL_BYTES];
                fills[number] = scan_runs::<S, T>(simd, bytes, used, &mut run, out);
            }
            let mut row = Row::<S, T> {
                diagonal: T::Native::splat(simd, T::capped(carry.diagonal)),
                most: T::Native::splat(simd, T::default()),
                sum: S::u32s::splat(simd, 0),
            };
            for (number, panel) in sides.iter_mut().enumerate() {
                let (bytes, used) =
                    whole.get(number).map_or((&padded, rest.len()), |bytes| (bytes, PANEL_BYTES));
                let runs = &runs[number * PANEL_BYTES..][..PANEL_BYTES];
                match fills[number] {
                    Fill::Mixed => row.advance::<false>(simd, bytes, used, runs, panel),
                    Fill::Set => row.advance::<true>(simd, bytes, PANEL_BYTES, runs, panel),
                    Fill::Clear => row.clear(simd, panel),
                }
            }
            squares += row.sum.pairwise_widening_add();
            let most = row.most.reduce_max();
            self.consider(tile.top + index, most, sides);
            if most.into() == T::MOST {
                break;
            }
        }
        self.census.squares += if tile.counted { squares.reduce_sum() } else { 0 };
    }

    /// Takes the first square of side `most` that ends in this row, if it beats the best so far.
    #[inline(always)]
    fn consider<T: Side>(&mut self, row: usize, most: T, sides: &[Panel<T>]) {
        let tile = self.tile;
        let side = most.into() as usize;
        let best = self.census.largest;
        if side < best.map_or(1, |best| best.side) {
            return;
        }
        let ending_at = |right: usize| {
            let square =
                Square { side, top: row + 1 - side, left: (right + 1).saturating_sub(side) };
            if tile.transposed { square.transposed() } else { square }
        };
        for (number, panel) in sides.iter().enumerate() {
            let earliest = ending_at(tile.left + 8 * number * PANEL_BYTES);
            if best.is_some_and(|best| earliest.rank() <= best.rank()) {
                return;
            }
            let mut hits = [false; PANEL_BYTES];
            for plane in panel {
                for (hit, &side) in hits.iter_mut().zip(plane) {
                    *hit |= side == most;
                }
            }
            if hits != [false; PANEL_BYTES] {
                let byte = hits.iter().position(|&hit| hit).expect("some byte has it");
                let bit =
                    panel.iter().position(|plane| plane[byte] == most).expect("some bit has it");
                let right = tile.left + 8 * (number * PANEL_BYTES + byte) + bit;
                self.census.largest =
                    best.into_iter().chain([ending_at(right)]).max_by_key(Square::rank);
                return;
            }
        }
    }
}
