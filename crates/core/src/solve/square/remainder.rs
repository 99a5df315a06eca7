//! A grid with some rectangles cleared, for taking answers one after another.

use std::ops::Range;

use rayon::prelude::*;

use crate::grid::{Area, Grid, Slab, Source, paint};

/// After this many areas the cells are copied, so that they can be cleared once and then lent.
/// The copy costs a few searches' time, which the first few ranks would not repay.
const COPY_AFTER: usize = 16;
const MOST_COPIED_BYTES: usize = 64 << 20;
/// Areas are listed under each shelf of rows that they touch.
const LEAST_SHELF_ROWS: usize = 64;
const MOST_SHELVES: usize = 1024;

/// What is left of a grid. Reading rows costs time only for the areas taken near them.
pub(crate) struct Remainder<'a> {
    original: Grid<'a>,
    areas: Vec<Area>,
    shelf_rows: usize,
    /// Indices into `areas`.
    shelves: Vec<Vec<usize>>,
    /// Packed rows with every area cleared. Once they exist, areas are no longer listed.
    copy: Option<Vec<u8>>,
}

impl<'a> Remainder<'a> {
    pub fn new(grid: &Grid<'a>) -> Self {
        let shelf_rows = grid.rows().div_ceil(MOST_SHELVES).max(LEAST_SHELF_ROWS);
        let shelves = vec![Vec::new(); grid.rows().div_ceil(shelf_rows)];
        Self { original: grid.clone(), areas: Vec::new(), shelf_rows, shelves, copy: None }
    }

    pub fn original(&self) -> &Grid<'a> {
        &self.original
    }

    /// Whether any part of any row can now be read at the speed of memory.
    pub(crate) fn is_copied(&self) -> bool {
        self.copy.is_some()
    }

    pub fn grid(&self) -> Grid<'_> {
        Grid::new(self.original.rows(), self.original.cols(), self)
    }

    /// Clears the cells of `area`.
    pub fn take(&mut self, area: &Area) {
        let stride = self.original.row_bytes();
        if let Some(copy) = &mut self.copy {
            for row in area.rows.clone() {
                paint(&mut copy[row * stride..], area.cols.clone(), false);
            }
            return;
        }
        for shelf in self.shelves_of(&area.rows) {
            self.shelves[shelf].push(self.areas.len());
        }
        self.areas.push(area.clone());
        if self.areas.len() == COPY_AFTER && self.original.rows() * stride <= MOST_COPIED_BYTES {
            self.copy = Some(self.packed());
        }
    }

    fn packed(&self) -> Vec<u8> {
        let stride = self.original.row_bytes();
        let height = self.original.slab_rows().max(1);
        let mut copy = vec![0; self.original.rows() * stride];
        copy.par_chunks_mut(height * stride).enumerate().for_each(|(index, out)| {
            if !self.stopped() {
                self.fill(index * height..index * height + out.len() / stride, 0..stride, out);
            }
        });
        copy
    }

    fn shelves_of(&self, rows: &Range<usize>) -> Range<usize> {
        rows.start / self.shelf_rows..rows.end.div_ceil(self.shelf_rows)
    }

    /// The parts of the areas that lie in these rows and packed bytes, each cell once.
    fn taken_within(&self, rows: Range<usize>, bytes: Range<usize>) -> impl Iterator<Item = Area> {
        self.shelves_of(&rows).flat_map(move |shelf| {
            let top = shelf * self.shelf_rows;
            let window = Area {
                rows: rows.start.max(top)..rows.end.min(top + self.shelf_rows),
                cols: 8 * bytes.start..8 * bytes.end,
            };
            self.shelves[shelf].iter().filter_map(move |&index| self.areas[index].overlap(&window))
        })
    }

    fn copied(&self, rows: &Range<usize>, bytes: &Range<usize>) -> Option<Slab<'_>> {
        let stride = self.original.row_bytes();
        let len = rows.len().checked_sub(1).map_or(0, |last| last * stride + bytes.len());
        let copy = self.copy.as_ref()?;
        let start = copy.len().min(rows.start * stride + bytes.start);
        Some(Slab::new(&copy[start..start + len], rows.len(), bytes.len(), stride))
    }
}

impl Source for &Remainder<'_> {
    fn lend(&self, rows: Range<usize>, bytes: Range<usize>) -> Option<Slab<'_>> {
        if self.is_copied() {
            self.copied(&rows, &bytes)
        } else if self.taken_within(rows.clone(), bytes.clone()).next().is_none() {
            self.original.source().lend(rows, bytes)
        } else {
            None
        }
    }

    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        if let Some(slab) = self.copied(&rows, &bytes) {
            for (out, row) in out.chunks_mut(bytes.len().max(1)).zip(slab.iter()) {
                out.copy_from_slice(row);
            }
            return;
        }
        self.original.source().fill(rows.clone(), bytes.clone(), out);
        for part in self.taken_within(rows.clone(), bytes.clone()) {
            let cols = part.cols.start - 8 * bytes.start..part.cols.end - 8 * bytes.start;
            for row in part.rows {
                paint(&mut out[(row - rows.start) * bytes.len()..], cols.clone(), false);
            }
        }
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        if self.is_copied() { 1 } else { self.original.source().rows_per_fill(row_bytes) }
    }

    fn stopped(&self) -> bool {
        self.original.stopped()
    }
}
