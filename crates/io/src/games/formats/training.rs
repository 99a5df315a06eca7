//! The training data of c-gomoku-cli and Rapfi: binpack holds games, and bin single positions.
//!
//! Both are little-endian, with bit fields from the lowest bit, and neither has a magic number.

use gridmill_core::game::{GameHeader, Move, Rule, SIZES};

use super::Sign;
use crate::format::About;
use crate::games::GameFormat;
use crate::games::binary::{self, RecordLayout, RecordRead};
use crate::games::words::result_for_mover;

pub(super) static BINPACK: GameFormat = GameFormat {
    about: About::new("binpack", &["binpack"]),
    sign: Sign::Extension,
    open: |input, _| binary::read(input, &GAME),
    encoder: None,
};

pub(super) static BIN: GameFormat = GameFormat {
    about: About::new("bin", &["bin"]),
    sign: Sign::Extension,
    open: |input, _| binary::read(input, &POSITION),
    encoder: None,
};

static GAME: RecordLayout =
    RecordLayout { name: "binpack game", max_bytes: 8 + (2 << 10) + (4 << 18), read: read_game };
static POSITION: RecordLayout =
    RecordLayout { name: "bin position", max_bytes: 4 + (2 << 9), read: read_position };

const CUT_SHORT: &str = "the file ends within it";
/// Marks the move that was played, among the alternatives that an engine weighed.
const PLAYED: u16 = 1;
const PASS: u16 = 1 << 3;

fn bits(word: u32, first: u32, count: u32) -> u32 {
    (word >> first) & ((1 << count) - 1)
}

fn word_at(bytes: &[u8], at: usize) -> Result<u32, &'static str> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(CUT_SHORT)?;
    Ok(u32::from_le_bytes(*word))
}

/// `result` is that of the side to move after `stones`.
fn header(size: u32, rule: u32, result: u32, stones: usize) -> Result<GameHeader, &'static str> {
    if !SIZES.contains(&(size as usize)) {
        return Err("the board size is less than 5");
    }
    let rule = match rule {
        0 => Rule::Freestyle,
        1 => Rule::Standard,
        4 => Rule::Renju,
        _ => return Err("the rule is none of 0, 1 and 4"),
    };
    let recorded = result_for_mover(result, stones).ok_or("the result is none of 0, 1 and 2")?;
    Ok(GameHeader { rule: Some(rule), recorded: Some(recorded), ..GameHeader::of_size(size as u8) })
}

/// A point is `32 x + y`. The bit above it may hold the colour.
#[inline]
fn stone(code: u16, size: u8) -> Result<Move, &'static str> {
    let col = usize::from(code >> 5 & 31);
    let row = usize::from(code & 31);
    if code >> 11 != 0 || col.max(row) >= usize::from(size) {
        return Err("a stone lies off the board");
    }
    Ok(Move::new(row, col))
}

fn read_stones(bytes: &[u8], size: u8, moves: &mut Vec<Move>) -> Result<(), &'static str> {
    for &code in bytes.as_chunks().0 {
        moves.push(stone(u16::from_le_bytes(code), size)?);
    }
    Ok(())
}

/// Two words, the opening's stones, then four bytes for each move and each alternative to one.
fn read_game(bytes: &[u8], moves: &mut Vec<Move>) -> RecordRead {
    let first = word_at(bytes, 0)?;
    let total = bits(first, 12, 10) as usize;
    let opening = bits(first, 22, 10) as usize;
    let header = header(bits(first, 0, 5), bits(first, 5, 3), bits(first, 8, 4), opening)?;
    let records_start = 8 + 2 * opening;
    let length = records_start + 4 * bits(word_at(bytes, 4)?, 14, 18) as usize;
    let bytes = bytes.get(..length).ok_or(CUT_SHORT)?;

    read_stones(&bytes[8..records_start], header.size, moves)?;
    let mut stones = opening;
    for &[low, high, _, _] in bytes[records_start..].as_chunks().0 {
        let record = u16::from_le_bytes([low, high]);
        if record & PLAYED == 0 {
            continue;
        }
        let is_pass = record & PASS != 0;
        moves.push(if is_pass { Move::PASS } else { stone(record >> 6, header.size)? });
        stones += usize::from(!is_pass);
        if stones > total || moves.len() > 2 * total + 2 {
            break;
        }
    }
    if total != stones && total != moves.len() {
        return Err("its moves are not as many as its header says");
    }
    Ok((header, length))
}

/// One word, which ends with the next move, then the stones.
fn read_position(bytes: &[u8], moves: &mut Vec<Move>) -> RecordRead {
    let word = word_at(bytes, 0)?;
    let stones = bits(word, 2, 9) as usize;
    let header = header(bits(word, 11, 5), bits(word, 16, 3), bits(word, 0, 2), stones)?;
    let length = 4 + 2 * stones;
    read_stones(bytes.get(4..length).ok_or(CUT_SHORT)?, header.size, moves)?;
    moves.push(stone(bits(word, 19, 13) as u16, header.size)?);
    Ok((header, length))
}
