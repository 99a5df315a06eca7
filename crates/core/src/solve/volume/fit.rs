//! Where a box of a given size fits.

use std::collections::VecDeque;
use std::iter::from_fn;
use std::ops::Range;

use super::cover;
use super::plane::Plane;
use super::sums::WindowSums;
use super::{Cuboid, Volume};
use crate::solve::fit::Share;
use crate::support::random::distinct_below;
use crate::{Error, Result};

/// A place where the window fits. Places come by front, then top, then left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// The window there.
    pub window: Cuboid,
    /// The number of its cells that are set.
    pub set: u64,
}

/// The window, and which of its places count. By default all do where it is wholly set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    pub(super) size: [usize; 3],
    pub(super) stride: [usize; 3],
    pub(super) share: Share,
    pub(super) packs: bool,
}

fn positive(what: &str, sides: [usize; 3]) -> Result<[usize; 3]> {
    if sides.contains(&0) {
        let [depth, height, width] = sides;
        return Err(Error::usage(format!(
            "a {what} is at least 1x1x1, not {depth}x{height}x{width}"
        )));
    }
    Ok(sides)
}

impl Query {
    /// A window of this depth, height and width. Fails if any is 0.
    pub fn new(size: [usize; 3]) -> Result<Self> {
        Ok(Self {
            size: positive("window", size)?,
            stride: [1; 3],
            share: Share::WHOLE,
            packs: false,
        })
    }

    /// Only fronts, tops and lefts that are multiples of these. Fails if any is 0.
    pub fn stride(self, stride: [usize; 3]) -> Result<Self> {
        Ok(Self { stride: positive("stride", stride)?, ..self })
    }

    /// Places where at least this much of the window is set. The window stays inside the volume.
    pub fn share(self, share: Share) -> Self {
        Self { share, ..self }
    }

    /// Whether each place is left out that overlaps one taken before it.
    pub fn pack(self, packs: bool) -> Self {
        Self { packs, ..self }
    }

    /// The window's cells. One too large for that is larger than any volume, and has no place.
    pub(super) fn cells(self) -> u64 {
        self.size.iter().fold(1, |cells, &side| cells.saturating_mul(side as u64))
    }
}

/// The places that have one front.
struct Layer {
    front: usize,
    corners: Plane,
    set: SetCells,
}

/// How many cells of a layer's windows are set.
enum SetCells {
    All,
    /// The number for each of these tops and lefts.
    Summed(Vec<u64>, [Range<usize>; 2]),
    ToCount(Volume),
}

impl Layer {
    fn places(self, query: Query) -> impl Iterator<Item = Placement> {
        let mut from = (0, 0);
        from_fn(move || {
            let (top, left) = self.corners.next_set(from)?;
            from = (top, left + 1);
            let [depth, height, width] = query.size;
            let set = match &self.set {
                SetCells::All => query.cells(),
                SetCells::Summed(sums, [tops, lefts]) => {
                    sums[(top - tops.start) * lefts.len() + left - lefts.start]
                }
                SetCells::ToCount(volume) => (self.front..self.front + depth)
                    .filter_map(|slice| volume.plane(slice))
                    .map(|plane| plane.count_in(top..top + height, left..left + width))
                    .sum(),
            };
            Some(Placement { window: Cuboid::new(query.size, [self.front, top, left]), set })
        })
    }

    /// Keeps the places that overlap none of `taken`, and adds them to it.
    fn pack(&mut self, [depth, height, width]: [usize; 3], taken: &mut VecDeque<[usize; 3]>) {
        while taken.pop_front_if(|place| place[0] + depth <= self.front).is_some() {}
        let rule_out = |corners: &mut Plane, top: usize, left: usize| {
            let around = |start: usize, side: usize| (start + 1).saturating_sub(side)..start + side;
            corners.paint(around(top, height), around(left, width), false);
        };
        taken.iter().for_each(|&[_, top, left]| rule_out(&mut self.corners, top, left));
        let (earlier, mut from) = (taken.len(), (0, 0));
        while let Some((top, left)) = self.corners.next_set(from) {
            rule_out(&mut self.corners, top, left);
            taken.push_back([self.front, top, left]);
            from = (top, left);
        }
        for &[_, top, left] in taken.range(earlier..) {
            self.corners.paint(top..top + 1, left..left + 1, true);
        }
    }
}

#[derive(Clone)]
enum Method {
    /// The corners of the windows that are wholly set.
    Eroded(Volume),
    Summed(WindowSums),
    Covering,
}

/// The places of a window in one volume, in memory that does not grow with their number.
#[derive(Clone)]
pub struct Finder {
    query: Query,
    method: Method,
    volume: Volume,
}

impl Finder {
    /// Looks in a volume, on the current rayon pool. A window larger than it has no place.
    pub fn new(volume: &Volume, query: Query) -> Result<Self> {
        let needed = query.share.of(query.cells());
        let method = if needed == query.cells() {
            Method::Eroded(volume.corners_of(query.size))
        } else {
            Method::Summed(WindowSums::new(volume, query.size, needed == 0)?)
        };
        Ok(Self { query, method, volume: volume.clone() })
    }

    /// Windows of this size, inside the volume, that between them hold every set cell. They are laid
    /// slab by slab from the front. Fails if the window is larger than the volume.
    pub fn covering(volume: &Volume, size: [usize; 3]) -> Result<Self> {
        let [depth, height, width] = size;
        if size.iter().zip(volume.shape).any(|(&side, room)| side > room) {
            return Err(Error::usage(format!(
                "--cover: a window of {depth}x{height}x{width} is larger than the volume of {volume}"
            )));
        }
        Ok(Self { query: Query::new(size)?, method: Method::Covering, volume: volume.clone() })
    }

    fn layer(&mut self, front: usize) -> Layer {
        let (corners, set) = match &mut self.method {
            Method::Covering => unreachable!("its layers are not found by their fronts"),
            Method::Eroded(corners) => {
                (corners.plane(front).cloned().unwrap_or_default(), SetCells::All)
            }
            Method::Summed(window) => {
                let needed = self.query.share.of(self.query.cells());
                let (sums, [_, tops, lefts]) = (window.at(front), window.corners.clone());
                let mut corners = Plane::blank(tops.clone(), lefts.clone());
                for (top, sums) in tops.clone().zip(sums.chunks(lefts.len())) {
                    let mut left = lefts.start;
                    for alike in sums.chunk_by(|&sum, &next| (sum >= needed) == (next >= needed)) {
                        corners.paint(top..top + 1, left..left + alike.len(), alike[0] >= needed);
                        left += alike.len();
                    }
                }
                (corners, SetCells::Summed(sums, [tops, lefts]))
            }
        };
        let [_, down, across] = self.query.stride;
        Layer { front, corners: corners.on_lattice(down, across), set }
    }

    fn layers(&self) -> Box<dyn Iterator<Item = Layer> + Send> {
        let fronts = match &self.method {
            Method::Covering => {
                let (volume, slabs) =
                    (self.volume.clone(), cover::slabs(self.volume.clone(), self.query.size));
                return Box::new(slabs.map_while(move |(front, corners)| {
                    let set = SetCells::ToCount(volume.clone());
                    (!volume.stopped()).then_some(Layer { front, corners, set })
                }));
            }
            Method::Eroded(corners) => corners.front..corners.front + corners.planes.len(),
            Method::Summed(window) => window.corners[0].clone(),
        };
        let (mut finder, mut taken) = (self.clone(), VecDeque::new());
        let step = self.query.stride[0];
        let fronts = (fronts.start.next_multiple_of(step)..fronts.end).step_by(step);
        Box::new(fronts.map_while(move |front| {
            let mut layer = finder.layer(front);
            if finder.query.packs && !layer.corners.is_blank() {
                layer.pack(finder.query.size, &mut taken);
            }
            (!finder.volume.stopped()).then_some(layer)
        }))
    }

    /// The number of places.
    pub fn count(&self) -> u64 {
        self.layers().map(|layer| layer.corners.count()).sum()
    }

    /// Every place in order.
    pub fn places(&self) -> impl Iterator<Item = Placement> + use<> {
        let query = self.query;
        self.layers().flat_map(move |layer| layer.places(query))
    }

    /// `count` different places in order, or all if there are fewer. Every choice is equally
    /// likely, and one seed gives one choice.
    pub fn sample(&self, count: u64, seed: u64) -> impl Iterator<Item = Placement> + use<> {
        let (total, query) = (self.count(), self.query);
        // Drawing the smaller side keeps repeats rare.
        let count = count.min(total);
        let are_chosen = count <= total - count;
        let mut ranks =
            VecDeque::from(distinct_below(total, count.min(total - count) as usize, seed));
        let mut next = 0;
        self.layers().flat_map(move |layer| {
            let first = next;
            next += layer.corners.count();
            let own: Vec<_> = from_fn(|| ranks.pop_front_if(|rank| *rank < next)).collect();
            // Past the last chosen place, the rest of the layer need not be listed.
            let end = if are_chosen { own.last().map_or(first, |last| last + 1) } else { next };
            let mut own = own.into_iter().peekable();
            let places = (first..end).zip(layer.places(query));
            places.filter_map(move |(rank, place)| {
                (own.next_if_eq(&rank).is_some() == are_chosen).then_some(place)
            })
        })
    }
}
