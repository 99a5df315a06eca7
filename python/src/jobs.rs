//! Keyword arguments to the library's options, one function for each job.

use std::path::PathBuf;

use gridmill::batch::{
    Batch, ChessOptions, ForcedOptions, InfoOptions, Job, OmokOptions, RectOptions, SquareOptions,
};
use gridmill::grid::{CellTest, Number};
use gridmill::read::{GameOptions, GridOptions, Inputs, Io};
use gridmill::rect::Limits;
use gridmill::square::Algorithm;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::options::Options;

type MakeJob = fn(&mut Options) -> PyResult<Job>;

const JOBS: &[(&str, MakeJob)] = &[
    ("square", square),
    ("rect", rect),
    ("chess", chess),
    ("info", info),
    ("omok", omok),
    ("forced", forced),
];

pub(crate) fn batch(job: &str, paths: Vec<PathBuf>, mut options: Options) -> PyResult<Batch> {
    let Some((_, make_job)) = JOBS.iter().find(|(name, _)| *name == job) else {
        let names = JOBS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        return Err(PyValueError::new_err(format!("unknown job '{job}'; the jobs are {names}")));
    };
    let Inputs { paths, from, io, .. } = inputs(paths, &mut options)?;
    let mut batch = Batch::new(make_job(&mut options)?, paths);
    batch.from = from;
    batch.io = io;
    batch.threads = threads(&mut options)?;
    batch.shard = options.parse("shard")?;
    options.finish(job)?;
    Ok(batch)
}

pub(crate) fn threads(options: &mut Options) -> PyResult<usize> {
    Ok(options.whole("threads")?.unwrap_or(0))
}

pub(crate) fn inputs(paths: Vec<PathBuf>, options: &mut Options) -> PyResult<Inputs> {
    let modes = [("auto", Io::Auto), ("mmap", Io::Mmap), ("read", Io::Read)];
    let mut inputs = Inputs::new(paths);
    inputs.from = options.parse("from_")?;
    inputs.io = options.choice("io", &modes)?.unwrap_or_default();
    Ok(inputs)
}

pub(crate) fn grids(options: &mut Options) -> PyResult<GridOptions> {
    let mut grids = GridOptions::default();
    grids.cells.test = cell_test(options)?;
    grids.cells.invert = options.switch("invert")?;
    grids.cells.band = options.positive("band")?;
    grids.raw = options.parse("raw")?;
    grids.stack = options.switch("stack")?;
    Ok(grids)
}

fn cell_test(options: &mut Options) -> PyResult<CellTest> {
    options.at_most_one(&["threshold", "value", "valid"])?;
    let least = options.parse_with("threshold", number)?;
    let values = options.parse_with("value", |text| text.split(',').map(number).collect())?;
    Ok(match (least, values) {
        (Some(least), _) => CellTest::AtLeast(least),
        (_, Some(values)) => CellTest::OneOf(values),
        _ if options.switch("valid")? => CellTest::Valid,
        _ => CellTest::NonZero,
    })
}

fn number(text: &str) -> Result<Number, String> {
    match text.parse::<Number>() {
        Ok(Number::Float(value)) if value.is_nan() => Err("NaN cells are never set".to_owned()),
        parsed => parsed.map_err(|error| error.to_string()),
    }
}

pub(crate) fn games(options: &mut Options) -> PyResult<GameOptions> {
    let mut games = GameOptions::default();
    games.rule = options.parse("rule")?;
    games.size = options.whole("size")?;
    games.encoding = options.parse("encoding")?;
    Ok(games)
}

fn square(options: &mut Options) -> PyResult<Job> {
    let algorithms = [
        ("auto", Algorithm::Auto),
        ("wavefront", Algorithm::Wavefront),
        ("bitwise", Algorithm::Bitwise),
    ];
    let mut job = SquareOptions::default();
    job.grids = grids(options)?;
    job.count = options.switch("count")?;
    job.algorithm = options.choice("algorithm", &algorithms)?.unwrap_or_default();
    job.top = options.positive("top")?;
    job.world = options.switch("world")?;
    Ok(Job::Square(job))
}

fn rect(options: &mut Options) -> PyResult<Job> {
    let mut job = RectOptions::default();
    job.grids = grids(options)?;
    let (height, width) = options.pair("min_size")?.unwrap_or_default();
    job.limits = Limits::default().min_size(height, width);
    if let Some((height, width)) = options.pair("aspect")? {
        job.limits = job.limits.aspect(height, width);
    }
    job.top = options.positive("top")?;
    job.world = options.switch("world")?;
    Ok(Job::Rect(job))
}

fn chess(options: &mut Options) -> PyResult<Job> {
    let mut job = ChessOptions::default();
    job.grids = grids(options)?;
    job.plan = options.switch("plan")?;
    Ok(Job::Chess(job))
}

fn info(options: &mut Options) -> PyResult<Job> {
    let mut job = InfoOptions::default();
    job.grids = grids(options)?;
    Ok(Job::Info(job))
}

fn omok(options: &mut Options) -> PyResult<Job> {
    options.at_most_one(&["details", "summary"])?;
    let games = games(options)?;
    let mut job = OmokOptions::default();
    job.rule = games.rule;
    job.size = games.size;
    job.encoding = games.encoding;
    job.check = options.switch("check")?;
    job.details = options.switch("details")?;
    job.unique = options.switch("unique")?;
    job.summary = options.switch("summary")?;
    Ok(Job::Omok(job))
}

fn forced(options: &mut Options) -> PyResult<Job> {
    let mut job = ForcedOptions::default();
    job.games = games(options)?;
    Ok(Job::Forced(job))
}
