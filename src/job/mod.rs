//! The jobs. Each joins a kind of item, a solver and the columns of its table.

mod areas;
pub(crate) mod chess;
pub(crate) mod circle;
pub(crate) mod fit;
pub(crate) mod forced;
mod games;
mod grids;
pub(crate) mod info;
mod listing;
pub(crate) mod map;
pub(crate) mod omok;
mod part_answers;
mod parts;
mod plan;
pub(crate) mod question;
pub(crate) mod rect;
pub(crate) mod square;

pub(crate) use games::{GameJob, GamePart};
pub(crate) use grids::{GridJob, MoreRows, Step};
pub(crate) use plan::{Counter, Describe, JobPlan, Report, RowRounds, Stage, Work, rounds};

use gridmill_io::grids::GridItem;
use gridmill_io::table::{Column, Schema};
use gridmill_io::{GameOptions, GridOptions};

use crate::Result;

/// The list of jobs, handed to a macro: each one's line of help, its variant, and its module here
/// and in `cli/` with the options that it has here.
macro_rules! with_jobs {
    ($declare:ident) => {
        $declare! {
            /// Find the largest square of set cells in each grid
            Square: square::SquareOptions,
            /// Find the largest rectangle of set cells in each grid
            Rect: rect::RectOptions,
            /// Find the largest circle of set cells in each grid
            Circle: circle::CircleOptions,
            /// Find the places where a window of a given size fits among the set cells
            Fit: fit::FitOptions,
            /// Find the fewest row and column swaps that turn each board into a chessboard
            Chess: chess::ChessOptions,
            /// Replay five-in-a-row games and tell how each really ended
            Omok: omok::OmokOptions,
            /// Tell how each grid is understood: its format, shape, cell rule and share of set cells
            Info: info::InfoOptions,
            /// Find the shortest forced win by continuous fours in each game
            Forced: forced::ForcedOptions,
        }
    };
}

pub(crate) use with_jobs;

macro_rules! declare {
    ($($(#[$help:meta])* $variant:ident: $module:ident::$options:ident,)*) => {
        /// The question that a batch answers for every item.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Job {
            $($(#[$help])* $variant($module::$options),)*
        }

        /// What `batch` offers of this module.
        pub(crate) mod public {
            pub use super::Job;
            pub use super::map::{Crs, Size};
            $(pub use super::$module::$options;)*
        }

        impl Job {
            /// Fails if the options contradict each other.
            pub(crate) fn plan(&self) -> Result<JobPlan> {
                match self {
                    $(Self::$variant(options) => options.plan(),)*
                }
            }

            /// The job of this name, if it needs no options but how files are read.
            pub(crate) fn plain(name: &str, grids: &GridOptions, games: &GameOptions) -> Option<Self> {
                $(if name.eq_ignore_ascii_case(stringify!($module)) {
                    return <$module::$options>::plain(grids, games).map(Self::$variant);
                })*
                None
            }

            /// The names that `plain` takes.
            pub(crate) fn plain_names() -> impl Iterator<Item = &'static str> {
                let is_plain = |name: &&str| {
                    Self::plain(name, &GridOptions::default(), &GameOptions::default()).is_some()
                };
                [$(stringify!($module)),*].into_iter().filter(is_plain)
            }
        }

        /// For each job, every column that its rows for items can have, to read its tables back.
        pub(crate) fn widest_schemas() -> Vec<Schema> {
            vec![$(<$module::$options>::widest_schema(),)*]
        }
    };
}

with_jobs!(declare);

impl Job {
    /// What the job's rows place on a grid, which was read under the options in the job's plan.
    pub(crate) fn findings(
        &self,
        stored: &GridItem,
        warn: &mut dyn FnMut(&str),
    ) -> Result<question::Findings> {
        match self {
            Self::Square(options) => options.findings(stored, warn),
            Self::Rect(options) => options.findings(stored, warn),
            Self::Circle(options) => options.findings(stored, warn),
            Self::Fit(options) => options.findings(stored, warn),
            Self::Info(options) => options.findings(stored),
            _ => Ok(Box::new(std::iter::empty())),
        }
    }
}

/// A job's own columns between `path`, `item` and `error`.
fn item_schema(own: &[&[Column]], answer: Option<&'static str>) -> Schema {
    let first = [Column::path("path"), Column::int("item")];
    Schema { columns: [&first, &own.concat()[..], &[Column::text("error")]].concat(), answer }
}

/// These columns if a flag is on, and else none.
fn only_if(on: bool, columns: &'static [Column]) -> &'static [Column] {
    if on { columns } else { &[] }
}

/// The flag, if it is on.
fn flag(on: bool, name: &str) -> Option<String> {
    on.then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    #[test]
    fn a_column_has_one_type_in_every_job() {
        let mut types = HashMap::new();
        for column in super::widest_schemas().into_iter().flat_map(|schema| schema.columns) {
            assert_eq!(
                *types.entry(column.name).or_insert(column.holds),
                column.holds,
                "{column:?}"
            );
        }
    }
}
