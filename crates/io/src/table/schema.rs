//! Columns, values, and rows that are read by column name.

use crate::{Error, Result};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// [`Value::Int`].
    Int,
    /// [`Value::Float`].
    Float,
    /// [`Value::Text`].
    Text,
    /// [`Value::Text`] that is a path as gridmill prints it, and accepts it back.
    Path,
}

/// The name and type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub holds: ColumnType,
}

impl Column {
    #[doc(hidden)]
    pub const fn new(name: &'static str, holds: ColumnType) -> Self {
        Self { name, holds }
    }

    #[doc(hidden)]
    pub const fn int(name: &'static str) -> Self {
        Self { name, holds: ColumnType::Int }
    }

    #[doc(hidden)]
    pub const fn text(name: &'static str) -> Self {
        Self { name, holds: ColumnType::Text }
    }

    #[doc(hidden)]
    pub const fn path(name: &'static str) -> Self {
        Self { name, holds: ColumnType::Path }
    }

    /// Its name in the header.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The type of its values, any of which may also be [`Value::Null`].
    pub fn holds(self) -> ColumnType {
        self.holds
    }
}

/// One cell of a table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// What does not apply.
    Null,
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Text, which is never empty.
    Text(&'a str),
}

/// One row of a table.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    #[doc(hidden)]
    pub columns: &'a [Column],
    #[doc(hidden)]
    pub values: &'a [Value<'a>],
}

impl<'a> Row<'a> {
    /// The table's columns.
    pub fn columns(self) -> &'a [Column] {
        self.columns
    }

    /// A value for each column.
    pub fn values(self) -> &'a [Value<'a>] {
        self.values
    }

    /// The value in a column, or `None` if the table has none of that name.
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        Some(self.values[self.columns.iter().position(|column| column.name == name)?])
    }

    /// The whole number in a column, if there is one.
    pub fn int(self, name: &str) -> Option<i64> {
        if let Value::Int(number) = self.get(name)? { Some(number) } else { None }
    }

    /// The float in a column, if there is one.
    pub fn float(self, name: &str) -> Option<f64> {
        if let Value::Float(number) = self.get(name)? { Some(number) } else { None }
    }

    /// The text in a column, if there is any.
    pub fn text(self, name: &str) -> Option<&'a str> {
        if let Value::Text(text) = self.get(name)? { Some(text) } else { None }
    }
}

/// The columns of a table, and which of them `--format answer` prints.
#[derive(Clone, Debug)]
pub struct Schema {
    pub columns: Vec<Column>,
    pub answer: Option<&'static str>,
}

impl Schema {
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }
}

/// These fail and do not panic, since a row may come from a damaged resume journal.
impl<'a> Value<'a> {
    #[doc(hidden)]
    pub fn int(self) -> Result<i64> {
        if let Self::Int(number) = self { Ok(number) } else { Err(damaged_rows()) }
    }

    #[doc(hidden)]
    pub fn text(self) -> Result<&'a str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(damaged_rows()) }
    }
}

pub(super) fn damaged_rows() -> Error {
    Error::malformed("damaged rows")
}
