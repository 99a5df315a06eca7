//! One row group, encoded in memory.

use std::sync::Arc;

use bytes::Bytes;
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::SchemaDescriptor;

use super::parquet_error;
use crate::Result;
use crate::table::{Value, for_each_row};

/// Rows that are turned into columns at once. They stay in a core's cache.
const BATCH_ROWS: usize = 1024;

pub(super) struct Group {
    pub(super) schema: Arc<SchemaDescriptor>,
    pub(super) properties: Arc<WriterProperties>,
    /// Whole rows, as `cells` encodes them.
    pub(super) blocks: Vec<Vec<u8>>,
}

pub(super) struct EncodedColumn {
    pub(super) pages: Bytes,
    pub(super) metadata: ColumnCloseResult,
}

impl Group {
    pub(super) fn encode(self) -> Result<Vec<EncodedColumn>> {
        let mut outs: Vec<_> =
            self.schema.columns().iter().map(|_| TrackedWrite::new(Vec::new())).collect();
        let mut columns = Vec::new();
        for (column, out) in self.schema.columns().iter().zip(&mut outs) {
            let pages = Box::new(SerializedPageWriter::new(out));
            let writer = get_column_writer(Arc::clone(column), Arc::clone(&self.properties), pages);
            columns.push((writer, ColumnCells::default()));
        }
        for block in self.blocks {
            for_each_row(&block, columns.len(), |values| {
                for ((writer, batch), &value) in columns.iter_mut().zip(values) {
                    batch.push(value);
                    if batch.present.len() == BATCH_ROWS {
                        batch.hand_to(writer)?;
                    }
                }
                Ok(())
            })?;
        }
        let mut closed = Vec::new();
        for (mut writer, mut batch) in columns {
            batch.hand_to(&mut writer)?;
            closed.push(writer.close().map_err(parquet_error)?);
        }
        let column = |(out, metadata): (TrackedWrite<Vec<u8>>, _)| {
            Ok(EncodedColumn { pages: out.into_inner().map_err(parquet_error)?.into(), metadata })
        };
        outs.into_iter().zip(closed).map(column).collect()
    }
}

/// Some cells of one column. Only the vector of its type is used.
#[derive(Default)]
struct ColumnCells {
    present: Vec<i16>,
    ints: Vec<i64>,
    floats: Vec<f64>,
    texts: Vec<ByteArray>,
}

impl ColumnCells {
    fn push(&mut self, value: Value<'_>) {
        self.present.push(i16::from(value != Value::Null));
        match value {
            Value::Null => {}
            Value::Int(number) => self.ints.push(number),
            Value::Float(number) => self.floats.push(number),
            Value::Text(text) => {
                // Most text repeats one of the last few values, which can then be shared.
                let mut recent = self.texts.iter().rev().take(8);
                let shared = recent.find(|earlier| earlier.data() == text.as_bytes()).cloned();
                self.texts.push(shared.unwrap_or_else(|| text.into()));
            }
        }
    }

    fn hand_to(&mut self, writer: &mut ColumnWriter<'_>) -> Result<()> {
        let Self { present, ints, floats, texts } = self;
        let levels = Some(&present[..]);
        match writer {
            ColumnWriter::Int64ColumnWriter(writer) => writer.write_batch(ints, levels, None),
            ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(floats, levels, None),
            ColumnWriter::ByteArrayColumnWriter(writer) => writer.write_batch(texts, levels, None),
            _ => unreachable!("a table has no other type"),
        }
        .map_err(parquet_error)?;
        present.clear();
        ints.clear();
        floats.clear();
        texts.clear();
        Ok(())
    }
}
