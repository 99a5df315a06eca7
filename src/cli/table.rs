//! The flags that the commands with a table of items share.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::find::is_item_file;
use gridmill_io::os::folder_of;
use gridmill_io::output::Output;
use gridmill_io::support::escape::path_label;
use gridmill_io::table::Schema;
use gridmill_io::{FileFormat, Inputs};

use super::console::ConsoleArgs;
use crate::batch::{Batch, Control, Format, Job};
use crate::options::{self, InputOptions, RUNNING, ShardOptions, Value};
use crate::{Error, Result};

pub(super) const OUTPUT: &str = "Output";

/// Extensions of other programs' files. A CSV file under such a name would mislead.
const FOREIGN: &str = "arrow avro db dbf dcm docx duckdb feather fgb fits h5 hdf5 htm html jp2 \
                       kml kmz mat nc nii nrrd ods orc pdf pkl prj shp shx sqlite svg vrt xls xlsb \
                       xlsm xlsx zarr zip 7z bz2 lz4 tar xz";

/// Whether a table with these columns can be written in the format of this name.
pub(super) fn can_write(format: &str, schema: &Schema) -> bool {
    Format::parse(format.as_ref()).is_ok_and(|format| format.check(schema).is_ok())
}

gridmill_io::options! {
    #[derive(Clone, Copy)]
    pub(super) struct ForceArg {
        /// Replace an output that gridmill did not write, or that has been changed since.
        pub(super) force: bool => heading(OUTPUT),
    }
}

gridmill_io::options! {
    pub(super) struct OutputArgs {
        /// Write the table to this file, which appears only when it is complete; .gz and .zst
        /// compress.
        output: Option<PathBuf> => takes("FILE").short('o').heading(OUTPUT),
        /// The table's format; by default by the extension of -o, else a table on a terminal and
        /// csv elsewhere.
        format: Option<Format> => takes("FORMAT").heading(OUTPUT),
        pub(super) force: ForceArg,
    }
}

impl OutputArgs {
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

    /// Refuses an output whose name is not that of a table. It catches `-o *.png`, where the shell
    /// makes the first input the output.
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

gridmill_io::options! {
    pub(super) struct InputArgs {
        /// Files, directories to walk, archive.zip/member, or - for standard input.
        paths: Vec<PathBuf> => takes("PATH").positional().several().required(),
        opening: InputOptions,
        pub(super) console: ConsoleArgs,
    }
}

impl InputArgs {
    pub(super) fn inputs(&self, control: &Control) -> Inputs {
        self.opening.inputs(&self.paths).controlled_by(control)
    }
}

gridmill_io::options! {
    pub(super) struct BatchArgs {
        pub(super) input: InputArgs,
        /// Solve only what an earlier run to the same -o left undone.
        resume: bool => heading(RUNNING),
        part: ShardOptions,
    }
}

impl BatchArgs {
    pub(super) fn batch(&self, job: Job, force: ForceArg, control: &Control) -> Batch {
        let (inputs, pool) = (self.input.inputs(control), self.input.console.pool);
        Batch {
            resume: self.resume,
            force: force.force,
            ..options::batch(job, inputs, pool, self.part)
        }
    }
}
