//! A flood fill, one cell at a time on one thread.

use std::collections::BTreeMap;

use super::{Each, Extent};

/// The parts that [`super::parts`] must find, each with the row and column of its cells in
/// row-major order. `label` gives the stored value of a cell, or nothing if the cell is clear.
pub fn parts(
    rows: usize,
    cols: usize,
    label: impl Fn(usize, usize) -> Option<i64>,
    each: Each,
) -> Vec<(Extent, Vec<(usize, usize)>)> {
    let name = |row, col| label(row, col).map(|label| (each != Each::Region).then_some(label));
    let mut seen = vec![false; rows * cols];
    let mut regions: BTreeMap<Option<i64>, Vec<Vec<(usize, usize)>>> = BTreeMap::new();
    for first in 0..rows * cols {
        let Some(own) = name(first / cols, first % cols).filter(|_| !seen[first]) else { continue };
        let mut cells = Vec::new();
        let mut pending = vec![(first / cols, first % cols)];
        while let Some((row, col)) = pending.pop() {
            if row < rows && col < cols && !seen[row * cols + col] && name(row, col) == Some(own) {
                seen[row * cols + col] = true;
                cells.push((row, col));
                pending.extend([(row.wrapping_sub(1), col), (row + 1, col)]);
                pending.extend([(row, col.wrapping_sub(1)), (row, col + 1)]);
            }
        }
        regions.entry(own).or_default().push(cells);
    }
    let mut parts = Vec::new();
    for (label, regions) in regions {
        if each == Each::Label {
            parts.push(measured(label, None, regions.concat()));
        } else {
            parts.extend((1..).zip(regions).map(|(at, cells)| measured(label, Some(at), cells)));
        }
    }
    parts
}

fn measured(
    label: Option<i64>,
    region: Option<u64>,
    mut cells: Vec<(usize, usize)>,
) -> (Extent, Vec<(usize, usize)>) {
    cells.sort_unstable();
    let top = cells[0].0;
    let left = cells.iter().fold(usize::MAX, |left, &(_, col)| left.min(col));
    let height = cells[cells.len() - 1].0 + 1 - top;
    let width = cells.iter().fold(0, |width, &(_, col)| width.max(col + 1 - left));
    (Extent { label, region, cells: cells.len() as u64, height, width, top, left }, cells)
}
