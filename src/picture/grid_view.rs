//! The cells of a grid, drawn to scale. Set cells are light, clear ones dark, and nodata hatched.
//! Over a photograph, set cells show it and clear ones dim it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gridmill_core::grid::{Grid, LabelRuns};
use rayon::prelude::*;

use super::grid_image::{Area, CLEAR, Colour, Image, SET, UNEXPLORED, mix, nodata_at};
use crate::Result;

/// The longer side in pixels that large grids are scaled down to.
const LARGEST: usize = 1600;
const LARGEST_CELL: usize = 48;
/// Cells of this many pixels or more have lines between them.
const RULED_CELL: usize = 12;
/// The shorter side in pixels that thin grids are stretched to.
const THINNEST: usize = 32;
/// The side in pixels that an outline is widened to, so that it can be found.
const SMALLEST_OUTLINE: usize = 9;

/// How much of a photograph a clear cell hides.
pub(super) const DIMMING: f32 = 0.65;

/// The rows and the columns of a rectangle of cells.
pub(super) type Cells = [Range<usize>; 2];

/// How the cells along one side of a picture map to pixels.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The first cell that is drawn. Bins count from there.
    pub(super) first: usize,
    pub(super) cells: usize,
    pub(super) pixels: usize,
}

/// What one row or column of pixels shows.
struct PixelLine {
    bin: usize,
    /// Those along its bin.
    cells: f32,
    starts_bin: bool,
}

impl Axis {
    /// Few cells grow by a whole factor until the longer side is about `comfortable` pixels.
    pub(super) fn pair(shown: &Cells, comfortable: usize) -> [Self; 2] {
        let longer = shown[0].len().max(shown[1].len()).max(1);
        let zoom = (comfortable / longer).clamp(1, LARGEST_CELL);
        shown.each_ref().map(|span| {
            let cells = span.len().max(1);
            let pixels = if longer > LARGEST { cells * LARGEST / longer } else { cells * zoom };
            Self { first: span.start, cells, pixels: pixels.max(THINNEST) }
        })
    }

    pub(super) fn span(self) -> Range<usize> {
        self.first..self.first + self.cells
    }

    pub(super) fn pixels_per_cell(self) -> f64 {
        self.pixels as f64 / self.cells as f64
    }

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

    fn lines(self) -> Vec<PixelLine> {
        let bin_at = |pixel: usize| pixel * self.bins() / self.pixels;
        let line = |pixel: usize| {
            let bin = bin_at(pixel);
            PixelLine {
                bin,
                cells: (self.first_cell(bin + 1) - self.first_cell(bin)) as f32,
                starts_bin: pixel == 0 || bin_at(pixel - 1) != bin,
            }
        };
        (0..self.pixels).map(line).collect()
    }

    /// The pixels that show any of these cells.
    pub(super) fn pixels_of(self, cells: &Range<usize>) -> Range<usize> {
        let scaled = |cell: usize| cell.saturating_sub(self.first).min(self.cells) * self.pixels;
        scaled(cells.start) / self.cells..scaled(cells.end).div_ceil(self.cells)
    }

    pub(super) fn outline_of(self, cells: &Range<usize>) -> Range<usize> {
        let Range { start, end } = self.pixels_of(cells);
        let growth = SMALLEST_OUTLINE.saturating_sub(end - start).div_ceil(2);
        start.saturating_sub(growth)..(end + growth).min(self.pixels)
    }
}

/// Gives an image's colour at each of these rows and columns of the grid, where it has one.
pub(crate) type Photo<'a> = dyn Fn([&[f64]; 2]) -> Result<Vec<Option<Colour>>> + 'a;

/// What is drawn under the answers.
#[derive(Clone, Copy)]
pub(crate) struct Backdrop<'a> {
    pub(crate) grid: &'a Grid<'a>,
    /// The cells that are not nodata.
    pub(crate) valid: Option<&'a Grid<'a>>,
    /// The clear cells of a robot's map that are no walls.
    pub(crate) unexplored: Option<&'a Grid<'a>>,
    pub(crate) photo: Option<&'a Photo<'a>>,
    /// The colour of each label, if set cells are to be tinted by theirs.
    pub(crate) label_colour: Option<&'a dyn Fn(i64) -> Colour>,
}

impl<'a> Backdrop<'a> {
    /// Set and clear cells, and nothing else.
    pub(crate) fn plain(grid: &'a Grid<'a>) -> Self {
        Self { grid, valid: None, unexplored: None, photo: None, label_colour: None }
    }
}

pub(super) struct View {
    pub(super) image: Image,
    pub(super) axes: [Axis; 2],
    pub(super) shows_nodata: bool,
    pub(super) shows_unexplored: bool,
    pub(super) shows_photo: bool,
    /// The colour of each label in view, if set cells are tinted by theirs.
    pub(super) labels: Option<BTreeMap<i64, Colour>>,
}

impl View {
    pub(super) fn whole(grid: &Grid, comfortable: usize) -> Self {
        let axes = Axis::pair(&[0..grid.rows(), 0..grid.cols()], comfortable);
        Self::over(Backdrop::plain(grid), axes, None)
    }

    pub(super) fn new(backdrop: Backdrop<'_>, axes: [Axis; 2]) -> Result<Self> {
        let [rows, cols] = axes.map(|axis| -> Vec<f64> {
            let centre = |pixel| axis.first as f64 + (pixel as f64 + 0.5) / axis.pixels_per_cell();
            (0..axis.pixels).map(centre).collect()
        });
        Ok(Self::over(
            backdrop,
            axes,
            backdrop.photo.map(|photo| photo([&rows, &cols])).transpose()?,
        ))
    }

    fn over(backdrop: Backdrop<'_>, axes: [Axis; 2], photo: Option<Vec<Option<Colour>>>) -> Self {
        let [down, across] = axes;
        let shown = backdrop.grid.window(down.span(), across.span());
        let set = count_bins(&shown, axes);
        let valid = backdrop.valid.map(|valid| valid.window(down.span(), across.span()));
        let valid = valid
            .filter(|valid| valid.count_set() < valid.rows() as u64 * valid.cols() as u64)
            .map(|valid| count_bins(&valid, axes));
        let unexplored = backdrop.unexplored.map(|cells| cells.window(down.span(), across.span()));
        let unexplored =
            unexplored.filter(|cells| cells.count_set() > 0).map(|cells| count_bins(&cells, axes));
        let (tints, labels) =
            backdrop.label_colour.map(|colour_of| label_tints(&shown, axes, colour_of)).unzip();
        let is_ruled =
            photo.is_none() && axes.iter().all(|axis| axis.pixels >= RULED_CELL * axis.cells);
        let [rows, cols] = axes.map(Axis::lines);
        let image = Image::from_fn(down.pixels, across.pixels, |y, x| {
            let (row, col) = (&rows[y], &cols[x]);
            let bin = row.bin * across.bins() + col.bin;
            let size = row.cells * col.cells;
            let set = set[bin].load(Relaxed) as f32;
            if let Some(photo) = &photo {
                let seen = photo[y * across.pixels + x].unwrap_or_else(|| nodata_at(y, x));
                return mix(seen, CLEAR, DIMMING * (1.0 - set / size));
            }
            let grey = unexplored.as_ref().map_or(0.0, |cells| cells[bin].load(Relaxed) as f32);
            let clear =
                if grey > 0.0 { mix(CLEAR, UNEXPLORED, grey / (size - set)) } else { CLEAR };
            let valid = valid.as_ref().map_or(size, |valid| valid[bin].load(Relaxed) as f32);
            let nodata = size - valid.max(set);
            let unset = if nodata > 0.0 {
                mix(clear, nodata_at(y, x), nodata / (size - set))
            } else {
                clear
            };
            let colour = mix(unset, tints.as_ref().map_or(SET, |tints| tints[bin]), set / size);
            let is_on_line = is_ruled && (row.starts_bin || col.starts_bin);
            if is_on_line { mix(colour, [128; 3], 0.3) } else { colour }
        });
        Self {
            image,
            axes,
            shows_nodata: photo.as_ref().map_or(valid.is_some(), |photo| photo.contains(&None)),
            shows_unexplored: unexplored.is_some() && photo.is_none(),
            shows_photo: photo.is_some(),
            labels,
        }
    }

    /// The pixels of an outline around these cells.
    pub(super) fn area_of(&self, cells: &Cells) -> Area {
        [0, 1].map(|axis| self.axes[axis].outline_of(&cells[axis]))
    }

    pub(super) fn outline(&mut self, cells: &Cells, colour: Colour) {
        if cells.iter().all(|span| !span.is_empty()) {
            let area = self.area_of(cells);
            self.image.tint(area.clone(), colour, 0.2);
            self.image.frame(area, colour, 3);
        }
    }
}

/// The colour of each bin's set cells, by a label in its first row; and of each label seen so.
fn label_tints(
    grid: &Grid,
    [down, across]: [Axis; 2],
    colour_of: &dyn Fn(i64) -> Colour,
) -> (Vec<Colour>, BTreeMap<i64, Colour>) {
    let mut labels = BTreeMap::new();
    let mut tints = vec![SET; down.bins() * across.bins()];
    let mut runs = LabelRuns::default();
    for (bin, tints) in tints.chunks_mut(across.bins()).enumerate() {
        let row = down.first_cell(bin);
        runs.clear();
        if row >= grid.rows() || !grid.source().label_runs(row..row + 1, &mut runs) {
            continue;
        }
        for run in runs.row(0) {
            let bins = across.bin_of(run.start as usize)..=across.bin_of(run.end as usize - 1);
            tints[bins].fill(
                *labels.entry(run.label).or_insert_with(|| mix(SET, colour_of(run.label), 0.45)),
            );
        }
    }
    (tints, labels)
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
    use gridmill_core::grid::Bitmap;
    use gridmill_core::support::random::Random;

    #[test]
    fn bins_count_each_cell_once() {
        let mut random = Random::new(1);
        for (rows, cols, pixels) in [(50, 333, 7), (5, 9, 64), (2, 2_200_000, 3)] {
            let bitmap = Bitmap::from_fn(rows, cols, |_, _| random.chance(0.5));
            let axes @ [down, across] = [rows, cols].map(|cells| Axis { first: 0, cells, pixels });
            let mut expected = vec![0; down.bins() * across.bins()];
            for (row, col) in (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))) {
                expected[down.bin_of(row) * across.bins() + across.bin_of(col)] +=
                    u64::from(bitmap.get(row, col));
            }
            let counts = count_bins(&bitmap.grid(), axes).into_iter().map(AtomicU64::into_inner);
            assert_eq!(counts.collect::<Vec<_>>(), expected);
        }
    }
}
