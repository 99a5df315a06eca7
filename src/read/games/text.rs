//! Lines, fields and numbers, however they were typed or saved.

use crate::Error;
use crate::game::Rule;
use crate::game::notation::HUGE;
pub(super) use crate::game::notation::{after, is_separator, leading_number};
use crate::read::bytes::HEAD_BYTES;
use crate::read::text::excerpt;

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
            let real: f64 = str::from_utf8(unsigned).ok()?.parse().ok()?;
            (real.fract() == 0.0).then_some(sign * (real as i64).min(HUGE))
        }
        _ => None,
    }
}

pub(super) fn string(text: &[u8]) -> String {
    String::from_utf8_lossy(text.trim_ascii()).into_owned()
}

/// "expected this, found that", with the find cut short and escaped.
pub(super) fn expected(what: &str, found: &[u8]) -> Error {
    Error::malformed(format!("expected {what}, found `{}`", excerpt(found)))
}

/// The rule that a league, a rule set or a renju opening rule is named after.
pub(super) fn rule_named_in(text: &[u8]) -> Option<Rule> {
    const WORDS: [(&str, Rule); 13] = [
        ("renju", Rule::Renju),
        ("caro-overline", Rule::CaroOverline),
        ("caro", Rule::Caro),
        ("standard", Rule::Standard),
        ("freestyle", Rule::Freestyle),
        ("fastgame", Rule::Freestyle),
        ("omok", Rule::Omok),
        ("rif", Rule::Renju),
        ("sakata", Rule::Renju),
        ("soosyrv", Rule::Renju),
        ("taraguchi", Rule::Renju),
        ("tarannikov", Rule::Renju),
        ("yamaguchi", Rule::Renju),
    ];
    // Only at the start of a word: "gomoku" holds "omok".
    let starts = (0..text.len()).filter(|&at| at == 0 || !text[at - 1].is_ascii_alphabetic());
    let is_named = |word| starts.clone().any(|at| after(&text[at..], word).is_some());
    WORDS.iter().find(|(word, _)| is_named(word)).map(|&(_, rule)| rule)
}

/// The side of a square board within the limits.
pub(super) fn board_size(width: i64, height: i64) -> crate::Result<u8> {
    if width != height {
        return Err(Error::unsupported(format!("the board is {width}x{height}, not square")));
    }
    crate::game::check_size(width.max(0) as usize)
}
