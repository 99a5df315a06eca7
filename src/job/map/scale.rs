//! How large a grid's cells are on the ground, and whether they are alike enough for a question.

use gridmill_core::grid::{Area, Grid};
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::trim::bounding_box;
use gridmill_geo::{CELL_TOLERANCE, Ground, Sides, Unit};
use gridmill_io::grids::GridItem;

use crate::{Error, Result};

/// The advice in errors about cells that differ too much in size.
pub(super) const SMALLER_PART: &str =
    "solve a smaller part with --window or --bbox, or warp it to a local projection";

fn area_of(Rect { top, left, height, width, .. }: Rect) -> Area {
    Area { rows: top..top + height, cols: left..left + width }
}

/// Measures one grid in metres.
#[derive(Clone, Debug)]
pub(crate) struct Scale(pub(super) Ground);

impl Scale {
    /// Fails with the reason why the grid has no metres.
    pub(crate) fn of(stored: &GridItem) -> Result<Self, &'static str> {
        let georef = stored.georef.as_ref().ok_or("it has no map coordinates")?;
        let (rows, cols, cell) = (stored.grid.rows(), stored.grid.cols(), Sides::on_map(georef));
        if !cell.area.is_normal() {
            return Err("its cells have no size on the map");
        }
        Ground::of(georef, rows, cols).map(Self).ok_or(match georef.system().unit() {
            Unit::Unknown => {
                "its map names no coordinate system, and could be in degrees or in metres: name \
                 one in its .prj or .aux.xml"
            }
            _ => "its map is in degrees of a system that gridmill does not know",
        })
    }

    /// A rectangle's size in metres. `None` if it lies outside the projection.
    pub(crate) fn size_of(&self, rect: Rect) -> Option<Sides> {
        let Sides { height, width, area } = self.0.size_of(&area_of(rect))?;
        let [height, width, area] = [height, width, area].map(|metres| self.tidied(metres));
        Some(Sides { height, width, area })
    }

    /// Rounds away floating-point noise, so that 12 cells of 0.05 m are 0.6 m. A length measured
    /// through a projection keeps six digits.
    pub(super) fn tidied(&self, metres: f64) -> f64 {
        match self.0.even_cell() {
            Some(_) if (1e-3..1e3).contains(&metres) => (metres * 1e12).round() / 1e12,
            Some(_) => metres,
            None => format!("{metres:.5e}").parse().unwrap_or(metres),
        }
    }

    /// The smallest and the largest cell that an answer could hold. If those of the whole grid pass
    /// `suffice`, they are returned, which saves the pass that finds the box of the set cells.
    pub(super) fn extremes(
        &self,
        grid: &Grid<'_>,
        suffice: impl Fn([Sides; 2]) -> bool,
    ) -> Result<[Sides; 2]> {
        let whole = Area { rows: 0..grid.rows().max(1), cols: 0..grid.cols().max(1) };
        let of_whole = self.0.extremes(&whole);
        let of_set_cells = || match bounding_box(grid) {
            Some(rect) => self.0.extremes(&area_of(rect)),
            None => of_whole.map(|[_, most]| [most; 2]),
        };
        let is_settled = self.0.even_cell().is_some() || of_whole.is_some_and(&suffice);
        let found = if is_settled { of_whole } else { of_set_cells() };
        found.ok_or_else(|| Error::malformed("its cells lie outside its projection"))
    }

    /// Fails unless the largest `figure` in cells is the largest on the ground.
    pub(super) fn expect_square_cells(&self, stored: &GridItem, figure: &str) -> Result<()> {
        let is_square = |cell: Sides| cell.oblongness() <= CELL_TOLERANCE;
        let is_even = |[least, most]: [Sides; 2]| {
            let allowed = 1.0 + CELL_TOLERANCE;
            most.height <= least.height * allowed && most.width <= least.width * allowed
        };
        let cells =
            self.extremes(&stored.grid, |all| is_even(all) && all.map(is_square) == [true; 2])?;
        let cause = match cells.into_iter().find(|&cell| !is_square(cell)) {
            Some(Sides { height, width, .. }) => {
                format!("its cells are not square on the ground ({height:.4} m by {width:.4} m)")
            }
            None if !is_even(cells) => "its cells differ in size by more than 1%".to_owned(),
            None => return Ok(()),
        };
        Err(Error::usage(format!(
            "{cause}, so {figure} of cells is not the answer there: --angle 0 finds that, and a \
             table without --world the one in cells"
        )))
    }
}
