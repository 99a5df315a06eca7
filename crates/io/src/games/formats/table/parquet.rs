//! Parquet. Only the columns that tell of the game are decoded.

use gridmill_core::game::Games;

use super::row::{self, GameColumns, SAMPLE_ROWS};
use crate::bytes::Input;
use crate::format::About;
use crate::games::encoding::Charset;
use crate::games::format::{GameFormat, GameRounds, Sign};
use crate::games::options::GameOptions;
use crate::games::part::{ParsedPart, SaidWarnings};
use crate::games::records::PART_BYTES;
use crate::table::read::TableReader;
use crate::{Error, Result};

pub(in crate::games::formats) static FORMAT: GameFormat = GameFormat {
    about: About {
        shared_extensions: &["parquet"],
        compressed: true,
        ..About::new("parquet", &[])
    },
    sign: Sign::File(recognises),
    charset: Charset::Binary,
    open,
    encoder: None,
};

const MAGIC: &[u8] = b"PAR1";
const ROUND_PARTS: usize = 16;

/// A long stream is judged by its start, which has no footer yet. It is taken to hold games.
fn recognises(input: &Input, head: &[u8]) -> bool {
    let has_footer = || *input.bytes(input.len() - MAGIC.len()..input.len()) == *MAGIC;
    head.starts_with(MAGIC) && (!has_footer() || check_holds_games(input).is_ok())
}

fn open_table(input: &Input) -> Result<(TableReader, GameColumns)> {
    if *input.bytes(0..MAGIC.len()) != *MAGIC {
        return Err(Error::malformed("the file lacks the signature of Parquet").at_byte(0));
    }
    let table = TableReader::open(input, &|_| true)?;
    let found = table.and_then(|table| Some((GameColumns::among(table.names())?, table)));
    let (columns, table) =
        found.ok_or_else(|| Error::malformed("the table has no column `moves`"))?;
    Ok((table, columns))
}

fn check_holds_games(input: &Input) -> Result<()> {
    let (mut table, columns) = open_table(input)?;
    table.select([Some(columns.moves())]);
    let cells: Vec<_> = table.take(SAMPLE_ROWS).flatten().flatten().collect();
    if row::are_counts(&cells) { Err(row::only_counts()) } else { Ok(()) }
}

fn open(input: &Input, options: &GameOptions) -> Result<GameRounds> {
    check_holds_games(input)?;
    let (mut table, columns) = open_table(input)?;
    let columns = columns.select_in(&mut table);
    let mut rows = GameRows {
        table,
        columns,
        reads_rule: options.rule.is_none(),
        said: SaidWarnings::default(),
    };
    Ok(Box::new(std::iter::from_fn(move || {
        let round: Vec<_> = (0..ROUND_PARTS).map_while(|_| rows.part()).collect();
        (!round.is_empty()).then_some(Ok(round))
    })))
}

struct GameRows {
    table: TableReader,
    columns: GameColumns,
    reads_rule: bool,
    said: SaidWarnings,
}

impl GameRows {
    /// `None` after the last row.
    fn part(&mut self) -> Option<Games> {
        let mut part = ParsedPart::default();
        while part.games.move_bytes() + 128 * part.games.len() < PART_BYTES
            && let Some(row) = self.table.next()
        {
            part.moves.clear();
            let added = row.and_then(|mut cells| {
                let cell = |column: usize| std::mem::take(&mut cells[column]);
                let facts = self.columns.read(cell, self.reads_rule, &mut part.moves);
                facts.and_then(|facts| part.push(facts)).map_err(|error| self.table.locate(error))
            });
            added.unwrap_or_else(|error| part.games.push_error(error));
        }
        self.said.drop_repeats(&mut part.games);
        (part.games.len() > 0).then_some(part.games)
    }
}
