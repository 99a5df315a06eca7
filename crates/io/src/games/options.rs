//! The choices that pick games, say what their records leave out, or overrule what they state.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use gridmill_core::game::{Game, Move, Rule, check_size};

use crate::{Error, Result};

crate::options! {
    /// How files become games.
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct GameOptions {
        /// The rule for every game; by default the record's, else the format's, else standard.
        pub rule: Option<Rule> => takes("RULE").drawn(),
        /// The board size for every game, 5 to 32; by default the record's, else the format's.
        pub size: Option<usize> => takes("N").drawn(),
        /// The encoding of all text, such as gbk or shift_jis; by default the file's label, else UTF-8.
        pub encoding: Option<TextEncoding> => takes("LABEL").drawn(),
        /// Only games that reach this position in as many moves, in any order, turned or mirrored.
        pub position: Option<Vec<Move>> => takes("MOVES"),
        /// Only games whose path and item are in this table: CSV, TSV, JSON or Parquet.
        pub select: Option<PathBuf> => takes("TABLE"),
    }
    check = Self::validate;
}

impl GameOptions {
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        self.size.map(check_size).transpose().map(drop).map_err(Error::usage)
    }

    pub(super) fn charset(&self) -> Option<&'static encoding_rs::Encoding> {
        self.encoding.map(|encoding| encoding.0)
    }

    /// The rule and size that a game is judged under.
    #[inline]
    #[doc(hidden)]
    pub fn terms(&self, game: Game) -> (Rule, usize) {
        let rule = self.rule.or(game.header.rule).unwrap_or_default();
        (rule, self.size.unwrap_or(game.header.size.into()))
    }
}

/// A character encoding, parsed from a label of the WHATWG Encoding Standard such as `gbk`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextEncoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for TextEncoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Self).ok_or_else(|| {
            Error::usage(format!(
                "unknown encoding {label:?}; some are gbk, big5, shift_jis, euc-kr and windows-1251"
            ))
        })
    }
}

impl fmt::Display for TextEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}
