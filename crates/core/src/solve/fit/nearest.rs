//! The place nearest to a cell: tiers from the nearest outwards, until none can be nearer.

use std::sync::Mutex;

use super::Placement;
use super::plan::{Footprint, Plan};
use super::scan::{PlaceWord, TierScan};
use crate::solve::regions::Tier;

/// The square of twice the distance along one axis, from the centre of `cell` to that of a window.
fn squared_offset(start: usize, length: usize, cell: i128) -> u128 {
    let offset = (2 * start as i128 + length as i128).abs_diff(2 * cell + 1);
    offset.saturating_mul(offset)
}

/// The start of a window whose centre is on `cell` or half a cell before it, or else 0.
fn centred(length: usize, cell: i128) -> usize {
    (cell - length as i128 / 2).clamp(0, usize::MAX as i128) as usize
}

pub(super) fn nearest(plan: &Plan<'_>, row: i128, col: i128) -> Option<Placement> {
    let distance = |place: &Placement| {
        let down = squared_offset(place.top, place.height, row);
        down.saturating_add(squared_offset(place.left, place.width, col))
    };
    let rank =
        |place: &Placement| (distance(place), place.top, place.left, place.height, place.width);
    // No place with a top from `first` to `last` is nearer than this.
    let bound = |first: usize, last: usize| {
        let of = |&Footprint { height, width, .. }: &Footprint| {
            let across =
                squared_offset(centred(width, col).min(plan.grid.cols() - width), width, col);
            squared_offset(centred(height, row).clamp(first, last), height, row)
                .saturating_add(across)
        };
        plan.footprints.iter().map(of).min()
    };
    let tier_bound = |tier: &Tier| bound(tier.rows.start, tier.rows.end - 1);
    let mut tiers = plan.tiers_in_any_order();
    tiers.sort_by_key(tier_bound);

    let shared: Mutex<Option<Placement>> = Mutex::new(None);
    let lock = || shared.lock().expect("nothing panics under the lock");
    plan.for_each(&tiers, |_, tier| {
        let mut best = *lock();
        let rules_out =
            |best: Option<Placement>, bound| best.is_some_and(|best| Some(distance(&best)) < bound);
        if rules_out(best, tier_bound(tier)) {
            return;
        }
        let mut scan = TierScan::new(plan, tier);
        while let Some(top) = scan.advance(plan)
            && !rules_out(best, bound(top, tier.rows.end - 1))
        {
            if rules_out(best, bound(top, top)) {
                continue;
            }
            for span in &scan.spans {
                for (index, &Footprint { height, width, .. }) in plan.footprints.iter().enumerate()
                {
                    let lefts = either_side(span.words(top), index, centred(width, col));
                    let place =
                        |left| Placement { height, width, top, left, set: span.set(index, left) };
                    best = lefts.into_iter().flatten().map(place).chain(best).min_by_key(rank);
                }
            }
        }
        let mut overall = lock();
        *overall = overall.iter().copied().chain(best).min_by_key(rank);
    });
    *lock()
}

/// The lefts of a footprint's last place up to `target`, and of its first one after.
fn either_side(
    words: impl Iterator<Item = PlaceWord>,
    footprint: usize,
    target: usize,
) -> [Option<usize>; 2] {
    let mut before = None;
    for word in words {
        let (first, bits) = (word.left as usize, word.bits[footprint]);
        let after = match target.checked_sub(first) {
            Some(bit) => bits & u64::MAX >> 1 >> bit.min(63),
            None => bits,
        };
        if bits != after {
            before = Some(first + 63 - (bits ^ after).trailing_zeros() as usize);
        }
        if after != 0 {
            return [before, Some(first + after.leading_zeros() as usize)];
        }
    }
    [before, None]
}
