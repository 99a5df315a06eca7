//! Plain solvers that try every box, to test the fast ones against. For small volumes.

use super::{Cuboid, Placement, Query, Volume};

/// Every slice, row and column below `end`, in row-major order.
fn cells([slices, rows, cols]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..slices * rows * cols).map(move |at| [at / cols / rows, at / cols % rows, at % cols])
}

fn count_in(volume: &Volume, [front, top, left]: [usize; 3], size: [usize; 3]) -> u64 {
    cells(size).filter(|[z, y, x]| volume.get(front + z, top + y, left + x)).count() as u64
}

/// The same as [`super::largest_box_within`], or with `is_cube` as [`super::largest_cube`].
pub fn largest_box(volume: &Volume, least: [usize; 3], is_cube: bool) -> Option<Cuboid> {
    let mut best: Option<Cuboid> = None;
    for [front, top, left] in cells(volume.shape()) {
        // For each height, the greatest width that all slices so far allow.
        let mut widths = vec![usize::MAX; volume.shape()[1] - top];
        for depth in 1..=volume.shape()[0] - front {
            let mut width = usize::MAX;
            for (row, allowed) in widths.iter_mut().enumerate() {
                let is_set = |col: &usize| volume.get(front + depth - 1, top + row, *col);
                width = (left..).take_while(is_set).take(width.min(*allowed)).count();
                *allowed = width;
                let size = [depth, row + 1, if is_cube { depth } else { width }];
                let has_shape = !is_cube || (row + 1 == depth && width >= depth);
                if has_shape && (0..3).all(|axis| size[axis] >= least[axis].max(1)) {
                    let found = Cuboid::new(size, [front, top, left]);
                    best = best.into_iter().chain([found]).max_by_key(Cuboid::rank);
                }
            }
        }
    }
    best
}

/// The same as [`super::Finder::places`].
pub fn places(volume: &Volume, query: Query) -> Vec<Placement> {
    let Query { size, stride, share, packs } = query;
    let mut found: Vec<Placement> = Vec::new();
    for corner in cells([0, 1, 2].map(|axis| (volume.shape()[axis] + 1).saturating_sub(size[axis])))
    {
        let window = Cuboid::new(size, corner);
        let set = count_in(volume, corner, size);
        let overlaps = |other: &Placement| {
            (0..3).all(|axis| corner[axis].abs_diff(other.window.corner()[axis]) < size[axis])
        };
        if (0..3).all(|axis| corner[axis].is_multiple_of(stride[axis]))
            && set >= share.of(window.volume())
            && !(packs && found.iter().any(overlaps))
        {
            found.push(Placement { window, set });
        }
    }
    found
}

/// The places of [`super::Finder::covering`], for a window that is no larger than the volume.
pub fn cover(volume: &Volume, size: [usize; 3]) -> Vec<Placement> {
    let set = cells(volume.shape()).filter(|&[slice, row, col]| volume.get(slice, row, col));
    // Each group of cells has the corner of its window, as far as that is known.
    let mut groups = vec![([0; 3], set.collect::<Vec<_>>())];
    for axis in 0..3 {
        for (mut corner, mut rest) in std::mem::take(&mut groups) {
            while let Some(first) = rest.iter().map(|cell| cell[axis]).min() {
                corner[axis] = first.min(volume.shape()[axis] - size[axis]);
                let held = rest.extract_if(.., |cell| cell[axis] < first + size[axis]).collect();
                groups.push((corner, held));
            }
        }
    }
    let place = |corner| Placement {
        window: Cuboid::new(size, corner),
        set: count_in(volume, corner, size),
    };
    groups.into_iter().map(|(corner, _)| place(corner)).collect()
}

/// The areas of set cells, or else of clear ones, that are joined through their faces. They and
/// their cells are in row-major order.
pub fn areas(volume: &Volume, of_set: bool) -> Vec<Vec<[usize; 3]>> {
    let is_member = |&[slice, row, col]: &[usize; 3]| volume.get(slice, row, col) == of_set;
    let mut left: std::collections::BTreeSet<_> = cells(volume.shape()).filter(is_member).collect();
    let mut areas = Vec::new();
    while let Some(first) = left.pop_first() {
        let (mut area, mut seen) = (vec![first], 0);
        while let Some(&cell) = area.get(seen) {
            for (axis, step) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                let mut next = cell;
                next[axis] = next[axis].wrapping_add_signed(step);
                area.extend(left.take(&next));
            }
            seen += 1;
        }
        area.sort_unstable();
        areas.push(area);
    }
    areas
}
