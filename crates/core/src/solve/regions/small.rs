//! The best rectangle of a part whose rows are one word each, with no allocation. A speckled grid
//! has millions of such parts.

use fearless_simd::dispatch;

use super::cells::Fragments;
use super::extent::Extent;
use crate::grid::words::first_word;
use crate::solve::rect::Rect;
use crate::support::simd;

/// The work grows with the square of the rows.
const MOST_ROWS: usize = 32;

/// What `staircase::best` would give, if the part fills its box, or is small and kept as bits.
#[inline]
pub(super) fn best(part: Fragments<'_>, inside: impl Fn(Rect) -> Option<Rect>) -> Option<Rect> {
    let Extent { cells, height, width, top, left, .. } = part.extent;
    if cells == part.extent.box_cells() {
        return inside(Rect::new(height, width, top, left));
    }
    // It has no vectors, but gains from the bit instructions that come with them.
    dispatch!(simd::level(), _ => best_in_words(part, inside))
}

#[inline(always)]
fn best_in_words(part: Fragments<'_>, inside: impl Fn(Rect) -> Option<Rect>) -> Option<Rect> {
    let frame = part.frame();
    let [id] = part.ids else { return None };
    if frame.rows.len() > MOST_ROWS || frame.cols.len() > 64 {
        return None;
    }
    // A clear row stands on either side.
    let mut rows = [0; MOST_ROWS + 2];
    let stripe = &part.stripes[id.stripe as usize];
    for (band, bytes) in stripe.fragments[id.index as usize].bit_rows(&stripe.bytes)? {
        let [top, bottom] = stripe.band_rows[band].map(|row| row as usize + 1 - frame.rows.start);
        rows[top] = first_word(bytes);
        (top + 1..bottom).for_each(|row| rows[row] = rows[top]);
    }
    let mut best = Rect::new(0, 0, 0, 0);
    for top in 0..frame.rows.len() {
        let (mut shared, mut height) = (rows[top + 1], 1);
        // Once the row above has every cell too, a rectangle from there is larger.
        while shared & !rows[top] != 0 {
            let mut runs = shared;
            while height as u64 * u64::from(runs.count_ones()) >= best.area().max(1) {
                let left = runs.leading_zeros();
                let width = (runs << left).leading_ones();
                runs &= u64::MAX.unbounded_shr(left + width);
                let room = Rect::new(
                    height,
                    width as usize,
                    frame.rows.start + top,
                    frame.cols.start + left as usize,
                );
                if room.area() >= best.area()
                    && let Some(found) = inside(room).filter(|found| found.rank() > best.rank())
                {
                    best = found;
                }
            }
            height += 1;
            shared &= rows[top + height];
        }
    }
    Some(best).filter(|best| best.area() > 0)
}
