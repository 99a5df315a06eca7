//! What the readers of text grids and of game records share: line numbers and quotations.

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
    // A copy, because mapped bytes may change and so must never be taken as a `str`.
    let start = text[..text.len().min(QUOTED_BYTES)].to_vec();
    let more = if text.len() > QUOTED_BYTES { "..." } else { "" };
    format!("{}{more}", String::from_utf8_lossy(&start).escape_debug())
}
