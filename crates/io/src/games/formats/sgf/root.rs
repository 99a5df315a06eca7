//! What the properties about a whole game mean: its board, rule, result and players.

use gridmill_core::game::{GameHeader, GameResult, Notes, Rule};

use super::tree::{PropertyName, unescaped};
use crate::games::text::{self, expected, integer};
use crate::games::words::{read_result, stated_rule, unknown_rule};
use crate::{Error, Result};

/// Gomocup's rule codes. 5 is renju with the bit for "exactly five" set as well.
const CODES: [(i64, Rule); 6] = [
    (0, Rule::Freestyle),
    (1, Rule::Standard),
    (4, Rule::Renju),
    (5, Rule::Renju),
    (8, Rule::CaroOverline),
    (9, Rule::Caro),
];

/// Values of `GM`. Real renju files have all three.
const GO: i64 = 1;
const FIVE_IN_A_ROW: i64 = 4;
const ALSO_RENJU: i64 = 5;

pub(super) struct Root {
    pub(super) header: GameHeader,
    pub(super) notes: Option<Notes>,
    /// Whether there is a property that no field holds.
    pub(super) has_more: bool,
    game: Option<i64>,
    /// Whether there is komi, a handicap or territory.
    has_terms_of_go: bool,
    unknown_rule: Option<Error>,
}

impl Root {
    #[inline]
    pub(super) fn new(header: GameHeader) -> Self {
        Self {
            header,
            notes: None,
            has_more: false,
            game: None,
            has_terms_of_go: false,
            unknown_rule: None,
        }
    }

    #[inline]
    pub(super) fn read(&mut self, name: PropertyName, value: &[u8]) -> Result<()> {
        match &name {
            b"FF  " | b"CA  " => {}
            b"GM  " => self.game = integer(value),
            b"SZ  " => {
                let mut sides = value.splitn(2, |&byte| byte == b':').map(integer);
                let width = sides.next().flatten();
                let sides = width.zip(sides.next().unwrap_or(width));
                let (width, height) = sides.ok_or_else(|| expected("a board size", value))?;
                self.header = self.header.with_size(text::board_size(width, height)?);
            }
            b"RU  " => match rule(value) {
                Ok(rule) => self.header.rule = rule,
                Err(error) => self.unknown_rule = Some(error),
            },
            b"RE  " if value == b"0" => self.header.recorded = Some(GameResult::Draw),
            b"RE  " => {
                self.has_terms_of_go |= matches!(value, [b'B' | b'W', b'+', .., b'.', b'5']);
                read_result(&unescaped(value), &mut self.header)?;
            }
            b"PB  " => self.notes.get_or_insert_default().black = unescaped(value),
            b"PW  " => self.notes.get_or_insert_default().white = unescaped(value),
            b"DT  " => self.notes.get_or_insert_default().date = unescaped(value),
            b"EV  " => self.notes.get_or_insert_default().event = unescaped(value),
            _ => {
                self.has_more = true;
                match &name {
                    b"C   " | b"GC  " | b"N   " | b"LB  " => {
                        self.header.is_annotated |= !value.is_empty()
                    }
                    b"KM  " | b"HA  " => {
                        self.has_terms_of_go |=
                            value.iter().any(|digit| (b'1'..=b'9').contains(digit))
                    }
                    b"TB  " | b"TW  " => self.has_terms_of_go = true,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Fails if the tree is of another game, or of a rule that is not known.
    #[inline]
    pub(super) fn check_game(&mut self) -> Result<()> {
        let other = match self.game {
            _ if self.header.rule.is_some() => return Ok(()),
            Some(FIVE_IN_A_ROW) => None,
            None | Some(GO) if self.has_terms_of_go => Some("Go"),
            Some(GO) if !self.header.may_be_larger && [9, 13, 19].contains(&self.header.size) => {
                Some("Go")
            }
            None | Some(GO | ALSO_RENJU) => None,
            Some(_) => Some("another game"),
        };
        if let Some(other) = other {
            let message = format!("the record is of {other}; if it is five in a row, give --rule");
            return Err(Error::unsupported(message));
        }
        self.unknown_rule.take().map_or(Ok(()), Err)
    }
}

/// The rule that a value of `RU` names.
pub(super) fn rule(value: &[u8]) -> Result<Option<Rule>> {
    let Some(code) = integer(value) else { return stated_rule(value) };
    let known = CODES.iter().find(|&&(known, _)| known == code);
    known.map(|&(_, rule)| Some(rule)).ok_or_else(|| unknown_rule(value))
}
