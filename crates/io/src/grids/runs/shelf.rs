//! The decoded tiles of a grid that is stored in many: as runs or bits, in memory while they are
//! few and then in a temporary file. Clear parts take no room, and neither do full ones.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gridmill_core::grid::run_length::{RunLength, StoredSlab};
use gridmill_core::grid::{Grid, LabelRuns, SetRuns, Tile};
use gridmill_core::support::storage::Storage;

use super::Draft;
use crate::Result;
use crate::bytes::Input;
use crate::grids::canvas::Canvas;

/// The most cells of a tile that are drafted at once.
const PIECE_CELLS: usize = 2 << 20;

/// Some rows of a tile, at their place in the whole grid.
#[derive(Clone)]
pub(crate) struct Piece {
    rows: Range<usize>,
    cols: Range<usize>,
    /// Its cells on the shelf. `Err` has the label of a piece in which every cell is set.
    cells: std::result::Result<StoredSlab, i64>,
}

impl Piece {
    /// A part of the grid that is wholly set.
    pub(crate) fn full([rows, cols]: [usize; 2], label: i64) -> Self {
        Self { rows: 0..rows, cols: 0..cols, cells: Err(label) }
    }

    pub(crate) fn moved(&self, down: usize, across: usize) -> Self {
        let by = |range: &Range<usize>, step: usize| range.start + step..range.end + step;
        Self { rows: by(&self.rows, down), cols: by(&self.cols, across), cells: self.cells.clone() }
    }
}

pub(crate) struct Shelf {
    keeps_labels: bool,
    canvas: Canvas,
    len: AtomicUsize,
}

impl Shelf {
    pub(crate) fn new(keeps_labels: bool) -> Self {
        Self { keeps_labels, canvas: Canvas::default(), len: AtomicUsize::new(0) }
    }

    fn draft(&self, grid: &Grid<'_>, rows: Range<usize>) -> Result<Draft> {
        let (mut draft, source) = (Draft::new(grid.cols(), self.keeps_labels), grid.source());
        let (mut labelled, mut set) = (LabelRuns::default(), SetRuns::default());
        if self.keeps_labels {
            if !source.label_runs(rows.clone(), &mut labelled) {
                return source.check_labels(rows).map(|()| draft);
            }
            for row in 0..rows.len() {
                labelled.row(row).iter().for_each(|run| draft.push(run.start, run.end, run.label));
                draft.end_row();
            }
        } else if source.set_runs(rows.clone(), &mut set) {
            for row in 0..rows.len() {
                set.row(row).iter().for_each(|&[start, end]| draft.push(start, end, 0));
                draft.end_row();
            }
        } else {
            source.fill(rows.clone(), 0..grid.row_bytes(), draft.packed_rows(rows.len()));
            draft.prefer_runs();
        }
        Ok(draft)
    }

    /// Stores a tile, and gives its pieces as if it lay at the top left.
    pub(crate) fn put(&self, input: &Input, grid: &Grid<'_>) -> Result<Vec<Piece>> {
        let (height, mut pieces) = (PIECE_CELLS.div_ceil(grid.cols()), Vec::new());
        for top in (0..grid.rows()).step_by(height) {
            input.check()?;
            let rows = top..grid.rows().min(top + height);
            let mut draft = self.draft(grid, rows.clone())?;
            let cells = if draft.is_clear() {
                continue;
            } else if draft.is_uniform() && !self.keeps_labels {
                Err(0)
            } else {
                let (form, parts) = draft.settle();
                let bytes = parts.concat();
                let offset = self.len.fetch_add(bytes.len(), Relaxed);
                self.canvas.write(offset, &bytes)?;
                Ok(StoredSlab { rows: 0..rows.len(), offset, form })
            };
            pieces.push(Piece { rows, cols: 0..grid.cols(), cells });
        }
        Ok(pieces)
    }

    pub(crate) fn finish(self, input: &Input) -> Result<FilledShelf> {
        let storage = self.canvas.finish(input, self.len.into_inner())?;
        Ok(FilledShelf { storage, keeps_labels: self.keeps_labels })
    }
}

pub(crate) struct FilledShelf {
    storage: Arc<dyn Storage>,
    keeps_labels: bool,
}

impl FilledShelf {
    /// The grid of this shape in which only the pieces set cells.
    pub(crate) fn grid(&self, shape: [usize; 2], mut pieces: Vec<Piece>) -> Grid<'static> {
        pieces.sort_unstable_by_key(|piece| (piece.rows.start, piece.rows.end, piece.cols.start));
        pieces.dedup_by(|next, piece| {
            let is_alike =
                matches!((&piece.cells, &next.cells), (Err(own), Err(its)) if own == its);
            let continues =
                is_alike && next.rows == piece.rows && next.cols.start == piece.cols.end;
            if continues {
                piece.cols.end = next.cols.end;
            }
            continues
        });
        let tile = |Piece { rows, cols, cells }| {
            let shape = [rows.len(), cols.len()];
            let grid = match cells {
                Ok(slab) => {
                    RunLength::grid(self.storage.clone(), vec![slab], shape, self.keeps_labels)
                }
                Err(label) => Grid::full(shape, label),
            };
            Tile { grid, top: rows.start, left: cols.start }
        };
        let (tiles, storage) = (pieces.into_iter().map(tile).collect(), Arc::clone(&self.storage));
        Grid::of_tiles(shape, tiles, self.keeps_labels, move || storage.stopped())
    }
}
