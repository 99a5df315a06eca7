//! The character encoding of a file of games, which is undone before the file is parsed.

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Result;
use crate::bytes::Input;

/// Which encoding a format's files are in, unless `--encoding` or a byte-order mark says.
#[derive(Clone, Copy)]
pub(super) enum Charset {
    /// They are not text.
    Binary,
    Utf8,
    /// The one that the function finds for a file with this opening, or else UTF-8.
    Named(fn(&[u8]) -> Option<&'static Encoding>),
}

impl Charset {
    /// The file as UTF-8. Bytes that do not decode stay invalid, or become U+FFFD.
    pub(super) fn decode(self, input: &Input, given: Option<&'static Encoding>) -> Result<Input> {
        let encoding = match (self, input.bom()) {
            (Self::Binary, _) => None,
            // UTF-16 was decoded when the file was opened, so that its format could be told.
            (_, Some(marked)) => given.filter(|_| marked == UTF_8),
            (Self::Utf8, None) => given,
            (Self::Named(find), None) => given.or_else(|| find(&input.head())),
        };
        match encoding.filter(|&encoding| encoding != UTF_8) {
            Some(encoding) => input.with_stream(
                DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input.reader()),
            ),
            None => Ok(input.clone()),
        }
    }
}

/// The encoding that a file's own label names. A label that could be read is not in UTF-16.
pub(super) fn labelled(label: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
}

/// Whether some bytes of this text were not in the encoding that the file was read in.
pub(super) fn has_undecoded(text: &[u8]) -> bool {
    !text.is_ascii()
        && (Encoding::utf8_valid_up_to(text) < text.len()
            || memchr::memmem::find(text, "\u{fffd}".as_bytes()).is_some())
}
