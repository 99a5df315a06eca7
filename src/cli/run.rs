//! `gridmill run`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::Status;
use super::cells::CellArgs;
use super::console::{Console, counted};
use super::omok::TermsArgs;
use super::table_args::BatchArgs;
use crate::Result;
use crate::batch::{ChessOptions, Control, Format, Job, Run, SquareOptions, Summary};
use crate::support::escape::{path_label, printable};
use crate::write::output::{Output, make_folder};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill run datasets
  gridmill run archive/ -o tables --format parquet --resume")]
pub(super) struct Args {
    /// The directory for the three tables
    #[arg(short, long, value_name = "DIR", default_value = "results")]
    output: PathBuf,
    /// The format of the tables
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    cells: CellArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        self.format.refuse_geojson()?;
        let grids = self.cells.options();
        let square = Job::Square(SquareOptions { grids: grids.clone(), ..Default::default() });
        let chess = Job::Chess(ChessOptions { grids: grids.clone(), ..Default::default() });
        let omok = Job::Omok(self.terms.options());
        let jobs = [
            ("square", "grid", square.solver()?),
            ("chess", "board", chess.solver()?),
            ("omok", "game", omok.solver()?),
        ];

        let batch = self.batch.batch(square.clone(), control);
        let mut run = Run::new(&batch, square.solver()?)?;
        run.mixed = Some(&grids);
        make_folder(&self.output)?;
        let table_of = |name: &str| self.output.join(name).with_extension(self.format.extension());
        let outputs = jobs
            .iter()
            .map(|(name, ..)| Output::create(&table_of(name)))
            .collect::<Result<Vec<_>>>()?;
        let listing = run.list(&outputs)?;

        let mut console = Console::new(self.batch.input.console, control, false);
        let (mut total, mut digest) =
            (Summary { threads: run.threads(), ..Summary::default() }, String::new());
        for ((name, noun, solver), output) in jobs.into_iter().zip(outputs) {
            run.solver = solver;
            // The grids' errors and warnings have been told once already.
            console.muted = name == "chess";
            let summary = run.save(&listing, self.format, output, &mut console)?;
            let failed = if summary.failed > 0 {
                format!(", {} failed", summary.failed)
            } else {
                String::new()
            };
            let (items, files, table) =
                (counted(summary.items, noun), counted(summary.files, "file"), table_of(name));
            digest += &format!(
                "{name:<6}  {items} in {files}{failed} -> {}\n",
                printable(&path_label(&table))
            );
            if name != "chess" {
                total.files += summary.files;
                total.resumed += summary.resumed;
                total.bytes += summary.bytes;
                total.items += summary.items;
                total.failed += summary.failed;
            }
        }
        total.skipped =
            (listing.skipped + listing.entries.len() as u64).saturating_sub(total.files);
        console.summarise(total);
        io::stdout().write_all(digest.as_bytes())?;
        Ok(total.into())
    }
}
