//! A fragment is what one stripe of rows holds of a part. This is how its cells are kept.
//!
//! | Form | Bytes | When |
//! |---|---|---|
//! | solid | none | it fills its box |
//! | bits | a packed row for each band of its box, at the grid's own bit positions | that is at most 4 bytes a run |
//! | runs | three LEB128 numbers a run: bands passed, columns passed, length | otherwise |

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u32x4};

use super::extent::Extent;
use super::labelling::Labelled;
use crate::grid::words::{first_word, set_bits};
use crate::support::simd;

const MOST_BIT_BYTES_A_RUN: usize = 4;
/// The `offset` of a fragment that fills its box.
const SOLID: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    /// Its cells and its runs.
    counts: [u32; 2],
    /// Its columns, and then the bands of the stripe that its box covers. Each range is the complement
    /// of its start and then its end, so that one maximum widens all four.
    bounds: [u32; 4],
    /// An index into the labels of the stripe.
    pub(super) label: u32,
    /// Where its cells start in the bytes of the stripe.
    offset: u32,
}

impl Fragment {
    /// The fragments of some rows, in row-major order of their first cells.
    pub(super) fn tally(labelled: &Labelled<'_>, out: &mut Vec<Self>) {
        out.clear();
        out.resize(
            labelled.part_count,
            Self { counts: [0; 2], bounds: [0; 4], label: 0, offset: SOLID },
        );
        let mut parts = labelled.parts;
        dispatch!(simd::level(), simd => for (index, band) in (0..).zip(labelled.bands.iter()) {
            let own = parts.split_off(..band.runs.len()).expect("each run has a part");
            for (&[start, end], &part) in band.runs.iter().zip(own) {
                let Self { counts, bounds, .. } = &mut out[part as usize];
                // Neither half overflows, so one addition does for both.
                let added = bytemuck::cast::<_, u64>([(end - start) * (band.bottom - band.top), 1]);
                *counts = bytemuck::cast(bytemuck::cast::<_, u64>(*counts) + added);
                let run = u32x4::from_slice(simd, &[!start, end, !index, index + 1]);
                *bounds = run.max(u32x4::from_slice(simd, bounds)).into();
            }
        });
        for (&part, &label) in labelled.parts.iter().zip(labelled.run_labels) {
            out[part as usize].label = label;
        }
    }

    /// Its cells and box, given the rows of each band of its stripe. It has no name yet.
    #[inline]
    pub(super) fn extent(&self, band_rows: &[[u32; 2]]) -> Extent {
        let top = band_rows[self.bands().start][0] as usize;
        let bottom = band_rows[self.bands().end - 1][1] as usize;
        let [left, right] = self.cols().map(|col| col as usize);
        let cells = self.counts[0].into();
        Extent {
            label: None,
            region: None,
            cells,
            height: bottom - top,
            width: right - left,
            top,
            left,
        }
    }

    /// Each counts once, however many rows its band has.
    pub(super) fn runs(&self) -> u32 {
        self.counts[1]
    }

    fn cols(&self) -> [u32; 2] {
        [!self.bounds[0], self.bounds[1]]
    }

    pub(super) fn bands(&self) -> Range<usize> {
        !self.bounds[2] as usize..self.bounds[3] as usize
    }

    /// The bytes of a packed row of the grid that its box covers.
    pub(super) fn row_bytes(&self) -> Range<usize> {
        let [left, right] = self.cols();
        left as usize / 8..(right as usize).div_ceil(8)
    }

    fn suits_bits(&self) -> bool {
        self.bands().len() * self.row_bytes().len() <= MOST_BIT_BYTES_A_RUN * self.runs() as usize
    }

    /// Its packed row for each band, if it is kept as bits in the `bytes` of its stripe.
    #[inline]
    pub(super) fn bit_rows<'b>(
        &self,
        bytes: &'b [u8],
    ) -> Option<impl Iterator<Item = (usize, &'b [u8])> + use<'b>> {
        let rows = || bytes[self.offset as usize..].chunks_exact(self.row_bytes().len());
        (self.offset != SOLID && self.suits_bits()).then(|| self.bands().zip(rows()))
    }

    /// Calls `visit` with the band and the columns of each run, in row-major order.
    #[inline]
    pub(super) fn for_each_run(&self, bytes: &[u8], mut visit: impl FnMut(usize, [u32; 2])) {
        let [left, right] = self.cols();
        if self.offset == SOLID {
            return self.bands().for_each(|band| visit(band, [left, right]));
        }
        if let Some(rows) = self.bit_rows(bytes) {
            for (band, row) in rows {
                for_each_packed_run(row, left / 8 * 8, |run| visit(band, run));
            }
            return;
        }
        let mut rest = bytes[self.offset as usize..].iter();
        let (mut band, mut end) = (self.bands().start as u32, left);
        for _ in 0..self.runs() {
            let passed = read_number(&mut rest);
            band += passed;
            let start = if passed == 0 { end } else { left } + read_number(&mut rest);
            end = start + read_number(&mut rest);
            visit(band as usize, [start, end]);
        }
    }
}

/// Where the runs of a fragment go while a stripe is encoded.
#[derive(Clone, Copy, Default)]
struct Target {
    /// For bits, the bit of column 0 in band 0, which may wrap below zero. For runs, the next place
    /// among the sorted ones.
    place: usize,
    /// The bits from one band to the next, or 0 if it is not kept as bits.
    stride: u32,
    is_runs: bool,
}

/// One worker's buffers, which it reuses from stripe to stripe.
#[derive(Default)]
pub(super) struct Encoder {
    targets: Vec<Target>,
    /// The band, start and end of the runs of one fragment after another.
    sorted: Vec<[u32; 3]>,
    flips: Vec<u64>,
    bytes: Vec<u8>,
}

impl Encoder {
    /// The bytes of the fragments that are `kept`, whose offsets it sets.
    pub(super) fn encode(
        &mut self,
        labelled: &Labelled<'_>,
        band_rows: &[[u32; 2]],
        fragments: &mut [Fragment],
        kept: &[u32],
    ) -> Vec<u8> {
        self.targets.clear();
        self.targets.resize(fragments.len(), Target::default());
        let (mut bit_bytes, mut sorted_runs) = (0, 0);
        for &index in kept {
            let fragment = &mut fragments[index as usize];
            let extent = fragment.extent(band_rows);
            if extent.box_cells() == extent.cells {
                continue;
            }
            self.targets[index as usize] = if fragment.suits_bits() {
                let (bands, row) = (fragment.bands(), fragment.row_bytes());
                let origin = usize::wrapping_sub(bit_bytes, bands.start * row.len() + row.start);
                fragment.offset = bit_bytes as u32;
                bit_bytes += bands.len() * row.len();
                let (place, stride) = (origin.wrapping_mul(8), 8 * row.len() as u32);
                Target { place, stride, is_runs: false }
            } else {
                let place = sorted_runs;
                sorted_runs += fragment.runs() as usize;
                Target { place, is_runs: true, ..Target::default() }
            };
        }
        self.bytes.clear();
        if bit_bytes + sorted_runs > 0 {
            self.sorted.resize(self.sorted.len().max(sorted_runs), [0; 3]);
            self.deal_runs(labelled, bit_bytes);
        }
        for &index in kept {
            if let Target { place, is_runs: true, .. } = self.targets[index as usize] {
                self.append_runs(&mut fragments[index as usize], place);
            }
        }
        self.bytes.clone()
    }

    /// Sorts the runs that stay runs, and draws the others in the first `bit_bytes`.
    ///
    /// A run only flips the bit at either end, and then one pass makes each bit the parity of those
    /// up to it. Both ends of a short run mostly lie in one word, which is then written once.
    fn deal_runs(&mut self, labelled: &Labelled<'_>, bit_bytes: usize) {
        self.flips.clear();
        self.flips.resize(bit_bytes / 8 + 1, 0);
        let (flips, targets) = (&mut self.flips[..], &mut self.targets[..]);
        let mut parts = labelled.parts;
        for (index, band) in labelled.bands.iter().enumerate() {
            let own = parts.split_off(..band.runs.len()).expect("each run has a part");
            for (&[start, end], &part) in band.runs.iter().zip(own) {
                let target = &mut targets[part as usize];
                if target.is_runs {
                    self.sorted[target.place] = [index as u32, start, end];
                    target.place += 1;
                    continue;
                }
                let origin = target.place.wrapping_add(index * target.stride as usize);
                // A fragment that takes no bytes flips the first bit twice.
                let kept = usize::from(target.stride > 0).wrapping_neg();
                let [start, end] = [start, end].map(|col| origin.wrapping_add(col as usize) & kept);
                let [opening, closing] = [start, end].map(|bit| 1 << 63 >> (bit % 64));
                if start / 64 == end / 64 {
                    flips[start / 64] ^= opening ^ closing;
                } else {
                    flips[start / 64] ^= opening;
                    flips[end / 64] ^= closing;
                }
            }
        }
        let mut before = 0;
        self.bytes.extend(flips.iter().flat_map(|&flips| {
            let word = [1, 2, 4, 8, 16, 32].iter().fold(flips, |word, shift| word ^ word >> shift)
                ^ before;
            before = (word & 1).wrapping_neg();
            word.to_be_bytes()
        }));
        self.bytes.truncate(bit_bytes);
    }

    /// Writes the sorted runs of a fragment, which end at `last`.
    fn append_runs(&mut self, fragment: &mut Fragment, last: usize) {
        fragment.offset = self.bytes.len() as u32;
        let [left, _] = fragment.cols();
        let (mut last_band, mut last_end) = (fragment.bands().start as u32, left);
        for &[band, start, end] in &self.sorted[last - fragment.runs() as usize..last] {
            let from = if band == last_band { last_end } else { left };
            for number in [band - last_band, start - from, end - start] {
                write_number(number, &mut self.bytes);
            }
            (last_band, last_end) = (band, end);
        }
    }
}

/// Calls `visit` with the runs of a packed row that starts at the column `origin`. Most rows of
/// fragments are a few bytes, too short for the vectors of `SetRuns`.
#[inline(always)]
fn for_each_packed_run(row: &[u8], origin: u32, mut visit: impl FnMut([u32; 2])) {
    let (mut start, mut before) = (None, 0);
    for (bytes, first) in row.chunks(8).zip((origin..).step_by(64)) {
        let word = first_word(bytes);
        for edge in set_bits(word ^ (word >> 1 | before << 63)).map(|cell| first + cell as u32) {
            match start.take() {
                Some(start) => visit([start, edge]),
                None => start = Some(edge),
            }
        }
        before = word;
    }
    start.into_iter().for_each(|start| visit([start, origin + 8 * row.len() as u32]));
}

#[inline(always)]
fn write_number(mut number: u32, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline(always)]
fn read_number(bytes: &mut std::slice::Iter<'_, u8>) -> u32 {
    let (mut number, mut shift) = (0, 0);
    for &byte in bytes {
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}
