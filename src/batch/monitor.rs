//! How a caller follows a run, and what it learns at the end.

use gridmill_io::table::Notice;

/// Hears from a run, on the thread that started it. `()` ignores everything.
pub trait Monitor {
    /// Tells the columns before the first row of [`Batch::for_each_row`](super::Batch::for_each_row).
    fn columns(&mut self, _columns: &[gridmill_io::table::Column]) {}

    /// An error or a warning.
    fn notice(&mut self, _notice: &Notice) {}

    /// Called at the end for each extension, in lower case and perhaps empty, of which a walk left
    /// files out.
    fn skipped(&mut self, _extension: &str, _files: u64) {}

    /// Called at least ten times a second while files are being solved.
    fn tick(&mut self) {}

    /// Called before rows are written, in case they share a screen with the progress.
    fn writing(&mut self) {}
}

impl Monitor for () {}

/// What a finished run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Files that gave items.
    pub files: u64,
    /// Those of them whose rows came from an earlier run.
    pub resumed: u64,
    /// Files that a walk left out.
    pub skipped: u64,
    /// The size of the files that gave items.
    pub bytes: u64,
    /// Grids or games, failed ones too.
    pub items: u64,
    /// Items that got an error row.
    pub failed: u64,
    /// Games whose record disagrees with their replay, when that is checked.
    pub disagreements: u64,
    /// The threads that were used.
    pub threads: usize,
}
