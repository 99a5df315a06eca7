//! A file's images as volumes: which slices belong together, their cells and their samples.

mod cells;
mod slices;

pub use cells::{PendingVolume, PendingVolumes, VolumeItem, pending};
pub use slices::VolumeSlices;
