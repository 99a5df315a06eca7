//! Writing games. Any thread encodes them; one `GameWriter` puts the pieces in a file, in order.

use std::io::Write;

use gridmill_core::game::{Game, GameHeader, Rule};

use super::GameFormat;
use super::formats::omk;
use crate::{Error, Result};

/// How a format writes a game, and what it keeps of it.
pub struct Encoder {
    /// Appends a game, or refuses one that the format cannot hold.
    pub encode: fn(Game, &mut Vec<u8>) -> Result<()>,
    /// The size that a reader assumes, if the format states neither size nor rule.
    pub assumed_size: Option<u8>,
    pub one_game_a_file: bool,
    /// Whether the players' names are written.
    pub keeps_notes: bool,
    /// The rule that a game with this header is read back with, or `None` if it then has none.
    pub stored_rule: fn(GameHeader) -> Option<Rule>,
}

pub struct GameWriter<W> {
    out: W,
    index: Option<omk::IndexWriter>,
}

impl<W: Write> GameWriter<W> {
    pub fn new(format: &GameFormat, mut out: W) -> Result<Self> {
        let is_packed = format.about.name == omk::FORMAT.about.name;
        let index = is_packed.then(|| omk::IndexWriter::begin(&mut out)).transpose()?;
        Ok(Self { out, index })
    }

    /// Adds whole encoded games. The file does not depend on how they were grouped.
    pub fn append(&mut self, encoded: &[u8]) -> Result<()> {
        if let Some(index) = &mut self.index {
            index.note(encoded);
        }
        Ok(self.out.write_all(encoded)?)
    }

    pub fn finish(mut self) -> Result<W> {
        if let Some(index) = self.index {
            index.end(&mut self.out)?;
        }
        Ok(self.out)
    }
}

/// For the formats in which every stone is a move.
#[inline]
pub(super) fn refuse_set_up(game: Game, format: &str) -> Result<()> {
    if game.set_up > 0 {
        return Err(Error::unsupported(format!("{format} cannot hold set-up stones; SGF can")));
    }
    Ok(())
}

/// Appends a coordinate, and the byte that follows it.
#[inline]
pub(super) fn push_number(out: &mut Vec<u8>, number: u8, then: u8) {
    if number >= 100 {
        out.push(b'0' + number / 100);
    }
    // Without a branch on one digit or two, which no predictor can learn.
    let short = number < 10;
    let (tens, ones) = (b'0' + number / 10 % 10, b'0' + number % 10);
    out.extend_from_slice(&std::hint::select_unpredictable(
        short,
        [ones, then, 0],
        [tens, ones, then],
    ));
    out.truncate(out.len() - usize::from(short));
}
