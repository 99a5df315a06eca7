//! What a job is compared with: its reference solver, and only reading its files.

use std::hint::black_box;
use std::time::Instant;

use gridmill_core::grid::Bitmap;
use gridmill_core::outline;
use gridmill_core::solve::fit::{self, Query};
use gridmill_core::solve::rect::{self, Limits};
use gridmill_core::solve::regions::{self, Each};
use gridmill_core::solve::{chess, circle, forced, referee, square};
use gridmill_core::support::parallel::in_order;
use gridmill_core::volume::{self, Volume};
use gridmill_io::find::{Accepted, Entry};
use gridmill_io::support::control::FileProgress;
use gridmill_io::{GameFile, GameOptions, GridFile, Inputs, OpenFile, OutlineFile};
use rayon::prelude::*;

use super::cases::WINDOW;
use crate::Result;
use crate::batch::{Job, Summary};
use crate::read::GridOptions;

/// References are slow and take time in proportion to their input, so they get only a sample.
const SAMPLE_CELLS: usize = 1 << 27;
/// The sample for references that visit many cells for each cell, or allocate for each.
const SMALL_SAMPLE_CELLS: usize = 1 << 22;
const SAMPLE_VOLUME_SIDE: usize = 24;
const SAMPLE_GAMES: u64 = 50_000;
/// The plain search for forced wins could take years, so it also stops after so many positions.
const SAMPLE_SEARCHES: u64 = 200;
const POSITIONS_A_SEARCH: usize = 200;
const SAMPLE_POLYGONS: usize = 3;
/// The steps a side of the lattice that the reference tries in a polygon, at each whole degree.
const LATTICE: usize = 100;
const READ_BYTES: usize = 4 << 20;

/// The `seconds` that a reference spent on the `taken` cells or games, out of `all` in the input.
#[derive(Default)]
struct Timed {
    seconds: f64,
    taken: f64,
    all: f64,
}

pub(super) struct Baseline {
    /// The files that the job solves.
    pub(super) files: Vec<Entry>,
    /// How many cells or games they hold, and which of the two.
    pub(super) units: f64,
    pub(super) unit: &'static str,
    /// The time that the reference would take for all of them.
    pub(super) seconds: f64,
}

pub(super) fn reference(
    job: &Job,
    inputs: &Inputs,
    summary: Summary,
    of_polygons: bool,
) -> Result<Baseline> {
    let of_games = matches!(job, Job::Omok(_) | Job::Forced(_));
    let mut own = Vec::new();
    let mut sample = Timed::default();
    let mut started = Instant::now();
    for (entry, file) in inputs.open_each(inputs.list(Accepted::ANYTHING)?, Accepted::ANYTHING) {
        // A file that cannot be read is no part of the sample.
        let sampled = match file {
            Ok(OpenFile::Games(file)) if of_games => Some(sample.games(job, &file, started)),
            Ok(OpenFile::Grids(file)) if matches!(job, Job::Box(_)) => Some(sample.volumes(&file)),
            Ok(OpenFile::Grids(file)) if !of_games && !of_polygons => {
                Some(sample.grids(job, &file, started))
            }
            Ok(OpenFile::Outlines(file)) if of_polygons => {
                Some(sample.polygons(job, &file, started))
            }
            _ => None,
        };
        own.extend(sampled.map(|_| entry));
        inputs.control.check()?;
        started = Instant::now();
    }
    let (units, unit) = if of_games {
        (summary.items as f64, "games")
    } else if of_polygons {
        (summary.items as f64, "outlines")
    } else {
        (sample.all, "cells")
    };
    Ok(Baseline { files: own, units, unit, seconds: sample.seconds * units / sample.taken })
}

impl Timed {
    fn polygons(&mut self, job: &Job, file: &OutlineFile, started: Instant) -> Result<()> {
        for pending in file.features(&[])?.take(SAMPLE_POLYGONS.saturating_sub(self.taken as usize))
        {
            let Ok(feature) = (pending.load)() else { continue };
            if matches!(job, Job::Circle(_)) {
                black_box(outline::reference::largest_radius(&feature.polygon, LATTICE));
            } else {
                for degrees in (0..90).map(f64::from) {
                    black_box(outline::reference::rectangles(&feature.polygon, degrees, LATTICE));
                }
            }
            self.taken += 1.0;
        }
        self.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    fn games(&mut self, job: &Job, file: &GameFile, started: Instant) -> Result<()> {
        let is_search = matches!(job, Job::Forced(_));
        let accepted = if is_search { SAMPLE_SEARCHES } else { SAMPLE_GAMES } as f64;
        if self.taken >= accepted {
            return Ok(());
        }
        for round in file.rounds(&GameOptions::default())? {
            for game in round?.iter().flat_map(|games| games.iter()).flatten() {
                let (rule, size) = (game.header.rule.unwrap_or_default(), game.header.size.into());
                if !is_search {
                    black_box(referee::reference::replay(game.moves, rule, size)?);
                } else if self.taken < accepted {
                    let search = forced::reference::length_within;
                    black_box(search(game.moves, rule, size, POSITIONS_A_SEARCH)?);
                } else {
                    break;
                }
                self.taken += 1.0;
            }
            if self.taken >= accepted {
                break;
            }
        }
        self.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// The reference gets a small cube from the middle, and would take longer for each cell of more.
    fn volumes(&mut self, file: &GridFile) -> Result<()> {
        for pending in file.volumes(&GridOptions::default())? {
            self.all += pending.cells as f64;
            let whole = (pending.load)()?.cells.volume(None)?;
            let shape = whole.shape().map(|side| side.min(SAMPLE_VOLUME_SIDE));
            let [front, top, left] = [0, 1, 2].map(|axis| (whole.shape()[axis] - shape[axis]) / 2);
            let sample = Volume::from_fn(shape, |z, y, x| whole.get(front + z, top + y, left + x))?;
            let started = Instant::now();
            black_box(volume::reference::largest_box(&sample, [1; 3], false));
            self.seconds += started.elapsed().as_secs_f64();
            self.taken += shape.iter().product::<usize>() as f64;
        }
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
                    let (rows, cols) = (grid.rows(), grid.cols());
                    black_box(regions::reference::parts(rows, cols, label, Each::Region));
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
