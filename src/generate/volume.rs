//! Seeded volumes, made a slice at a time.

use gridmill_core::grid::{Bitmap, paint};
use gridmill_core::support::random::Random;
use gridmill_core::volume::Cuboid;

gridmill_core::choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum VolumePattern {
        /// A box among smaller rooms that are full of noise.
        Planted,
        /// Ellipsoids that overlap, like organs.
        Blobs,
        /// Each cell is set by chance.
        Random,
    }
}

const BLOBS: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct VolumeRecipe {
    pub(crate) pattern: VolumePattern,
    pub(crate) shape: [usize; 3],
    pub(crate) density: f64,
    pub(crate) seed: u64,
}

impl VolumeRecipe {
    fn random(&self) -> Random {
        Random::stream(self.seed, u64::MAX)
    }

    /// The largest box, if the pattern fixes it. Clear cells surround it, and clear planes cut the
    /// rest into rooms whose sides are all shorter than its shortest.
    pub(crate) fn largest_box(&self) -> Option<Cuboid> {
        let mut random = self.random();
        let size = self.shape.map(|side| side.div_ceil(4) + random.below(side / 4 + 1));
        let corner = [0, 1, 2].map(|axis| random.below(self.shape[axis] - size[axis] + 1));
        (self.pattern == VolumePattern::Planted).then_some(Cuboid::new(size, corner))
    }

    pub(crate) fn slice(&self, slice: usize) -> Bitmap {
        let ([_, rows, cols], mut random) = (self.shape, Random::stream(self.seed, slice as u64));
        let Some(planted) = self.largest_box() else {
            return match self.pattern {
                VolumePattern::Blobs => self.blobs(slice),
                _ => Bitmap::from_fn(rows, cols, |_, _| random.chance(self.density)),
            };
        };
        let period = planted.size().into_iter().min().unwrap_or(1);
        Bitmap::from_fn(rows, cols, |row, col| {
            let cell = [slice, row, col];
            let is_within = |spare: usize| {
                (0..3).all(|axis| {
                    (cell[axis] + spare).wrapping_sub(planted.corner()[axis])
                        < planted.size()[axis] + 2 * spare
                })
            };
            is_within(0)
                || !is_within(1)
                    && cell.iter().all(|at| !at.is_multiple_of(period))
                    && random.chance(self.density)
        })
    }

    /// Only the operations that IEEE 754 fixes are used, so that every machine gives the same cells.
    fn blobs(&self, slice: usize) -> Bitmap {
        let ([_, rows, cols], mut random) = (self.shape, self.random());
        let mut bitmap = Bitmap::new(rows, cols);
        for _ in 0..BLOBS {
            let radii = self.shape.map(|side| (1 + side / 20 + random.below(side / 7 + 1)) as f64);
            let centre =
                self.shape.map(|side| (side / 5 + random.below(side - 2 * (side / 5))) as f64);
            let squared = |axis: usize, at: usize| {
                let offset = (at as f64 - centre[axis]) / radii[axis];
                offset * offset
            };
            for row in 0..rows {
                let room = 1.0 - squared(0, slice) - squared(1, row);
                if room > 0.0 {
                    let reach = room.sqrt() * radii[2];
                    paint(
                        bitmap.row_mut(row),
                        (centre[2] - reach) as usize..cols.min((centre[2] + reach) as usize),
                        true,
                    );
                }
            }
        }
        bitmap
    }
}

#[cfg(test)]
mod tests {
    use gridmill_core::volume::{Volume, reference};

    use super::*;

    #[test]
    fn the_planted_box_is_the_largest() {
        for (seed, shape) in
            (0..).zip([[1, 1, 1], [2, 9, 3], [12, 12, 12], [5, 14, 20], [13, 1, 8]])
        {
            let recipe =
                VolumeRecipe { pattern: VolumePattern::Planted, shape, density: 1.0, seed };
            let slices: Vec<_> = (0..shape[0]).map(|slice| recipe.slice(slice)).collect();
            let volume =
                Volume::from_fn(shape, |slice, row, col| slices[slice].get(row, col)).unwrap();
            assert_eq!(reference::largest_box(&volume, [1; 3], false), recipe.largest_box());
        }
    }
}
