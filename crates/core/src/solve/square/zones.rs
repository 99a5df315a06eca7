//! Answers one after another, searching again only where the last ones were taken.
//!
//! The caller deals all possible answers into *zones*, by position. For each zone this remembers
//! its best answer, or a bound on it. Taking an answer only clears cells, so nothing improves: a
//! zone's best stays its best unless it was hit, and then its size is still a bound. A zone is
//! searched only once its bound could beat the best that is known.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::grid::Area;

/// Every rank looks through all zones, which should take less time than searching one.
pub(crate) const MOST_ZONES: usize = 2048;

/// What is known of a zone.
#[derive(Clone, Debug)]
pub(crate) enum Known {
    /// These cells are all set, and nothing in the zone is a better answer.
    Best(Area),
    /// No answer in the zone has more cells.
    AtMost(u64),
}

impl Known {
    /// The outcome of a search for the best answer with a number of cells in `wanted`.
    pub(crate) fn from_search(found: Option<Area>, wanted: &RangeInclusive<u64>) -> Self {
        found.map_or(Self::AtMost(wanted.start() - 1), Self::Best)
    }
}

pub(crate) trait ZoneSearch: Sync {
    /// Looks for the zone's best answer. It has at most `wanted.end()` cells, and may be given up
    /// on if it has fewer than `wanted.start()`, which is at least 1.
    fn search(&self, zone: usize, wanted: RangeInclusive<u64>) -> Known;

    /// No answer in the zone starts above this row, which may settle a tie without a search.
    fn first_top(&self, _zone: usize) -> usize {
        0
    }

    /// Whether searches may have been cut short, so that their results mean nothing.
    fn halted(&self) -> bool;
}

pub(crate) struct Zones(Vec<Known>);

impl Zones {
    pub fn new(count: usize, most_cells: u64) -> Self {
        Self(vec![Known::AtMost(most_cells); count])
    }

    /// Notes that these cells have been cleared.
    pub fn forget(&mut self, taken: &Area) {
        for known in &mut self.0 {
            if let Known::Best(best) = known
                && best.overlap(taken).is_some()
            {
                *known = Known::AtMost(best.cells());
            }
        }
    }

    /// The best answer of all, unless there is none or the search has halted.
    pub fn best(&mut self, finder: &impl ZoneSearch) -> Option<Area> {
        let mut searched = 0;
        while !finder.halted() {
            let leader = self.leader();
            let mut open = self.open(leader.as_ref(), finder);
            if open.is_empty() {
                return leader;
            }
            // Mostly one or two searches settle it, and each raises the bar for the next. Where
            // they do not, batches grow until they keep all threads busy.
            open.truncate((searched / 2).max(1));
            searched += open.len();
            // Asking for just enough to win would leave a bound that the next rank must search
            // under again. Asking for much less costs more, as small answers are many.
            let least = leader.map_or(1, |leader| leader.cells() - leader.cells() / 4);
            let search = |&(zone, most): &(usize, u64)| finder.search(zone, least..=most);
            let results: Vec<_> = match &open[..] {
                [only] => vec![search(only)],
                many => many.par_iter().map(search).collect(),
            };
            for ((zone, _), known) in open.into_iter().zip(results) {
                self.0[zone] = known;
            }
        }
        None
    }

    fn leader(&self) -> Option<Area> {
        let bests = self.0.iter().filter_map(|known| match known {
            Known::Best(best) => Some(best),
            Known::AtMost(_) => None,
        });
        bests.max_by_key(|best| best.rank()).cloned()
    }

    /// The zones that might beat `leader`, with their bounds, the most promising first.
    fn open(&self, leader: Option<&Area>, finder: &impl ZoneSearch) -> Vec<(usize, u64)> {
        let might_win = |zone: usize, most: u64| match leader {
            Some(leader) if most == leader.cells() => finder.first_top(zone) <= leader.rows.start,
            _ => most > leader.map_or(0, Area::cells),
        };
        let bounds = self.0.iter().enumerate().filter_map(|(zone, known)| match *known {
            Known::AtMost(most) if might_win(zone, most) => Some((zone, most)),
            _ => None,
        });
        let mut open: Vec<_> = bounds.collect();
        open.sort_by_key(|&(_, most)| Reverse(most));
        open
    }
}
