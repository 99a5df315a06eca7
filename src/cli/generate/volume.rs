//! `gridmill gen volume`.

use gridmill_core::support::choice::Choice;
use gridmill_core::support::limits::check_shape;

use super::files::FileArgs;
use crate::batch::{BoxSize, Control};
use crate::cli::Status;
use crate::cli::command::{Command, Run};
use crate::cli::convert::Target;
use crate::generate::items::Items;
use crate::generate::volume::{VolumePattern, VolumeRecipe};
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  gridmill gen volume --size 64x256x256 --files 20 -o volumes
  gridmill gen volume --pattern blobs --size 300x512x512 -o organs.tif";

pub(super) fn command() -> Command {
    Command::new("volume", "Volumes for box, one to a file", EXAMPLES, Args::default())
}

gridmill_io::values! {
    VolumePattern: by choice "";
}

gridmill_io::options! {
    struct Args {
        /// What the volume looks like; only planted fixes the answer.
        pattern: VolumePattern = VolumePattern::Planted => takes("PATTERN"),
        /// Slices, rows and columns, or one number for all.
        size: BoxSize = BoxSize::Cells([128; 3]) => takes("DxHxW"),
        /// The share of set cells in noise, from 0 to 1.
        density: f64 = 0.99 => takes("P"),
        files: FileArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        let Self { pattern, density, ref files, .. } = *self;
        let BoxSize::Cells(shape @ [slices @ (1..), rows @ (1..), cols @ (1..)]) = self.size else {
            return Err(Error::usage("--size needs three whole numbers of cells, each 1 or more"));
        };
        let checked = check_shape(slices.saturating_mul(rows) as u64, cols as u64);
        checked.map_err(|error| Error::usage(error).at("--size"))?;
        super::check_density(density)?;
        if files.count.get() > 1 {
            return Err(Error::usage("--count: a file holds one volume; --files makes more"));
        }
        // An array of few columns could be taken for the bands of an image.
        let target = files.target(Target::Tif)?;
        let encoding = target.for_grids()?;
        encoding.check_count(slices as u64)?;
        let recipe = VolumeRecipe { pattern, shape, density, seed: 0 };
        files.write(Items::Volumes { recipe, encoding }, &pattern.word(), target, control)
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        flag != "to" || ["pbm", "npy", "txt", "tif"].contains(&word)
    }
}
