//! What the readers of text share: lines, their numbers, strings and quotations.
//!
//! Mapped bytes may change at any time, so they are copied before they are taken as a `str`:
//! `string` and `with_str` do that. A byte-order mark is gone by now; see `Input::unwrapped`.

use memchr::memchr2;

use super::bytes::Input;
use crate::Error;
use crate::support::fuzzable;

/// Bytes that are looked at in one step.
const STEP: usize = fuzzable::piece(128 << 10);
/// Bytes of a file's text that a message repeats.
const QUOTED_BYTES: usize = 24;

/// Counts lines only when an error needs one, and never the same bytes twice. LF, CR LF and CR
/// each end a line.
#[derive(Default)]
pub(crate) struct LineCounter {
    counted: usize,
    breaks: usize,
    after_carriage_return: bool,
}

impl LineCounter {
    /// The line, from 1, of the byte at `offset`. Offsets must not decrease from call to call.
    pub(crate) fn line_of(&mut self, input: &Input, offset: usize) -> usize {
        while self.counted < offset {
            let end = offset.min(self.counted + STEP);
            for &byte in input.bytes(self.counted..end).iter() {
                let is_lone_feed = (byte == b'\n') & !self.after_carriage_return;
                self.after_carriage_return = byte == b'\r';
                self.breaks += usize::from(self.after_carriage_return | is_lone_feed);
            }
            self.counted = end;
        }
        self.breaks + 1
    }
}

/// Puts the line that holds the byte at `offset` before an error.
pub fn at_line(error: Error, input: &Input, offset: usize) -> Error {
    error.at_line(LineCounter::default().line_of(input, offset))
}

/// The start of some text from a file, escaped for a message.
pub fn excerpt(text: &[u8]) -> String {
    let start = string(&text[..text.len().min(QUOTED_BYTES)]);
    let more = if text.len() > QUOTED_BYTES { "..." } else { "" };
    format!("{}{more}", start.escape_debug())
}

/// The bytes as text, with U+FFFD for whatever is not UTF-8.
pub fn string(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec())
        .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned())
}

/// Parses bytes as text, without allocating if they are few. `None` if they are not UTF-8.
pub fn with_str<T>(bytes: &[u8], parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let mut buffer = [0; 64];
    let Some(copy) = buffer.get_mut(..bytes.len()) else {
        return parse(&String::from_utf8(bytes.to_vec()).ok()?);
    };
    copy.copy_from_slice(bytes);
    parse(str::from_utf8(copy).ok()?)
}

/// The offset of the first line break at or after `from`.
pub fn line_end(text: &[u8], from: usize) -> Option<usize> {
    Some(from + memchr2(b'\n', b'\r', &text[from..])?)
}

/// The lines of `text` that are not empty, each with its offset.
pub fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(|byte| !matches!(byte, b'\n' | b'\r'))?;
        at = line_end(text, start).unwrap_or(text.len());
        Some((start, &text[start..at]))
    })
}
