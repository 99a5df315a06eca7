//! Reads binary records that follow one another with no marker between them. After a damaged one,
//! the reader goes on at the first byte from which two records in a row are valid.

use gridmill_core::game::{GameHeader, Games, Move};

use super::format::GameRounds;
use super::records::PART_BYTES;
use crate::bytes::Input;
use crate::{Error, Result};

const ROUND_BYTES: usize = 8 * PART_BYTES;

pub(super) struct RecordLayout {
    /// What messages call a record.
    pub(super) name: &'static str,
    pub(super) max_bytes: usize,
    pub(super) read: fn(&[u8], &mut Vec<Move>) -> RecordRead,
}

/// The header and length of the record that some bytes open with, or what is wrong with it.
pub(super) type RecordRead = Result<(GameHeader, usize), &'static str>;

pub(super) fn read(input: &Input, layout: &'static RecordLayout) -> Result<GameRounds> {
    Ok(Box::new(BinaryRounds { input: input.clone(), layout, position: 0, is_in_damage: false }))
}

struct BinaryRounds {
    input: Input,
    layout: &'static RecordLayout,
    position: usize,
    /// Whether `position` lies in damaged bytes, whose error has been reported.
    is_in_damage: bool,
}

impl BinaryRounds {
    /// Whether the bytes open with a game of different points, and then a sound record or nothing.
    fn opens_two_records(&self, bytes: &[u8], moves: &mut Vec<Move>) -> bool {
        let Ok((_, length)) = (self.layout.read)(bytes, moves) else { return false };
        moves.retain(|&played| played != Move::PASS);
        moves.sort_unstable();
        if moves.is_empty() || moves.windows(2).any(|pair| pair[0] == pair[1]) {
            return false;
        }
        moves.clear();
        length == bytes.len() || (self.layout.read)(&bytes[length..], moves).is_ok()
    }

    /// The records that begin in the next `PART_BYTES`. `bytes` begins at the current position.
    fn part(&mut self, bytes: &[u8]) -> Result<Games> {
        let mut games = Games::default();
        let mut moves = Vec::new();
        let mut at = 0;
        while at < bytes.len().min(PART_BYTES) {
            moves.clear();
            if self.is_in_damage {
                self.is_in_damage = !self.opens_two_records(&bytes[at..], &mut moves);
                at += usize::from(self.is_in_damage);
                continue;
            }
            match (self.layout.read)(&bytes[at..], &mut moves) {
                Ok((header, length)) => {
                    games.push(&moves, header, None)?;
                    at += length;
                }
                Err(cause) => {
                    let message = format!("not a sound {}: {cause}", self.layout.name);
                    games.push_error(Error::malformed(message).at_byte(self.position + at));
                    self.is_in_damage = true;
                    at += 1;
                }
            }
        }
        self.position += at;
        Ok(games)
    }

    fn round(&mut self) -> Result<Vec<Games>> {
        let input = self.input.clone();
        input.check()?;
        let start = self.position;
        // The window also holds the record that ends the last part, and the one after it.
        let window =
            input.bytes(start..start + ROUND_BYTES + PART_BYTES + 2 * self.layout.max_bytes);
        let mut round = Vec::new();
        while self.position - start < window.len().min(ROUND_BYTES) {
            round.push(self.part(&window[self.position - start..])?);
        }
        Ok(round)
    }
}

impl Iterator for BinaryRounds {
    type Item = Result<Vec<Games>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.position >= self.input.len() {
            return None;
        }
        Some(self.round().inspect_err(|_| self.position = usize::MAX))
    }
}
