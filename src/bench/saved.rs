//! A benchmark's table read back, for comparing and drawing.

use std::path::Path;

use gridmill_io::bytes::uncompressed_name;
use gridmill_io::columns::NamedColumns;
use gridmill_io::support::escape::printable;

use super::measured::Measured;
use super::numbers::Quantity::{self, Count, Seconds};
use super::numbers::read as number;
use crate::{Error, Result};

/// The most rows of one table. A dozen jobs on a thousand threads have less than a fifth of this.
const MAX_ROWS: usize = 1000;

/// Only the first four are required, so that tables with fewer columns can still be compared.
const COLUMNS: NamedColumns<14> = NamedColumns {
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
    /// The processor, version, date and load, as one line.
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

/// What a spreadsheet calls a row that sums up the others.
const TOTALS: [&str; 8] =
    ["", "total", "totals", "grand total", "subtotal", "sum", "average", "mean"];

fn required(name: &str, cell: &str, quantity: Quantity) -> Result<f64> {
    number(name, cell, quantity)?.ok_or_else(|| Error::malformed(format!("`{name}` is empty")))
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
        if TOTALS.contains(&job.trim().trim_end_matches(':').to_lowercase().as_str()) {
            return Ok(());
        }
        let seconds = required("seconds", seconds, Seconds)?;
        let point = Point {
            job: job.trim().to_owned(),
            threads: required("threads", threads, Count)?.clamp(1.0, 1e9) as usize,
            seconds,
            worst_seconds: number("worst_seconds", worst, Seconds)?,
            input: (required("bytes", bytes, Count)?, number("items", items, Count)?),
            units: number("units_per_s", rate, Count)?
                .map(|rate| (rate * seconds, unit.trim().into())),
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
