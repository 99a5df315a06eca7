//! How a file's grids stack up into volumes, and where those lie in space.

use gridmill_core::support::limits::check_shape;
use gridmill_core::volume::Cuboid;

use crate::{Error, Result};

/// The share of a length by which it may pass a whole number of cells and not take another. Files
/// keep the size of a cell in 32 bits.
const FORGIVEN: f64 = 1e-6;

/// Checks the shape of an array of two or more axes, whose last are rows and columns.
pub(crate) fn checked_shape(shape: &[u64]) -> Result<Vec<usize>> {
    let [leading @ .., rows, cols] = shape else {
        return Err(Error::unsupported(format!("a {}-D array is no grid", shape.len())));
    };
    if shape.contains(&0) {
        return Err(Error::malformed(format!("an array of shape {shape:?} has no cells")));
    }
    check_shape(leading.iter().fold(*rows, |rows, &side| rows.saturating_mul(side)), *cols)?;
    Ok(shape.iter().map(|&side| side as usize).collect())
}

/// What a file says of the volumes that its grids are slices of.
#[derive(Clone, Debug, PartialEq)]
pub struct Stacking {
    /// The slices of one volume. `None` if the file says that its grids are channels or times.
    pub depth: Option<usize>,
    /// The items from one slice of a volume to the next. Those between belong to other volumes.
    pub step: usize,
    pub place: Option<VoxelPlace>,
}

impl Stacking {
    /// For an array of this shape in C order, whose last three axes are slices, rows and columns.
    pub(crate) fn of_shape(shape: &[usize], place: Option<VoxelPlace>) -> Self {
        Self { depth: Some(shape.iter().rev().nth(2).copied().unwrap_or(1)), step: 1, place }
    }

    /// For the axes that come before the rows, slowest first, each with whether it is that of the
    /// slices.
    pub(crate) fn of_axes(leading: &[(usize, bool)], place: Option<VoxelPlace>) -> Self {
        let grids =
            |axes: &[(usize, bool)]| axes.iter().fold(1, |all, axis| axis.0.saturating_mul(all));
        match leading.iter().rposition(|axis| axis.1) {
            Some(at) => Self { depth: Some(leading[at].0), step: grids(&leading[at + 1..]), place },
            None => Self { depth: (grids(leading) == 1).then_some(1), step: 1, place },
        }
    }
}

/// Where a volume lies: an affine map from cells to x, y and z in the file's own unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VoxelPlace {
    /// The centre of the first cell.
    origin: [f64; 3],
    /// From one slice to the next, from one row, and from one column.
    steps: [[f64; 3]; 3],
    unit: Option<(&'static str, f64)>,
}

/// Each unit's symbol, its length in metres, and its other spellings.
const UNITS: [(&str, f64, &[&str]); 7] = [
    ("m", 1.0, &["meter", "metre"]),
    ("cm", 1e-2, &["centimeter", "centimetre"]),
    ("mm", 1e-3, &["millimeter", "millimetre"]),
    ("um", 1e-6, &["micrometer", "micrometre", "micron", "µm", "μm", "\\u00b5m"]),
    ("nm", 1e-9, &["nanometer", "nanometre"]),
    ("angstrom", 1e-10, &["å"]),
    ("in", 0.0254, &["inch"]),
];

fn unit_named(unit: &str) -> Option<(&'static str, f64)> {
    let name = unit.trim().to_lowercase();
    let name = name.strip_suffix('s').unwrap_or(&name);
    let unit = UNITS.iter().find(|(symbol, _, others)| *symbol == name || others.contains(&name));
    unit.map(|&(symbol, metres, _)| (symbol, metres))
}

fn determinant([a, b, c]: [[f64; 3]; 3]) -> f64 {
    let term =
        |i: usize| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
    term(0) + term(1) + term(2)
}

/// A box that is written out of one volume of a file, or out of several, one after the other.
#[derive(Clone, Copy)]
pub struct Patch {
    pub window: Cuboid,
    pub volumes: usize,
    /// Where the whole volume lies.
    pub place: Option<VoxelPlace>,
}

impl Patch {
    /// The lengths of the axes that come before the rows.
    pub fn leading(&self) -> Vec<usize> {
        [self.volumes, self.window.depth][usize::from(self.volumes == 1)..].to_vec()
    }
}

impl VoxelPlace {
    /// `None` unless all numbers are finite and no step is zero. An unknown `unit` counts as none.
    pub(crate) fn new(origin: [f64; 3], steps: [[f64; 3]; 3], unit: &str) -> Option<Self> {
        let is_sound = steps.iter().chain([&origin]).flatten().all(|number| number.is_finite())
            && !steps.contains(&[0.0; 3]);
        is_sound.then_some(Self { origin, steps, unit: unit_named(unit) })
    }

    /// For slices along z, rows along y and columns along x. Both triples are in that order.
    pub(crate) fn upright([z, y, x]: [f64; 3], sides: [f64; 3], unit: &str) -> Option<Self> {
        Self::new(
            [x, y, z],
            [[0.0, 0.0, sides[0]], [0.0, sides[1], 0.0], [sides[2], 0.0, 0.0]],
            unit,
        )
    }

    /// The same where each axis has its own unit. The place is in that of x.
    pub(crate) fn upright_in(origin: [f64; 3], sides: [f64; 3], units: [&str; 3]) -> Option<Self> {
        let factor = |axis: usize| {
            unit_named(units[axis]).zip(unit_named(units[2])).map_or(1.0, |(own, x)| own.1 / x.1)
        };
        let converted = |numbers: [f64; 3]| [0, 1, 2].map(|axis| numbers[axis] * factor(axis));
        Self::upright(converted(origin), converted(sides), units[2])
    }

    /// The x, y and z of a slice, row and column. Whole numbers give the centre of a cell.
    pub fn point(&self, cell: [f64; 3]) -> [f64; 3] {
        let along =
            |axis: usize| (0..3).map(|index| cell[index] * self.steps[index][axis]).sum::<f64>();
        [0, 1, 2].map(|axis| self.origin[axis] + along(axis))
    }

    /// The x, y and z of a box's centre.
    pub fn centre(&self, of: Cuboid) -> [f64; 3] {
        self.point(
            [0, 1, 2].map(|axis| of.corner()[axis] as f64 + (of.size()[axis] as f64 - 1.0) / 2.0),
        )
    }

    /// The depth, height and width of one cell.
    pub fn cell_size(&self) -> [f64; 3] {
        self.steps.map(|[x, y, z]| x.hypot(y).hypot(z))
    }

    /// The volume of one cell, which is less than the product of its sides if it is sheared.
    pub fn cell_volume(&self) -> f64 {
        determinant(self.steps).abs()
    }

    /// The slice, row and column of a point that is given in the unit of `other`.
    pub(crate) fn cell_at(&self, point: [f64; 3], other: &Self) -> [f64; 3] {
        let scale = self.metres().zip(other.metres()).map_or(1.0, |(own, theirs)| theirs / own);
        let from_origin = [0, 1, 2].map(|axis| scale * point[axis] - self.origin[axis]);
        // Cramer's rule.
        [0, 1, 2].map(|axis| {
            let mut steps = self.steps;
            steps[axis] = from_origin;
            determinant(steps) / determinant(self.steps)
        })
    }

    /// The unit's symbol, such as `mm` or `um`, if the file has one.
    pub fn unit(&self) -> Option<&'static str> {
        Some(self.unit?.0)
    }

    /// The length of that unit in metres.
    pub fn metres(&self) -> Option<f64> {
        Some(self.unit?.1)
    }

    /// Where a part of the volume lies whose first cell is the one at this slice, row and column.
    pub fn window(&self, corner: [usize; 3]) -> Self {
        Self { origin: self.point(corner.map(|index| index as f64)), ..*self }
    }

    /// The fewest slices, rows and columns that are at least so many metres long.
    #[doc(hidden)]
    pub fn cells_in(place: Option<&Self>, metres: [f64; 3]) -> Result<[usize; 3]> {
        let (sides, unit) = place.and_then(|place| Some((place.cell_size(), place.metres()?))).ok_or_else(|| {
            Error::usage("a length needs the size of a cell and its unit, and the file does not give them")
        })?;
        // No volume is as long as the cap, which keeps the number fit for a table.
        Ok([0, 1, 2].map(|axis| {
            (metres[axis] / unit / sides[axis] * (1.0 - FORGIVEN)).ceil().min(1e18) as usize
        }))
    }

    pub(crate) fn steps(&self) -> [[f64; 3]; 3] {
        self.steps
    }

    /// Whether the corners of a volume of this shape lie within a hundredth of a cell under both.
    pub(crate) fn agrees_with(&self, other: &Self, shape: [usize; 3]) -> bool {
        let scale = self.metres().zip(other.metres()).map_or(1.0, |(own, theirs)| theirs / own);
        let near = 0.01 * self.cell_size().into_iter().fold(f64::MAX, f64::min);
        (0..8).all(|corner: usize| {
            let cell = [0, 1, 2].map(|axis| (shape[axis] * (corner >> axis & 1)) as f64);
            let (own, theirs) = (self.point(cell), other.point(cell));
            (0..3).all(|axis| (own[axis] - scale * theirs[axis]).abs() <= near)
        })
    }
}
