//! Parquet. Only the columns that tell of the game are decoded.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use gridmill_core::game::Games;
use parquet::basic::Type as PhysicalType;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use parquet::schema::types::Type;
use serde_json::Value;

use super::row::{self, GameColumns};
use crate::bytes::{Input, temporary_file};
use crate::format::About;
use crate::games::formats::Sign;
use crate::games::records::{GameFacts, PART_BYTES, ParsedPart, SaidWarnings};
use crate::games::{GameFormat, GameOptions, GameRounds};
use crate::table::parquet::parquet_error;
use crate::{Error, Result};

pub(in crate::games::formats) static FORMAT: GameFormat = GameFormat {
    about: About {
        shared_extensions: &["parquet"],
        compressed: true,
        ..About::new("parquet", &[])
    },
    sign: Sign::File(recognises),
    open,
    encoder: None,
};

const MAGIC: &[u8] = b"PAR1";
const MAX_FOOTER_BYTES: usize = 256 << 20;
const ROUND_PARTS: usize = 16;
/// One column of one row group, unpacked. No page of it is larger, if the file is truthful.
const MAX_CHUNK_BYTES: i64 = 2 << 30;

/// The start of a long stream has no footer yet, and is given the benefit of the doubt.
fn recognises(input: &Input, head: &[u8]) -> bool {
    let has_footer = || *input.bytes(input.len() - MAGIC.len()..input.len()) == *MAGIC;
    head.starts_with(MAGIC) && (!has_footer() || guarded(|| columns_of(&footer(input)?)).is_ok())
}

fn open(input: &Input, _: &GameOptions) -> Result<GameRounds> {
    if *input.bytes(0..MAGIC.len()) != *MAGIC {
        return Err(Error::malformed("the file lacks the signature of Parquet").at_byte(0));
    }
    let (columns, rows) = guarded(|| rows_of(input))?;
    let said = SaidWarnings::default();
    Ok(Box::new(ParquetRounds {
        input: input.clone(),
        columns,
        rows: Some(rows),
        rows_read: 0,
        said,
    }))
}

/// The decoder panics on some damaged files, where the fault is the file's.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::malformed("the Parquet data is damaged")))
}

/// A file ends with its metadata, the length of that, and the magic number.
fn footer(input: &Input) -> Result<ParquetMetaData> {
    let end = input.len().saturating_sub(8);
    let tail = input.bytes(end..input.len());
    let length = match tail.split_first_chunk() {
        Some((&length, MAGIC)) => u32::from_le_bytes(length) as usize,
        _ => usize::MAX,
    };
    if length > end {
        let error = Error::malformed("the file is cut short or damaged: it has no Parquet footer");
        return Err(error.at_byte(end));
    }
    if length > MAX_FOOTER_BYTES {
        let mib = MAX_FOOTER_BYTES >> 20;
        return Err(Error::limit(format!("the Parquet footer is past the limit of {mib} MiB")));
    }
    // A copy, because mapped bytes may change and so must never be taken as a `str`.
    let copy = input.bytes(end - length..end).into_owned();
    ParquetMetaDataReader::decode_metadata(&copy).map_err(parquet_error)
}

fn columns_of(footer: &ParquetMetaData) -> Result<GameColumns> {
    let fields = footer.file_metadata().schema().get_fields();
    let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
    let columns = GameColumns::among(&names);
    let columns = columns.ok_or_else(|| Error::malformed("the table has no column `moves`"))?;
    let moves = &fields[columns.moves()];
    if moves.is_primitive() && moves.get_physical_type() != PhysicalType::BYTE_ARRAY {
        return Err(row::only_counts());
    }
    Ok(columns)
}

fn check_chunk(chunk: &ColumnChunkMetaData, input: &Input) -> Result<()> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
    let within = 0..=input.len() as i64;
    if !within.contains(&start) || !within.contains(&chunk.compressed_size()) {
        return Err(Error::malformed("the Parquet footer places a column outside the file"));
    }
    if chunk.uncompressed_size() > MAX_CHUNK_BYTES {
        let gib = MAX_CHUNK_BYTES >> 30;
        return Err(Error::limit(format!(
            "a column of one row group is past the limit of {gib} GiB"
        )));
    }
    Ok(())
}

fn rows_of(input: &Input) -> Result<(GameColumns, RowIter<'static>)> {
    let footer = footer(input)?;
    let columns = columns_of(&footer)?;
    for chunk in footer.row_groups().iter().flat_map(|group| group.columns()) {
        check_chunk(chunk, input)?;
    }
    let schema = footer.file_metadata().schema();
    let used = schema.get_fields().iter().enumerate().filter(|(index, _)| columns.uses(*index));
    let used = used.map(|(_, field)| Arc::clone(field)).collect();
    let projection =
        Type::group_type_builder(schema.name()).with_fields(used).build().map_err(parquet_error)?;

    // The decoder reads a `File`, and the input may be a pipe or a member of an archive.
    let mut copy = temporary_file()?;
    std::io::copy(&mut input.reader(), &mut copy)?;
    let rows =
        RowIter::from_file_into(Box::new(SerializedFileReader::new(copy).map_err(parquet_error)?));
    Ok((columns.without_unused(), rows.project(Some(projection)).map_err(parquet_error)?))
}

fn value_of(field: &Field) -> Value {
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.as_str().into(),
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into(),
        Field::ListInternal(list) => list.elements().iter().map(value_of).collect(),
        Field::Group(group) => {
            group.get_column_iter().map(|(name, field)| (name.as_str(), value_of(field))).collect()
        }
        Field::Int(number) => (*number).into(),
        Field::Long(number) => (*number).into(),
        // Other numbers, and dates.
        other => {
            let text = other.to_string();
            text.parse().map_or(Value::String(text), Value::Number)
        }
    }
}

struct ParquetRounds {
    input: Input,
    columns: GameColumns,
    /// `None` after the last row, or after damage.
    rows: Option<RowIter<'static>>,
    rows_read: usize,
    said: SaidWarnings,
}

impl ParquetRounds {
    fn add(&self, row: Row, part: &mut ParsedPart) -> Result<()> {
        let cells = row.into_columns();
        part.moves.clear();
        let GameFacts { header, notes, .. } =
            self.columns.read(|column| value_of(&cells[column].1), part)?;
        part.games.push(&part.moves, header, notes)
    }

    fn part(&mut self) -> Games {
        let mut part = ParsedPart::default();
        while let Some(rows) = &mut self.rows
            && part.games.move_bytes() + 128 * part.games.len() < PART_BYTES
        {
            self.rows_read += 1;
            let added = match guarded(|| rows.next().transpose().map_err(parquet_error)) {
                Ok(Some(row)) => self.add(row, &mut part),
                ended => {
                    self.rows = None;
                    ended.map(drop)
                }
            };
            if let Err(error) = added {
                part.games.push_error(error.at(format_args!("row {}", self.rows_read)));
            }
        }
        self.said.drop_repeats(&mut part.games);
        part.games
    }
}

impl Iterator for ParquetRounds {
    type Item = Result<Vec<Games>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.as_ref()?;
        if let Err(error) = self.input.check() {
            self.rows = None;
            return Some(Err(error));
        }
        let mut round = Vec::new();
        while self.rows.is_some() && round.len() < ROUND_PARTS {
            round.push(self.part());
        }
        Some(Ok(round))
    }
}
