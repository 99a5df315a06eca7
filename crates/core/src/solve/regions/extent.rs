//! What makes a part, and what is said of each.

use crate::grid::Area;

/// What makes a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Each {
    /// The set cells of one stored value. Parts come in the order of their values.
    Label,
    /// Set cells joined through their sides. Parts come in row-major order of their first cells.
    Region,
    /// Set cells of one value, joined through their sides. Parts come by label, then as regions do.
    LabelRegion,
    /// The set cells within one polygon of `--within`. Only a batch job has those polygons.
    Feature,
}

impl std::str::FromStr for Each {
    type Err = crate::Error;

    /// Takes `label`, `region`, `label,region` and `feature`.
    fn from_str(text: &str) -> crate::Result<Self> {
        match text.replace(' ', "").to_ascii_lowercase().as_str() {
            "label" => Ok(Self::Label),
            "region" => Ok(Self::Region),
            "label,region" | "region,label" => Ok(Self::LabelRegion),
            "feature" => Ok(Self::Feature),
            _ => Err(crate::Error::usage(format!(
                "parts go by label, region, label,region or feature, not {text:?}"
            ))),
        }
    }
}

impl std::fmt::Display for Each {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Label => "label",
            Self::Region => "region",
            Self::LabelRegion => "label,region",
            Self::Feature => "feature",
        })
    }
}

/// The name, size and bounding box of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// The stored value of its cells, if parts go by label.
    pub label: Option<i64>,
    /// Its number from 1, within its label if it has one, if parts go by region.
    pub region: Option<u64>,
    /// The number of its cells.
    pub cells: u64,
    /// The number of rows of its box.
    pub height: usize,
    /// The number of columns of its box.
    pub width: usize,
    /// Its first row.
    pub top: usize,
    /// Its first column.
    pub left: usize,
}

impl Extent {
    #[doc(hidden)]
    pub fn bounds(&self) -> Area {
        Area { rows: self.top..self.top + self.height, cols: self.left..self.left + self.width }
    }

    /// Takes in the cells of another piece of the same part.
    pub(super) fn add(&mut self, other: &Self) {
        let bottom = (self.top + self.height).max(other.top + other.height);
        let right = (self.left + self.width).max(other.left + other.width);
        self.cells += other.cells;
        (self.top, self.left) = (self.top.min(other.top), self.left.min(other.left));
        (self.height, self.width) = (bottom - self.top, right - self.left);
    }

    pub(super) fn box_cells(&self) -> u64 {
        self.height as u64 * self.width as u64
    }
}

/// Which parts are wanted. It sees their cells and box, but not yet their label or number.
pub(super) type Keeps<'a> = &'a (dyn Fn(&Extent) -> bool + Sync);
