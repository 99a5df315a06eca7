//! Whether an existing file may be replaced by an output.
//!
//! It may if the user loses nothing: if it is empty, has a valid signature, or has exactly the
//! bytes that are being written. The last case lets a command run again after a copy has dropped
//! the signature.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::signature::{read_provenance, signatures};
use crate::os::Stamp;
use crate::support::escape::path_label;
use crate::{Error, Result};

pub(super) fn refusal(path: &Path) -> Error {
    Error::usage(format!(
        "{} is not gridmill's output, or has been changed since; choose another name, or give \
         --force to replace it",
        path_label(path)
    ))
}

/// Whether the file at `path`, which has this stamp, may be replaced whatever is written.
pub(super) fn is_replaceable(path: &Path, stamp: Stamp) -> bool {
    stamp.size == 0 || read_provenance(path).is_some()
}

/// An existing file without a signature. The output is compared with it while it is written.
pub(super) struct Unsigned {
    rest: BufReader<File>,
    refusal: Error,
}

impl Unsigned {
    /// `None` if the file may be replaced, and an error if it is already clear that it may not.
    pub(super) fn open(path: &Path, stamp: Stamp) -> Result<Option<Self>> {
        if is_replaceable(path, stamp) {
            return Ok(None);
        }
        let size = format!("{} ", stamp.size);
        let is_edited = signatures(path).next().is_some_and(|lapsed| !lapsed.starts_with(&size));
        let file = File::open(path).ok().filter(|_| !is_edited).ok_or_else(|| refusal(path))?;
        Ok(Some(Self { rest: BufReader::with_capacity(64 << 10, file), refusal: refusal(path) }))
    }

    /// Fails unless these are the file's next bytes.
    pub(super) fn expect(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let theirs = self.rest.fill_buf()?;
            let count = theirs.len().min(bytes.len());
            if count == 0 || theirs[..count] != bytes[..count] {
                return Err(self.refusal.clone().into());
            }
            self.rest.consume(count);
            bytes = &bytes[count..];
        }
        Ok(())
    }

    pub(super) fn expect_end(&mut self) -> io::Result<()> {
        if self.rest.fill_buf()?.is_empty() { Ok(()) } else { Err(self.refusal.clone().into()) }
    }
}
