//! One line of a text grid: its fields, and the numbers in them.

use gridmill_core::grid::Number;

use crate::text::with_str;

/// How the cells of a line are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    /// Runs of spaces.
    Spaces,
    /// Each tab, or a run of spaces, so that a comma is a decimal comma.
    Tabs,
    /// Each one of this character.
    Mark(u8),
}

impl Separator {
    /// The separator that a line uses.
    pub(super) fn of(line: &[u8]) -> Self {
        let line = trim(line);
        let line = &line[line.iter().take_while(|byte| is_separator(**byte)).count()..];
        // Outside quotes: a semicolon, a bar, a tab after a value, and a comma.
        let (mut seen, mut in_quotes, mut last) = ([false; 4], false, 0);
        for &byte in line.iter().take(4096) {
            match byte {
                b'"' => in_quotes = !in_quotes,
                _ if in_quotes => {}
                b';' => seen[0] = true,
                b'|' => seen[1] = true,
                b'\t' if last != b',' => seen[2] = true,
                b',' => seen[3] = true,
                _ => {}
            }
            last = byte;
        }
        let choices = [Self::Mark(b';'), Self::Mark(b'|'), Self::Tabs, Self::Mark(b',')];
        seen.iter().position(|&seen| seen).map_or(Self::Spaces, |index| choices[index])
    }

    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Spaces => b' ',
            Self::Tabs => b'\t',
            Self::Mark(mark) => mark,
        }
    }

    /// The fields of a trimmed line, without their quotes and padding.
    pub(super) fn fields(self, line: &[u8]) -> Fields<'_> {
        Fields { rest: line, separator: self }
    }
}

pub(super) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'|')
}

/// A line without its comment, trailing separators and any quotes around the whole of it.
pub(super) fn trim(line: &[u8]) -> &[u8] {
    let mut line = trim_spaces(line);
    match line {
        // Spreadsheets write cells such as #DIV/0! and ####, which are no comments.
        [b'#', b'A'..=b'Z' | b'#', ..] => {}
        [b'#', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..] => return &[],
        _ => {}
    }
    loop {
        line = match line {
            // 0x1a is the end-of-file mark of DOS.
            [rest @ .., last] if is_separator(*last) || *last == 0x1a => rest,
            [rest @ .., b'"', b'"'] if rest.last().is_none_or(|&byte| is_separator(byte)) => rest,
            [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => trim_spaces(inner),
            _ => return line,
        }
    }
}

/// Also trims no-break spaces, which text pasted from the web has.
#[inline]
fn trim_spaces(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text.trim_ascii() {
            [0xc2, 0xa0, rest @ ..] | [rest @ .., 0xc2, 0xa0] => rest,
            trimmed => return trimmed,
        }
    }
}

#[inline(always)]
fn after_spaces(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| byte == b' ').count()..]
}

/// The empty cells that open a line of tabs, which `trim` removes.
pub(super) fn leading_tabs(line: &[u8]) -> usize {
    line.iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .filter(|&&byte| byte == b'\t')
        .count()
}

#[derive(Clone)]
pub(super) struct Fields<'a> {
    pub(super) rest: &'a [u8],
    separator: Separator,
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        if let (Separator::Tabs, [b'\t', rest @ ..]) = (self.separator, after_spaces(self.rest)) {
            self.rest = rest;
            return Some(&[]);
        }
        let mut text = self.rest.trim_ascii_start();
        let quote = Some(*text.first()?).filter(|byte| matches!(byte, b'"' | b'\''));
        let closing = quote.and_then(|quote| memchr::memchr(quote, &text[1..]));
        let from = closing.map_or(0, |closing| closing + 2);
        let len = match self.separator {
            Separator::Mark(mark) => text[from..].iter().position(|&byte| byte == mark),
            _ => text[from..].iter().position(|&byte| matches!(byte, b' ' | b'\t')),
        };
        (text, self.rest) = match len {
            Some(len) if self.separator == Separator::Tabs => {
                let rest = after_spaces(&text[from + len..]);
                (&text[..from + len], rest.strip_prefix(b"\t").unwrap_or(rest))
            }
            Some(len) => (&text[..from + len], &text[from + len + 1..]),
            None => (text, &[][..]),
        };
        text = trim_spaces(text);
        Some(if closing.is_some() && text.len() == from {
            trim_spaces(&text[1..from - 1])
        } else {
            text
        })
    }
}

/// The value of a field. Words for a missing value are NaN.
#[inline(always)]
pub(super) fn number(field: &[u8]) -> Option<Number> {
    if (1..=18).contains(&field.len()) && field.iter().all(u8::is_ascii_digit) {
        let value = field.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        return Some(value.into());
    }
    with_str(field, spelt_number)
}

fn spelt_number(text: &str) -> Option<Number> {
    const MISSING: [&str; 5] = ["na", "n/a", "#n/a", "null", "none"];
    if let Ok(float) = text.parse::<f64>() {
        // Beyond 2^53, a float would round an integer.
        let exact = if float.abs() < 9e15 { None } else { text.parse().ok() };
        return Some(exact.map_or(Number::Float(float), Number::Integer));
    }
    match text {
        _ if text.eq_ignore_ascii_case("true") => Some(Number::Integer(1)),
        _ if text.eq_ignore_ascii_case("false") => Some(Number::Integer(0)),
        _ if MISSING.iter().any(|word| text.eq_ignore_ascii_case(word)) => Some(f64::NAN.into()),
        // A comma that is left in a field is a decimal comma.
        _ if text.contains([',', '\u{2212}']) => {
            text.replacen(',', ".", 1).replace('\u{2212}', "-").parse().ok().map(Number::Float)
        }
        _ => None,
    }
}

/// The other reading of a field such as `1,200`, whose comma may separate thousands.
pub(super) fn as_thousands(field: &[u8]) -> Option<Number> {
    let (high, [b',', low @ ..]) = field.split_at_checked(field.len().checked_sub(4)?)? else {
        return None;
    };
    let digits = high.strip_prefix(b"-").unwrap_or(high);
    let is_group = matches!(digits, [b'1'..=b'9', ..] if digits.len() <= 3);
    if is_group { number(&[high, low].concat()) } else { None }
}

pub(super) fn is_binary(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b'0' | b'1'))
}
