//! Polygons as files and other libraries hold them.

/// A position: x, then y.
pub type Point = [f64; 2];

/// A closed line. Its last point is joined to its first, which it may repeat.
pub type Ring = Vec<Point>;

/// A polygon with its holes and parts.
///
/// A point is inside if a ray from it crosses the rings an odd number of times. So rings may run
/// either way, touch and cross, and need no repair.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polygon {
    /// The rings of each part: its outer ring, then its holes.
    pub parts: Vec<Vec<Ring>>,
}

impl Polygon {
    /// A polygon of one part: its outer ring, then its holes.
    pub fn new(rings: Vec<Ring>) -> Self {
        Self { parts: vec![rings] }
    }

    /// The rings of all parts.
    pub fn rings(&self) -> impl Iterator<Item = &Ring> {
        self.parts.iter().flatten()
    }

    /// The points of all rings.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.rings().flatten().copied()
    }

    /// The points of all rings, to move them.
    pub fn points_mut(&mut self) -> impl Iterator<Item = &mut Point> {
        self.parts.iter_mut().flatten().flatten()
    }

    /// The two ends of each edge, with the one that closes each ring.
    pub fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        self.rings().flat_map(|ring| ring_edges(ring))
    }

    /// The least x and y and the greatest, unless there is no point.
    pub fn bounds(&self) -> Option<[Point; 2]> {
        self.points().map(|point| [point; 2]).reduce(|[low, high], [[x, y], _]| {
            [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
        })
    }
}

/// The edges of a ring, without those of no length.
pub(crate) fn ring_edges(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    let ends = ring.iter().cycle().skip(1);
    ring.iter().zip(ends).map(|(&from, &to)| [from, to]).filter(|[from, to]| from != to)
}
