//! Seeded streams and images for the decoders' property tests.

use crate::Result;
use crate::grids::image::{CellRequest, Image, Images};
use gridmill_core::grid::Area;
use gridmill_core::grid::samples::{Classifier, Labeller};
use gridmill_core::grid::{Bitmap, CellRule, CellTest, Grid, LabelRuns, SetRuns};
use gridmill_core::support::random::Random;

use super::Stretch;

/// Bytes with long and short runs, short patterns, noise, and copies of what came before.
pub(crate) fn stream_of_runs(random: &mut Random, len: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let longest = [10, 600, 30_000][random.below(3)];
    while bytes.len() < len {
        let count = 1 + random.below(longest);
        let distance = match random.below(5) {
            0 | 1 => 1,
            2 => 1 + random.below(8),
            3 => 1 + random.below(33_000),
            _ => {
                // Rare values get the longest codes.
                let rare =
                    |random: &mut Random| (random.next() >> random.below(64)).leading_ones() as u8;
                bytes.extend(
                    (0..count).map(|_| {
                        rare(random) ^ (random.below(300) / 299 * random.below(256)) as u8
                    }),
                );
                continue;
            }
        };
        bytes.push(random.next() as u8);
        let distance = distance.min(bytes.len());
        (0..count).for_each(|_| bytes.push(bytes[bytes.len() - distance]));
    }
    bytes.truncate(len);
    bytes
}

/// The bytes of a stretch, once the runs that it claims have been found true.
pub fn checked(stretch: Stretch<'_>) -> &[u8] {
    for unit in [1, 3, 8] {
        for at in
            stretch.known_runs(unit).flatten().take_while(|at| at + unit < stretch.bytes.len())
        {
            assert!(stretch.bytes[at] == stretch.bytes[at + unit], "a false run at {at}");
        }
    }
    stretch.bytes
}

/// Unsigned samples: a few values in drifting patches, with stretches of noise, ramps and dither.
pub(crate) struct TestImage {
    pub rows: usize,
    pub cols: usize,
    pub bands: usize,
    pub depth: usize,
    samples: Vec<u64>,
}

impl TestImage {
    pub fn new(random: &mut Random, [rows, cols]: [usize; 2], bands: usize, depth: usize) -> Self {
        let full = u64::MAX >> (64 - depth.min(63));
        let value = |random: &mut Random| [0, 1, full, random.next() & full][random.below(4)];
        let mut samples = vec![0; cols * bands];
        let mut noisy_rows = 0;
        let roughness = [0.0, 0.02, 0.2][random.below(3)];
        for row in 0..rows {
            let above = samples.len() - cols * bands;
            if row > 0 {
                samples.extend_from_within(above..);
            }
            let start = samples.len() - cols * bands;
            let pixels = &mut samples[start..];
            if noisy_rows > 0 {
                noisy_rows -= 1;
                let is_noise = noisy_rows > 0;
                pixels.fill_with(|| if is_noise { value(random) } else { 0 });
                continue;
            }
            if random.chance(roughness / 4.0) {
                noisy_rows = 2 + random.below(6);
            }
            let left = random.below(cols);
            let longest = [3, 40, cols][random.below(3)];
            let right = cols.min(left + 1 + random.below(longest));
            let colour: Vec<_> = (0..bands).map(|_| value(random)).collect();
            let slope = u64::from(random.chance(roughness));
            for (step, pixel) in (0..).zip(pixels[left * bands..right * bands].chunks_mut(bands)) {
                for (sample, &base) in pixel.iter_mut().zip(&colour) {
                    *sample = (base + slope * step) & full;
                }
            }
        }
        Self { rows, cols, bands, depth, samples }
    }

    pub fn pixel(&self, row: usize, col: usize) -> &[u64] {
        &self.samples[(row * self.cols + col) * self.bands..][..self.bands]
    }

    /// Stores samples as PNG and TIFF do: the narrow ones from the top of each byte.
    pub fn store(&self, samples: &[u64], big_endian: bool) -> Vec<u8> {
        let mut bytes = vec![0; (samples.len() * self.depth).div_ceil(8)];
        if self.depth.is_multiple_of(8) {
            for (out, sample) in bytes.chunks_mut(self.depth / 8).zip(samples) {
                out.copy_from_slice(&sample.to_le_bytes()[..self.depth / 8]);
                if big_endian {
                    out.reverse();
                }
            }
            return bytes;
        }
        for at in 0..samples.len() * self.depth {
            let bit = samples[at / self.depth] >> (self.depth - 1 - at % self.depth) & 1;
            bytes[at / 8] |= (bit as u8) << (7 - at % 8);
        }
        bytes
    }
}

/// A rule that looks at the first band alone, and the same as a plain function.
pub(crate) fn rule_of_first_band(random: &mut Random) -> (CellRule, impl Fn(u64) -> bool + use<>) {
    let (is_one, invert) = (random.chance(0.3), random.chance(0.3));
    let test = if is_one { CellTest::OneOf(vec![1.into()]) } else { CellTest::NonZero };
    let rule = CellRule::new(test, invert, Some(std::num::NonZeroUsize::MIN));
    (rule, move |value| (if is_one { value == 1 } else { value != 0 }) != invert)
}

/// Asserts that every way of reading `grid` gives `cell`: the label of a set cell, or None.
/// Returns whether its last row is stored as runs.
pub(crate) fn assert_cells(
    random: &mut Random,
    grid: &Grid,
    has_labels: bool,
    cell: impl Fn(usize, usize) -> Option<i64>,
) -> bool {
    let (rows, cols) = (grid.rows(), grid.cols());
    let expected = Bitmap::from_fn(rows, cols, |row, col| cell(row, col).is_some());
    assert!(Bitmap::from(grid) == expected, "the cells differ");
    let part = |random: &mut Random, len: usize| {
        let start = random.below(len);
        start..start + 1 + random.below(len - start)
    };
    for rows in [0..rows, part(random, rows), part(random, rows)] {
        let bytes = part(random, grid.row_bytes());
        let mut filled = vec![0xa5; rows.len() * bytes.len()];
        grid.source().fill(rows.clone(), bytes.clone(), &mut filled);
        let mut buffer = Vec::new();
        let slab = grid.slab(rows.clone(), bytes.clone(), &mut buffer);
        let (mut sets, mut labels) = (SetRuns::default(), LabelRuns::default());
        for (index, row) in rows.clone().enumerate() {
            for col in 8 * bytes.start..cols.min(8 * bytes.end) {
                let read = [&filled[index * bytes.len()..], slab.row(index)]
                    .map(|packed| gridmill_core::grid::bit(packed, col - 8 * bytes.start));
                assert_eq!(read, [expected.get(row, col); 2]);
            }
            let cells: Vec<_> = (0..cols).map(|col| cell(row, col)).collect();
            let mut start = 0;
            for run in cells.chunk_by(|cell, next| cell.is_some() == next.is_some()) {
                let end = start + run.len() as u32;
                if run[0].is_some() {
                    sets.push(start, end);
                    (start..)
                        .zip(run)
                        .for_each(|(col, cell)| labels.push(col, col + 1, cell.unwrap()));
                }
                start = end;
            }
            sets.end_row();
            labels.end_row();
        }
        let mut found = SetRuns::default();
        let is_runs = grid.source().set_runs(rows.clone(), &mut found);
        assert!(found == if is_runs { sets } else { SetRuns::default() }, "the runs differ");
        let mut found = LabelRuns::default();
        assert_eq!(grid.source().label_runs(rows, &mut found), has_labels);
        assert!(!has_labels || found == labels, "the labels differ");
    }
    grid.source().set_runs(rows - 1..rows, &mut SetRuns::default())
}

/// The cells of an image under a rule for its stored values.
pub(crate) fn cells_of(
    image: &Image,
    rule: &CellRule,
    keeps_labels: bool,
    window: Option<&Area>,
) -> Result<Grid<'static>> {
    let (pixel, mut classifier) = (&image.pixel, Classifier::new(&image.pixel, rule)?);
    if keeps_labels {
        classifier = classifier.labelled(Labeller::new(pixel, rule)?);
    }
    let request = CellRequest { classifier: classifier.into(), pixel, rule, window };
    Ok(image.decoder.cells(image, &request)?.get(0))
}

impl TestImage {
    /// Asserts that any area of the first of `images` has these samples.
    pub(crate) fn assert_samples(&self, random: &mut Random, mut images: Images) {
        let image = images.next().unwrap().unwrap();
        let (pixels, sample) = (image.decoder.pixels(&image).unwrap(), image.pixel.sample);
        let mut part = |len: usize| {
            let start = random.below(len);
            start..start + 1 + random.below(len - start)
        };
        for area in [Area { rows: part(self.rows), cols: part(self.cols) }, image.area()] {
            let mut bytes = vec![0xa5; area.cells() as usize * image.pixel_bytes()];
            pixels.read(0, &area, &mut bytes).unwrap();
            let found = bytes.chunks(sample.bytes).map(|bytes| sample.decode(sample.load(bytes)));
            let cells =
                area.rows.clone().flat_map(|row| area.cols.clone().map(move |col| (row, col)));
            let expected = cells.flat_map(|(row, col)| self.pixel(row, col));
            assert!(found.map(|value| value.to_f64()).eq(expected.map(|&value| value as f64)));
        }
    }
}
