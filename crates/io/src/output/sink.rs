//! The last step of an output's bytes, after any compression.

use std::fs::File;
use std::io::{self, Write};

use super::earlier::Unsigned;
use super::early_sync::EarlySync;

pub(super) struct Sink {
    pub(super) file: File,
    /// Whether it is standard output on a terminal. Only `io::Stdout` turns UTF-8 into what a
    /// Windows console takes.
    pub(super) is_console: bool,
    /// For a file that the commit will sync.
    pub(super) early_sync: Option<EarlySync>,
    /// The earlier file, if the output may replace it only with the same bytes.
    pub(super) must_equal: Option<Unsigned>,
}

impl Sink {
    pub(super) fn new(file: File) -> Self {
        Self { file, is_console: false, early_sync: None, must_equal: None }
    }

    /// Call it after the last byte. Fails if `must_equal` is longer, or if a background sync
    /// failed.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        self.must_equal.as_mut().map(Unsigned::expect_end).transpose()?;
        self.must_equal = None;
        self.early_sync.as_mut().map_or(Ok(()), EarlySync::wait)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(earlier) = &mut self.must_equal {
            earlier.expect(bytes)?;
        }
        if self.is_console {
            io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())?;
        } else {
            self.file.write_all(bytes)?;
        }
        if let Some(sync) = &mut self.early_sync {
            sync.note_written(bytes.len(), &self.file)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
