//! The flags that make the [`Limits`] of a rectangle, but for its least size, which may be in metres.

use std::ffi::OsStr;
use std::num::NonZeroUsize;

use gridmill_core::solve::rect::Limits;

use super::{Field, Flag, Given, Setting, Value};
use crate::{Error, Result};

/// A height and a width in proportion.
struct Ratio(NonZeroUsize, NonZeroUsize);

impl Value for Ratio {
    const HINT: &'static str = "Ratio";

    fn parse(text: &OsStr) -> Result<Self> {
        let sides = text.to_str().and_then(|text| text.split_once([':', 'x', 'X']));
        sides
            .and_then(|(height, width)| Some(Self(height.parse().ok()?, width.parse().ok()?)))
            .ok_or_else(|| Error::usage("expected two positive whole numbers, such as 3:4"))
    }

    fn text(&self) -> String {
        format!("{}:{}", self.0, self.1)
    }
}

crate::options! {
    struct LimitFlags {
        /// Take only rectangles whose height is to their width exactly as H to W.
        aspect: Option<Ratio> => takes("H:W"),
        /// Let --min-size and --aspect also be met when both are turned by a right angle.
        either_way: bool,
        /// Meet --aspect to the nearest cell of the shorter side.
        loose: bool,
    }
}

impl LimitFlags {
    fn of(limits: &Limits) -> Self {
        let ratio =
            |(height, width)| Some(Ratio(NonZeroUsize::new(height)?, NonZeroUsize::new(width)?));
        let aspect = limits.aspect.and_then(ratio);
        Self { aspect, either_way: limits.either_way, loose: limits.loose }
    }
}

impl Field for Limits {
    fn list(&self, group: Flag, out: &mut Vec<Setting>) {
        LimitFlags::of(self).list(group, out);
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        let mut flags = LimitFlags::of(self);
        flags.fill(name, given)?;
        let limits = self.either_way(flags.either_way).loose(flags.loose);
        *self = flags.aspect.map_or(limits, |Ratio(height, width)| limits.aspect(height, width));
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        if self.loose && self.aspect.is_none() {
            return Err(Error::usage(
                "--loose rounds a ratio to whole cells, so it needs --aspect",
            ));
        }
        Ok(())
    }
}
