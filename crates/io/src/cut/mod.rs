//! Cutting windows out of images: which image belongs to a mask, where a mask's cells lie in it,
//! and the files that hold a window.

mod alignment;
mod pairing;
mod patch;
mod source;
mod thumbnail;
mod write;

pub use alignment::{Alignment, GridFootprint};
pub use pairing::Sources;
pub use patch::{VolumeAlignment, VolumeFootprint};
pub use source::{Frame, SourceFile, SourceKind, SourceVolume};
pub use thumbnail::thumbnail;
pub use write::{CUT_PROVENANCE, CutFolder};
