//! SGF: a collection of game trees. The game is the first branch at every fork.
//!
//! SGF's row `a` is the top, which players number highest.

mod game;
mod points;
pub(super) mod puzzle;
mod root;
mod set_up;
mod tree;
mod write;

use encoding_rs::{Encoding, UTF_8};
use gridmill_core::game::{UNDECODED, check_size};

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::{Charset, has_undecoded, labelled};
use crate::games::format::{Encoder, GameFormat, GameRounds, Keeps, Layout, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{ParsedPart, naming_encoding};
use crate::games::records::{self, Syntax};
use crate::games::text::{self, MAX_TITLE_LINES, offset};
use crate::{Error, Result};
use game::Given;
use tree::{Nesting, after_opening, next_opening};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("sgf", &["sgf"]),
    sign: Sign::Head(recognises),
    charset: Charset::Named(label_of_first_tree),
    open,
    encoder: Some(Encoder {
        encode: write::encode,
        read_back: |header, _| header.with_size(header.size),
        keeps: Keeps::Everything,
        layout: Layout::Plain,
    }),
};

fn recognises(head: &[u8]) -> bool {
    let opens_tree = |line| after_opening(&head[offset(head, line)..]).is_some();
    text::lines(head).take(MAX_TITLE_LINES).any(opens_tree) && head.contains(&b'[')
}

/// The encoding that `CA` names. Until that is known the values before it cannot be told apart,
/// since a character may end with the byte of `\` or `]`. So it is sought as plain bytes.
fn label_of_first_tree(head: &[u8]) -> Option<&'static Encoding> {
    let tree = &head[next_opening(head, 0)?..];
    let root = &tree[..tree::next_game(tree, 1).unwrap_or(tree.len())];
    let brackets = memchr::memchr_iter(b'[', root).filter(|&at| at > 2);
    let mut labels = brackets.filter(|&at| {
        root[at - 2..at].eq_ignore_ascii_case(b"CA") && !root[at - 3].is_ascii_alphabetic()
    });
    labelled(root[labels.next()? + 1..].split(|&byte| byte == b']').next()?)
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    if input.len() == head.len()
        && !head.trim_ascii().is_empty()
        && next_opening(&head, 0).is_none()
    {
        return Err(text::expected_first("an SGF game tree, which opens with `(;`", input));
    }
    let given =
        Given { size: options.size.map(check_size).transpose()?, has_rule: options.rule.is_some() };
    let is_by_label = options.encoding.is_none() && input.bom().is_none();
    let label = is_by_label.then(|| label_of_first_tree(&head).unwrap_or(UTF_8));
    records::read(input, 0, GameTrees { given, label })
}

struct GameTrees {
    given: Given,
    /// The encoding that the file was read in, if that was left to its first tree.
    label: Option<&'static Encoding>,
}

impl GameTrees {
    /// Whether a tree that is not all ASCII was decoded on a label's word, which may be untrue.
    fn trusts_label(&self) -> bool {
        self.label.is_some_and(|label| label != UTF_8)
    }

    /// Whether a tree that is not all ASCII shows that it was read in the wrong encoding, in a way
    /// that can lose properties. A wrong one swallows a `]`, or finds a `]` or `\` in a character.
    fn is_garbled(&self, tree: &[u8]) -> bool {
        let count = |bytes: &[u8]| memchr::memmem::find_iter(tree, bytes).count();
        let (opened, closed) = (count(b"["), count(b"]"));
        let escapes_end =
            || tree.windows(3).any(|three| matches!(three, [0x80..=0xff, b'\\', b']']));
        let has_other_label =
            self.label.zip(label_of_first_tree(tree)).is_some_and(|(file, own)| file != own);
        if has_undecoded(tree) {
            has_other_label || opened > closed || closed - count(b"\\]") > opened || escapes_end()
        } else {
            has_other_label || (self.trusts_label() && opened > closed)
        }
    }
}

impl Syntax for GameTrees {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        const NEAR: usize = 64 << 10;
        if let Some(start) = tree::next_game(&text[..text.len().min(least + NEAR)], least) {
            return Some(start);
        }
        // Trees without a root property look like variations, so they are walked from the first.
        let mut at = 0;
        while at < least {
            at = next_opening(text, at)?;
            if at < least {
                at += 1;
                Nesting::at_depth(1).reaches_end(text, &mut at, text.len());
            }
        }
        (at < text.len()).then_some(at)
    }

    fn skip(&self, input: &Input, start: usize) -> Result<usize> {
        tree::skip(input, start)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        let is_ascii = text.is_ascii();
        let mut at = 0;
        loop {
            let start = next_opening(text, at);
            // Text between trees is a comment, unless it holds moves that would be lost.
            let gap = &text[at..start.unwrap_or(text.len())];
            if let Some(stray) =
                gap.windows(3).find(|three| matches!(three, [b';', b'B' | b'W', b'[']))
            {
                part.fail(text, (Error::malformed("a move lies outside any game tree"), stray));
            }
            let Some(start) = start else { break };
            let (tree, mut read) = game::read(&text[start..], self.given, &mut part.moves);
            if !is_ascii && !tree.is_ascii() {
                if self.is_garbled(tree) {
                    read = Err((Error::malformed(UNDECODED), tree));
                } else if self.trusts_label() {
                    read = read.map_err(|(error, place)| (naming_encoding(error), place));
                }
            }
            part.finish(text, tree, read);
            at = start + tree.len();
        }
    }
}
