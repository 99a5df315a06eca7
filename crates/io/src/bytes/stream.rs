//! Streams, spooled so that they can be read like files.

use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::{Input, Io};
use crate::support::control::FileProgress;
use crate::{Error, Result};

/// Bytes of one stream after decompression.
pub(crate) const MAX_STREAM_BYTES: u64 = 32 << 30;
/// Streams longer than this go to a temporary file.
const IN_MEMORY_BYTES: u64 = 8 << 20;

/// A file without a name in `TMPDIR`, which vanishes however the process ends.
pub fn temporary_file() -> Result<File> {
    tempfile::tempfile().map_err(|error| Error::from(error).at("cannot make a file in TMPDIR"))
}

impl Input {
    /// Spools a stream. If it is long, `vet` sees its start first and may refuse it.
    pub(crate) fn from_stream(
        name: impl Into<PathBuf>,
        stream: impl Read,
        io: Io,
        progress: &Arc<FileProgress>,
        vet: &dyn Fn(&Input) -> Result<()>,
    ) -> Result<Self> {
        Self::spool(name.into(), stream, io, progress, vet, MAX_STREAM_BYTES)
    }

    fn spool(
        name: PathBuf,
        mut stream: impl Read,
        io: Io,
        progress: &Arc<FileProgress>,
        vet: &dyn Fn(&Input) -> Result<()>,
        limit: u64,
    ) -> Result<Self> {
        let mut piece = Vec::new();
        let mut total = (&mut stream).take(IN_MEMORY_BYTES).read_to_end(&mut piece)? as u64;
        let start = Self::new(name.into(), Arc::new(piece), io, Arc::clone(progress));
        if total < IN_MEMORY_BYTES {
            return Ok(start);
        }
        // What is still packed gets vetted when it is unpacked.
        if start.decoder()?.is_none() {
            vet(&start)?;
        }
        let mut file = temporary_file()?;
        let mut piece = start.bytes(0..start.len()).into_owned();
        while !piece.is_empty() {
            progress.control.check()?;
            if total > limit {
                let gib = limit >> 30;
                return Err(Error::limit(format!(
                    "the stream is past the limit of {gib} GiB; unpack it to a file first"
                )));
            }
            file.write_all(&piece).map_err(|error| Error::from(error).at("spooling to TMPDIR"))?;
            piece.clear();
            total += (&mut stream).take(1 << 20).read_to_end(&mut piece)? as u64;
        }
        start.with_temporary(file)
    }

    /// Spools a stream that comes out of this input, such as a member of an archive.
    pub(crate) fn with_stream(&self, stream: impl Read) -> Result<Self> {
        Self::from_stream(&*self.name, stream, self.io, &self.progress, &|_| Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::ErrorKind;

    fn spool(stream: impl Read, limit: u64) -> Result<Input> {
        Input::spool("-".into(), stream, Io::Auto, &Arc::default(), &|_| Ok(()), limit)
    }

    #[test]
    fn a_long_stream_is_kept_whole() {
        let length = IN_MEMORY_BYTES as usize + 5;
        let input =
            spool(io::repeat(7).take(length as u64 - 1).chain(&[9u8][..]), u64::MAX).unwrap();
        assert_eq!((input.len(), &*input.bytes(length - 2..length)), (length, &[7, 9][..]));
    }

    #[test]
    fn an_endless_stream_is_refused_as_it_crosses_the_limit() {
        let error = spool(io::repeat(1), 2 * IN_MEMORY_BYTES).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}
