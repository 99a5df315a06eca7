//! `gridmill convert`.

use std::path::{Path, PathBuf};

use gridmill_core::support::choice::Choice;
use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::games::{self, Encoder, Keeps};
use gridmill_io::grids::CELLS;
use gridmill_io::grids::write::GridEncoding;
use gridmill_io::{GameOptions, GridOptions};

use super::Status;
use super::command::{Command, Run};
use super::console::{Console, counted};
use super::table::{ForceArg, InputArgs};
use crate::batch::Control;
use crate::convert::Conversion;
use crate::options::Value;
use crate::{Error, Result};

gridmill_core::choices! {
    /// A format that grids or games can be written in.
    #[derive(Clone, Copy, PartialEq)]
    pub(super) enum Target {
        /// Binary PBM, a bit a cell
        Pbm,
        /// NumPy booleans
        Npy,
        /// A text grid, or judge text
        #[doc(alias = "text")]
        #[doc(alias = "judge")]
        Txt,
        /// Greyscale PNG, of one grid
        Png,
        /// Tiled GeoTIFF, a page for each grid
        #[doc(alias = "tiff")]
        #[doc(alias = "geotiff")]
        Tif,
        /// gridmill's packed games
        Omk,
        /// An SGF collection
        Sgf,
        /// Gomocup's format, one game a file
        Psq,
        /// Move strings, one game a line
        #[doc(alias = "renju")]
        Moves,
        /// Games to train on, as Rapfi and c-gomoku-cli write them
        Binpack,
        /// Positions to train on, as Rapfi and c-gomoku-cli write them
        Bin,
        /// Positions to train on, as NumPy arrays
        Npz,
    }
}

gridmill_io::values! {
    Target: by choice "";
}

impl Target {
    pub(super) fn of_path(path: &Path) -> Result<Self> {
        let known = "pbm, npy, txt, png, tif, omk, sgf, psq, moves, binpack, bin or npz";
        Self::parse(extension(&uncompressed_name(path)).as_ref())
            .map_err(|_| Error::usage(format!("the output needs --to or an extension: {known}")))
    }

    pub(super) fn is_binary(self) -> bool {
        !matches!(self, Self::Txt | Self::Sgf | Self::Psq | Self::Moves)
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

    /// The encoder for `gen omok`. Training formats are refused, since generated games record no
    /// result.
    pub(super) fn for_games(self) -> Result<&'static Encoder> {
        let format = games::encoder_for(&self.word()).filter(|it| it.keeps != Keeps::TrainingData);
        format.ok_or_else(|| Error::usage("games can be written as omk, txt, sgf, psq or moves"))
    }
}

const EXAMPLES: &str = "\
Examples:
  gridmill convert dem.tif --threshold 100 -o high.tif
  gridmill convert tournament.zip archive/ --unique -o games.omk
  gridmill convert games.zip --select won.parquet -o won.sgf
  gridmill convert games.zip -o train.npz               a row for each position
  gridmill convert games.sgf --to psq -o games          a directory of .psq files";

pub(super) fn command() -> Command {
    let about = "Write grids or games in another format";
    Command::new("convert", about, EXAMPLES, Args::default())
}

gridmill_io::options! {
    struct Args {
        /// The file to write, or - for standard output; .gz and .zst compress.
        output: PathBuf => takes("OUT").short('o').required(),
        /// The format; by default by the extension of -o.
        to: Option<Target> => takes("FORMAT"),
        /// Drop games that repeat an earlier one, turned or mirrored or not.
        unique: bool,
        /// Leave out games and game files that cannot be read or written, instead of writing
        /// nothing.
        keep_going: bool,
        games: GameOptions,
        grids: GridOptions => heading(CELLS),
        force: ForceArg,
        input: InputArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        let target = self.to.map_or_else(|| Target::of_path(&self.output), Ok)?;
        let conversion = Conversion {
            inputs: self.input.inputs(control),
            output: &self.output,
            is_binary: target.is_binary(),
            grid_encoding: target.for_grids().ok(),
            game_format: games::encoder_for(&target.word()),
            grids: self.grids.clone(),
            games: self.games.clone(),
            unique: self.unique,
            keep_going: self.keep_going,
            force: self.force.force,
        };
        let mut console = Console::new(self.input.console, control, self.output == Path::new("-"));
        let threads = self.input.console.pool.threads;
        let done = match console.follow(threads, |say| conversion.run(say)) {
            Ok(done) => done,
            Err(error) => return super::failed_input(error),
        };
        let mut line = format!("{} written", counted(done.items, "item"));
        for (count, noun) in [(done.repeats, "repeat"), (done.failed, "failure")] {
            line.extend((count > 0).then(|| format!(", {} left out", counted(count, noun))));
        }
        console.conclude(&line, control.progress().1);
        Ok(if done.failed > 0 { Status::SomeFailed } else { Status::Success })
    }
}
