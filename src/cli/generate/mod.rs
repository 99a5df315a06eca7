//! `gridmill gen`.

mod files;
mod polygons;
mod volume;

use std::num::NonZeroUsize;

use gridmill_core::game::Rule;
use gridmill_core::support::choice::Choice;

use super::Status;
use super::command::{Command, Run};
use super::convert::Target;
use crate::batch::Control;
use crate::generate::answers::{GameAnswer, GridAnswer};
use crate::generate::board::BoardKind;
use crate::generate::grid::{Pattern, Recipe};
use crate::generate::items::Items;
use crate::generate::omok::Terms;
use crate::generate::sizes::Sizes;
use crate::options::Value;
use crate::{Error, Result, game};
use files::FileArgs;

const EXAMPLES: &str = "\
Examples:
  gridmill gen grid --pattern planted --size 20000x30000 --side 700 -o planted.pbm
  gridmill gen chess --kind flipped --size 64 --files 1000 --to txt -o boards
  gridmill gen omok --count 1000000 -o games.omk";

const GRID_EXAMPLES: &str = "\
Examples:
  gridmill gen grid --density 0.99 --size 32768 -o random.pbm
  gridmill gen grid --pattern land --size 16384 -o coast.tif
  gridmill gen grid --pattern labels --size 480x640..1080x1920 --files 100 -o labels
  gridmill gen grid --pattern disc --answers square,rect --count 100 -o stack.npy";

const CHESS_EXAMPLES: &str = "\
Examples:
  gridmill gen chess --size 30000 -o board.pbm
  gridmill gen chess --kind unbalanced --size 8x9 --files 100 -o boards";

const OMOK_EXAMPLES: &str = "\
Examples:
  gridmill gen omok --count 1000000 -o games.omk
  gridmill gen omok --rule renju --count 500 --files 20 --to sgf -o games";

pub(super) fn command() -> Command {
    let about =
        "Generate seeded datasets, with answers.jsonl where their construction fixes the answer";
    let kinds = vec![
        Command::new("grid", "Masks and label images", GRID_EXAMPLES, GridArgs::default()),
        volume::command(),
        Command::new("chess", "Boards for chess", CHESS_EXAMPLES, ChessArgs::default()),
        Command::new("omok", "Games for omok and forced", OMOK_EXAMPLES, OmokArgs::default()),
        polygons::command(),
    ];
    Command::group("gen", about, EXAMPLES, kinds)
}

gridmill_io::values! {
    Pattern: by choice "";
    BoardKind: by choice "";
    GridAnswer: by choice "";
    GameAnswer: by choice "";
    Sizes: "str";
}

gridmill_io::options! {
    struct GridArgs {
        /// What the grid looks like.
        pattern: Pattern = Pattern::Random => takes("PATTERN"),
        /// Rows and columns, or one number for both; with A..B each grid has a size in that range.
        size: Sizes = Sizes::only((1024, 1024)) => takes("ROWSxCOLS"),
        /// The share of set cells, from 0 to 1; by default 0.5 for land, else 0.99.
        density: Option<f64> => takes("P"),
        /// The distance between holes, stripes, walls or blobs.
        period: u32 = 100 => takes("N"),
        /// The side of the planted square; by default a quarter of the smallest grid's shorter side.
        side: Option<NonZeroUsize> => takes("N"),
        /// How many labels there are, besides 0.
        labels: u8 = 19 => takes("N"),
        /// The jobs to write answers for; by default square, if the pattern fixes it.
        answers: Vec<GridAnswer> => takes("JOB[,JOB...]"),
        files: FileArgs,
    }
}

gridmill_io::options! {
    struct ChessArgs {
        /// What the answer is to be.
        kind: BoardKind = BoardKind::Solvable => takes("KIND"),
        /// Rows and columns, or one number for both; with A..B each board has a size in that range.
        size: Sizes = Sizes::only((1024, 1024)) => takes("ROWSxCOLS"),
        files: FileArgs,
    }
}

gridmill_io::options! {
    struct OmokArgs {
        /// State this rule, and add its fouls and planted forced wins; by default standard, with
        /// neither.
        rule: Option<Rule> => takes("RULE"),
        /// The board's size, 5 to 32; by default 15 for renju, else 19.
        size: Option<usize> => takes("N"),
        /// The jobs to write answers for; by default omok, and with --rule also forced.
        answers: Vec<GameAnswer> => takes("JOB[,JOB...]"),
        files: FileArgs,
    }
}

/// `Run::offers` for `gen`: help lists only the formats of games, or only those of grids, for
/// `--to`.
fn offers(flag: &str, word: &str, of_games: bool) -> bool {
    let fits = |to: Target| if of_games { to.for_games().is_ok() } else { to.for_grids().is_ok() };
    flag != "to" || Target::parse(word.as_ref()).is_ok_and(fits)
}

/// The jobs of `--answers` without repeats, or `usual` if none is named.
fn distinct<T: Choice>(named: &[T], usual: &[T]) -> Vec<T> {
    let wanted = if named.is_empty() { usual } else { named };
    T::all().filter(|job| wanted.contains(job)).collect()
}

fn check_density(density: f64) -> Result<()> {
    if !(0.0..=1.0).contains(&density) {
        return Err(Error::usage(format!("--density {density} is not from 0 to 1")));
    }
    Ok(())
}

impl GridArgs {
    /// The checked recipe, with the shape of the smallest grid that `--size` allows.
    fn recipe(&self) -> Result<Recipe> {
        let Self { pattern, labels, .. } = *self;
        let (rows, cols) = self.size.least;
        let density = self.density.unwrap_or(if pattern == Pattern::Land { 0.5 } else { 0.99 });
        check_density(density)?;
        let side = self.side.map_or(rows.min(cols).div_ceil(4), usize::from);
        if side > rows.min(cols) {
            return Err(Error::usage(format!("--side {side} does not fit --size {rows}x{cols}")));
        }
        if !(2..=1 << 30).contains(&self.period) {
            return Err(Error::usage(format!("--period {} is not from 2 to 2^30", self.period)));
        }
        if labels == 0 {
            return Err(Error::usage("--labels must be at least 1"));
        }
        let period = self.period as usize;
        Ok(Recipe { pattern, rows, cols, density, period, side, labels, seed: 0 })
    }
}

impl Run for GridArgs {
    fn run(&self, control: &Control) -> Result<Status> {
        let (recipe, pattern) = (self.recipe()?, self.pattern.word());
        if let Some(&job) = self.answers.iter().find(|job| !job.is_fixed_by(&recipe)) {
            let unless = match (job, self.pattern) {
                (GridAnswer::Circle, Pattern::Lattice) => {
                    ", unless --period is 16 or more and --size three times that"
                }
                _ => "",
            };
            let job = job.word();
            return Err(Error::usage(format!(
                "--answers {job}: --pattern {pattern} does not fix that answer{unless}"
            )));
        }
        let usual = if self.pattern == Pattern::Labels { Target::Png } else { Target::Pbm };
        let (target, sizes) = (self.files.target(usual)?, self.size);
        let encoding = self.files.encoding(target, sizes)?;
        let answers = &distinct(&self.answers, &[GridAnswer::Square]);
        let items = Items::Grids { recipe, sizes, encoding, answers };
        self.files.write(items, &pattern, target, control)
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        offers(flag, word, false)
    }
}

impl Run for ChessArgs {
    fn run(&self, control: &Control) -> Result<Status> {
        let Self { kind, size: sizes, ref files } = *self;
        if sizes.least.0.min(sizes.least.1) < 2 {
            return Err(Error::usage("--size: a board needs at least 2x2 cells"));
        }
        let target = files.target(Target::Pbm)?;
        let encoding = files.encoding(target, sizes)?;
        files.write(Items::Boards { kind, sizes, encoding }, &kind.word(), target, control)
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        offers(flag, word, false)
    }
}

impl Run for OmokArgs {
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
        let usual =
            if rule.is_some() { GameAnswer::all().collect() } else { vec![GameAnswer::Omok] };
        let (format, answers) = (target.for_games()?, &distinct(&self.answers, &usual));
        let items = Items::Games { terms: Terms { size, rule }, format, answers };
        files.write(items, "games", target, control)
    }

    fn offers(&self, flag: &str, word: &str) -> bool {
        offers(flag, word, true)
    }
}
