//! A stretch of heights at which no rectangle of a block of bottom rows can win.

use crate::solve::rect::goal::Goal;

/// No leap starts below this height. On a rough wall, the rows next to the bottom narrow a lane most.
const FIRST_LEAP_HEIGHT: usize = 3;

/// If no lane is wider than `most_width` where the leap starts, none can win below `to_height`.
#[derive(Clone, Copy)]
pub(super) struct Leap {
    /// 0 if the lanes end there, and negative if they must be looked at one by one.
    pub(super) most_width: i32,
    pub(super) to_height: u32,
}

impl Leap {
    /// The leap from `height`, unless a lane as wide as `widest` might win there. Rectangles up to
    /// `losing_area` lose.
    #[inline(always)]
    pub(super) fn new(height: usize, widest: i32, losing_area: u64, goal: &Goal) -> Option<Self> {
        let leap_for = |most_width: i32| {
            let for_area = losing_area.checked_div(most_width as u64).map_or(u64::MAX, |it| it + 1);
            let winning_height = for_area.max(goal.least_height(most_width as usize) as u64);
            let furthest = if height < FIRST_LEAP_HEIGHT && most_width > 0 {
                height as u64 + 1
            } else {
                u32::MAX.into()
            };
            let to_height = winning_height.min(furthest) as u32;
            (winning_height > height as u64).then_some(Self { most_width, to_height })
        };
        // A slanting wall rounds another way in each block, so a leap allows for one more cell.
        leap_for(widest + i32::from(widest > 0)).or_else(|| leap_for(widest))
    }

    /// The step of one row from a height at which some lane might win.
    pub(super) fn that_never_holds(height: usize) -> Self {
        Self { most_width: -1, to_height: height as u32 + 1 }
    }
}
