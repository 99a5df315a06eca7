//! Keyword arguments to the library's options, one function for each job.

use std::path::PathBuf;

use gridmill::batch::{
    Batch, ChessOptions, CircleOptions, FitOptions, ForcedOptions, InfoOptions, Job, OmokOptions,
    RectOptions, SquareOptions,
};
use gridmill::game::parse_moves;
use gridmill::grid::{CellTest, Number};
use gridmill::read::{GameOptions, GridOptions, Inputs, Io};
use gridmill::rect::Limits;
use gridmill::regions::Each;
use gridmill::square::Algorithm;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::options::Options;

type MakeJob = fn(&mut Options) -> PyResult<Job>;

const JOBS: &[(&str, MakeJob)] = &[
    ("square", square),
    ("rect", rect),
    ("circle", circle),
    ("fit", fit),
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
    grids.stored = options.switch("stored")?;
    grids.as_bands = options.switch("as_bands")?;
    grids.split_bands = options.switch("split_bands")?;
    grids.common = options.switch("common")?;
    grids.within = options.paths("within")?;
    grids.exclude = options.paths("exclude")?;
    grids.window = options.parse("window")?;
    grids.bbox = options.parse("bbox")?;
    grids.at = options.parse("at")?;
    Ok(grids)
}

fn cell_test(options: &mut Options) -> PyResult<CellTest> {
    for bound in ["threshold", "below"] {
        options.at_most_one(&[bound, "value", "valid", "colour"])?;
    }
    let least = options.parse_with("threshold", number)?;
    let limit = options.parse_with("below", number)?;
    let values = options.parse_with("value", |text| text.split(',').map(number).collect())?;
    let colours = options.parse_each("colour")?;
    Ok(match (least, limit, values) {
        (Some(least), Some(limit), _) => CellTest::Between(least, limit),
        (Some(least), None, _) => CellTest::AtLeast(least),
        (None, Some(limit), _) => CellTest::Below(limit),
        (None, None, Some(values)) => CellTest::OneOf(values),
        _ if !colours.is_empty() => CellTest::Colours(colours),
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
    games.position = options.parse_with("position", parse_moves)?;
    games.select = options.path("select")?;
    Ok(games)
}

/// What makes a part, and the fewest cells of one that is answered.
fn parts(options: &mut Options) -> PyResult<(Option<Each>, u64)> {
    Ok((options.parse("each")?, options.whole("min_cells")?.unwrap_or(0)))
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
    job.crs = options.parse("crs")?;
    (job.each, job.min_cells) = parts(options)?;
    Ok(Job::Square(job))
}

fn rect(options: &mut Options) -> PyResult<Job> {
    let mut job = RectOptions::default();
    job.grids = grids(options)?;
    job.min_size = options.parse("min_size")?;
    job.limits =
        Limits::default().either_way(options.switch("either_way")?).loose(options.switch("loose")?);
    if let Some((height, width)) = options.pair("aspect")? {
        job.limits = job.limits.aspect(height, width);
    }
    job.top = options.positive("top")?;
    job.world = options.switch("world")?;
    job.crs = options.parse("crs")?;
    (job.each, job.min_cells) = parts(options)?;
    Ok(Job::Rect(job))
}

fn circle(options: &mut Options) -> PyResult<Job> {
    let mut job = CircleOptions::default();
    job.grids = grids(options)?;
    job.world = options.switch("world")?;
    job.crs = options.parse("crs")?;
    (job.each, job.min_cells) = parts(options)?;
    Ok(Job::Circle(job))
}

fn fit(options: &mut Options) -> PyResult<Job> {
    options.at_most_one(&["count", "sample", "nearest"])?;
    let no_size = || PyValueError::new_err("fit needs the option 'size', such as (64, 64)");
    let mut job = FitOptions::new(options.parse("size")?.ok_or_else(no_size)?);
    job.grids = grids(options)?;
    job.stride = options.parse("stride")?.unwrap_or(job.stride);
    job.share = options.parse("share")?;
    job.either_way = options.switch("either_way")?;
    job.count = options.switch("count")?;
    job.sample = options.positive("sample")?;
    job.seed = options.whole("seed")?;
    job.nearest = options.parse("nearest")?;
    job.world = options.switch("world")?;
    job.crs = options.parse("crs")?;
    (job.each, job.min_cells) = parts(options)?;
    Ok(Job::Fit(job))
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
    (job.each, job.min_cells) = parts(options)?;
    Ok(Job::Info(job))
}

fn omok(options: &mut Options) -> PyResult<Job> {
    options.at_most_one(&["details", "summary"])?;
    let games = games(options)?;
    let mut job = OmokOptions::default();
    job.rule = games.rule;
    job.size = games.size;
    job.encoding = games.encoding;
    job.position = games.position;
    job.select = games.select;
    job.check = options.switch("check")?;
    job.details = options.switch("details")?;
    job.unique = options.switch("unique")?;
    job.summary = options.switch("summary")?;
    job.moves = options.switch("moves")?;
    job.standings = options.switch("standings")?;
    job.crosstable = options.switch("crosstable")?;
    Ok(Job::Omok(job))
}

fn forced(options: &mut Options) -> PyResult<Job> {
    let mut job = ForcedOptions::default();
    job.games = games(options)?;
    job.every_ply = options.switch("every_ply")?;
    job.nodes = options.whole("nodes")?;
    Ok(Job::Forced(job))
}
