//! Removes the stretches of edge that are drawn twice.
//!
//! By the even-odd rule such a stretch has the same on both sides, so it is no boundary: the seam
//! between two parts, the slit that leads to a hole, or a spike of no width.

use std::cmp::Ordering;

use super::polygon::ring_edges;
use super::vector::{cross, minus, side_of, unit};
use super::{Point, Ring};

/// Edges on one line have slopes within this of each other, as `slope` measures them.
const SLOPE_ROUNDING: f64 = 16.0 * f64::EPSILON;

/// An edge whose lesser end comes first, with the number that it is being sorted by.
type Keyed = (f64, [Point; 2]);

/// Rings of the same polygon in which no two edges overlap. `grain` bounds the rounding of a
/// distance between its points.
pub(super) fn without_doubled_edges(rings: Vec<Ring>, grain: f64) -> Vec<Ring> {
    let ordered = |[from, to]: [Point; 2]| if from < to { [from, to] } else { [to, from] };
    let edges = rings.iter().flat_map(|ring| ring_edges(ring)).map(ordered);
    let mut edges: Vec<Keyed> = edges.map(|edge| (slope(edge), edge)).collect();
    let mut overlaps = false;
    for parallel in close_groups(&mut edges, SLOPE_ROUNDING).filter(|group| group.len() > 1) {
        let [from, to] = parallel[0].1;
        let along = unit(minus(to, from));
        parallel.iter_mut().for_each(|(key, edge)| *key = cross(along, edge[0]));
        for in_line in close_groups(parallel, 4.0 * grain) {
            overlaps |= cancel_overlaps(in_line);
        }
    }
    if !overlaps {
        return rings;
    }
    let ends = edges.iter().filter(|(_, [from, to])| from != to).flat_map(|(_, edge)| *edge);
    join(&ends.collect::<Vec<_>>())
}

/// A number from -1 to 1 that rises with the slope.
fn slope([from, to]: [Point; 2]) -> f64 {
    let [x, y] = minus(to, from);
    y / (x + y.abs())
}

fn by_position(a: &Point, b: &Point) -> Ordering {
    a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1]))
}

fn close_groups(edges: &mut [Keyed], gap: f64) -> impl Iterator<Item = &mut [Keyed]> {
    edges.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    edges.chunk_by_mut(move |a, b| b.0 - a.0 <= gap)
}

/// Cancels the overlaps among edges that are nearly on one line, and says if there were any. An
/// edge that is cancelled whole is left with no length.
fn cancel_overlaps(mut edges: &mut [Keyed]) -> bool {
    edges.sort_unstable_by(|a, b| by_position(&a.1[0], &b.1[0]));
    let mut overlaps = false;
    while let Some(&(_, line)) = edges.first() {
        // Gathers at the front those that overlap the first, or each other, exactly on its line.
        let (mut count, mut reach) = (1, line[1]);
        for index in 1..edges.len() {
            let [from, to] = edges[index].1;
            if from >= reach {
                break;
            }
            if side_of(line, from) == 0.0 && side_of(line, to) == 0.0 {
                edges[count..=index].rotate_right(1);
                count += 1;
                reach = if to > reach { to } else { reach };
            }
        }
        let (overlapping, rest) = edges.split_at_mut(count);
        if count > 1 {
            // Along the line, each end switches the boundary on or off.
            let mut ends: Vec<Point> = overlapping.iter().flat_map(|(_, edge)| *edge).collect();
            ends.sort_unstable_by(by_position);
            overlapping.iter_mut().zip(ends.as_chunks().0).for_each(|(old, new)| old.1 = *new);
            overlaps = true;
        }
        edges = rest;
    }
    overlaps
}

/// Joins edges into rings. Edge `i` has the ends `2i` and `2i + 1`, and an even number of ends
/// meet at every point.
fn join(ends: &[Point]) -> Vec<Ring> {
    let mut order: Vec<usize> = (0..ends.len()).collect();
    order.sort_by(|&a, &b| by_position(&ends[a], &ends[b]));
    let mut partners = vec![0; ends.len()];
    for &[a, b] in order.as_chunks().0 {
        (partners[a], partners[b]) = (b, a);
    }
    let mut used = vec![false; ends.len() / 2];
    let ring_from = |mut end: usize| {
        let mut ring = Ring::new();
        while !std::mem::replace(&mut used[end / 2], true) {
            ring.push(ends[end]);
            end = partners[end ^ 1];
        }
        ring
    };
    (0..ends.len()).step_by(2).map(ring_from).filter(|ring| !ring.is_empty()).collect()
}
