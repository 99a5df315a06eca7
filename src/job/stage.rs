//! A job's last step, for tables that need all rows in order: totals, ratings or repeats.

use gridmill_io::table::{Out, Row, RowSink, Rows, Schema};

use crate::Result;

/// Creates a stage that has seen no row yet.
pub(crate) type MakeStage = Box<dyn Fn() -> Box<dyn Stage> + Send + Sync>;

/// Creates a writer that shows a stage's rows under `--format table`.
pub(crate) type MakeLayout = for<'a> fn(Out<'a>) -> Box<dyn RowSink + 'a>;

/// Turns the rows that a job's workers made into the rows of its table, on one thread.
pub(crate) trait Stage {
    /// The columns of the rows that it writes.
    fn schema(&self) -> Schema;

    /// Takes the next row of the workers, and writes any number of rows to `out`.
    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()>;

    /// Writes the rows that had to wait for the last input, such as totals.
    fn finish(&mut self, _out: &mut Rows) {}

    /// A layout of its own for `--format table`, in place of aligned columns.
    fn layout(&self) -> Option<MakeLayout> {
        None
    }
}
