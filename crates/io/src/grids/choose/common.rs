//! The cells that every item of a file sets.

use rayon::prelude::*;

use super::{Bounds, expect_same_place};
use crate::Result;
use crate::bytes::Input;
use crate::grids::canvas::copy;
use crate::grids::{GridItem, GridItems, PendingGrid};

/// The items that are decoded side by side and then merged end at either of these.
const ROUND_ITEMS: usize = 32;
const ROUND_CELLS_A_THREAD: u64 = 256 << 20;

/// The one item that stands for all of them. Cells outside `bounds` may be left out.
pub(super) fn of(mut items: GridItems, input: &Input, bounds: Option<Bounds>) -> GridItems {
    let Some(first) = items.next() else { return items };
    let input = input.clone();
    let cells = first.cells.max(input.len() as u64);
    PendingGrid::new(cells, move || merge(first, items, &input, bounds)).alone()
}

fn merge(
    first: PendingGrid,
    rest: GridItems,
    input: &Input,
    bounds: Option<Bounds>,
) -> Result<GridItem> {
    let mut common = (first.load)()?;
    let mut rest = (1u64..).zip(rest);
    loop {
        let round = next_round(&mut rest);
        if round.is_empty() {
            common.rule += ", in every item";
            return Ok(common);
        }
        let loaded: Vec<_> =
            round.into_par_iter().map(|(index, grid)| (index, (grid.load)())).collect();
        for (index, item) in loaded {
            let added = item.and_then(|item| add(&mut common, item));
            added.map_err(|error| error.at(format_args!("--common: item {index}")))?;
        }
        if let Some(bounds) = bounds {
            common.grid = bounds.clip(&common.grid, common.georef.as_ref())?;
        }
        // The copy lets go of the round's items.
        common.grid = copy(input, &common.grid)?;
    }
}

fn next_round(items: impl Iterator<Item = (u64, PendingGrid)>) -> Vec<(u64, PendingGrid)> {
    let mut room = ROUND_CELLS_A_THREAD * rayon::current_num_threads() as u64;
    let mut round = Vec::new();
    for (index, grid) in items.take(ROUND_ITEMS) {
        room = room.saturating_sub(grid.cells);
        round.push((index, grid));
        if room == 0 {
            break;
        }
    }
    round
}

fn add(common: &mut GridItem, item: GridItem) -> Result<()> {
    common.grid = common.grid.within(&item.grid)?;
    expect_same_place(common, &item)?;
    for warning in item.warnings {
        if !common.warnings.contains(&warning) {
            common.warnings.push(warning);
        }
    }
    Ok(())
}
