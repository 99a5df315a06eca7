//! Rows to Parquet. The thread that writes the table only splits the rows into row groups.
//!
//! Each group is encoded on a thread of its own, outside the rayon pool. In the pool, a worker
//! could steal a group while it waits for a round, and so delay that round about twentyfold.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{SchemaDescriptor, Type};

use super::group::{EncodedColumn, Group};
use super::parquet_error;
use crate::Result;
use crate::table::{Column, ColumnType, Out, cells};

const GROUP_ROWS: usize = 1 << 17;
const GROUP_TEXT_BYTES: usize = 32 << 20;
/// The most groups that are encoded at once. Each holds about 15 MB, and this many keep up with the
/// thread that feeds them.
const MOST_GROUPS_UNDER_WAY: usize = 16;

pub(in crate::table) struct ParquetWriter<'a> {
    file: SerializedFileWriter<Out<'a>>,
    schema: Arc<SchemaDescriptor>,
    most_under_way: usize,
    under_way: VecDeque<JoinHandle<Result<Vec<EncodedColumn>>>>,
    /// The group that is being filled.
    blocks: Vec<Vec<u8>>,
    rows: usize,
    text_bytes: usize,
}

fn field_of(column: &Column) -> Result<Arc<Type>> {
    let (physical, logical) = match column.holds {
        ColumnType::Int => (Physical::INT64, None),
        ColumnType::Float => (Physical::DOUBLE, None),
        ColumnType::Text | ColumnType::Path => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let field = Type::primitive_type_builder(column.name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical);
    field.build().map(Arc::new).map_err(parquet_error)
}

impl<'a> ParquetWriter<'a> {
    pub(in crate::table) fn new(columns: &[Column], out: Out<'a>) -> Result<Self> {
        let fields = columns.iter().map(field_of).collect::<Result<_>>()?;
        let schema = Type::group_type_builder("gridmill").with_fields(fields).build();
        let schema = Arc::new(schema.map_err(parquet_error)?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            file: SerializedFileWriter::new(out, Arc::clone(&schema), Arc::new(properties))
                .map_err(parquet_error)?,
            schema: Arc::new(SchemaDescriptor::new(schema)),
            most_under_way: 1,
            under_way: VecDeque::new(),
            blocks: Vec::new(),
            rows: 0,
            text_bytes: 0,
        })
    }

    pub(in crate::table) fn use_threads(&mut self, threads: usize) {
        self.most_under_way = threads.clamp(1, MOST_GROUPS_UNDER_WAY);
    }

    /// Takes whole rows, as `cells` encodes them. Groups do not depend on how rows fall into blocks.
    pub(in crate::table) fn write(&mut self, mut block: Vec<u8>) -> Result<()> {
        let mut counted = 0;
        while counted < block.len() {
            let row = cells::measure_row(&block[counted..], self.schema.num_columns())?;
            counted += row.bytes;
            self.rows += 1;
            self.text_bytes += row.text_bytes;
            if self.rows == GROUP_ROWS || self.text_bytes > GROUP_TEXT_BYTES {
                let rest = block.split_off(std::mem::take(&mut counted));
                self.blocks.push(std::mem::replace(&mut block, rest));
                self.hand_over_group()?;
            }
        }
        // The block is held until its group is full, so its spare capacity is given back.
        block.shrink_to_fit();
        self.blocks.extend((!block.is_empty()).then_some(block));
        Ok(())
    }

    fn take_group(&mut self) -> Group {
        (self.rows, self.text_bytes) = (0, 0);
        Group {
            schema: Arc::clone(&self.schema),
            properties: Arc::clone(self.file.properties()),
            blocks: std::mem::take(&mut self.blocks),
        }
    }

    fn hand_over_group(&mut self) -> Result<()> {
        self.append_all_but(self.most_under_way - 1)?;
        let group = self.take_group();
        self.under_way.push_back(Builder::new().spawn(move || group.encode())?);
        Ok(())
    }

    /// Waits for the oldest groups and writes them, until only the `latest` are still being
    /// encoded.
    fn append_all_but(&mut self, latest: usize) -> Result<()> {
        while self.under_way.len() > latest
            && let Some(thread) = self.under_way.pop_front()
        {
            self.append(thread.join().unwrap_or_else(|panic| resume_unwind(panic))?)?;
        }
        Ok(())
    }

    fn append(&mut self, columns: Vec<EncodedColumn>) -> Result<()> {
        let mut group = self.file.next_row_group().map_err(parquet_error)?;
        for EncodedColumn { pages, metadata } in columns {
            group.append_column(&pages, metadata).map_err(parquet_error)?;
        }
        group.close().map_err(parquet_error)?;
        Ok(())
    }

    pub(in crate::table) fn finish(mut self) -> Result<()> {
        let last = (self.rows > 0).then(|| self.take_group().encode()).transpose()?;
        self.append_all_but(0)?;
        last.map_or(Ok(()), |columns| self.append(columns))?;
        Ok(self.file.into_inner().map_err(parquet_error)?.flush()?)
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::bytes::Input;
    use crate::table::Value;
    use crate::table::read::TableReader;

    #[test]
    fn the_file_depends_on_neither_blocks_nor_threads_and_reads_back() {
        let row = |index: usize| {
            let text = ["black", "white", "none"][index % 3];
            let share = if index.is_multiple_of(5) {
                Value::Null
            } else {
                Value::Float(index as f64 / 4.0)
            };
            [Value::Int(index as i64), Value::Text(text), share]
        };
        let indices: Vec<_> = (0..2 * GROUP_ROWS + 7).collect();
        let share = Column { name: "share", holds: ColumnType::Float };
        let columns = [Column::int("item"), Column::text("winner"), share];
        let written = |rows_a_block: usize, threads: usize| {
            let mut bytes = Vec::new();
            let mut writer = ParquetWriter::new(&columns, &mut bytes).unwrap();
            writer.use_threads(threads);
            for indices in indices.chunks(rows_a_block) {
                let mut block = Vec::new();
                indices.iter().flat_map(|&at| row(at)).for_each(|it| cells::push(&mut block, it));
                writer.write(block).unwrap();
            }
            writer.finish().map(|()| bytes).unwrap()
        };
        let bytes = written(usize::MAX, 1);
        assert!(bytes == written(GROUP_ROWS, 2) && bytes == written(1000, 3));

        let mut records =
            TableReader::open(&Input::from_bytes("t", bytes), &|_| true).unwrap().unwrap();
        for index in indices {
            let record = records.next().unwrap().unwrap();
            assert!(record.iter().map(|cell| cell.value()).eq(row(index)), "{index}");
        }
        assert!(records.next().is_none());
    }
}
