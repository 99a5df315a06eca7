//! Files and streams as random-access bytes, which is how formats read them and their side files.

mod file;

mod reader;
mod stream;
mod unpack;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use file::Io;

pub(crate) use reader::Reader;
pub(crate) use stream::MAX_STREAM_BYTES;
pub use stream::temporary_file;
pub use unpack::uncompressed_name;
pub(crate) use unpack::{has_compressed_name, zstd_decoder};

use crate::support::control::{Control, FileProgress};
use crate::{Error, Result};
use encoding_rs::Encoding;
use gridmill_core::grid::Grid;
use gridmill_core::support::storage::Storage;

/// How much of a file's opening a format may look at to recognise it.
pub(crate) const HEAD_BYTES: usize = 64 << 10;

/// The bytes of one file, with the name that they came under. Cloning is cheap.
#[derive(Clone)]
pub struct Input {
    name: Arc<Path>,
    storage: Arc<dyn Storage>,
    /// How it was read, and so how whatever comes out of it or with it is.
    io: Io,
    progress: Arc<FileProgress>,
    sides: Option<Arc<dyn SideFileSet>>,
    is_named: bool,
    bom: Option<&'static Encoding>,
    /// Whether its name ended in `.gz` before it was unpacked.
    pub(crate) was_gzip: bool,
}

/// The side files that were found with a file.
pub(crate) trait SideFileSet: Send + Sync {
    /// The file as it is stored. `None` if none has this path.
    fn open(&self, path: &Path, io: Io, control: &Control) -> Option<Result<Input>>;

    fn paths(&self, only_joined: bool) -> Vec<&Path>;
}

impl Input {
    fn new(
        name: Arc<Path>,
        storage: Arc<dyn Storage>,
        io: Io,
        progress: Arc<FileProgress>,
    ) -> Self {
        Self {
            name,
            storage,
            io,
            progress,
            sides: None,
            is_named: false,
            bom: None,
            was_gzip: false,
        }
    }

    pub fn from_bytes(name: impl AsRef<Path>, bytes: Vec<u8>) -> Self {
        Self::new(name.as_ref().into(), Arc::new(bytes), Io::Auto, Arc::default())
    }

    /// Adds what the listing knows of the file.
    pub(super) fn with_listing(self, is_named: bool, sides: Option<Arc<dyn SideFileSet>>) -> Self {
        Self { is_named, sides, ..self }
    }

    /// Whether the user named the file, rather than a walk finding it.
    pub(crate) fn is_named(&self) -> bool {
        self.is_named
    }

    /// The encoding that a byte-order mark named. The mark is gone, and the text is now UTF-8.
    pub(crate) fn bom(&self) -> Option<&'static Encoding> {
        self.bom
    }

    /// Whether any side file was found with it.
    pub(crate) fn has_sides(&self) -> bool {
        self.sides.is_some()
    }

    pub(super) fn with_progress(self, progress: Arc<FileProgress>) -> Self {
        Self { progress, ..self }
    }

    pub fn progress(&self) -> &FileProgress {
        &self.progress
    }

    pub fn control(&self) -> &Control {
        &self.progress.control
    }

    /// The path, less any suffix of a compression that has been undone.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The name's extension in lower case.
    pub fn extension(&self) -> String {
        extension(&self.name)
    }

    pub fn len(&self) -> usize {
        self.storage.len()
    }

    pub fn storage(&self) -> Arc<dyn Storage> {
        Arc::clone(&self.storage)
    }

    /// The part of `range` that exists, lent if possible. Keep ranges to a few MiB.
    pub fn bytes(&self, range: Range<usize>) -> Cow<'_, [u8]> {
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
    pub fn reader(&self) -> Reader {
        Reader::new(self.storage(), self.control().clone())
    }

    /// Fails if the file has failed or the run was cancelled. Cheap enough for a long loop.
    pub fn check(&self) -> Result<()> {
        if self.storage.stopped() || self.control().cancelled() { self.verify() } else { Ok(()) }
    }

    /// The grid, on which solvers return early once the run is cancelled.
    pub fn stoppable(&self, grid: Grid<'static>) -> Grid<'static> {
        let control = self.control().clone();
        grid.stop_when(move || control.cancelled())
    }

    /// The error to report in place of a reader's: if the file changed, that is the cause.
    pub fn explain(&self, error: Error) -> Error {
        self.verify().err().unwrap_or(error)
    }

    /// Opens one of the file's side files, if that exists. See `SideFiles`.
    pub(crate) fn open_side(&self, path: &Path) -> Option<Result<Self>> {
        let stored = self.open_side_as_stored(path)?;
        Some(stored.and_then(|stored| {
            let Self { is_named, sides, .. } = stored.clone();
            Ok(stored.unwrapped(&|_| Ok(()))?.with_listing(is_named, sides))
        }))
    }

    /// The same, with nothing read into how it opens: for chunks of bare cells.
    pub fn open_side_as_stored(&self, path: &Path) -> Option<Result<Self>> {
        self.sides.as_ref()?.open(path, self.io, self.control())
    }

    /// The paths that `open_side` takes. For a folder that is one item, these are all its files.
    pub fn side_files(&self) -> Vec<&Path> {
        self.sides.as_ref().map_or_else(Vec::new, |sides| sides.paths(false))
    }

    /// Those of them that are further inputs, which `Listing::join` made one with this file.
    pub fn joined_files(&self) -> Vec<&Path> {
        self.sides.as_ref().map_or_else(Vec::new, |sides| sides.paths(true))
    }

    /// Fails if what was read so far cannot be trusted.
    pub fn verify(&self) -> Result<()> {
        self.control().check()?;
        self.storage.verify()
    }
}

/// A file's extension in lower case.
pub fn extension(path: &Path) -> String {
    String::from_utf8_lossy(extension_bytes(path)).to_ascii_lowercase()
}

fn is_separator(byte: u8) -> bool {
    byte == b'/' || byte == std::path::MAIN_SEPARATOR as u8
}

/// The last part of a path. It is asked for several times for each file, and `Path::file_name`,
/// which parses components, showed in the profile of small ones.
pub(crate) fn file_name_bytes(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.rsplit(|&byte| is_separator(byte)).next().unwrap_or_default()
}

/// A file's extension as it is written, or nothing.
pub(crate) fn extension_bytes(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_encoded_bytes();

    match bytes.iter().rposition(|&byte| byte == b'.' || is_separator(byte)) {
        Some(dot @ 1..) if bytes[dot] == b'.' && !is_separator(bytes[dot - 1]) => &bytes[dot + 1..],
        _ => &[],
    }
}
