//! The cells that several grids all set.

use gridmill_core::support::parallel::map_each;

use super::{Bounds, expect_same_place};
use crate::Result;
use crate::bytes::Input;
use crate::grids::canvas::copy;
use crate::grids::{GridItem, GridItems, PendingGrid};

/// The items that are decoded side by side and then merged end at either of these.
const ROUND_ITEMS: usize = 32;
const ROUND_CELLS_A_THREAD: u64 = 256 << 20;

/// A grid, and what its errors call it.
pub(super) type Member = (String, PendingGrid);
type Members = Box<dyn Iterator<Item = Member> + Send>;

/// Makes a later grid fit to be combined with the first.
type Align = Box<dyn Fn(&GridItem, &mut GridItem) -> Result<()> + Send + Sync>;

/// `--common`: the one item that stands for all of a file's. Cells outside `bounds` may be left out.
pub(super) fn of_items(items: GridItems, input: &Input, bounds: Option<Bounds>) -> GridItems {
    of_members(
        Box::new(numbered(items, "--common")),
        input,
        "item",
        Box::new(|_, _| Ok(())),
        bounds,
    )
}

pub(super) fn numbered(
    items: GridItems,
    flag: &'static str,
) -> impl Iterator<Item = Member> + Send {
    (0u64..).zip(items).map(move |(index, grid)| (format!("{flag}: item {index}"), grid))
}

/// `noun` is what the item's rule calls a member.
pub(super) fn of_members(
    mut members: Members,
    input: &Input,
    noun: &'static str,
    align: Align,
    bounds: Option<Bounds>,
) -> GridItems {
    let Some((_, first)) = members.next() else { return Box::new(std::iter::empty()) };
    let input = input.clone();
    let cells = first.cells.max(input.len() as u64);
    let merge = move || {
        let mut common = (first.load)()?;
        while let round = next_round(&mut members)
            && !round.is_empty()
        {
            let load = |(name, grid): Member| {
                (name, (grid.load)().and_then(|mut item| align(&common, &mut item).map(|()| item)))
            };
            for (name, item) in map_each(round, load) {
                item.and_then(|item| add(&mut common, item)).map_err(|error| error.at(name))?;
            }
            if let Some(bounds) = bounds {
                common.grid = bounds.clip(&common.grid, common.georef.as_ref())?;
            }
            // The copy lets go of the round's items.
            common.grid = copy(&input, &common.grid)?;
        }
        common.rule.to_mut().push_str(&format!(", in every {noun}"));
        Ok(common)
    };
    PendingGrid::new(cells, merge).alone()
}

fn next_round(members: &mut Members) -> Vec<Member> {
    let mut room = ROUND_CELLS_A_THREAD * rayon::current_num_threads() as u64;
    let mut round = Vec::new();
    for (name, grid) in members.take(ROUND_ITEMS) {
        room = room.saturating_sub(grid.cells);
        round.push((name, grid));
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
