//! Columns lined up for people to read.

use unicode_width::UnicodeWidthStr;

use super::{Column, ColumnType, Out, RowSink, Value};
use crate::Result;
use crate::support::escape;

/// Rows held back to measure the columns. Later ones may overflow them.
const MEASURED_ROWS: usize = 1000;

pub(super) struct Aligned<'a> {
    out: Out<'a>,
    numeric: Vec<bool>,
    widths: Vec<usize>,
    /// The header and the rows measured so far, until they are written.
    held: Option<Vec<Vec<String>>>,
}

impl<'a> Aligned<'a> {
    pub(super) fn new(columns: &[Column], out: Out<'a>) -> Self {
        let is_numeric = |it: &Column| matches!(it.holds, ColumnType::Int | ColumnType::Float);
        let header = columns.iter().map(|column| escape::printable(column.name).into()).collect();
        Self {
            out,
            numeric: columns.iter().map(is_numeric).collect(),
            widths: columns.iter().map(|column| column.name.len()).collect(),
            held: Some(vec![header]),
        }
    }

    fn write(&mut self, cells: &[String]) -> Result<()> {
        let mut line = String::new();
        for ((cell, &width), &numeric) in cells.iter().zip(&self.widths).zip(&self.numeric) {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line.extend(if numeric { [&padding, cell, "  "] } else { [cell, &padding, "  "] });
        }
        Ok(writeln!(self.out, "{}", line.trim_end())?)
    }

    fn release(&mut self) -> Result<()> {
        self.held.take().iter().flatten().try_for_each(|cells| self.write(cells))
    }
}

impl RowSink for Aligned<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let shown = |value: &Value<'_>| match *value {
            Value::Null => String::new(),
            Value::Int(number) => number.to_string(),
            // Rounded, so that 0.1 + 0.2 does not widen a column.
            Value::Float(number) => ((number * 1e9).round() / 1e9).to_string(),
            Value::Text(string) => escape::printable(string).into_owned(),
        };
        let cells: Vec<_> = values.iter().map(shown).collect();
        let Some(held) = &mut self.held else { return self.write(&cells) };
        for (width, cell) in self.widths.iter_mut().zip(&cells) {
            *width = cell.width().max(*width);
        }
        held.push(cells);
        if held.len() > MEASURED_ROWS { self.release() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.release()?;
        Ok(self.out.flush()?)
    }
}
