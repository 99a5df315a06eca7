//! A benchmark as its table tells it, for comparing and drawing.

use std::path::Path;

use gridmill_io::bytes::uncompressed_name;
use gridmill_io::columns::WantedColumns;
use gridmill_io::support::escape::printable;
use gridmill_io::text::excerpt;

use super::Measured;
use crate::{Error, Result};

/// Rows of one table: a dozen jobs on a thousand threads have less than a fifth of this.
const MAX_ROWS: usize = 1000;

/// The first release wrote no column after `simd`.
const COLUMNS: WantedColumns<14> = WantedColumns {
    names: [
        "job",
        "threads",
        "seconds",
        "bytes",
        "items",
        "cpu",
        "simd",
        "worst_seconds",
        "units_per_s",
        "unit",
        "version",
        "date",
        "cores",
        "load",
    ],
    required: 4,
};

pub(crate) struct Saved {
    /// The name of the file, without its extension.
    pub(crate) name: String,
    /// In words.
    pub(crate) machine: String,
    pub(super) points: Vec<Point>,
}

/// One job on one number of threads.
pub(super) struct Point {
    pub(super) job: String,
    pub(super) threads: usize,
    pub(super) seconds: f64,
    pub(super) worst_seconds: Option<f64>,
    /// The bytes and items of the input, which tell whether two runs did the same work.
    pub(super) input: (f64, Option<f64>),
    /// How many cells or games the input has, and which of the two.
    pub(super) units: Option<(f64, String)>,
}

/// A positive number, which a spreadsheet may have given a decimal comma. `None` if it is empty.
fn number(name: &str, cell: &str) -> Result<Option<f64>> {
    if cell.trim().is_empty() {
        return Ok(None);
    }
    let parsed = cell.trim().replace(',', ".").parse::<f64>().ok();
    parsed.filter(|number| (1e-12..1e24).contains(number)).map(Some).ok_or_else(|| {
        let found = excerpt(cell.as_bytes());
        Error::malformed(format!("expected a positive number as `{name}`, found `{found}`"))
    })
}

fn required(name: &str, cell: &str) -> Result<f64> {
    number(name, cell)?.ok_or_else(|| Error::malformed(format!("`{name}` is empty")))
}

fn describe([cpu, simd, version, date, cores, load]: [&str; 6]) -> String {
    let parts = [
        ("", cpu, ""),
        ("", cores, if cores == "1" { " core" } else { " cores" }),
        ("", simd, ""),
        ("gridmill ", version, ""),
        ("", date, ""),
        ("load ", load, ""),
    ];
    let stated = parts.into_iter().filter(|(_, text, _)| !text.trim().is_empty());
    let stated: Vec<_> =
        stated.map(|(before, text, after)| [before, text.trim(), after].concat()).collect();
    printable(&stated.join(", ")).into_owned()
}

impl Saved {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let name = uncompressed_name(path).file_stem().unwrap_or_default().to_string_lossy().into();
        let mut saved = Self { name, machine: String::new(), points: Vec::new() };
        let read = COLUMNS.read(path, &mut |cells| saved.add(cells)).and_then(|()| {
            if saved.points.is_empty() {
                Err(Error::malformed("it has no rows"))
            } else {
                Ok(saved)
            }
        });
        read.map_err(|error| error.in_file(path))
    }

    fn add(&mut self, cells: [&str; 14]) -> Result<()> {
        let [job, threads, seconds, bytes, items, cpu, simd, worst, rate, unit, circumstances @ ..] =
            cells;
        let [version, date, cores, load] = circumstances;
        let seconds = required("seconds", seconds)?;
        let point = Point {
            job: job.trim().to_owned(),
            threads: required("threads", threads)?.clamp(1.0, 1e9) as usize,
            seconds,
            worst_seconds: number("worst_seconds", worst)?,
            input: (required("bytes", bytes)?, number("items", items)?),
            units: number("units_per_s", rate)?.map(|rate| (rate * seconds, unit.trim().into())),
        };
        if self.find(&point.job, point.threads).is_some() {
            return Err(Error::malformed(
                "it has a job twice on as many threads; give each run a file",
            ));
        }
        if self.points.len() == MAX_ROWS {
            return Err(Error::limit(format!("it is past the limit of {MAX_ROWS} rows")));
        }
        self.points.push(point);
        self.machine = describe([cpu, simd, version, date, cores, load]);
        Ok(())
    }

    pub(super) fn find(&self, job: &str, threads: usize) -> Option<&Point> {
        self.points.iter().find(|point| point.job == job && point.threads == threads)
    }
}

/// Every job of some tables, in the order in which they first appear.
pub(super) fn jobs(tables: &[Saved]) -> Vec<&str> {
    let mut jobs = Vec::new();
    for point in tables.iter().flat_map(|table| &table.points) {
        if !jobs.contains(&point.job.as_str()) {
            jobs.push(&point.job);
        }
    }
    jobs
}

impl Measured {
    pub(crate) fn saved(&self) -> Saved {
        let points = self.measurements.iter().map(|measurement| Point {
            job: measurement.job.into(),
            threads: measurement.threads,
            seconds: measurement.seconds[0],
            worst_seconds: measurement.seconds.last().copied(),
            input: (measurement.summary.bytes as f64, Some(measurement.summary.items as f64)),
            units: Some((measurement.units, measurement.unit.into())),
        });
        let own = &self.machine;
        let load = own.load.map_or(String::new(), |load| format!("{:.2}", load.others));
        let cores = own.cores.to_string();
        let machine = describe([&own.cpu, own.simd, own.version, &own.date, &cores, &load]);
        Saved { name: String::new(), machine, points: points.collect() }
    }
}
