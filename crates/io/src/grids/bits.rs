//! Cells that are stored as single bits, or written as the digits 0 and 1.

use std::ops::Range;

use gridmill_core::grid::samples::no_colours;
use gridmill_core::grid::{CellRule, CellTest, Grid, LabelRuns, Number, SetRuns, Source};

use crate::Result;

/// What the cell rule makes of a stored 0 and a stored 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BitRule {
    pub(super) zero: bool,
    pub(super) one: bool,
}

impl BitRule {
    const AS_STORED: Self = Self { zero: false, one: true };

    pub(super) fn new(rule: &CellRule) -> Result<Self> {
        if matches!(rule.test, CellTest::Colours(_)) {
            return Err(no_colours());
        }
        rule.band_index(1)?;
        Ok(Self { zero: rule.sets(Number::Integer(0)), one: rule.sets(Number::Integer(1)) })
    }

    pub(super) fn apply(self, bits: &mut [u8]) {
        if self != Self::AS_STORED {
            let [zero, one] = [self.zero, self.one].map(|set| if set { 0xff } else { 0 });
            bits.iter_mut().for_each(|byte| *byte = (*byte & one) | (!*byte & zero));
        }
    }

    /// The grid under this rule, still solved where it lies. A set cell's label is its stored bit.
    pub(super) fn view(self, stored: Grid<'static>, keeps_labels: bool) -> Grid<'static> {
        if self == Self::AS_STORED && !keeps_labels {
            return stored;
        }
        Grid::new(stored.rows(), stored.cols(), RuledBits { stored, rule: self })
    }
}

struct RuledBits {
    stored: Grid<'static>,
    rule: BitRule,
}

impl Source for RuledBits {
    fn fill(&self, rows: Range<usize>, bytes: Range<usize>, out: &mut [u8]) {
        self.stored.source().fill(rows, bytes, out);
        self.rule.apply(out);
    }

    fn label_runs(&self, rows: Range<usize>, out: &mut LabelRuns) -> bool {
        let mut ones = SetRuns::default();
        self.stored.read_runs(rows.clone(), &mut ones);
        let row_end = [self.stored.cols() as u32; 2];
        for index in 0..rows.len() {
            let mut from = 0;
            for &[start, end] in ones.row(index).iter().chain([&row_end]) {
                if self.rule.zero && from < start {
                    out.push(from, start, 0);
                }
                if self.rule.one && start < end {
                    out.push(start, end, 1);
                }
                from = end;
            }
            out.end_row();
        }
        true
    }

    fn rows_per_fill(&self, row_bytes: usize) -> usize {
        self.stored.source().rows_per_fill(row_bytes)
    }

    fn stopped(&self) -> bool {
        self.stored.stopped()
    }
}

/// Eight cells from text such as `01100101`.
#[inline(always)]
pub(super) fn touching_digits(text: &[u8; 8]) -> Option<u8> {
    let digits = u64::from_le_bytes(*text) ^ 0x3030_3030_3030_3030;
    // The product gathers the lowest bit of each byte in the top byte, the first one highest.
    (digits & !0x0101_0101_0101_0101 == 0)
        .then_some((digits.wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8)
}

/// Eight cells from text such as `0,1,1,0,0,1,0,1,`.
#[inline(always)]
pub(super) fn separated_digits(text: &[u8; 16], separator: u8) -> Option<u8> {
    const LOWEST: u64 = 0x0001_0001_0001_0001;
    let zeros = LOWEST * u64::from(u16::from_le_bytes([b'0', separator]));
    let halves = text.as_chunks::<8>().0;
    let (first, second) =
        (u64::from_le_bytes(halves[0]) ^ zeros, u64::from_le_bytes(halves[1]) ^ zeros);
    ((first | second) & !LOWEST == 0)
        .then_some(((first << 4 | second).wrapping_mul(0x0008_0004_0002_0001) >> 48) as u8)
}
