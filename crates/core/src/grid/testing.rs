//! Grids for property tests.

use std::sync::Arc;

use super::samples::{Classifier, Pixel, SampleType, Samples};
use super::{Bitmap, CellRule, Grid, Packed, paint};
use crate::support::random::Random;
use crate::support::storage::Storage;

/// Storage that never lends, like a file under `--io read`.
struct Unlent(Vec<u8>);

impl Storage for Unlent {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn lend(&self, _: std::ops::Range<usize>) -> Option<&[u8]> {
        None
    }

    fn read(&self, offset: usize, out: &mut [u8]) {
        out.copy_from_slice(&self.0[offset..][..out.len()]);
    }
}

/// The same cells lent and read, both at an odd offset and with their padding bits set.
pub fn views(bitmap: &Bitmap) -> [Grid<'static>; 2] {
    let (rows, cols) = (bitmap.grid().rows(), bitmap.grid().cols());
    let mut bytes = vec![0xff; 3];
    bitmap.grid().for_each_row(|_, row| {
        let start = bytes.len();
        bytes.extend_from_slice(row);
        paint(&mut bytes[start..], cols..row.len() * 8, true);
    });
    [
        Packed::grid(Arc::new(bytes.clone()), 3, rows, cols),
        Packed::grid(Arc::new(Unlent(bytes)), 3, rows, cols),
    ]
}

/// The same cells as a byte each, stored column by column.
pub fn by_columns(bitmap: &Bitmap) -> Grid<'static> {
    let (rows, cols) = (bitmap.grid().rows(), bitmap.grid().cols());
    let cells = (0..rows * cols).map(|at| u8::from(bitmap.get(at % rows, at / rows)));
    let classifier = Classifier::new(&Pixel::new(SampleType::BYTE, 1), &CellRule::default());
    Samples {
        storage: Arc::new(cells.collect::<Vec<_>>()),
        classifier: Arc::new(classifier.unwrap()),
        offset: 0,
        shape: [rows, cols],
        strides: [1, rows as isize],
    }
    .grid()
}

/// A grid from one of the families that stress the solvers in different ways.
pub fn pattern(random: &mut Random, rows: usize, cols: usize) -> Bitmap {
    let period = 2 + random.below(rows.min(cols).max(1));
    let density = [0.0, 0.3, 0.5, 0.8, 0.9, 0.97, 0.99, 0.999, 0.9999, 1.0][random.below(10)];
    let (family, noise) = (random.below(11), [1.0, 1.0, 0.9995][random.below(3)]);
    Bitmap::from_fn(rows, cols, |row, col| {
        let (y, x) = (row as f64 / rows as f64 - 0.5, col as f64 / cols as f64 - 0.5);
        random.chance(noise)
            && match family {
                0 => x * x + y * y < 0.24,
                1 => x <= y,
                2 => row % period != period - 1 || col % period != period - 1,
                3 => (row + col) % period != 0,
                4 => !(row + period * cols - col).is_multiple_of(period),
                5 => random.chance(1.0 - 0.2 / (1 + row * row / 64) as f64),
                6 => row % period != 0 && !(col + row / period * 7).is_multiple_of(3 * period),
                _ => random.chance(density),
            }
    })
}

/// A length at or beside a multiple of `unit`, or any up to `most`.
pub fn edgy_length(random: &mut Random, unit: usize, most: usize) -> usize {
    let length = 1 + random.below(most);
    if random.chance(0.5) { length } else { length.next_multiple_of(unit) + random.below(3) - 1 }
}
