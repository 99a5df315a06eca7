//! How large a grid's cells are.

use gridmill_geo::{Georef, Unit};

/// A cell in the map's units. It is a parallelogram, which may be turned.
#[derive(Clone, Copy, Debug)]
pub(in crate::job) struct CellSides {
    pub(in crate::job) height: f64,
    pub(in crate::job) width: f64,
    area: f64,
}

impl CellSides {
    pub(in crate::job) fn of(georef: &Georef) -> Self {
        let [_, x_per_col, x_per_row, _, y_per_col, y_per_row] = georef.transform();
        Self {
            height: x_per_row.hypot(y_per_row),
            width: x_per_col.hypot(y_per_col),
            area: (x_per_col * y_per_row - x_per_row * y_per_col).abs(),
        }
    }

    /// Files round their cell sizes, so a part in a million is forgiven.
    pub(super) fn is_square(self) -> bool {
        self.area >= self.height.max(self.width).powi(2) * (1.0 - 1e-6)
    }
}

/// The size of a grid's cells in the metres of its map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale(pub(super) CellSides);

impl Scale {
    /// `None` for a map in degrees.
    pub(crate) fn of(georef: &Georef) -> Option<Self> {
        let metres = match georef.system().unit() {
            Unit::Metres(metres) => metres,
            Unit::Unknown => 1.0,
            Unit::Degrees(_) => return None,
        };
        let CellSides { height, width, area } = CellSides::of(georef);
        let area = area * metres * metres;
        Some(Self(CellSides { height: height * metres, width: width * metres, area }))
    }

    pub(crate) fn height_of(self, rows: usize) -> f64 {
        tidied(self.0.height * rows as f64)
    }

    pub(crate) fn width_of(self, cols: usize) -> f64 {
        tidied(self.0.width * cols as f64)
    }

    pub(crate) fn area_of(self, cells: u64) -> f64 {
        tidied(self.0.area * cells as f64)
    }

    /// By the shorter side of a cell, so that the circle on the map lies within that of cells.
    pub(crate) fn radius_of(self, cells: f64) -> f64 {
        tidied(self.0.height.min(self.0.width) * cells)
    }
}

/// Without the noise of binary fractions, so that 12 cells of 0.05 m are 0.6 m.
fn tidied(metres: f64) -> f64 {
    if (1e-3..1e3).contains(&metres) { (metres * 1e12).round() / 1e12 } else { metres }
}
