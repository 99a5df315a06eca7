//! `--common-files`: the cells that every input sets, on the rows and columns of the first.

use std::path::PathBuf;

use gridmill_core::grid::{Grid, SetRuns};

use super::common::{self, Member};
use crate::bytes::Input;
use crate::grids::canvas::{copy, try_in_order};
use crate::grids::runs::GridBuilder;
use crate::grids::{GridItem, GridItems, PendingGrid};
use crate::support::escape::path_label;
use crate::{Error, Result};

/// The rows that one task moves.
const TASK_ROWS: usize = 1024;

/// A further input, which is opened when its turn comes: its bytes and its grids.
pub(crate) type JoinedGrids = (PathBuf, Result<(Input, GridItems)>);

/// The one item that stands for those of the `first` file and of all the others.
pub(crate) fn of_files(
    first: GridItems,
    others: Box<dyn Iterator<Item = JoinedGrids> + Send>,
    input: &Input,
) -> GridItems {
    let others = others.flat_map(|(path, opened)| -> Box<dyn Iterator<Item = Member> + Send> {
        let name = format!("--common-files: {}", path_label(&path));
        match opened {
            Ok((file, grids)) => {
                Box::new(grids.map(move |grid| (name.clone(), untied(grid, &file))))
            }
            Err(error) => Box::new(std::iter::once((name, PendingGrid::failed(error)))),
        }
    });
    let members = common::numbered(first, "--common-files").chain(others);
    let input_of_rows = input.clone();
    let align = move |first: &GridItem, other: &mut GridItem| align(first, other, &input_of_rows);
    common::of_members(Box::new(members), input, "file", Box::new(align), None)
}

/// The runner watches only the first file for changes, so no grid may go on lying in another.
fn untied(grid: PendingGrid, file: &Input) -> PendingGrid {
    let file = file.clone();
    PendingGrid::new(grid.cells, move || {
        let mut item = (grid.load)().map_err(|error| file.explain(error))?;
        // Only decoding makes runs.
        if !item.grid.source().set_runs(0..0, &mut SetRuns::default()) {
            item.grid = copy(&file, &item.grid)?;
        }
        let label = path_label(file.name());
        item.warnings.iter_mut().for_each(|text| *text = format!("{label}: {text}"));
        file.verify().map(|()| item)
    })
}

/// Gives `other` the extent of `first`, if both are maps. What it does not reach is clear.
fn align(first: &GridItem, other: &mut GridItem, input: &Input) -> Result<()> {
    let (Some(lattice), Some(own)) = (&first.georef, &other.georef) else { return Ok(()) };
    let shape = |item: &GridItem| [item.grid.rows(), item.grid.cols()];
    let corner = lattice.corner_of(own, shape(other)).map_err(|how| {
        Error::usage(format!(
            "its cells are not those of the first, and nothing is resampled: {how}"
        ))
    })?;
    if corner != [0, 0] || shape(first) != shape(other) {
        other.grid = moved(&other.grid, corner, shape(first), input)?;
    }
    other.georef = None;
    Ok(())
}

/// A grid of this shape, in which `grid` starts at the row `top` and the column `left`.
fn moved(
    grid: &Grid<'_>,
    [top, left]: [i64; 2],
    [rows, cols]: [usize; 2],
    input: &Input,
) -> Result<Grid<'static>> {
    let within = |at: i64, length: usize| at.clamp(0, length as i64) as usize;
    let shared = within(top, rows)..within(top + grid.rows() as i64, rows);
    let builder = GridBuilder::new(cols, false);
    try_in_order(input, shared.len().div_ceil(TASK_ROWS), |index, _| {
        let first = shared.start + index * TASK_ROWS;
        let (mut writer, mut runs) = (builder.rows_from(first), SetRuns::default());
        for row in first..shared.end.min(first + TASK_ROWS) {
            let own = (row as i64 - top) as usize;
            runs.clear();
            grid.read_runs(own..own + 1, &mut runs);
            let draft = writer.draft()?;
            for run in runs.row(0) {
                let [start, end] = run.map(|col| within(left + i64::from(col), cols) as u32);
                if start < end {
                    draft.push(start, end, 0);
                }
            }
            draft.end_row();
        }
        writer.flush()
    })?;
    builder.finish(input, rows)
}
