//! What the cells of a row mean.

use gridmill_core::game::{Colour, GameHeader, GameResult, Move, Notes};
use serde_json::Value;

use crate::games::formats::moves::read_moves;
use crate::games::part::GameFacts;
use crate::games::text::{self, expected, integer};
use crate::games::words::{read_result, result_named_in, stated_rule};
use crate::table::read::{Cell, position};
use crate::{Error, Result};

/// The rows whose moves are looked at to tell what a table holds.
pub(super) const SAMPLE_ROWS: usize = 32;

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
    /// `None` if no column holds moves.
    pub(super) fn among(names: &[impl AsRef<str>]) -> Option<Self> {
        let position = |known: &&str| position(names, known);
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

    /// Has a reader decode only these columns, and tells where they then stand.
    #[cfg(feature = "parquet")]
    pub(super) fn select_in(self, table: &mut crate::table::read::TableReader) -> Self {
        table.select(self.0);
        Self(std::array::from_fn(|role| self.0[role].and(Some(role))))
    }

    /// Reads a row into `moves`. `cell` gives the value in a column, and is asked once for each.
    pub(super) fn read(
        self,
        mut cell: impl FnMut(usize) -> Cell,
        reads_rule: bool,
        moves: &mut Vec<Move>,
    ) -> Result<GameFacts> {
        let listed = cell(self.moves());
        let mut text = |role: ColumnRole| match self.0[role as usize].map(&mut cell) {
            None => String::new(),
            Some(Cell::Text(text)) if text.trim().len() == text.len() => text,
            Some(other) => other.text().trim().to_owned(),
        };
        read_cell(&listed, moves)?;
        let failure = text(ColumnRole::Error);
        if !failure.is_empty() && moves.is_empty() {
            return Err(Error::malformed(format!(
                "the row holds an error: {}",
                failure.escape_debug()
            )));
        }

        let size = text(ColumnRole::Size);
        let mut header = match integer(size.as_bytes()) {
            Some(size) => GameHeader::of_size(text::board_size(size, size)?),
            None if size.is_empty() => GameHeader::USUAL,
            None => return Err(expected("a board size", size.as_bytes())),
        };
        let rule = text(ColumnRole::Rule);
        // RenjuNet numbers its rules, of renju and of gomoku alike.
        header.may_be_renju = integer(rule.as_bytes()).is_some();
        if !header.may_be_renju {
            header.rule = stated_rule(rule.as_bytes())
                .or_else(|error| if reads_rule { Err(error) } else { Ok(None) })?;
        }
        read_result(&text(ColumnRole::Result), &mut header)?;
        let mut notes = Notes {
            black: text(ColumnRole::Black),
            white: text(ColumnRole::White),
            date: text(ColumnRole::Date),
            event: text(ColumnRole::Event),
            ..Notes::default()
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
pub(super) fn holds_moves(cell: &Cell) -> bool {
    let mut moves = Vec::new();
    read_cell(cell, &mut moves).is_ok() && !moves.is_empty()
}

/// Whether the first cells under `moves` are what gridmill's tables have there.
pub(super) fn are_counts(cells: &[Cell]) -> bool {
    cells.iter().any(|cell| integer(cell.text().trim().as_bytes()).is_some())
        && !cells.iter().any(holds_moves)
}

pub(super) fn only_counts() -> Error {
    Error::malformed(
        "the column of moves holds numbers; `gridmill omok --moves` writes the moves themselves",
    )
}

/// A move string or a list of moves. A text table holds a list as its text.
fn read_cell(cell: &Cell, moves: &mut Vec<Move>) -> Result<()> {
    if let Cell::Nested(Value::Array(list)) = cell {
        return read_list(list, moves);
    }
    let text = cell.text();
    if !text.trim_start().starts_with('[') {
        return read_string(&text, moves);
    }
    // Python and DuckDB print lists with other brackets and quotes than JSON, or none.
    let json = text.replace('\'', "\"").replace('(', "[").replace(')', "]");
    match serde_json::from_str::<Vec<Value>>(&json) {
        Ok(list) => read_list(&list, moves),
        Err(_) => read_string(json.trim().trim_matches(['[', ']']), moves),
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
