//! The training data of c-gomoku-cli and Rapfi: binpack holds games, and bin single positions.
//!
//! Both are little-endian, with bit fields from the lowest bit, and neither has a magic number.

use gridmill_core::game::{Game, GameHeader, GameResult, Move, Rule, SIZES};

use crate::format::About;
use crate::games::binary::{self, RecordLayout, RecordRead};
use crate::games::encoding::Charset;
use crate::games::format::{Encoder, GameFormat, Keeps, Layout, Sign};
use crate::games::words::{code_for_mover, result_for_mover};
use crate::games::writer::refuse_set_up;
use crate::{Error, Result};

pub(super) static BINPACK: GameFormat = GameFormat {
    about: About::new("binpack", &["binpack"]),
    sign: Sign::Extension,
    charset: Charset::Binary,
    open: |input, _| binary::read(input, &GAME),
    encoder: Some(encoder(encode_game)),
};

pub(super) static BIN: GameFormat = GameFormat {
    about: About::new("bin", &["bin"]),
    sign: Sign::Extension,
    charset: Charset::Binary,
    open: |input, _| binary::read(input, &POSITION),
    encoder: Some(encoder(encode_positions)),
};

static GAME: RecordLayout =
    RecordLayout { name: "binpack game", max_bytes: 8 + (2 << 10) + (4 << 18), read: read_game };
static POSITION: RecordLayout =
    RecordLayout { name: "bin position", max_bytes: 4 + (2 << 9), read: read_position };

const CUT_SHORT: &str = "the file ends within it";
/// Marks the move that was played, among the alternatives that an engine weighed.
const PLAYED: u16 = 1;
/// Marks the last of a move's alternatives.
const LAST: u16 = 1 << 1;
const NO_EVALUATION: u16 = 1 << 2;
const PASS: u16 = 1 << 3;
const RULES: [(u32, Rule); 3] = [(0, Rule::Freestyle), (1, Rule::Standard), (4, Rule::Renju)];
/// The size has five bits.
const LARGEST_SIZE: u8 = 31;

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
    let known = RULES.iter().find(|(code, _)| *code == rule);
    let &(_, rule) = known.ok_or("the rule is none of 0, 1 and 4")?;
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
    let mut header = header(bits(first, 0, 5), bits(first, 5, 3), bits(first, 8, 4), opening)?;
    let records_start = 8 + 2 * opening;
    let length = records_start + 4 * bits(word_at(bytes, 4)?, 14, 18) as usize;
    let bytes = bytes.get(..length).ok_or(CUT_SHORT)?;

    read_stones(&bytes[8..records_start], header.size, moves)?;
    let mut stones = opening;
    for &[low, high, _, _] in bytes[records_start..].as_chunks().0 {
        let record = u16::from_le_bytes([low, high]);
        if record & PLAYED == 0 {
            header.is_annotated = true;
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

const fn encoder(encode: fn(Game, &mut Vec<u8>) -> Result<()>) -> Encoder {
    Encoder {
        encode,
        read_back: |header, _| header.with_size(header.size).assuming(Rule::Standard),
        keeps: Keeps::TrainingData,
        layout: Layout::Plain,
    }
}

/// The code of a game's rule, and its result. Fails if `format` cannot hold the game.
fn rule_and_result(game: Game, format: &str, most_moves: usize) -> Result<(u32, GameResult)> {
    refuse_set_up(game, format)?;
    let refuse = |what: &str| Error::unsupported(format!("{format} cannot hold {what}"));
    let rule = game.header.rule.unwrap_or_default();
    let code = RULES.iter().find(|(_, known)| *known == rule).map(|&(code, _)| code);
    let is_off =
        |played: &Move| *played != Move::PASS && played.point_on(game.header.size.into()).is_none();
    if game.header.size > LARGEST_SIZE {
        return Err(refuse(&format!("a board larger than {LARGEST_SIZE}")));
    } else if game.moves.len() > most_moves {
        return Err(refuse(&format!("more than {most_moves} moves")));
    } else if game.moves.iter().any(is_off) {
        return Err(refuse("a move off the board"));
    }
    Ok((
        code.ok_or_else(|| refuse(&format!("the rule {rule}")))?,
        game.header.recorded.ok_or_else(|| refuse("a game without a result"))?,
    ))
}

fn point_code(played: Move) -> Option<u16> {
    played.point().map(|(row, col)| (32 * col + row) as u16)
}

/// The game has no opening stones, so that each of its moves is one to train on.
fn encode_game(game: Game, out: &mut Vec<u8>) -> Result<()> {
    let (rule, result) = rule_and_result(game, "binpack", (1 << 10) - 1)?;
    let (size, moves) = (u32::from(game.header.size), game.moves.len() as u32);
    out.extend((size | rule << 5 | code_for_mover(result, 0) << 8 | moves << 12).to_le_bytes());
    out.extend((moves << 14).to_le_bytes());
    for &played in game.moves {
        let record =
            PLAYED | LAST | NO_EVALUATION | point_code(played).map_or(PASS, |code| code << 6);
        out.extend(u32::from(record).to_le_bytes());
    }
    Ok(())
}

/// A record for the position before each move.
fn encode_positions(game: Game, out: &mut Vec<u8>) -> Result<()> {
    let (rule, result) = rule_and_result(game, "bin", 1 << 9)?;
    let codes: Option<Vec<u16>> = game.moves.iter().map(|&played| point_code(played)).collect();
    let codes = codes.ok_or_else(|| Error::unsupported("bin cannot hold a pass"))?;
    let stones: Vec<u8> = codes.iter().flat_map(|code| code.to_le_bytes()).collect();
    let terms = u32::from(game.header.size) << 11 | rule << 16;
    for (ply, &next) in codes.iter().enumerate() {
        let word = code_for_mover(result, ply) | (ply as u32) << 2 | terms | u32::from(next) << 19;
        out.extend(word.to_le_bytes());
        out.extend_from_slice(&stones[..2 * ply]);
    }
    Ok(())
}
