//! A picture of a grid with rectangles outlined. Set cells are light, and clear ones dark.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::grid_image::{ANSWER, CLEAR, Colour, Image, RUNNER_UP, SET, mix};
use crate::Result;
use crate::grid::Grid;

/// The longer side in pixels that large grids are scaled down to.
const LARGEST: usize = 1600;
/// The longer side in pixels that small grids are scaled up towards.
const COMFORTABLE: usize = 960;
const LARGEST_CELL: usize = 48;
/// The shorter side in pixels that thin grids are stretched to.
const THINNEST: usize = 32;
/// The side in pixels that an outline is widened to, so that it can be found.
const SMALLEST_OUTLINE: usize = 9;

/// The rows and the columns of a rectangle of cells.
pub(crate) type Cells = [Range<usize>; 2];

/// A PNG of the grid with each rectangle outlined: the first in red, the others in blue.
pub(crate) fn outlined(grid: &Grid, rectangles: &[Cells]) -> Result<Vec<u8>> {
    let mut view = View::new(grid, COMFORTABLE);
    for (index, cells) in rectangles.iter().enumerate().rev() {
        view.outline(cells, if index == 0 { ANSWER } else { RUNNER_UP });
    }
    view.image.png()
}

/// How the cells along one side of a grid map to pixels.
#[derive(Clone, Copy)]
struct Axis {
    cells: usize,
    pixels: usize,
}

impl Axis {
    /// Groups of cells that are averaged: a pixel each, or a cell each when those are larger.
    fn bins(self) -> usize {
        self.cells.min(self.pixels)
    }

    fn bin_of(self, cell: usize) -> usize {
        cell * self.bins() / self.cells
    }

    fn first_cell(self, bin: usize) -> usize {
        (bin * self.cells).div_ceil(self.bins())
    }

    fn pixels_of(self, cells: &Range<usize>) -> Range<usize> {
        let start = cells.start * self.pixels / self.cells;
        let end = (cells.end * self.pixels).div_ceil(self.cells);
        let growth = SMALLEST_OUTLINE.saturating_sub(end - start).div_ceil(2);
        start.saturating_sub(growth)..(end + growth).min(self.pixels)
    }
}

/// A grid drawn to scale.
pub(super) struct View {
    pub(super) image: Image,
    axes: [Axis; 2],
}

impl View {
    /// Small grids grow by a whole factor until their longer side is about `comfortable` pixels.
    pub(super) fn new(grid: &Grid, comfortable: usize) -> Self {
        let shape = [grid.rows().max(1), grid.cols().max(1)];
        let longer = shape[0].max(shape[1]);
        let zoom = (comfortable / longer).clamp(1, LARGEST_CELL);
        let axes @ [down, across] = shape.map(|cells| {
            let pixels = if longer > LARGEST { cells * LARGEST / longer } else { cells * zoom };
            Axis { cells, pixels: pixels.max(THINNEST) }
        });
        let counts = count_bins(grid, axes);
        let image = Image::from_fn(down.pixels, across.pixels, |y, x| {
            let (row, col) = (y * down.bins() / down.pixels, x * across.bins() / across.pixels);
            let size = |axis: Axis, bin| (axis.first_cell(bin + 1) - axis.first_cell(bin)) as f32;
            let set = counts[row * across.bins() + col].load(Relaxed) as f32;
            let colour = mix(CLEAR, SET, set / (size(down, row) * size(across, col)));
            let is_cell_edge = zoom >= 12 && (y % zoom == 0 || x % zoom == 0);
            if is_cell_edge { mix(colour, [128; 3], 0.3) } else { colour }
        });
        Self { image, axes }
    }

    pub(super) fn outline(&mut self, cells: &Cells, colour: Colour) {
        if cells.iter().all(|span| !span.is_empty()) {
            self.image.frame([0, 1].map(|axis| self.axes[axis].pixels_of(&cells[axis])), colour, 3);
        }
    }
}

/// The set cells of each bin, from one parallel pass over the grid.
fn count_bins(grid: &Grid, [down, across]: [Axis; 2]) -> Vec<AtomicU64> {
    let counts: Vec<_> = (0..down.bins() * across.bins()).map(|_| AtomicU64::new(0)).collect();
    grid.pieces(256 << 10).par_iter().for_each_init(Vec::new, |buffer, (rows, bytes)| {
        if grid.stopped() {
            return;
        }
        let cols = bytes.start * 8..grid.cols().min(bytes.end * 8);
        let bins = across.bin_of(cols.start)..across.bin_of(cols.end - 1) + 1;
        let edge = |bin| across.first_cell(bin).clamp(cols.start, cols.end) - cols.start;
        let edges: Vec<_> = (bins.start..=bins.end).map(edge).collect();
        let mut sums = vec![0; bins.len()];
        for (row, bits) in rows.clone().zip(grid.slab(rows.clone(), bytes, buffer).iter()) {
            for (sum, edges) in sums.iter_mut().zip(edges.windows(2)) {
                *sum += count_ones(bits, edges[0]..edges[1]);
            }
            if row + 1 == rows.end || down.bin_of(row + 1) != down.bin_of(row) {
                let totals = &counts[down.bin_of(row) * across.bins()..][bins.clone()];
                for (total, sum) in totals.iter().zip(&mut sums) {
                    total.fetch_add(std::mem::take(sum), Relaxed);
                }
            }
        }
    });
    counts
}

fn count_ones(bits: &[u8], cols: Range<usize>) -> u64 {
    // A word loaded at any bit holds at least this many cells.
    const STEP: usize = 56;
    let count = |col: usize| {
        let rest = &bits[col / 8..];
        let word = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)));
        let cells = u64::from_be_bytes(word) << (col % 8) >> (64 - STEP.min(cols.end - col));
        u64::from(cells.count_ones())
    };
    cols.clone().step_by(STEP).map(count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Bitmap;
    use crate::support::random::Random;

    #[test]
    fn bins_count_each_cell_once() {
        let mut random = Random::new(1);
        for (rows, cols, pixels) in [(50, 333, 7), (5, 9, 64), (2, 2_200_000, 3)] {
            let bitmap = Bitmap::from_fn(rows, cols, |_, _| random.chance(0.5));
            let axes @ [down, across] = [rows, cols].map(|cells| Axis { cells, pixels });
            let mut expected = vec![0; down.bins() * across.bins()];
            for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
                expected[down.bin_of(row) * across.bins() + across.bin_of(col)] +=
                    u64::from(bitmap.get(row, col));
            }
            let counts = count_bins(&bitmap.grid(), axes).into_iter().map(AtomicU64::into_inner);
            assert_eq!(counts.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn the_outline_lies_on_the_rectangle() {
        let bitmap = Bitmap::from_fn(2, 3, |_, col| col > 0);
        let png = outlined(&bitmap.grid(), &[[0..2, 1..3]]).unwrap();
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        assert_eq!(reader.info().size(), (3 * 48, 2 * 48));
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        let row = &pixels.as_chunks::<3>().0[20 * 3 * 48..];
        assert_eq!([row[47], row[48], row[3 * 48 - 1]], [CLEAR, ANSWER, ANSWER]);
        assert_eq!(row[60], mix(SET, ANSWER, 0.2));
    }
}
