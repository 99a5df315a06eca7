//! The lines of `answers.jsonl`: for an item and a job, the columns that its row must have.

use gridmill_core::game::Colour;
use gridmill_core::solve::chess::Outcome;
use gridmill_core::volume::Cuboid;
use gridmill_io::table::{Column, Fields, RowFormat, Rows, Word, columns};

use super::grid::Recipe;
use super::omok::Planned;
use super::polygons::Optima;
use crate::Result;

pub(super) const ANSWERS: &str = "answers.jsonl";

gridmill_core::choices! {
    /// A job for which a grid's pattern may fix the answer.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum GridAnswer {
        Square,
        Rect,
        Circle,
        Fit,
        Info,
    }
}

gridmill_core::choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum GameAnswer {
        Omok,
        Forced,
    }
}

columns! {
    struct JobName {
        job: Word,
    }

    struct LargestSquare {
        side: usize,
        area: u64,
        top: usize,
        left: usize,
    }

    struct Rectangle {
        height: usize,
        width: usize,
        top: usize,
        left: usize,
    }

    struct LargestBox {
        depth: usize,
        height: usize,
        width: usize,
        front: usize,
        top: usize,
        left: usize,
    }

    struct LargestCircle {
        squared: u64,
        row: usize,
        col: usize,
    }

    struct Optimum {
        optimum: f64,
    }

    struct SetCells {
        rows: usize,
        cols: usize,
        set: u64,
    }

    struct Swaps {
        swaps: i64,
        reason: Option<Word>,
        row: Option<usize>,
        col: Option<usize>,
    }

    struct Ending {
        size: usize,
        ply: i64,
        winner: Word,
        reason: Word,
    }

    struct LastPosition {
        ply: usize,
        attacker: Word,
    }

    struct ForcedWin {
        ply: usize,
        attacker: Word,
        length: usize,
    }
}

/// The lines of `answers.jsonl` for the items of one file.
pub(super) struct AnswerLines<'a> {
    label: &'a str,
    /// A JSON encoder for each set of columns that has been used.
    encoders: Vec<(&'static [Column], Rows)>,
    pub(super) bytes: Vec<u8>,
}

impl<'a> AnswerLines<'a> {
    pub(super) fn new(label: &'a str) -> Self {
        Self { label, encoders: Vec::new(), bytes: Vec::new() }
    }

    fn add<F: Fields>(&mut self, item: u64, job: &'static str, fields: F) {
        let known = self.encoders.iter().position(|(columns, _)| *columns == F::COLUMNS);
        let index = known.unwrap_or_else(|| {
            let first = [Column::path("path"), Column::int("item")];
            let format = RowFormat::json([&first, JobName::COLUMNS, F::COLUMNS].concat());
            self.encoders.push((F::COLUMNS, Rows::new(format).for_path(self.label)));
            self.encoders.len() - 1
        });
        let rows = &mut self.encoders[index].1;
        rows.begin(item).put(JobName { job: Word(job) }).put(fields).end_row();
        self.bytes.append(&mut rows.bytes);
    }

    /// Adds a grid's answer for `job`. Returns `None` if its pattern does not determine that
    /// answer.
    pub(super) fn add_grid(&mut self, item: u64, recipe: &Recipe, job: GridAnswer) -> Option<()> {
        match job {
            GridAnswer::Square => recipe.largest_square().map(|square| {
                let (side, top, left) = (square.side, square.top, square.left);
                self.add(item, "square", LargestSquare { side, area: square.area(), top, left });
            }),
            GridAnswer::Rect => recipe.largest_rectangle().map(|(rows, cols)| {
                let (height, width, top, left) = (rows.len(), cols.len(), rows.start, cols.start);
                self.add(item, "rect", Rectangle { height, width, top, left });
            }),
            GridAnswer::Circle => recipe.largest_circle().map(|(squared, centre)| {
                self.add(item, "circle", LargestCircle { squared, row: centre, col: centre });
            }),
            GridAnswer::Fit => recipe.only_place().map(|square| {
                let (side, top, left) = (square.side, square.top, square.left);
                self.add(item, "fit", Rectangle { height: side, width: side, top, left });
            }),
            GridAnswer::Info => recipe.set_cells().map(|set| {
                self.add(item, "info", SetCells { rows: recipe.rows, cols: recipe.cols, set });
            }),
        }
    }

    pub(super) fn add_box(&mut self, item: u64, found: Cuboid) {
        let Cuboid { depth, height, width, front, top, left, .. } = found;
        self.add(item, "box", LargestBox { depth, height, width, front, top, left });
    }

    pub(super) fn add_polygon(&mut self, item: u64, Optima { rect, square, circle }: Optima) {
        for (job, optimum) in [("square", square), ("rect", rect), ("circle", circle)] {
            self.add(item, job, Optimum { optimum });
        }
    }

    pub(super) fn add_board(&mut self, item: u64, outcome: Outcome) {
        let reason = outcome.reason().map(Word);
        let swaps = outcome.swaps().map_or(-1, |swaps| swaps as i64);
        let (row, col) = outcome.broken_cell().unzip();
        self.add(item, "chess", Swaps { swaps, reason, row, col });
    }

    pub(super) fn add_game(&mut self, item: u64, size: usize, game: &Planned, job: GameAnswer) {
        let verdict = game.verdict;
        if job == GameAnswer::Omok {
            let ending = Ending {
                size,
                ply: verdict.ply.map_or(-1, |ply| ply as i64),
                winner: Word(verdict.winner.map_or("none", Colour::name)),
                reason: Word(verdict.reason.name()),
            };
            return self.add(item, "omok", ending);
        }
        let ply = verdict.ply.map_or(game.moves.len(), |deciding| deciding - 1);
        let attacker = Word(Colour::of_move(ply).name());
        match game.forced_length {
            Some(length) => self.add(item, "forced", ForcedWin { ply, attacker, length }),
            None => self.add(item, "forced", LastPosition { ply, attacker }),
        }
    }

    /// Passes the lines so far to `take`, and forgets them.
    pub(super) fn hand_over(&mut self, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        take(&std::mem::take(&mut self.bytes))
    }
}

impl GridAnswer {
    pub(crate) fn is_fixed_by(self, recipe: &Recipe) -> bool {
        AnswerLines::new("").add_grid(0, recipe, self).is_some()
    }
}
