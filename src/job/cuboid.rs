//! The `box` table.

use gridmill_io::table::Schema;

use super::map::BoxSize;
use super::parts::{ChoosesParts, PartChoice};
use super::volume::{Asked, VolumeJob};
use super::{Describe, JobPlan, grid_job_options};
use crate::Result;

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill box organs.nii.gz --each label --world
  gridmill box nuclei.zarr --each region --min-cells 500 --cube
  gridmill box stack.tif --threshold 120 --fill-holes 30 --min-size 2x10x10um";

grid_job_options! {
    /// The options of [`Job::Box`](crate::batch::Job::Box).
    pub struct BoxOptions with [parts, cuts] {
        /// Take only boxes of as many slices as rows and columns.
        pub cube: bool => drawn(),
        /// Take only boxes of at least D slices, H rows and W columns, or lengths as in 5x20x20mm.
        pub min_size: Option<BoxSize> => takes("DxHxW").drawn(),
        /// Add the centre and the sizes in the file's own unit.
        pub world: bool,
    }
}

impl BoxOptions {
    fn job(&self) -> VolumeJob {
        let asked = Asked::Largest {
            is_cube: self.cube,
            least: self.min_size.unwrap_or(BoxSize::Cells([1; 3])),
        };
        VolumeJob { asked, part_choice: self.part_choice(), world: self.world }
    }
}

impl Describe for BoxOptions {
    fn plan(&self) -> Result<JobPlan> {
        self.job().plan(&self.grids)
    }

    fn widest_schema(&self) -> Schema {
        VolumeJob { part_choice: PartChoice::WIDEST, world: true, ..self.job() }.schema()
    }
}
