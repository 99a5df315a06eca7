//! The runner, under jobs that misbehave or give very many rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gridmill_io::GridOptions;
use gridmill_io::grids::GridItem;
use gridmill_io::table::Rows;

use super::*;
use crate::job::{GridJob, MoreRows, Step, Work};

const GRID: &str = "P1 1 1 1\n";

/// A job with the columns of `square`, which answers as a closure says.
struct Scripted<F>(F);

impl<F: Fn(&GridItem, u64) -> Option<MoreRows> + Send + Sync> GridJob for Scripted<F> {
    fn answer(&self, stored: &GridItem, item: u64, _: &mut Rows) -> Result<Option<MoreRows>> {
        Ok(self.0(stored, item))
    }
}

fn run_of(
    batch: &Batch,
    answer: impl Fn(&GridItem, u64) -> Option<MoreRows> + Send + Sync + 'static,
) -> Run<'_> {
    let mut plan = batch.job.plan().unwrap();
    plan.work = Work::Grids(GridOptions::default(), Arc::new(Scripted(answer)));
    plan.has_long_items = true;
    Run::new(batch, vec![plan]).unwrap()
}

fn batch_of(files: &[&str]) -> (tempfile::TempDir, Batch) {
    let folder = tempfile::tempdir().unwrap();
    for (index, contents) in files.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.pbm")), contents).unwrap();
    }
    let batch = Batch::new(Job::Square(Default::default()), [folder.path()]);
    (folder, Batch { threads: 3, ..batch })
}

/// So many rows, numbered in their `rows` column, of which `made` keeps count.
fn numbered(item: u64, count: u64, made: &Arc<AtomicU64>) -> Option<MoreRows> {
    let (mut numbers, made) = (0..count, Arc::clone(made));
    Some(Box::new(move |out| {
        let Some(number) = numbers.next() else { return Ok(Step::Done) };
        out.begin(item).values(&[Value::Int(number as i64); 6]).end();
        made.fetch_add(1, Relaxed);
        Ok(Step::More(number as f64 / count as f64))
    }))
}

fn stream(mut run: Run<'_>, visit: impl FnMut(&[Value<'_>]) -> Result<()>) -> Result<Summary> {
    let table = Table::of_values(run.jobs[0].schema.columns.clone(), Visitor(visit));
    let listing = run.list([])?;
    run.stream(&listing, table, &mut ())
}

#[test]
fn a_panic_costs_its_file_and_is_tried_again_on_resuming() {
    let (folder, batch) = batch_of(&[GRID, "P1 2 1 11\n", GRID]);
    let (batch, table) = (Batch { resume: true, ..batch }, folder.path().join("table.csv"));
    let save = |mut run: Run<'_>| {
        let outputs = vec![Output::create(&table, false).unwrap()];
        let listing = run.list(&outputs).unwrap();
        run.save(&listing, Format::Csv, outputs, &mut ()).unwrap()[0]
    };
    let summary = save(run_of(&batch, |stored, item| {
        assert!(stored.grid.cols() == 1, "two columns");
        numbered(item, 1, &Arc::default())
    }));
    assert_eq!((summary.items, summary.failed), (3, 1));
    assert!(std::fs::read_to_string(&table).unwrap().contains("internal error: two columns"));
    assert_eq!(save(Run::of(&batch).unwrap()).failed, 0);
}

#[test]
fn the_rows_of_long_items_keep_their_order() {
    let (_folder, batch) = batch_of(&[&GRID.repeat(120), &GRID.repeat(3)]);
    let count_of = |item: u64| [0, 1, 700, 12_000][item as usize % 4] / (1 + item / 8);
    let run = run_of(&batch, move |_, item| numbered(item, count_of(item), &Arc::default()));
    let items = (0..120).chain(0..3);
    let mut expected = items.flat_map(|item| (0..count_of(item)).map(move |row| (item, row)));
    let summary = stream(run, |values| {
        assert_eq!(Some((values[1].int()? as u64, values[2].int()? as u64)), expected.next());
        Ok(())
    });
    assert_eq!((summary.unwrap().items, expected.next()), (123, None));
}

#[test]
fn an_endless_item_is_made_as_it_is_taken_and_stops_when_cancelled() {
    let (_folder, batch) = batch_of(&[&(GRID.to_owned() + &" ".repeat(10_000))]);
    let made = Arc::new(AtomicU64::new(0));
    let counter = Arc::clone(&made);
    let run = run_of(&batch, move |_, item| numbered(item, 1_000_000, &counter));
    let mut taken = 0;
    let ended = stream(run, |_| {
        taken += 1;
        assert!(made.load(Relaxed) < taken + 50_000);
        if taken == 100_000 {
            let (done, total) = batch.control.progress();
            assert!((total / 11..total / 5).contains(&done), "{done} of {total}");
            batch.control.cancel();
        }
        Ok(())
    });
    assert_eq!(ended.unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(made.load(Relaxed) < 200_000);
}
