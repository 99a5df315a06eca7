//! How large a grid's cells are on the ground.

use gridmill_core::grid::Area;
use gridmill_core::outline::Point;

use crate::definition::Unit;
use crate::georef::Georef;
use crate::projection::Projection;
use crate::system::CoordinateSystem;

/// The share by which a length or an area may differ from another and still count as the same.
pub const CELL_TOLERANCE: f64 = 0.01;

/// The scale is measured over so many metres, which drowns the rounding of inverse formulas.
const STEP_METRES: f64 = 100.0;
/// Over so many metres the scale of a map changes little, so that one sample stands for it.
const EVEN_METRES: f64 = 1e4;
/// The most samples of the scale along each side of an area.
const MOST_SAMPLES: usize = 32;

/// The size of a cell or a block of cells, which is a parallelogram and may be turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sides {
    /// The side that runs down the rows.
    pub height: f64,
    /// The side that runs along a row.
    pub width: f64,
    pub area: f64,
}

impl Sides {
    /// A grid's cell, in the units of its map.
    pub fn on_map(georef: &Georef) -> Self {
        let [down, along] = georef.steps().map(|[x, y]| [x, y, 0.0]);
        Self::spanned_by(down, along)
    }

    fn spanned_by(down: [f64; 3], along: [f64; 3]) -> Self {
        let length = |[x, y, z]: [f64; 3]| x.hypot(y).hypot(z);
        let cross = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| down[a] * along[b] - down[b] * along[a]);
        Self { height: length(down), width: length(along), area: length(cross) }
    }

    fn times(self, down: f64, along: f64) -> Self {
        Self {
            height: self.height * down,
            width: self.width * along,
            area: self.area * down * along,
        }
    }

    /// The ratio of the axes of the ellipse that a circle in cells is here, less 1.
    pub fn oblongness(self) -> f64 {
        let mean = (self.height.powi(2) + self.width.powi(2)) / (2.0 * self.area);
        mean + (mean * mean - 1.0).max(0.0).sqrt() - 1.0
    }

    /// The least and the most length that a unit circle in cells has here.
    fn stretches(self) -> [f64; 2] {
        let ratio = self.oblongness() + 1.0;
        [(self.area / ratio).sqrt(), (self.area * ratio).sqrt()]
    }
}

/// The ground under the parallelogram that two steps on the map span at a point.
fn measure(projection: &Projection, [x, y]: Point, steps: [Point; 2]) -> Option<Sides> {
    let on_ground = |[across, up]: Point| {
        let share = STEP_METRES / (across.hypot(up) * projection.unit_metres());
        let end = |sign: f64| {
            let point = [x + sign * share * across, y + sign * share * up];
            Some(projection.in_space(projection.unproject(point)?))
        };
        let (from, to) = (end(-0.5)?, end(0.5)?);
        Some([0, 1, 2].map(|axis| (to[axis] - from[axis]) / share))
    };
    let sides = Sides::spanned_by(on_ground(steps[0])?, on_ground(steps[1])?);
    sides.area.is_finite().then_some(sides)
}

/// Whether the map's own lengths are those on the ground within these corners, to the tolerance.
/// A place that cannot be unprojected says nothing against it.
pub(crate) fn is_true_to_scale(projection: &Projection, corners: [Point; 2]) -> bool {
    let [[left, low], [right, high]] = corners;
    let unit = 1.0 / projection.unit_metres();
    let is_true = |point| {
        let sides = measure(projection, point, [[0.0, unit], [unit, 0.0]]);
        let is_near_one = |stretch: &f64| (stretch.recip() - 1.0).abs() <= CELL_TOLERANCE;
        sides.is_none_or(|sides| sides.stretches().iter().all(is_near_one))
    };
    let is_small = (right - left).hypot(high - low) < EVEN_METRES * unit;
    let shares: &[f64] = if is_small { &[0.5] } else { &[0.5, 0.0, 0.25, 0.75, 1.0] };
    shares.iter().all(|across| {
        shares.iter().all(|up| is_true([left + across * (right - left), low + up * (high - low)]))
    })
}

/// Whether its cells are under 1, and all but the outermost lie within the range of degrees.
fn could_be_degrees(georef: &Georef, rows: usize, cols: usize) -> bool {
    let Sides { height, width, .. } = Sides::on_map(georef);
    let fits =
        |[x, y]: Point| CoordinateSystem::could_be_degrees([x.abs() - width, y.abs() - height]);
    height.max(width) < 1.0 && georef.bounds(rows, cols).into_iter().all(fits)
}

/// Measures the cells of one grid in metres on the ground.
#[derive(Clone, Debug)]
pub struct Ground {
    georef: Georef,
    /// `None` where the map's own lengths stand for those on the ground.
    projection: Option<Projection>,
    /// A cell in the map's own metres, roughly if the map is in degrees.
    own: Sides,
}

impl Ground {
    /// For a grid of this shape. A unit that is unknown is taken for the metre. `None` if it could
    /// be the degree, and for angles that gridmill cannot place on an ellipsoid.
    pub fn of(georef: &Georef, rows: usize, cols: usize) -> Option<Self> {
        let projection = georef.system().projection().ok();
        let (metres, projection) = match georef.system().unit() {
            Unit::Unknown if could_be_degrees(georef, rows, cols) => return None,
            Unit::Unknown => (1.0, None),
            Unit::Degrees(_) => (projection?.unit_metres(), projection),
            Unit::Metres(metres) => {
                let bounds = georef.bounds(rows, cols);
                (metres, projection.filter(|projection| !is_true_to_scale(projection, bounds)))
            }
        };
        let own = Sides::on_map(georef).times(metres, metres);
        Some(Self { georef: georef.clone(), projection: projection.cloned(), own })
    }

    /// The size of every cell, if the map's own lengths are used.
    pub fn even_cell(&self) -> Option<Sides> {
        self.projection.is_none().then_some(self.own)
    }

    /// The size of a cell at a row and column with their fractions. `None` off the Earth.
    pub fn cell_at(&self, place: [f64; 2]) -> Option<Sides> {
        let Some(projection) = &self.projection else { return Some(self.own) };
        measure(projection, self.georef.place(place), self.georef.steps())
    }

    /// How many samples of the scale an area needs down its rows and along them.
    fn sample_counts(&self, area: &Area) -> [usize; 2] {
        let lengths = [(&area.rows, self.own.height), (&area.cols, self.own.width)];
        lengths.map(|(cells, side)| {
            ((cells.len() as f64 * side / EVEN_METRES) as usize).min(MOST_SAMPLES - 1) + 1
        })
    }

    /// The size of a block of cells. Its height and width are measured through its middle.
    pub fn size_of(&self, area: &Area) -> Option<Sides> {
        let (rows, cols) = (area.rows.len() as f64, area.cols.len() as f64);
        if let Some(cell) = self.even_cell() {
            return Some(cell.times(rows, cols));
        }
        let cell = |down: f64, along: f64| {
            self.cell_at([
                area.rows.start as f64 + down * rows,
                area.cols.start as f64 + along * cols,
            ])
        };
        let mean = |count: usize, value: &dyn Fn(f64) -> Option<f64>| {
            let values = (0..count).map(|index| value((index as f64 + 0.5) / count as f64));
            Some(values.sum::<Option<f64>>()? / count as f64)
        };
        let typical = match self.sample_counts(area) {
            [1, 1] => cell(0.5, 0.5)?,
            [downs, alongs] => Sides {
                height: mean(downs, &|down| Some(cell(down, 0.5)?.height))?,
                width: mean(alongs, &|along| Some(cell(0.5, along)?.width))?,
                area: mean(downs, &|down| mean(alongs, &|along| Some(cell(down, along)?.area)))?,
            },
        };
        Some(typical.times(rows, cols))
    }

    /// The least and the most that each measure of a cell is in an area. `None` off the Earth.
    pub fn extremes(&self, area: &Area) -> Option<[Sides; 2]> {
        if let Some(cell) = self.even_cell() {
            return Some([cell; 2]);
        }
        let centres = |cells: &std::ops::Range<usize>, count: usize| {
            let (first, step) = (cells.start as f64 + 0.5, (cells.len() - 1) as f64 / count as f64);
            (0..=count).map(move |index| first + index as f64 * step)
        };
        let [downs, alongs] = self.sample_counts(area);
        let places = centres(&area.rows, downs)
            .flat_map(|row| centres(&area.cols, alongs).map(move |col| [row, col]));
        let each = |one: Sides, other: Sides, pick: fn(f64, f64) -> f64| Sides {
            height: pick(one.height, other.height),
            width: pick(one.width, other.width),
            area: pick(one.area, other.area),
        };
        let cells = places.filter_map(|place| Some([self.cell_at(place)?; 2]));
        cells.reduce(|[least, most], [cell, _]| {
            [each(least, cell, f64::min), each(most, cell, f64::max)]
        })
    }
}
