//! `gridmill show`.

mod game;
mod grid;
mod polygon;
mod volume;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_io::bytes::extension;
use gridmill_io::find::Accepted;
use gridmill_io::output::Output;
use gridmill_io::support::escape::path_label;
use gridmill_io::{GridOptions, ItemKind, OpenFile};

use super::Status;
use super::command::{Command, Run};
use super::console::{Console, ConsoleArgs};
use super::job_flags::{JobFlags, JobName};
use super::table::ForceArg;
use crate::batch::{Control, Job, Notice};
use crate::options::{self, InputOptions, JOBS, JobKind};
use crate::{Error, Result};
use game::GameDrawing;
use grid::GridDrawing;

const EXAMPLES: &str = "\
Examples:
  gridmill show map.yaml --job rect --top 3 -o rooms.png
  gridmill show labels.png --job circle --each label -o circles.png
  gridmill show slope.tif --below 5 --job fit --size 200x300m --zoom -o sites.png
  gridmill show board.txt --job chess -o swaps.png
  gridmill show board.txt --job rect                in the terminal
  gridmill show games.sgf --item 12                 in the terminal
  gridmill show parcels.gpkg --item 3 --job rect --margin 5m -o house.png
  gridmill show games.sgf --item 12 -o game.svg
  gridmill show games.sgf --item 12 --ply 31        with the forced win, if there is one";

pub(super) fn command() -> Command {
    let about = "Draw one answer: a grid as PNG, a game as SVG, or either as text";
    Command::new("show", about, EXAMPLES, Args::default())
}

gridmill_io::options! {
    struct Args {
        /// A file, archive.zip/member, or - for standard input.
        path: PathBuf => takes("PATH").positional().required(),
        /// The picture: .png for a grid, .svg for a game, .txt for either; - is standard output.
        output: PathBuf = "-".into() => takes("OUT").short('o'),
        /// Which grid or game of the file, counting from 0.
        item: u64 => takes("N"),
        /// Whose answer to draw; by default the first job that has the flags given, which with
        /// none is square for a grid and omok for a game.
        job: Option<JobName> => takes("JOB"),
        /// Draw as text, as for a terminal; a grid may have 200 rows and columns.
        text: bool,
        /// Show only the cells around the answers.
        zoom: bool,
        /// Draw over this image, or over the file in this directory with the grid's stem.
        source: Option<PathBuf> => takes("PATH"),
        /// Draw a game after so many moves, with the forced win and the forbidden points.
        ply: Option<usize> => takes("N"),
        of_jobs: JobFlags = JobFlags::those(|flag| flag.is_drawn),
        force: ForceArg,
        opening: InputOptions,
        console: ConsoleArgs,
    }
}

impl Run for Args {
    fn run(&self, control: &Control) -> Result<Status> {
        let mut console = Console::new(self.console, control, true);
        let drawn = console.follow(self.console.pool.threads, |say| {
            let label = path_label(&self.path);
            self.draw(control, &|text| say(Notice::warning(Some(&label), text)))
        });
        drawn.map_or_else(super::failed_input, |()| Ok(Status::Success))
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        flag != "job" || JobKind::named(word).is_some_and(is_drawn)
    }

    fn amend(&self, command: clap::Command) -> clap::Command {
        let help =
            "The window of fit, as HxW or in metres as in 0.6x0.9m; for a game, the board size";
        command.mut_arg("size", |size| size.value_name("SIZE").help(help))
    }
}

/// Whether `show` can draw this job.
fn is_drawn(kind: &JobKind) -> bool {
    kind.settings().iter().any(|setting| setting.flag.is_drawn)
}

fn takes_games(kind: &JobKind) -> bool {
    kind.settings().iter().any(|setting| setting.flag.name == "rule")
}

impl Args {
    /// The flags are parsed for both a grid and a game, since the file's kind is not known until it
    /// is open. Only the error for the kind that it holds is reported.
    fn draw(&self, control: &Control, warn: &dyn Fn(&str)) -> Result<()> {
        if self.text && matches!(extension(&self.output).as_str(), "png" | "svg") {
            return Err(Error::usage("--text does not go with a name that ends in .png or .svg"));
        }
        let (of_grid, of_game) = (self.grid_drawing(), self.game_drawing());
        let (may_be_grid, may_be_game) = match self.job {
            Some(JobName(kind)) if takes_games(kind) => of_game.as_ref().map(|_| (false, true)),
            Some(_) => of_grid.as_ref().map(|_| (true, false)),
            None => Ok((true, true)),
        }
        .map_err(Error::clone)?;
        let usual = GridOptions::default();
        let grids = of_grid.as_ref().map_or(&usual, |drawing| &drawing.grids);
        let accepted = match self.opening.from {
            from if from.is_some_and(|format| format.kind() == ItemKind::Outlines) => {
                Accepted::of_kinds(&[ItemKind::Outlines], false, from)?
            }
            from => Accepted::new(may_be_grid.then_some(grids), may_be_game, from)?.with_polygons(),
        };
        let mut output = Output::create(&self.output, self.force.force)?;
        output.spare(&options::input_files(grids))?;
        output.spare(self.source.as_slice())?;
        let inputs = self.opening.inputs(std::slice::from_ref(&self.path)).controlled_by(control);
        let (path, file) =
            inputs.open_only(inputs.list_apart_from(accepted, [&output])?, accepted)?;
        let draw_game = |drawing: GameDrawing, file| {
            let record = drawing.record(file, Arc::clone(&path), self.item)?;
            record.warnings().iter().for_each(|text| warn(text));
            drawing.draw(&record, &self.output, &output, control)
        };
        let picture = match (file, of_grid) {
            (OpenFile::Outlines(_), _) if self.is_text(&output)? || self.source.is_some() => {
                return Err(Error::usage(
                    "a polygon is drawn as a PNG, without --source: give -o NAME.png",
                ));
            }
            (OpenFile::Outlines(file), _) => {
                polygon::png(&self.job(false)?, file, &path, self.item, self.zoom)?
            }
            (OpenFile::Games(file), _) => draw_game(of_game?, file)?,
            (OpenFile::Grids(file), Ok(drawing)) => {
                drawing.draw(file, Arc::clone(&path), self.item, self.is_text(&output)?, warn)?
            }
            (OpenFile::Grids(file), Err(error)) => match (file.unless_plain_grids(), of_game) {
                (Some(file), Ok(drawing)) => draw_game(drawing, file)?,
                _ => return Err(error),
            },
        };
        output.write_all(&picture)?;
        output.commit()
    }

    /// The job for one kind of item: the one named, or else the first that has all the flags given.
    fn job(&self, of_games: bool) -> Result<Job> {
        let (item, shown) = if of_games {
            ("game", self.zoom.then_some("zoom").or(self.source.as_ref().map(|_| "source")))
        } else {
            ("grid", self.ply.map(|_| "ply"))
        };
        if let Some(flag) = shown {
            return Err(options::no_option(&format!("the picture of a {item}"), flag));
        }
        // `--ply` draws the forced win, so `--job omok` does not rule out the flags of `forced`.
        let named =
            self.job.map(|job| job.0).filter(|kind| self.ply.is_none() || kind.name != "omok");
        if let Some(kind) = named {
            return self.of_jobs.all_for(kind, &format!("--job {}", kind.name));
        }
        let kinds = || JOBS.iter().filter(|kind| is_drawn(kind) && takes_games(kind) == of_games);
        let has = |kind: &JobKind, name: &str| self.of_jobs.is_of(kind, name);
        if let Some(name) = self.of_jobs.names().find(|name| !kinds().any(|kind| has(kind, name))) {
            return Err(options::no_option(&format!("the picture of a {item}"), name));
        }
        let lacking =
            |kind: &&JobKind| self.of_jobs.names().filter(|name| !has(kind, name)).count();
        let kind = kinds().min_by_key(lacking).expect("each kind of item has a job");
        self.of_jobs.all_for(kind, &format!("--job {}", kind.name))
    }

    fn grid_drawing(&self) -> Result<GridDrawing> {
        GridDrawing::new(&self.job(false)?, self.zoom)?.over(self.source.as_deref())
    }

    fn game_drawing(&self) -> Result<GameDrawing> {
        GameDrawing::new(self.job(true)?, self.ply)
    }

    /// Whether a grid is drawn as text, and not as a PNG.
    fn is_text(&self, output: &Output) -> Result<bool> {
        match extension(&self.output).as_str() {
            _ if self.text => Ok(true),
            "png" => Ok(false),
            "txt" => Ok(true),
            _ if self.output == Path::new("-") => Ok(output.is_terminal()),
            _ => Err(Error::usage("a grid is drawn as .png or .txt")),
        }
    }
}
