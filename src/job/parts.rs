//! `--each` and `--min-cells`: which parts get rows, and the columns that name them.

use gridmill_core::grid::Grid;
use gridmill_core::solve::regions::{self, Each, Extent, Extents, Parts};
use gridmill_io::GridOptions;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Column, Fields, Rows, columns};
use rayon::iter::Either;

use super::only_if;
use crate::{Error, Result};

columns! {
    struct LabelName {
        label: i64,
        colour: Option<String>,
    }

    struct FeatureName {
        feature: i64,
    }

    struct RegionName {
        region: u64,
    }

    struct PartSize {
        cells: u64,
    }
}

/// Which parts of a grid get rows, as `--each` and `--min-cells` say.
#[derive(Clone, Copy)]
pub(super) struct PartChoice {
    pub(super) each: Option<Each>,
    pub(super) min_cells: u64,
    /// Whether the labels are the numbers of polygons.
    by_feature: bool,
}

/// The options of a job that has `--each` and `--min-cells`.
pub(super) trait ChoosesParts {
    fn part_choice(&self) -> PartChoice;
}

impl PartChoice {
    /// The choice that gives the most columns.
    pub(super) const WIDEST: Self =
        Self { each: Some(Each::LabelRegion), min_cells: 0, by_feature: false };

    pub(super) fn new(each: Option<Each>, min_cells: u64) -> Self {
        let by_feature = each == Some(Each::Feature);
        Self { each: if by_feature { Some(Each::Label) } else { each }, min_cells, by_feature }
    }

    fn has_labels(self) -> bool {
        !self.by_feature && matches!(self.each, Some(Each::Label | Each::LabelRegion))
    }

    pub(super) fn has_regions(self) -> bool {
        matches!(self.each, Some(Each::Region | Each::LabelRegion))
    }

    pub(super) fn columns(self) -> Vec<Column> {
        [
            only_if(self.has_labels(), LabelName::COLUMNS),
            only_if(self.by_feature, FeatureName::COLUMNS),
            only_if(self.has_regions(), RegionName::COLUMNS),
            only_if(self.each.is_some(), PartSize::COLUMNS),
        ]
        .concat()
    }

    /// `grids`, changed to keep the labels that these parts need. Fails if the flags contradict
    /// each other.
    pub(super) fn grid_options(self, grids: &GridOptions) -> Result<GridOptions> {
        if self.each.is_none() && self.min_cells > 0 {
            return Err(Error::usage("--min-cells leaves out small parts, so it needs --each"));
        }
        if self.by_feature && grids.within.is_empty() {
            return Err(Error::usage("--each feature needs the polygons of --within"));
        }
        let mut options = grids.clone();
        options.labels_features = self.by_feature;
        options.keeps_labels = self.has_labels();
        options.validate()?;
        Ok(options)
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
        if self.by_feature {
            out.put(label.map(|(feature, _)| FeatureName { feature }));
        }
        if self.has_regions() {
            out.put(region.map(|region| RegionName { region }));
        }
        if self.each.is_some() {
            out.put(PartSize { cells });
        }
    }

    /// The parts that get rows, or `None` without `--each`.
    #[inline]
    pub(super) fn parts_of<'g>(self, grid: &Grid<'g>) -> Result<Option<Parts<'g>>> {
        self.each.map(|each| regions::parts_of_at_least(grid, each, self.min_cells)).transpose()
    }

    /// Only the sizes and boxes of those parts, which take less memory than their cells.
    pub(super) fn extents_of(self, grid: &Grid<'_>) -> Result<Option<Extents>> {
        self.each.map(|each| regions::extents_of_at_least(grid, each, self.min_cells)).transpose()
    }
}

/// Writes the columns of a [`PartChoice`] for the parts of one grid.
pub(super) struct PartNames {
    part_choice: PartChoice,
    /// Each part's colour, if the labels have colours.
    colours: Vec<Option<[u8; 3]>>,
    /// The polygons of `--each feature` that hold no cell, and so get a row without being a part.
    /// Each comes with the number of parts before it.
    empty_features: Vec<(i64, usize)>,
}

impl PartNames {
    pub(super) fn new(part_choice: PartChoice, extents: &Extents, stored: &GridItem) -> Self {
        let labels: Vec<_> = extents.iter().map_while(|extent| extent.label).collect();
        let features = if part_choice.min_cells == 0 { stored.features as i64 } else { 0 };
        let if_empty = |feature| Some((feature, labels.binary_search(&feature).err()?));
        Self {
            part_choice,
            colours: labels.iter().map(|&label| stored.colour_of(label)).collect(),
            empty_features: (0..features).filter_map(if_empty).collect(),
        }
    }

    /// Merges the empty features (`Right`) into the parts' `entries` (`Left`), in order.
    pub(super) fn with_empty_features<T, I: Iterator<Item = T>>(
        &self,
        entries: I,
        part_of: fn(&T) -> usize,
    ) -> impl Iterator<Item = Either<T, i64>> + use<T, I> {
        let (mut entries, mut empty) =
            (entries.peekable(), self.empty_features.clone().into_iter().peekable());
        std::iter::from_fn(move || {
            // Peeking would start the next entry's search early, so it is avoided where possible.
            let Some(&(_, before)) = empty.peek() else { return entries.next().map(Either::Left) };
            let entry = entries.next_if(|entry| part_of(entry) < before).map(Either::Left);
            entry.or_else(|| empty.next().map(|(feature, _)| Either::Right(feature)))
        })
    }

    pub(super) fn put_empty_feature(&self, feature: i64, out: &mut Rows) {
        self.part_choice.put(Some((feature, None)), None, 0, out);
    }

    /// Writes the columns for the part with this index and extent. `None` is a grid without parts.
    pub(super) fn put(&self, part: Option<(usize, Extent)>, out: &mut Rows) {
        let label = part.and_then(|(index, extent)| Some((extent.label?, self.colours[index])));
        let extent = part.map(|(_, extent)| extent);
        self.part_choice.put(
            label,
            extent.and_then(|it| it.region),
            extent.map_or(0, |it| it.cells),
            out,
        );
    }
}
