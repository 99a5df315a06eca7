//! What the jobs on grids share: rounds of items, loaded and solved in parallel.

use rayon::prelude::*;

use super::Rounds;
use crate::Result;
use crate::grid::{CellRule, Grid};
use crate::read::bytes::Input;
use crate::read::grids::{self, GridItem, GridOptions, PendingGrid};
use crate::write::table::Rows;

/// A round ends at either of these, for each thread.
const ROUND_ITEMS: usize = 2048;
const ROUND_CELLS: u64 = 256 << 20;

/// Calls `answer` with each grid of a file and its index, to write its rows. A grid stored by
/// columns is transposed first, unless `takes_columns` says that `answer` reads it in that order.
pub(super) fn each_grid(
    input: Input,
    options: &GridOptions,
    empty: Rows,
    takes_columns: impl Fn(&Grid<'_>) -> bool + Send + Sync + 'static,
    answer: impl Fn(&Grid<'_>, &GridItem, u64, &mut Rows) -> Result<()> + Send + Sync + 'static,
) -> Result<Rounds> {
    let mut pending = (0..).zip(grids::read(&input, options)?);
    let solve = move |mut rows: Rows, (index, pending): (u64, PendingGrid)| {
        let solved = (pending.load)().and_then(|item| {
            let item = if takes_columns(&item.grid) { item } else { item.by_rows(&input)? };
            item.warnings.iter().for_each(|warning| rows.warn(warning));
            answer(&item.grid.clone().stop_on(input.cancel_flag()), &item, index, &mut rows)
        });
        if let Err(error) = solved {
            rows.fail(index, &error);
        }
        rows
    };
    Ok(Box::new(std::iter::from_fn(move || {
        let threads = rayon::current_num_threads();
        let (mut round, mut cells) = (Vec::new(), 0);
        while round.len() < ROUND_ITEMS * threads && cells < ROUND_CELLS * threads as u64 {
            let Some(next) = pending.next() else { break };
            cells = cells.saturating_add(next.1.cells);
            round.push(next);
        }
        match round.len() {
            0 => None,
            1 => Some(vec![solve(empty.fresh(), round.remove(0))]),
            _ => Some(round.into_par_iter().fold(|| empty.fresh(), &solve).collect()),
        }
    })))
}

/// For a job that reads every grid as it is stored.
pub(super) fn any_order(_: &Grid<'_>) -> bool {
    true
}

/// Joins a command with the flags that are on, for `Solver::settings`.
pub(super) fn settings(command: &str, flags: &[Option<String>], options: &GridOptions) -> String {
    let cells = (options.cells != CellRule::default())
        .then(|| format!("cells: {}", options.cells.describe(1)));
    let band = options.cells.band.map(|band| format!("--band {band}"));
    let raw = options.raw.map(|raw| format!("--raw {raw:?}"));
    let flags = flags.iter().cloned().chain([cells, band, raw]).flatten();
    [command.to_owned()].into_iter().chain(flags).collect::<Vec<_>>().join(" ")
}

/// The flag, if it is on.
pub(super) fn flag(on: bool, name: &str) -> Option<String> {
    on.then(|| name.to_owned())
}
