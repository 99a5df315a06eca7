//! `gridmill gen`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Status;
use super::areas::pair;
use super::console::{Console, ConsoleArgs, counted};
use super::convert::{Target, target_parser};
use crate::batch::Control;
use crate::generate::board::BoardKind;
use crate::generate::dataset::{Dataset, Items};
use crate::generate::grid::{Pattern, Recipe};
use crate::support::limits::check_shape;
use crate::write::output::{Output, make_folder};
use crate::{Error, Result, game};

/// More files than this in one directory serve nobody.
const MAX_FILES: usize = 10_000_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen grid --pattern planted --size 20000x30000 --side 700 -o planted.pbm
  gridmill gen chess --kind flipped --size 64 --files 1000 --to txt -o boards
  gridmill gen omok --count 1000000 -o games.omk")]
pub(super) struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Grids for square and rect
    #[command(after_help = "\
Examples:
  gridmill gen grid --density 0.99 --size 32768 -o random.pbm
  gridmill gen grid --pattern blobs --period 80 --size 480x640 --count 100 -o stack.npy")]
    Grid {
        /// What the grid looks like
        #[arg(long, value_enum, default_value = "random")]
        pattern: Pattern,
        /// Rows and columns, or one number for both
        #[arg(long, value_name = "ROWSxCOLS", default_value = "1024", value_parser = shape)]
        size: (usize, usize),
        /// The share of set cells, from 0 to 1
        #[arg(long, value_name = "P", default_value_t = 0.99)]
        density: f64,
        /// The distance between holes, stripes, walls or blobs
        #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..=1 << 30))]
        period: u32,
        /// The side of the planted square [default: a quarter of the grid's shorter side]
        #[arg(long, value_name = "N")]
        side: Option<NonZeroUsize>,
        #[command(flatten)]
        files: FileArgs<false>,
    },
    /// Boards for chess
    #[command(after_help = "\
Examples:
  gridmill gen chess --size 30000 -o board.pbm
  gridmill gen chess --kind unbalanced --size 8x9 --files 100 -o boards")]
    Chess {
        /// What the answer is to be
        #[arg(long, value_enum, default_value = "solvable")]
        kind: BoardKind,
        /// Rows and columns, or one number for both
        #[arg(long, value_name = "ROWSxCOLS", default_value = "1024", value_parser = shape)]
        size: (usize, usize),
        #[command(flatten)]
        files: FileArgs<false>,
    },
    /// Games for omok, under the standard rule
    #[command(after_help = "\
Examples:
  gridmill gen omok --count 1000000 -o games.omk
  gridmill gen omok --size 15 --count 500 --files 20 --to sgf -o games")]
    Omok {
        /// The board's size, 5 to 32
        #[arg(long, value_name = "N", default_value_t = 19)]
        size: usize,
        #[command(flatten)]
        files: FileArgs<true>,
    },
}

#[derive(clap::Args)]
struct FileArgs<const GAMES: bool> {
    /// A file, - for standard output, or a directory if the name has no extension
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The format [default: by the extension of -o, else pbm or omk]
    #[arg(long, value_parser = target_parser(GAMES), value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    /// Items in each file
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroU64,
    /// Make -o a directory of this many files
    #[arg(long, value_name = "N")]
    files: Option<NonZeroUsize>,
    /// The same seed gives the same bytes, on any machine and number of threads
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    console: ConsoleArgs,
}

fn shape(text: &str) -> Result<(usize, usize)> {
    let (rows, cols) = text
        .parse()
        .map(|side| (side, side))
        .or_else(|_| pair::<NonZeroU64>(text))
        .map_err(Error::usage)?;
    check_shape(rows.get(), cols.get())
}

fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}

impl<const GAMES: bool> FileArgs<GAMES> {
    fn is_folder(&self) -> bool {
        let is_bare = self.output.extension().is_none()
            && !self.output.exists()
            && self.output != Path::new("-");
        self.files.is_some() || self.output.is_dir() || is_bare
    }

    fn target(&self, usual: Target) -> Result<Target> {
        match self.to {
            Some(target) => Ok(target),
            None if self.is_folder() || self.output.extension().is_none() => Ok(usual),
            None => Target::of_path(&self.output),
        }
    }
}

impl What {
    /// The items, what their files are called, and the format.
    fn items(&self) -> Result<(Items, String, Target)> {
        match *self {
            Self::Grid { pattern, size: (rows, cols), density, period, side, ref files } => {
                let side = side.map_or(rows.min(cols).div_ceil(4), usize::from);
                if !(0.0..=1.0).contains(&density) {
                    return Err(Error::usage(format!("--density {density} is not from 0 to 1")));
                }
                if side > rows.min(cols) {
                    return Err(Error::usage(format!(
                        "--side {side} does not fit a grid of {rows}x{cols}"
                    )));
                }
                let (recipe, target) = (
                    Recipe { pattern, rows, cols, density, period: period as usize, side, seed: 0 },
                    files.target(Target::Pbm)?,
                );
                Ok((Items::Grids(recipe, target.for_grids()?), name_of(pattern), target))
            }
            Self::Chess { size: (..2, _) | (_, ..2), .. } => {
                Err(Error::usage("a board needs at least 2x2 cells"))
            }
            Self::Chess { kind, size, ref files } => {
                let target = files.target(Target::Pbm)?;
                Ok((Items::Boards(kind, size, target.for_grids()?), name_of(kind), target))
            }
            Self::Omok { size, ref files } => {
                game::check_size(size).map_err(Error::usage)?;
                let target = files.target(Target::Omk)?;
                if target == Target::Psq && files.count.get() > 1 {
                    return Err(Error::usage("a .psq file holds one game; use --files for more"));
                }
                Ok((Items::Games(size, target.for_games()?), "games".into(), target))
            }
        }
    }
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        match &self.what {
            What::Grid { files, .. } | What::Chess { files, .. } => self.write(files, control),
            What::Omok { files, .. } => self.write(files, control),
        }
    }

    fn write<const GAMES: bool>(
        &self,
        files: &FileArgs<GAMES>,
        control: &Control,
    ) -> Result<Status> {
        let (items, stem, target) = self.what.items()?;
        let dataset = Dataset { items, items_a_file: files.count.get(), seed: files.seed, control };
        let count = files.files.map_or(1, usize::from);
        let total_items =
            files.count.get().checked_mul(count as u64).filter(|_| count <= MAX_FILES);
        let total_items = total_items.ok_or_else(|| {
            Error::usage(format!("too many: at most {MAX_FILES} files can be made"))
        })?;
        control.begin(dataset.file_bytes().saturating_mul(count as u64));
        let path = files.output.as_path();
        let write = || {
            if files.is_folder() {
                make_folder(path)?;
                let name = |index| PathBuf::from(format!("{stem}-{index:07}.{}", name_of(target)));
                return dataset.write_files(path, &(0..count).map(name).collect::<Vec<_>>());
            }
            path.parent().map_or(Ok(()), make_folder)?;
            let mut output = Output::create(path)?;
            if let (Some(_), Some(folder), Some(name)) =
                (output.target(), path.parent(), path.file_name())
            {
                drop(output);
                return dataset.write_files(folder, &[name.into()]);
            }
            output.refuse_terminal(target.is_binary())?;
            dataset.write(0, &mut output, dataset.no_answers().for_path("-"), &mut |_| Ok(()))?;
            output.commit()
        };
        let mut console = Console::new(files.console, control, false);
        console.follow(files.console.threads, |_| write())?;
        console.conclude(
            &format!("{} in {}", counted(total_items, "item"), counted(count as u64, "file")),
            control.progress().0,
        );
        if let Some(warning) = items.warning() {
            super::console::say(&format!("gridmill: warning: {warning}"));
        }
        Ok(Status::Success)
    }
}
