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
use super::table::FromArg;
use crate::batch::{Control, Notice};
use crate::grid::Grid;
use crate::read::bytes::extension;
use crate::read::find::Wanted;
use crate::read::{GameRecord, Inputs, OpenFile};
use crate::solve::rect::{self, Limits, Rect};
use crate::solve::square;
use crate::support::escape::path_label;
use crate::write::output::Output;
use crate::write::picture::game::GamePicture;
use crate::write::picture::{board, grid};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Drawn {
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
    job: Option<Drawn>,
    /// Outline the K largest that do not overlap
    #[arg(long, value_name = "K", default_value = "1")]
    top: NonZeroUsize,
    #[command(flatten)]
    limits: LimitArgs,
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
            let options = self.cells.options();
            let grids = (self.job != Some(Drawn::Omok)).then_some(&options);
            let games = matches!(self.job, None | Some(Drawn::Omok));
            let wanted = Wanted::new(grids, games, self.format.from)?;
            let mut output = Output::create(&self.output)?;
            let inputs = Inputs { control: control.clone(), ..Inputs::new([&self.path]) };
            let warn = |warnings: &[String]| {
                let label = path_label(&self.path);
                warnings
                    .iter()
                    .for_each(|text| say(Notice::warning(Some(&label), text).to_string()));
            };
            let picture =
                match inputs.open_only(inputs.list_apart_from(wanted, [&output])?, wanted)? {
                    (path, OpenFile::Games(file)) => {
                        let terms = self.terms.options();
                        terms.validate()?;
                        let record = file.record(path, self.item, &terms)?;
                        warn(record.warnings());
                        self.draw_game(&record, &output)?
                    }
                    (path, OpenFile::Grids(file)) => {
                        self.check_png(&output)?;
                        let record = file.record(path, self.item, &options)?.by_rows()?;
                        warn(record.warnings());
                        let picture = self.draw_grid(record.grid());
                        record.verify().and(picture)?
                    }
                };
            output.write_all(&picture)?;
            output.commit()
        });
        drawn.map_or_else(super::failed_input, |()| Ok(Status::Success))
    }

    fn draw_game(&self, record: &GameRecord, output: &Output) -> Result<Vec<u8>> {
        let picture = || GamePicture::of(record);
        match extension(&self.output).as_str() {
            "svg" => Ok(picture()?.svg().into()),
            "" | "txt" => Ok(picture()?
                .text(output.is_terminal() && std::env::var_os("NO_COLOR").is_none())
                .into()),
            _ => Err(Error::usage("a game is drawn as .svg or .txt")),
        }
    }

    fn check_png(&self, output: &Output) -> Result<()> {
        if extension(&self.output) != "png"
            && (self.output != Path::new("-") || output.is_terminal())
        {
            return Err(Error::usage("a grid is drawn as a PNG: give -o NAME.png"));
        }
        Ok(())
    }

    fn draw_grid(&self, cells: &Grid<'_>) -> Result<Vec<u8>> {
        let (limits, top) = (self.limits.limits(), self.top.get());
        let areas: Vec<_> = match self.job {
            Some(Drawn::Chess) => return board::answer(cells),
            job if job == Some(Drawn::Rect) || limits != Limits::default() => {
                rect::greedy(cells, limits).take(top).collect()
            }
            _ => square::greedy(cells).take(top).map(Rect::from).collect(),
        };
        grid::outlined(
            cells,
            &areas
                .into_iter()
                .map(Rect::cells)
                .map(|area| [area.rows, area.cols])
                .collect::<Vec<_>>(),
        )
    }
}
