//! Cutting windows out of images: which image belongs to a mask, where a mask's cells lie in it,
//! and the files that hold a window.

mod alignment;
mod pairing;
mod patch;
mod source;
mod thumbnail;
mod write;

pub use alignment::{Alignment, MaskFrame};
pub use pairing::Sources;
pub use patch::{VolumeAlignment, VolumeFrame};
pub use source::{Frame, Layout, SourceFile, SourceVolume};
pub use thumbnail::thumbnail;
pub use write::{CUT_PROVENANCE, CutFolder};
