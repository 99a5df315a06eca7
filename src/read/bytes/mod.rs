//! Files and streams as random-access bytes. Formats see nothing else of the system.

mod file;
mod mapping;
#[cfg(target_os = "linux")]
mod prefetch;
mod reader;
mod stream;

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use file::Io;
pub(crate) use file::Stamp;
pub(crate) use reader::Reader;
pub(crate) use stream::{MAX_STREAM_BYTES, temporary_file};

use crate::Result;
use crate::support::control::Control;
use crate::support::storage::Storage;

/// How much of a file's opening a format may look at to recognise it.
pub(crate) const HEAD_BYTES: usize = 64 << 10;

/// The bytes of one file, with the name that they came under. Cloning is cheap.
#[derive(Clone)]
pub(crate) struct Input {
    name: PathBuf,
    storage: Arc<dyn Storage>,
    control: Control,
}

impl Input {
    #[cfg(any(test, fuzzing))]
    pub(crate) fn from_bytes(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), storage: Arc::new(bytes), control: Control::default() }
    }

    /// The path, less any `.gz` or `.zst` that has been undone.
    pub(crate) fn name(&self) -> &Path {
        &self.name
    }

    /// The name's extension in lower case.
    pub(crate) fn extension(&self) -> String {
        extension(&self.name)
    }

    pub(crate) fn len(&self) -> usize {
        self.storage.len()
    }

    pub(crate) fn storage(&self) -> Arc<dyn Storage> {
        Arc::clone(&self.storage)
    }

    /// The part of `range` that exists, lent if possible. Keep ranges to a few MiB.
    pub(crate) fn bytes(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        let range = range.start.min(self.len())..range.end.min(self.len());
        self.storage.lend(range.clone()).map(Cow::Borrowed).unwrap_or_else(|| {
            let mut copy = vec![0; range.len()];
            self.storage.read(range.start, &mut copy);
            Cow::Owned(copy)
        })
    }

    pub(crate) fn head(&self) -> Cow<'_, [u8]> {
        self.bytes(0..HEAD_BYTES)
    }

    /// A buffered, seekable reader from the start.
    pub(crate) fn reader(&self) -> Reader {
        Reader::new(self.storage(), self.control.clone())
    }

    /// Fails if the file has failed or the run was cancelled. Cheap enough for a long loop.
    pub(crate) fn check(&self) -> Result<()> {
        if self.storage.stopped() || self.control.cancelled() { self.verify() } else { Ok(()) }
    }

    pub(crate) fn cancel_flag(&self) -> &AtomicBool {
        self.control.cancel_flag()
    }

    /// Opens one of the file's side files, if that exists. See `SideFiles`.
    pub(crate) fn open_side(&self, path: &Path) -> Option<Result<Self>> {
        path.exists().then(|| self.open_related(path))
    }

    /// Fails if what was read so far cannot be trusted.
    pub(crate) fn verify(&self) -> Result<()> {
        self.control.check()?;
        self.storage.verify()
    }
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The path without a final `.gz` or `.zst`.
pub(crate) fn uncompressed_name(path: &Path) -> Cow<'_, Path> {
    match path.extension() {
        Some(end) if end.eq_ignore_ascii_case("gz") || end.eq_ignore_ascii_case("zst") => {
            Cow::Owned(path.with_extension(""))
        }
        _ => Cow::Borrowed(path),
    }
}
