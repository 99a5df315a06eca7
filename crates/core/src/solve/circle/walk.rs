//! Circles straight from runs, by walking along each row from one obstacle to the next.
//!
//! A disc fits at a centre if each of its rows lies within a run. A row of the disc that does not
//! says how far right the centre must move. Along a wall the same few rows of the disc keep saying
//! so, and rows are tried in the order in which they last did. A centre is therefore ruled out in a
//! few looks however large the disc, even where every row nearly ties with the best.

use std::ops::Range;

use super::found::Circle;
use crate::grid::{Bands, Grid};

/// A look at a run costs about as much as this many cells do in a search of bits.
const CELLS_A_LOOK: u64 = 32;
/// Setting up a search of bits costs about this many looks.
const START_LOOKS: u64 = 1 << 14;
/// Looks between two checks of the work that is left, and of whether the grid has stopped.
const UNCHECKED_LOOKS: u64 = 1 << 12;

/// The walk has used up its work, as among scattered holes, or the grid has stopped.
pub(crate) struct GaveUp;

/// The looks that cost about as much as a search of so many cells of bits.
pub(crate) fn work_of_search(cells: u64) -> u64 {
    cells / CELLS_A_LOOK + START_LOOKS
}

/// The largest circle of `bands`, which are cells of `grid`. It spends some of `work`.
pub(crate) fn largest_in_runs(
    bands: &Bands,
    grid: &Grid<'_>,
    work: &mut u64,
) -> Result<Option<Circle>, GaveUp> {
    let best = improve(Circle::NONE, bands, 0..grid.rows(), grid, work)?;
    Ok(Some(best).filter(|best| best.squared > 0))
}

/// A circle that is as good as `known`, and as any of `bands` whose centre is in `rows`.
pub(super) fn improve(
    known: Circle,
    bands: &Bands,
    rows: Range<usize>,
    grid: &Grid<'_>,
    work: &mut u64,
) -> Result<Circle, GaveUp> {
    let mut walk = Walk { bands, grid, best: known, disc: Disc::default(), work: *work, looks: 0 };
    for (index, band) in (bands.index_from(rows.start)..).zip(bands.in_rows(rows)) {
        for row in band.top as usize..band.bottom as usize {
            if !walk.along(row, index, band.runs)? {
                break;
            }
        }
    }
    *work = walk.work.saturating_sub(walk.looks);
    Ok(walk.best)
}

/// One row of a disc: how far it is below the centre, and how far it reaches to either side.
#[derive(Clone, Copy)]
struct Chord {
    down: isize,
    reach: usize,
}

/// The cells that are nearer to a centre than the root of `squared`.
#[derive(Default)]
struct Disc {
    squared: u64,
    /// That of its middle row.
    reach: usize,
    /// Every row, with those that last ruled out a centre first. Made when first needed.
    chords: Vec<Chord>,
    is_stale: bool,
}

impl Disc {
    #[inline]
    fn grow_to(&mut self, squared: u64) {
        if squared > self.squared {
            (self.squared, self.reach) = (squared, (squared - 1).isqrt() as usize);
            self.is_stale = true;
        }
    }

    fn update_chords(&mut self) {
        // New rows come from coarse to fine, so that an obstacle of any size is met early.
        let known = self.chords.len();
        let distances = known.div_ceil(2) as isize..=self.reach as isize;
        let downs =
            distances.flat_map(|down| [down, -down].into_iter().take(1 + usize::from(down > 0)));
        self.chords.extend(downs.map(|down| Chord { down, reach: 0 }));
        self.chords[known..].sort_unstable_by_key(|chord| chord.down.unsigned_abs().reverse_bits());
        for chord in &mut self.chords {
            chord.reach =
                (self.squared - 1 - (chord.down.unsigned_abs() as u64).pow(2)).isqrt() as usize;
        }
        self.is_stale = false;
    }
}

struct Walk<'a> {
    bands: &'a Bands,
    grid: &'a Grid<'a>,
    best: Circle,
    /// The least that beats `best` at the centre in hand. Centres come in row-major order, so it
    /// only grows.
    disc: Disc,
    work: u64,
    /// Those that have not yet been taken from `work`.
    looks: u64,
}

impl Walk<'_> {
    /// Tries the centres of a row, and tells whether any of its runs was long enough.
    fn along(&mut self, row: usize, band: usize, runs: &[[u32; 2]]) -> Result<bool, GaveUp> {
        let mut is_wide_enough = false;
        self.aim(row, 0);
        self.spend(1 + runs.len() as u64 / 8)?;
        let mut col = 0;
        for &[start, end] in runs {
            col = col.max(start as usize + self.disc.reach);
            is_wide_enough |= (end - start) as usize > 2 * self.disc.reach;
            while col + self.disc.reach < end as usize {
                self.aim(row, col);
                col = match self.next_hope(row, band, col) {
                    Some(further) => further,
                    None => {
                        self.climb(row, band, col)?;
                        col + 1
                    }
                };
                self.spend(0)?;
            }
        }
        Ok(is_wide_enough)
    }

    /// Sizes the disc for a centre, which wins a tie only if it comes before the best.
    #[inline]
    fn aim(&mut self, row: usize, col: usize) {
        let loses_ties = (row, col) >= (self.best.row, self.best.col);
        self.disc.grow_to(self.best.squared + u64::from(loses_ties));
    }

    #[inline]
    fn spend(&mut self, looks: u64) -> Result<(), GaveUp> {
        self.looks += looks;
        if self.looks >= UNCHECKED_LOOKS {
            let left = self.work.checked_sub(std::mem::take(&mut self.looks));
            self.work = left.filter(|_| !self.grid.stopped()).ok_or(GaveUp)?;
        }
        Ok(())
    }

    /// The first run that ends after `col`, in the row `down` below that of `band`.
    #[inline(always)]
    fn run_from(&self, row: usize, band: usize, down: isize, col: usize) -> Option<[usize; 2]> {
        let runs = self.bands.row(row.wrapping_add_signed(down), band.wrapping_add_signed(down));
        let run = runs.get(runs.partition_point(|run| run[1] as usize <= col))?;
        Some(run.map(|col| col as usize))
    }

    /// Nothing if the disc fits at `col`. Else a later column, with no centre before it.
    #[inline]
    fn next_hope(&mut self, row: usize, band: usize, col: usize) -> Option<usize> {
        if self.disc.is_stale {
            self.disc.update_chords();
            self.looks += self.disc.chords.len() as u64;
        }
        for index in 0..self.disc.chords.len() {
            let Chord { down, reach } = self.disc.chords[index];
            let run = self.run_from(row, band, down, col + reach);
            let first = run.map_or(u32::MAX as usize / 2 + 1, |[start, _]| start + reach);
            if first > col {
                self.disc.chords[..=index].rotate_right(1);
                self.looks += index as u64 + 1;
                return Some(first);
            }
        }
        None
    }

    /// Makes a centre the best, and moves it uphill in steps that double and halve. Without that,
    /// every cell on the way to the middle of a large circle would be a new best.
    fn climb(&mut self, row: usize, band: usize, col: usize) -> Result<(), GaveUp> {
        let mut peak = Circle { squared: self.squared_distance(row, band, col, 0), row, col };
        let mut step = 1;
        while step > 0 {
            let start = peak;
            for [down, right] in
                [[1, 1], [1, 0], [0, 1], [1, -1], [-1, 1], [0, -1], [-1, 0], [-1, -1]]
            {
                let moved = |from: usize, by: isize| from.checked_add_signed(by * step);
                if let Some((row, col)) = moved(start.row, down).zip(moved(start.col, right)) {
                    let squared =
                        self.squared_distance(row, self.bands.index_from(row), col, peak.squared);
                    if squared > peak.squared {
                        peak = Circle { squared, row, col };
                        break;
                    }
                }
            }
            step = if peak == start { step / 2 } else { 2 * step };
            self.spend(0)?;
        }
        self.best = peak;
        Ok(())
    }

    /// The squared distance from a cell to the nearest clear one, or else anything up to `floor`
    /// if it is no more than that.
    fn squared_distance(&mut self, row: usize, band: usize, col: usize, floor: u64) -> u64 {
        let mut nearest = u64::MAX;
        let (mut down, mut guesses) = (0_isize, [band; 2]);
        while (down as u64).pow(2) < nearest && nearest > floor {
            for (down, guess) in [down, -down].into_iter().zip(&mut guesses) {
                let runs = self.bands.row_near(row.wrapping_add_signed(down), guess);
                let run = runs.get(runs.partition_point(|run| run[1] as usize <= col));
                let run =
                    run.map(|run| run.map(|col| col as usize)).filter(|&[start, _]| start <= col);
                let across = run.map_or(0, |[start, end]| (col + 1 - start).min(end - col)) as u64;
                nearest = nearest.min(across.pow(2) + (down.unsigned_abs() as u64).pow(2));
            }
            down += 1;
        }
        self.looks += 2 * down as u64;
        nearest
    }
}
