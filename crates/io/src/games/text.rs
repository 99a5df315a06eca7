//! Lines, fields and numbers, however they were typed or saved.

use gridmill_core::game::notation::HUGE;

use crate::Error;
use crate::bytes::{HEAD_BYTES, Input};
pub(super) use crate::text::line_end;
use crate::text::{at_line, excerpt, with_str};
pub(super) use gridmill_core::game::notation::{after, is_separator, leading_number};

/// How many lines of titles and headers may stand before the first game.
pub(super) const MAX_TITLE_LINES: usize = 32;

/// The text without separators at either end.
pub(super) fn trim(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| !is_separator(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !is_separator(byte)).map_or(start, |last| last + 1);
    &text[start..end]
}

/// The trimmed lines that hold more than separators, a `#` comment or a Markdown fence.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', rest).map_or(rest.len(), |end| end + 1);
            let line = trim(&rest[..end]);
            rest = &rest[end..];
            if line.first().is_some_and(|&first| first != b'#') && !line.starts_with(b"```") {
                return Some(line);
            }
        }
        None
    })
}

/// The lines that begin after byte `from` and are known to be whole.
pub(super) fn whole_lines_after(text: &[u8], from: usize) -> impl Iterator<Item = &[u8]> {
    let rest = whole_lines(&text[from..]);
    lines(&rest[memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..])
}

fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)]
}

/// A file's opening without the line that was cut short, unless that is most of it.
pub(super) fn uncut(head: &[u8]) -> &[u8] {
    let whole = whole_lines(head);
    if head.len() < HEAD_BYTES || whole.len() < head.len() / 2 { head } else { whole }
}

pub(super) fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(|&byte| is_separator(byte)).filter(|field| !field.is_empty())
}

/// Where `part`, a slice of `text`, begins in it.
pub(super) fn offset(text: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// A whole number, perhaps signed or written as `7.0` or `7e+00`. Huge ones saturate.
#[inline]
pub(super) fn integer(field: &[u8]) -> Option<i64> {
    let (sign, unsigned) = match field {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, field),
    };
    let (value, rest) = leading_number(unsigned)?;
    match rest {
        [] => Some(sign * value),
        [b'.' | b'e' | b'E', ..] => {
            let real: f64 = with_str(unsigned, |text| text.parse().ok())?;
            (real.fract() == 0.0).then_some(sign * (real as i64).min(HUGE))
        }
        _ => None,
    }
}

/// A copy of the text, trimmed.
pub(super) fn string(text: &[u8]) -> String {
    crate::text::string(text.trim_ascii())
}

/// Where the first line that `is_record` begins, if only titles stand before it. Otherwise 0.
pub(super) fn after_titles(head: &[u8], is_record: impl Fn(&[u8]) -> bool) -> usize {
    let first = lines(head).take(MAX_TITLE_LINES).find(|line| is_record(line));
    first.map_or(0, |line| offset(head, line))
}

/// "expected this, found that", with the find cut short and escaped.
pub(super) fn expected(what: &str, found: &[u8]) -> Error {
    Error::malformed(format!("expected {what}, found `{}`", excerpt(found)))
}

/// The error for a file that does not start with `what`. It quotes the first line.
pub(super) fn expected_first(what: &str, input: &Input) -> Error {
    let head = input.head();
    let first = lines(&head).next().unwrap_or(&head);
    at_line(expected(what, first), input, offset(&head, first))
}

/// The side of a square board within the limits.
pub(super) fn board_size(width: i64, height: i64) -> crate::Result<u8> {
    if width != height {
        return Err(Error::unsupported(format!("the board is {width}x{height}, not square")));
    }
    gridmill_core::game::check_size(width.max(0) as usize)
}
