//! Openings as Gomocup's judge and c-gomoku-cli take them: a line `dx,dy, dx,dy, ...` of offsets
//! from the centre of a board whose size is not stated.

use gridmill_core::game::{GameHeader, Move, SIZES, check_size};

use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{Flaw, GameFacts};
use crate::games::records;
use crate::games::text::{self, expected, fields, integer};
use crate::{Error, Result};

pub(super) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["txt"], ..About::new("offsets", &[]) },
    sign: Sign::Head(recognises),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

const SIZE: u8 = 15;

/// Titles are mostly words. An opening with a stray word is mostly numbers.
fn is_mostly_numbers(line: &[u8]) -> bool {
    let first_fields = fields(line).take(8);
    2 * first_fields.clone().filter_map(integer).count() > first_fields.count()
}

/// Whether the line is an opening of different points on the largest board.
fn is_opening(line: &[u8]) -> bool {
    let mut moves = Vec::new();
    let is_read = read(line, *SIZES.end() as u8, &mut moves).is_ok();
    moves.sort_unstable();
    is_read && moves.windows(2).all(|pair| pair[0] != pair[1])
}

/// Whether spaces part the pairs and only them, as in `0,0, 1,-1`.
fn has_spaced_pairs(line: &[u8]) -> bool {
    let pairs = line.split(u8::is_ascii_whitespace).filter(|pair| !pair.is_empty());
    pairs.clone().count() > 1 && pairs.clone().all(|pair| fields(pair).count() == 2)
}

/// A table of small numbers is like this too, but its lines are equally long and evenly spaced.
fn recognises(head: &[u8]) -> bool {
    let head = text::uncut(head);
    let lines = text::lines(&head[text::after_titles(head, is_mostly_numbers)..]).take(16);
    // Judge text with `row,col` pairs has such lines too, but each after a line with the count.
    if lines.clone().any(|line| integer(line).is_some()) {
        return false;
    }
    // No opening is as long as a row of most grids.
    let openings: Vec<_> =
        lines.clone().filter(|line| line.len() < 1024 && is_opening(line)).collect();
    let is_ragged =
        || openings.iter().any(|line| fields(line).count() != fields(openings[0]).count());
    let is_signed = || openings.iter().any(|line| line.contains(&b'-'));
    2 * openings.len() > lines.count()
        && (openings.iter().any(|line| has_spaced_pairs(line)) || (is_signed() && is_ragged()))
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    let size = options.size.map_or(Ok(SIZE), check_size)?;
    let start = text::after_titles(&input.head(), is_mostly_numbers);
    records::read_lines(input, start, move |line, moves| read(line, size, moves))
}

fn read<'a>(line: &'a [u8], size: u8, moves: &mut Vec<Move>) -> Result<GameFacts, Flaw<'a>> {
    let index = |field: &'a [u8]| {
        let offset =
            integer(field).ok_or_else(|| (expected("an offset from the centre", field), field))?;
        let index = usize::try_from(i64::from(size / 2) + offset).ok();
        index.filter(|&index| index < size.into()).ok_or_else(|| {
            let message = format!("the offset {offset} is off a board of size {size}; give --size");
            (Error::malformed(message), field)
        })
    };
    let mut offsets = fields(line);
    while let Some(dx) = offsets.next() {
        let col = index(dx)?;
        let dy = offsets.next().ok_or_else(|| (expected("a pair `dx,dy`", dx), dx))?;
        moves.push(Move::new(index(dy)?, col));
    }
    Ok(GameFacts::bare(GameHeader::of_size(size)))
}
