//! First estimates of the effort that a move takes to prove and to refute. They steer the search,
//! and cannot change whether it finds a win.
//!
//! A move gets a score, and every 8 points of it halve the effort of its own side. The numbers are
//! estimates, of which only a few were varied on positions from real renju games.

use super::board::Tally;
use super::state::{Node, Search, Try};
use super::table::Effort;
use crate::solve::forced::spot::Spot;

/// The points for each four, open three, closed three and open two: those that an attack makes,
/// that the block of its four makes, that a defence makes, and that a defence takes away.
const ATTACK_MAKES: [i32; 4] = [8, 12, 6, 5];
const BLOCK_MAKES: [i32; 4] = [-16, -3, -1, 0];
const DEFENCE_MAKES: [i32; 4] = [4, 6, 3, 1];
const DEFENCE_TAKES: [i32; 4] = [3, 4, 2, 1];
/// The points for an attack in line with the last one, and for one that has won elsewhere.
const FOLLOWS_ON: i32 = 6;
const HAS_WON: i32 = 8;
/// The points for a four of the defender that does not touch the threat.
const ONLY_DELAYS: i32 = -4;

impl Search<'_> {
    #[inline(always)]
    pub(super) fn guess_attack(&self, node: Node, next: Try) -> Effort {
        let mut score = points(self.board.tally(next.stone, self.attacker), ATTACK_MAKES);
        if next.block != Spot::NONE {
            score += points(self.board.tally(next.block, self.defender()), BLOCK_MAKES);
        }
        score +=
            FOLLOWS_ON * i32::from(node.last != Spot::NONE && are_in_line(next.stone, node.last));
        score += HAS_WON * i32::from(self.has_won.contains(next.stone));
        // Later moves count as harder to prove, which favours short wins.
        let made = i32::from(self.depth - node.left);
        Effort { proof: power(64 - score + made), disproof: power(24 + score / 2), length: 0 }
    }

    #[inline(always)]
    pub(super) fn guess_defence(&self, node: Node, next: Try) -> Effort {
        let makes = self.board.tally(next.stone, self.defender());
        let takes = self.board.tally(next.stone, self.attacker);
        let mut score = points(makes, DEFENCE_MAKES) + points(takes, DEFENCE_TAKES);
        score += ONLY_DELAYS * i32::from(makes.fours > 0 && takes.fours == 0);
        let made = i32::from(self.depth - node.left);
        Effort { proof: power(28 + score / 2 + made), disproof: power(56 - score), length: 0 }
    }
}

#[inline(always)]
fn points(tally: Tally, [four, open_three, closed_three, open_two]: [i32; 4]) -> i32 {
    tally.fours * four
        + tally.open_threes * open_three
        + tally.closed_threes * closed_three
        + tally.open_twos * open_two
}

/// Whether some span holds both.
#[inline(always)]
fn are_in_line(one: Spot, other: Spot) -> bool {
    let ((row, col), (other_row, other_col)) = (one.point(), other.point());
    let (down, across) = (row.abs_diff(other_row), col.abs_diff(other_col));
    (down.max(across) <= 4) & ((down == 0) | (across == 0) | (down == across))
}

/// About 2 to the power of so many eighths, and at least 1.
#[inline(always)]
fn power(eighths: i32) -> u32 {
    let eighths = eighths.clamp(0, 127) as u32;
    (8 + eighths % 8) << (eighths / 8) >> 3
}
