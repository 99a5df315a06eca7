//! Syncing a large output in the background while it grows, so that the commit has little left to
//! wait for.

use std::fs::File;
use std::io;
use std::thread::{Builder, JoinHandle};

/// The bytes between two syncs. A disk writes them in a few milliseconds.
const STEP_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct EarlySync {
    unsynced_bytes: usize,
    running: Option<JoinHandle<io::Result<()>>>,
}

impl EarlySync {
    pub(super) fn note_written(&mut self, bytes: usize, file: &File) -> io::Result<()> {
        self.unsynced_bytes += bytes;
        if self.unsynced_bytes < STEP_BYTES
            || self.running.as_ref().is_some_and(|it| !it.is_finished())
        {
            return Ok(());
        }
        self.wait()?;
        self.unsynced_bytes = 0;
        // If no descriptor or thread can be had, the commit does the syncing instead.
        let started =
            file.try_clone().and_then(|file| Builder::new().spawn(move || file.sync_data()));
        self.running = started.ok();
        Ok(())
    }

    /// Waits for the running sync. The system reports a failed write only once, so no sync's result
    /// may be dropped.
    pub(super) fn wait(&mut self) -> io::Result<()> {
        self.running.take().map_or(Ok(()), |thread| thread.join().expect("a sync does not panic"))
    }
}

// A pipe is a file that cannot be synced only on Unix.
#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_sync_that_fails_in_the_background_is_reported() {
        let unsyncable = crate::os::duplicate(io::pipe().unwrap().1).unwrap();
        let mut sync = EarlySync::default();
        sync.note_written(STEP_BYTES - 1, &unsyncable).and_then(|()| sync.wait()).unwrap();
        sync.note_written(1, &unsyncable).and_then(|()| sync.wait()).unwrap_err();
    }
}
