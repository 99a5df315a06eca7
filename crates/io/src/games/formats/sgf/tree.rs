//! Where game trees and their properties begin and end.

use crate::Result;
use crate::bytes::Input;
use crate::games::records::MAX_RECORD_BYTES;
use crate::games::text::{self, after};

/// What follows `(;`, if the text opens so.
#[inline]
pub(super) fn after_opening(text: &[u8]) -> Option<&[u8]> {
    let node = text.strip_prefix(b"(")?.trim_ascii_start();
    // Some programs leave out the semicolons.
    let bare = || opens_with_root_property(node).then_some(node);
    node.strip_prefix(b";").map(<[u8]>::trim_ascii_start).or_else(bare)
}

fn opens_with_root_property(node: &[u8]) -> bool {
    ["GM[", "FF[", "SZ[", "CA[", "AP["].iter().any(|property| after(node, property).is_some())
}

/// Whether a `(` opens a game and no variation. It then ends any tree that was left open.
fn opens_game(text: &[u8]) -> bool {
    after_opening(text).is_some_and(opens_with_root_property)
}

/// The first `(;` at or after `from`, which lies between trees.
#[inline]
pub(super) fn next_opening(text: &[u8], from: usize) -> Option<usize> {
    (from..text.len()).find(|&at| text[at] == b'(' && after_opening(&text[at..]).is_some())
}

/// The first place after `from`, which may lie anywhere, where a game surely begins: a `(` that
/// `opens_game`, and lies in no value because the last bracket before it is an unescaped `]`.
pub(super) fn next_game(text: &[u8], from: usize) -> Option<usize> {
    let mut is_outside = false;
    memchr::memchr3_iter(b'(', b'[', b']', text.get(from..)?).map(|at| from + at).find(|&at| {
        match text[at] {
            b'(' => return is_outside && opens_game(&text[at..]),
            b'[' => is_outside = false,
            _ => is_outside = !text[..at].ends_with(b"\\"),
        }
        false
    })
}

/// Moves `at` past the `]` that ends a value and says so, or else to `stop` or a byte further.
#[inline]
fn pass_value(text: &[u8], at: &mut usize, stop: usize) -> bool {
    while *at < stop {
        let byte = text[*at];
        *at += 1 + usize::from(byte == b'\\');
        if byte == b']' {
            return true;
        }
    }
    false
}

/// A search for the end of a tree, which can go on in another piece of the file.
pub(super) struct Nesting {
    /// 0 once the tree is closed.
    pub(super) depth: usize,
    is_in_value: bool,
    /// Whether the search has passed the start of a variation.
    pub(super) has_variation: bool,
}

impl Nesting {
    /// Stands outside any value, within so many `(`.
    pub(super) fn at_depth(depth: usize) -> Self {
        Self { depth, is_in_value: false, has_variation: false }
    }

    /// Moves `at` to the end of the tree and says so, or else to `stop` or a byte further.
    #[inline]
    pub(super) fn reaches_end(&mut self, text: &[u8], at: &mut usize, stop: usize) -> bool {
        while *at < stop && self.depth > 0 {
            if self.is_in_value {
                self.is_in_value = !pass_value(text, at, stop);
                continue;
            }
            match text[*at] {
                b'(' if opens_game(&text[*at..]) => return true,
                b'(' => (self.depth, self.has_variation) = (self.depth + 1, true),
                b')' => self.depth -= 1,
                b'[' => self.is_in_value = true,
                _ => {}
            }
            *at += 1;
        }
        self.depth == 0
    }
}

/// Where the tree at byte `start` ends, however long it is.
pub(super) fn skip(input: &Input, start: usize) -> Result<usize> {
    const STEP: usize = 1 << 20;
    /// Shows whether a bracket at the end of a step opens the next game.
    const OVERLAP: usize = 256;

    if after_opening(&input.bytes(start..start + STEP)).is_none() {
        return Ok(start + MAX_RECORD_BYTES);
    }
    let mut nesting = Nesting::at_depth(1);
    let mut position = start + 1;
    while position < input.len() {
        input.check()?;
        let text = input.bytes(position..position + STEP + OVERLAP);
        let mut length = 0;
        let is_end = nesting.reaches_end(&text, &mut length, text.len().min(STEP));
        position += length;
        if is_end {
            break;
        }
    }
    Ok(position)
}

/// Up to four capitals, padded with spaces.
pub(super) type PropertyName = [u8; 4];

/// Old files spell names out, as in `SiZe`, where only the capitals count.
fn short_name(word: &[u8]) -> PropertyName {
    let has_capitals = word.iter().any(u8::is_ascii_uppercase);
    let mut letters = word.iter().filter(|letter| letter.is_ascii_uppercase() || !has_capitals);
    std::array::from_fn(|_| letters.next().map_or(b' ', u8::to_ascii_uppercase))
}

/// The names and values along a tree's main line, which ends at the first `)`.
pub(super) struct MainLine<'a> {
    /// From the tree's `(` on, and perhaps far past its end.
    pub(super) text: &'a [u8],
    /// The next byte to read. It is never within a value.
    pub(super) at: usize,
    /// How many `(` are open there.
    pub(super) depth: usize,
    name: PropertyName,
    /// Where the last name began.
    pub(super) name_at: usize,
}

impl<'a> MainLine<'a> {
    pub(super) fn of(text: &'a [u8]) -> Self {
        Self { text, at: 1, depth: 1, name: PropertyName::default(), name_at: 0 }
    }
}

impl<'a> Iterator for MainLine<'a> {
    type Item = (PropertyName, &'a [u8]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let rest = self.text.get(self.at..)?;
            let (name, length) = match *rest {
                [first @ b'A'..=b'Z', second @ b'A'..=b'Z', b'[', ..] => {
                    ([first, second, b' ', b' '], 2)
                }
                [only @ b'A'..=b'Z', b'[', ..] => ([only, b' ', b' ', b' '], 1),
                [b'A'..=b'Z' | b'a'..=b'z', ..] => {
                    let length = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
                    (short_name(&rest[..length]), length)
                }
                [b'[', ..] => {
                    self.at += 1;
                    let start = self.at;
                    let is_closed = pass_value(self.text, &mut self.at, self.text.len());
                    return is_closed.then(|| (self.name, &self.text[start..self.at - 1]));
                }
                [] | [b')', ..] => return None,
                [b'(', ..] if opens_game(rest) => return None,
                [other, ..] => {
                    self.depth += usize::from(other == b'(');
                    self.at += 1;
                    continue;
                }
            };
            (self.name, self.name_at) = (name, self.at);
            self.at += length;
        }
    }
}

/// A value as text, without its escapes.
pub(super) fn unescaped(value: &[u8]) -> String {
    let escaped = text::string(value);
    if escaped.is_ascii() && !escaped.contains('\\') {
        return escaped;
    }
    let mut characters = escaped.trim().chars();
    let mut plain = String::with_capacity(escaped.len());
    while let Some(character) = characters.next() {
        plain.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    plain
}
