//! What a format says of itself. The walk, the scheduler, the guard against overwriting and the
//! resume journal know formats by this alone.

use std::path::{Path, PathBuf};

use super::bytes::Input;

/// What a grid format and a game format have in common.
pub(crate) struct About {
    /// What `--from` calls it.
    pub(crate) name: &'static str,
    /// In lower case. A walk takes files with these as they are.
    pub(crate) extensions: &'static [&'static str],
    /// Extensions that other programs use too, so that a walk looks inside first.
    pub(crate) shared_extensions: &'static [&'static str],
    /// Whether a file's size says little of the work in it.
    pub(crate) compressed: bool,
    pub(crate) side_files: SideFiles,
    /// The last [`REVISION`] in which some sound file of this format began to give other rows.
    pub(crate) revised: u32,
}

/// Counts the releases that corrected answers, so that `--resume` keeps no row from before one.
pub(crate) const REVISION: u32 = 2;

/// The other files that a file's meaning depends on. Its reader opens them with
/// [`Input::open_side`].
#[derive(Clone, Copy)]
pub(crate) enum SideFiles {
    None,
    /// The names that they may have, given the file's own. Those that exist count.
    Beside(fn(&Path) -> Vec<PathBuf>),
    /// The files that a small file refers to, if it is of this format.
    ReferredTo(fn(&Input) -> Vec<PathBuf>),
}

impl About {
    /// A format that is stored plainly in one file, for others to start from.
    pub(crate) const fn new(name: &'static str, extensions: &'static [&'static str]) -> Self {
        Self {
            name,
            extensions,
            shared_extensions: &[],
            compressed: false,
            side_files: SideFiles::None,
            revised: 1,
        }
    }

    pub(crate) fn has_extension(&self, extension: &str) -> bool {
        self.extensions.contains(&extension) || self.shared_extensions.contains(&extension)
    }
}
