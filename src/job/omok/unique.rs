//! For `--unique`: the path and item at which each distinct game first appeared.

use std::io::{Read, Seek, SeekFrom, Write};

use gridmill_io::support::seen::Seen;
use tempfile::SpooledTempFile;

use crate::Result;

/// Further paths go to a temporary file. With one game a file, paths would take most of the memory.
const PATH_BYTES_IN_MEMORY: usize = 1 << 20;
/// The bytes that store an item's number, or the offset of its path in `paths`.
const NUMBER_BYTES: usize = 5;

pub(super) struct Originals {
    seen: Seen<{ 2 * NUMBER_BYTES }>,
    /// Each path as a four-byte length and its text.
    paths: SpooledTempFile,
    /// The path last written and the path last read, each with its offset.
    current: (u64, String),
    recalled: (u64, String),
}

impl Originals {
    pub(super) fn new() -> Self {
        let none = (u64::MAX, String::new());
        let paths = SpooledTempFile::new(PATH_BYTES_IN_MEMORY);
        Self { seen: Seen::new(), paths, current: none.clone(), recalled: none }
    }

    /// Records a game. If one with this fingerprint came before, returns its path and item.
    pub(super) fn earlier(
        &mut self,
        fingerprint: u128,
        path: &str,
        item: u64,
    ) -> Result<Option<(&str, u64)>> {
        if self.current.1 != path {
            self.current = (self.paths.seek(SeekFrom::End(0))?, path.to_owned());
            self.paths
                .write_all(&[&(path.len() as u32).to_le_bytes(), path.as_bytes()].concat())?;
        }
        let numbers = [self.current.0, item].map(u64::to_le_bytes);
        let place = std::array::from_fn(|at| numbers[at / NUMBER_BYTES][at % NUMBER_BYTES]);
        let Some(first) = self.seen.earlier(fingerprint, place) else { return Ok(None) };
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
        let (offset, item) = (number(&first[..NUMBER_BYTES]), number(&first[NUMBER_BYTES..]));
        if self.recalled.0 != offset {
            let mut length = [0; 4];
            self.paths.seek(SeekFrom::Start(offset))?;
            self.paths.read_exact(&mut length)?;
            let mut text = vec![0; u32::from_le_bytes(length) as usize];
            self.paths.read_exact(&mut text)?;
            self.recalled = (offset, String::from_utf8_lossy(&text).into_owned());
        }
        Ok(Some((&self.recalled.1, item)))
    }
}
