//! What the cells of a row mean. Every kind of table hands them over as JSON values.

use gridmill_core::game::{Colour, GameHeader, GameResult, Move, Notes};
use serde_json::Value;

use crate::games::formats::moves::read_moves;
use crate::games::records::{GameFacts, ParsedPart};
use crate::games::text::{self, expected, integer};
use crate::games::words::{result_named_in, rule_named_in};
use crate::{Error, Result};

const SIZE: u8 = 15;
const UNKNOWN_RESULT: &str = "some results name no colour and are left out; `B`, `W`, `D`, `black`, `white` and `draw` are read";

/// What a column tells.
#[derive(Clone, Copy)]
enum ColumnRole {
    Moves,
    Result,
    Swap,
    Rule,
    Size,
    Black,
    White,
    Date,
    Event,
    Error,
}

/// The names of each role's column, the best first. In gridmill's own tables `moves` is a count,
/// and `result` and `winner` are not the record's word.
const NAMES: [(ColumnRole, &[&str]); 10] = [
    (ColumnRole::Moves, &["sequence", "moves"]),
    (ColumnRole::Result, &["recorded", "result", "winner"]),
    (ColumnRole::Swap, &["swap"]),
    (ColumnRole::Rule, &["rule"]),
    (ColumnRole::Size, &["size", "board_size"]),
    (ColumnRole::Black, &["black_name", "black"]),
    (ColumnRole::White, &["white_name", "white"]),
    (ColumnRole::Date, &["date"]),
    (ColumnRole::Event, &["event", "tournament"]),
    (ColumnRole::Error, &["error"]),
];

/// Where in a row each role's cell is.
#[derive(Clone, Copy)]
pub(super) struct GameColumns([Option<usize>; NAMES.len()]);

impl GameColumns {
    /// `None` if no column holds moves. Letter case does not count, and a space is an underscore.
    pub(super) fn among(names: &[impl AsRef<str>]) -> Option<Self> {
        let plain = |byte: u8| if b" -".contains(&byte) { b'_' } else { byte.to_ascii_lowercase() };
        let position = |known: &&str| {
            names.iter().position(|name| name.as_ref().trim().bytes().map(plain).eq(known.bytes()))
        };
        let mut places = [None; NAMES.len()];
        for (role, known) in NAMES {
            places[role as usize] = known.iter().find_map(position);
        }
        // Elsewhere, `sequence` is as likely to number the rows.
        if position(&"moves").is_some() && position(&"item").or(position(&"ply")).is_none() {
            places[ColumnRole::Moves as usize] = position(&"moves");
        }
        places[ColumnRole::Moves as usize].map(|_| Self(places))
    }

    pub(super) fn moves(self) -> usize {
        self.0[ColumnRole::Moves as usize].unwrap_or_default()
    }

    #[cfg(feature = "parquet")]
    pub(super) fn uses(self, column: usize) -> bool {
        self.0.contains(&Some(column))
    }

    /// The same columns, in a row that holds only them.
    #[cfg(feature = "parquet")]
    pub(super) fn without_unused(self) -> Self {
        let used_before =
            |column: usize| self.0.iter().flatten().filter(|&&used| used < column).count();
        Self(self.0.map(|place| place.map(used_before)))
    }

    /// Reads a row into `part.moves`. `cell` gives the value in a column, and is asked once for each.
    pub(super) fn read(
        self,
        mut cell: impl FnMut(usize) -> Value,
        part: &mut ParsedPart,
    ) -> Result<GameFacts> {
        let listed = cell(self.moves());
        let mut text = |role: ColumnRole| match self.0[role as usize].map(&mut cell) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) if text.trim().len() == text.len() => text,
            Some(Value::String(text)) => text.trim().to_owned(),
            Some(other) => other.to_string(),
        };
        read_cell(&listed, &mut part.moves)?;
        let failure = text(ColumnRole::Error);
        if !failure.is_empty() && part.moves.is_empty() {
            return Err(Error::malformed(format!(
                "the row holds an error: {}",
                failure.escape_debug()
            )));
        }

        let size = text(ColumnRole::Size);
        let mut header = GameHeader::of_size(match integer(size.as_bytes()) {
            Some(size) => text::board_size(size, size)?,
            None if size.is_empty() => SIZE,
            None => return Err(expected("a board size", size.as_bytes())),
        });
        header.rule = rule_named_in(text(ColumnRole::Rule).as_bytes());
        let result = text(ColumnRole::Result);
        header.recorded = result_named_in(&result);
        let is_blank =
            ["", "none", "unknown", "?", "*"].iter().any(|word| word.eq_ignore_ascii_case(&result));
        if header.recorded.is_none() && !is_blank {
            part.warn(UNKNOWN_RESULT);
        }
        let mut notes = Notes {
            black: text(ColumnRole::Black),
            white: text(ColumnRole::White),
            date: text(ColumnRole::Date),
            event: text(ColumnRole::Event),
        };
        // renjupgc exchanges the players and the result for each `R`, a swap of colours.
        let swaps = text(ColumnRole::Swap);
        if swaps.matches('R').count() % 2 == 1 {
            std::mem::swap(&mut notes.black, &mut notes.white);
            if let Some(GameResult::Win(winner)) = &mut header.recorded {
                *winner = winner.opponent();
            }
        }
        Ok(GameFacts::with_notes(header, notes))
    }
}

/// Whether a cell holds a game, and not a count or the moves of another game.
pub(super) fn holds_moves(cell: &Value) -> bool {
    let mut moves = Vec::new();
    read_cell(cell, &mut moves).is_ok() && !moves.is_empty()
}

/// Whether a cell is what gridmill's tables have under `moves`.
pub(super) fn is_count(cell: &Value) -> bool {
    cell.is_number() || cell.as_str().is_some_and(|text| integer(text.as_bytes()).is_some())
}

pub(super) fn only_counts() -> Error {
    Error::malformed(
        "the column of moves holds numbers; `gridmill omok --moves` writes the moves themselves",
    )
}

/// A move string or a list of moves. A text table holds a list as its text.
fn read_cell(cell: &Value, moves: &mut Vec<Move>) -> Result<()> {
    match cell {
        Value::Null => Ok(()),
        Value::Array(list) => read_list(list, moves),
        Value::String(text) if text.trim_start().starts_with('[') => {
            // Python and DuckDB print lists with other brackets and quotes than JSON, or none.
            let json = text.replace('\'', "\"").replace('(', "[").replace(')', "]");
            match serde_json::from_str::<Vec<Value>>(&json) {
                Ok(list) => read_list(&list, moves),
                Err(_) => read_string(json.trim().trim_matches(['[', ']']), moves),
            }
        }
        Value::String(text) => read_string(text, moves),
        other => Err(expected("a move string or a list of moves", other.to_string().as_bytes())),
    }
}

fn read_string(text: &str, moves: &mut Vec<Move>) -> Result<()> {
    read_moves(text.as_bytes(), moves).map_err(|(error, _)| error)
}

fn read_list(list: &[Value], moves: &mut Vec<Move>) -> Result<()> {
    let mut last_side = None;
    for item in list {
        let (x, y) = match item {
            Value::Null => {
                moves.push(Move::PASS);
                last_side = None;
                continue;
            }
            Value::String(text) => {
                read_string(text, moves)?;
                continue;
            }
            Value::Array(pair) if pair.len() == 2 => (&item[0], &item[1]),
            _ => (&item["x"], &item["y"]),
        };
        let index = |value: &Value| {
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
            number.filter(|number| number.fract() == 0.0)
        };
        let Some((x, y)) = index(x).zip(index(y)) else {
            return Err(expected("a move such as \"h8\" or [7,7]", item.to_string().as_bytes()));
        };
        let side = item.get("side");
        let named = side.and_then(Value::as_str).and_then(result_named_in);
        let turn = Colour::of_move(moves.len());
        if named == Some(GameResult::Win(turn.opponent()))
            || (side.is_some_and(|side| !side.is_null()) && side == last_side)
        {
            let message =
                format!("the colours do not alternate: move {} is not {turn}'s", moves.len() + 1);
            return Err(Error::unsupported(message));
        }
        last_side = side;
        moves.push(Move::from_one_based((y + 1.0) as i64, (x + 1.0) as i64));
    }
    Ok(())
}
