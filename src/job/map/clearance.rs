//! `map_radius`: how far it is on the ground from a circle's centre to the edge of a clear cell.

use gridmill_core::grid::{Grid, bit};
use gridmill_core::solve::circle::Circle;
use gridmill_geo::Sides;

use super::Scale;

impl Scale {
    /// The distance in metres from a circle's centre to the nearest clear cell. `cells` are those
    /// that were searched, and `corner` is their first row and column in the whole grid.
    pub(in crate::job) fn clearance(
        &self,
        circle: Circle,
        cells: &Grid<'_>,
        corner: [usize; 2],
    ) -> Option<f64> {
        let cell = self.0.cell_at([circle.row as f64 + 0.5, circle.col as f64 + 0.5])?;
        let centre = [circle.row - corner[0], circle.col - corner[1]];
        Some(self.tidied(to_nearest_clear(cells, centre, circle.squared, cell)))
    }
}

/// The cells within the circle are known to be set, so only a thin ring around it is read. Cells
/// outside the grid count as clear.
fn to_nearest_clear(grid: &Grid<'_>, [row, col]: [usize; 2], squared: u64, cell: Sides) -> f64 {
    let gap = |cells: usize, side: f64| (cells as f64 - 0.5).max(0.0) * side;
    let mut nearest = gap((row + 1).min(grid.rows() - row), cell.height)
        .min(gap((col + 1).min(grid.cols() - col), cell.width))
        .min(((squared as f64).sqrt() - 0.5) * cell.height.max(cell.width));
    let mut buffer = Vec::new();
    for down in 0.. {
        let rise = gap(down, cell.height);
        if rise >= nearest {
            break;
        }
        let inside = squared.saturating_sub((down as u64).pow(2));
        let first = inside.checked_sub(1).map_or(0, |less| less.isqrt() as usize + 1);
        // The grid's edge is no nearer than `nearest`, so all these cells lie in the grid.
        let reach = (nearest * nearest - rise * rise).sqrt() / cell.width + 0.5;
        let end = (reach.ceil() as usize).min(col + 1).min(grid.cols() - col);
        if first >= end {
            continue;
        }
        for row in [row - down, row + down] {
            for cols in [col + 1 - end..col + 1 - first, col + first..col + end] {
                let bytes = cols.start / 8..cols.end.div_ceil(8);
                let slab = grid.slab(row..row + 1, bytes.clone(), &mut buffer);
                let clear = cols.filter(|at| !bit(slab.row(0), at - 8 * bytes.start));
                let distances = clear.map(|at| rise.hypot(gap(at.abs_diff(col), cell.width)));
                nearest = distances.fold(nearest, f64::min);
            }
        }
    }
    nearest
}

#[cfg(test)]
mod tests {
    use gridmill_core::grid::Bitmap;
    use gridmill_core::solve::circle;

    use super::*;

    #[test]
    fn it_is_the_least_distance_to_any_clear_cell() {
        let cell = Sides { height: 10.0, width: 10.09, area: 100.9 };
        for period in 5..150 {
            let is_set = |row: usize, col: usize| {
                !(row * row * 7 + col * 13 + row * col).is_multiple_of(period)
            };
            let bitmap = Bitmap::from_fn(23, 31, is_set);
            let Some(found) = circle::largest(&bitmap.grid()) else { continue };
            let gap = |at: usize, centre: usize| (at.abs_diff(centre + 1) as f64 - 0.5).max(0.0);
            // With a border of clear cells.
            let padded = (0..25).flat_map(|row| (0..33).map(move |col| (row, col)));
            let clear = padded
                .filter(|&(row, col)| row % 24 == 0 || col % 32 == 0 || !is_set(row - 1, col - 1));
            let expected = clear
                .map(|(row, col)| {
                    (gap(row, found.row) * cell.height).hypot(gap(col, found.col) * cell.width)
                })
                .fold(f64::MAX, f64::min);
            let got = to_nearest_clear(&bitmap.grid(), [found.row, found.col], found.squared, cell);
            assert!((got - expected).abs() < 1e-9, "{period}: {got}, not {expected}");
        }
    }
}
