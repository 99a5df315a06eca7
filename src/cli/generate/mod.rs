//! `gridmill gen`.

mod files;

use std::num::NonZeroUsize;

use clap::ValueEnum;
use gridmill_core::game::Rule;

use super::Status;
use super::convert::Target;
use crate::batch::Control;
use crate::generate::answers::{GameAnswer, GridAnswer};
use crate::generate::board::BoardKind;
use crate::generate::grid::{Pattern, Recipe};
use crate::generate::items::Items;
use crate::generate::omok::Terms;
use crate::generate::sizes::Sizes;
use crate::{Error, Result, game};
use files::FileArgs;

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
    /// Masks and label images
    Grid(GridArgs),
    /// Boards for chess
    Chess(ChessArgs),
    /// Games for omok and forced
    Omok(OmokArgs),
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen grid --density 0.99 --size 32768 -o random.pbm
  gridmill gen grid --pattern land --size 16384 -o coast.tif
  gridmill gen grid --pattern labels --size 480x640..1080x1920 --files 100 -o labels
  gridmill gen grid --pattern disc --answers square,rect --count 100 -o stack.npy")]
struct GridArgs {
    /// What the grid looks like
    #[arg(long, value_enum, default_value = "random")]
    pattern: Pattern,
    /// Rows and columns, or one number for both; with A..B each grid has a size in that range
    #[arg(long, value_name = "ROWSxCOLS", default_value = "1024")]
    size: Sizes,
    /// The share of set cells, from 0 to 1 [default: 0.5 for land, else 0.99]
    #[arg(long, value_name = "P")]
    density: Option<f64>,
    /// The distance between holes, stripes, walls or blobs
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(2..=1 << 30))]
    period: u32,
    /// The side of the planted square [default: a quarter of the smallest grid's shorter side]
    #[arg(long, value_name = "N")]
    side: Option<NonZeroUsize>,
    /// How many labels there are, besides 0
    #[arg(long, value_name = "N", default_value_t = 19, value_parser = clap::value_parser!(u8).range(1..))]
    labels: u8,
    /// The jobs to write answers for [default: square, if the pattern fixes it]
    #[arg(
        long,
        value_enum,
        value_name = "JOB[,JOB...]",
        value_delimiter = ',',
        ignore_case = true
    )]
    answers: Vec<GridAnswer>,
    #[command(flatten)]
    files: FileArgs<false>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen chess --size 30000 -o board.pbm
  gridmill gen chess --kind unbalanced --size 8x9 --files 100 -o boards")]
struct ChessArgs {
    /// What the answer is to be
    #[arg(long, value_enum, default_value = "solvable")]
    kind: BoardKind,
    /// Rows and columns, or one number for both; with A..B each board has a size in that range
    #[arg(long, value_name = "ROWSxCOLS", default_value = "1024")]
    size: Sizes,
    #[command(flatten)]
    files: FileArgs<false>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill gen omok --count 1000000 -o games.omk
  gridmill gen omok --rule renju --count 500 --files 20 --to sgf -o games")]
struct OmokArgs {
    /// State this rule, and add its fouls and planted forced wins [default: standard, with neither]
    #[arg(long, value_enum, ignore_case = true)]
    rule: Option<Rule>,
    /// The board's size, 5 to 32 [default: 15 for renju, else 19]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// The jobs to write answers for [default: omok, and with --rule also forced]
    #[arg(
        long,
        value_enum,
        value_name = "JOB[,JOB...]",
        value_delimiter = ',',
        ignore_case = true
    )]
    answers: Vec<GameAnswer>,
    #[command(flatten)]
    files: FileArgs<true>,
}

fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}

/// Each job once, and `usual` if none is named.
fn distinct<T: ValueEnum + PartialEq>(named: &[T], usual: &[T]) -> Vec<T> {
    let wanted = if named.is_empty() { usual } else { named };
    T::value_variants().iter().filter(|job| wanted.contains(job)).cloned().collect()
}

impl GridArgs {
    /// That of the smallest grid.
    fn recipe(&self) -> Result<Recipe> {
        let Self { pattern, labels, .. } = *self;
        let (rows, cols) = self.size.least;
        let density = self.density.unwrap_or(if pattern == Pattern::Land { 0.5 } else { 0.99 });
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::usage(format!("--density {density} is not from 0 to 1")));
        }
        let side = self.side.map_or(rows.min(cols).div_ceil(4), usize::from);
        if side > rows.min(cols) {
            return Err(Error::usage(format!("--side {side} does not fit --size {rows}x{cols}")));
        }
        let period = self.period as usize;
        Ok(Recipe { pattern, rows, cols, density, period, side, labels, seed: 0 })
    }

    fn run(&self, control: &Control) -> Result<Status> {
        let (recipe, pattern) = (self.recipe()?, name_of(self.pattern));
        if let Some(&job) = self.answers.iter().find(|job| !job.is_fixed_by(&recipe)) {
            let unless = match (job, self.pattern) {
                (GridAnswer::Circle, Pattern::Lattice) => {
                    ", unless --period is 16 or more and --size three times that"
                }
                _ => "",
            };
            let job = name_of(job);
            return Err(Error::usage(format!(
                "--answers {job}: --pattern {pattern} does not fix that answer{unless}"
            )));
        }
        let usual = if self.pattern == Pattern::Labels { Target::Png } else { Target::Pbm };
        let (target, sizes) = (self.files.target(usual)?, self.size);
        let encoding = self.files.encoding(target, sizes)?;
        let answers = &distinct(&self.answers, &[GridAnswer::Square]);
        self.files.write(
            Items::Grids { recipe, sizes, encoding, answers },
            &pattern,
            target,
            control,
        )
    }
}

impl ChessArgs {
    fn run(&self, control: &Control) -> Result<Status> {
        let Self { kind, size: sizes, ref files } = *self;
        if sizes.least.0.min(sizes.least.1) < 2 {
            return Err(Error::usage("--size: a board needs at least 2x2 cells"));
        }
        let target = files.target(Target::Pbm)?;
        let encoding = files.encoding(target, sizes)?;
        files.write(Items::Boards { kind, sizes, encoding }, &name_of(kind), target, control)
    }
}

impl OmokArgs {
    fn run(&self, control: &Control) -> Result<Status> {
        let Self { rule, ref files, .. } = *self;
        let size = self.size.unwrap_or(if rule == Some(Rule::Renju) { 15 } else { 19 });
        let size = game::check_size(size).map_err(|error| Error::usage(error).at("--size"))?;
        let target = files.target(Target::Omk)?;
        if target == Target::Psq && files.count.get() > 1 {
            return Err(Error::usage(format!(
                "--count {}: a .psq file holds one game; --files makes more",
                files.count
            )));
        }
        let usual = if rule.is_some() { GameAnswer::value_variants() } else { &[GameAnswer::Omok] };
        let (format, answers) = (target.for_games()?, &distinct(&self.answers, usual));
        let items = Items::Games { terms: Terms { size, rule }, format, answers };
        files.write(items, "games", target, control)
    }
}

impl Args {
    pub(super) fn run(&self, control: &Control) -> Result<Status> {
        match &self.what {
            What::Grid(args) => args.run(control),
            What::Chess(args) => args.run(control),
            What::Omok(args) => args.run(control),
        }
    }
}
