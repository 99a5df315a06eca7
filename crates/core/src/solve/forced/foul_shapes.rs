//! Whether the block of a chain's four could be a foul, given the blocks of other chains.

use super::chains::{Chains, FourChain};
use super::spot::{SpotSet, spots_along};
use crate::game::{Colour, Rule};
use crate::solve::referee::DIRECTIONS;
use crate::solve::referee::lines::{LineWords, set_bits};

/// No shape reaches further than this from one of its stones.
const REACH: usize = 5;

/// A part of a foul: the points of a line that hold stones, and how many points it covers. The
/// others are empty. That much is necessary for a foul, and is not enough for one.
type FoulShape = (u32, usize);

const THREES: &[FoulShape] = &[(0b00_1110, 6), (0b01_0110, 6), (0b01_1010, 6), (0b01_1100, 6)];
const FOURS: &[FoulShape] =
    &[(0b0_1111, 5), (0b1_0111, 5), (0b1_1011, 5), (0b1_1101, 5), (0b1_1110, 5)];
const OVERLINES: &[FoulShape] = &[(0b11_1111, 6)];

/// One line through the block, which is bit [`REACH`] of each mask.
#[derive(Default)]
struct Surroundings {
    /// The points that hold a stone of the defender once the chain is played, or that may.
    stones: u32,
    /// The points that the chain leaves empty.
    empty: u32,
}

impl Surroundings {
    /// The stones of each of these shapes that could lie over the block.
    fn matches(&self, shapes: &[FoulShape]) -> impl Iterator<Item = u32> {
        shapes.iter().flat_map(move |&(stones, length)| {
            set_bits(stones.into()).filter_map(move |block| {
                let covered = ((1 << length) - 1) << (REACH - block);
                let stones = stones << (REACH - block);
                (stones & !self.stones == 0 && covered & !stones & !self.empty == 0)
                    .then_some(stones)
            })
        })
    }
}

/// The points of every shape that could take part in a foul at the chain's gap, if any could. Also
/// returns how many chains it compared.
pub(super) fn foul_points(
    chains: &Chains,
    chain: &FourChain,
    board: &LineWords,
    defender: Colour,
    rule: Rule,
) -> (Option<SpotSet>, usize) {
    let mut steps = 0;
    let mut may_block = |spot| {
        chains.with_gap(spot).any(|other| {
            steps += 1;
            let is_earlier = !other.added.holds(chain.stone) && !other.added.holds(chain.gap);
            is_earlier && other.added.agrees_with(&chain.added)
        })
    };
    let lines = DIRECTIONS.map(|direction| {
        let mut line = Surroundings::default();
        for (bit, spot) in spots_along(chain.gap.point(), direction, REACH, board.size()) {
            let stone = board.stone(spot.point());
            let is_empty = stone.is_none() && !chain.added.holds(spot);
            let is_stone = stone == Some(defender) || chain.added.blocks.contains(spot);
            line.stones |= u32::from(is_stone || (is_empty && may_block(spot))) << bit;
            line.empty |= u32::from(is_empty) << bit;
        }
        line
    });

    // By direction, the stones that may be part of a foul.
    let mut used = [0; 4];
    let mut note =
        |stones: [u32; 4]| used.iter_mut().zip(stones).for_each(|(used, more)| *used |= more);
    let stones_of =
        |shapes| lines.each_ref().map(|line| line.matches(shapes).fold(0, |all, more| all | more));
    let directions = |stones: [u32; 4]| stones.iter().filter(|&&stones| stones != 0).count();
    let threes = stones_of(THREES);
    if rule.bans_double_three(defender) && directions(threes) >= 2 {
        note(threes);
    }
    if rule.bans_double_four_and_overline(defender) {
        note(stones_of(OVERLINES));
        // Two fours in one line have more than four stones between them.
        let fours = stones_of(FOURS);
        if directions(fours) >= 2 || fours.iter().any(|stones| stones.count_ones() > 4) {
            note(fours);
        }
    }
    if used == [0; 4] {
        return (None, steps);
    }
    let mut points = SpotSet::default();
    for (direction, used) in DIRECTIONS.into_iter().zip(used) {
        let along = spots_along(chain.gap.point(), direction, REACH, board.size());
        along
            .filter(|&(bit, _)| bit != REACH && used >> bit & 1 == 1)
            .for_each(|(_, spot)| points.insert(spot));
    }
    (Some(points), steps)
}
