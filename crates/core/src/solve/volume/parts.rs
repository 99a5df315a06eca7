//! A volume's labels, its regions joined through faces, and the holes in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::cells::{Stop, deepened};
use super::plane::Plane;
use super::{Cuboid, Volume};
use crate::grid::{Grid, LabelRuns};
use crate::solve::forest::Forest;
use crate::support::memory::ask_for;
use crate::support::parallel::map_each;
use crate::{Error, Result};

/// The runs of one volume's labels or regions, which take up to 40 bytes each.
const MAX_RUNS: usize = 1 << 26;

/// Set cells next to each other in a row.
#[derive(Clone, Copy, Default)]
struct Run {
    slice: u32,
    row: u32,
    start: u32,
    end: u32,
}

impl Run {
    fn rows(self) -> Range<usize> {
        self.row as usize..self.row as usize + 1
    }

    fn cols(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

fn check_runs(runs: usize) -> Result<()> {
    if runs > MAX_RUNS {
        return Err(Error::limit(format!(
            "the volume's parts are past the limit of {MAX_RUNS} runs of cells"
        )));
    }
    // Their list may double, or be sorted into a copy.
    let held = (runs * size_of::<Run>()) as u64;
    ask_for(held, 2 * held, &|| "the volume's parts take more memory than the system gives".into())
}

/// One label or region, not yet packed into a volume of its own.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// Never empty, and in the order of their slices.
    runs: &'a [Run],
    shape: [usize; 3],
    stop: &'a Stop,
}

impl Part<'_> {
    /// The number of its cells.
    pub fn cells(self) -> u64 {
        self.runs.iter().map(|run| u64::from(run.end - run.start)).sum()
    }

    /// The smallest box that holds it.
    pub fn bounds(self) -> Cuboid {
        let span = |of: fn(&Run) -> (u32, u32)| {
            let widest = |(start, end): (u32, u32), run| (start.min(of(run).0), end.max(of(run).1));
            let (start, end) = self.runs.iter().fold((u32::MAX, 0), widest);
            (start as usize, (end - start) as usize)
        };
        let spans = [
            span(|run| (run.slice, run.slice + 1)),
            span(|run| (run.row, run.row + 1)),
            span(|run| (run.start, run.end)),
        ];
        Cuboid::new(spans.map(|span| span.1), spans.map(|span| span.0))
    }

    /// The whole volume, with only this part set.
    pub fn volume(self) -> Volume {
        let front = self.runs[0].slice as usize;
        let mut planes = Vec::new();
        for runs in self.runs.chunk_by(|run, next| run.slice == next.slice) {
            let Cuboid { height, width, top, left, front: slice, .. } =
                Self { runs, ..self }.bounds();
            let mut plane = Plane::blank(top..top + height, left..left + width);
            runs.iter().for_each(|run| plane.paint(run.rows(), run.cols(), true));
            planes.resize(slice - front, Plane::default());
            planes.push(plane);
        }
        Volume { shape: self.shape, front, planes: Arc::new(planes), stop: self.stop.clone() }
    }
}

/// The set cells of a volume, told apart by their stored value.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::grid::{CellRule, Grid};
/// use gridmill::volume::{Labels, largest_box};
///
/// let slice = Grid::from_samples(&[7u8, 7, 0, 3], 2, 2, &CellRule::default())?;
/// let labels = Labels::from_slices(&[slice.clone(), slice])?;
/// let sizes = labels.iter().map(|(label, part)| (label, largest_box(&part.volume()).unwrap().size()));
/// assert!(sizes.eq([(3, [2, 1, 1]), (7, [2, 1, 2])]));
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Default)]
pub struct Labels {
    shape: [usize; 3],
    runs: BTreeMap<i64, Vec<Run>>,
    count: usize,
    stop: Stop,
}

fn labelled_runs(slice: usize, grid: &Grid<'_>) -> Result<Vec<(i64, Run)>> {
    let (mut found, mut runs) = (Vec::new(), LabelRuns::default());
    for top in (0..grid.rows()).step_by(grid.slab_rows()) {
        let rows = top..grid.rows().min(top + grid.slab_rows());
        runs.clear();
        if !grid.source().label_runs(rows.clone(), &mut runs) {
            grid.source().check_labels(rows)?;
            return Err(Error::usage("the slices have not kept their values, so have no labels"));
        }
        for row in rows {
            found.extend(runs.row(row - top).iter().map(|run| {
                let [slice, row] = [slice as u32, row as u32];
                (run.label, Run { slice, row, start: run.start, end: run.end })
            }));
        }
        check_runs(found.len())?;
    }
    Ok(found)
}

impl Labels {
    /// The labels of these slices, from the front. Fails if their shapes differ, if a value is no
    /// whole number, or past 2^26 runs of one value in a row.
    pub fn from_slices(slices: &[Grid<'_>]) -> Result<Self> {
        let mut labels = Self::default();
        labels.extend(slices).map(|()| labels)
    }

    /// Adds slices at the back, so that they need not all be decoded at once.
    pub fn extend(&mut self, slices: &[Grid<'_>]) -> Result<()> {
        for wave in slices.chunks(4 * rayon::current_num_threads()) {
            let front = self.shape[0];
            self.shape = deepened(self.shape, wave)?;
            let runs_of = |(index, grid)| labelled_runs(front + index, grid);
            for found in map_each(wave.iter().enumerate(), runs_of) {
                for alike in found?.chunk_by(|run, next| run.0 == next.0) {
                    self.runs.entry(alike[0].0).or_default().extend(alike.iter().map(|run| run.1));
                    self.count += alike.len();
                }
            }
            check_runs(self.count)?;
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn stop_when(self, is_due: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { stop: Some(Arc::new(is_due)), ..self }
    }

    /// The number of the volume's slices, rows and columns.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The cells that any of these parts of the volume sets.
    pub(super) fn union(&self, parts: impl Iterator<Item = Result<Volume>>) -> Result<Volume> {
        let mut runs = Vec::new();
        for part in parts {
            part?.add_runs(&mut runs)?;
        }
        runs.sort_unstable_by_key(|run| run.slice);
        let all = Part { runs: &runs, shape: self.shape, stop: &self.stop };
        Ok(if runs.is_empty() { Volume::clear(self.shape) } else { all.volume() })
    }

    /// The cells of one label, if it has any.
    pub fn get(&self, label: i64) -> Option<Part<'_>> {
        Some(Part { runs: self.runs.get(&label)?, shape: self.shape, stop: &self.stop })
    }

    /// Each label with its cells, in the order of their values.
    pub fn iter(&self) -> impl Iterator<Item = (i64, Part<'_>)> {
        self.runs.keys().filter_map(|&label| Some((label, self.get(label)?)))
    }
}

/// The set cells of a volume, joined through their faces.
pub struct Regions {
    shape: [usize; 3],
    /// Those of one region after those of another.
    runs: Vec<Run>,
    /// Where each region's runs start, and where the last one's end.
    starts: Vec<u32>,
    stop: Stop,
}

impl Regions {
    /// The number of regions.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// A region, counted from 0 in row-major order of their first cells. Panics past the last.
    pub fn get(&self, index: usize) -> Part<'_> {
        let runs = &self.runs[self.starts[index] as usize..self.starts[index + 1] as usize];
        Part { runs, shape: self.shape, stop: &self.stop }
    }

    /// Every region, in that order.
    pub fn iter(&self) -> impl Iterator<Item = Part<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Joins each run to those that it overlaps, so many slices and rows before it.
fn join_neighbours(runs: &[Run], (slices, rows): (u32, u32), forest: &mut Forest) {
    // Runs are in row-major order, so the first that can touch a run only ever moves on.
    let mut first = 0;
    for (index, run) in runs.iter().enumerate() {
        let Some(line) = run.slice.checked_sub(slices).zip(run.row.checked_sub(rows)) else {
            continue;
        };
        while ((runs[first].slice, runs[first].row), runs[first].end) <= (line, run.start) {
            first += 1;
        }
        let touches = |other: &&Run| (other.slice, other.row) == line && other.start < run.end;
        for (other, _) in (first..).zip(runs[first..].iter().take_while(touches)) {
            forest.join(other, index);
        }
    }
}

impl Volume {
    fn add_runs(&self, runs: &mut Vec<Run>) -> Result<()> {
        for (slice, plane) in (self.front as u32..).zip(&*self.planes) {
            plane.for_each_run(|row, cols| {
                let [row, start, end] = [row, cols.start, cols.end].map(|index| index as u32);
                runs.push(Run { slice, row, start, end });
            });
            check_runs(runs.len())?;
            if self.stopped() {
                runs.clear();
                break;
            }
        }
        Ok(())
    }

    /// Its regions. Fails past 2^26 runs of set cells in a row.
    pub fn regions(&self) -> Result<Regions> {
        let mut runs = Vec::new();
        self.add_runs(&mut runs)?;
        let mut forest = Forest::default();
        forest.reset(runs.len());
        join_neighbours(&runs, (0, 1), &mut forest);
        join_neighbours(&runs, (1, 0), &mut forest);
        let (numbers, count) = forest.numbers();

        // A counting sort, filled from the back, turns each region's end into its start.
        let mut starts = vec![0; count + 1];
        numbers.iter().for_each(|&number| starts[number as usize] += 1);
        (1..=count).for_each(|number| starts[number] += starts[number - 1]);
        let mut sorted = vec![Run::default(); runs.len()];
        for (&number, &run) in numbers.iter().zip(&runs).rev() {
            starts[number as usize] -= 1;
            sorted[starts[number as usize] as usize] = run;
        }
        Ok(Regions { shape: self.shape, runs: sorted, starts, stop: self.stop.clone() })
    }

    /// Only the region that holds this cell, and nothing if the cell is clear.
    pub fn region_at(&self, [slice, row, col]: [usize; 3]) -> Result<Self> {
        let holds = |run: &Run| {
            (run.slice as usize, run.row as usize) == (slice, row) && run.cols().contains(&col)
        };
        let regions = self.regions()?;
        let found = regions.iter().find(|region| region.runs.iter().any(holds));
        Ok(found.map_or_else(|| Self::clear(self.shape), Part::volume))
    }

    /// The same cells, and each area of at most `most` clear cells that are joined through their
    /// faces and do not touch the volume's border.
    pub fn with_holes_filled(&self, most: u64) -> Result<Self> {
        // A clear cell outside its plane's room has a clear way to the border. So a hole keeps off
        // the edge of that room, and within the room of the planes before and behind it.
        let is_enclosed = |run: &Run| {
            let (slice, rows, cols) = (run.slice as usize, run.rows(), run.cols());
            let has_room = |slice: Option<usize>, spare: usize| {
                slice.and_then(|slice| self.plane(slice)).is_some_and(|plane| {
                    let fits = |own: &Range<usize>, room: &Range<usize>| {
                        room.start + spare <= own.start && own.end + spare <= room.end
                    };
                    fits(&rows, &plane.rows) && fits(&cols, &plane.cols())
                })
            };
            has_room(Some(slice), 1)
                && has_room(slice.checked_sub(1), 0)
                && has_room(Some(slice + 1), 0)
        };
        let gaps = self.remade(&|_, plane| plane.complement()).regions()?;
        let mut planes = Vec::clone(&self.planes);
        for hole in
            gaps.iter().filter(|gap| gap.cells() <= most && gap.runs.iter().all(is_enclosed))
        {
            for run in hole.runs {
                planes[run.slice as usize - self.front].paint(run.rows(), run.cols(), true);
            }
        }
        Ok(Self { planes: Arc::new(planes), ..self.clone() })
    }
}
