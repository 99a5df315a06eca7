//! The test of single bits, as quality bands need it.

use super::mark::mark;
use super::{SampleKind, SampleType, Values};
use crate::grid::{CellTest, Number};
use crate::support::simd::Level;
use crate::{Error, Result};

/// Holds where the bits of `mask` are as in `wanted`, or if `is_negated` where they are not.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitTest {
    mask: u64,
    wanted: u64,
    is_negated: bool,
}

impl BitTest {
    pub(super) fn of(test: &CellTest) -> Option<Self> {
        let &CellTest::Bits { set, clear } = test else { return None };
        Some(Self { mask: set | clear, wanted: set, is_negated: false })
    }

    pub(super) fn negated(self) -> Self {
        Self { is_negated: true, ..self }
    }

    /// Fails if whole numbers of this type lack one of the bits.
    pub(super) fn check(self, sample: SampleType) -> Result<Self> {
        let highest = self.mask.checked_ilog2().unwrap_or(0) as usize;
        if sample.kind != SampleKind::Float && highest >= 8 * sample.bytes {
            let name = sample.name();
            return Err(Error::usage(format!("values of type {name} have no bit {highest}")));
        }
        Ok(self)
    }

    /// A float is taken as the whole number that it is. A fraction has no bits.
    pub(super) fn holds(self, value: Number) -> bool {
        value.whole().is_some_and(|whole| whole as u64 & self.mask == self.wanted)
            != self.is_negated
    }

    /// Sets one bit of `out`, from the top, for each of `samples` that passes. `scratch` is as long.
    pub(super) fn mark(
        self,
        level: Level,
        sample: SampleType,
        samples: &[u8],
        scratch: &mut [u8],
        out: &mut [u8],
    ) {
        if sample.kind == SampleKind::Float {
            for (eight, byte) in samples.chunks(8 * sample.bytes).zip(out) {
                let passes =
                    eight.chunks(sample.bytes).map(|it| self.holds(sample.decode(sample.load(it))));
                *byte = (0..)
                    .zip(passes)
                    .fold(0, |byte, (at, passes)| byte | u8::from(passes) << (7 - at));
            }
            return;
        }
        let mut masks = [0; 32];
        masks.chunks_mut(sample.bytes).for_each(|one| sample.store(self.mask, one));
        let masked = &mut scratch[..samples.len()];
        for (masked, samples) in masked.chunks_mut(masks.len()).zip(samples.chunks(masks.len())) {
            for ((masked, byte), mask) in masked.iter_mut().zip(samples).zip(&masks) {
                *masked = byte & mask;
            }
        }
        let wanted = Values::from_iter([self.wanted]);
        let values = if self.is_negated { sample.numbers().without(&wanted) } else { wanted };
        mark(level, sample, &values, masked, out);
    }
}
