//! The flags that make a [`CellRule`].

use std::num::NonZeroUsize;

use gridmill_core::grid::{CellRule, CellTest, Number, Rgb};

use super::{Field, Flag, Given, Setting, at_most_one};
use crate::{Error, Result};

crate::options! {
    /// A [`CellTest`] with a field for each flag.
    struct TestFlags {
        /// Set the cells whose value is T or more.
        threshold: Option<Number> => takes("T"),
        /// Set the cells whose value is less than T; with --threshold, those from that up to T.
        below: Option<Number> => takes("T"),
        /// Set the cells that have one of these values.
        value: Vec<Number> => takes("V[,V...]"),
        /// Set the cells of exactly this colour, also through a palette; it may be repeated.
        colour: Vec<Rgb> => takes("R,G,B|#rrggbb").alias("color"),
        /// Set every cell that has a value, zero too.
        valid: bool,
        /// Set the cells whose stored value has all these bits 1, counted from 0.
        bits_set: Vec<u8> => takes("N[,N...]"),
        /// Set the cells whose stored value has all these bits 0; it may go with --bits-set.
        bits_clear: Vec<u8> => takes("N[,N...]"),
    }
}

impl TestFlags {
    fn of(test: &CellTest) -> Self {
        let none = Self::default();
        match test.clone() {
            CellTest::AtLeast(least) => Self { threshold: Some(least), ..none },
            CellTest::Below(limit) => Self { below: Some(limit), ..none },
            CellTest::Between(least, limit) => {
                Self { threshold: Some(least), below: Some(limit), ..none }
            }
            CellTest::OneOf(value) => Self { value, ..none },
            CellTest::Colours(colour) => Self { colour, ..none },
            CellTest::Valid => Self { valid: true, ..none },
            CellTest::Bits { set, clear } => {
                Self { bits_set: bits_of(set), bits_clear: bits_of(clear), ..none }
            }
            _ => none,
        }
    }

    /// `None` if no flag is given.
    fn test(self) -> Result<Option<CellTest>> {
        let bound = if self.threshold.is_some() { "--threshold" } else { "--below" };
        let (set, clear) = (mask_of(&self.bits_set)?, mask_of(&self.bits_clear)?);
        at_most_one(&[
            (bound, self.threshold.or(self.below).is_some()),
            ("--value", !self.value.is_empty()),
            ("--valid", self.valid),
            ("--colour", !self.colour.is_empty()),
            (if set != 0 { "--bits-set" } else { "--bits-clear" }, set | clear != 0),
        ])?;
        Ok(Some(match (self.threshold, self.below) {
            (Some(least), Some(limit)) => CellTest::Between(least, limit),
            (Some(least), None) => CellTest::AtLeast(least),
            (None, Some(limit)) => CellTest::Below(limit),
            _ if self.valid => CellTest::Valid,
            _ if !self.colour.is_empty() => CellTest::Colours(self.colour),
            _ if !self.value.is_empty() => CellTest::OneOf(self.value),
            _ if set | clear != 0 => CellTest::Bits { set, clear },
            _ => return Ok(None),
        }))
    }
}

fn bits_of(mask: u64) -> Vec<u8> {
    (0..64).filter(|bit| mask >> bit & 1 != 0).collect()
}

fn mask_of(bits: &[u8]) -> Result<u64> {
    let one = |bit: u8| {
        1u64.checked_shl(bit.into())
            .ok_or_else(|| Error::usage(format!("no value has a bit {bit}: they go from 0 to 63")))
    };
    bits.iter().try_fold(0, |mask, &bit| Ok(mask | one(bit)?))
}

impl Field for CellTest {
    fn list(&self, group: Flag, out: &mut Vec<Setting>) {
        TestFlags::of(self).list(group, out);
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        let mut flags = TestFlags::default();
        flags.fill(name, given)?;
        if let Some(test) = flags.test()? {
            *self = test;
        }
        Ok(())
    }
}

crate::options! {
    /// The fields of a [`CellRule`], which lives in a crate that knows no flags.
    struct RuleFlags {
        test: CellTest,
        /// Set the other cells instead; transparent, NaN and nodata cells stay clear.
        invert: bool,
        /// Test only this band or colour channel, counted from 1.
        band: Option<NonZeroUsize> => takes("N"),
        /// Set a cell only if it passes the test in every band, and not just in one.
        every_band: bool,
    }
}

impl RuleFlags {
    fn of(rule: &CellRule) -> Self {
        Self {
            test: rule.test.clone(),
            invert: rule.invert,
            band: rule.band,
            every_band: rule.every_band,
        }
    }
}

impl Field for CellRule {
    fn list(&self, group: Flag, out: &mut Vec<Setting>) {
        RuleFlags::of(self).list(group, out);
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        let mut flags = RuleFlags::of(self);
        flags.fill(name, given)?;
        RuleFlags {
            test: self.test,
            invert: self.invert,
            band: self.band,
            every_band: self.every_band,
        } = flags;
        Ok(())
    }
}
