//! Fractal terrain. The cells above some height, the shore, are land. A label is one terrain's land.
//!
//! The height is a sum of octaves. Each has random bumps on a square mesh twice as fine as the one
//! before, and runs straight between them. Along a row, the sum down to some octave is therefore
//! straight between that octave's knots. Where both ends of such a stretch are farther from the
//! shore than all finer bumps could reach, it is wholly land or sea. So the cost follows the coast.
//!
//! Heights are integers and depend only on the cell, so any part can be made alone, on any machine.

use std::ops::Range;

use gridmill_core::grid::{Source, paint};
use gridmill_core::support::random::Random;
use gridmill_io::grids::write::LabelImage;

use super::recipe::Recipe;

/// The finest mesh has a knot every 2^2 cells.
const FINEST: u32 = 2;
/// The highest bump. Times the widest mesh, 2^29, it still fits 63 bits.
const TALLEST: i64 = 1 << 30;
/// Each octave's height as a percentage of the one before. A coast gets a fractal dimension of
/// about 1.3, and the patches of a label are smoother.
const COAST_ROUGHNESS: i64 = 62;
const PATCH_ROUGHNESS: i64 = 45;
/// The shore is set by a sample of this many heights down, and as many across.
const SAMPLES: usize = 32;

struct Octave {
    /// The knots are 2^`level` cells apart.
    level: u32,
    seed: u64,
    tallest: i64,
    /// The most that the finer octaves can add or take away.
    reach: i64,
}

impl Octave {
    /// The height that this octave adds in a row, at the column of a knot.
    fn bump(&self, row: usize, col: usize) -> i64 {
        let at_knot = |down: usize| {
            let mut random = Random::new(self.seed ^ ((down as u64) << 32 | col as u64));
            random.below(2 * self.tallest as usize + 1) as i64 - self.tallest
        };
        let down = row >> self.level;
        between([at_knot(down), at_knot(down + 1)], row - (down << self.level), self.level)
    }
}

/// Interpolates between two heights that are 2^`level` cells apart, `along` cells from the first.
fn between([first, last]: [i64; 2], along: usize, level: u32) -> i64 {
    first + (((last - first) * along as i64) >> level)
}

struct Terrain {
    /// Coarsest first.
    octaves: Vec<Octave>,
    shore: i64,
}

/// A stretch of a row between two knots of an octave, and the sum down to that octave at each.
#[derive(Clone, Copy)]
struct Stretch {
    octave: usize,
    left: usize,
    ends: [i64; 2],
}

impl Terrain {
    /// About `share` of the grid is above the shore.
    fn new((rows, cols): (usize, usize), roughness: i64, share: f64, random: &mut Random) -> Self {
        let coarsest = (rows.max(cols) / 4).max(1).ilog2().max(FINEST);
        let heights =
            std::iter::successors(Some(TALLEST), |tallest| Some(tallest * roughness / 100));
        let octave = |(level, tallest)| Octave { level, seed: random.next(), tallest, reach: 0 };
        let mut octaves: Vec<_> = (FINEST..=coarsest).rev().zip(heights).map(octave).collect();
        octaves.iter_mut().rev().fold(0, |finer, octave| {
            octave.reach = finer;
            finer + octave.tallest
        });

        let mut terrain = Self { octaves, shore: 0 };
        let spread = |length: usize| {
            let count = SAMPLES.min(length);
            (0..count).map(move |index| (2 * index + 1) * length / (2 * count))
        };
        let cells = spread(rows).flat_map(|row| spread(cols).map(move |col| (row, col)));
        let mut heights: Vec<_> = cells.map(|(row, col)| terrain.height(row, col)).collect();
        heights.sort_unstable();
        terrain.shore = match ((1.0 - share) * heights.len() as f64).round() as usize {
            0 => -8 * TALLEST,
            below if below == heights.len() => 8 * TALLEST,
            below => heights[below],
        };
        terrain
    }

    fn level(&self, stretch: Stretch) -> u32 {
        self.octaves[stretch.octave].level
    }

    /// The stretch of the coarsest octave that holds a column.
    fn widest(&self, row: usize, col: usize) -> Stretch {
        let first = &self.octaves[0];
        let left = col >> first.level << first.level;
        let ends = [left, left + (1 << first.level)].map(|col| first.bump(row, col));
        Stretch { octave: 0, left, ends }
    }

    /// Splits a stretch in two and adds the next octave. `None` at the finest octave.
    fn halves(&self, row: usize, Stretch { octave, left, ends }: Stretch) -> Option<[Stretch; 2]> {
        let finer = self.octaves.get(octave + 1)?;
        let knot = |index: usize| left + (index << finer.level);
        let sums = [ends[0], ends[0].midpoint(ends[1]), ends[1]];
        let sums: [i64; 3] =
            std::array::from_fn(|index| sums[index] + finer.bump(row, knot(index)));
        Some([0, 1].map(|half| Stretch {
            octave: octave + 1,
            left: knot(half),
            ends: [sums[half], sums[half + 1]],
        }))
    }

    fn height(&self, row: usize, col: usize) -> i64 {
        let mut stretch = self.widest(row, col);
        while let Some([first, second]) = self.halves(row, stretch) {
            stretch = if col < second.left { first } else { second };
        }
        between(stretch.ends, col - stretch.left, FINEST)
    }

    /// Calls `visit` with each run of land among `cols` of a row, counted from `cols.start`.
    fn land(&self, row: usize, cols: &Range<usize>, visit: &mut impl FnMut(Range<usize>)) {
        let level = self.octaves[0].level;
        for left in (cols.start >> level << level..cols.end).step_by(1 << level) {
            self.land_in(row, self.widest(row, left), cols, visit);
        }
    }

    fn land_in(
        &self,
        row: usize,
        stretch: Stretch,
        cols: &Range<usize>,
        visit: &mut impl FnMut(Range<usize>),
    ) {
        let Stretch { left, ends: [first, last], .. } = stretch;
        let own = left.max(cols.start)..cols.end.min(left + (1 << self.level(stretch)));
        let reach = self.octaves[stretch.octave].reach;
        if own.is_empty() || first.max(last) + reach < self.shore {
            return;
        }
        if first.min(last) - reach >= self.shore {
            return visit(own.start - cols.start..own.end - cols.start);
        }
        if let Some(halves) = self.halves(row, stretch) {
            return halves.into_iter().for_each(|half| self.land_in(row, half, cols, visit));
        }
        for col in own.filter(|col| between(stretch.ends, col - left, FINEST) >= self.shore) {
            visit(col - cols.start..col - cols.start + 1);
        }
    }
}

/// Packs the cells that are land in any of the terrains.
fn fill_land<'a>(
    terrains: impl Iterator<Item = &'a Terrain>,
    rows: Range<usize>,
    bytes: Range<usize>,
    out: &mut [u8],
) {
    out.fill(0);
    let cols = 8 * bytes.start..8 * bytes.end;
    for terrain in terrains {
        for (row, out) in rows.clone().zip(out.chunks_mut(bytes.len().max(1))) {
            terrain.land(row, &cols, &mut |land| paint(out, land, true));
        }
    }
}

pub(super) struct Land(Terrain);

impl Land {
    pub(super) fn new(recipe: &Recipe) -> Self {
        let (shape, random) = ((recipe.rows, recipe.cols), &mut Random::new(recipe.seed));
        Self(Terrain::new(shape, COAST_ROUGHNESS, recipe.density, random))
    }
}

impl Source for Land {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        fill_land([&self.0].into_iter(), rows, bytes, out);
    }

    fn stopped(&self) -> bool {
        false
    }
}

/// Patches of labels. Read as a mask, the cells that have any label are set.
pub(in crate::generate) struct Labels {
    shape: (usize, usize),
    /// Each layer covers those before it.
    layers: Vec<(u8, Terrain)>,
}

impl Labels {
    pub(in crate::generate) fn new(recipe: &Recipe) -> Self {
        let (shape, mut random) = ((recipe.rows, recipe.cols), Random::new(recipe.seed));
        let mut labels: Vec<_> = (1..=recipe.labels).collect();
        random.shuffle(&mut labels);
        // The layers would cover the grid about twice, which leaves an eighth of it without a label.
        let usual_share = (2.0 / f64::from(recipe.labels)).min(0.3);
        let layer = |label| {
            let share = usual_share * (20 + random.below(161)) as f64 / 100.0;
            (label, Terrain::new(shape, PATCH_ROUGHNESS, share, &mut random))
        };
        Self { shape, layers: labels.into_iter().map(layer).collect() }
    }
}

impl LabelImage for Labels {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn paint(&self, row: usize, cols: Range<usize>, out: &mut [u8]) {
        for (label, terrain) in &self.layers {
            terrain.land(row, &cols, &mut |patch| out[patch].fill(*label));
        }
    }
}

impl Source for Labels {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        fill_land(self.layers.iter().map(|(_, terrain)| terrain), rows, bytes, out);
    }

    fn stopped(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipping_stretches_gives_the_cells_that_heights_give() {
        let mut random = Random::new(4);
        for shape @ (rows, cols) in [(1, 1), (40, 300), (130, 9), (3, 5000)] {
            let terrain = Terrain::new(shape, COAST_ROUGHNESS, 0.4, &mut random);
            for row in 0..rows {
                let mut land = Vec::new();
                terrain.land(row, &(0..cols), &mut |stretch| land.extend(stretch));
                let plain = (0..cols).filter(|&col| terrain.height(row, col) >= terrain.shore);
                assert_eq!(land, plain.collect::<Vec<_>>(), "{shape:?} {row}");
            }
        }
    }
}
