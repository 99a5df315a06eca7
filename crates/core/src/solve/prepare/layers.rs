//! Filling the holes of each label. A hole may hold other labels, which keep their cells, so labels
//! that come to overlap are dealt into separate layers.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::gaps::Gap;
use super::rows::{RowReader, RowWriter};
use super::{Preparer, check_running, holes};
use crate::Result;
use crate::grid::{Grid, LabelRun};
use crate::support::parallel::in_order;

/// The layers of a grid of labels once the holes of each are filled.
pub(super) fn filled<'a>(how: Preparer<'_>, grid: &Grid<'a>, most: u64) -> Result<Vec<Grid<'a>>> {
    let mut gaps = Vec::new();
    holes::find(how, grid, most, &mut |some| {
        gaps.extend_from_slice(some);
        Ok(())
    })?;
    if gaps.is_empty() {
        return Ok(vec![grid.clone()]);
    }
    let layer_of = deal(grid, &gaps)?;
    let count = layer_of.values().max().map_or(1, |last| last + 1);
    let stores: Vec<_> = (0..count).map(|_| (how.new_store)(grid.cols(), true)).collect();
    let height = how.stripe_rows(grid);
    let workers = in_order(
        grid.rows().div_ceil(height),
        || Ok(()),
        |outcome, index| {
            let rows = index * height..grid.rows().min((index + 1) * height);
            let out = stores.iter().map(|store| RowWriter::new(&**store, rows.start)).collect();
            *outcome = write(grid, rows, &gaps, &layer_of, out);
            outcome.is_ok()
        },
    );
    workers.into_iter().collect::<Result<()>>()?;
    check_running(grid)?;
    stores.into_iter().map(|store| store.finish(grid.rows())).collect()
}

/// The layer of each label that is not in the first.
///
/// Two filled labels overlap only if a hole of one holds a cell of the other: a path outwards from
/// a cell that is in holes of both meets one of the labels first, within the other's hole.
fn deal(grid: &Grid<'_>, gaps: &[Gap]) -> Result<HashMap<i64, usize>> {
    let mut earlier_rivals = BTreeMap::<i64, BTreeSet<i64>>::new();
    let mut runs: Vec<LabelRun> = Vec::new();
    for of_row in gaps.chunk_by(|gap, next| gap.row == next.row) {
        let row = of_row[0].row as usize;
        runs.clear();
        RowReader::new(grid, true, row..row + 1).next(|run| runs.push(run))?;
        for &Gap { run: gap, .. } in of_row {
            let inside = &runs[runs.partition_point(|run| run.end <= gap.start)..];
            for run in inside.iter().take_while(|run| run.start < gap.end) {
                earlier_rivals
                    .entry(run.label.max(gap.label))
                    .or_default()
                    .insert(run.label.min(gap.label));
            }
        }
    }
    let mut layer_of = HashMap::new();
    for (label, rivals) in earlier_rivals {
        let taken: BTreeSet<_> =
            rivals.iter().map(|rival| layer_of.get(rival).copied().unwrap_or(0)).collect();
        layer_of.insert(label, (0..).find(|layer| !taken.contains(layer)).expect("few are taken"));
    }
    Ok(layer_of)
}

fn write(
    grid: &Grid<'_>,
    rows: Range<usize>,
    gaps: &[Gap],
    layer_of: &HashMap<i64, usize>,
    mut out: Vec<RowWriter<'_>>,
) -> Result<()> {
    let mut gaps =
        gaps[gaps.partition_point(|gap| (gap.row as usize) < rows.start)..].iter().peekable();
    let mut reader = RowReader::new(grid, true, rows.clone());
    let mut layers = vec![Vec::new(); out.len()];
    for row in rows {
        let mut add =
            |run: LabelRun| layers[layer_of.get(&run.label).copied().unwrap_or(0)].push(run);
        reader.next(&mut add)?;
        while let Some(gap) = gaps.next_if(|gap| gap.row as usize == row) {
            add(gap.run);
        }
        for (runs, out) in layers.iter_mut().zip(&mut out) {
            runs.sort_by_key(|run| run.start);
            out.push_row(runs.drain(..))?;
        }
    }
    out.iter_mut().try_for_each(RowWriter::flush)
}
