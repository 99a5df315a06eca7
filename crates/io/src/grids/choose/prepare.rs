//! `--fill-holes` and `--margin`, whose results go to a temporary file once they are large.

use gridmill_core::grid::{Area, Grid, LabelRuns};
use gridmill_core::prepare::{Preparer, RowStore};
use gridmill_geo::Ground;

use crate::bytes::Input;
use crate::grids::runs::GridBuilder;
use crate::grids::{GridItem, Length};
use crate::{Error, Result};

/// The share of a margin by which it may pass a whole number of cells and not take another.
const FORGIVEN: f64 = 1e-9;

pub(super) fn fill_holes(
    item: &mut GridItem,
    most_cells: u64,
    by_label: bool,
    input: &Input,
) -> Result<()> {
    item.grid =
        prepared(&item.grid, by_label, input, &|how, grid| how.fill_holes(grid, most_cells))?;
    item.rule.to_mut().push_str(&format!(", with holes of up to {most_cells} filled"));
    Ok(())
}

pub(crate) fn keep_margin(
    item: &mut GridItem,
    margin: Length,
    by_label: bool,
    input: &Input,
) -> Result<()> {
    let [rows, cols] =
        in_cells(margin, item).map_err(|why| Error::usage(format!("--margin {margin}: {why}")))?;
    item.grid =
        prepared(&item.grid, by_label, input, &|how, grid| how.keep_margin(grid, rows, cols))?;
    item.rule.to_mut().push_str(&format!(", less a margin of {margin}"));
    Ok(())
}

/// The rows and the columns of a margin. In metres they are enough where the cells are smallest.
fn in_cells(margin: Length, item: &GridItem) -> Result<[usize; 2], &'static str> {
    let metres = match margin {
        Length::Plain(cells) if cells.fract() == 0.0 => return Ok([cells as usize; 2]),
        Length::Plain(_) => {
            return Err("a margin is a whole number of cells, or metres as in 0.5m");
        }
        Length::Metres(metres) => metres,
    };
    let georef =
        item.georef.as_ref().ok_or("it is in metres, but the grid has no map coordinates")?;
    let (rows, cols) = (item.grid.rows(), item.grid.cols());
    let ground = Ground::of(georef, rows, cols);
    let cell = ground.and_then(|ground| ground.extremes(&Area { rows: 0..rows, cols: 0..cols }));
    let [least, _] = cell
        .filter(|[least, _]| least.height > 0.0 && least.width > 0.0)
        .ok_or("the size of the cells on the ground is not known")?;
    Ok([least.height, least.width].map(|side| (metres / side * (1.0 - FORGIVEN)).ceil() as usize))
}

type Step<'a> = &'a dyn Fn(Preparer<'_>, &Grid<'static>) -> Result<Grid<'static>>;

fn prepared(
    grid: &Grid<'static>,
    by_label: bool,
    input: &Input,
    step: Step<'_>,
) -> Result<Grid<'static>> {
    let new_store = |cols, keeps_labels| -> Box<dyn RowStore> {
        Box::new(Spilling { builder: GridBuilder::new(cols, keeps_labels), input: input.clone() })
    };
    let how = if by_label { Preparer::of_labels() } else { Preparer::of_cells() };
    let done = step(how.storing_in(&new_store), &input.stoppable(grid.clone()));
    done.map_err(|error| input.explain(error))
}

struct Spilling {
    builder: GridBuilder,
    input: Input,
}

impl RowStore for Spilling {
    fn add(&self, top: usize, rows: &LabelRuns) -> Result<()> {
        let mut writer = self.builder.rows_from(top);
        for index in 0..rows.rows() {
            let draft = writer.draft()?;
            rows.row(index).iter().for_each(|run| draft.push(run.start, run.end, run.label));
            draft.end_row();
        }
        writer.flush()
    }

    fn finish(self: Box<Self>, rows: usize) -> Result<Grid<'static>> {
        self.builder.finish(&self.input, rows)
    }
}
