//! The layers that may lie over any file: gzip, zstd, LZ4 and UTF-16.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;
use lz4_flex::frame::FrameDecoder;

use super::{HEAD_BYTES, Input, Reader, extension_bytes};
use crate::{Error, Result};

/// Compression inside compression.
const MAX_LAYERS: usize = 4;
const TEXT_LAYER: &str = "text";
const EXTENSIONS: [&str; 3] = ["gz", "zst", "lz4"];
/// `zstd --long=31` is the most that the format's own program writes.
const ZSTD_WINDOW_BITS: u32 = 31;

/// The path without a final `.gz`, `.zst` or `.lz4`.
pub fn uncompressed_name(path: &Path) -> Cow<'_, Path> {
    if has_compressed_name(path) {
        Cow::Owned(path.with_extension(""))
    } else {
        Cow::Borrowed(path)
    }
}

pub(crate) fn has_compressed_name(path: &Path) -> bool {
    let ending = extension_bytes(path);
    EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known.as_bytes()))
}

pub(crate) fn zstd_decoder<R: BufRead>(stored: R) -> io::Result<zstd::Decoder<'static, R>> {
    let mut decoder = zstd::Decoder::with_buffer(stored)?;
    decoder.window_log_max(ZSTD_WINDOW_BITS)?;
    Ok(decoder)
}

impl Input {
    /// Undoes every layer, each known by its opening bytes.
    pub fn unwrapped(mut self, vet: &dyn Fn(&Input) -> Result<()>) -> Result<Self> {
        for _ in 0..=MAX_LAYERS {
            match self.undo_layer(vet)? {
                Some(inner) => self = inner,
                None => return Ok(self),
            }
        }
        Err(Error::limit(format!("more than {MAX_LAYERS} layers of compression")))
    }

    /// What is inside the outermost layer, if there is one.
    pub(crate) fn undo_layer(&self, vet: &dyn Fn(&Input) -> Result<()>) -> Result<Option<Self>> {
        let Some((layer, decoder)) = self.decoder()? else { return Ok(None) };
        let name = uncompressed_name(&self.name);
        let inner = Self::from_stream(name, decoder, self.io, &self.progress, vet);
        self.verify()?;
        let inner = inner.map_err(|error| error.at(layer))?;
        let bom = Encoding::for_bom(&self.bytes(0..3)).map(|(encoding, _)| encoding);
        Ok(Some(Self { bom, was_gzip: super::extension(&self.name) == "gz", ..inner }))
    }

    /// Like `unwrapped`, but of what is packed only the head, at a cost that is fixed.
    pub fn peek(mut self) -> Result<Self> {
        for _ in 0..MAX_LAYERS {
            let Some((_, decoder)) = self.decoder()? else { break };
            let name = uncompressed_name(&self.name);
            let head = decoder.take(HEAD_BYTES as u64);
            self = Self::from_stream(name, head, self.io, &self.progress, &|_| Ok(()))?;
        }
        Ok(self)
    }

    pub(super) fn decoder(&self) -> io::Result<Option<(&'static str, Box<dyn Read>)>> {
        Ok(Some(match &*self.bytes(0..4) {
            [0x1f, 0x8b, 8, ..] => {
                ("gzip", Box::new(GzipMembers(Some(GzDecoder::new(self.reader())))))
            }
            // The second is a skippable frame, which pzstd writes first.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                ("zstd", Box::new(zstd_decoder(self.reader())?))
            }
            [0x04, 0x22, 0x4d, 0x18] => (
                "lz4",
                Box::new(Lz4Frames {
                    frames: FrameDecoder::new(WithinFrame(self.reader())),
                    ended: false,
                }),
            ),
            head if Encoding::for_bom(head).is_some() => {
                let mut builder = DecodeReaderBytesBuilder::new();
                (
                    TEXT_LAYER,
                    Box::new(builder.strip_bom(true).utf8_passthru(true).build(self.reader())),
                )
            }
            _ => return Ok(None),
        }))
    }
}

/// The members of a gzip file, which may be padded with zeros as tapes and block devices are.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(out)?;
            if count > 0 || out.is_empty() {
                return Ok(count);
            }
            let mut rest = self.0.take().expect("it was just read").into_inner();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            if !rest.fill_buf()?.is_empty() {
                self.0 = Some(GzDecoder::new(rest));
            }
        }
        Ok(0)
    }
}

/// The frames of an LZ4 file. The decoder reports an end after each.
struct Lz4Frames {
    frames: FrameDecoder<WithinFrame>,
    ended: bool,
}

impl Read for Lz4Frames {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.ended {
            let count = self.frames.read(out)?;
            if count > 0 || out.is_empty() {
                return Ok(count);
            }
            self.ended = self.frames.get_mut().0.fill_buf()?.is_empty();
        }
        Ok(0)
    }
}

/// Fails at the end of the file, since the decoder takes one that is cut between two blocks for
/// a whole one.
struct WithinFrame(Reader);

impl Read for WithinFrame {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out)? {
            0 if !out.is_empty() => Err(Error::malformed("the file is cut short").into()),
            count => Ok(count),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::ErrorKind;

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn unpacked(bytes: Vec<u8>) -> Result<Vec<u8>> {
        Ok(Input::from_bytes("a", bytes).unwrapped(&|_| Ok(()))?.head().into_owned())
    }

    #[test]
    fn layers_are_undone_up_to_the_limit() {
        let input = Input::from_bytes("a.txt.gz", gzip(b"\xff\xfe1\0 \x000\0"));
        for input in [input.clone().unwrapped(&|_| Ok(())).unwrap(), input.peek().unwrap()] {
            assert_eq!((&*input.head(), input.extension().as_str()), (&b"1 0"[..], "txt"));
        }
        let nested = (0..=MAX_LAYERS).fold(b"1".to_vec(), |bytes, _| gzip(&bytes));
        assert_eq!(unpacked(nested).unwrap_err().kind(), ErrorKind::Limit);
    }

    #[test]
    fn gzip_may_be_padded_with_zeros_but_not_with_other_bytes() {
        let padded = [gzip(b"ab"), vec![0; 300_000], gzip(b"c"), vec![0; 7]].concat();
        assert_eq!(unpacked(padded).unwrap(), b"abc");
        assert!(unpacked([gzip(b"ab"), b"\0\0 and more bytes".to_vec()].concat()).is_err());
    }

    #[test]
    fn zstd_may_declare_a_long_window() {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(30).unwrap();
        encoder.write_all(b"11").unwrap();
        encoder.flush().unwrap();
        assert_eq!(unpacked(encoder.finish().unwrap()).unwrap(), b"11");
    }

    #[test]
    fn lz4_frames_are_joined_and_every_cut_within_one_is_an_error() {
        let frame = |text: &[u8]| {
            let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
            encoder.write_all(text).unwrap();
            encoder.finish().unwrap()
        };
        let (first, whole) = (frame(b"h8 h9"), [frame(b"h8 h9"), frame(b" h10")].concat());
        assert_eq!(unpacked(whole.clone()).unwrap(), b"h8 h9 h10");
        for cut in (4..whole.len()).filter(|&cut| cut != first.len()) {
            assert!(unpacked(whole[..cut].to_vec()).is_err(), "{cut}");
        }
    }
}
