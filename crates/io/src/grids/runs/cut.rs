//! Rows of bytes to runs of equal pixels, and back.

use crate::grids::scanline::WIDEST_UNIT;
use fearless_simd::{Simd, dispatch, prelude::*, u8x64};
use gridmill_core::support::simd::Level;

use super::Stretch;

/// Bytes of the shortest row that can be cut.
const SHORTEST_ROW: usize = 64 + WIDEST_UNIT;
/// The most rows that go untried after one was too noisy.
const LONGEST_PAUSE: usize = 32;

/// Equal units of a row, up to `end`. A unit is a pixel, or a byte of narrower pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PixelRun {
    pub end: u32,
    /// The unit's bytes, the first one lowest.
    pub value: u64,
}

/// Calls `$function::<UNIT>` with a unit of 1 to 8 bytes as a constant.
macro_rules! with_unit {
    ($unit:expr, $function:ident($($argument:expr),*)) => {
        match $unit {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            4 => $function::<4>($($argument),*),
            5 => $function::<5>($($argument),*),
            6 => $function::<6>($($argument),*),
            7 => $function::<7>($($argument),*),
            _ => $function::<8>($($argument),*),
        }
    };
}
pub(super) use with_unit;

/// Appends a run to a row, or lengthens the last if that has the same value.
#[inline(always)]
pub(crate) fn extend_runs(runs: &mut Vec<PixelRun>, end: u32, value: u64) {
    match runs.last_mut() {
        Some(last) if last.value == value => last.end = end,
        _ => runs.push(PixelRun { end, value }),
    }
}

/// Replaces `runs` with those of `row`. Returns false if it is very short, or has over `most`.
#[inline]
pub fn cut(level: Level, row: Stretch, unit: usize, most: usize, runs: &mut Vec<PixelRun>) -> bool {
    fn at_level<const UNIT: usize>(
        level: Level,
        row: &Stretch,
        most: usize,
        runs: &mut Vec<PixelRun>,
    ) -> bool {
        dispatch!(level, simd => cut_units::<_, UNIT>(simd, *row, most, runs))
    }
    runs.clear();
    row.bytes.len() >= SHORTEST_ROW && with_unit!(unit, at_level(level, &row, most, runs))
}

/// A run ends with each unit that has a byte unlike the one a unit later. Only the bytes between
/// the runs that are already known are compared, 64 at a time.
#[inline(always)]
fn cut_units<S: Simd, const UNIT: usize>(
    simd: S,
    row: Stretch,
    most: usize,
    runs: &mut Vec<PixelRun>,
) -> bool {
    let units = row.bytes.as_chunks::<UNIT>().0;
    let len = row.bytes.len() - UNIT;
    let (earlier, later) = (&row.bytes[..len], &row.bytes[UNIT..]);
    let mut known_runs = row.known_runs(UNIT);
    let mut last_end = 0;
    let mut at = 0;
    while at < len {
        let known = known_runs.next().unwrap_or(len..len);
        while at < known.start.min(len) {
            // The last block is moved back to fit the row.
            let start = at.min(len - 64);
            let block = start..start + 64;
            let mut unlike =
                unlike_bytes(simd, &earlier[block.clone()], &later[block]) >> (at - start);
            while unlike != 0 {
                let end = (at + unlike.trailing_zeros() as usize) / UNIT + 1;
                if UNIT == 1 || end != last_end {
                    if runs.len() + 1 >= most {
                        return false;
                    }
                    runs.push(PixelRun { end: end as u32, value: value_of(&units[end - 1]) });
                    last_end = end;
                }
                unlike &= unlike - 1;
            }
            at += 64;
        }
        at = at.max(known.end);
    }
    runs.push(PixelRun { end: units.len() as u32, value: value_of(&units[units.len() - 1]) });
    runs.len() <= most
}

#[inline(always)]
fn unlike_bytes<S: Simd>(simd: S, first: &[u8], second: &[u8]) -> u64 {
    !u8x64::from_slice(simd, first).simd_eq(u8x64::from_slice(simd, second)).to_bitmask()
}

#[inline(always)]
fn value_of<const UNIT: usize>(unit: &[u8; UNIT]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..UNIT].copy_from_slice(unit);
    u64::from_le_bytes(bytes)
}

/// Writes the row that `runs` stand for.
pub(crate) fn expand(runs: &[PixelRun], unit: usize, row: &mut [u8]) {
    fn expand_units<const UNIT: usize>(runs: &[PixelRun], row: &mut [u8]) {
        let units = row.as_chunks_mut::<UNIT>().0;
        let mut start = 0;
        for run in runs {
            let value = *run.value.to_le_bytes().first_chunk().expect("a unit fits a value");
            units[start..run.end as usize].fill(value);
            start = run.end as usize;
        }
    }
    with_unit!(unit, expand_units(runs, row));
}

/// Spaces out the attempts to cut rows while they fail, so that noise pays for few of them.
#[derive(Default)]
pub(crate) struct Attempts {
    pause: usize,
    left: usize,
}

impl Attempts {
    /// Whether `attempt` was made for this row, and succeeded.
    #[inline]
    pub fn make(&mut self, attempt: impl FnOnce() -> bool) -> bool {
        if self.left > 0 {
            self.left -= 1;
            return false;
        }
        let succeeded = attempt();
        self.left = if succeeded { 0 } else { self.pause };
        self.pause = match succeeded {
            true => self.pause.saturating_sub(1),
            false => (2 * self.pause + 1).min(LONGEST_PAUSE),
        };
        succeeded
    }
}
