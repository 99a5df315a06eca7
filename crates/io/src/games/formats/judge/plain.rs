//! The SIMD reader for judge text that has only digits and separators, and no mistake.
//!
//! Each number becomes one byte, its *token*. A game's tokens are then already its moves, so
//! nothing is copied.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u16x16};
use gridmill_core::game::Games;

use super::game::HEADER;
use crate::games::text::leading_number;

const BLOCK: usize = 64;
/// A block is read with this many bytes before it and one after it, for the numbers at its edges.
const BEHIND: usize = 2;
const WINDOW: usize = BEHIND + BLOCK + 1;

/// Set on a number that is the first of its line.
const OPENS_LINE: u8 = 0x80;
/// The token of a number of three or more digits, whose value is in `Tokens::long`.
const LONG: u8 = 0x7e;

/// A lookup table: each separator stands at the index of its low four bits.
const SEPARATORS: [u8; 16] = *b" \0\0\0\0\0\0\0\0\t\n;,\r\0\0";

/// The games, or `None` if the text needs the field-by-field reader. With `by_line`, that includes
/// text whose lines disagree with its counts.
pub(super) fn read(level: Level, text: &[u8], by_line: bool) -> Option<Games> {
    dispatch!(level, simd => games(tokenise(simd, text)?, by_line))
}

struct Tokens {
    bytes: Vec<u8>,
    /// The value of each `LONG`, and whether it opens a line.
    long: Vec<(u16, bool)>,
    lines: usize,
}

#[inline(always)]
fn tokenise<S: Simd>(simd: S, text: &[u8]) -> Option<Tokens> {
    let mut bytes = Vec::with_capacity(text.len() / 2 + BLOCK);
    let mut long = Vec::new();
    let mut lines = 0;
    let mut padded = [0; WINDOW];
    for start in (0..text.len()).step_by(BLOCK) {
        let window = match text.get(start.wrapping_sub(BEHIND)..).and_then(<[u8]>::first_chunk) {
            Some(window) => window,
            None => pad(text, start, &mut padded),
        };
        let (low, high) = (half(simd, &window[..WINDOW - 32]), half(simd, &window[32..]));
        if low.unusual | high.unusual != 0 {
            return None;
        }
        // No two numbers end side by side, so two bytes of text need one slot.
        let slots = fold_pairs(low.numbers).narrow(fold_pairs(high.numbers));
        let filled = slots.simd_ne(0);
        let length = bytes.len() + filled.to_bitmask().count_ones() as usize;
        bytes.extend_from_slice((slots - 1).compress(filled).as_slice());
        bytes.truncate(length);
        lines += slots.simd_gt(OPENS_LINE).to_bitmask().count_ones() as usize;

        let mut long_ends = low.long | high.long << 32;
        while long_ends != 0 {
            long.push(long_number(&text[..=start + long_ends.trailing_zeros() as usize])?);
            long_ends &= long_ends - 1;
        }
    }
    lines += long.iter().filter(|(_, opens_line)| *opens_line).count();
    Some(Tokens { bytes, long, lines })
}

/// The window of the block at `start`, with line breaks beyond the ends of the text.
#[cold]
fn pad<'a>(text: &[u8], start: usize, window: &'a mut [u8; WINDOW]) -> &'a [u8; WINDOW] {
    for (at, byte) in window.iter_mut().enumerate() {
        *byte = *text.get((start + at).wrapping_sub(BEHIND)).unwrap_or(&b'\n');
    }
    window
}

/// What is found in half a block.
struct Half<S: Simd> {
    /// At the last digit of each number, its token plus one. Elsewhere zero.
    numbers: u8x32<S>,
    /// A bit at the last digit of each long number.
    long: u64,
    /// A bit at each byte that is neither digit nor separator.
    unusual: u64,
}

#[inline(always)]
fn half<S: Simd>(simd: S, window: &[u8]) -> Half<S> {
    let zero = u8x32::splat(simd, 0);
    let second_last = u8x32::from_slice(simd, &window[..32]);
    let last = u8x32::from_slice(simd, &window[1..33]);
    let here = u8x32::from_slice(simd, &window[2..34]);
    let next = u8x32::from_slice(simd, &window[3..35]);

    let (ones, tens) = (here - b'0', last - b'0');
    let (is_digit, has_tens) = (ones.simd_le(9), tens.simd_le(9));
    let is_end = is_digit & !(next - b'0').simd_le(9);
    let is_long = is_end & has_tens & (second_last - b'0').simd_le(9);
    let before = has_tens.select(second_last, last);
    let opens_line = before.simd_eq(b'\n') | before.simd_eq(b'\r');

    let tens = has_tens.select(tens + tens, zero);
    let fourfold = tens + tens;
    let value =
        ones + tens + fourfold + fourfold + opens_line.select(u8x32::splat(simd, OPENS_LINE), zero);
    let token = is_long.select(u8x32::splat(simd, LONG), value);

    let separators = u8x32::block_splat(u8x16::from_slice(simd, &SEPARATORS));
    let is_separator = separators.swizzle_dyn_within_blocks(here & 15).simd_eq(here);
    Half {
        numbers: is_end.select(token + 1, zero),
        long: is_long.to_bitmask(),
        unusual: (is_digit | is_separator).to_bitmask() ^ 0xffff_ffff,
    }
}

/// Merges each two neighbouring bytes, of which at most one is not zero, into the low byte of a
/// lane.
#[inline(always)]
fn fold_pairs<S: Simd>(numbers: u8x32<S>) -> u16x16<S> {
    let pairs: u16x16<S> = numbers.bitcast();
    pairs | (pairs >> 8)
}

/// The number that `text` ends with, and whether it opens a line.
fn long_number(text: &[u8]) -> Option<(u16, bool)> {
    let start = text.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |before| before + 1);
    let value = u16::try_from(leading_number(&text[start..])?.0).ok()?;
    Some((value, start == 0 || matches!(text[start - 1], b'\n' | b'\r')))
}

/// Splits tokens into games by their counts.
#[inline(always)]
fn games(tokens: Tokens, by_line: bool) -> Option<Games> {
    let length = tokens.bytes.len();
    let mut games = Games::over(tokens.bytes, length / 64);
    let mut long = tokens.long.into_iter();
    let mut at = 0;
    let mut lines = 0;
    let mut all_open_lines = true;
    while at < length {
        let bytes = games.bytes_mut();
        let (moves, opens_line) = match bytes[at] {
            LONG => long.next()?,
            short => (u16::from(short & !OPENS_LINE), short >= OPENS_LINE),
        };
        let own = bytes.get(at + 1..at + 1 + 2 * usize::from(moves))?;
        // The moves share the count's line, share the next one, or have a line each.
        lines += 1 + match own {
            [OPENS_LINE..=u8::MAX, _, OPENS_LINE..=u8::MAX, ..] => usize::from(moves),
            [OPENS_LINE..=u8::MAX, ..] => 1,
            _ => 0,
        };
        all_open_lines &= opens_line;
        games.point_at(at + 1, moves, HEADER);
        at += 1 + 2 * usize::from(moves);
    }
    for byte in games.bytes_mut() {
        *byte &= !OPENS_LINE;
    }
    let agrees = !by_line || (all_open_lines && lines == tokens.lines);
    (agrees && long.next().is_none()).then_some(games)
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridmill_core::game::Move;
    use gridmill_core::support::random::Random;

    #[test]
    fn every_level_reads_what_was_written() {
        let mut random = Random::new(3);
        for round in 0..300 {
            let (gap, newline) =
                ([" ", "\t", ", ", ";"][round % 4], ["\n", "\r\n", "\r", " \n\n"][round / 4 % 4]);
            let (mut text, mut written) = (String::new(), Vec::new());
            for _ in 0..random.below(6) {
                let count = [random.below(12), random.below(300)][random.below(2)];
                text += &format!("{count}{newline}");
                let mut moves = Vec::new();
                for _ in 0..count {
                    let (row, col) = (random.below(100), random.below(20));
                    text += &format!("{row}{gap}{col}{newline}");
                    moves.push(Move::from_one_based(row as i64, col as i64));
                }
                written.push(moves);
            }
            for (name, level) in gridmill_core::support::simd::levels() {
                let games = read(level, text.trim_end().as_bytes(), true).expect(name);
                assert!(
                    games.iter().map(|game| game.unwrap().moves).eq(&written),
                    "{name}: {text:?}"
                );
            }
        }
    }

    #[test]
    fn every_level_declines_what_it_cannot_vouch_for() {
        for text in
            ["1\n-1 2", "1\n1.0 2", "1\n100 2", "2\n1 2", "1\n1 2\n1 2\n3", "1\n1\0 2", "70000"]
        {
            for (name, level) in gridmill_core::support::simd::levels() {
                assert!(read(level, text.as_bytes(), true).is_none(), "{name}: {text:?}");
            }
        }
    }
}
