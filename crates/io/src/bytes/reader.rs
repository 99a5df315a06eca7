//! `Read`, `BufRead` and `Seek` over storage, for decoders that stream.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::support::storage::{Storage, sized};

use crate::support::control::Control;

const WINDOW: usize = 128 << 10;

#[derive(Clone)]
pub struct Reader {
    storage: Arc<dyn Storage>,
    control: Control,
    position: usize,
    /// What `buffer` holds, when the storage does not lend.
    buffered: Range<usize>,
    buffer: Vec<u8>,
}

impl Reader {
    pub(super) fn new(storage: Arc<dyn Storage>, control: Control) -> Self {
        Self { storage, control, position: 0, buffered: 0..0, buffer: Vec::new() }
    }

    pub fn position(&self) -> usize {
        self.position
    }
}

impl BufRead for Reader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.control.check()?;
        if self.storage.stopped() {
            self.storage.verify()?;
        }
        if !self.buffered.contains(&self.position) {
            let start = self.position.min(self.storage.len());
            let window = start..self.storage.len().min(start + WINDOW);
            if let Some(bytes) = self.storage.lend(window.clone()) {
                return Ok(bytes);
            }
            if window.is_empty() {
                return Ok(&[]);
            }
            self.storage.read(start, sized(&mut self.buffer, window.len()));
            self.buffered = window;
        }
        Ok(&self.buffer[self.position - self.buffered.start..self.buffered.len()])
    }

    fn consume(&mut self, amount: usize) {
        self.position += amount;
    }
}

impl Read for Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = Read::read(&mut self.fill_buf()?, out)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => (self.storage.len() as u64).checked_add_signed(offset),
            SeekFrom::Current(offset) => (self.position as u64).checked_add_signed(offset),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        self.position = position as usize;
        Ok(position)
    }
}
