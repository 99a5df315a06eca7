//! `gridmill show`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use gridmill_io::bytes::extension;
use gridmill_io::find::Accepted;
use gridmill_io::output::Output;
use gridmill_io::support::escape::path_label;
use gridmill_io::{GameOptions, Inputs, OpenFile};

use super::Status;
use super::cells::CellArgs;
use super::console::{Console, ConsoleArgs};
use super::omok::TermsArgs;
use super::show_game::GameArgs;
use super::show_grid::{GridArgs, GridJobName};
use super::table::{ForceArg, FromArg};
use crate::batch::{Control, Notice, Size};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ShownJob {
    Square,
    Rect,
    Circle,
    Fit,
    Info,
    Chess,
    Omok,
    Forced,
}

impl ShownJob {
    fn on_grid(self) -> Option<GridJobName> {
        match self {
            Self::Square => Some(GridJobName::Square),
            Self::Rect => Some(GridJobName::Rect),
            Self::Circle => Some(GridJobName::Circle),
            Self::Fit => Some(GridJobName::Fit),
            Self::Info => Some(GridJobName::Info),
            Self::Chess => Some(GridJobName::Chess),
            Self::Omok | Self::Forced => None,
        }
    }
}

/// `--size`, which is one thing to a game and another to `fit`.
#[derive(Clone, Copy)]
enum GivenSize {
    Side(usize),
    Window(Size),
}

fn given_size(text: &str) -> Result<GivenSize> {
    text.parse().map(GivenSize::Side).or_else(|_| text.parse().map(GivenSize::Window))
}

#[derive(clap::Args)]
// The flag of `TermsArgs` gives up its name to `given_size`.
#[command(mut_arg("size", |size| size.long("board-size").hide(true)))]
#[command(after_help = "\
Examples:
  gridmill show map.yaml --job rect --top 3 -o rooms.png
  gridmill show labels.png --job circle --each label -o circles.png
  gridmill show slope.tif --below 5 --job fit --size 200x300m --zoom -o sites.png
  gridmill show board.txt --job chess -o swaps.png
  gridmill show games.sgf --item 12                 in the terminal
  gridmill show games.sgf --item 12 -o game.svg
  gridmill show games.sgf --item 12 --ply 31        with the forced win, if there is one")]
pub(super) struct Args {
    /// A file, archive.zip/member, or - for standard input
    path: PathBuf,
    /// The picture: .png for a grid, .svg or .txt for a game [default: standard output]
    #[arg(short, long, value_name = "OUT", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArg,
    /// Which grid or game of the file, counting from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    item: u64,
    /// Whose answer to draw [default: square for a grid, omok for a game]
    #[arg(long, value_enum)]
    job: Option<ShownJob>,
    /// The window of fit, as HxW or in metres as in 0.6x0.9m; for a game, the board size
    #[arg(long = "size", value_name = "SIZE", value_parser = given_size)]
    given_size: Option<GivenSize>,
    #[command(flatten)]
    grid: GridArgs,
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    cells: CellArgs,
    #[command(flatten)]
    format: FromArg,
    #[command(flatten)]
    console: ConsoleArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let mut console = Console::new(self.console, control, true);
        let drawn = console.follow(self.console.threads, |say| {
            let grid_job = self.job.and_then(ShownJob::on_grid);
            if grid_job.is_some() && self.game.needs_game() {
                return Err(Error::usage("--ply and --nodes are for a game, not for this job"));
            }
            let drawing = self.grid.drawing(grid_job, self.window(), self.cells.options())?;
            let may_be_grid = grid_job.is_some() || (self.job.is_none() && !self.game.needs_game());
            let grids = may_be_grid.then_some(&drawing.grids);
            let accepted = Accepted::new(grids, grid_job.is_none(), self.format.from)?;
            let mut output = Output::create(&self.output, self.force.force)?;
            output.spare(&drawing.grids.other_grids())?;
            let inputs = Inputs::new([&self.path]).controlled_by(control);
            let label = path_label(&self.path);
            let warn = |text: &str| say(Notice::warning(Some(&label), text));
            let picture =
                match inputs.open_only(inputs.list_apart_from(accepted, [&output])?, accepted)? {
                    (path, OpenFile::Games(file)) => {
                        let record = file.record(path, self.item, &self.game_options()?)?;
                        record.warnings().iter().for_each(|text| warn(text));
                        let game = self.game.in_run(self.job == Some(ShownJob::Forced), control);
                        game.draw(&record, &self.output, &output)?
                    }
                    (path, OpenFile::Grids(file)) => {
                        self.check_png(&output)?;
                        drawing.png(file, path, self.item, &warn)?
                    }
                };
            output.write_all(&picture)?;
            output.commit()
        });
        drawn.map_or_else(super::failed_input, |()| Ok(Status::Success))
    }

    fn window(&self) -> Option<Size> {
        match self.given_size? {
            GivenSize::Window(size) => Some(size),
            GivenSize::Side(side) if self.job == Some(ShownJob::Fit) => {
                Some(Size::Cells(side, side))
            }
            GivenSize::Side(_) => None,
        }
    }

    fn game_options(&self) -> Result<GameOptions> {
        let mut options = self.terms.options();
        match self.given_size {
            Some(GivenSize::Side(side)) => options.size = Some(side),
            Some(GivenSize::Window(_)) => {
                return Err(Error::usage("--size of a board is one number, such as 15"));
            }
            None => {}
        }
        options.validate()?;
        Ok(options)
    }

    fn check_png(&self, output: &Output) -> Result<()> {
        if extension(&self.output) != "png"
            && (self.output != Path::new("-") || output.is_terminal())
        {
            return Err(Error::usage("a grid is drawn as a PNG: give -o NAME.png"));
        }
        Ok(())
    }
}
