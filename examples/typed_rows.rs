//! Runs a job over a directory on every core, and takes its rows by column name.
//!
//!     cargo run --example typed_rows [PATH]

use std::num::NonZeroUsize;

use gridmill::batch::{Batch, Job, Monitor, Notice, SquareOptions};

struct PrintNotices;

impl Monitor for PrintNotices {
    fn notice(&mut self, notice: &Notice) {
        eprintln!("{notice}");
    }
}

fn main() -> gridmill::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("datasets/grids".into());
    let mut options = SquareOptions::default();
    options.top = NonZeroUsize::new(3);

    let mut covered = 0;
    let summary =
        Batch::new(Job::Square(options), [path]).for_each_row(&mut PrintNotices, |row| {
            // A file that failed has an `error` in place of an answer.
            if let (Some(path), Some(rank), Some(side)) =
                (row.text("path"), row.int("rank"), row.int("side"))
            {
                println!("{path}: square {rank} has side {side}");
                covered += side * side;
            }
            Ok::<_, gridmill::Error>(())
        })?;
    println!("they cover {covered} cells of {} grids", summary.items - summary.failed);
    Ok(())
}
