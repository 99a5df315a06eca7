//! A volume's cells, packed into planes.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Cuboid;
use super::plane::Plane;
use crate::grid::{Bitmap, CellRule, Grid, Sample};
use crate::support::limits::{MAX_SIDE, check_shape};
use crate::support::parallel::map_each;
use crate::{Error, Result};

/// The planes of one volume. A search holds as much again.
const MAX_BYTES: usize = 2 << 30;

pub(super) type Stop = Option<Arc<dyn Fn() -> bool + Send + Sync>>;

/// Slices of set and clear cells. It holds a bit for each cell in the bounding box of each slice,
/// 2 GiB at most. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Volume {
    pub(super) shape: [usize; 3],
    /// The slice of the first plane. Slices without a plane are clear.
    pub(super) front: usize,
    pub(super) planes: Arc<Vec<Plane>>,
    pub(super) stop: Stop,
}

/// Adds slices to a shape, if they all have its rows and columns.
pub(super) fn deepened(shape: [usize; 3], slices: &[Grid<'_>]) -> Result<[usize; 3]> {
    let [depth, rows, cols] = match slices.first() {
        Some(first) if shape[0] == 0 => [0, first.rows(), first.cols()],
        _ => shape,
    };
    for (index, slice) in (depth..).zip(slices) {
        if (slice.rows(), slice.cols()) != (rows, cols) {
            let found = format!("{}x{}", slice.rows(), slice.cols());
            return Err(Error::malformed(format!("slice {index} is {found}, not {rows}x{cols}")));
        }
    }
    let depth = depth + slices.len();
    if depth as u64 > MAX_SIDE {
        return Err(Error::limit(format!("the volume is past the limit of {MAX_SIDE} slices")));
    }
    Ok([depth, rows, cols])
}

impl Volume {
    /// A volume of so many slices, rows and columns in which no cell is set.
    pub fn clear(shape: [usize; 3]) -> Self {
        Self { shape, ..Self::default() }
    }

    /// The volume of these slices, from the front. Fails if their shapes differ.
    pub fn from_slices(slices: &[Grid<'_>]) -> Result<Self> {
        let mut volume = Self::default();
        volume.extend(slices).map(|()| volume)
    }

    /// The volume of an array in C order, whose `shape` is its slices, rows and columns.
    pub fn from_samples<T: Sample>(
        samples: &[T],
        shape: [usize; 3],
        rule: &CellRule,
    ) -> Result<Self> {
        let [slices, rows, cols] = shape;
        check_shape(rows as u64, cols as u64)?;
        if slices.checked_mul(rows * cols) != Some(samples.len()) {
            let found = samples.len();
            return Err(Error::usage(format!("{found} samples are not {slices}x{rows}x{cols}")));
        }
        let grid = |slice| Grid::from_samples(slice, rows, cols, rule);
        let grids: Result<Vec<_>> = samples.chunks((rows * cols).max(1)).map(grid).collect();
        Ok(Self { shape, ..Self::from_slices(&grids?)? })
    }

    /// The volume whose cell at each slice, row and column is `is_set(slice, row, col)`.
    pub fn from_fn(
        shape: [usize; 3],
        mut is_set: impl FnMut(usize, usize, usize) -> bool,
    ) -> Result<Self> {
        check_shape(shape[1] as u64, shape[2] as u64)?;
        let slice = |slice| Bitmap::from_fn(shape[1], shape[2], |row, col| is_set(slice, row, col));
        let slices: Vec<_> = (0..shape[0]).map(slice).collect();
        let grids: Vec<_> = slices.iter().map(Bitmap::grid).collect();
        Ok(Self { shape, ..Self::from_slices(&grids)? })
    }

    /// Adds slices at the back, so that they need not all be decoded at once.
    pub fn extend(&mut self, slices: &[Grid<'_>]) -> Result<()> {
        let shape = deepened(self.shape, slices)?;
        let planes = Arc::make_mut(&mut self.planes);
        planes.resize(self.shape[0] - self.front, Plane::default());
        let mut bytes: usize = planes.iter().map(Plane::bytes).sum();
        // A wave can pass the limit by 64 MiB, or by one slice for each thread.
        let wave = ((512 << 20) / (shape[1] * shape[2]).max(1)).max(rayon::current_num_threads());
        for slices in slices.chunks(wave) {
            let known = planes.len();
            planes.extend(map_each(slices, Plane::of_grid));
            bytes += planes[known..].iter().map(Plane::bytes).sum::<usize>();
            if bytes > MAX_BYTES {
                return Err(Error::limit(format!(
                    "the volume is past the limit of {} GiB, at a bit for each cell of each \
                     slice's bounding box; take a part of it with --window",
                    MAX_BYTES >> 30
                )));
            }
        }
        self.shape = shape;
        Ok(())
    }

    /// Makes solvers return early once `flag` is set. What they return then is meaningless.
    pub fn stop_on(self, flag: Arc<AtomicBool>) -> Self {
        self.stop_when(move || flag.load(Ordering::Relaxed))
    }

    #[doc(hidden)]
    pub fn stop_when(self, is_due: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { stop: Some(Arc::new(is_due)), ..self }
    }

    pub(super) fn stopped(&self) -> bool {
        self.stop.as_ref().is_some_and(|is_due| is_due())
    }

    /// The number of its slices, rows and columns.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    pub(super) fn plane(&self, slice: usize) -> Option<&Plane> {
        self.planes.get(slice.checked_sub(self.front)?)
    }

    /// Whether a cell is set. Those outside the volume are not.
    pub fn get(&self, slice: usize, row: usize, col: usize) -> bool {
        self.plane(slice).is_some_and(|plane| plane.get(row, col))
    }

    /// The number of set cells.
    pub fn count_set(&self) -> u64 {
        self.planes.iter().map(Plane::count).sum()
    }

    /// The smallest box that holds every set cell, unless none is set.
    pub fn bounds(&self) -> Option<Cuboid> {
        let (mut least, mut end) = ([usize::MAX; 3], [0; 3]);
        for (slice, plane) in (self.front..).zip(&*self.planes) {
            plane.for_each_run(|row, cols| {
                least = [least[0].min(slice), least[1].min(row), least[2].min(cols.start)];
                end = [slice + 1, end[1].max(row + 1), end[2].max(cols.end)];
            });
        }
        (end[0] > 0).then(|| Cuboid::new([0, 1, 2].map(|axis| end[axis] - least[axis]), least))
    }

    /// The same slices, each made anew from its number and its plane.
    pub(super) fn remade(&self, remake: &(dyn Fn(usize, &Plane) -> Plane + Sync)) -> Self {
        let remake = |(index, plane): (usize, &Plane)| match plane.is_blank() || self.stopped() {
            true => Plane::default(),
            false => remake(self.front + index, plane),
        };
        let planes = self.planes.iter().enumerate();
        // A small part costs less than waking another thread.
        let planes = if self.planes.iter().map(Plane::bytes).sum::<usize>() < 64 << 10 {
            planes.map(remake).collect()
        } else {
            map_each(planes, remake)
        };
        Self { planes: Arc::new(planes), ..self.clone() }
    }

    /// The cells that `other` sets too. If that has one slice, it stands for every slice.
    pub fn within(&self, other: &Self) -> Result<Self> {
        self.combined(other, Plane::and)
    }

    /// The cells that `other` does not set. If that has one slice, it stands for every slice.
    pub fn exclude(&self, other: &Self) -> Result<Self> {
        self.combined(other, Plane::without)
    }

    fn combined(&self, other: &Self, combine: fn(&Plane, &Plane) -> Plane) -> Result<Self> {
        let is_flat = other.shape[0] == 1;
        if other.shape[1..] != self.shape[1..] || !is_flat && other.shape[0] != self.shape[0] {
            return Err(Error::usage(format!("its shape is {other}, and not {self}")));
        }
        let clear = Plane::default();
        Ok(self.remade(&|slice, plane| {
            combine(plane, other.plane(if is_flat { 0 } else { slice }).unwrap_or(&clear))
        }))
    }
}

/// Its shape, as in `30x512x512`.
impl fmt::Display for Volume {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [slices, rows, cols] = self.shape;
        write!(f, "{slices}x{rows}x{cols}")
    }
}

impl fmt::Debug for Volume {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Volume({self})")
    }
}
