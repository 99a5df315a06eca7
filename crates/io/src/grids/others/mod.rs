//! The grids and polygons that `--within` and `--exclude` name, each decoded once for a run.

mod coverage;
mod labelled_runs;
mod overlay;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gridmill_core::grid::SetRuns;

pub(super) use coverage::Coverage;
pub(super) use overlay::Frame;
use overlay::Polygons;
pub use overlay::cells_meeting;

use super::canvas::copy;
use super::item::{GridItem, GridItems, PendingGrid};
use crate::bytes::Input;
use crate::format::no_item;
use crate::outlines::Feature;
use crate::support::own_threads::on_own_threads;
use crate::{Error, Result};

/// Reads the file at a path, for the file that asks for it.
pub(crate) type ReadOther = fn(&Path, &Input) -> Result<Other>;

pub(crate) enum Other {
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
    pub(in crate::grids) fn get(
        &self,
        path: &Path,
        asking: &Input,
        read: ReadOther,
    ) -> Result<Arc<Other>> {
        let load = || on_own_threads(|| read(path, asking))?.map(Arc::new);
        self.decoded().entry(path.to_owned()).or_insert_with(load).clone()
    }
}

impl fmt::Debug for OtherGrids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Other {
    /// The one grid of `file`. It is copied out of the file, which nothing checks for changes
    /// later.
    pub(crate) fn of_grids(mut grids: GridItems, file: &Input, asking: &Input) -> Result<Self> {
        let load = |grid: PendingGrid| (grid.load)().map_err(|error| file.explain(error));
        let mut item = load(grids.next().ok_or_else(no_item)?)?;
        if let Some(second) = grids.next() {
            load(second)?;
            return Err(Error::usage("one file that holds one grid or polygons is needed"));
        }
        // A grid of runs was decoded into memory already, and needs no copy.
        if !item.grid.source().set_runs(0..0, &mut SetRuns::default()) {
            item.grid = copy(asking, &item.grid)?;
        }
        file.verify()?;
        Ok(Self::Grid(Box::new(item)))
    }

    pub(crate) fn of_features(features: Vec<Feature>) -> Self {
        Self::Polygons(Polygons::new(features))
    }
}
