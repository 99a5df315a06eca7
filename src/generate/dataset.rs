//! Generated items in files, with their answers beside them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::board::{self, BoardKind};
use super::grid::Recipe;
use super::omok;
use crate::game::{Colour, GameHeader, Rule};
use crate::grid::Grid;
use crate::read::games::{GameFormat, Writer};
use crate::solve::chess::Outcome;
use crate::solve::square::Square;
use crate::support::control::Control;
use crate::support::escape::path_label;
use crate::support::random::Random;
use crate::write::grids::GridEncoding;
use crate::write::output::Output;
use crate::write::table::{Column, Fields, RowFormat, Rows, Word, columns};
use crate::{Error, Result};

pub(super) const ANSWERS: &str = "answers.jsonl";
const GAMES_A_TASK: u64 = 2048;
/// Files up to this size are made many at a time, and are not synced one by one.
const SMALL_FILE_BYTES: u64 = 4 << 20;

columns! {
    struct SquareAnswer {
        job: Word,
        side: usize,
        area: u64,
        top: usize,
        left: usize,
    }

    struct ChessAnswer {
        job: Word,
        swaps: i64,
        reason: Option<Word>,
        row: Option<usize>,
        col: Option<usize>,
    }

    struct OmokAnswer {
        job: Word,
        size: usize,
        ply: i64,
        winner: Word,
        reason: Word,
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Items {
    /// Each item has a seed of its own in place of the recipe's.
    Grids(Recipe, GridEncoding),
    Boards(BoardKind, (usize, usize), GridEncoding),
    /// The board size, and a format that holds many games.
    Games(usize, &'static GameFormat),
}

impl Items {
    /// What the files do not say, so that they are read as meant only with a flag.
    pub(crate) fn warning(self) -> Option<String> {
        let Self::Games(size, format) = self else { return None };
        let encoder = format.encoder.as_ref()?;
        if encoder.assumed_size.is_some_and(|assumed| usize::from(assumed) != size) {
            return Some(format!(
                "the format does not keep the board size; read it with --size {size}"
            ));
        }
        let assumed = (encoder.stored_rule)(GameHeader::of_size(size as u8))?;
        (assumed != Rule::Standard)
            .then(|| format!("these files are taken for {assumed}; read them with --rule standard"))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Dataset<'a> {
    pub(crate) items: Items,
    pub(crate) items_a_file: u64,
    pub(crate) seed: u64,
    pub(crate) control: &'a Control,
}

impl Dataset<'_> {
    /// The size of a file, near enough for progress.
    pub(crate) fn file_bytes(&self) -> u64 {
        let of_grid = |rows: usize, cols: usize, encoding| match encoding {
            GridEncoding::Pbm => rows * cols.div_ceil(8),
            GridEncoding::Npy => rows * cols,
            GridEncoding::Text => 2 * rows * cols,
        };
        self.items_a_file.saturating_mul(match self.items {
            Items::Grids(recipe, encoding) => of_grid(recipe.rows, recipe.cols, encoding) as u64,
            Items::Boards(_, (rows, cols), encoding) => of_grid(rows, cols, encoding) as u64,
            Items::Games(_, format) if format.about.name == "omk" => 130,
            Items::Games(..) => 300,
        })
    }

    /// An empty block for the answers, as JSON lines under the columns of the job's table.
    pub(crate) fn no_answers(&self) -> Rows {
        let own = match self.items {
            Items::Grids(..) => SquareAnswer::COLUMNS,
            Items::Boards(..) => ChessAnswer::COLUMNS,
            Items::Games(..) => OmokAnswer::COLUMNS,
        };
        Rows::new(RowFormat::json([&[Column::path("path"), Column::int("item")], own].concat()))
    }

    /// Writes the files, all in `folder`, and replaces what its answers said about those names.
    pub(crate) fn write_files(&self, folder: &Path, names: &[PathBuf]) -> Result<()> {
        let mut answers = Output::create(&folder.join(ANSWERS))?;
        let mut any = keep_other_answers(&folder.join(ANSWERS), names, &mut answers)?;
        let (empty, is_small) = (self.no_answers(), self.file_bytes() <= SMALL_FILE_BYTES);
        let write = |index: usize, answers: &mut dyn FnMut(&[u8]) -> Result<()>| {
            let mut output = Output::create(&folder.join(&names[index]))?;
            self.write(
                index as u64,
                &mut output,
                empty.for_path(&path_label(&names[index])),
                answers,
            )?;
            if is_small && names.len() > 1 { output.commit_unsynced() } else { output.commit() }
        };
        let mut save = |lines: &[u8]| {
            any |= !lines.is_empty();
            Ok(answers.write_all(lines)?)
        };
        let wave = if is_small { 16 * rayon::current_num_threads() } else { 1 };
        for first in (0..names.len()).step_by(wave) {
            if !is_small {
                write(first, &mut save)?;
                continue;
            }
            let with_answers = |index| {
                let mut lines = Vec::new();
                write(index, &mut |more| Ok(lines.write_all(more)?)).map(|()| lines)
            };
            let lines: Result<Vec<_>> =
                (first..names.len().min(first + wave)).into_par_iter().map(with_answers).collect();
            save(&lines?.concat())?;
        }
        if any || folder.join(ANSWERS).exists() { answers.commit() } else { Ok(()) }
    }

    /// Writes file number `index` of the dataset, and hands its answers on as they are made.
    pub(crate) fn write(
        &self,
        index: u64,
        out: &mut dyn Write,
        mut rows: Rows,
        answers: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (count, first) = (self.items_a_file, index * self.items_a_file);
        let out = &mut CountingWriter { out, control: self.control };
        let seed = |item: u64| Random::stream(self.seed, first + item).next();
        let mut flush = |rows: &mut Rows| answers(&std::mem::take(&mut rows.bytes));
        match self.items {
            Items::Grids(recipe, encoding) => (0..count).try_for_each(|item| {
                let recipe = Recipe { seed: seed(item), ..recipe };
                if let Some(square) = recipe.answer() {
                    let Square { side, top, left } = square;
                    let job = Word("square");
                    rows.begin(item)
                        .put(SquareAnswer { job, side, area: square.area(), top, left })
                        .end_row();
                }
                self.write_grid(item, &recipe.grid(), encoding, out).and_then(|()| flush(&mut rows))
            }),
            Items::Boards(kind, (height, width), encoding) => (0..count).try_for_each(|item| {
                let (grid, outcome) = board::board(kind, height, width, seed(item));
                let (reason, cell) = match outcome {
                    Outcome::Swaps { .. } => (None, None),
                    Outcome::Pattern { row, col } => (Some(Word("pattern")), Some((row, col))),
                    Outcome::Balance => (Some(Word("balance")), None),
                };
                let swaps = outcome.swaps().map_or(-1, |swaps| swaps as i64);
                let (row, col) = cell.unzip();
                rows.begin(item)
                    .put(ChessAnswer { job: Word("chess"), swaps, reason, row, col })
                    .end_row();
                self.write_grid(item, &grid, encoding, out).and_then(|()| flush(&mut rows))
            }),
            Items::Games(size, format) => {
                let encoding = format.encoder.as_ref().expect("a format that can be written");
                let mut writer = Writer::new(format, out)?;
                let play = |task: u64| {
                    let items = task * GAMES_A_TASK..count.min((task + 1) * GAMES_A_TASK);
                    let (bytes, verdicts) = omok::games(
                        self.seed,
                        first + items.start..first + items.end,
                        size,
                        encoding,
                    )?;
                    let mut rows = rows.fresh();
                    for (item, verdict) in items.zip(verdicts) {
                        rows.begin(item).put(OmokAnswer {
                            job: Word("omok"),
                            size,
                            ply: verdict.ply.map_or(-1, |ply| ply as i64),
                            winner: Word(verdict.winner.map_or("none", Colour::name)),
                            reason: Word(verdict.reason.name()),
                        });
                        rows.end_row();
                    }
                    Ok((bytes, rows))
                };
                let (tasks, wave) =
                    (count.div_ceil(GAMES_A_TASK), 4 * rayon::current_num_threads());
                for start in (0..tasks).step_by(wave) {
                    let played: Result<Vec<_>> =
                        (start..tasks.min(start + wave as u64)).into_par_iter().map(play).collect();
                    for (bytes, mut rows) in played? {
                        writer.append(&bytes)?;
                        flush(&mut rows)?;
                    }
                }
                writer.finish().map(drop)
            }
        }
    }

    fn write_grid(
        &self,
        item: u64,
        grid: &Grid<'_>,
        encoding: GridEncoding,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (rows, cols, count) = (grid.rows(), grid.cols(), self.items_a_file);
        out.write_all(&match encoding {
            GridEncoding::Text if count > 1 => {
                return Err(Error::usage("a text file holds one grid; use --files for more"));
            }
            GridEncoding::Npy if item > 0 => Vec::new(),
            GridEncoding::Npy if count > 1 => {
                GridEncoding::npy_stack_header(count as usize, rows, cols)
            }
            _ => encoding.header(rows, cols),
        })?;
        encoding.write_rows(grid, out)
    }
}

/// Reports what is written as progress, and fails once the run is cancelled.
struct CountingWriter<'a> {
    out: &'a mut dyn Write,
    control: &'a Control,
}

impl Write for CountingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.control.check()?;
        self.out.write(bytes).inspect(|&count| self.control.advance(count as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Copies the answers for other files than `names`, and tells whether there were any.
fn keep_other_answers(path: &Path, names: &[PathBuf], out: &mut dyn Write) -> Result<bool> {
    if !fs::exists(path)? {
        return Ok(false);
    }
    let replaced: HashSet<_> = names.iter().map(|name| path_label(name)).collect();
    let mut any = false;
    for line in BufReader::new(File::open(path)?).lines() {
        let line = line?;
        let value = line.strip_prefix("{\"path\":").unwrap_or_default();
        let name = serde_json::Deserializer::from_str(value)
            .into_iter::<String>()
            .next()
            .and_then(Result::ok);
        if name.is_none_or(|name| !replaced.contains(name.as_str())) {
            writeln!(out, "{line}")?;
            any = true;
        }
    }
    Ok(any)
}
