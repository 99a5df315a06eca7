//! The volumes of files, as the library gives them.

use std::path::Path;
use std::sync::Arc;

use gridmill_core::volume::Volume;

use crate::Result;
use crate::bytes::Input;
use crate::grids::{PendingVolume, VolumeItem, VoxelPlace};

/// One volume of a file, wholly decoded.
pub struct VolumeRecord {
    path: Arc<Path>,
    item: u64,
    input: Input,
    #[doc(hidden)]
    pub stored: VolumeItem,
}

impl VolumeRecord {
    pub(crate) fn load(
        path: &Arc<Path>,
        item: u64,
        volume: PendingVolume,
        input: &Input,
    ) -> Result<Self> {
        let stored = (volume.load)();
        let stored = input.verify().and(stored).map_err(|error| error.in_item(path, item))?;
        Ok(Self { path: Arc::clone(path), item, input: input.clone(), stored })
    }

    /// Its file, or folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its number in the file, from 0.
    pub fn item(&self) -> u64 {
        self.item
    }

    /// Its set cells.
    pub fn volume(&self) -> Result<Volume> {
        self.stored.cells.volume(None)
    }

    /// Each label with its cells, in the order of their values. There are none unless the options
    /// keep labels.
    pub fn labels(&self) -> impl Iterator<Item = Result<(i64, Volume)>> {
        let labels = self.stored.cells.labels().unwrap_or_default();
        labels.into_iter().map(|label| Ok((label, self.stored.cells.volume(Some(label))?)))
    }

    /// Where it lies, if its file says.
    pub fn place(&self) -> Option<&VoxelPlace> {
        self.stored.place.as_ref()
    }

    /// What is doubtful about it.
    pub fn warnings(&self) -> &[String] {
        &self.stored.warnings
    }

    /// Fails if the reading was cancelled, since solvers then return early.
    pub fn verify(&self) -> Result<()> {
        self.input.control().check()
    }
}
