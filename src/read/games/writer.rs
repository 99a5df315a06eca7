//! Writing games. Any thread encodes them; one `Writer` puts the pieces in a file, in order.

use std::io::Write;

use super::GameFormat;
use super::formats::omk;
use crate::Result;
use crate::game::{Game, GameHeader, Rule};

/// How a format writes a game, and what it keeps of it.
pub(crate) struct Encoder {
    /// Appends a game, or refuses one that the format cannot hold.
    pub(crate) encode: fn(Game, &mut Vec<u8>) -> Result<()>,
    /// The size that a reader assumes, if the format states neither size nor rule.
    pub(crate) assumed_size: Option<u8>,
    pub(crate) one_game_a_file: bool,
    /// Whether the players' names are written.
    pub(crate) keeps_notes: bool,
    /// The rule that a game with this header is read back with, or `None` if it then has none.
    pub(crate) stored_rule: fn(GameHeader) -> Option<Rule>,
}

pub(crate) struct Writer<W> {
    out: W,
    blocks: Option<omk::Blocks>,
}

impl<W: Write> Writer<W> {
    pub(crate) fn new(format: &GameFormat, mut out: W) -> Result<Self> {
        let is_packed = format.about.name == omk::FORMAT.about.name;
        let blocks = is_packed.then(|| omk::Blocks::begin(&mut out)).transpose()?;
        Ok(Self { out, blocks })
    }

    /// Adds whole encoded games. The file does not depend on how they were grouped.
    pub(crate) fn append(&mut self, encoded: &[u8]) -> Result<()> {
        if let Some(blocks) = &mut self.blocks {
            blocks.note(encoded);
        }
        Ok(self.out.write_all(encoded)?)
    }

    pub(crate) fn finish(mut self) -> Result<W> {
        if let Some(blocks) = self.blocks {
            blocks.end(&mut self.out)?;
        }
        Ok(self.out)
    }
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
