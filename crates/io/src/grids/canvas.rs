//! Where decoded cells go: memory while they are few, then a temporary file.

use std::fs::File;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use gridmill_core::grid::{Grid, Packed};
use gridmill_core::support::limits::check_shape;
use gridmill_core::support::parallel::in_order;
use gridmill_core::support::storage::{Storage, sized};

use crate::bytes::{Input, temporary_file};
use crate::os;
use crate::{Error, ErrorKind, Result};

/// Packed bytes of one grid that stay in memory.
const IN_MEMORY_BYTES: usize = 8 << 20;
/// Packed bytes of one decoded grid or stack.
const MAX_DECODED_BYTES: u64 = 32 << 30;
/// Bytes of one row of an image as it is stored, before packing.
pub(crate) const MAX_ROW_BYTES: u64 = 16 << 20;
/// Rows are collected up to this size before they are written.
const FLUSH_BYTES: usize = 512 << 10;

/// Checks the shape of a grid that has to be decoded before it can be solved.
pub(super) fn check_decoded(rows: u64, cols: u64) -> Result<(usize, usize)> {
    let shape = check_shape(rows, cols)?;
    if rows * cols.div_ceil(8) > MAX_DECODED_BYTES {
        let gib = MAX_DECODED_BYTES >> 30;
        return Err(Error::limit(format!(
            "a grid of {rows}x{cols} is past the limit of {gib} GiB decoded, at one bit a cell"
        )));
    }
    Ok(shape)
}

/// Checks the size of the buffer that one stored row needs.
pub(super) fn check_row(bytes: u64) -> Result<usize> {
    if bytes > MAX_ROW_BYTES {
        let mib = MAX_ROW_BYTES >> 20;
        return Err(Error::limit(format!("a row of {bytes} bytes is past the limit of {mib} MiB")));
    }
    Ok(bytes as usize)
}

/// Runs numbered tasks in parallel, each with a reused buffer, moving forwards through the file.
/// The error is that of the lowest task that fails, whatever the number of threads.
pub(super) fn try_in_order(
    input: &Input,
    count: usize,
    task: impl Fn(usize, &mut Vec<u8>) -> Result<()> + Sync,
) -> Result<()> {
    try_in_order_with(input, count, Vec::new, task)
}

/// The same, with any state for each worker.
pub(super) fn try_in_order_with<S: Send>(
    input: &Input,
    count: usize,
    init: impl Fn() -> S + Sync,
    task: impl Fn(usize, &mut S) -> Result<()> + Sync,
) -> Result<()> {
    let failed = AtomicUsize::new(usize::MAX);
    let workers = in_order(
        count,
        || (init(), None),
        |(state, error), index| {
            if index > failed.load(Relaxed) {
                return false;
            }
            let done = input.check().and_then(|()| task(index, state));
            *error = done.err().map(|error| (index, error));
            if error.is_some() {
                failed.fetch_min(index, Relaxed);
            }
            error.is_none()
        },
    );
    let errors = workers.into_iter().filter_map(|(_, error)| error);
    errors.min_by_key(|(index, _)| *index).map_or(Ok(()), |(_, error)| Err(error))
}

/// The cells of a grid, without labels, in storage of their own.
pub(super) fn copy(input: &Input, grid: &Grid<'_>) -> Result<Grid<'static>> {
    check_decoded(grid.rows() as u64, grid.cols() as u64)?;
    let canvas = Canvas::default();
    let pieces = grid.pieces(FLUSH_BYTES);
    try_in_order(input, pieces.len(), |index, buffer| {
        let (rows, bytes) = pieces.get(index);
        let offset = rows.start * grid.row_bytes() + bytes.start;
        let cells = sized(buffer, rows.len() * bytes.len());
        grid.source().fill(rows, bytes, cells);
        canvas.write(offset, cells)
    })?;
    if grid.stopped() {
        return Err(input.explain(Error::new(ErrorKind::Io, "the cells could not be read")));
    }
    canvas.into_grid(input, grid.rows(), grid.cols())
}

/// Bytes that any thread may write anywhere. It grows as they do, so a header that lies about
/// its size costs nothing. What was never written is zero.
#[derive(Default)]
pub(super) struct Canvas {
    memory: Mutex<Vec<u8>>,
    file: OnceLock<File>,
}

impl Canvas {
    /// Writing a place again may only add set bits.
    pub(super) fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let end = offset + bytes.len();
        if let Some(file) =
            self.file_for(end, |memory| memory[offset..end].copy_from_slice(bytes))?
        {
            // Empty stretches, which many masks have, become holes in the file.
            if bytes.chunks(256).any(|part| part.iter().fold(0, |any, byte| any | byte) != 0) {
                os::write_all_at(file, bytes, offset as u64).map_err(in_tmpdir)?;
            }
        }
        Ok(())
    }

    /// Reads back what has been written.
    pub(super) fn read(&self, offset: usize, out: &mut [u8]) -> Result<()> {
        let end = offset + out.len();
        if let Some(file) =
            self.file_for(end, |memory| out.copy_from_slice(&memory[offset..end]))?
        {
            let stored = file.metadata().map_err(in_tmpdir)?.len() as usize;
            let (stored, beyond) = out.split_at_mut(stored.clamp(offset, end) - offset);
            os::read_exact_at(file, stored, offset as u64).map_err(in_tmpdir)?;
            beyond.fill(0);
        }
        Ok(())
    }

    /// Runs `in_memory` if the first `end` bytes can be there, and else returns the file.
    fn file_for(&self, end: usize, in_memory: impl FnOnce(&mut [u8])) -> Result<Option<&File>> {
        if end as u64 > MAX_DECODED_BYTES {
            let gib = MAX_DECODED_BYTES >> 30;
            return Err(Error::limit(format!("the decoded cells are past the limit of {gib} GiB")));
        }
        let mut memory = self.memory.lock().expect("no writer panics");
        if self.file.get().is_none() && end > IN_MEMORY_BYTES {
            let file = temporary_file()?;
            os::write_all_at(&file, &std::mem::take(&mut *memory), 0).map_err(in_tmpdir)?;
            self.file.get_or_init(|| file);
        }
        if self.file.get().is_none() {
            let len = memory.len().max(end);
            memory.resize(len, 0);
            in_memory(&mut memory);
        }
        Ok(self.file.get())
    }

    /// Writes rows one after another from `offset`.
    pub(super) fn rows_from(&self, offset: usize) -> RowWriter<'_> {
        RowWriter { canvas: self, offset, pending: Vec::new() }
    }

    /// The first `len` bytes, for reading.
    pub(super) fn finish(self, input: &Input, len: usize) -> Result<Arc<dyn Storage>> {
        self.file_for(len, |_| ())?;
        let Some(file) = self.file.into_inner() else {
            return Ok(Arc::new(self.memory.into_inner().expect("no writer panics")));
        };
        file.set_len(len as u64).map_err(in_tmpdir)?;
        Ok(input.with_temporary(file)?.storage())
    }

    pub(super) fn into_grid(
        self,
        input: &Input,
        rows: usize,
        cols: usize,
    ) -> Result<Grid<'static>> {
        check_decoded(rows as u64, cols as u64)?;
        Ok(Packed::grid(self.finish(input, rows * cols.div_ceil(8))?, 0, rows, cols))
    }
}

fn in_tmpdir(error: std::io::Error) -> Error {
    Error::from(error).at("keeping the decoded grid in TMPDIR")
}

/// Collects consecutive bytes into large writes.
pub(super) struct RowWriter<'a> {
    canvas: &'a Canvas,
    offset: usize,
    pending: Vec<u8>,
}

impl RowWriter<'_> {
    /// The next `len` bytes, cleared, for the caller to fill.
    #[inline]
    pub(super) fn next(&mut self, len: usize) -> Result<&mut [u8]> {
        if self.pending.len() >= FLUSH_BYTES {
            self.flush()?;
        }
        let start = self.pending.len();
        self.pending.resize(start + len, 0);
        Ok(&mut self.pending[start..])
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.canvas.write(self.offset, &self.pending)?;
        self.offset += self.pending.len();
        self.pending.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_written_survives_the_move_to_a_file() {
        let canvas = Canvas::default();
        canvas.write(1, &[7, 8]).unwrap();
        assert!(canvas.file.get().is_none());
        canvas.write(IN_MEMORY_BYTES, &[9]).unwrap();
        assert!(canvas.file.get().is_some());
        let (end, mut read) = (IN_MEMORY_BYTES + 2, [1; 3]);
        canvas.write(end - 1, &[0]).unwrap();
        canvas.read(end - 3, &mut read).unwrap();
        assert_eq!(read, [0, 9, 0]);
        let storage = canvas.finish(&Input::from_bytes("a", Vec::new()), end).unwrap();
        assert_eq!(storage.get(0..4, &mut Vec::new()), [0, 7, 8, 0]);
        assert_eq!(storage.get(end - 3..end, &mut Vec::new()), [0, 9, 0]);
    }
}
