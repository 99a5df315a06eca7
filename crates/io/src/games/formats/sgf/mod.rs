//! SGF: a collection of game trees. The game is the first branch at every fork.
//!
//! SGF's row `a` is the top, which players number highest.

mod game;
mod set_up;
mod tree;
mod write;

use encoding_rs::Encoding;

use super::Sign;
use crate::bytes::Input;
use crate::format::About;
use crate::games::records::{self, ParsedPart, Syntax};
use crate::games::text::{self, MAX_TITLE_LINES, offset};
use crate::games::{Encoder, GameFormat, GameOptions, GameRounds, encoding};
use crate::{Error, Result};
use tree::{after_opening, next_tree};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About::new("sgf", &["sgf"]),
    sign: Sign::Head(recognises),
    open,
    encoder: Some(Encoder {
        encode: write::encode,
        assumed_size: None,
        one_game_a_file: false,
        keeps_notes: true,
        stored_rule: |header| header.rule,
    }),
};

fn recognises(head: &[u8]) -> bool {
    let opens_tree = |line| after_opening(&head[offset(head, line)..]).is_some();
    text::lines(head).take(MAX_TITLE_LINES).any(opens_tree) && head.contains(&b'[')
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    // Each tree may name its own encoding, unless the file's hides even the brackets.
    let (input, charset) = match options.charset() {
        Some(given) if !given.is_ascii_compatible() => {
            (encoding::in_utf8(input, Some(given))?, None)
        }
        given => (input.clone(), given),
    };
    let head = input.head();
    if input.len() == head.len()
        && !head.trim_ascii().is_empty()
        && next_tree(&head, 0, charset).is_none()
    {
        let first = text::lines(&head).next().unwrap_or(&head);
        let error = text::expected("an SGF game tree, which opens with `(;`", first);
        return Err(crate::text::at_line(error, &input, offset(&head, first)));
    }
    let size = options.size.map(gridmill_core::game::check_size).transpose()?;
    records::read(&input, 0, GameTrees { charset, size })
}

struct GameTrees {
    /// For trees without `CA`.
    charset: Option<&'static Encoding>,
    /// The size that the user gave.
    size: Option<u8>,
}

impl Syntax for GameTrees {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let mut at = 0;
        while at < least {
            let tree = next_tree(text, at, self.charset)?;
            let start = offset(text, tree.text);
            at = if start >= least { start } else { start + tree.text.len() };
        }
        (at < text.len()).then_some(at)
    }

    fn skip(&self, input: &Input, start: usize) -> Result<usize> {
        tree::skip(input, start, self.charset)
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        let mut at = 0;
        loop {
            let found = next_tree(text, at, self.charset);
            // Text between trees is a comment, unless it holds moves that would be lost.
            let gap = &text[at..found.map_or(text.len(), |tree| offset(text, tree.text))];
            if let Some(stray) =
                gap.windows(3).find(|three| matches!(three, [b';', b'B' | b'W', b'[']))
            {
                part.fail(text, (Error::malformed("a move lies outside any game tree"), stray));
            }
            let Some(tree) = found else { break };
            if tree.encoding == encoding_rs::UTF_8 {
                part.warn_unless_utf8(tree.text);
            }
            let read = if tree.is_closed {
                game::read(tree, self.size, &mut part.moves)
            } else {
                Err((Error::malformed("the game tree is not closed"), tree.text))
            };
            part.finish(text, tree.text, read);
            at = offset(text, tree.text) + tree.text.len();
        }
    }
}
