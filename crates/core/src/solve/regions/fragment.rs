//! A fragment is what one stripe of rows holds of a part. This is how its cells are kept.
//!
//! | Form | Bytes | When |
//! |---|---|---|
//! | solid | none | it fills its box |
//! | bits | a packed row for each band of its box, at the grid's own bit positions | that is at most 4 bytes a run |
//! | runs | three LEB128 numbers a run: bands passed, columns passed, length | otherwise |

use std::ops::Range;

use super::extent::Extent;
use super::labelling::Labelled;
use crate::grid::SetRuns;

const MOST_BIT_BYTES_A_RUN: usize = 4;
/// The `offset` of a fragment that fills its box.
const SOLID: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    cells: u32,
    /// Each counts once, however many rows its band has.
    pub(super) runs: u32,
    /// The bands of the stripe that its box covers.
    first_band: u32,
    end_band: u32,
    left: u32,
    right: u32,
    /// An index into the labels of the stripe.
    pub(super) label: u32,
    /// Where its cells start in the bytes of the stripe.
    offset: u32,
}

impl Fragment {
    /// The fragments of some rows, in row-major order of their first cells.
    pub(super) fn tally(labelled: &Labelled<'_>, out: &mut Vec<Self>) {
        let (first_band, left, offset) = (u32::MAX, u32::MAX, SOLID);
        let empty =
            Self { cells: 0, runs: 0, first_band, end_band: 0, left, right: 0, label: 0, offset };
        out.clear();
        out.resize(labelled.part_count, empty);
        let mut parts = labelled.parts.iter();
        for (index, band) in (0..).zip(labelled.bands.iter()) {
            for (&[start, end], &part) in band.runs.iter().zip(&mut parts) {
                let fragment = &mut out[part as usize];
                fragment.cells += (end - start) * (band.bottom - band.top);
                fragment.runs += 1;
                fragment.first_band = fragment.first_band.min(index);
                fragment.end_band = index + 1;
                fragment.left = fragment.left.min(start);
                fragment.right = fragment.right.max(end);
            }
        }
        for (&part, &label) in labelled.parts.iter().zip(labelled.run_labels) {
            out[part as usize].label = label;
        }
    }

    /// Its cells and box, given the rows of each band of its stripe. It has no name yet.
    #[inline]
    pub(super) fn extent(&self, band_rows: &[[u32; 2]]) -> Extent {
        let top = band_rows[self.first_band as usize][0] as usize;
        let bottom = band_rows[self.end_band as usize - 1][1] as usize;
        let (left, width) = (self.left as usize, (self.right - self.left) as usize);
        let cells = self.cells.into();
        Extent { label: None, region: None, cells, height: bottom - top, width, top, left }
    }

    pub(super) fn bands(&self) -> Range<usize> {
        self.first_band as usize..self.end_band as usize
    }

    /// The bytes of a packed row of the grid that its box covers.
    pub(super) fn row_bytes(&self) -> Range<usize> {
        self.left as usize / 8..(self.right as usize).div_ceil(8)
    }

    fn suits_bits(&self) -> bool {
        self.bands().len() * self.row_bytes().len() <= MOST_BIT_BYTES_A_RUN * self.runs as usize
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
        if self.offset == SOLID {
            return self.bands().for_each(|band| visit(band, [self.left, self.right]));
        }
        if let Some(rows) = self.bit_rows(bytes) {
            let (origin, mut set) = (self.left / 8 * 8, SetRuns::default());
            for (band, row) in rows {
                set.clear();
                set.push_packed(row, 8 * row.len());
                set.row(0).iter().for_each(|run| visit(band, run.map(|col| origin + col)));
            }
            return;
        }
        let mut rest = bytes[self.offset as usize..].iter();
        let (mut band, mut end) = (self.first_band, self.left);
        for _ in 0..self.runs {
            let passed = read_number(&mut rest);
            band += passed;
            let start = if passed == 0 { end } else { self.left } + read_number(&mut rest);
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
    /// The bits from one band to the next.
    stride: u32,
    /// 0x80 for bits, and 0 for a fragment that takes no bytes.
    top_bit: u8,
    is_runs: bool,
}

/// One worker's buffers, which it reuses from stripe to stripe.
#[derive(Default)]
pub(super) struct Encoder {
    targets: Vec<Target>,
    /// The band, start and end of the runs of one fragment after another.
    sorted: Vec<[u32; 3]>,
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
            if fragment.extent(band_rows).box_cells() == u64::from(fragment.cells) {
                continue;
            }
            self.targets[index as usize] = if fragment.suits_bits() {
                let (bands, row) = (fragment.bands(), fragment.row_bytes());
                let origin = usize::wrapping_sub(bit_bytes, bands.start * row.len() + row.start);
                fragment.offset = bit_bytes as u32;
                bit_bytes += bands.len() * row.len();
                let (place, stride) = (origin.wrapping_mul(8), 8 * row.len() as u32);
                Target { place, stride, top_bit: 0x80, is_runs: false }
            } else {
                let place = sorted_runs;
                sorted_runs += fragment.runs as usize;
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
    /// Drawing takes no branch that noise would mispredict. A run only flips the bit at either end,
    /// and then one pass makes each bit the parity of those up to it.
    fn deal_runs(&mut self, labelled: &Labelled<'_>, bit_bytes: usize) {
        self.bytes.resize((bit_bytes + 1).next_multiple_of(8), 0);
        let (bytes, targets) = (&mut self.bytes[..], &mut self.targets[..]);
        let mut parts = labelled.parts.iter();
        for (index, band) in labelled.bands.iter().enumerate() {
            for (&[start, end], &part) in band.runs.iter().zip(&mut parts) {
                let target = &mut targets[part as usize];
                if target.is_runs {
                    self.sorted[target.place] = [index as u32, start, end];
                    target.place += 1;
                    continue;
                }
                let origin = target.place.wrapping_add(index * target.stride as usize);
                for bit in [start, end].map(|col| origin.wrapping_add(col as usize)) {
                    bytes[(bit / 8).min(bit_bytes)] ^= target.top_bit >> (bit % 8);
                }
            }
        }
        let mut before = 0;
        for eight in bytes.as_chunks_mut().0 {
            let flips = u64::from_be_bytes(*eight);
            let word = [1, 2, 4, 8, 16, 32].iter().fold(flips, |word, shift| word ^ word >> shift)
                ^ before;
            before = (word & 1).wrapping_neg();
            *eight = word.to_be_bytes();
        }
        self.bytes.truncate(bit_bytes);
    }

    /// Writes the sorted runs of a fragment, which end at `last`.
    fn append_runs(&mut self, fragment: &mut Fragment, last: usize) {
        fragment.offset = self.bytes.len() as u32;
        let (mut last_band, mut last_end) = (fragment.first_band, fragment.left);
        for &[band, start, end] in &self.sorted[last - fragment.runs as usize..last] {
            let from = if band == last_band { last_end } else { fragment.left };
            for number in [band - last_band, start - from, end - start] {
                write_number(number, &mut self.bytes);
            }
            (last_band, last_end) = (band, end);
        }
    }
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
