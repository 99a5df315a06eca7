//! Keyword arguments, which are the command's flags and are parsed by the same declarations.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use gridmill::batch::{Batch, Job};
use gridmill::grid::CellRule;
use gridmill::options::{
    self, Arity, Field, Given, InputOptions, JOBS, JobKind, PoolOptions, Setting, ShardOptions,
};
use gridmill::read::{GameOptions, GridOptions, Point};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raise;

gridmill_io::options! {
    /// The keywords of `solve`.
    struct SolveKeywords {
        job: Job = Job::Square(Default::default()),
        opening: InputOptions,
        pool: PoolOptions,
        part: ShardOptions,
    }
}

gridmill_io::options! {
    /// The keywords of `read_grid`.
    pub(crate) struct GridKeywords {
        pub(crate) grids: GridOptions,
        pub(crate) opening: InputOptions,
        pub(crate) pool: PoolOptions,
    }
}

gridmill_io::options! {
    /// The keywords of `read_games`.
    pub(crate) struct GameKeywords {
        pub(crate) games: GameOptions,
        pub(crate) opening: InputOptions,
    }
}

gridmill_io::options! {
    /// The keywords that choose the cells of an array, as the fields of `GridOptions` do for a file.
    pub(crate) struct ArrayKeywords {
        pub(crate) cells: CellRule,
        pub(crate) fill_holes: u64,
        pub(crate) margin: usize,
        pub(crate) at: Option<Point>,
        pub(crate) pool: PoolOptions,
    }
    check = Self::check;
}

impl ArrayKeywords {
    fn check(&self) -> gridmill::Result<()> {
        self.cells.validate()
    }
}

/// What `gridmill._options.spelt` makes of a value that is neither `None` nor `False`.
#[derive(Clone, FromPyObject)]
enum Spelt {
    /// Always true: a switch that is off is left out.
    Switch(#[expect(dead_code, reason = "it tells the variant")] bool),
    Texts(Vec<OsString>),
}

/// The keywords of one call, by the names of their fields.
#[derive(Clone, FromPyObject)]
pub(crate) struct Keywords(BTreeMap<String, Spelt>);

impl Keywords {
    /// `options` with these keywords set and checked. `taker` names the function in errors.
    pub(crate) fn parse<T: Field>(self, mut options: T, taker: &str) -> PyResult<T> {
        let mut given = Given::default();
        for (name, value) in self.0 {
            match value {
                Spelt::Switch(_) => given.switch_on(&name),
                Spelt::Texts(texts) => given.add(&name, texts),
            }
        }
        options::parse(&mut options, given, taker)
            .and_then(|()| options.validate())
            .map_err(raise)?;
        Ok(options)
    }

    pub(crate) fn batch(self, job: &str, paths: &[PathBuf]) -> PyResult<Batch> {
        let SolveKeywords { job, opening, pool, part } =
            self.parse(SolveKeywords::of(job)?, job)?;
        Ok(options::batch(job, opening.inputs(paths), pool, part))
    }
}

impl SolveKeywords {
    fn of(job: &str) -> PyResult<Self> {
        let kind = JobKind::named(job).ok_or_else(|| {
            PyValueError::new_err(format!(
                "unknown job '{job}'; the jobs are {}",
                jobs().join(", ")
            ))
        })?;
        Ok(Self { job: kind.with_defaults(), ..Self::default() })
    }
}

/// The names of the jobs.
#[pyfunction]
pub(crate) fn jobs() -> Vec<&'static str> {
    JOBS.iter().map(|kind| kind.name).collect()
}

/// The fields of `gridmill._options.Keyword` in order.
type Declared = (&'static str, Option<&'static str>, &'static str, Vec<String>, bool, bool);

/// The keywords that a job, `read_grid`, `read_games` or a function of an `array` takes.
#[pyfunction]
pub(crate) fn keywords(taker: &str) -> PyResult<Vec<Declared>> {
    let settings = match taker {
        "read_grid" => options::settings(&GridKeywords::default()),
        "read_games" => options::settings(&GameKeywords::default()),
        "array" => options::settings(&ArrayKeywords::default()),
        job => options::settings(&SolveKeywords::of(job)?),
    };
    let declared = |Setting { flag, arity, hint, words, .. }| {
        let words = words().into_iter().map(|word| word.name).collect();
        let takes_several = matches!(arity, Arity::Repeated | Arity::Listed);
        (flag.name, flag.alias, hint, words, takes_several, flag.is_required)
    };
    Ok(settings.into_iter().map(declared).collect())
}
