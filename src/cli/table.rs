//! The flags that the commands with a table of items share.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::find::is_item_file;
use gridmill_io::os::folder_of;
use gridmill_io::output::Output;
use gridmill_io::support::escape::path_label;
use gridmill_io::{FileFormat, Inputs, Io};

use super::Status;
use super::console::{Console, ConsoleArgs};
use crate::batch::{Batch, Control, Format, Job, Shard};
use crate::{Error, Result};

pub(super) const INPUT: &str = "Input";
pub(super) const OUTPUT: &str = "Output";

/// Extensions of other programs' files, which a table under that name would only pass for.
const FOREIGN: &str = "arrow avro db dbf dcm docx duckdb feather fgb fits gpkg h5 hdf5 htm html jp2 \
                       kml kmz mat nc nii nrrd ods orc pdf pkl prj shp shx sqlite svg vrt xls xlsb \
                       xlsm xlsx zarr zip 7z bz2 lz4 tar xz";

/// What a command's tables can be written as, besides those formats that every table has.
pub(super) const PLAIN: u8 = 0;
pub(super) const ANSWERS: u8 = 1;
pub(super) const MAPS: u8 = 2;

/// Parses `--format`, listing only what the command can write. The table refuses the rest.
pub(super) fn format_parser(offers: u8) -> impl TypedValueParser<Value = Format> {
    let listed = Format::value_variants().iter().filter_map(move |format| {
        let needs = match format {
            Format::Geojson => MAPS,
            Format::Answer => ANSWERS,
            _ => PLAIN,
        };
        Some(format.to_possible_value()?.hide(needs > offers))
    });
    PossibleValuesParser::new(listed).try_map(|name| Format::from_str(&name, true))
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct ForceArg {
    /// Replace an output that gridmill did not write, or that has been changed since
    #[arg(long, help_heading = OUTPUT)]
    pub(super) force: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = OUTPUT)]
pub(super) struct OutputArgs<const OFFERS: u8> {
    /// Write the table to this file, which appears only when it is complete; .gz and .zst compress
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The table's format [default: by the extension of -o; a table on a terminal, otherwise csv]
    #[arg(long, value_parser = format_parser(OFFERS), ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    pub(super) force: ForceArg,
}

impl<const OFFERS: u8> OutputArgs<OFFERS> {
    pub(super) fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }

    pub(super) fn create(&self) -> Result<Output> {
        Output::create(self.path(), self.force.force)
    }

    pub(super) fn on_terminal(&self) -> bool {
        self.path() == Path::new("-") && io::stdout().is_terminal()
    }

    pub(super) fn format(&self) -> Format {
        let usual = if self.on_terminal() { Format::Table } else { Format::Csv };
        self.format.or_else(|| Format::of_path(self.path())).unwrap_or(usual)
    }

    /// Refuses a name that says the file is no table, as when `-o` took the first of `*.png`.
    pub(super) fn check_name(&self, inputs: &[PathBuf]) -> Result<()> {
        let path = self.path();
        if self.format.is_some() {
            return Ok(());
        }
        let ending = extension(&uncompressed_name(path));
        let may_be_table = ending == "txt" || Format::of_path(path).is_some();
        let is_foreign =
            FOREIGN.split(' ').any(|known| known == ending || known == extension(path))
                || (!may_be_table && !FileFormat::for_name(path).is_empty());
        let is_beside_its_like = |input: &PathBuf| {
            input != path
                && input.extension() == path.extension()
                && folder_of(input) == folder_of(path)
        };
        let why = if is_foreign {
            format!(".{ending} names another kind of file than a table")
        } else if inputs.iter().any(is_beside_its_like) && is_item_file(path) {
            "it holds grids or games, as the inputs beside it do".to_owned()
        } else {
            return Ok(());
        };
        let label = path_label(path);
        Err(Error::usage(format!(
            "-o {label}: {why}; choose another name, or insist with --format"
        )))
    }
}

/// Parses `--from`, listing every format.
fn from_parser() -> impl TypedValueParser<Value = FileFormat> {
    let listed = FileFormat::all().map(|format| {
        let is_own = |name: &&str| *name != format.name() && name.parse() == Ok(format);
        clap::builder::PossibleValue::new(format.name()).aliases(format.extensions().filter(is_own))
    });
    PossibleValuesParser::new(listed).try_map(|name| name.parse::<FileFormat>())
}

#[derive(clap::Args)]
#[command(next_help_heading = INPUT)]
pub(super) struct FromArg {
    /// Read every file as this format, in place of the guess; a walk then takes every file
    #[arg(long, value_name = "FORMAT", value_parser = from_parser(), ignore_case = true)]
    pub(super) from: Option<FileFormat>,
}

#[derive(clap::Args)]
#[command(next_help_heading = INPUT)]
pub(super) struct InputArgs {
    /// Files, directories to walk, archive.zip/member, or - for standard input
    #[arg(required = true, value_name = "PATH", help_heading = None)]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    format: FromArg,
    /// How large files are read
    #[arg(long, value_enum, value_name = "MODE", default_value_t)]
    io: Io,
    #[command(flatten)]
    pub(super) console: ConsoleArgs,
}

impl InputArgs {
    pub(super) fn inputs(&self, control: &Control) -> Inputs {
        let mut inputs = Inputs::new(&self.paths).controlled_by(control);
        (inputs.from, inputs.io) = (self.format.from, self.io);
        inputs
    }
}

#[derive(clap::Args)]
pub(super) struct BatchArgs {
    #[command(flatten)]
    pub(super) input: InputArgs,
    /// Solve only what an earlier run to the same -o left undone
    #[arg(long)]
    resume: bool,
    /// Solve part I of N, counting from 0; `gridmill merge` joins the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl BatchArgs {
    pub(super) fn batch(&self, job: Job, force: ForceArg, control: &Control) -> Batch {
        let Inputs { paths, from, io, control, found, .. } = self.input.inputs(control);
        let Self { resume, shard, .. } = *self;
        let threads = self.input.console.threads;
        Batch { job, paths, threads, io, shard, resume, force: force.force, control, from, found }
    }
}

// Flatten this last, so that a job's own flags come first in its help.
#[derive(clap::Args)]
pub(super) struct TableArgs<const OFFERS: u8> {
    #[command(flatten)]
    pub(super) output: OutputArgs<OFFERS>,
    #[command(flatten)]
    batch: BatchArgs,
}

impl<const OFFERS: u8> TableArgs<OFFERS> {
    pub(super) fn run(&self, job: Job, control: &Control) -> Result<Status> {
        let batch = self.batch.batch(job, self.output.force, control);
        self.output.check_name(&batch.paths)?;
        let mut console =
            Console::new(self.batch.input.console, control, self.output.on_terminal());
        let summary = batch.write_file(self.output.format(), self.output.path(), &mut console)?;
        console.summarise(summary);
        Ok(summary.into())
    }
}
