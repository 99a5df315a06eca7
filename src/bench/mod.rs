//! Throughput and thread scaling, measured on the machine at hand.

mod baselines;
mod cases;
pub(crate) mod compare;
mod machine;
mod measured;
mod numbers;
pub(crate) mod plot;
pub(crate) mod saved;
pub(crate) mod table;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gridmill_io::table::Table;

use crate::batch::{Batch, Control, Format, Run, Summary, thread_pool};
use crate::read::Io;
use crate::{Error, Result};
use machine::{Machine, Watch};
use measured::{Measured, Measurement};

/// The time that all measurements share, so that more thread counts take no longer.
const BUDGET: Duration = Duration::from_secs(20);
/// A measurement gets this many runs even if they overrun its share of the budget, unless they take
/// longer than [`VERY_LONG`].
const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 15;
const VERY_LONG: Duration = Duration::from_secs(20);

pub(crate) struct Bench<'a> {
    /// The user's files. With none, inputs are generated.
    pub(crate) paths: &'a [PathBuf],
    /// The names of the cases to measure, or of their commands. With none, all are measured.
    pub(crate) jobs: &'a [String],
    /// From [`thread_counts`].
    pub(crate) thread_counts: &'a [usize],
    pub(crate) io: Io,
    pub(crate) control: &'a Control,
}

/// The rising thread counts that the user `listed`, or for fewer than two: 1, 2, 4 and so on, and
/// the `most`.
pub(crate) fn thread_counts(listed: &[usize], most: usize) -> Vec<usize> {
    if listed.len() > 1 {
        return BTreeSet::from_iter(listed).into_iter().copied().collect();
    }
    (0..).map(|power| 1 << power).take_while(|&threads| threads < most).chain([most]).collect()
}

impl Bench<'_> {
    /// Measures every job that has inputs, and gives `say` a line as each begins.
    pub(crate) fn run(&self, say: &dyn Fn(&str)) -> Result<Measured> {
        let cases = cases::named(self.jobs, self.paths.is_empty())?;
        let generated = self.paths.is_empty().then(tempfile::tempdir).transpose()?;
        if let Some(folder) = &generated {
            say("generating inputs");
            let generate = || cases::generate(&cases, folder.path(), self.control);
            thread_pool(self.most_threads())?.install(generate)?;
        }
        let share = BUDGET / (cases.len() * self.thread_counts.len()) as u32;
        let (watch, mut measurements) = (Watch::start(), Vec::new());
        for case in cases {
            say(&format!("measuring {}", case.name));
            let paths = match &generated {
                Some(folder) => vec![folder.path().join(case.input)],
                None => self.paths.to_vec(),
            };
            let batch =
                Batch { io: self.io, control: self.control.clone(), ..Batch::new(case.job, paths) };
            measurements.extend(self.measure(case.name, batch, share)?);
        }
        if measurements.is_empty() {
            return Err(Error::usage("these paths hold no grid or game that could be solved"));
        }
        Ok(Measured { machine: Machine::now(watch.end()), measurements })
    }

    fn most_threads(&self) -> usize {
        self.thread_counts.last().copied().unwrap_or(1)
    }

    fn measure(
        &self,
        job: &'static str,
        mut batch: Batch,
        share: Duration,
    ) -> Result<Vec<Measurement>> {
        // This run also warms the cache.
        batch.threads = self.most_threads();
        let (summary, of_polygons) = solve(&batch)?;
        if summary.items == summary.failed {
            return Ok(Vec::new());
        }
        let inputs = batch.inputs();
        let baseline = thread_pool(1)?
            .install(|| baselines::reference(&batch.job, &inputs, summary, of_polygons))?;
        let mut measurements: Vec<Measurement> = Vec::new();
        // `speedup` needs the time on one thread, listed or not.
        for threads in
            [1].into_iter().chain(self.thread_counts.iter().copied().filter(|&it| it > 1))
        {
            batch.threads = threads;
            let read =
                || thread_pool(threads)?.install(|| baselines::read(&baseline.files, &inputs));
            let (started, mut seconds, mut read_seconds) = (Instant::now(), Vec::new(), f64::MAX);
            while seconds.len() < MOST_RUNS {
                // The job and the plain read take turns, so that a noisy moment hits both.
                seconds.push(timed(|| solve(&batch))?);
                read_seconds = read_seconds.min(timed(read)?);
                if started.elapsed() > if seconds.len() < FEWEST_RUNS { VERY_LONG } else { share } {
                    break;
                }
            }
            seconds.sort_by(f64::total_cmp);
            measurements.push(Measurement {
                job,
                threads,
                summary,
                units: baseline.units,
                unit: baseline.unit,
                one_thread_seconds: measurements.first().map_or(seconds[0], |one| one.seconds[0]),
                seconds,
                read_seconds,
                reference_seconds: baseline.seconds,
            });
        }
        measurements.retain(|measurement| self.thread_counts.contains(&measurement.threads));
        Ok(measurements)
    }
}

/// Runs the job as its command would, and throws the table away.
/// Also tells if the items were outlines.
fn solve(batch: &Batch) -> Result<(Summary, bool)> {
    let mut run = Run::of(batch)?.among_all_kinds();
    let listing = run.list([])?;
    let mut nowhere = io::sink();
    let table = Table::new(Format::Csv, run.jobs[0].table_schema(), &mut nowhere, false)?;
    Ok((run.stream(&listing, table, &mut ())?, run.jobs[0].polygons.is_some()))
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    std::hint::black_box(work()?);
    Ok(started.elapsed().as_secs_f64())
}
