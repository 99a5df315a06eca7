//! `--each` and `--min-cells`: which parts get rows, and the columns that name them.

use gridmill_core::solve::regions::{Each, Extent, Extents};
use gridmill_io::GridOptions;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Column, Fields, Rows, columns};

use super::only_if;
use crate::{Error, Result};

columns! {
    struct LabelName {
        label: i64,
        colour: Option<String>,
    }

    struct RegionName {
        region: u64,
    }

    struct PartSize {
        cells: u64,
    }
}

/// How a grid is divided, if it is.
#[derive(Clone, Copy)]
pub(super) struct Division {
    pub(super) each: Option<Each>,
    pub(super) min_cells: u64,
}

impl Division {
    pub(super) const WIDEST: Self = Self { each: Some(Each::LabelRegion), min_cells: 0 };

    fn has_labels(self) -> bool {
        matches!(self.each, Some(Each::Label | Each::LabelRegion))
    }

    fn has_regions(self) -> bool {
        matches!(self.each, Some(Each::Region | Each::LabelRegion))
    }

    pub(super) fn columns(self) -> Vec<Column> {
        [
            only_if(self.has_labels(), LabelName::COLUMNS),
            only_if(self.has_regions(), RegionName::COLUMNS),
            only_if(self.each.is_some(), PartSize::COLUMNS),
        ]
        .concat()
    }

    /// The options under which grids can be divided so. Fails if the flags contradict each other.
    pub(super) fn reading(self, grids: &GridOptions) -> Result<GridOptions> {
        if self.each.is_none() && self.min_cells > 0 {
            return Err(Error::usage("--min-cells leaves out small parts, so it needs --each"));
        }
        let mut reading = grids.clone();
        reading.keeps_labels = self.has_labels();
        reading.validate()?;
        Ok(reading)
    }

    pub(super) fn keeps(self, extent: &Extent) -> bool {
        extent.cells >= self.min_cells
    }
}

/// Writes the columns of a [`Division`] for the parts of one grid.
pub(super) struct PartNames {
    division: Division,
    /// That of each part, if the labels have colours.
    colours: Vec<Option<[u8; 3]>>,
}

impl PartNames {
    pub(super) fn new(division: Division, extents: &Extents, stored: &GridItem) -> Self {
        let labels = extents.iter().map_while(|extent| extent.label);
        Self { division, colours: labels.map(|label| stored.colour_of(label)).collect() }
    }

    /// Names the part with this index and extent, or says that the grid has none.
    pub(super) fn put(&self, part: Option<(usize, Extent)>, out: &mut Rows) {
        if self.division.has_labels() {
            out.put(part.and_then(|(index, extent)| {
                let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
                Some(LabelName { label: extent.label?, colour: self.colours[index].map(hex) })
            }));
        }
        if self.division.has_regions() {
            out.put(part.and_then(|(_, extent)| extent.region).map(|region| RegionName { region }));
        }
        out.put(PartSize { cells: part.map_or(0, |(_, extent)| extent.cells) });
    }
}
