//! Saved benchmarks side by side: a row for each job and number of threads.

use std::collections::BTreeSet;

use gridmill_io::table::{Column, ColumnType, Format, Out, Schema, Table, Value};

use super::numbers::{hundredths, rounded};
use super::saved::{Point, Saved, jobs};
use crate::Result;

pub(crate) struct Comparison {
    pub(crate) tables: Vec<Saved>,
}

impl Comparison {
    /// Gives the tables names that are distinct, and safe as the start of a column's name.
    pub(crate) fn new(mut tables: Vec<Saved>) -> Self {
        let mut taken = BTreeSet::new();
        for (number, table) in (1..).zip(&mut tables) {
            table.name = table.name.replace(|letter: char| !letter.is_alphanumeric(), "_");
            while !taken.insert(table.name.to_lowercase()) {
                table.name += &format!("_{number}");
            }
        }
        Self { tables }
    }

    pub(crate) fn schema(&self) -> Schema {
        let mut columns = vec![Column::text("job"), Column::int("threads")];
        for (index, table) in self.tables.iter().enumerate() {
            for measure in &["seconds", "spread", "speed"][..if index == 0 { 2 } else { 3 }] {
                // The command ends with its table, so these few names need never be freed.
                let name = format!("{}_{measure}", table.name).leak();
                columns.push(Column { name, holds: ColumnType::Float });
            }
        }
        Schema { columns, answer: None }
    }

    /// A line for each table, on where it was measured.
    pub(crate) fn legend(&self) -> impl Iterator<Item = String> {
        self.tables.iter().map(|table| format!("{}: {}", table.name, table.machine))
    }

    /// The jobs for which a table had other inputs than the first.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        let first = &self.tables[0];
        self.tables[1..].iter().filter_map(move |table| {
            let differs = |point: &&Point| {
                first.points.iter().any(|own| own.job == point.job && own.input != point.input)
            };
            let jobs: BTreeSet<_> =
                table.points.iter().filter(differs).map(|it| &*it.job).collect();
            (!jobs.is_empty()).then(|| {
                let (jobs, name) = (Vec::from_iter(jobs).join(", "), &table.name);
                format!(
                    "{name} and {} had other inputs for {jobs}; {name}_speed is empty there",
                    first.name
                )
            })
        })
    }

    pub(crate) fn write_table(&self, format: Format, out: Out<'_>, terminal: bool) -> Result<()> {
        let mut table = Table::new(format, self.schema(), out, terminal)?;
        let mut rows = table.rows();
        for job in jobs(&self.tables) {
            let points = self.tables.iter().flat_map(|table| &table.points);
            let thread_counts = points.filter(|point| point.job == job).map(|point| point.threads);
            for threads in BTreeSet::from_iter(thread_counts) {
                rows.values(&self.row(job, threads)).end_row();
            }
        }
        table.write(&mut rows)?;
        table.finish()
    }

    fn row<'a>(&self, job: &'a str, threads: usize) -> Vec<Value<'a>> {
        let float = |number: Option<f64>| number.map_or(Value::Null, Value::Float);
        let first = self.tables[0].find(job, threads);
        let mut row = vec![Value::Text(job), Value::Int(threads as i64)];
        for (index, table) in self.tables.iter().enumerate() {
            let point = table.find(job, threads);
            let slowdown = point.and_then(|point| Some(point.worst_seconds? / point.seconds));
            row.push(float(point.map(|point| point.seconds)));
            row.push(float(slowdown.map(|slowdown| hundredths(slowdown - 1.0))));
            if index > 0 {
                let alike = first.zip(point).filter(|(first, point)| first.input == point.input);
                row.push(float(alike.map(|(first, point)| rounded(first.seconds / point.seconds))));
            }
        }
        row
    }
}
