//! A grid made of other grids, each laid at its own place.

use std::ops::Range;

use super::set_runs::runs_within;
use super::{Grid, LabelRuns, SetRuns, Source, paint};

/// A grid and the place of its first cell. It must lie wholly inside the grid that it is part of.
#[derive(Clone)]
pub struct Tile {
    pub grid: Grid<'static>,
    pub top: usize,
    pub left: usize,
}

impl Tile {
    fn rows(&self) -> Range<usize> {
        self.top..self.top + self.grid.rows()
    }

    fn own(&self, rows: &Range<usize>) -> Range<usize> {
        rows.start - self.top..rows.end - self.top
    }
}

struct Tiled {
    tiles: Vec<Tile>,
    /// The rows at which a tile starts or ends, and between them the bands.
    edges: Vec<usize>,
    /// The tiles that cross each band, from the left.
    bands: Vec<Vec<u32>>,
    has_labels: bool,
    stopped: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Grid<'static> {
    /// The cells that some tile sets. Tiles may overlap, but with labels no two may set one cell.
    /// `stopped` speaks for the storage of them all.
    #[doc(hidden)]
    pub fn of_tiles(
        [rows, cols]: [usize; 2],
        mut tiles: Vec<Tile>,
        has_labels: bool,
        stopped: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        tiles.sort_by_key(|tile| tile.left);
        let ends = tiles.iter().flat_map(|tile| [tile.top, tile.rows().end]);
        let mut edges: Vec<_> = ends.chain([0, rows]).collect();
        edges.sort_unstable();
        edges.dedup();
        let mut bands = vec![Vec::new(); edges.len() - 1];
        for (index, tile) in (0..).zip(&tiles) {
            let band = |row: usize| edges.partition_point(|&edge| edge < row);
            bands[band(tile.top)..band(tile.rows().end)]
                .iter_mut()
                .for_each(|band| band.push(index));
        }
        Self::new(rows, cols, Tiled { tiles, edges, bands, has_labels, stopped: Box::new(stopped) })
    }

    /// A grid with every cell set, and of one label.
    #[doc(hidden)]
    pub fn full([rows, cols]: [usize; 2], label: i64) -> Self {
        Self::new(rows, cols, Full { cols: cols as u32, label })
    }
}

impl Tiled {
    /// Each band's share of `rows`, with its tiles.
    fn parts(
        &self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, impl Iterator<Item = &Tile>)> {
        let first = self.edges.partition_point(|&edge| edge <= rows.start) - 1;
        let parts =
            self.edges[first..].windows(2).zip(&self.bands[first..]).map(move |(ends, band)| {
                let tiles = band.iter().map(|&index| &self.tiles[index as usize]);
                (ends[0].max(rows.start)..ends[1].min(rows.end), tiles)
            });
        parts.take_while(|(rows, _)| !rows.is_empty())
    }

    /// For each band's share of `rows`, its height and what `read` gives for each of its tiles
    /// with the tile's first column. `None` if `read` fails for any.
    fn gather<T: Default>(
        &self,
        rows: Range<usize>,
        read: impl Fn(&dyn Source, Range<usize>, &mut T) -> bool,
    ) -> Option<Vec<Band<T>>> {
        let of_tile = |tile: &Tile, rows: &Range<usize>| {
            let mut runs = T::default();
            read(tile.grid.source(), tile.own(rows), &mut runs).then_some((tile.left as u32, runs))
        };
        (self.parts(rows))
            .map(|(rows, tiles)| {
                Some((rows.len(), tiles.map(|tile| of_tile(tile, &rows)).collect::<Option<_>>()?))
            })
            .collect()
    }
}

type Band<T> = (usize, Vec<(u32, T)>);

/// Sets the cells of `out` from column `at` on that are set in `row`, from column `from` to `to`.
fn add_cells(out: &mut [u8], at: usize, row: &[u8], from: usize, to: usize) {
    // Each byte of `row` lies across two of `out`, which may be one before the first or after the last.
    let shift = (at + 8 - from) % 8;
    let first = ((at + 8 - from) / 8).wrapping_sub(1);
    for (index, &byte) in row.iter().enumerate() {
        let head = if index == 0 { 0xff >> from } else { 0xff };
        let tail = if index + 1 == row.len() { 0xff << (8 * row.len() - to) } else { 0xff };
        let pair = (u16::from(byte & head & tail) << 8 >> shift).to_be_bytes();
        for (place, part) in
            [first.wrapping_add(index), first.wrapping_add(index + 1)].into_iter().zip(pair)
        {
            if let Some(cell) = out.get_mut(place) {
                *cell |= part;
            }
        }
    }
}

impl Source for Tiled {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        out.fill(0);
        let wanted = 8 * bytes.start..8 * bytes.end;
        let (mut runs, mut buffer) = (SetRuns::default(), Vec::new());
        for (part, tiles) in self.parts(rows.clone()) {
            for tile in tiles.take_while(|tile| tile.left < wanted.end) {
                let cols =
                    wanted.start.max(tile.left)..wanted.end.min(tile.left + tile.grid.cols());
                if cols.is_empty() {
                    continue;
                }
                let (own, at) =
                    (cols.start - tile.left..cols.end - tile.left, cols.start - wanted.start);
                let lines = out[(part.start - rows.start) * bytes.len()..].chunks_mut(bytes.len());
                runs.clear();
                if tile.grid.source().set_runs(tile.own(&part), &mut runs) {
                    for (index, out) in lines.take(part.len()).enumerate() {
                        for run in runs_within(runs.row(index), own.start as u32..own.end as u32) {
                            let [start, end] = run.map(|col| col as usize - own.start + at);
                            paint(out, start..end, true);
                        }
                    }
                    continue;
                }
                let slab = tile.grid.slab(
                    tile.own(&part),
                    own.start / 8..own.end.div_ceil(8),
                    &mut buffer,
                );
                let (from, to) = (own.start % 8, own.end - own.start / 8 * 8);
                for (row, out) in slab.iter().zip(lines) {
                    if from == 0 && at % 8 == 0 && to % 8 == 0 {
                        out[at / 8..].iter_mut().zip(row).for_each(|(out, byte)| *out |= byte);
                    } else {
                        add_cells(out, at, row, from, to);
                    }
                }
            }
        }
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        let Some(bands) = self.gather(rows, |tile, rows, runs| tile.set_runs(rows, runs)) else {
            return false;
        };
        let mut line: Vec<[u32; 2]> = Vec::new();
        for (height, tiles) in bands {
            for row in 0..height {
                for (left, runs) in &tiles {
                    line.extend(runs.row(row).iter().map(|run| run.map(|col| col + left)));
                }
                line.sort_unstable();
                line.dedup_by(|next, run| {
                    let touches = next[0] <= run[1];
                    run[1] = if touches { run[1].max(next[1]) } else { run[1] };
                    touches
                });
                line.drain(..).for_each(|[start, end]| out.push(start, end));
                out.end_row();
            }
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let read = |tile: &dyn Source, rows, runs: &mut LabelRuns| tile.label_runs(rows, runs);
        let Some(bands) = self.has_labels.then(|| self.gather(rows, read)).flatten() else {
            return false;
        };
        let mut line = Vec::new();
        for (height, tiles) in bands {
            for row in 0..height {
                for (left, runs) in &tiles {
                    line.extend(
                        runs.row(row)
                            .iter()
                            .map(|run| (run.start + left, run.end + left, run.label)),
                    );
                }
                line.sort_unstable();
                line.drain(..).for_each(|(start, end, label)| out.push(start, end, label));
                out.end_row();
            }
        }
        true
    }

    /// Each call visits every tile of a band, so it should bring enough rows to repay that.
    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        ((2 << 20) / row_bytes.max(1)).clamp(1, 32)
    }

    fn stopped(&self) -> bool {
        (self.stopped)()
    }
}

struct Full {
    cols: u32,
    label: i64,
}

impl Source for Full {
    fn fill(&self, _: Range<usize>, _: Range<usize>, out: &mut [u8]) {
        out.fill(0xff);
    }

    fn set_runs(&self, rows: Range<usize>, out: &mut SetRuns) -> bool {
        for _ in rows {
            out.push(0, self.cols);
            out.end_row();
        }
        true
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        for _ in rows {
            out.push(0, self.cols, self.label);
            out.end_row();
        }
        true
    }

    fn stopped(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::testing::{pattern, views};
    use crate::grid::{Bitmap, bit};
    use crate::support::random::Random;

    #[test]
    fn tiles_at_any_offset_give_their_union() {
        let mut random = Random::new(5);
        for case in 0..300 {
            let (rows, cols) = (1 + random.below(12), 1 + random.below(150));
            let (mut expected, mut tiles) = (Bitmap::new(rows, cols), Vec::new());
            for _ in 0..random.below(6) {
                let (top, left) = (random.below(rows), random.below(cols) & [!0, !7][case % 2]);
                let shape = [1 + random.below(rows - top), 1 + random.below(cols - left)];
                let grid = match case % 3 == 0 || random.chance(0.2) {
                    true => Grid::full(shape, 1),
                    false => {
                        views(&pattern(&mut random, shape[0], shape[1]))[random.below(2)].clone()
                    }
                };
                for at in
                    (0..shape[0] * shape[1]).filter(|at| grid.get(at / shape[1], at % shape[1]))
                {
                    expected.set(top + at / shape[1], left + at % shape[1], true);
                }
                tiles.push(Tile { grid, top, left });
            }
            let tiled = Grid::of_tiles([rows, cols], tiles, false, || false);
            assert_eq!(Bitmap::from(&tiled), expected, "case {case}");

            let (top, first, mut buffer) = (random.below(rows), random.below(cols) / 8, Vec::new());
            let slab = tiled.slab(top..rows, first..first + 1, &mut buffer);
            for (row, col) in
                (top..rows).flat_map(|row| (8 * first..cols).take(8).map(move |col| (row, col)))
            {
                assert_eq!(
                    bit(slab.row(row - top), col % 8),
                    expected.get(row, col),
                    "case {case}"
                );
            }
            let [mut found, mut plain] = [(); 2].map(|()| SetRuns::default());
            tiled.read_runs(top..rows, &mut found);
            expected.grid().read_runs(top..rows, &mut plain);
            assert_eq!(found, plain, "case {case}");
        }
    }
}
