//! The choices that pick games, say what their records leave out, or overrule what they state.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use gridmill_core::game::{Game, Move, Rule, check_size};

use crate::{Error, Result};

/// How files become games.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GameOptions {
    /// The rule for every game, whatever its record states.
    pub rule: Option<Rule>,
    /// The board size for every game, whatever its record states.
    pub size: Option<usize>,
    /// The encoding of records that declare none. Without it they are UTF-8.
    pub encoding: Option<TextEncoding>,
    /// Only games whose position after as many moves is this one, reached in any order, turned or
    /// mirrored.
    pub position: Option<Vec<Move>>,
    /// Only games whose `path` and `item` are in this table: CSV, TSV, JSON or Parquet.
    pub select: Option<PathBuf>,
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
