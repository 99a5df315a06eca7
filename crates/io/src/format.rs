//! A format's description. The walk, the scheduler, the guard against overwriting and the resume
//! journal know nothing else of a format.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::bytes::Input;

/// What the formats of every kind of item have in common.
pub struct About {
    /// What `--from` calls it.
    pub name: &'static str,
    /// In lower case. A walk takes files with these as they are.
    pub extensions: &'static [&'static str],
    /// Extensions that other programs use too, so that a walk looks inside first.
    pub(crate) shared_extensions: &'static [&'static str],
    /// Whether a file's size says little of the work in it.
    pub(crate) compressed: bool,
    pub(crate) side_files: SideFiles,
    /// A folder that holds a file with one of these names is one input of this format. Its reader
    /// is given that file, and the rest of the folder as side files.
    pub(crate) folder_markers: &'static [&'static str],
}

/// The other files that a file's meaning depends on. Its reader opens them with
/// [`Input::open_side`].
#[derive(Clone, Copy)]
pub(crate) enum SideFiles {
    None,
    /// The names that they may have, given the file's own. Those that exist count.
    Beside(fn(&Path) -> Vec<PathBuf>),
    /// The files that a small file refers to, if it is of this format.
    ReferredTo(fn(&Input) -> Vec<PathBuf>),
    /// The files that a file of any size is made of. They are inputs in their own right too.
    MadeOf(fn(&Input) -> Vec<PathBuf>),
}

impl About {
    /// A format that is stored plainly in one file, for others to start from.
    pub const fn new(name: &'static str, extensions: &'static [&'static str]) -> Self {
        Self {
            name,
            extensions,
            shared_extensions: &[],
            compressed: false,
            side_files: SideFiles::None,
            folder_markers: &[],
        }
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.contains(&extension) || self.shared_extensions.contains(&extension)
    }
}

/// The error of a file that ends before its first item.
pub fn no_item() -> Error {
    Error::malformed("the file holds no item")
}
