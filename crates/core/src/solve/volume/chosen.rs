//! From slices to the parts that get an answer: labels, the steps that choose cells, and regions.

use std::sync::Arc;

use super::{Labels, Regions, Volume};
use crate::Result;
use crate::grid::Grid;
use crate::support::parallel::map_each;
use crate::support::random::Random;

/// The parts of a wave for each thread end at either of these.
const WAVE_PARTS: usize = 256;
const WAVE_CELLS: u64 = 16 << 20;

/// Slices as they come in: as bits, or as runs if they are to keep their labels.
pub enum Stack {
    Cells(Volume),
    Labels(Labels),
}

impl Stack {
    pub fn new(keeps_labels: bool) -> Self {
        if keeps_labels { Self::Labels(Labels::default()) } else { Self::Cells(Volume::default()) }
    }

    pub fn extend(&mut self, slices: &[Grid<'_>]) -> Result<()> {
        match self {
            Self::Cells(volume) => volume.extend(slices),
            Self::Labels(labels) => labels.extend(slices),
        }
    }

    pub fn shape(&self) -> [usize; 3] {
        match self {
            Self::Cells(volume) => volume.shape(),
            Self::Labels(labels) => labels.shape(),
        }
    }
}

/// What is done to the cells, or to those of each label, in the order of the fields.
#[derive(Default)]
pub struct Steps {
    pub fill_holes: u64,
    pub within: Vec<Volume>,
    pub exclude: Vec<Volume>,
    pub margin: [usize; 3],
    /// Volumes whose cells alone are kept, without their edges counting for the margin.
    pub frames: Vec<Volume>,
    pub at: Option<[usize; 3]>,
}

impl Steps {
    fn apply(&self, mut volume: Volume) -> Result<Volume> {
        if self.fill_holes > 0 {
            volume = volume.with_holes_filled(self.fill_holes)?;
        }
        volume = self.within.iter().try_fold(volume, |volume, other| volume.within(other))?;
        volume = self.exclude.iter().try_fold(volume, |volume, other| volume.exclude(other))?;
        self.frames
            .iter()
            .try_fold(volume.with_margin(self.margin), |volume, frame| volume.within(frame))
    }
}

/// The label and the region of a part, where it has them, and the number of its cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct PartName {
    pub label: Option<i64>,
    pub region: Option<u64>,
    pub cells: u64,
}

impl PartName {
    /// The seed of this part's sample, so that parts of one shape get different places.
    pub fn seed(self, of_volume: u64) -> u64 {
        let of_label = Random::stream(of_volume, self.label.unwrap_or(0) as u64).next();
        Random::stream(of_label, self.region.unwrap_or(0)).next()
    }
}

/// A volume's chosen cells. A label's are worked out when its turn comes. Cloning is cheap.
#[derive(Clone)]
pub struct Chosen(Arc<(Stack, Steps)>);

/// A part that has not been packed yet.
enum Waiting {
    Label(Option<i64>),
    Region(Option<i64>, Arc<Regions>, usize),
}

impl Chosen {
    /// Solvers return early once `is_due`.
    pub fn new(
        stack: Stack,
        mut steps: Steps,
        is_due: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self(Arc::new(match stack {
            Stack::Cells(volume) => {
                let volume = steps.apply(volume.stop_when(is_due))?;
                (
                    Stack::Cells(steps.at.map_or(Ok(volume.clone()), |at| volume.region_at(at))?),
                    Steps::default(),
                )
            }
            Stack::Labels(labels) => {
                let labels = labels.stop_when(is_due);
                if let Some(at) = steps.at {
                    // The region goes through all labels.
                    let all =
                        labels.union(labels.iter().map(|(_, part)| steps.apply(part.volume())))?;
                    steps.frames.push(all.region_at(at)?);
                }
                (Stack::Labels(labels), steps)
            }
        })))
    }

    pub fn shape(&self) -> [usize; 3] {
        self.0.0.shape()
    }

    /// The labels in the order of their values, if they were kept.
    pub fn labels(&self) -> Option<Vec<i64>> {
        let Stack::Labels(labels) = &self.0.0 else { return None };
        Some(labels.iter().map(|(label, _)| label).collect())
    }

    /// The cells of one label, or all of them.
    pub fn volume(&self, label: Option<i64>) -> Result<Volume> {
        match &*self.0 {
            (Stack::Cells(volume), _) => Ok(volume.clone()),
            (Stack::Labels(labels), steps) => match label.and_then(|label| labels.get(label)) {
                Some(part) => steps.apply(part.volume()),
                None => labels.union(
                    labels
                        .iter()
                        .filter(|_| label.is_none())
                        .map(|(_, part)| steps.apply(part.volume())),
                ),
            },
        }
    }

    /// Each part with the number of cells that it is likely to have.
    fn waiting(
        &self,
        by_region: bool,
    ) -> impl Iterator<Item = Result<(Waiting, u64)>> + Send + use<> {
        let labels =
            self.labels().map_or(vec![None], |labels| labels.into_iter().map(Some).collect());
        let chosen = self.clone();
        labels.into_iter().flat_map(move |label| -> Box<dyn Iterator<Item = _> + Send> {
            if !by_region {
                let Stack::Labels(labels) = &chosen.0.0 else {
                    return Box::new([Ok((Waiting::Label(None), 0))].into_iter());
                };
                let cells =
                    label.and_then(|label| labels.get(label)).map_or(0, |part| part.cells());
                return Box::new([Ok((Waiting::Label(label), cells))].into_iter());
            }
            match chosen.volume(label).and_then(|volume| volume.regions()).map(Arc::new) {
                Ok(regions) => Box::new((0..regions.len()).map(move |index| {
                    Ok((
                        Waiting::Region(label, Arc::clone(&regions), index),
                        regions.get(index).cells(),
                    ))
                })),
                Err(error) => Box::new([Err(error)].into_iter()),
            }
        })
    }

    /// What `solve` gives for each part of at least `min_cells`, in order. The parts are the labels
    /// if those were kept, and else the whole; or, `by_region`, the regions of those. They are
    /// solved a wave at a time on the current rayon pool.
    pub fn solve_parts<T: Send, F: Fn(PartName, &Volume) -> Result<T> + Send + Sync>(
        &self,
        by_region: bool,
        min_cells: u64,
        solve: F,
    ) -> impl Iterator<Item = Result<(PartName, T)>> + Send + use<T, F> {
        let (chosen, mut waiting) = (self.clone(), self.waiting(by_region));
        let answer = move |part: Result<Waiting>| {
            let (label, region, volume) = match part? {
                Waiting::Label(label) => (label, None, chosen.volume(label)?),
                Waiting::Region(label, regions, index) => {
                    (label, Some(index as u64 + 1), regions.get(index).volume())
                }
            };
            let name = PartName { label, region, cells: volume.count_set() };
            (name.cells >= min_cells).then(|| Ok((name, solve(name, &volume)?))).transpose()
        };
        let wave = move || {
            let threads = rayon::current_num_threads();
            let (mut parts, mut cells) = (Vec::new(), 0);
            while parts.len() < WAVE_PARTS * threads && cells < WAVE_CELLS * threads as u64 {
                match waiting.next() {
                    Some(Ok((Waiting::Region(..), size))) if size < min_cells => {}
                    Some(part) => {
                        cells += part.as_ref().map_or(0, |part| part.1);
                        parts.push(part.map(|part| part.0));
                    }
                    None => break,
                }
            }
            (!parts.is_empty()).then(|| map_each(parts, &answer))
        };
        std::iter::from_fn(wave).flatten().filter_map(Result::transpose)
    }
}
