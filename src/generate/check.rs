//! Comparing the tables of a run with the answers that were written with its dataset.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use gridmill_io::bytes::uncompressed_name;
use gridmill_io::support::escape::path_label;
use gridmill_io::table::read::{Cell, read_typed};
use serde_json::{Map, Value as Json};
use walkdir::WalkDir;

use super::answers::ANSWERS;
use crate::batch::{Control, Format, Row, Value};
use crate::job::widest_schemas;
use crate::outline::Search;
use crate::{Error, Result};

/// How many faults are described for each job. The rest are only counted.
const SHOWN: usize = 20;

/// The result of comparing one job's table with the answers.
#[derive(Default)]
pub(crate) struct Checked {
    pub(crate) right: u64,
    pub(crate) wrong: u64,
    pub(crate) missing: u64,
    /// Answers that were passed over, because their job was not run.
    pub(crate) unasked: u64,
    pub(crate) faults: Vec<String>,
}

/// Where the answers for one file and one job begin. They are in order of item, mixed with those of
/// other jobs.
struct AnswerSpan {
    /// An index into `AnswerIndex::answer_files`.
    answer_file: usize,
    offset: u64,
    count: u64,
}

/// The answers of a dataset, which stay on disk: there may be tens of millions.
struct AnswerIndex {
    answer_files: Vec<PathBuf>,
    /// By job, and by the file's path within the dataset.
    spans: BTreeMap<String, BTreeMap<String, AnswerSpan>>,
}

/// Checks each job that has answers below `dataset` against its table in `results`. A missing table
/// is a fault if the job is `required`, or if no job has a table.
pub(crate) fn check(
    dataset: &Path,
    results: &Path,
    required: &[&str],
    control: &Control,
) -> Result<Vec<(String, Checked)>> {
    let answers = AnswerIndex::below(dataset, control)?;
    if answers.spans.is_empty() {
        return Err(Error::usage(format!("there is no {ANSWERS} below it")).in_file(dataset));
    }
    let folder = dataset.canonicalize()?;
    let tables: Result<Vec<_>> = answers.spans.keys().map(|job| tables_of(job, results)).collect();
    let tables = tables?;
    let has_any_table = tables.iter().any(|own| !own.is_empty());
    let mut jobs = Vec::new();
    for ((job, spans), tables) in answers.spans.iter().zip(tables) {
        let mut checked = Checked::default();
        let count = spans.values().map(|span| span.count).sum();
        if tables.is_empty() && has_any_table && !required.contains(&job.as_str()) {
            checked.unasked = count;
        } else if tables.is_empty() {
            checked.faults.push(format!("{} has no {job} table", path_label(results)));
            checked.missing = count;
        }
        for table in tables {
            let found = answers.compare(job, spans, &table, &folder, control);
            let mut found = found.map_err(|error| error.in_file(&table))?;
            checked.right += found.right;
            checked.wrong += found.wrong;
            checked.missing += found.missing;
            checked.faults.append(&mut found.faults);
        }
        jobs.push((job.clone(), checked));
    }
    Ok(jobs)
}

/// `JOB.csv`, `JOB.parquet` and so on.
fn tables_of(job: &str, results: &Path) -> Result<Vec<PathBuf>> {
    let listed = results.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let files = listed.map_err(|error| Error::from(error).in_file(results))?;
    let is_table = |path: &PathBuf| {
        let is_readable = Format::of_path(path).is_some_and(|format| !format.has_shapes());
        is_readable && uncompressed_name(path).file_stem().is_some_and(|stem| stem == job)
    };
    let mut tables: Vec<_> = files.iter().map(|file| file.path()).filter(is_table).collect();
    tables.sort();
    Ok(tables)
}

fn parse_answer(line: &str) -> Result<Map<String, Json>> {
    serde_json::from_str(line).map_err(Error::malformed)
}

impl AnswerIndex {
    fn below(dataset: &Path, control: &Control) -> Result<Self> {
        let mut answers = Self { answer_files: Vec::new(), spans: BTreeMap::new() };
        for file in WalkDir::new(dataset).sort_by_file_name() {
            let file = file.map_err(|error| Error::from(std::io::Error::from(error)))?;
            if file.file_name() == ANSWERS {
                let within = file.path().strip_prefix(dataset).ok().and_then(Path::parent);
                let added = answers.add(file.path(), within.unwrap_or(Path::new("")), control);
                added.map_err(|error| error.in_file(file.path()))?;
            }
        }
        Ok(answers)
    }

    /// Adds the answers for the files in one `folder` of the dataset.
    fn add(&mut self, answer_file: &Path, folder: &Path, control: &Control) -> Result<()> {
        let mut lines = BufReader::new(File::open(answer_file)?);
        let mut line = String::new();
        let mut offset = 0;
        for number in 1.. {
            line.clear();
            if lines.read_line(&mut line)? == 0 {
                break;
            }
            control.check()?;
            let answer = parse_answer(&line).map_err(|error| error.at_line(number))?;
            let text = |name| answer.get(name).and_then(Json::as_str);
            let (job, name) = text("job").zip(text("path")).ok_or_else(|| {
                Error::malformed("an answer needs a `job` and a `path`").at_line(number)
            })?;
            let path = plain_label(&format!("{}/{name}", path_label(folder)));
            let first = AnswerSpan { answer_file: self.answer_files.len(), offset, count: 0 };
            self.spans.entry(job.into()).or_default().entry(path).or_insert(first).count += 1;
            offset += line.len() as u64;
        }
        self.answer_files.push(answer_file.to_owned());
        Ok(())
    }

    /// Compares one table with a job's answers.
    ///
    /// The table's paths begin with the dataset's folder as the run was given it, which may differ
    /// from `folder`. Each prefix that leaves the name of a file with answers is tried, and the
    /// result for the one most like `folder` is returned.
    fn compare(
        &self,
        job: &str,
        spans: &BTreeMap<String, AnswerSpan>,
        table: &Path,
        folder: &Path,
        control: &Control,
    ) -> Result<Checked> {
        let records = read_typed(table, &widest_schemas())?;
        let columns = records.schema.columns.clone();
        let mut by_root = HashMap::<String, Checked>::new();
        let mut path = String::new();
        let mut candidates: Vec<(String, FileAnswers)> = Vec::new();
        for record in records {
            control.check()?;
            let record = record?;
            let values: Vec<_> = record.iter().map(Cell::value).collect();
            let row = Row { columns: &columns, values: &values };
            let label = row.text("path").unwrap_or_default();
            if label != path {
                path = label.to_owned();
                candidates = self.candidates_for(&plain_label(label), spans)?;
            }
            if row.int("rank").is_none_or(|rank| rank == 1) {
                for (root, answers) in &mut candidates {
                    answers.compare(job, row, by_root.entry(root.clone()).or_default())?;
                }
            }
        }
        let likeness = |root: &str| {
            let names = folder.iter().rev().zip(root.rsplit('/'));
            names.take_while(|(ours, theirs)| ours == theirs).count()
        };
        let rank = |(root, checked): &(String, Checked)| {
            (likeness(root), checked.right + checked.wrong, root.clone())
        };
        let mut checked = by_root.into_iter().max_by_key(rank).unwrap_or_default().1;
        let all: u64 = spans.values().map(|span| span.count).sum();
        checked.missing = all.saturating_sub(checked.right + checked.wrong);
        Ok(checked)
    }

    /// Each way to split `path` into a prefix and a file that has answers, with those answers.
    fn candidates_for(
        &self,
        path: &str,
        spans: &BTreeMap<String, AnswerSpan>,
    ) -> Result<Vec<(String, FileAnswers)>> {
        let cuts = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
        let mut candidates = Vec::new();
        for (root, within) in [("", path)].into_iter().chain(cuts) {
            if let Some(span) = spans.get(within) {
                let mut file = File::open(&self.answer_files[span.answer_file])?;
                file.seek(SeekFrom::Start(span.offset))?;
                let answers = FileAnswers { lines: BufReader::new(file), left: span.count };
                candidates.push((root.to_owned(), answers));
            }
        }
        Ok(candidates)
    }
}

/// The label without `.` and empty components.
fn plain_label(label: &str) -> String {
    label.split('/').filter(|name| !["", "."].contains(name)).collect::<Vec<_>>().join("/")
}

/// One file's answers that no row has been compared with yet.
struct FileAnswers {
    lines: BufReader<File>,
    left: u64,
}

impl FileAnswers {
    fn compare(&mut self, job: &str, row: Row<'_>, checked: &mut Checked) -> Result<()> {
        let item = row.int("item").unwrap_or_default();
        let differences = match self.advance_to(job, item)? {
            Some(answer) => differences(&answer, row),
            None => vec!["it has a row too many".into()],
        };
        if differences.is_empty() {
            checked.right += 1;
            return Ok(());
        }
        checked.wrong += 1;
        if checked.faults.len() < SHOWN {
            let path = row.text("path").unwrap_or_default();
            checked.faults.push(format!("{path} item {item}: {}", differences.join(", ")));
        }
        Ok(())
    }

    /// The answer for an item, passing over those of items that have no row.
    fn advance_to(&mut self, job: &str, item: i64) -> Result<Option<Map<String, Json>>> {
        while self.left > 0 {
            let mut line = String::new();
            self.lines.read_line(&mut line)?;
            let answer = parse_answer(&line)?;
            if answer.get("job").and_then(Json::as_str) != Some(job) {
                continue;
            }
            let own = answer.get("item").and_then(Json::as_i64).unwrap_or_default();
            if own > item {
                self.lines.seek_relative(-(line.len() as i64))?;
                break;
            }
            self.left -= 1;
            if own == item {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}

/// Describes the fault of an answer in a polygon, if it has one. The true optimum must lie between
/// the answer and its bound, and those two within the default tolerance.
fn misses_optimum(optimum: f64, row: Row<'_>) -> Option<String> {
    let Some((found, bound)) = row.float("area").or(row.float("radius")).zip(row.float("bound"))
    else {
        return Some("it has no bound".into());
    };
    // The polygon's coordinates are rounded.
    let slack = 1e-6 * optimum;
    let holds = found <= optimum + slack
        && bound >= optimum - slack
        && found >= (1.0 - Search::TOLERANCE) * bound;
    (!holds)
        .then(|| format!("{found} with a bound of {bound} does not prove the optimum, {optimum}"))
}

fn differences(answer: &Map<String, Json>, row: Row<'_>) -> Vec<String> {
    if let Some(error) = row.text("error") {
        return vec![format!("it failed: {error}")];
    }
    if let Some(optimum) = answer.get("optimum").and_then(Json::as_f64) {
        return Vec::from_iter(misses_optimum(optimum, row));
    }
    let differs = |(name, expected): (&String, &Json)| {
        let found = match row.get(name) {
            Some(Value::Int(number)) => number.into(),
            Some(Value::Float(number)) => number.into(),
            Some(Value::Text(text)) => text.into(),
            _ => Json::Null,
        };
        (found != *expected).then(|| format!("{name} is {found}, not {expected}"))
    };
    let columns = answer.iter().filter(|(name, _)| !["path", "job"].contains(&name.as_str()));
    columns.filter_map(differs).collect()
}
