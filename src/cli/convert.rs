//! `gridmill convert`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::games::{self, GameFormat};
use gridmill_io::grids::write::GridEncoding;

use super::Status;
use super::cells::CellArgs;
use super::console::{Console, counted};
use super::omok::PickArgs;
use super::table::{ForceArg, InputArgs};
use crate::batch::Control;
use crate::convert::Conversion;
use crate::{Error, Result};

/// A format that grids or games can be written in.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Target {
    /// Binary PBM, a bit a cell
    Pbm,
    /// NumPy booleans
    Npy,
    /// A text grid, or judge text
    #[value(alias = "text", alias = "judge")]
    Txt,
    /// Greyscale PNG, of one grid
    Png,
    /// Tiled GeoTIFF, a page for each grid
    #[value(alias = "tiff", alias = "geotiff")]
    Tif,
    /// gridmill's packed games
    Omk,
    /// An SGF collection
    Sgf,
    /// Gomocup's format, one game a file
    Psq,
    /// Move strings, one game a line
    #[value(alias = "renju")]
    Moves,
}

impl Target {
    pub(super) fn of_path(path: &Path) -> Result<Self> {
        let known = "pbm, npy, txt, png, tif, omk, sgf, psq or moves";
        Self::from_str(&extension(&uncompressed_name(path)), false)
            .map_err(|_| Error::usage(format!("the output needs --to or an extension: {known}")))
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Pbm | Self::Npy | Self::Png | Self::Tif | Self::Omk)
    }

    pub(super) fn for_grids(self) -> Result<GridEncoding> {
        match self {
            Self::Pbm => Ok(GridEncoding::Pbm),
            Self::Npy => Ok(GridEncoding::Npy),
            Self::Txt => Ok(GridEncoding::Text),
            Self::Png => Ok(GridEncoding::Png),
            Self::Tif => Ok(GridEncoding::Tiff),
            _ => Err(Error::usage("grids can be written as pbm, npy, txt, png or tif")),
        }
    }

    pub(super) fn for_games(self) -> Result<&'static GameFormat> {
        let format =
            self.to_possible_value().and_then(|value| games::by_extension(value.get_name()));
        format.ok_or_else(|| Error::usage("games can be written as omk, txt, sgf, psq or moves"))
    }
}

/// Parses `--to`, listing only the formats of games, or of grids.
pub(super) fn target_parser(of_games: bool) -> impl TypedValueParser<Value = Target> {
    let listed = Target::value_variants().iter().filter_map(move |target| {
        let fits = if of_games { target.for_games().is_ok() } else { target.for_grids().is_ok() };
        Some(target.to_possible_value()?.hide(!fits))
    });
    PossibleValuesParser::new(listed).try_map(|name| Target::from_str(&name, true))
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill convert dem.tif --threshold 100 -o high.tif
  gridmill convert tournament.zip archive/ --unique -o games.omk
  gridmill convert games.zip --select won.parquet -o won.sgf
  gridmill convert games.sgf --to psq -o games          a directory of .psq files")]
pub(super) struct Args {
    /// The file to write, or - for standard output; .gz and .zst compress
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format [default: by the extension of -o]
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    /// Drop games that repeat an earlier one, turned or mirrored or not
    #[arg(long)]
    unique: bool,
    /// Leave out games and game files that cannot be read or written, instead of writing nothing
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    games: PickArgs,
    #[command(flatten)]
    cells: CellArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let target = self.to.map_or_else(|| Target::of_path(&self.output), Ok)?;
        let conversion = Conversion {
            inputs: self.input.inputs(control),
            output: &self.output,
            is_binary: target.is_binary(),
            grid_encoding: target.for_grids().ok(),
            game_format: target.for_games().ok(),
            grids: self.cells.options(),
            games: self.games.options(),
            unique: self.unique,
            keep_going: self.keep_going,
            force: self.force.force,
        };
        let mut console = Console::new(self.input.console, control, self.output == Path::new("-"));
        let done = match console.follow(self.input.console.threads, |say| conversion.run(say)) {
            Ok(done) => done,
            Err(error) => return super::failed_input(error),
        };
        let notes = [(done.repeats, "repeat"), (done.failed, "failure")]
            .into_iter()
            .filter(|&(count, _)| count > 0);
        let notes: String =
            notes.map(|(count, noun)| format!(", {} left out", counted(count, noun))).collect();
        console.conclude(
            &format!("{} written{notes}", counted(done.items, "item")),
            control.progress().1,
        );
        Ok(if done.failed > 0 { Status::SomeFailed } else { Status::Success })
    }
}
