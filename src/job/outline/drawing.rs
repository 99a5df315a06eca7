//! The answers in an outline as figures on a grid, for pictures.

use gridmill_core::grid::Grid;
use gridmill_core::outline::Point;
use gridmill_core::solve::regions::Extent;
use gridmill_geo::{CoordinateSystem, Georef, Plane};
use gridmill_io::bytes::Input;
use gridmill_io::grids::cells_meeting;
use gridmill_io::outlines::Feature;

use super::{Answer, Measure, OutlineJob, Sought};
use crate::figure::{Figure, Finding, Turned, TurnedSize};
use crate::{Error, Result};

/// The cells along the longer side of a polygon, and those left free around it.
const CELLS_ACROSS: f64 = 1160.0;
const BORDER_CELLS: f64 = 20.0;

/// A polygon drawn as cells in its plane, north up, with its answers.
pub struct PolygonScene {
    pub cells: Grid<'static>,
    pub cell_metres: f64,
    pub findings: Vec<Finding>,
}

/// An answer as a figure to draw, or `None` if it has no place. `in_cells` turns a point of the
/// input into a row and column.
pub(super) fn finding(
    answer: &Answer,
    part: Option<Extent>,
    is_in_metres: bool,
    grid_shape: [usize; 2],
    in_cells: &dyn Fn(Point) -> Result<[f64; 2]>,
) -> Option<Result<Finding>> {
    let place = answer.place.as_ref()?;
    let rim = &place.rim;
    let figure = || {
        let half = |from: Point, to: Point| {
            let (from, to) = (in_cells(from)?, in_cells(to)?);
            Ok::<_, Error>([0, 1].map(|axis| (to[axis] - from[axis]) / 2.0))
        };
        let (size, arms) = match answer.measure {
            Measure::Circle { radius, .. } => {
                let diameter = |first: usize| half(rim[first], rim[first + rim.len() / 2]);
                (TurnedSize::Circle { radius }, [diameter(0)?, diameter(rim.len() / 4)?])
            }
            Measure::Rect { rect, .. } | Measure::Fit { rect, .. } => (
                TurnedSize::Rect { length: rect.length, breadth: rect.breadth, angle: rect.angle },
                [half(rim[0], rim[1])?, half(rim[0], rim[3])?],
            ),
        };
        let (position, rank) = (place.centre, answer.rank);
        Ok(Turned {
            centre: in_cells(position)?,
            arms,
            grid_shape,
            size,
            is_in_metres,
            position,
            rank,
        })
    };
    Some(figure().map(|turned| Finding { figure: Figure::Turned(turned), part }))
}

impl OutlineJob {
    /// What a picture calls one answer.
    pub fn noun(&self) -> &'static str {
        match self.sought {
            Sought::Rect { .. } => "rectangle",
            Sought::Circle => "circle",
            Sought::Fit { .. } => "place",
        }
    }

    /// The picture of one polygon.
    pub fn scene(&self, feature: &Feature, input: &Input) -> Result<PolygonScene> {
        self.check_for_polygons(input)?;
        let Feature { polygon, system, .. } = feature;
        let plane = Plane::of(system, polygon)?;
        let flat = plane.polygon(polygon)?;
        let [low, high] = flat.bounds().unwrap_or_default();
        let side = (high[0] - low[0]).max(high[1] - low[1]) / CELLS_ACROSS;
        let border = BORDER_CELLS * side;
        let transform = [low[0] - border, side, 0.0, high[1] + border, 0.0, -side];
        let georef = Georef::new(transform, CoordinateSystem::local()).filter(|_| side.is_normal());
        let georef = georef.ok_or_else(|| Error::malformed("the polygon has no extent to draw"))?;
        let shape = [1, 0]
            .map(|axis| ((high[axis] - low[axis]) / side + 2.0 * BORDER_CELLS).ceil() as usize);
        let excluded = self.excluded.near(polygon, system)?;
        let excluded = excluded.iter().map(|other| plane.polygon(other)).collect::<Result<_>>()?;
        let cells = cells_meeting(vec![flat], shape, &georef)?;
        let cells = cells.exclude(&cells_meeting(excluded, shape, &georef)?)?;
        let in_cells = &|point| georef.in_cells(plane.to_plane(point)?);
        let answers = self.of_feature(feature, input, true)?.concat();
        let findings =
            answers.iter().filter_map(|it| finding(it, None, !system.is_local(), shape, in_cells));
        Ok(PolygonScene { cells, cell_metres: side, findings: findings.collect::<Result<_>>()? })
    }
}
