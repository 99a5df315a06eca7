//! Move strings, as players write them: `h8 h9 j10`, `h8h9j10` or `1. h8 h9 2. pass j10`.

use std::str::FromStr;

use super::{Move, check_length};
use crate::{Error, Result};

/// Where numbers saturate: beyond every limit, and far from overflow.
pub const HUGE: i64 = 1 << 48;

/// Characters of a faulty move that a message repeats.
const QUOTED_CHARS: usize = 24;

/// The moves of a move string, black's first.
///
/// A point is a column (`a` to `z`, then `aa` to `af`) and a row from 1, in either letter case. A
/// pass is `pass` or `--`. Spaces, commas, underscores and move numbers may stand between moves.
/// Whether a point lies on the board is for the referee to say.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::game::{Move, parse_moves};
///
/// assert_eq!(parse_moves("1. h8 -- 2. I10")?, [Move::new(7, 7), Move::PASS, Move::new(9, 8)]);
/// assert_eq!(parse_moves("h8i10")?, ["h8".parse()?, "i10".parse()?]);
/// assert!(parse_moves("h8 resign").is_err());
/// # Ok::<(), gridmill::Error>(())
/// ```
pub fn parse_moves(text: &str) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    if let Err(rest) = read_moves(text.as_bytes(), &mut moves) {
        let word = rest.split(|&byte| is_separator(byte)).next().unwrap_or(rest);
        return Err(not_a_move(&String::from_utf8_lossy(word)));
    }
    check_length(moves.len())?;
    Ok(moves)
}

/// One move of a move string. See [`parse_moves`].
impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match parse_moves(text)?[..] {
            [only] => Ok(only),
            _ => Err(not_a_move(text)),
        }
    }
}

fn not_a_move(text: &str) -> Error {
    let start: String = text.chars().take(QUOTED_CHARS).collect();
    let more = if start.len() < text.len() { "..." } else { "" };
    Error::malformed(format!("expected a move such as h8, found `{}{more}`", start.escape_debug()))
}

/// Appends points and passes. Fails with the text from the first thing that is neither.
pub fn read_moves<'a>(mut text: &'a [u8], moves: &mut Vec<Move>) -> Result<(), &'a [u8]> {
    while let [first, tail @ ..] = text {
        text = if is_separator(*first) || *first == b'_' {
            tail
        } else if let Some((point, rest)) = leading_point(text) {
            moves.push(point);
            rest
        } else if let Some(rest) = after(text, "--").or_else(|| after(text, "pass")) {
            moves.push(Move::PASS);
            rest
        } else if let Some((_, [b'.', rest @ ..])) = leading_number(text) {
            rest
        } else {
            return Err(text);
        };
    }
    Ok(())
}

/// The point that the text opens with, such as `h8`, and what follows it.
#[inline]
pub fn leading_point(text: &[u8]) -> Option<(Move, &[u8])> {
    let letter = |byte: &u8| i64::from(byte.to_ascii_lowercase() - b'a') + 1;
    let (col, rest) = match text {
        [b'a' | b'A', second @ (b'a'..=b'f' | b'A'..=b'F'), rest @ ..] => {
            (26 + letter(second), rest)
        }
        [first, rest @ ..] if first.is_ascii_alphabetic() => (letter(first), rest),
        _ => return None,
    };
    let (row, rest) = leading_number(rest)?;
    Some((Move::from_one_based(row, col), rest))
}

#[inline(always)]
pub fn is_separator(byte: u8) -> bool {
    (byte <= b' ') | (byte == b',') | (byte == b';') | (byte == b'"') | (byte == b'|')
}

/// The digits that the text opens with, and what follows them.
#[inline]
pub fn leading_number(text: &[u8]) -> Option<(i64, &[u8])> {
    let mut value = 0;
    let mut rest = text;
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        value = (value * 10 + i64::from(digit - b'0')).min(HUGE);
        rest = after;
    }
    (rest.len() < text.len()).then_some((value, rest))
}

/// What follows `prefix`, in any letter case.
#[inline]
pub fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_move_parses_as_it_is_shown() {
        let points = (0..32).flat_map(|row| (0..32).map(move |col| Move::new(row, col)));
        for played in points.chain([Move::PASS]) {
            assert_eq!(played.to_string().parse(), Ok(played));
            assert_eq!(played.to_string().to_uppercase().parse(), Ok(played));
        }
    }

    #[test]
    fn a_fault_is_quoted() {
        let message = |text: &str| text.parse::<Move>().unwrap_err().to_string();
        assert_eq!(message("h8 né h9"), "expected a move such as h8, found `né`");
        assert_eq!(message("h8 h9"), "expected a move such as h8, found `h8 h9`");
        assert_eq!(message(""), "expected a move such as h8, found ``");
        assert_eq!(parse_moves(" "), Ok(Vec::new()));
    }
}
