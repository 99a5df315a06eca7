//! Writing games. Any thread encodes them; one `Writer` puts the pieces in a file, in order.

use std::io::Write;

use gridmill_core::game::Game;

use super::format::{Encoder, Frame, Layout};
use crate::{Error, Result};

/// Puts encoded games in a file.
pub struct Writer<W> {
    out: W,
    frame: Option<Box<dyn Frame>>,
}

impl<W: Write> Writer<W> {
    pub fn new(encoder: &Encoder, mut out: W) -> Result<Self> {
        let frame = match encoder.layout {
            Layout::Framed(begin) => Some(begin(&mut out)?),
            Layout::Plain | Layout::OneGameAFile(_) => None,
        };
        Ok(Self { out, frame })
    }

    /// Adds whole encoded games. The file does not depend on how they were grouped.
    pub fn append(&mut self, encoded: &[u8]) -> Result<()> {
        match &mut self.frame {
            Some(frame) => frame.append(encoded, &mut self.out),
            None => Ok(self.out.write_all(encoded)?),
        }
    }

    pub fn finish(mut self) -> Result<W> {
        self.frame.map(|frame| frame.finish(&mut self.out)).transpose()?;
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
