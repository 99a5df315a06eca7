//! `gridmill gen polygons`.

use gridmill_core::support::choice::Choice;

use super::files::FileArgs;
use crate::batch::Control;
use crate::cli::Status;
use crate::cli::command::{Command, Run};
use crate::generate::items::Items;
use crate::generate::polygons::PolygonKind;
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  gridmill gen polygons --count 1000 -o shapes.geojson
  gridmill gen polygons --kind disc --points 100000 -o disc.geojson
  gridmill gen polygons --kind parcel --count 10000 --files 100 -o parcels";

const MOST_POINTS: usize = 1_000_000;

pub(super) fn command() -> Command {
    let about = "Polygons for square, rect and circle, as GeoJSON";
    Command::new("polygons", about, EXAMPLES, Args::default())
}

gridmill_io::values! {
    PolygonKind: by choice "";
}

gridmill_io::options! {
    struct Args {
        /// What the polygons look like.
        kind: PolygonKind = PolygonKind::Mixed => takes("KIND"),
        /// The points of a disc or a parcel.
        points: usize = 32 => takes("N"),
        files: FileArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        let Self { kind, points, ref files } = *self;
        if !(4..=MOST_POINTS).contains(&points) {
            return Err(Error::usage(format!("--points {points} is not from 4 to {MOST_POINTS}")));
        }
        files.write_geojson(Items::Polygons { kind, points }, &kind.word(), control)
    }

    fn offers(&self, flag: &str, _: &str) -> bool {
        flag != "to"
    }
}
