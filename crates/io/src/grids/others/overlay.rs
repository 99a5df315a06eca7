//! The polygons of `--within` or `--exclude`, laid over the cells of one grid.

use std::collections::{BTreeMap, HashMap};

use gridmill_core::grid::Grid;
use gridmill_core::outline::{Point, Polygon};
use gridmill_geo::{CoordinateSystem, Georef, Unit};

use super::coverage::{Coverage, Run, covered, merged, normalised};
use super::labelled_runs::LabelledRuns;
use crate::Result;
use crate::outlines::Feature;

/// The shape and place of the grid that polygons are laid over.
#[derive(Clone, Copy)]
pub(in crate::grids) struct Frame<'a> {
    pub(in crate::grids) shape: [usize; 2],
    pub(in crate::grids) georef: Option<&'a Georef>,
}

/// The features of one file, each with its least and greatest x and y.
pub(crate) struct Polygons(Vec<(Feature, [Point; 2])>);

/// The features of one file, in the rows and columns of one grid.
pub(in crate::grids) struct Overlay {
    shape: [usize; 2],
    /// The number of features in the file.
    pub(in crate::grids) count: usize,
    /// Those that may touch the grid, each with its number.
    near: Vec<(usize, Polygon)>,
}

impl Polygons {
    pub(in crate::grids) fn new(features: Vec<Feature>) -> Self {
        let bounded = |it: Feature| (it.polygon.bounds().unwrap_or_default(), it);
        Self(features.into_iter().map(bounded).map(|(bounds, it)| (it, bounds)).collect())
    }

    /// On a grid without a map, x is the column and y the row.
    pub(in crate::grids) fn over(&self, Frame { shape, georef }: Frame<'_>) -> Result<Overlay> {
        let of_cells = || Georef::new([0.0, 1.0, 0.0, 0.0, 0.0, 1.0], CoordinateSystem::local());
        let georef = georef.cloned().or_else(of_cells).expect("the numbers are finite");
        let (target, extent) = (georef.system(), georef.bounds(shape[0], shape[1]));
        let mut near = Vec::new();
        let mut window: Option<(&CoordinateSystem, Option<[Point; 2]>)> = None;
        for (number, (Feature { polygon, system, .. }, bounds)) in self.0.iter().enumerate() {
            window.take_if(|(known, _)| *known != system);
            let (_, window) =
                *window.get_or_insert_with(|| (system, seen_from(system, target, extent)));
            if window.is_some_and(|window| shifts_into(system, *bounds, window).next().is_none()) {
                continue;
            }
            let converted = system.convert(polygon, target);
            let converted =
                converted.map_err(|error| error.at(format_args!("feature {number}")))?;
            let mut in_cells = Polygon::default();
            for shift in shifts_into(target, converted.bounds().unwrap_or_default(), extent) {
                let mut copy = converted.clone();
                for point in copy.points_mut() {
                    *point = georef.in_cells([point[0] + shift, point[1]])?;
                }
                in_cells.parts.append(&mut copy.parts);
            }
            near.extend((!in_cells.parts.is_empty()).then_some((number, in_cells)));
        }
        Ok(Overlay { shape, count: self.0.len(), near })
    }
}

/// A grid of this shape and place, in which the cells are set that any of the polygons meets.
pub fn cells_meeting(
    polygons: Vec<Polygon>,
    shape: [usize; 2],
    georef: &Georef,
) -> Result<Grid<'static>> {
    let feature =
        |polygon| Feature { polygon, system: georef.system().clone(), properties: Vec::new() };
    let polygons = Polygons::new(polygons.into_iter().map(feature).collect());
    Ok(polygons.over(Frame { shape, georef: Some(georef) })?.union(Coverage::Any))
}

/// A box in `system` that holds a box of `target`, if one can be told.
fn seen_from(
    system: &CoordinateSystem,
    target: &CoordinateSystem,
    extent: [Point; 2],
) -> Option<[Point; 2]> {
    let [low, high] = extent;
    if target.is_local() {
        return None;
    }
    let ring = Polygon::new(vec![vec![low, [high[0], low[1]], high, [low[0], high[1]]]]);
    if !system.differs_from(target, low) {
        return Some(extent);
    }
    let [low, high] = target.convert(&ring, system).ok()?.bounds()?;
    // Around a pole, the edge of a map does not enclose its longitudes and latitudes.
    let may_hold_pole = matches!(system.unit(), Unit::Degrees(_)) && high[0] - low[0] > 180.0;
    (!may_hold_pole).then_some([low, high])
}

/// The shifts along x under which a box meets a window: none, or in degrees a whole turn.
fn shifts_into(
    system: &CoordinateSystem,
    [low, high]: [Point; 2],
    window: [Point; 2],
) -> impl Iterator<Item = f64> {
    let count = if system.unit() == Unit::Degrees(1.0) { 3 } else { 1 };
    let [least, most] = window;
    [0.0, 360.0, -360.0].into_iter().take(count).filter(move |shift| {
        low[0] + shift < most[0]
            && high[0] + shift > least[0]
            && low[1] < most[1]
            && high[1] > least[1]
    })
}

impl Overlay {
    pub(in crate::grids) fn misses_the_grid(&self) -> bool {
        self.near.is_empty()
    }

    fn cells_of<'p>(
        &self,
        polygons: impl Iterator<Item = &'p Polygon>,
        coverage: Coverage,
    ) -> Vec<Run> {
        covered(polygons.flat_map(Polygon::edges).collect(), self.shape, coverage)
    }

    /// The cells that the features cover between them.
    pub(in crate::grids) fn union(&self, coverage: Coverage) -> Grid<'static> {
        let polygons = || self.near.iter().map(|(_, polygon)| polygon);
        let each = polygons().flat_map(|polygon| self.cells_of([polygon].into_iter(), coverage));
        let mut runs: Vec<_> = each.collect();
        if coverage == Coverage::Whole {
            // Taken as one polygon, neighbours lose the edges that they share, and so gain the
            // cells that lie across those. Where they overlap drops out, but `each` has that.
            for group in self.neighbours() {
                runs.extend(self.cells_of(group.into_iter(), coverage));
            }
        }
        self.grid_of(merged(runs).into_iter().map(|run| (run, 0)).collect())
    }

    /// The groups of two polygons or more that shared edges join.
    fn neighbours(&self) -> impl Iterator<Item = Vec<&Polygon>> {
        // Each polygon leads to an earlier one of its group, and the first to itself.
        let mut earlier: Vec<_> = (0..self.near.len()).collect();
        let first_of = |earlier: &mut [usize], mut at: usize| {
            while earlier[at] != at {
                (earlier[at], at) = (earlier[earlier[at]], earlier[at]);
            }
            at
        };
        let mut owners = HashMap::new();
        for (index, (_, polygon)) in self.near.iter().enumerate() {
            for edge in
                polygon.edges().map(|edge| normalised(edge).map(|end| end.map(f64::to_bits)))
            {
                let owner = *owners.entry(edge).or_insert(index);
                let [one, other] = [owner, index].map(|at| first_of(&mut earlier, at));
                earlier[one.max(other)] = one.min(other);
            }
        }
        let mut groups = vec![Vec::new(); self.near.len()];
        for (index, (_, polygon)) in self.near.iter().enumerate() {
            groups[first_of(&mut earlier, index)].push(polygon);
        }
        groups.into_iter().filter(|group| group.len() > 1)
    }

    /// The cells that lie wholly within each feature, with its number as their label. Features
    /// that share a cell are in different grids.
    pub(in crate::grids) fn layers(&self) -> Vec<Grid<'static>> {
        let mut layers = vec![BTreeMap::<Run, i64>::new()];
        for (number, polygon) in &self.near {
            let runs = self.cells_of([polygon].into_iter(), Coverage::Whole);
            let is_free = |layer: &BTreeMap<Run, i64>, run: &Run| {
                let before =
                    layer.range(..Run { row: run.row, start: run.end, end: 0 }).next_back();
                before.is_none_or(|(other, _)| other.row != run.row || other.end <= run.start)
            };
            let free = layers.iter().position(|layer| runs.iter().all(|run| is_free(layer, run)));
            let index = free.unwrap_or(layers.len());
            layers.resize_with(layers.len().max(index + 1), BTreeMap::new);
            layers[index].extend(runs.into_iter().map(|run| (run, *number as i64)));
        }
        layers.into_iter().map(|layer| self.grid_of(layer.into_iter().collect())).collect()
    }

    fn grid_of(&self, runs: Vec<(Run, i64)>) -> Grid<'static> {
        Grid::new(self.shape[0], self.shape[1], LabelledRuns(runs))
    }
}
