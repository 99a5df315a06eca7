//! JSON Lines: an object for each game.

use serde_json::{Map, Value};

use super::row::{self, GameColumns};
use crate::bytes::{HEAD_BYTES, Input};
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::records;
use crate::games::text::{self, expected, offset};
use crate::table::read::Cell;
use crate::text::at_line;
use crate::{Error, Result};

pub(in crate::games::formats) static FORMAT: GameFormat = GameFormat {
    about: About { shared_extensions: &["jsonl", "ndjson"], ..About::new("jsonl", &[]) },
    sign: Sign::Head(recognises),
    charset: Charset::Utf8,
    open,
    encoder: None,
};

/// The columns of the object on a line, and its values.
fn parse_line(line: &[u8]) -> Result<(GameColumns, Vec<Value>)> {
    let object: Map<String, Value> =
        serde_json::from_str(&text::string(line)).map_err(|error| {
            expected("one JSON object on each line", line)
                .at(format_args!("column {}", error.column().max(1)))
        })?;
    let columns = GameColumns::among(&object.keys().collect::<Vec<_>>());
    let columns = columns.ok_or_else(|| Error::malformed("the object has no `moves`"))?;
    Ok((columns, object.into_values().collect()))
}

/// The moves of the first objects that have any.
fn first_cells(head: &[u8]) -> impl Iterator<Item = Cell> {
    let objects = text::lines(head).take(16).filter(|line| line.starts_with(b"{"));
    let rows = objects.filter_map(|line| parse_line(line).ok());
    rows.map(|(columns, mut cells)| cells.swap_remove(columns.moves()).into())
}

fn recognises(head: &[u8]) -> bool {
    let is_one_long_row = || {
        head.len() == HEAD_BYTES
            && text::line_end(head, 0).is_none()
            && memchr::memmem::find(head, b"\"moves\"").is_some()
    };
    text::lines(head).next().is_some_and(|first| first.starts_with(b"{"))
        && (first_cells(head).any(|cell| row::holds_moves(&cell)) || is_one_long_row())
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    let head = input.head();
    if let Some(first) = text::lines(&head).next() {
        let cells: Vec<_> = first_cells(&head).filter(|cell| *cell != Cell::Null).collect();
        let is_whole = |line: &[u8]| offset(&head, line) + line.len() < HEAD_BYTES;
        let objection = match parse_line(first) {
            Err(error) if cells.is_empty() && is_whole(first) => Some(error),
            _ if row::are_counts(&cells) => Some(row::only_counts()),
            _ => None,
        };
        if let Some(error) = objection {
            return Err(at_line(error, input, offset(&head, first)));
        }
    }
    let reads_rule = options.rule.is_none();
    records::read_lines(input, 0, move |line, moves| {
        let (columns, mut cells) = parse_line(line).map_err(|error| (error, line))?;
        let read = columns.read(|column| cells[column].take().into(), reads_rule, moves);
        read.map_err(|error| (error, line))
    })
}
