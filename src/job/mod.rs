//! The jobs: each joins a kind of input, a solver and the columns of its table.

mod areas;
mod chess;
mod grids;
mod info;
mod omok;

use std::sync::Arc;

pub(crate) use crate::read::find::Takes;
pub use areas::{RectOptions, SquareOptions};
pub use chess::ChessOptions;
pub use info::InfoOptions;
pub use omok::OmokOptions;

use crate::Result;
use crate::read::bytes::Input;
use crate::write::table::{Column, Rows, Value};

/// The question that a batch answers for every item.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Job {
    /// The largest square of set cells.
    Square(SquareOptions),
    /// The largest rectangle of set cells.
    Rect(RectOptions),
    /// The fewest swaps to a chessboard.
    Chess(ChessOptions),
    /// How each five-in-a-row game ended.
    Omok(OmokOptions),
    /// How each grid is understood.
    Info(InfoOptions),
}

impl Job {
    pub(crate) fn solver(&self) -> Result<Arc<dyn Solver>> {
        Ok(match self {
            Self::Square(options) => Arc::new(options.clone()),
            Self::Rect(options) => Arc::new(options.clone()),
            Self::Chess(options) => Arc::new(options.clone()),
            Self::Omok(options) => Arc::new(options.validated()?),
            Self::Info(options) => Arc::new(options.clone()),
        })
    }
}

/// Every column that a table with one row an item can have, for reading tables back.
pub(crate) fn known_columns() -> Vec<Column> {
    with_common_columns(
        [&areas::known_columns()[..], &chess::COLUMNS, &omok::all_columns(), &info::COLUMNS]
            .concat(),
    )
}

/// A job's own columns between `path`, `item` and `error`.
pub(crate) fn with_common_columns(own: Vec<Column>) -> Vec<Column> {
    [vec![Column::path("path"), Column::int("item")], own, vec![Column::text("error")]].concat()
}

/// A file's rows. Each round is a bounded amount of work, done in parallel inside `next`, and its
/// blocks are in order. The runner checks the file after each, so a round may stop short.
pub(crate) type Rounds = Box<dyn Iterator<Item = Vec<Rows>> + Send>;

/// A job as the runner sees it.
pub(crate) trait Solver: Send + Sync {
    /// The command and every flag that shapes the table, as typed, leaving out defaults.
    /// `--resume` compares it, so the wording must last.
    fn settings(&self) -> String;

    fn takes(&self) -> Takes<'_>;

    /// The columns that `solve` writes between `item` and `error`.
    fn columns(&self) -> Vec<Column>;

    /// Starts on a file. Blocks are made with `empty.fresh()`, and every item must be counted in
    /// a block's tally, which `begin` and `fail` do.
    fn solve(self: Arc<Self>, input: Input, empty: Rows) -> Result<Rounds>;

    /// A last step that needs all rows in order. A job with one cannot be sharded.
    fn stage(&self) -> Option<Box<dyn Stage>> {
        None
    }
}

/// Turns the rows that a job wrote into the rows of its table, on one thread.
pub(crate) trait Stage {
    /// All the columns of the final table.
    fn columns(&self) -> Vec<Column>;

    /// Takes a whole row, from `path` to `error`, and writes any number with `out.values`.
    fn row(&mut self, values: &[Value<'_>], out: &mut Rows) -> Result<()>;

    fn finish(&mut self, _out: &mut Rows) {}
}
