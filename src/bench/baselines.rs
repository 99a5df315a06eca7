//! What a job is compared with: its reference solver, and only reading its files.

use std::hint::black_box;
use std::time::Instant;

use rayon::prelude::*;

use super::WINDOW;
use crate::Result;
use crate::batch::{GridOptions, Job, Summary};
use crate::grid::Bitmap;
use crate::read::find::{Entry, Wanted};
use crate::read::{GameFile, GameOptions, GridFile, Inputs, OpenFile};
use crate::solve::fit::{self, Query};
use crate::solve::rect;
use crate::solve::rect::Limits;
use crate::solve::referee;
use crate::solve::regions::{self, Each};
use crate::solve::square;
use crate::solve::{chess, circle};
use crate::support::control::FileProgress;
use crate::support::parallel::in_order;

/// References are slow and take time in proportion to their input, so they get only a sample.
const SAMPLE_CELLS: usize = 1 << 27;
/// For those that look at many cells for each cell, or keep something for each.
const SMALL_SAMPLE_CELLS: usize = 1 << 22;
const SAMPLE_GAMES: u64 = 50_000;
const READ_BYTES: usize = 4 << 20;

/// Seconds spent, and the cells or games that they were spent on, out of how many.
#[derive(Default)]
struct Timed {
    seconds: f64,
    taken: f64,
    all: f64,
}

/// The files that the job solves, and the seconds that its reference would take over them.
pub(super) fn reference(job: &Job, inputs: &Inputs, summary: Summary) -> Result<(Vec<Entry>, f64)> {
    let of_games = matches!(job, Job::Omok(_));
    let mut own = Vec::new();
    let mut sample = Timed::default();
    let mut started = Instant::now();
    for (entry, file) in inputs.open_each(inputs.list(Wanted::ANYTHING)?, Wanted::ANYTHING) {
        // A file that cannot be read is no part of the sample.
        let sampled = match file {
            Ok(OpenFile::Games(file)) if of_games => Some(sample.games(&file, started)),
            Ok(OpenFile::Grids(file)) if !of_games => Some(sample.grids(job, &file, started)),
            _ => None,
        };
        own.extend(sampled.map(|_| entry));
        inputs.control.check()?;
        started = Instant::now();
    }
    let all = if of_games { summary.items as f64 } else { sample.all };
    Ok((own, sample.seconds * all / sample.taken))
}

impl Timed {
    fn games(&mut self, file: &GameFile, started: Instant) -> Result<()> {
        if self.taken >= SAMPLE_GAMES as f64 {
            return Ok(());
        }
        for round in file.rounds(&GameOptions::default())? {
            for game in round?.iter().flat_map(|games| games.iter()).flatten() {
                black_box(referee::reference::replay(
                    game.moves,
                    game.header.rule.unwrap_or_default(),
                    game.header.size.into(),
                )?);
                self.taken += 1.0;
            }
            if self.taken >= SAMPLE_GAMES as f64 {
                break;
            }
        }
        self.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    fn grids(&mut self, job: &Job, file: &GridFile, started: Instant) -> Result<()> {
        let before = self.taken;
        let sample_cells = match job {
            Job::Circle(_) | Job::Fit(_) | Job::Info(_) => SMALL_SAMPLE_CELLS,
            _ => SAMPLE_CELLS,
        };
        for pending in file.grids(&GridOptions::default())? {
            if self.taken >= sample_cells as f64 {
                self.all += pending.cells as f64;
                continue;
            }
            let whole = (pending.load)()?.by_rows(&file.input)?.grid;
            let grid = whole.corner(sample_cells.div_ceil(whole.cols().max(1)), usize::MAX);
            match job {
                Job::Rect(_) => {
                    _ = black_box(rect::reference::largest_within(&grid, Limits::default()))
                }
                Job::Circle(_) => _ = black_box(circle::reference::largest(&grid)),
                Job::Fit(_) => {
                    _ = black_box(fit::reference::places(&grid, Query::new(WINDOW, WINDOW)?))
                }
                Job::Info(_) => {
                    let cells = Bitmap::from(&grid);
                    let label = |row, col| cells.get(row, col).then_some(1);
                    black_box(regions::reference::parts(
                        grid.rows(),
                        grid.cols(),
                        label,
                        Each::Region,
                    ));
                }
                Job::Chess(_) => _ = black_box(chess::reference::solve(&grid)),
                _ => _ = black_box(square::reference::count(&grid)),
            }
            self.taken += (grid.rows() * grid.cols()) as f64;
            self.all += (whole.rows() * whole.cols()) as f64;
        }
        self.seconds += if self.taken > before { started.elapsed().as_secs_f64() } else { 0.0 };
        Ok(())
    }
}

/// Opens the files as a job would and touches every byte, on the current pool.
pub(super) fn read(entries: &[Entry], inputs: &Inputs) -> Result<u8> {
    let read_one = |entry: &Entry| {
        let storage = entry
            .open_stored(inputs.io, FileProgress::new(&inputs.control, 0), &|_| Ok(()))?
            .storage();
        let fold = |(buffer, folded): &mut (Vec<u8>, u8), index: usize| {
            let end = storage.len().min((index + 1) * READ_BYTES);
            for start in (index * READ_BYTES..end).step_by(READ_BYTES / 16) {
                *folded ^= storage
                    .get(start..end.min(start + READ_BYTES / 16), buffer)
                    .iter()
                    .fold(0, |all, byte| all ^ byte);
            }
            true
        };
        Ok(in_order(storage.len().div_ceil(READ_BYTES), Default::default, fold)
            .iter()
            .fold(0, |all, worker| all ^ worker.1))
    };
    entries.par_iter().map(read_one).try_reduce(|| 0, |first, second| Ok(first ^ second))
}
