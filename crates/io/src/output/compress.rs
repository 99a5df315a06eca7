//! Compressing an output because of its name.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::write::GzEncoder;

use super::sink::Sink;
use crate::bytes::extension;

const BUFFER_BYTES: usize = 64 << 10;

/// An output's buffer, and its compressor if it has one.
pub(super) enum Stream {
    Plain(BufWriter<Sink>),
    /// The compressor gets whole buffers and is never flushed, so that the file does not depend on
    /// how or when the bytes arrived.
    Compressed(Box<Compressor>, Vec<u8>),
}

pub(super) enum Compressor {
    Gzip(GzEncoder<Sink>),
    Zstd(zstd::Encoder<'static, Sink>),
}

impl Stream {
    pub(super) fn new(sink: Sink, name: &Path) -> io::Result<Self> {
        let compressor = match extension(name).as_str() {
            "gz" => Compressor::Gzip(GzEncoder::new(sink, flate2::Compression::default())),
            "zst" => {
                let mut encoder = zstd::Encoder::new(sink, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Compressor::Zstd(encoder)
            }
            "lz4" => return Err(io::Error::other("LZ4 is only read; use .zst or .gz")),
            _ => return Ok(Self::Plain(BufWriter::with_capacity(BUFFER_BYTES, sink))),
        };
        Ok(Self::Compressed(Box::new(compressor), Vec::with_capacity(BUFFER_BYTES)))
    }

    pub(super) fn sink(&self) -> &Sink {
        match self {
            Self::Plain(writer) => writer.get_ref(),
            Self::Compressed(compressor, _) => match &**compressor {
                Compressor::Gzip(encoder) => encoder.get_ref(),
                Compressor::Zstd(encoder) => encoder.get_ref(),
            },
        }
    }

    pub(super) fn write_all(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let (compressor, buffer) = match self {
            Self::Plain(writer) => return writer.write_all(bytes),
            Self::Compressed(compressor, buffer) => (compressor, buffer),
        };
        while let Some((filling, rest)) = bytes.split_at_checked(BUFFER_BYTES - buffer.len()) {
            buffer.extend_from_slice(filling);
            compressor.take(buffer)?;
            bytes = rest;
        }
        buffer.extend_from_slice(bytes);
        Ok(())
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(writer) => writer.flush(),
            Self::Compressed(..) => Ok(()),
        }
    }

    /// Puts the last bytes in the file. A second call adds nothing.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        let (compressor, buffer) = match self {
            Self::Plain(writer) => return writer.flush().and_then(|()| writer.get_mut().finish()),
            Self::Compressed(compressor, buffer) => (compressor, buffer),
        };
        if !buffer.is_empty() {
            compressor.take(buffer)?;
        }
        match &mut **compressor {
            Compressor::Gzip(encoder) => {
                encoder.try_finish().and_then(|()| encoder.get_mut().finish())
            }
            Compressor::Zstd(encoder) => {
                encoder.do_finish().and_then(|()| encoder.get_mut().finish())
            }
        }
    }
}

impl Compressor {
    fn take(&mut self, buffer: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Gzip(encoder) => encoder.write_all(buffer)?,
            Self::Zstd(encoder) => encoder.write_all(buffer)?,
        }
        buffer.clear();
        Ok(())
    }
}
