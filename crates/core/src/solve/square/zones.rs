//! Answers one after another, searching again only where the last ones were taken.
//!
//! The caller deals all possible answers into *zones*, by position. For each zone this remembers
//! its best answer, or a bound on it. Taking an answer only clears cells, so nothing improves: a
//! zone's best stays its best unless it was hit, and then its size is still a bound. A zone is
//! searched only once its bound could beat the best that is known.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;

use crate::grid::{Area, Grid};

/// Every rank looks through all zones, which should take less time than searching one.
pub(crate) const MOST_ZONES: usize = 2048;

/// A grid cut into zones of so many rows and packed bytes, numbered in row-major order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    pub(crate) rows: usize,
    pub(crate) bytes: usize,
    grid_rows: usize,
    grid_bytes: usize,
    across: usize,
}

impl Cut {
    pub(crate) fn new(grid: &Grid<'_>, rows: usize, bytes: usize) -> Self {
        let (grid_rows, grid_bytes) = (grid.rows(), grid.row_bytes());
        Self { rows, bytes, grid_rows, grid_bytes, across: grid_bytes.div_ceil(bytes) }
    }

    /// Zones of this size, doubled either way until there are few enough.
    pub(crate) fn of_at_least(grid: &Grid<'_>, mut rows: usize, mut bytes: usize) -> Self {
        loop {
            let cut = Self::new(grid, rows, bytes);
            if cut.count() <= MOST_ZONES {
                return cut;
            }
            if cut.across > grid.rows().div_ceil(rows) { bytes *= 2 } else { rows *= 2 }
        }
    }

    pub(crate) fn count(self) -> usize {
        self.across * self.grid_rows.div_ceil(self.rows)
    }

    /// Whether each zone has whole rows.
    pub(crate) fn is_striped(self) -> bool {
        self.across == 1
    }

    /// The rows and packed bytes of a zone.
    pub(crate) fn tile(self, zone: usize) -> (Range<usize>, Range<usize>) {
        let (top, first) = (zone / self.across * self.rows, zone % self.across * self.bytes);
        (top..self.grid_rows.min(top + self.rows), first..self.grid_bytes.min(first + self.bytes))
    }
}

/// A shape whose cells are all set.
pub(crate) trait Answer: Clone + Send {
    /// The larger is the better answer.
    fn size(&self) -> u64;

    /// Of equally large answers, the one for which this is less is the better.
    fn top(&self) -> usize;

    /// Greater for the better answer.
    fn order(&self) -> impl Ord + use<Self>;
}

impl Answer for Area {
    fn size(&self) -> u64 {
        self.cells()
    }

    fn top(&self) -> usize {
        self.rows.start
    }

    fn order(&self) -> impl Ord + use<> {
        self.rank()
    }
}

/// What is known of a zone.
#[derive(Clone, Debug)]
pub(crate) enum Known<A = Area> {
    /// Nothing in the zone is a better answer than this one, which may lie beside it.
    Best(A),
    /// No answer in the zone has a greater size.
    AtMost(u64),
}

impl Known {
    /// The outcome of a search for the best answer with a number of cells in `wanted`.
    pub(crate) fn from_search(found: Option<Area>, wanted: &RangeInclusive<u64>) -> Self {
        found.map_or(Self::AtMost(wanted.start() - 1), Self::Best)
    }
}

pub(crate) trait ZoneSearch<A = Area>: Sync {
    /// Looks for the zone's best answer. Its size is at most `wanted.end()`, and it may be given
    /// up on if that is under `wanted.start()`, which is at least 1.
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known<A>;

    /// No answer in the zone has a lesser [`Answer::top`], which may settle a tie without a
    /// search. It must not fall from one zone to the next.
    fn first_top(&self, _zone: usize) -> usize {
        0
    }

    /// Whether searches may have been cut short, so that their results mean nothing.
    fn halted(&self) -> bool;
}

pub(crate) struct Zones<A = Area> {
    cut: Cut,
    known: Vec<Known<A>>,
}

impl<A: Answer> Zones<A> {
    pub(crate) fn new(cut: Cut, most: u64) -> Self {
        Self { cut, known: vec![Known::AtMost(most); cut.count()] }
    }

    pub(crate) fn cut(&self) -> Cut {
        self.cut
    }

    /// Starts again with `finer` if that has `ratio` times the zones, and tells whether it has.
    /// No answer that is left may be larger than `most`.
    pub(crate) fn refine(&mut self, finer: Cut, ratio: usize, most: u64) -> bool {
        let is_due = finer.count() >= ratio * self.cut.count();
        if is_due {
            *self = Self::new(finer, most);
        }
        is_due
    }

    /// Notes that cells have been cleared, which `is_hit` must tell of each answer that lost any.
    pub(crate) fn forget(&mut self, is_hit: impl Fn(&A) -> bool) {
        for known in &mut self.known {
            if let Known::Best(best) = known
                && is_hit(best)
            {
                *known = Known::AtMost(best.size());
            }
        }
    }

    /// The best answer of all, unless there is none or the search has halted.
    pub(crate) fn best(&mut self, finder: &impl ZoneSearch<A>) -> Option<A> {
        let mut leader = self.leader();
        let bounds = self.known.iter().enumerate().filter_map(|(zone, known)| match *known {
            Known::AtMost(most) if might_win(zone, most, leader.as_ref(), finder) => {
                Some((most, Reverse(zone)))
            }
            _ => None,
        });
        let mut open: BinaryHeap<_> = bounds.collect();
        let mut searched = 0;
        while !finder.halted() {
            // Mostly one or two searches settle it, and each raises the bar for the next. Where
            // they do not, batches grow until they keep all threads busy.
            let batch: Vec<_> = std::iter::from_fn(|| open.pop())
                .take_while(|&(most, Reverse(zone))| might_win(zone, most, leader.as_ref(), finder))
                .take((searched / 2).max(1))
                .collect();
            if batch.is_empty() {
                return leader;
            }
            searched += batch.len();
            // Asking for just enough to win would leave a bound that the next rank must search
            // under again. Asking for much less costs more, as small answers are many.
            let least = leader.as_ref().map_or(1, |leader| leader.size() - leader.size() / 4);
            let search =
                |&(most, Reverse(zone)): &(u64, Reverse<usize>)| finder.search(zone, least..=most);
            let results: Vec<_> = match &batch[..] {
                [only] => vec![search(only)],
                many => many.par_iter().map(search).collect(),
            };
            for ((_, Reverse(zone)), known) in batch.into_iter().zip(results) {
                if let Known::Best(best) = &known {
                    leader = leader.into_iter().chain([best.clone()]).max_by_key(A::order);
                }
                self.known[zone] = known;
            }
        }
        None
    }

    fn leader(&self) -> Option<A> {
        let mut leader: Option<&A> = None;
        let mut size = 0;
        for known in &self.known {
            if let Known::Best(best) = known
                && best.size() >= size
                && leader.is_none_or(|leader| best.order() > leader.order())
            {
                (leader, size) = (Some(best), best.size());
            }
        }
        leader.cloned()
    }
}

/// Whether a zone with answers of a size up to `most` might beat `leader`. If not, no later zone
/// with that bound might.
fn might_win<A: Answer>(
    zone: usize,
    most: u64,
    leader: Option<&A>,
    finder: &impl ZoneSearch<A>,
) -> bool {
    match leader {
        Some(leader) if most == leader.size() => finder.first_top(zone) <= leader.top(),
        _ => most > leader.map_or(0, A::size),
    }
}
