//! Rows that are made by column name: a struct stands for some columns, and a field for each.

use super::rows::{RowEncoding, push_short};
use super::short::{FIELD_ROOM, SLACK};
use super::{Column, ColumnType, Rows, ShortFields, Value};

/// Consecutive columns of a row. Declare them with [`columns!`].
pub trait Fields {
    const COLUMNS: &'static [Column];
    /// Whether all are whole numbers or `Word`s, which `write_short` takes.
    const ARE_SHORT: bool;

    fn write(self, out: &mut Rows);

    fn write_short(self, out: &mut ShortFields<'_>);
}

/// Declares a struct whose fields are columns, with their names and in their order.
#[macro_export]
macro_rules! columns {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$lifetime:lifetime>)? {
            $($(#[$field_attribute:meta])* $field:ident: $type:ty),* $(,)?
        }
    )*) => {$(
        $(#[$attribute])*
        $visibility struct $name $(<$lifetime>)? {
            $($(#[$field_attribute])* $visibility $field: $type),*
        }

        impl $(<$lifetime>)? $crate::table::Fields for $name $(<$lifetime>)? {
            const COLUMNS: &'static [$crate::table::Column] = &[$(
                $crate::table::Column::new(stringify!($field), <$type as $crate::table::Field>::TYPE)
            ),*];
            const ARE_SHORT: bool = true $(&& <$type as $crate::table::Field>::IS_SHORT)*;

            #[inline(always)]
            fn write_short(self, out: &mut $crate::table::ShortFields<'_>) {
                $($crate::table::Field::write_short(self.$field, out);)*
            }

            #[inline(always)]
            fn write(self, out: &mut $crate::table::Rows) {
                $($crate::table::Field::write(self.$field, out);)*
            }
        }
    )*};
}

pub use columns;

columns! {
    struct Item {
        item: u64,
    }
}

impl Rows {
    /// Starts a row with `path` and `item`.
    #[inline(always)]
    pub fn begin(&mut self, item: u64) -> &mut Self {
        // The only row of a small file would otherwise grow its block several times.
        self.bytes.reserve(self.path.1.len() + 8 * FIELD_ROOM);
        push_short(&mut self.bytes, &self.path.1);
        self.column = 1;
        self.put(Item { item })
    }

    /// Adds the next columns, which must be those that the table has here.
    #[inline(always)]
    pub fn put<F: Fields>(&mut self, fields: F) -> &mut Self {
        debug_assert_eq!(self.format.columns[self.column..][..F::COLUMNS.len()], *F::COLUMNS);
        match self.format.encoding {
            RowEncoding::Delimited(delimiter) if F::ARE_SHORT => {
                let start = self.bytes.len();
                self.bytes.resize(start + F::COLUMNS.len() * FIELD_ROOM + SLACK, 0);
                let mut short = ShortFields { room: &mut self.bytes[start..], used: 0, delimiter };
                fields.write_short(&mut short);
                let end = start + short.used;
                self.bytes.truncate(end);
                self.column += F::COLUMNS.len();
            }
            _ => fields.write(self),
        }
        self
    }
}

/// Columns that do not apply are all empty.
impl<F: Fields> Fields for Option<F> {
    const COLUMNS: &'static [Column] = F::COLUMNS;
    const ARE_SHORT: bool = F::ARE_SHORT;

    #[inline(always)]
    fn write_short(self, out: &mut ShortFields<'_>) {
        match self {
            Some(fields) => fields.write_short(out),
            None => F::COLUMNS.iter().for_each(|_| out.null()),
        }
    }

    #[inline(always)]
    fn write(self, out: &mut Rows) {
        match self {
            Some(fields) => fields.write(out),
            None => F::COLUMNS.iter().for_each(|_| out.value(Value::Null)),
        }
    }
}

/// The type of one field.
pub trait Field: Sized {
    const TYPE: ColumnType;
    const IS_SHORT: bool = false;

    fn write(self, out: &mut Rows);

    fn write_short(self, _out: &mut ShortFields<'_>) {
        unreachable!("the field is not short");
    }
}

/// Text of our own that needs no quoting, such as `black`: 20 bytes at most.
#[derive(Clone, Copy)]
pub struct Word(pub &'static str);

/// Text made by `path_label`, which needs no further guard against spreadsheets.
#[derive(Clone, Copy)]
pub struct Label<'a>(pub &'a str);

macro_rules! field {
    ($($type:ty: $column_type:ident, |$field:ident, $out:ident| $write:expr $(, short: $short:expr)?;)*) => {$(
        impl Field for $type {
            const TYPE: ColumnType = ColumnType::$column_type;

            #[inline(always)]
            fn write(self, $out: &mut Rows) {
                let $field = self;
                $write
            }
            $(
                const IS_SHORT: bool = true;

                #[inline(always)]
                fn write_short(self, $out: &mut ShortFields<'_>) {
                    let $field = self;
                    $short
                }
            )?
        }
    )*};
}

field! {
    i64: Int, |number, out| out.value(Value::Int(number)), short: out.int(number);
    u64: Int, |number, out| out.value(Value::Int(number as i64)), short: out.int(number as i64);
    usize: Int, |number, out| out.value(Value::Int(number as i64)), short: out.int(number as i64);
    f64: Float, |number, out| out.value(Value::Float(number));
    &str: Text, |text, out| out.value(Value::Text(text));
    String: Text, |text, out| out.value(Value::Text(&text));
    Word: Text, |word, out| out.word(word.0), short: out.word(word.0);
    Label<'_>: Path, |label, out| out.value(Value::Text(label.0));
}

impl<F: Field> Field for Option<F> {
    const TYPE: ColumnType = F::TYPE;
    const IS_SHORT: bool = F::IS_SHORT;

    #[inline(always)]
    fn write_short(self, out: &mut ShortFields<'_>) {
        match self {
            Some(field) => field.write_short(out),
            None => out.null(),
        }
    }

    #[inline(always)]
    fn write(self, out: &mut Rows) {
        match self {
            Some(field) => field.write(out),
            None => out.value(Value::Null),
        }
    }
}
