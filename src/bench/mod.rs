//! Throughput and thread scaling, measured on the machine at hand.

mod baselines;
pub(crate) mod plot;

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::batch::{
    Batch, Control, FitOptions, Format, InfoOptions, Io, Job, Run, Size, SquareOptions, Summary,
    thread_pool,
};
use crate::generate::board::BoardKind;
use crate::generate::dataset::{Dataset, Items};
use crate::generate::grid::{Pattern, Recipe};
use crate::read::games;
use crate::solve::regions::Each;
use crate::support::simd;
use crate::write::grids::GridEncoding;
use crate::write::table::{Fields, Out, Schema, Table, Word, columns};
use crate::{Error, Result};

/// The side of the generated grids: 128 MiB, more than most caches hold.
const SIDE: usize = 32_768;
/// The side of the window of `fit`.
const WINDOW: usize = 16;
const GAMES: u64 = 400_000;
/// Runs are repeated, taking the best, until either of these is reached.
const REPEATS: usize = 5;
const PATIENCE: Duration = Duration::from_millis(600);

pub(crate) struct Measurement {
    pub(crate) job: &'static str,
    pub(crate) threads: usize,
    pub(crate) speedup: f64,
    summary: Summary,
    seconds: f64,
    read_seconds: f64,
    reference_seconds: f64,
}

impl Measurement {
    pub(crate) fn gb_per_second(&self) -> f64 {
        self.summary.bytes as f64 / self.seconds / 1e9
    }
}

pub(crate) struct Bench<'a> {
    /// The user's files. With none, inputs are generated.
    pub(crate) paths: &'a [PathBuf],
    pub(crate) most_threads: usize,
    pub(crate) io: Io,
    pub(crate) control: &'a Control,
}

impl Bench<'_> {
    /// Measures every job that has inputs, and tells `say` which it is at.
    pub(crate) fn run(&self, say: &dyn Fn(&str)) -> Result<Vec<Measurement>> {
        let folder = tempfile::tempdir()?;
        let count = Job::Square(SquareOptions { count: true, ..Default::default() });
        let fit = FitOptions { count: true, ..FitOptions::new(Size::Cells(WINDOW, WINDOW)) };
        let regions = InfoOptions { each: Some(Each::Region), ..Default::default() };
        let mut cases = vec![
            ("square", Job::Square(Default::default()), "grid.pbm"),
            ("square --count", count, "grid.pbm"),
            ("rect", Job::Rect(Default::default()), "grid.pbm"),
            ("circle", Job::Circle(Default::default()), "grid.pbm"),
            ("fit --count", Job::Fit(fit), "grid.pbm"),
            ("info --each region", Job::Info(regions), "grid.pbm"),
            ("chess", Job::Chess(Default::default()), "board.pbm"),
            ("omok", Job::Omok(Default::default()), "games.txt"),
        ];
        if self.paths.is_empty() {
            say("generating inputs");
            thread_pool(self.most_threads)?.install(|| self.generate(folder.path()))?;
            cases.push(("omok .omk", Job::Omok(Default::default()), "games.omk"));
        }
        let mut measurements = Vec::new();
        for (name, job, file) in cases {
            say(&format!("measuring {name}"));
            let paths = if self.paths.is_empty() {
                vec![folder.path().join(file)]
            } else {
                self.paths.to_vec()
            };
            measurements.extend(self.measure(
                name,
                Batch { io: self.io, control: self.control.clone(), ..Batch::new(job, paths) },
            )?);
        }
        if measurements.is_empty() {
            return Err(Error::usage("these paths hold no grid or game that could be solved"));
        }
        Ok(measurements)
    }

    fn generate(&self, folder: &Path) -> Result<()> {
        let recipe = Recipe {
            pattern: Pattern::Random,
            rows: SIDE,
            cols: SIDE,
            density: 0.99,
            period: 2,
            side: 1,
            seed: 0,
        };
        let games =
            |extension| Items::Games(19, games::by_extension(extension).expect("a game format"));
        let files = [
            ("grid.pbm", Items::Grids(recipe, GridEncoding::Pbm), 1),
            ("board.pbm", Items::Boards(BoardKind::Solvable, (SIDE, SIDE), GridEncoding::Pbm), 1),
            ("games.txt", games("txt"), GAMES),
            ("games.omk", games("omk"), GAMES),
        ];
        files.into_iter().try_for_each(|(name, items, items_a_file)| {
            let dataset = Dataset { items, items_a_file, seed: 1, control: self.control };
            let mut file = std::fs::File::create(folder.join(name))?;
            dataset.write(0, &mut file, dataset.no_answers().for_path(name), &mut |_| Ok(()))?;
            // Writing back in the middle of a measurement would disturb it.
            Ok(file.sync_all()?)
        })
    }

    fn measure(&self, job: &'static str, mut batch: Batch) -> Result<Vec<Measurement>> {
        let solve = |batch: &Batch| {
            let run = Run::of(batch)?.among_all_kinds();
            let mut nowhere = io::sink();
            let table = Table::new(Format::Csv, run.jobs[0].table_schema(), &mut nowhere, false)?;
            run.stream(&*run.list([])?, table, &mut ())
        };
        // This run also warms the cache.
        batch.threads = self.most_threads;
        let summary = solve(&batch)?;
        if summary.items == summary.failed {
            return Ok(Vec::new());
        }
        let inputs = batch.inputs();
        let (own_files, reference_seconds) =
            thread_pool(1)?.install(|| baselines::reference(&batch.job, &inputs, summary))?;
        let doubling =
            (0..).map(|power| 1 << power).take_while(|&threads| threads < self.most_threads);
        let mut measurements: Vec<Measurement> = Vec::new();
        for threads in doubling.chain([self.most_threads]) {
            batch.threads = threads;
            let (started, mut seconds, mut read_seconds) = (Instant::now(), f64::MAX, f64::MAX);
            // The two take turns, so that a noisy moment hits both.
            for _ in (0..REPEATS).take_while(|&repeat| repeat == 0 || started.elapsed() < PATIENCE)
            {
                seconds = seconds.min(timed(|| solve(&batch))?);
                read_seconds = read_seconds.min(timed(|| {
                    thread_pool(threads)?.install(|| baselines::read(&own_files, &inputs))
                })?);
            }
            let speedup = measurements.first().map_or(1.0, |single| single.seconds / seconds);
            measurements.push(Measurement {
                job,
                threads,
                speedup,
                summary,
                seconds,
                read_seconds,
                reference_seconds,
            });
        }
        Ok(measurements)
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    std::hint::black_box(work()?);
    Ok(started.elapsed().as_secs_f64())
}

/// The processor's name, where the system tells it.
pub(crate) fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info
        .lines()
        .find(|line| line.starts_with("model name"))
        .and_then(|line| line.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

columns! {
    struct Measured<'a> {
        job: Word,
        threads: usize,
        items: u64,
        bytes: u64,
        seconds: f64,
        gb_per_s: f64,
        speedup: f64,
        efficiency: f64,
        vs_reference: f64,
        vs_read: f64,
        simd: Word,
        cpu: &'a str,
    }
}

pub(crate) fn schema() -> Schema {
    Schema { columns: Measured::COLUMNS.to_vec(), answer: Some("gb_per_s") }
}

/// Three significant digits are as many as a timing has.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(f64::NAN)
}

pub(crate) fn write_table(
    measurements: &[Measurement],
    format: Format,
    out: Out<'_>,
    terminal: bool,
) -> Result<()> {
    let mut table = Table::new(format, schema(), out, terminal)?;
    let mut rows = table.rows();
    let cpu = cpu();
    for measurement in measurements {
        let Measurement { job, threads, speedup, summary, seconds, .. } = *measurement;
        rows.put(Measured {
            job: Word(job),
            threads,
            items: summary.items,
            bytes: summary.bytes,
            seconds: rounded(seconds),
            gb_per_s: rounded(measurement.gb_per_second()),
            speedup: rounded(speedup),
            efficiency: rounded(speedup / threads as f64),
            vs_reference: rounded(measurement.reference_seconds / seconds),
            vs_read: rounded(seconds / measurement.read_seconds),
            simd: Word(simd::instruction_set()),
            cpu: &cpu,
        });
        rows.end_row();
    }
    table.write(&mut rows)?;
    table.finish()
}
