//! A job's last step, for tables that need all rows in order: totals, ratings or repeats.

use gridmill_io::table::{Out, Row, RowSink, Rows, Schema};

use crate::Result;

pub(crate) type MakeStage = Box<dyn Fn() -> Box<dyn Stage> + Send + Sync>;

pub(crate) type MakeLayout = for<'a> fn(Out<'a>) -> Box<dyn RowSink + 'a>;

/// Turns the rows that a job's workers made into the rows of its table, on one thread.
pub(crate) trait Stage {
    /// The final table.
    fn schema(&self) -> Schema;

    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()>;

    fn finish(&mut self, _out: &mut Rows) {}

    /// What lays its rows out for people in place of aligned columns, if anything does.
    fn layout(&self) -> Option<MakeLayout> {
        None
    }
}
