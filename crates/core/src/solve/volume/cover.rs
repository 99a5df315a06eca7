//! Windows that hold every set cell: a slab starts at the first slice that is not yet covered and has
//! a set cell, a band at the first such row of its slab, and a window at the first such column.

use std::iter::from_fn;

use super::Volume;
use super::plane::Plane;

/// Each front with the corners of its windows. The window must be no larger than the volume.
pub(super) fn slabs(
    volume: Volume,
    [depth, height, width]: [usize; 3],
) -> impl Iterator<Item = (usize, Plane)> {
    let [slices, rows, cols] = volume.shape;
    let (mut uncovered, end) = (volume.front, volume.front + volume.planes.len());
    from_fn(move || {
        let has_cells = |slice: &usize| volume.plane(*slice).is_some_and(|it| it.count() > 0);
        let first = (uncovered..end).find(has_cells)?;
        uncovered = first + depth;
        let planes = (first..uncovered.min(end)).filter_map(|slice| volume.plane(slice));
        let slab = Plane::union(planes.filter(|plane| !plane.is_blank()));
        let (last_top, last_left) = (rows - height, cols - width);
        let mut corners = Plane::blank(
            slab.rows.start.min(last_top)..slab.rows.end,
            slab.cols().start.min(last_left)..slab.cols().end,
        );
        let mut row = 0;
        while let Some((top, _)) = slab.next_set((row, 0)) {
            row = top + height;
            let (band, top, mut col) = (slab.folded(top..row), top.min(last_top), 0);
            while let Some((_, left)) = band.next_set((0, col)) {
                col = left + width;
                corners.paint(top..top + 1, left.min(last_left)..left.min(last_left) + 1, true);
            }
        }
        Some((first.min(slices - depth), corners))
    })
}
