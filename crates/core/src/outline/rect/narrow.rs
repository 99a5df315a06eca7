//! Narrows a family to the rectangles that the edges leave room for.
//!
//! Every rectangle of a family holds its core. So an edge within the core's rows limits the left or
//! right side, and one within its columns limits the top or bottom. A smaller outer box then needs a
//! larger core to reach the wanted area, and so on by turns. Every limit is eased by as much as the
//! turn, a capsule's slack and rounding can move an edge, so no rectangle on the ground is lost.

use super::family::{Demand, Family, Span};
use super::piece::Piece;
use super::relax;
use crate::outline::Point;
use crate::outline::ground::Ground;
use crate::outline::simplex::Program;
use crate::outline::vector::{Frame, greater, lesser};

/// A capsule is opened if its slack is more than this share of the family's greatest doubt.
const DETAIL: f64 = 0.125;
/// Narrowing goes on while a round leaves less than this share of the doubt in the long sides.
const PROGRESS: f64 = 0.8;
/// A linear program is tried on a family whose bound is within this factor of the score to beat.
const RELAXED: f64 = 1.6;

/// What became of a family.
pub(super) enum Narrowed {
    /// No rectangle is left, or else those that are left are in `Narrower::parts`.
    Gone,
    /// Some may be left. If it is known, this box in its frame is on the ground and free of edges.
    Open(Option<[Point; 2]>),
}

/// The working memory for narrowing.
#[derive(Default)]
pub(super) struct Narrower {
    pieces: Vec<Piece>,
    /// Each rectangle ends before `low` or starts after `high` of each of these, along x.
    walls: Vec<Span>,
    stretches: Vec<Span>,
    program: Program,
    /// How far the turn and rounding can move a point along each axis.
    blur: Point,
    most_slack: f64,
    /// The families that walls have cut the last one into.
    pub(super) parts: Vec<Family>,
    /// The capsules that were looked at.
    pub(super) looks: usize,
}

impl Narrower {
    pub(super) fn narrow(
        &mut self,
        ground: &Ground,
        demand: &Demand,
        family: &mut Family,
    ) -> Narrowed {
        self.rounds(ground, demand, family).map_or(Narrowed::Gone, Narrowed::Open)
    }

    fn rounds(
        &mut self,
        ground: &Ground,
        demand: &Demand,
        family: &mut Family,
    ) -> Option<Option<[Point; 2]>> {
        family.meet(demand)?;
        family.recentre();
        let mut least = family.meet(demand)?;
        self.gather(ground, family, DETAIL * family.doubt());
        loop {
            let doubt = family.outer[1].len() - family.core[1].len();
            let rows = family.core[1].widened(-self.blur[1] - self.most_slack);
            self.walls.clear();
            self.limit::<0>(family, least[0])?;
            let beside = if family.is_on_ground {
                None
            } else {
                Some(self.find_outside(ground, family, least[0]))
            };
            self.cut_at_walls(family, least[0])?;
            least = family.meet(demand)?;
            family.is_on_ground |= beside == Some(false);
            let cols = family.outer[0].widened(-2.0 * (self.blur[0] + self.most_slack));
            if family.core[0].len() > 2.0 * self.blur[0] {
                self.limit::<1>(family, least[1])?;
                least = family.meet(demand)?;
            }
            if family.outer[1].len() - family.core[1].len() >= PROGRESS * doubt {
                if family.bound < RELAXED * demand.score && demand.goal.target.is_none() {
                    let grain = ground.tree.grain;
                    let most = relax::most_area(
                        family,
                        demand,
                        &self.pieces,
                        self.blur,
                        grain,
                        &mut self.program,
                    );
                    family.bound = lesser(family.bound, most);
                    self.looks += 32 + self.pieces.len();
                    (family.bound > demand.score).then_some(())?;
                }
                self.keep_near(family);
                let is_free = family.is_on_ground && rows.len() > 0.0 && cols.len() > 0.0;
                return Some(is_free.then_some([[cols.low, rows.low], [cols.high, rows.high]]));
            }
        }
    }

    /// Fills `pieces` with the capsules that reach into the outer box.
    fn gather(&mut self, ground: &Ground, family: &Family, detail: f64) {
        let (turn, growth) = (family.turn, family.turn.growth());
        let reach = family.outer.map(Span::reach);
        let beyond = greater(reach[0], reach[1]) * (growth - 1.0);
        self.blur = turn.moves(reach.map(|reach| reach + beyond)).map(|by| by + ground.tree.grain);
        let [cols, rows] = [0, 1].map(|axis| family.outer[axis].widened(self.blur[axis]));
        self.pieces.clear();
        self.most_slack = 0.0;
        let from = family.near.as_deref().unwrap_or(&ground.summary);
        ground.tree.descend(from, &mut |id, capsule| {
            self.looks += 1;
            let piece = Piece::new(id, capsule, &family.frame, growth);
            if !piece.reaches(cols, rows) {
                return false;
            }
            if capsule.slack <= detail {
                self.pieces.push(piece);
                self.most_slack = greater(self.most_slack, piece.slack);
            }
            capsule.slack > detail
        });
    }

    fn keep_near(&self, family: &mut Family) {
        if family.near.as_ref().is_none_or(|near| near.len() != self.pieces.len()) {
            family.near = Some(self.pieces.iter().map(|piece| piece.id).collect());
        }
    }

    /// Limits the two sides along `AXIS` by the edges that the core's span of the other axis meets.
    /// Along x, an edge that a rectangle could pass on either side becomes a wall.
    fn limit<const AXIS: usize>(&mut self, family: &mut Family, least: f64) -> Option<()> {
        let (mut outer, core) = (family.outer[AXIS], family.core[AXIS]);
        let band = family.core[1 - AXIS].widened(-self.blur[1 - AXIS]);
        for piece in &self.pieces {
            let (band, blur) = (band.widened(-piece.slack), self.blur[AXIS] + piece.slack);
            let Some(Span { low, high }) = piece.stretch(AXIS, band) else { continue };
            // A rectangle holds none of a stretch within its core. Of one that only crosses its rows
            // somewhere, it cannot hold all.
            let is_in_core = band.len() >= 0.0 && least > 2.0 * blur;
            let wall = if is_in_core { Span { low, high } } else { Span { low: high, high: low } };
            let wall = wall.widened(-blur);
            match (wall.low >= core.high, wall.high <= core.low) {
                (true, true) if AXIS == 0 => self.walls.push(wall),
                (true, true) => {}
                (true, false) => outer.high = lesser(outer.high, wall.low),
                (false, true) => outer.low = greater(outer.low, wall.high),
                (false, false) => return None,
            }
        }
        self.looks += self.pieces.len() / 4;
        family.outer[AXIS] = outer;
        Some(())
    }

    /// Adds a wall for each long stretch of x that is beside the ground, at every level that a line
    /// along the middle of a rectangle may have. Says if a rectangle may still be beside the ground.
    fn find_outside(&mut self, ground: &Ground, family: &Family, least: f64) -> bool {
        let (core, blur) = (family.core[1], self.blur);
        let has_core = core.len() > 2.0 * blur[1];
        let spread = if has_core { 0.0 } else { greater(-core.len() / 2.0, 0.0) + blur[1] };
        let band =
            Span { low: core.middle(), high: core.middle() }.widened(spread + ground.tree.grain);
        self.stretches.clear();
        self.stretches.extend(self.pieces.iter().filter_map(|piece| {
            Some(piece.stretch(0, band.widened(piece.slack))?.widened(piece.slack))
        }));
        self.stretches.sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let outer = family.outer[0];
        let (mut start, mut unsure_from, mut is_unsure) = (outer.low, outer.low, false);
        for stretch in self.stretches.iter().chain(&[Span { low: outer.high, high: outer.high }]) {
            let gap = Span { low: start, high: lesser(stretch.low, outer.high) };
            let gap = gap.widened(-ground.tree.grain);
            if gap.len() > least / 4.0 {
                self.looks += 8;
                if !ground.contains(family.frame.outward([gap.middle(), band.middle()])) {
                    // The family's capsules may lack edges that none of its rectangles comes near.
                    let is_wall = is_free(ground, &family.frame, gap, band);
                    self.walls.extend(is_wall.then(|| gap.widened(-blur[0])));
                    is_unsure |= !is_wall || gap.len() <= 2.0 * blur[0];
                }
                is_unsure |= gap.low - unsure_from > least - 2.0 * blur[0];
                unsure_from = gap.high;
            }
            start = greater(start, stretch.high);
        }
        is_unsure || outer.high - unsure_from > least - 2.0 * blur[0]
    }

    /// Narrows the family to the one stretch of x that the walls leave. If they leave several, each
    /// becomes a part.
    fn cut_at_walls(&mut self, family: &mut Family, least: f64) -> Option<()> {
        if self.walls.is_empty() {
            return Some(());
        }
        self.walls.sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let (outer, core) = (family.outer[0], family.core[0]);
        self.walls.push(Span { low: outer.high, high: f64::INFINITY });
        // Rectangles that end after `passed` start after `start`.
        let (mut start, mut passed) = (outer.low, core.high);
        for wall in &self.walls {
            if wall.high <= start {
                continue;
            }
            let end = lesser(wall.low, outer.high);
            if end - start >= least && end >= passed && start <= core.low {
                // Reversed walls leave stretches that overlap, which are not worth parting.
                match self.parts.last_mut().map(|part| &mut part.outer[0]) {
                    Some(last) if last.high - start > least / 4.0 => last.high = end,
                    _ => {
                        let mut part = family.clone();
                        (part.outer[0], part.core[0].high) =
                            (Span { low: start, high: end }, passed);
                        self.parts.push(part);
                    }
                }
            }
            if wall.low >= outer.high {
                break;
            }
            (start, passed) = (wall.high, greater(passed, wall.low));
        }
        if self.parts.len() > 1 {
            self.keep_near(family);
            self.parts.iter_mut().for_each(|part| part.near.clone_from(&family.near));
        }
        (self.parts.len() == 1).then(|| *family = self.parts.remove(0))
    }
}

/// Whether no edge reaches into a box.
fn is_free(ground: &Ground, frame: &Frame, cols: Span, rows: Span) -> bool {
    let mut is_free = true;
    ground.tree.descend(&ground.summary, &mut |id, capsule| {
        let is_near = is_free && Piece::new(id, capsule, frame, 1.0).reaches(cols, rows);
        is_free &= !is_near || capsule.slack > 0.0;
        is_near && is_free
    });
    is_free
}
