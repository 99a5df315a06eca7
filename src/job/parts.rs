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

    pub(super) fn has_regions(self) -> bool {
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

    /// Writes the columns that name a part, whose label may have a colour.
    pub(super) fn put(
        self,
        label: Option<(i64, Option<[u8; 3]>)>,
        region: Option<u64>,
        cells: u64,
        out: &mut Rows,
    ) {
        if self.has_labels() {
            let hex = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
            out.put(label.map(|(label, colour)| LabelName { label, colour: colour.map(hex) }));
        }
        if self.has_regions() {
            out.put(region.map(|region| RegionName { region }));
        }
        if self.each.is_some() {
            out.put(PartSize { cells });
        }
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
        let label = part.and_then(|(index, extent)| Some((extent.label?, self.colours[index])));
        let extent = part.map(|(_, extent)| extent);
        self.division.put(
            label,
            extent.and_then(|it| it.region),
            extent.map_or(0, |it| it.cells),
            out,
        );
    }
}
