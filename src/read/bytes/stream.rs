//! Pipes, compressed data and UTF-16 text, spooled so that they can be read like files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Input, uncompressed_name};
use crate::support::control::Control;
use crate::{Error, Result};

/// Bytes of one stream after decompression.
pub(crate) const MAX_STREAM_BYTES: u64 = 32 << 30;
/// Streams longer than this go to a temporary file.
const IN_MEMORY_BYTES: u64 = 8 << 20;
/// Compression inside compression.
const MAX_LAYERS: usize = 4;

/// A file without a name in `TMPDIR`, which vanishes however the process ends.
pub(crate) fn temporary_file() -> Result<File> {
    tempfile::tempfile().map_err(|error| Error::from(error).at("cannot make a file in TMPDIR"))
}

impl Input {
    /// Spools a stream. If it is long, `vet` sees its start first and may refuse it.
    pub(crate) fn from_stream(
        name: impl Into<PathBuf>,
        stream: impl Read,
        control: &Control,
        vet: &dyn Fn(&Input) -> Result<()>,
    ) -> Result<Self> {
        Self::spool(name.into(), stream, control, vet, MAX_STREAM_BYTES)
    }

    fn spool(
        name: PathBuf,
        mut stream: impl Read,
        control: &Control,
        vet: &dyn Fn(&Input) -> Result<()>,
        limit: u64,
    ) -> Result<Self> {
        let mut piece = Vec::new();
        let mut total = (&mut stream).take(IN_MEMORY_BYTES).read_to_end(&mut piece)? as u64;
        let start = Self { name, storage: Arc::new(piece), control: control.clone() };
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
            control.check()?;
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
        Self::from_stream(self.name.clone(), stream, &self.control, &|_| Ok(()))
    }

    /// Undoes gzip, zstd and a byte-order mark, each known by its opening bytes.
    pub(crate) fn unwrapped(mut self, vet: &dyn Fn(&Input) -> Result<()>) -> Result<Self> {
        for _ in 0..=MAX_LAYERS {
            match self.undo_layer(vet)? {
                Some(inner) => self = inner,
                None => return Ok(self),
            }
        }
        Err(Error::limit(format!("more than {MAX_LAYERS} layers of compression")))
    }

    /// What is inside the outermost of those, if there is one.
    pub(crate) fn undo_layer(&self, vet: &dyn Fn(&Input) -> Result<()>) -> Result<Option<Self>> {
        let Some((layer, decoder)) = self.decoder()? else { return Ok(None) };
        let inner = Self::from_stream(uncompressed_name(&self.name), decoder, &self.control, vet);
        self.verify()?;
        inner.map(Some).map_err(|error| error.at(layer))
    }

    fn decoder(&self) -> io::Result<Option<(&'static str, Box<dyn Read>)>> {
        Ok(Some(match &*self.bytes(0..4) {
            [0x1f, 0x8b, 8, ..] => {
                ("gzip", Box::new(flate2::bufread::MultiGzDecoder::new(self.reader())))
            }
            // The second is a skippable frame, which pzstd writes first.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                ("zstd", Box::new(zstd::Decoder::with_buffer(self.reader())?))
            }
            head if Encoding::for_bom(head).is_some() => (
                "text",
                Box::new(
                    DecodeReaderBytesBuilder::new()
                        .strip_bom(true)
                        .utf8_passthru(true)
                        .build(self.reader()),
                ),
            ),
            _ => return Ok(None),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn spool(stream: impl Read, limit: u64) -> Result<Input> {
        Input::spool("-".into(), stream, &Control::default(), &|_| Ok(()), limit)
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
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

    #[test]
    fn layers_are_undone_up_to_the_limit() {
        let unwrap = |bytes| Input::from_bytes("a.txt.gz", bytes).unwrapped(&|_| Ok(()));
        let input = unwrap(gzip(b"\xff\xfe1\0 \x000\0")).unwrap();
        assert_eq!((&*input.head(), input.extension().as_str()), (&b"1 0"[..], "txt"));
        let nested = (0..=MAX_LAYERS).fold(b"1".to_vec(), |bytes, _| gzip(&bytes));
        assert_eq!(unwrap(nested).err().unwrap().kind(), ErrorKind::Limit);
    }
}
