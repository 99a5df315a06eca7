//! The jobs. Each joins a kind of item, a solver and the columns of its table.
//!
//! A job's options become a `JobPlan` (`list`, `plan`). For each file, `dispatch` starts the plans
//! that take it, and `rounds` or `games` feeds them its items. `trim` is the smallest job, and the
//! one to read first.

mod answer_files;
mod areas;
pub(crate) mod chess;
pub(crate) mod circle;
pub(crate) mod cuboid;
mod cut;
mod dispatch;
pub(crate) mod fit;
pub(crate) mod forced;
mod games;
mod grids;
pub(crate) mod info;
mod list;
mod listing;
pub(crate) mod map;
pub(crate) mod omok;
pub(crate) mod outline;
mod part_answers;
mod parts;
mod places;
mod plan;
pub(crate) mod question;
pub(crate) mod rect;
mod rounds;
mod shared_options;
pub(crate) mod square;
mod stage;
mod text_file;
pub(crate) mod trim;
pub(crate) mod volume;

pub(crate) use dispatch::rounds;
pub(crate) use games::{GameJob, GamePart};
pub use grids::GridJob;
pub(crate) use grids::ItemName;
pub(crate) use plan::{Describe, JobPlan, Work};
pub(crate) use rounds::{MoreRows, RowRounds, Step};
pub(crate) use stage::Stage;

pub(crate) use list::public;
pub use list::{JOBS, JobKind};

use gridmill_io::table::{Column, Schema};
use shared_options::grid_job_options;

/// Every column that each job's table can have. `merge` and `check` take the types of columns from
/// these.
pub fn widest_schemas() -> Vec<Schema> {
    let of_jobs = JOBS.iter().map(|kind| kind.with_defaults().widest_schema());
    of_jobs.chain([volume::widest_fit_schema()]).chain(outline::widest_schemas()).collect()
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

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    #[test]
    fn a_column_has_one_type_in_every_job() {
        let mut types = HashMap::new();
        // In outlines these are measures, and elsewhere counts of cells or moves.
        let columns = super::widest_schemas().into_iter().flat_map(|schema| schema.columns);
        for column in columns.filter(|column| !["area", "length"].contains(&column.name)) {
            assert_eq!(
                *types.entry(column.name).or_insert(column.holds),
                column.holds,
                "{column:?}"
            );
        }
    }
}
