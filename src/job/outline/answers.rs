//! Solving one outline, and converting its answers to the input's coordinates.

use gridmill_core::grid::Grid;
use gridmill_core::outline::{Disc, Fit, Point, Polygon, TurnedRect};
use gridmill_geo::CoordinateSystem;
use gridmill_io::Length;

use super::site::Site;
use super::{OutlineJob, Sought};
use crate::Result;
use crate::job::map::Size;

/// The points by which a circle is drawn.
const RIM_POINTS: usize = 72;

/// What one row says.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Its sizes.
    pub measure: Measure,
    /// From 1.
    pub rank: usize,
    /// There is none if no shape was found.
    pub place: Option<Place>,
}

/// The sizes of an answer in its plane. Those of a shape that was not found are 0.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Measure {
    Rect { rect: TurnedRect, bound: f64 },
    Circle { radius: f64, bound: f64 },
    Fit { rect: TurnedRect, fits: i64 },
}

/// Where an answer lies, in the input's coordinates.
#[derive(Clone, Debug)]
pub struct Place {
    /// Its middle.
    pub centre: Point,
    /// A rectangle's corners. For a circle, points on it if they were asked for.
    pub rim: Vec<Point>,
}

impl Answer {
    /// Whether the answer is smaller than its proved bound by more than `tolerance`.
    pub(super) fn falls_short(&self, tolerance: f64) -> bool {
        match self.measure {
            Measure::Rect { rect, bound } => rect.area() < (1.0 - tolerance) * bound,
            Measure::Circle { radius, bound } => radius < (1.0 - tolerance) * bound,
            Measure::Fit { .. } => false,
        }
    }
}

impl Site<'_> {
    fn place(&self, centre: Point, rim: &[Point]) -> Result<Place> {
        let rim = rim.iter().map(|&point| self.plane.from_plane(point));
        Ok(Place { centre: self.plane.from_plane(centre)?, rim: rim.collect::<Result<_>>()? })
    }

    fn place_rect(&self, rect: Option<TurnedRect>) -> Result<Option<Place>> {
        rect.map(|rect| self.place(rect.centre, &rect.corners())).transpose()
    }
}

fn rim(Disc { centre: [x, y], radius, .. }: Disc) -> Vec<Point> {
    let angles =
        (0..RIM_POINTS).map(|step| std::f64::consts::TAU * step as f64 / RIM_POINTS as f64);
    angles.map(|angle| [x + radius * angle.cos(), y + radius * angle.sin()]).collect()
}

impl OutlineJob {
    /// The answers in a polygon, less those `excluded`. The work ends once `is_stopped`.
    pub fn in_polygon(
        &self,
        polygon: &Polygon,
        excluded: &[Polygon],
        system: &CoordinateSystem,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<Answer>> {
        self.answers(Site::of_polygon(polygon, excluded, system, is_stopped)?, true)
    }

    /// The answers in cells that lie on no map, the first of them at the row and column `corner`.
    pub fn in_cells(&self, cells: Grid<'_>, corner: [usize; 2]) -> Result<Vec<Answer>> {
        self.answers(Site::of_cells(cells, corner, None)?, true)
    }

    /// `--margin` as a size with equal sides.
    pub(super) fn margin_size(&self) -> Option<Size> {
        self.margin.map(|margin| match margin {
            Length::Metres(metres) => Size::Metres(metres, metres),
            plain => Size::Units(plain.value(), plain.value()),
        })
    }

    /// The answers by rank. If nothing fits, there is one, without a place. `with_rims` adds the
    /// points by which circles are drawn.
    pub(super) fn answers(&self, mut site: Site<'_>, with_rims: bool) -> Result<Vec<Answer>> {
        let margin = self.margin_size().map_or(Ok([0.0; 2]), |margin| site.lengths(margin))?[0];
        let mut search = self.search.margin(margin);
        if let Sought::Rect { min_size, aspect } = self.sought {
            let [length, breadth] = min_size.map_or(Ok([0.0; 2]), |size| site.lengths(size))?;
            search = search.min_size(length, breadth);
            search = aspect.map_or(search, |(a, b)| search.aspect(a as f64, b as f64));
        }
        let (mut answers, mut taken) = (Vec::new(), Vec::new());
        for rank in 1..=self.ranking.most() {
            let (measure, place) = match self.sought {
                Sought::Rect { .. } => {
                    let found = site.outline.largest_rect(search)?;
                    if let Some(rect) = found.shape.filter(|_| rank < self.ranking.most()) {
                        site.outline.exclude([&Polygon::from(rect)])?;
                    }
                    let rect = found.shape.unwrap_or(TurnedRect::new([0.0; 2], 0.0, 0.0, 0.0));
                    (Measure::Rect { rect, bound: found.bound }, site.place_rect(found.shape)?)
                }
                Sought::Circle => {
                    let found = site.outline.largest_circle_beside(&taken, search)?;
                    taken.extend(found.shape);
                    let place = |disc: Disc| {
                        site.place(disc.centre, &if with_rims { rim(disc) } else { vec![] })
                    };
                    let radius = found.shape.map_or(0.0, |disc| disc.radius);
                    (
                        Measure::Circle { radius, bound: found.bound },
                        found.shape.map(place).transpose()?,
                    )
                }
                Sought::Fit { size, nearest } => {
                    let size = site.lengths(size)?;
                    let nearest = nearest.map(|point| site.point(point)).transpose()?;
                    let (found, fits) = match site.outline.fit(size, nearest, search)? {
                        Fit::At(rect) => (Some(rect), 1),
                        Fit::Nowhere => (None, 0),
                        Fit::Undecided => (None, -1),
                    };
                    let rect = found.unwrap_or(TurnedRect::new([0.0; 2], size[0], size[1], 0.0));
                    (Measure::Fit { rect, fits }, site.place_rect(found)?)
                }
            };
            let is_last = place.is_none();
            if !is_last || rank == 1 {
                answers.push(Answer { measure, rank, place });
            }
            if is_last {
                break;
            }
        }
        Ok(answers)
    }
}
