//! Where game trees and their properties begin and end.
//!
//! In GBK, Big5 and Shift JIS a character may end with the byte of `\` or `]`, so this depends on
//! the encoding. A tree's is settled at its first byte that is not ASCII.

use encoding_rs::{Encoding, UTF_8};

use crate::Result;
use crate::bytes::Input;
use crate::games::encoding::{self, opens_pair};
use crate::games::records::MAX_RECORD_BYTES;
use crate::games::text::after;

#[derive(Clone, Copy)]
pub(super) struct GameTree<'a> {
    pub(super) text: &'a [u8],
    /// One that is not runs to the root of the next game, or to the end of the text.
    pub(super) is_closed: bool,
    pub(super) encoding: &'static Encoding,
}

/// What follows `(;`, if the text opens so.
pub(super) fn after_opening(text: &[u8]) -> Option<&[u8]> {
    let node = text.strip_prefix(b"(")?.trim_ascii_start();
    // Some programs leave out the semicolons.
    let bare = || opens_with_root_property(node).then_some(node);
    node.strip_prefix(b";").map(<[u8]>::trim_ascii_start).or_else(bare)
}

fn opens_with_root_property(node: &[u8]) -> bool {
    ["GM[", "FF[", "SZ[", "CA[", "AP["].iter().any(|property| after(node, property).is_some())
}

fn next_opening(text: &[u8], from: usize) -> Option<usize> {
    let mut brackets = memchr::memchr_iter(b'(', &text[from..]).map(|at| from + at);
    brackets.find(|&at| after_opening(&text[at..]).is_some())
}

/// The encoding that `CA` names in the root of the tree that the text opens with.
///
/// Values before it cannot be told apart yet, so each `]` is taken as the possible end of one.
fn declared_encoding(tree: &[u8]) -> Option<&'static Encoding> {
    let mut may_be_escaped = false;
    for property in after_opening(tree)?.split(|&byte| byte == b']') {
        let (name, value) =
            property.split_at(memchr::memchr(b'[', property).unwrap_or(property.len()));
        let ends_root = |byte: &u8| b"()".contains(byte) || (*byte == b';' && !may_be_escaped);
        if name.iter().any(ends_root) {
            return None;
        }
        if short_name(name.trim_ascii()) == *b"CA  " {
            return encoding::declared(value.get(1..)?);
        }
        may_be_escaped = property.ends_with(b"\\");
    }
    None
}

/// Moves `at` past the `]` that ends a value, or else to `stop` or a little further.
#[inline]
fn pass_value(
    text: &[u8],
    at: &mut usize,
    stop: usize,
    mut is_pair: impl FnMut(usize) -> bool,
) -> bool {
    while *at < stop {
        *at += match text[*at] {
            b']' => {
                *at += 1;
                return true;
            }
            b'\\' if text.get(*at + 1).is_some_and(u8::is_ascii) => 2,
            0x80.. if is_pair(*at) => 2,
            _ => 1,
        };
    }
    false
}

/// A walk through one tree, which can go on in another piece of the file.
struct TreeWalk<'a> {
    /// The text from the tree's opening on.
    root: &'a [u8],
    given: Option<&'static Encoding>,
    encoding: Option<&'static Encoding>,
    depth: usize,
    is_in_value: bool,
}

impl<'a> TreeWalk<'a> {
    /// Stands after the opening bracket.
    fn new(root: &'a [u8], given: Option<&'static Encoding>) -> Self {
        Self { root, given, encoding: None, depth: 1, is_in_value: false }
    }

    /// Whether `rest` opens with a character of two bytes, of which the second may be any.
    fn opens_pair(&mut self, rest: &[u8]) -> bool {
        let encoding = *self.encoding.get_or_insert_with(|| {
            let value = &rest[..memchr::memchr(b']', rest).unwrap_or(rest.len())];
            encoding::in_force(declared_encoding(self.root), self.given, value).unwrap_or(UTF_8)
        });
        opens_pair(encoding, rest[0])
    }

    /// Moves `at` to the end of the tree and says so, or else to `stop` or a little further.
    fn reaches_end(&mut self, text: &[u8], at: &mut usize, stop: usize) -> bool {
        if self.is_in_value {
            self.is_in_value = !pass_value(text, at, stop, |at| self.opens_pair(&text[at..]));
        }
        while *at < stop {
            let byte = text[*at];
            if byte == b'(' && after_opening(&text[*at..]).is_some_and(opens_with_root_property) {
                return true;
            }
            *at += 1;
            match byte {
                b'[' => {
                    self.is_in_value =
                        !pass_value(text, at, stop, |at| self.opens_pair(&text[at..]));
                }
                b'(' => self.depth += 1,
                b')' => {
                    self.depth -= 1;
                    if self.depth == 0 {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }
}

/// The first game tree at or after `from`. `given` is the encoding of one that names none.
pub(super) fn next_tree<'a>(
    text: &'a [u8],
    from: usize,
    given: Option<&'static Encoding>,
) -> Option<GameTree<'a>> {
    let root = &text[next_opening(text, from)?..];
    let mut walk = TreeWalk::new(root, given);
    let mut end = 1;
    walk.reaches_end(root, &mut end, root.len());
    Some(GameTree {
        text: &root[..end.min(root.len())],
        is_closed: walk.depth == 0,
        encoding: walk.encoding.unwrap_or(UTF_8),
    })
}

/// Where the tree at byte `start` ends, however long it is.
pub(super) fn skip(input: &Input, start: usize, given: Option<&'static Encoding>) -> Result<usize> {
    const STEP: usize = 1 << 20;
    /// Shows whether a bracket at the end of a step opens the next game.
    const OVERLAP: usize = 256;

    let root = input.bytes(start..start + STEP);
    if after_opening(&root).is_none() {
        return Ok(start + MAX_RECORD_BYTES);
    }
    let mut walk = TreeWalk::new(&root, given);
    let mut position = start + 1;
    while position < input.len() {
        input.check()?;
        let text = input.bytes(position..position + STEP + OVERLAP);
        let mut length = 0;
        let is_end = walk.reaches_end(&text, &mut length, text.len().min(STEP));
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
#[inline]
fn short_name(word: &[u8]) -> PropertyName {
    let has_capitals = word.iter().any(u8::is_ascii_uppercase);
    let mut letters = word.iter().filter(|letter| letter.is_ascii_uppercase() || !has_capitals);
    std::array::from_fn(|_| letters.next().map_or(b' ', u8::to_ascii_uppercase))
}

impl<'a> GameTree<'a> {
    /// The names and values along the main line, which ends at the first `)`.
    pub(super) fn main_line(self) -> impl Iterator<Item = (PropertyName, &'a [u8])> {
        let text = self.text;
        let mut at = 0;
        let mut name = PropertyName::default();
        std::iter::from_fn(move || {
            loop {
                match *text.get(at)? {
                    b')' => return None,
                    b'[' => {
                        at += 1;
                        let start = at;
                        let is_pair = |at: usize| opens_pair(self.encoding, text[at]);
                        let is_closed = pass_value(text, &mut at, text.len(), is_pair);
                        return is_closed.then(|| (name, &text[start..at - 1]));
                    }
                    letter if letter.is_ascii_alphabetic() => {
                        let length =
                            text[at..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
                        name = short_name(&text[at..at + length]);
                        at += length;
                    }
                    _ => at += 1,
                }
            }
        })
    }

    /// A value as text, without its escapes.
    pub(super) fn decode(self, value: &[u8]) -> String {
        // A copy, because mapped bytes may change and so must never be taken as a `str`.
        let copy = value.to_vec();
        let (decoded, _) = self.encoding.decode_without_bom_handling(&copy);
        let mut characters = decoded.trim().chars();
        let mut plain = String::with_capacity(decoded.len());
        while let Some(character) = characters.next() {
            plain.extend(if character == '\\' { characters.next() } else { Some(character) });
        }
        plain
    }
}
