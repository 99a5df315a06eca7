//! The cells that any of several grids sets, and grids whose labels overlap.

use std::ops::Range;
use std::sync::Arc;

use super::{Grid, LabelRuns, SetRuns, Source};
use crate::Result;

struct Union<'a> {
    /// At least one, all of one shape.
    grids: Arc<[Grid<'a>]>,
    /// Whether they are the layers of [`Grid::of_layers`].
    are_layers: bool,
}

impl<'a> Grid<'a> {
    /// The cells that this grid or `other`, which has its shape, sets. It has no labels.
    pub(crate) fn or(&self, other: Self) -> Self {
        self.union(vec![self.clone(), other], false)
    }

    /// A grid of this one's shape in which a cell may have several labels, as it does once a hole
    /// in one label is filled over a speck of another. Each label must lie in one layer alone.
    ///
    /// Its parts by label are those of all layers. To anything else it is the union of the layers,
    /// in which a cell has one of its labels.
    #[doc(hidden)]
    pub fn of_layers(&self, mut layers: Vec<Self>) -> Self {
        if layers.len() > 1 {
            return self.union(layers, true);
        }
        Self { stop: self.stop.clone(), ..layers.pop().expect("a grid has a layer") }
    }

    fn union(&self, grids: Vec<Self>, are_layers: bool) -> Self {
        let grids: Arc<[Self]> = grids.into();
        let layers = are_layers.then(|| Arc::clone(&grids));
        let union = Self::new(self.rows, self.cols, Union { grids, are_layers });
        Self { layers, stop: self.stop.clone(), ..union }
    }

    /// Its layers, or else itself alone. In each, a cell has at most one label.
    pub(crate) fn layers(&self) -> Vec<Self> {
        match &self.layers {
            None => vec![self.clone()],
            Some(layers) => {
                layers.iter().map(|it| Self { stop: self.stop.clone(), ..it.clone() }).collect()
            }
        }
    }

    /// What `change` makes of this grid, or of each of its layers if its labels overlap. Of the views
    /// of a grid, only `within` and `exclude` keep its layers by themselves.
    #[doc(hidden)]
    pub fn map_layers(&self, change: &dyn Fn(&Self) -> Result<Self>) -> Result<Self> {
        Ok(self.of_layers(self.layers().iter().map(change).collect::<Result<_>>()?))
    }

    /// Whether some cell may have several labels.
    #[doc(hidden)]
    pub fn has_layers(&self) -> bool {
        self.layers.is_some()
    }
}

impl Source for Union<'_> {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.grids[0].source.fill(rows.clone(), bytes.clone(), out);
        let mut buffer = Vec::new();
        for grid in &self.grids[1..] {
            let slab = grid.slab(rows.clone(), bytes.clone(), &mut buffer);
            for (out, cells) in out.chunks_mut(bytes.len().max(1)).zip(slab.iter()) {
                out.iter_mut().zip(cells).for_each(|(out, cells)| *out |= cells);
            }
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        let mut each = vec![SetRuns::default(); self.grids.len()];
        if !self
            .grids
            .iter()
            .zip(&mut each)
            .all(|(grid, runs)| grid.source.set_runs(rows.clone(), runs))
        {
            return false;
        }
        let mut row: Vec<[u32; 2]> = Vec::new();
        for index in 0..rows.len() {
            row.clear();
            each.iter().for_each(|runs| row.extend_from_slice(runs.row(index)));
            // The stable sort merges lists that are in order.
            row.sort_by_key(|&[start, _]| start);
            row.dedup_by(|[start, end], kept| {
                let touches = *start <= kept[1];
                if touches {
                    kept[1] = kept[1].max(*end);
                }
                touches
            });
            row.iter().for_each(|&[start, end]| out.push(start, end));
            out.end_row();
        }
        true
    }

    /// Of runs that overlap, the one that starts first keeps the shared cells.
    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut each = vec![LabelRuns::default(); self.grids.len()];
        let mut layers = self.grids.iter().zip(&mut each);
        if !self.are_layers
            || !layers.all(|(grid, runs)| grid.source.label_runs(rows.clone(), runs))
        {
            return false;
        }
        let mut row = Vec::new();
        for index in 0..rows.len() {
            row.clear();
            each.iter().for_each(|runs| row.extend_from_slice(runs.row(index)));
            row.sort_by_key(|run| run.start);
            let mut covered = 0;
            for run in &row {
                if run.end > covered {
                    out.push(run.start.max(covered), run.end, run.label);
                    covered = run.end;
                }
            }
            out.end_row();
        }
        true
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.grids[0].source.rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.grids.iter().any(Grid::stopped)
    }
}
