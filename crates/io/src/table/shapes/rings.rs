//! An answer's corners as the rings of RFC 7946: closed, anticlockwise, and cut at the antimeridian.

use gridmill_core::outline::Ring;

pub(super) fn flat(corners: [[f64; 2]; 4]) -> Ring {
    closed(corners.to_vec())
}

/// The rings for corners in degrees. Their longitudes must not wrap around, and so may pass 180.
pub(super) fn on_globe(corners: [[f64; 2]; 4]) -> Vec<Ring> {
    let longitudes = corners.map(|[longitude, _]| longitude);
    let mut ring = corners.to_vec();
    // Only about a pole does a ring keep going one way for more than half a turn.
    let travelled = longitudes[3] - longitudes[0];
    if travelled.abs() > 180.0 && longitudes.is_sorted_by(|from, to| (to - from) * travelled > 0.0)
    {
        let [start, latitude] = corners[0];
        let end = start + 360_f64.copysign(travelled);
        let pole = 90_f64.copysign(corners.iter().map(|[_, latitude]| latitude).sum());
        ring.extend([[end, latitude], [end, pole], [start, pole]]);
    } else if longitudes.iter().all(|longitude| longitude.abs() <= 180.0) {
        return vec![closed(ring)];
    }
    let piece = |middle: f64| {
        let moved: Ring =
            ring.iter().map(|[longitude, latitude]| [longitude - middle, *latitude]).collect();
        let piece = clipped(&clipped(&moved, -180.0), 180.0);
        piece.iter().any(|point| point[0] != piece[0][0]).then(|| closed(piece))
    };
    [0.0, 360.0, -360.0].into_iter().filter_map(piece).collect()
}

fn edges(ring: &[[f64; 2]]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// What lies on Greenwich's side of a meridian.
fn clipped(ring: &[[f64; 2]], meridian: f64) -> Ring {
    let beyond = |[longitude, _]: [f64; 2]| (longitude - meridian) * meridian.signum();
    let mut kept = Ring::new();
    for (from, to) in edges(ring) {
        if beyond(from) <= 0.0 {
            kept.push(from);
        }
        if beyond(from) * beyond(to) < 0.0 {
            let share = (meridian - from[0]) / (to[0] - from[0]);
            kept.push([meridian, from[1] + share * (to[1] - from[1])]);
        }
    }
    kept
}

/// Closes a ring, and makes it anticlockwise.
fn closed(mut ring: Ring) -> Ring {
    // Measured from the first point, which keeps the digits of a small shape far from the origin.
    let [x, y] = ring[0];
    let swept = |(a, b): ([f64; 2], [f64; 2])| (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x);
    let is_clockwise = edges(&ring).map(swept).sum::<f64>() < 0.0;
    ring.push([x, y]);
    if is_clockwise {
        ring.reverse();
    }
    ring
}
