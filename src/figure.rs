//! What an answer places on a grid. Tables, pictures and cuts all take this one type.

use gridmill_core::outline::Point;
use gridmill_core::solve::circle::Circle;
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::regions::Extent;

#[derive(Clone, Copy, Debug)]
pub enum Figure {
    /// A square or rectangle that overlaps no other, with its rank from 1 within its part.
    Ranked(Rect, usize),
    /// A place of `fit` or the bounding box of a part, which may overlap others.
    Box(Rect),
    Circle(Circle),
    Turned(Turned),
}

/// A rectangle or circle that does not follow the cells.
#[derive(Clone, Copy, Debug)]
pub struct Turned {
    /// Its row and column, with their fractions.
    pub centre: [f64; 2],
    /// The rows and columns from the centre to the middles of two sides that meet. Cells may be
    /// oblong, so in them it is a parallelogram, or the ellipse that fills one.
    pub arms: [[f64; 2]; 2],
    /// The rows and columns of the grid.
    pub grid_shape: [usize; 2],
    pub size: TurnedSize,
    pub is_in_metres: bool,
    /// Its centre in the input's coordinates.
    pub position: Point,
    pub rank: usize,
}

/// As the table gives it.
#[derive(Clone, Copy, Debug)]
pub enum TurnedSize {
    Rect { length: f64, breadth: f64, angle: f64 },
    Circle { radius: f64 },
}

/// A row that has a position.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    pub figure: Figure,
    /// Its label and region, under `--each`.
    pub part: Option<Extent>,
}

/// A grid's findings, in the order of the table's rows. `next` may run on the current rayon pool.
pub type Findings = Box<dyn Iterator<Item = Finding> + Send>;
