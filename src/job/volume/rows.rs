//! The columns of the tables on volumes.

use std::sync::Arc;

use gridmill_core::volume::Cuboid;
use gridmill_io::bytes::Input;
use gridmill_io::grids::{PendingVolume, VolumeItem, VoxelPlace};
use gridmill_io::table::{Column, Fields, Rows, Schema, Word, columns};

use super::question::{Asked, VolumeJob, VolumeRow};
use crate::job::listing::Lister;
use crate::job::parts::PartChoice;
use crate::job::places::{Among, Count, Places, SetCells};
use crate::job::rounds::Solvers;
use crate::job::{ItemName, MoreRows, item_schema, only_if};
use crate::{Error, Result};

columns! {
    struct Sizes {
        slices: usize,
        rows: usize,
        cols: usize,
        depth: usize,
        height: usize,
        width: usize,
    }

    struct Cells {
        volume: u64,
    }

    struct Corner {
        front: usize,
        top: usize,
        left: usize,
    }

    struct InSpace {
        centre_x: f64,
        centre_y: f64,
        centre_z: f64,
        map_depth: f64,
        map_height: f64,
        map_width: f64,
        map_volume: f64,
        unit: Option<Word>,
    }
}

impl InSpace {
    fn of(found: Cuboid, place: VoxelPlace) -> Self {
        let [centre_x, centre_y, centre_z] = place.centre(found);
        let [map_depth, map_height, map_width] =
            [0, 1, 2].map(|axis| found.size()[axis] as f64 * place.cell_size()[axis]);
        let (map_volume, unit) =
            (found.volume() as f64 * place.cell_volume(), place.unit().map(Word));
        Self { centre_x, centre_y, centre_z, map_depth, map_height, map_width, map_volume, unit }
    }
}

impl VolumeJob {
    pub(in crate::job) fn schema(&self) -> Schema {
        let (found, answer): (&[&[Column]], _) = match self.asked {
            Asked::Largest { .. } => (&[Cells::COLUMNS, Corner::COLUMNS], "volume"),
            Asked::Fit { places: Places::Count, .. } => (&[Count::COLUMNS], "places"),
            Asked::Fit { share: None, among: Among::All | Among::Packed, .. } => {
                (&[Corner::COLUMNS], "places")
            }
            Asked::Fit { .. } => (&[Corner::COLUMNS, SetCells::COLUMNS], "places"),
        };
        let own = [
            Sizes::COLUMNS,
            &found.concat(),
            only_if(self.world, InSpace::COLUMNS),
            &self.part_choice.columns(),
        ];
        item_schema(&own, Some(answer))
    }
}

/// A job on volumes, with any step that follows it.
pub(crate) trait AnswersVolumes: Send + Sync {
    /// Writes a volume's first row, and returns what writes the others.
    fn answer(&self, stored: &VolumeItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>>;
}

impl AnswersVolumes for VolumeJob {
    fn answer(&self, stored: &VolumeItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        if self.world && stored.place.is_none() {
            return Err(Error::usage(
                "--world needs the size of a cell, and the file does not give it",
            ));
        }
        let window = match self.asked {
            Asked::Fit { size, .. } => size.in_cells(stored.place.as_ref())?,
            Asked::Largest { .. } => [0; 3],
        };
        let mut rows = self.rows(stored, ItemName { label: out.label(), item })?;
        let first = rows.next().expect("a volume has a row");
        VolumeLister { job: *self, stored: stored.clone(), window, item }.list(first, rows, out)
    }
}

/// Every column that the rows of `fit` in volumes can have.
pub(in crate::job) fn widest_fit_schema() -> Schema {
    let found = [Corner::COLUMNS, SetCells::COLUMNS, Count::COLUMNS].concat();
    item_schema(
        &[Sizes::COLUMNS, &found, InSpace::COLUMNS, &PartChoice::WIDEST.columns()],
        Some("places"),
    )
}

impl Solvers for Vec<Arc<dyn AnswersVolumes>> {
    type Pending = PendingVolume;
    type Item = VolumeItem;

    fn cells(volume: &PendingVolume) -> u64 {
        volume.cells
    }

    fn load(&self, volume: PendingVolume, _: &Input) -> Result<VolumeItem> {
        (volume.load)()
    }

    fn answer(
        &self,
        job: usize,
        stored: &VolumeItem,
        item: u64,
        out: &mut Rows,
    ) -> Result<Option<MoreRows>> {
        stored.warnings.iter().for_each(|warning| out.warn(warning));
        self[job].answer(stored, item, out)
    }
}

struct VolumeLister {
    job: VolumeJob,
    stored: VolumeItem,
    /// The size to show in a row without a box: that of `fit`'s window, or zero.
    window: [usize; 3],
    item: u64,
}

impl Lister for VolumeLister {
    type RowData = Result<VolumeRow>;

    fn write(&self, row: &Self::RowData, out: &mut Rows) -> Result<()> {
        let VolumeRow { part, found, count } = row.clone()?;
        let ([slices, rows, cols], [depth, height, width]) =
            (self.stored.cells.shape(), found.map_or(self.window, Cuboid::size));
        let corner =
            found.map(|found| Corner { front: found.front, top: found.top, left: found.left });
        out.begin(self.item).put(Sizes { slices, rows, cols, depth, height, width });
        match self.job.asked {
            Asked::Largest { .. } => {
                out.put(Cells { volume: found.map_or(0, Cuboid::volume) }).put(corner)
            }
            Asked::Fit { places: Places::Count, .. } => out.put(Count { places: count }),
            Asked::Fit { share: None, among: Among::All | Among::Packed, .. } => out.put(corner),
            Asked::Fit { .. } => out.put(corner).put(found.map(|_| SetCells { set: count })),
        };
        if self.job.world {
            out.put(found.zip(self.stored.place).map(|(found, place)| InSpace::of(found, place)));
        }
        let part = part.unwrap_or_default();
        let label = part.label.map(|label| (label, self.stored.colour_of(label)));
        self.job.part_choice.put(label, part.region, part.cells, out);
        out.end();
        Ok(())
    }

    fn progress(&self, row: &Self::RowData) -> f64 {
        let found = row
            .as_ref()
            .ok()
            .and_then(|row| row.found)
            .filter(|_| self.job.part_choice.each.is_none());
        found.map_or(0.0, |found| found.front as f64 / self.stored.cells.shape()[0] as f64)
    }
}
