//! `gridmill show`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Status;
use super::areas::LimitArgs;
use super::cells::CellArgs;
use super::console::{Console, ConsoleArgs};
use super::omok::TermsArgs;
use crate::batch::{Control, Io};
use crate::read::bytes::{Input, extension};
use crate::read::find::Takes;
use crate::read::find::sources::Sources;
use crate::read::grids;
use crate::solve::rect::{self, Limits, Rect};
use crate::solve::square;
use crate::support::escape::path_label;
use crate::write::output::Output;
use crate::write::picture::game::GamePicture;
use crate::write::picture::{board, grid};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Job {
    Square,
    Rect,
    Chess,
    Omok,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill show map.yaml --job rect --top 3 -o rooms.png
  gridmill show board.txt --job chess -o swaps.png
  gridmill show games.sgf --item 12                 in the terminal
  gridmill show games.sgf --item 12 -o game.svg")]
pub(super) struct Args {
    /// A file, archive.zip/member, or - for standard input
    path: PathBuf,
    /// The picture: .png for a grid, .svg or .txt for a game [default: standard output]
    #[arg(short, long, value_name = "OUT", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Which grid or game of the file, counting from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    item: u64,
    /// Whose answer to draw [default: square for a grid, omok for a game]
    #[arg(long, value_enum)]
    job: Option<Job>,
    /// Outline the K largest that do not overlap
    #[arg(long, value_name = "K", default_value = "1")]
    top: NonZeroUsize,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    console: ConsoleArgs,
    #[command(flatten)]
    cells: CellArgs,
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        let mut console = Console::new(self.console, control, true);
        let drawn = console.follow(self.console.threads, |say| {
            let options = self.cells.options();
            let takes = match self.job {
                None => Takes::Both(&options),
                Some(Job::Omok) => Takes::Games,
                Some(_) => Takes::Grids(&options),
            };
            let mut output = Output::create(&self.output)?;
            let sources = Sources {
                paths: std::slice::from_ref(&self.path),
                io: Io::Auto,
                control: &control,
            };
            let label = path_label(&self.path);
            let draw = || {
                let input = sources.open_one(takes, &output)?;
                let picture = if takes.holds_games(&input) {
                    self.draw_game(&input, &output)
                } else {
                    self.draw_grid(&input, &output, &mut |warning| {
                        say(format!("{label}: warning: {warning}"))
                    })
                };
                input.verify().and(picture)
            };
            let picture = draw().map_err(|error| error.at(&label))?;
            output.write_all(&picture)?;
            output.commit()
        });
        drawn.map_or_else(super::failed_input, |()| Ok(Status::Success))
    }

    fn draw_game(&self, input: &Input, output: &Output) -> Result<Vec<u8>> {
        let picture = || GamePicture::of_item(input, self.item, &self.terms.options());
        match extension(&self.output).as_str() {
            "svg" => Ok(picture()?.svg().into()),
            "" | "txt" => Ok(picture()?
                .text(output.is_terminal() && std::env::var_os("NO_COLOR").is_none())
                .into()),
            _ => Err(Error::usage("a game is drawn as .svg or .txt")),
        }
    }

    fn draw_grid(
        &self,
        input: &Input,
        output: &Output,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Vec<u8>> {
        if extension(&self.output) != "png"
            && (self.output != Path::new("-") || output.is_terminal())
        {
            return Err(Error::usage("a grid is drawn as a PNG: give -o NAME.png"));
        }
        let pending = grids::read(input, &self.cells.options())?.nth(self.item as usize);
        let pending = pending.ok_or_else(|| {
            Error::usage(format!("there is no item {}; they count from 0", self.item))
        })?;
        let item = (pending.load)()?.by_rows(input)?;
        item.warnings.iter().for_each(|warning| warn(warning));
        let (cells, limits, top) =
            (item.grid.stop_on(input.cancel_flag()), self.limits.limits(), self.top.get());
        let areas: Vec<_> = match self.job {
            Some(Job::Chess) => return board::answer(&cells),
            job if job == Some(Job::Rect) || limits != Limits::default() => {
                rect::greedy(&cells, limits).take(top).collect()
            }
            _ => square::greedy(&cells).take(top).map(Rect::from).collect(),
        };
        grid::outlined(
            &cells,
            &areas
                .into_iter()
                .map(Rect::cells)
                .map(|area| [area.rows, area.cols])
                .collect::<Vec<_>>(),
        )
    }
}
