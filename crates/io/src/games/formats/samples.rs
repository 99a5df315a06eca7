//! c-gomoku-cli's samples as text: a line `position,next move,result`, with no header.

use gridmill_core::game::notation::leading_point;
use gridmill_core::game::{GameHeader, Move};

use super::moves::read_moves;
use crate::Result;
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts};
use crate::games::records;
use crate::games::text::{self, expected, integer, is_separator};
use crate::games::words::result_for_mover;

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["csv"], ..About::new("samples", &[]) },
    sign: Sign::Head(recognises),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

/// Whether the line is a sample, or was meant to be one and so is no title.
fn has_moves(line: &[u8]) -> bool {
    let mut opens_with_point = text::fields(line).map(|field| leading_point(field).is_some());
    match (opens_with_point.next(), opens_with_point.next()) {
        (Some(true), Some(false)) => read(line, &mut Vec::new()).is_ok(),
        (Some(true), Some(true)) => true,
        // A damaged position, with its next move and result.
        (_, Some(true)) => {
            text::fields(line).nth(2).and_then(integer).is_some_and(|code| code <= 2)
        }
        _ => false,
    }
}

fn recognises(head: &[u8]) -> bool {
    let head = text::uncut(head);
    let lines = text::lines(&head[text::after_titles(head, has_moves)..]).take(16);
    let samples =
        lines.clone().filter(|line| has_moves(line) && read(line, &mut Vec::new()).is_ok());
    // Labels such as `a1,0` are common in other tables, so some line must have a position.
    let has_position = |line: &[u8]| text::fields(line).count() == 3;
    samples.clone().any(has_position) && 2 * samples.count() > lines.count()
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    records::read_lines(input, text::after_titles(&input.head(), has_moves), read)
}

/// The last field of a trimmed line, and the text before it.
fn split_last(line: &[u8]) -> (&[u8], &[u8]) {
    let start = line.iter().rposition(|&byte| is_separator(byte)).map_or(0, |before| before + 1);
    (text::trim(&line[..start]), &line[start..])
}

fn read<'a>(line: &'a [u8], moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
    let (rest, result) = split_last(line);
    let (position, next) = split_last(rest);
    let not_a_sample =
        || (expected("`position,next move,result` with a result of 0, 1 or 2", line), line);
    let code =
        integer(result).and_then(|code| u32::try_from(code).ok()).ok_or_else(not_a_sample)?;
    read_moves(position, moves)?;
    let stones = moves.len();
    read_moves(next, moves)?;
    let recorded = result_for_mover(code, stones);
    if recorded.is_none() || moves.len() != stones + 1 {
        return Err(not_a_sample());
    }
    Ok(GameFacts::bare(GameHeader { recorded, ..GameHeader::USUAL }))
}
