//! The rule sets, and the few ways in which they differ.

use std::fmt;
use std::str::FromStr;

use super::Colour;
use crate::Error;

crate::choices! {
    @own_from_str
    /// What wins a game, and what is forbidden.
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::game::Rule;
    ///
    /// assert_eq!("caro-overline".parse(), Ok(Rule::CaroOverline));
    /// assert_eq!(Rule::Renju.to_string(), "renju");
    /// ```
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[non_exhaustive]
    pub enum Rule {
        /// Exactly five in a row wins; six or more does nothing.
        #[default]
        Standard,
        /// Five or more in a row wins.
        Freestyle,
        /// Black loses by an overline, a double four or a double three; white wins with five or more.
        Renju,
        /// Exactly five wins, unless opposing stones block both ends.
        Caro,
        /// As caro, but six or more always wins.
        CaroOverline,
        /// As standard, but a double three loses for either side.
        Omok,
    }
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] =
        &[Self::Standard, Self::Freestyle, Self::Renju, Self::Caro, Self::CaroOverline, Self::Omok];

    /// The name in tables and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Freestyle => "freestyle",
            Self::Renju => "renju",
            Self::Caro => "caro",
            Self::CaroOverline => "caro-overline",
            Self::Omok => "omok",
        }
    }

    /// Whether five stones in a row win, given whether the row is longer than five and whether
    /// opposing stones sit at both of its ends.
    #[inline(always)]
    #[doc(hidden)]
    pub fn wins(self, colour: Colour, overline: bool, blocked: bool) -> bool {
        match self {
            Self::Standard | Self::Omok => !overline,
            Self::Freestyle => true,
            Self::Renju => !overline || colour == Colour::White,
            Self::Caro => !overline && !blocked,
            Self::CaroOverline => overline || !blocked,
        }
    }

    /// Whether opposing stones at both ends spoil a row of exactly five.
    #[inline(always)]
    pub(crate) fn ends_matter(self) -> bool {
        !self.wins(Colour::Black, false, true) || !self.wins(Colour::White, false, true)
    }

    /// Whether a double three loses for `colour`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn bans_double_three(self, colour: Colour) -> bool {
        match self {
            Self::Standard | Self::Freestyle | Self::Caro | Self::CaroOverline => false,
            Self::Renju => colour == Colour::Black,
            Self::Omok => true,
        }
    }

    /// Whether a double four or an overline loses for `colour`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn bans_double_four_and_overline(self, colour: Colour) -> bool {
        match self {
            Self::Standard | Self::Freestyle | Self::Caro | Self::CaroOverline => false,
            Self::Renju => colour == Colour::Black,
            Self::Omok => false,
        }
    }

    /// Whether any move on an empty point can lose for `colour`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn has_fouls(self, colour: Colour) -> bool {
        self.bans_double_three(colour) || self.bans_double_four_and_overline(colour)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.iter().find(|rule| rule.name().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|rule| rule.name()).collect();
            Error::usage(format!("unknown rule {name:?}; the rules are {}", names.join(", ")))
        })
    }
}
