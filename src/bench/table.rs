//! The table of a benchmark.

use gridmill_io::table::{Fields, Format, Out, Schema, Table, Word, columns};

use super::measured::{Measured, Measurement};
use super::numbers::{hundredths, rounded, with_prefix};
use crate::Result;

columns! {
    struct Timing {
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
    }

    struct Processor<'a> {
        simd: Word,
        cpu: &'a str,
    }

    struct Throughput {
        units_per_s: f64,
        unit: Word,
    }

    struct Spread {
        runs: usize,
        median_seconds: f64,
        worst_seconds: f64,
        spread: f64,
    }

    struct Circumstances<'a> {
        version: &'a str,
        date: &'a str,
        cores: usize,
        load: Option<f64>,
    }

    /// For a terminal, where the whole table would wrap.
    struct Brief {
        job: Word,
        threads: usize,
        seconds: f64,
        spread: f64,
        gb_per_s: f64,
        per_second: String,
        speedup: f64,
        vs_reference: f64,
        vs_read: f64,
    }
}

pub(crate) fn schema() -> Schema {
    let columns = [
        Timing::COLUMNS,
        Processor::COLUMNS,
        Throughput::COLUMNS,
        Spread::COLUMNS,
        Circumstances::COLUMNS,
    ];
    Schema { columns: columns.concat(), answer: Some("gb_per_s") }
}

impl Measurement {
    fn timing(&self) -> Timing {
        let (best, speedup) = (self.seconds[0], self.one_thread_seconds / self.seconds[0]);
        Timing {
            job: Word(self.job),
            threads: self.threads,
            items: self.summary.items,
            bytes: self.summary.bytes,
            seconds: rounded(best),
            gb_per_s: rounded(self.summary.bytes as f64 / best / 1e9),
            speedup: rounded(speedup),
            efficiency: rounded(speedup / self.threads as f64),
            vs_reference: rounded(self.reference_seconds / best),
            vs_read: rounded(best / self.read_seconds),
        }
    }

    fn throughput(&self) -> Throughput {
        Throughput { units_per_s: rounded(self.units / self.seconds[0]), unit: Word(self.unit) }
    }

    fn spread(&self) -> Spread {
        let runs = self.seconds.len();
        let [best, median, worst] = [0, runs / 2, runs - 1].map(|rank| self.seconds[rank]);
        Spread {
            runs,
            median_seconds: rounded(median),
            worst_seconds: rounded(worst),
            spread: hundredths(worst / best - 1.0),
        }
    }
}

impl Measured {
    pub(crate) fn write_table(&self, format: Format, out: Out<'_>, terminal: bool) -> Result<()> {
        if format == Format::Table && terminal {
            return self.write_brief(out);
        }
        let mut table = Table::new(format, schema(), out, terminal)?;
        let (mut rows, machine) = (table.rows(), &self.machine);
        for measurement in &self.measurements {
            rows.put(measurement.timing())
                .put(Processor { simd: Word(machine.simd), cpu: &machine.cpu })
                .put(measurement.throughput())
                .put(measurement.spread())
                .put(Circumstances {
                    version: machine.version,
                    date: &machine.date,
                    cores: machine.cores,
                    load: machine.load.map(|load| hundredths(load.others)),
                })
                .end_row();
        }
        table.write(&mut rows)?;
        table.finish()
    }

    fn write_brief(&self, out: Out<'_>) -> Result<()> {
        writeln!(out, "{}\n", self.saved().machine)?;
        let schema = Schema { columns: Brief::COLUMNS.to_vec(), answer: None };
        let mut table = Table::new(Format::Table, schema, out, true)?;
        let mut rows = table.rows();
        for measurement in &self.measurements {
            let Timing { job, threads, seconds, gb_per_s, speedup, vs_reference, vs_read, .. } =
                measurement.timing();
            let Throughput { units_per_s, unit } = measurement.throughput();
            let per_second = format!("{} {}", with_prefix(units_per_s), unit.0);
            let spread = measurement.spread().spread;
            rows.put(Brief {
                job,
                threads,
                seconds,
                spread,
                gb_per_s,
                per_second,
                speedup,
                vs_reference,
                vs_read,
            })
            .end_row();
        }
        table.write(&mut rows)?;
        table.finish()
    }
}
