//! Judge text: a move count, then that many `row col` pairs, and so on for any number of games.
//!
//! Line breaks have no meaning in the format, but in most files each game starts a line. `layout`
//! tells whether a file is like that. If so, `by_line` can split it anywhere for the threads, and a
//! wrong count spoils only one game. Otherwise `ByCount` follows the counts. Both try the fast
//! reader in `plain` first.

mod by_line;
mod game;
mod layout;
mod plain;

use gridmill_core::game::{Game, MAX_MOVES, Move};

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{Encoder, GameFormat, GameRounds, Keeps, Layout, Sign};
use crate::games::options::GameOptions;
use crate::games::part::ParsedPart;
use crate::games::records::{self, Syntax};
use crate::games::text::{fields, is_separator, offset};
use crate::games::writer::{push_number, refuse_set_up};
use crate::text::at_line;
use crate::{Error, Result};
use by_line::ByLine;
pub(super) use game::HEADER;
use game::{move_count, read_game};
use layout::NumberSample;

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["txt", "csv"], ..About::new("judge", &[]) },
    sign: Sign::Head(|head| NumberSample::of(head).holds_games()),
    charset: Charset::Utf8,
    open,
    encoder: Some(Encoder {
        encode,
        read_back: |_, _| HEADER,
        keeps: Keeps::Moves,
        layout: Layout::Plain,
    }),
};

fn encode(game: Game, out: &mut Vec<u8>) -> Result<()> {
    refuse_set_up(game, "judge text")?;
    if game.moves.contains(&Move::PASS) {
        return Err(Error::unsupported("judge text cannot hold a pass"));
    }
    out.extend_from_slice(itoa::Buffer::new().format(game.moves.len()).as_bytes());
    out.push(b'\n');
    for [row, col] in game.moves.iter().map(|played| played.one_based()) {
        push_number(out, row, b' ');
        push_number(out, col, b'\n');
    }
    Ok(())
}

/// Fails unless a file that fits no other format looks like judge text. Any list of small numbers
/// can be read as games, but their verdicts would mean nothing.
pub(super) fn check_likely(input: &Input) -> Result<()> {
    let head = input.head();
    let sample = NumberSample::of(&head);
    if sample.objection().is_some() || sample.is_likely() {
        return Ok(());
    }
    let message = "these numbers do not fit as move counts and moves; to read them anyway, give \
                   --from judge, or --from offsets for openings";
    Err(at_line(Error::malformed(message), input, sample.start))
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    let opening = NumberSample::of(&head);
    if let Some((error, place)) = opening.objection() {
        return Err(at_line(error, input, offset(&head, place)));
    }
    if opening.games_open_lines() {
        records::read(input, opening.start, ByLine)
    } else {
        records::read(input, opening.start, ByCount)
    }
}

/// The syntax of files whose line breaks say nothing, so that only the counts tell where games
/// begin.
struct ByCount;

impl Syntax for ByCount {
    fn cut(&self, text: &[u8], least: usize) -> Option<usize> {
        let mut at = 0;
        while at < least {
            let first = fields(&text[at..]).next()?;
            at = offset(text, first) + first.len();
            match move_count(first) {
                Ok(count) => at = skip_fields(text, at, 2 * count)?,
                // Nothing after this will be read.
                Err(_) => return (at < text.len()).then_some(at),
            }
        }
        Some(at)
    }

    fn resume(&self, _: &[u8]) -> Option<usize> {
        None
    }

    fn parse(&self, text: &[u8], part: &mut ParsedPart) {
        if let Some(games) = plain::read(gridmill_core::support::simd::level(), text, false) {
            part.games = games;
            return;
        }
        let mut numbers = fields(text);
        while let Some(first) = numbers.next() {
            let count = move_count(first).unwrap_or(MAX_MOVES + 1);
            let mut own = numbers.by_ref().take(2 * count);
            let read = read_game(first, &mut own, &mut part.moves);
            own.for_each(drop);
            part.finish(text, first, read);
            if count > MAX_MOVES {
                part.is_last = true;
                return;
            }
        }
    }
}

/// Where the `count`th field after the separator at `at` ends.
fn skip_fields(text: &[u8], mut at: usize, mut count: usize) -> Option<usize> {
    const STRIDE: usize = 32;
    let ends_field = |pair: &[u8]| !is_separator(pair[0]) & is_separator(pair[1]);
    while count > STRIDE / 2
        && let Some(block) = text.get(at..=at + STRIDE)
    {
        count -=
            usize::from((0..STRIDE).map(|at| u8::from(ends_field(&block[at..at + 2]))).sum::<u8>());
        at += STRIDE;
    }
    while count > 0 {
        count -= usize::from(ends_field(text.get(at..at + 2)?));
        at += 1;
    }
    (at < text.len()).then_some(at)
}
