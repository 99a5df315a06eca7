//! The grids and polygons that `--within` and `--exclude` name, each decoded once for a run.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gridmill_core::grid::SetRuns;

use super::overlay::Polygons;
use crate::bytes::Input;
use crate::find::Accepted;
use crate::grids::canvas::copy;
use crate::grids::{GridItem, GridOptions, PendingGrid};
use crate::outlines::PendingFeature;
use crate::support::control::FileProgress;
use crate::support::own_threads::on_own_threads;
use crate::{Error, Result};
use crate::{Inputs, Io, OpenFile, OutlineFile, no_item};

pub(super) enum Other {
    Grid(Box<GridItem>),
    /// They become cells anew for each grid, whose map they are converted to.
    Polygons(Polygons),
}

type Decoded = HashMap<PathBuf, Result<Arc<Other>>>;

/// Clones share what has been decoded.
#[derive(Clone, Default)]
pub struct OtherGrids(Arc<Mutex<Decoded>>);

impl OtherGrids {
    fn decoded(&self) -> MutexGuard<'_, Decoded> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(in crate::grids) fn forget(&self) {
        self.decoded().clear();
    }

    /// What `path` holds. The first file to ask has it decoded, and the others wait for that.
    pub(super) fn get(&self, path: &Path, asking: &Input) -> Result<Arc<Other>> {
        let load = || on_own_threads(|| decode(path, asking))?.map(Arc::new);
        self.decoded().entry(path.to_owned()).or_insert_with(load).clone()
    }
}

impl fmt::Debug for OtherGrids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The file's polygons or its one grid, no longer tied to the file, which nothing watches from here on.
fn decode(path: &Path, asking: &Input) -> Result<Other> {
    let options = GridOptions::default();
    let accepted = Accepted::new(Some(&options), false, None)?.with_polygons();
    let control = asking.control();
    let inputs = Inputs { io: Io::Read, control: control.clone(), ..Inputs::new([path]) };
    let several = || Error::usage("one file that holds one grid or polygons is needed");
    let listing = inputs.list(accepted)?;
    let [entry] = &listing.entries[..] else { return Err(several()) };
    let file = match entry.open(accepted, inputs.io, FileProgress::new(control, 0))? {
        Some(OpenFile::Grids(file)) => file,
        Some(OpenFile::Outlines(file)) => return read_polygons(&file).map(Other::Polygons),
        _ => return Err(several()),
    };
    let mut grids = file.grids(&options)?;
    let load = |grid: PendingGrid| (grid.load)().map_err(|error| file.input.explain(error));
    let mut item = load(grids.next().ok_or_else(no_item)?)?;
    if let Some(second) = grids.next() {
        return Err(load(second).err().unwrap_or_else(several));
    }
    // Only decoding makes runs, so those do not lie in the file.
    if !item.grid.source().set_runs(0..0, &mut SetRuns::default()) {
        item.grid = copy(asking, &item.grid)?;
    }
    file.input.verify()?;
    Ok(Other::Grid(Box::new(item)))
}

fn read_polygons(file: &OutlineFile) -> Result<Polygons> {
    let load = |(number, pending): (usize, PendingFeature)| {
        file.input.check()?;
        (pending.load)().map_err(|error| error.at(format_args!("feature {number}")))
    };
    let features: Result<Vec<_>> = file.features(&[])?.enumerate().map(load).collect();
    file.input.verify()?;
    features.map(Polygons::new)
}
