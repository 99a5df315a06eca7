//! The command of each job, such as `gridmill square`.

use super::Status;
use super::command::{Command, Run};
use super::console::Console;
use super::table::{BatchArgs, OutputArgs, can_write};
use crate::Result;
use crate::batch::{Control, Job};
use crate::options::JobKind;

pub(super) fn command(kind: &JobKind) -> Command {
    let defaults = Args { job: kind.with_defaults(), ..Args::default() };
    Command::new(kind.name, &kind.about(), kind.examples, defaults)
}

gridmill_io::options! {
    struct Args {
        job: Job = Job::Square(Default::default()),
        output: OutputArgs,
        batch: BatchArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        let format = self.output.format();
        let batch = self.batch.batch(self.job.clone(), self.output.force, control);
        self.output.check_name(&batch.paths)?;
        let mut console =
            Console::new(self.batch.input.console, control, self.output.on_terminal());
        let summary = batch.write_file(format, self.output.path(), &mut console)?;
        console.summarise(summary);
        Ok(summary.into())
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        flag != "format" || can_write(word, &self.job.widest_schema())
    }
}
