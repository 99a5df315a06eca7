//! Polygons at any angle, most with answers that follow from their shape.
//!
//! Only arithmetic and square roots are used, which give the same bits on every machine.

use std::io::Write;

use gridmill_core::outline::{Point, Ring};
use gridmill_core::support::random::Random;

use crate::Result;

/// The polygons lie in UTM zone 31 north, in rows of `ROW`, from a `CORNER` in the open sea.
const HEADER: &str = r#"{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::32631"}},"features":["#;
const CORNER: Point = [400_000.0, 200_000.0];
const SPACING: f64 = 200.0;
const ROW: u64 = 1000;

gridmill_core::choices! {
    /// What a polygon looks like.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum PolygonKind {
        /// Rectangles, triangles and discs in turn.
        Mixed,
        /// A rectangle up to twenty times as long as it is broad.
        Rectangle,
        /// An acute triangle.
        Triangle,
        /// Points on a circle.
        Disc,
        /// A ragged ring, one in four with a hole; no answers.
        Parcel,
    }
}

/// The greatest area of a rectangle and of a square, and the greatest radius of a circle.
#[derive(Clone, Copy)]
pub(super) struct Optima {
    pub(super) rect: f64,
    pub(super) square: f64,
    pub(super) circle: f64,
}

fn between(random: &mut Random, low: f64, high: f64) -> f64 {
    low + (high - low) * random.below(1 << 20) as f64 / f64::from(1 << 20)
}

/// A point of the unit circle, which goes round once as `turn` goes from 0 to 4.
fn on_circle(turn: f64) -> Point {
    let tangent = turn.fract();
    let [x, y] = [1.0 - tangent * tangent, 2.0 * tangent].map(|it| it / (1.0 + tangent * tangent));
    [[x, y], [-y, x], [-x, -y], [y, -x]][turn as usize % 4]
}

/// A polygon near the origin, with its optima if they are known. A disc or parcel gets about
/// `points` points.
fn shape(
    kind: PolygonKind,
    points: usize,
    index: u64,
    random: &mut Random,
) -> (Vec<Ring>, Option<Optima>) {
    use PolygonKind::*;
    let size = between(random, 10.0, 80.0);
    let (ring, optima) = match kind {
        Mixed => {
            return shape([Rectangle, Triangle, Disc][index as usize % 3], points, index, random);
        }
        Rectangle => {
            let breadth = size * between(random, 0.05, 1.0);
            let ring = vec![[0.0, 0.0], [size, 0.0], [size, breadth], [0.0, breadth]];
            (
                ring,
                Optima { rect: size * breadth, square: breadth * breadth, circle: breadth / 2.0 },
            )
        }
        Triangle => {
            let [x, y] =
                [between(random, 0.1, 0.9), between(random, 0.55, 1.0)].map(|it| it * size);
            let (area, sides) = (
                size * y / 2.0,
                [size, (x * x + y * y).sqrt(), ((size - x) * (size - x) + y * y).sqrt()],
            );
            // The largest square stands on one of the sides.
            let square = sides
                .map(|side| 2.0 * area / (side + 2.0 * area / side))
                .into_iter()
                .fold(0.0, f64::max);
            let circle = 2.0 * area / sides.iter().sum::<f64>();
            (
                vec![[0.0, 0.0], [size, 0.0], [x, y]],
                Optima { rect: area / 2.0, square: square * square, circle },
            )
        }
        Disc => {
            // Four of its points are a square's corners. The first edge of each quarter is the longest.
            let quarter = points.div_ceil(4) as f64;
            let point = |step: usize| on_circle(step as f64 / quarter).map(|it| it * size);
            let circle = size / (1.0 + 1.0 / (quarter * quarter)).sqrt();
            let area = 2.0 * size * size;
            (
                (0..points.next_multiple_of(4)).map(point).collect(),
                Optima { rect: area, square: area, circle },
            )
        }
        Parcel => return (parcel(size, points, random), None),
    };
    (vec![ring], Some(optima))
}

fn parcel(size: f64, points: usize, random: &mut Random) -> Vec<Ring> {
    let (squeeze, mut reach) = (between(random, 0.3, 1.0), 0.8);
    let stray = 1.2 / (points as f64).sqrt();
    let outer = (0..points).map(|step| {
        reach = (reach + between(random, -stray, stray)).clamp(0.45, 1.0);
        let [x, y] = on_circle(4.0 * (step as f64 + between(random, 0.0, 0.9)) / points as f64);
        [x * reach * size, y * reach * size * squeeze]
    });
    let outer = outer.collect();
    let hole = [[0.1, 0.0], [0.1, 0.1], [0.2, 0.1], [0.2, 0.0]]
        .map(|[x, y]| [x * size, y * size * squeeze]);
    if points >= 8 && random.chance(0.25) { vec![outer, hole.to_vec()] } else { vec![outer] }
}

/// Writes a GeoJSON file with a feature for each number and seed, and gives `take` each one's optima.
pub(super) fn write(
    kind: PolygonKind,
    points: usize,
    seeded: &mut dyn Iterator<Item = (u64, u64)>,
    out: &mut dyn Write,
    take: &mut dyn FnMut(u64, Option<Optima>) -> Result<()>,
) -> Result<()> {
    out.write_all(HEADER.as_bytes())?;
    for (item, seed) in seeded {
        let mut random = Random::new(seed);
        let (mut rings, optima) = shape(kind, points, item, &mut random);
        let [cos, sin] = on_circle(between(&mut random, 0.0, 4.0));
        let place = [item % ROW, item / ROW % (10 * ROW)].map(|step| step as f64 * SPACING);
        for ring in &mut rings {
            for [x, y] in ring.iter_mut() {
                [*x, *y] = [
                    CORNER[0] + place[0] + (*x * cos - *y * sin),
                    CORNER[1] + place[1] + (*x * sin + *y * cos),
                ];
            }
            ring.push(ring[0]);
        }
        let rings = serde_json::to_string(&rings).expect("numbers are JSON");
        let feature = format!(
            r#"{{"type":"Feature","properties":{{"id":{item}}},"geometry":{{"type":"Polygon","coordinates":{rings}}}}}"#
        );
        write!(out, "{}\n{feature}", if item > 0 { "," } else { "" })?;
        take(item, optima)?;
    }
    Ok(out.write_all(b"\n]}\n")?)
}
