//! The polygon that the set cells of a grid make.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::ground::ask_for_points;
use super::stop::IsStopped;
use super::{MOST_POINTS, Polygon, Ring};
use crate::grid::{Grid, SetRuns};
use crate::{Error, Result};

/// Corners between two looks at whether the grid has stopped.
const UNCHECKED_CORNERS: usize = 1 << 16;

/// A corner of cells at which the boundary turns: its column and row.
type Corner = [u32; 2];

impl Polygon {
    /// The union of a grid's set cells, as one part. x is the column and y the row, from the grid's
    /// outer corner. Fails if it has more than [`MOST_POINTS`] corners.
    pub fn of_grid(grid: &Grid<'_>) -> Result<Self> {
        let corners = match grid.stored_columns() {
            Some(columns) => return Ok(Self::of_grid(&columns)?.transposed()),
            None => corners(grid)?,
        };
        Ok(Self::new(rings(&corners, &|| grid.stopped()).unwrap_or_default()))
    }

    fn transposed(mut self) -> Self {
        self.points_mut().for_each(|point| point.reverse());
        self
    }
}

/// All corners in row-major order. A row has an even number of them, and so has a column.
fn corners(grid: &Grid<'_>) -> Result<Vec<Corner>> {
    let height = grid.slab_rows();
    let count = AtomicUsize::new(0);
    let stripe = |top: usize| {
        let (mut found, mut runs, mut above) = (Vec::new(), SetRuns::default(), Vec::new());
        if top > 0 {
            grid.read_runs(top - 1..top, &mut runs);
            above.extend(runs.row(0).as_flattened());
        }
        let bottom = grid.rows().min(top + 8 * height);
        for first in (top..bottom).step_by(height) {
            if count.load(Relaxed) > MOST_POINTS || grid.stopped() {
                break;
            }
            let (rows, before) = (first..bottom.min(first + height), found.len());
            runs.clear();
            grid.read_runs(rows.clone(), &mut runs);
            for row in rows {
                let below = runs.row(row - first).as_flattened();
                push_changes(&above, below, row as u32, &mut found);
                below.clone_into(&mut above);
            }
            count.fetch_add(found.len() - before, Relaxed);
        }
        if bottom == grid.rows() {
            push_changes(&above, &[], bottom as u32, &mut found);
        }
        found
    };
    let stripes: Vec<_> =
        (0..grid.rows()).into_par_iter().step_by(8 * height).map(stripe).collect();
    if count.into_inner() > MOST_POINTS {
        return Err(Error::limit(format!(
            "the outline of the set cells has more than {MOST_POINTS} corners"
        )));
    }
    ask_for_points(stripes.iter().map(Vec::len).sum())?;
    Ok(stripes.concat())
}

/// Adds a corner at each column where a run starts or ends in one of two rows, but not in both.
fn push_changes(mut above: &[u32], mut below: &[u32], row: u32, out: &mut Vec<Corner>) {
    while let (Some(&upper), Some(&lower)) = (above.first(), below.first()) {
        if upper != lower {
            out.push([upper.min(lower), row]);
        }
        above = &above[usize::from(upper <= lower)..];
        below = &below[usize::from(lower <= upper)..];
    }
    out.extend(above.iter().chain(below).map(|&col| [col, row]));
}

/// Joins corners in pairs along each row and each column. Where two cells touch at a corner only,
/// the edges cross, which the even-odd rule allows. Nothing if it `is_stopped`.
fn rings(corners: &[Corner], is_stopped: IsStopped<'_>) -> Option<Vec<Ring>> {
    let goes_on =
        |step: usize| (!step.is_multiple_of(UNCHECKED_CORNERS) || !is_stopped()).then_some(());
    // The upper end of each column's edge that has no lower end yet.
    let mut open = HashMap::new();
    let mut in_column = vec![0; corners.len()];
    for (lower, &[col, _]) in corners.iter().enumerate() {
        goes_on(lower)?;
        match open.entry(col) {
            Entry::Vacant(free) => _ = free.insert(lower as u32),
            Entry::Occupied(edge) => {
                let upper = edge.remove();
                (in_column[upper as usize], in_column[lower]) = (lower as u32, upper);
            }
        }
    }
    let (mut rings, mut used, mut steps) = (Vec::new(), vec![false; corners.len() / 2], 0);
    for mut index in (0..corners.len()).step_by(2) {
        let mut ring = Ring::new();
        while !std::mem::replace(&mut used[index / 2], true) {
            steps += 1;
            goes_on(steps)?;
            ring.extend([corners[index], corners[index ^ 1]].map(|corner| corner.map(f64::from)));
            index = in_column[index ^ 1] as usize;
        }
        rings.extend(Some(ring).filter(|ring| !ring.is_empty()));
    }
    Some(rings)
}
