//! Undoing PNG's row filters: by runs where there are few, and else byte by byte.

use fearless_simd::dispatch;
use gridmill_core::support::simd::{self, Level};

use super::cut::{Attempts, PixelRun, cut, expand, extend_runs, with_unit};
use super::{StoredRow, Stretch};
use crate::{Error, Result};

/// A run costs about as much to unfilter and classify as this many bytes do.
const BYTES_PER_RUN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Filter {
    None,
    Sub,
    Up,
    Average,
    Paeth,
}

/// The rows of one image or interlace pass, from the top.
pub(crate) struct Unfilter {
    level: Level,
    /// Bytes from one pixel to the next, or 1 for narrower pixels.
    unit: usize,
    /// The last row is in `above_runs` if this is true, and else in `above`.
    is_in_runs: bool,
    above: Vec<u8>,
    above_runs: Vec<PixelRun>,
    row: Vec<u8>,
    row_runs: Vec<PixelRun>,
    filtered_runs: Vec<PixelRun>,
    attempts: Attempts,
}

impl Unfilter {
    pub fn new(unit: usize, row_bytes: usize) -> Self {
        Self {
            level: simd::level(),
            unit,
            is_in_runs: true,
            above: vec![0; row_bytes],
            above_runs: vec![PixelRun { end: (row_bytes / unit) as u32, value: 0 }],
            row: vec![0; row_bytes],
            row_runs: Vec::new(),
            filtered_runs: Vec::new(),
            attempts: Attempts::default(),
        }
    }

    /// Takes a row as it is in the file, with the number of its filter first.
    #[inline]
    pub fn next(&mut self, mut line: Stretch) -> Result<StoredRow<'_>> {
        let filter = match line.advance(1).bytes[0] {
            0 => Filter::None,
            1 => Filter::Sub,
            2 => Filter::Up,
            3 => Filter::Average,
            4 => Filter::Paeth,
            other => return Err(Error::malformed(format!("there is no filter {other}"))),
        };
        let filtered = line.bytes;
        let Self { level, unit, above, above_runs, row, row_runs, filtered_runs, .. } = self;
        let most = filtered.len() / BYTES_PER_RUN + 4;
        let by_runs = self.attempts.make(|| {
            cut(*level, line, *unit, most, filtered_runs)
                && (self.is_in_runs || cut(*level, above[..].into(), *unit, most, above_runs))
                && with_unit!(
                    *unit,
                    unfilter_runs(filter, filtered_runs, above_runs, most, row_runs)
                )
        });
        if by_runs {
            self.is_in_runs = true;
            std::mem::swap(above_runs, row_runs);
            return Ok(StoredRow::Runs(above_runs));
        }
        if std::mem::take(&mut self.is_in_runs) {
            expand(above_runs, *unit, above);
        }
        with_unit!(*unit, unfilter_bytes(*level, filter, filtered, above, row));
        std::mem::swap(above, row);
        Ok(StoredRow::Bytes(above))
    }
}

/// Of the three neighbours, the one nearest to `left + above - corner`; ties go in that order.
///
/// With the two direct neighbours sorted, the corner wins just when it lies in the middle third
/// between them, and else the one that is farther from it.
#[inline(always)]
fn paeth(left: i16, above: i16, corner: i16) -> i16 {
    let (low, high) = (left.min(above), left.max(above));
    let pivot = 3 * corner - above - left;
    let unless_high = if pivot >= high { low } else { corner };
    if pivot <= low { high } else { unless_high }
}

fn unfilter_bytes<const UNIT: usize>(
    level: Level,
    filter: Filter,
    filtered: &[u8],
    above: &[u8],
    row: &mut [u8],
) {
    #[inline(always)]
    fn predicted<const UNIT: usize>(
        filtered: &[u8],
        above: &[u8],
        row: &mut [u8],
        predict: impl Fn(i16, i16, i16) -> i16,
    ) {
        let inputs = filtered.as_chunks::<UNIT>().0.iter().zip(above.as_chunks::<UNIT>().0);
        let mut left = [0; UNIT];
        let mut corner = [0; UNIT];
        for (out, (filtered, above)) in row.as_chunks_mut::<UNIT>().0.iter_mut().zip(inputs) {
            for lane in 0..UNIT {
                let guess = predict(left[lane], above[lane].into(), corner[lane]);
                out[lane] = filtered[lane].wrapping_add(guess as u8);
                left[lane] = out[lane].into();
                corner[lane] = above[lane].into();
            }
        }
    }
    dispatch!(level, _ => match filter {
        Filter::None => row.copy_from_slice(filtered),
        Filter::Sub => predicted::<UNIT>(filtered, above, row, |left, _, _| left),
        Filter::Up => predicted::<1>(filtered, above, row, |_, above, _| above),
        Filter::Average => predicted::<UNIT>(filtered, above, row, |left, up, _| (left + up) >> 1),
        Filter::Paeth => predicted::<UNIT>(filtered, above, row, paeth),
    });
}

const TOP_BITS: u64 = 0x8080_8080_8080_8080;

/// Adds each byte to its like, with no carry between them.
#[inline(always)]
fn add_bytes<const UNIT: usize>(first: u64, second: u64) -> u64 {
    match UNIT {
        1 => (first + second) & 0xff,
        _ => ((first & !TOP_BITS) + (second & !TOP_BITS)) ^ ((first ^ second) & TOP_BITS),
    }
}

#[inline(always)]
fn paeth_bytes<const UNIT: usize>(left: u64, above: u64, corner: u64) -> u64 {
    if UNIT > 1 && above == corner {
        return left;
    }
    let mut bytes = 0;
    for index in 0..UNIT {
        let byte = |pixel: u64| (pixel >> (8 * index) & 0xff) as i16;
        bytes |= (paeth(byte(left), byte(above), byte(corner)) as u64) << (8 * index);
    }
    bytes
}

/// Replaces `row` with the unfiltered runs. Returns false if they are more than `most`.
fn unfilter_runs<const UNIT: usize>(
    filter: Filter,
    filtered: &[PixelRun],
    above: &[PixelRun],
    most: usize,
    row: &mut Vec<PixelRun>,
) -> bool {
    let average = |left: u64, up: u64, _| (left & up) + ((left ^ up) >> 1 & !TOP_BITS);
    // A filter that ignores the row above need not stop where that changes.
    let flat = [PixelRun { end: u32::MAX, value: 0 }];
    row.clear();
    match filter {
        Filter::None => by_segments::<UNIT>(filtered, &flat, most, row, |_, _, _| 0),
        Filter::Sub => by_segments::<UNIT>(filtered, &flat, most, row, |left, _, _| left),
        Filter::Up => by_segments::<UNIT>(filtered, above, most, row, |_, up, _| up),
        Filter::Average => by_segments::<UNIT>(filtered, above, most, row, average),
        Filter::Paeth => by_segments::<UNIT>(filtered, above, most, row, paeth_bytes::<UNIT>),
    }
}

/// Goes by segments, on each of which neither the filtered row nor the row above changes.
///
/// After a segment's first pixel the corner equals the pixel above, so each pixel is the same
/// function of its left neighbour. Once that gives the neighbour back, it does so to the end.
#[inline(always)]
fn by_segments<const UNIT: usize>(
    filtered: &[PixelRun],
    above: &[PixelRun],
    most: usize,
    row: &mut Vec<PixelRun>,
    predict: impl Fn(u64, u64, u64) -> u64,
) -> bool {
    let (mut in_filtered, mut in_above) = (0, 0);
    let (mut left, mut corner) = (0, 0);
    let mut start = 0;
    while let Some(difference) = filtered.get(in_filtered) {
        let up = above[in_above];
        let end = difference.end.min(up.end);
        left = add_bytes::<UNIT>(difference.value, predict(left, up.value, corner));
        loop {
            start += 1;
            let next = add_bytes::<UNIT>(difference.value, predict(left, up.value, up.value));
            if (next == left) | (start == end) {
                break;
            }
            if row.len() > most {
                return false;
            }
            extend_runs(row, start, left);
            left = next;
        }
        extend_runs(row, end, left);
        start = end;
        corner = up.value;
        in_filtered += usize::from(difference.end == end);
        in_above += usize::from(up.end == end);
    }
    row.len() <= most
}

#[cfg(test)]
mod tests {
    use super::paeth;

    #[test]
    fn paeth_is_the_predictor_of_the_specification() {
        for neighbours in (0..1u32 << 24).step_by(13) {
            let [left, above, corner, _] = neighbours.to_le_bytes().map(i16::from);
            let estimate = left + above - corner;
            let nearest = [left, above, corner].into_iter().min_by_key(|n| (estimate - n).abs());
            assert_eq!(Some(paeth(left, above, corner)), nearest);
        }
    }
}
