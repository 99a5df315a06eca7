//! An answer to draw on a grid, and the words for it.

use super::grid_view::Cells;
use crate::figure::{Figure, Finding};

/// The size of a cell on the map.
#[derive(Clone, Copy)]
pub(crate) struct CellMetres {
    pub(crate) height: f64,
    pub(crate) width: f64,
}

impl Finding {
    pub(super) fn label(&self) -> Option<i64> {
        self.part?.label
    }

    fn region(&self) -> Option<u64> {
        self.part?.region
    }

    fn rank(&self) -> Option<usize> {
        match self.figure {
            Figure::Ranked(_, rank) => Some(rank),
            Figure::Turned(turned) => Some(turned.rank),
            Figure::Box(_) | Figure::Circle(_) => None,
        }
    }

    /// The cells that it lies on. A circle reaches half way into those around them.
    pub(super) fn cells(&self) -> Cells {
        match self.figure {
            Figure::Ranked(rect, _) | Figure::Box(rect) => {
                [rect.top..rect.top + rect.height, rect.left..rect.left + rect.width]
            }
            Figure::Circle(circle) => {
                let reach = circle.squared.saturating_sub(1).isqrt() as usize;
                [circle.row, circle.col].map(|at| at.saturating_sub(reach)..at + reach + 1)
            }
            Figure::Turned(turned) => turned.cells(),
        }
    }

    /// What puts the shapes of one job in order of size.
    pub(super) fn bulk(&self) -> u64 {
        match self.figure {
            Figure::Ranked(rect, _) | Figure::Box(rect) => rect.area(),
            Figure::Circle(circle) => circle.squared,
            Figure::Turned(turned) => turned.bulk(),
        }
    }

    pub(super) fn is_runner_up(&self) -> bool {
        self.rank() > Some(1)
    }

    /// Its label, region and rank, as in `3/2 #1`. It is empty for a lone answer.
    pub(super) fn name(&self, with_rank: bool) -> String {
        let numbers =
            [self.label().map(|label| label.to_string()), self.region().map(|n| n.to_string())];
        let part = numbers.into_iter().flatten().collect::<Vec<_>>().join("/");
        match self.rank() {
            Some(rank) if with_rank && part.is_empty() => rank.to_string(),
            Some(rank) if with_rank => format!("{part} #{rank}"),
            _ => part,
        }
    }

    /// What the numbers of its name are.
    pub(super) fn name_key(&self, with_rank: bool) -> &'static str {
        match (self.label().is_some(), self.region().is_some(), with_rank) {
            (false, false, false) => "",
            (false, false, true) => "rank",
            (false, true, false) => "region",
            (false, true, true) => "region #rank",
            (true, false, false) => "label",
            (true, false, true) => "label #rank",
            (true, true, false) => "label/region",
            (true, true, true) => "label/region #rank",
        }
    }

    /// Its size in cells, and then in metres if those are known.
    pub(super) fn sizes(&self, cell: Option<CellMetres>) -> Vec<String> {
        let (in_cells, on_map) = match self.figure {
            Figure::Ranked(rect, _) | Figure::Box(rect) => {
                let on_map = cell.map(|cell| {
                    let height = decimal(cell.height * rect.height as f64);
                    format!("{height} x {} m", decimal(cell.width * rect.width as f64))
                });
                (format!("{} x {}", rect.height, rect.width), on_map)
            }
            Figure::Circle(circle) => {
                let metres = cell.map(|cell| circle.radius() * cell.height.min(cell.width));
                let on_map = metres.map(|metres| format!("{} m", decimal(metres)));
                (format!("radius {}", decimal(circle.radius())), on_map)
            }
            Figure::Turned(turned) => (turned.size_in_words(), None),
        };
        [in_cells].into_iter().chain(on_map).collect()
    }

    /// Its sizes and the position that its table gives.
    pub(super) fn description(&self, cell: Option<CellMetres>) -> String {
        let position = match self.figure {
            Figure::Ranked(rect, _) | Figure::Box(rect) => {
                format!("top {}, left {}", rect.top, rect.left)
            }
            Figure::Circle(circle) => format!("row {}, col {}", circle.row, circle.col),
            Figure::Turned(turned) => turned.position_in_words(),
        };
        format!("{}; {position}", self.sizes(cell).join(", "))
    }
}

/// A positive number to four significant digits, or to the unit if it has more.
pub(super) fn decimal(number: f64) -> String {
    let places = (3.0 - number.log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{number:.places$}");
    if places == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}
