//! Games as files record them, kept many to an allocation.

use super::{Colour, Move, Rule, check_length};
use crate::{Error, Result};

/// The result that a record states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Win(Colour),
    Draw,
}

impl Outcome {
    pub(crate) const BLACK: Self = Self::Win(Colour::Black);
    pub(crate) const WHITE: Self = Self::Win(Colour::White);

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Win(colour) => colour.name(),
            Self::Draw => "draw",
        }
    }
}

/// What a record says about a game besides its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) rule: Option<Rule>,
    /// The stated size, or else the format's usual one. Always within `SIZES`.
    pub(crate) size: u8,
    pub(crate) recorded: Option<Outcome>,
}

impl Setting {
    pub(crate) const fn of_size(size: u8) -> Self {
        Self { rule: None, size, recorded: None }
    }
}

/// Who played, and when. What the record leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Notes {
    pub(crate) black: String,
    pub(crate) white: String,
    pub(crate) date: String,
}

/// One game, borrowed from [`Games`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Game<'a> {
    pub(crate) moves: &'a [Move],
    pub(crate) setting: Setting,
    pub(crate) notes: Option<&'a Notes>,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Game { start: u32, moves: u16, setting: Setting },
    Failed { error: u32 },
}

/// Consecutive games of one file. A record that could not be read keeps its place as an error.
#[derive(Clone, Debug, Default)]
pub(crate) struct Games {
    /// The bytes of the moves, with any gaps between games that suit the reader.
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// By entry, as far as the last game that has any.
    notes: Vec<Notes>,
    errors: Vec<Error>,
}

impl Games {
    /// Takes over bytes that already hold moves, for [`Self::point_at`] to mark.
    pub(crate) fn over(bytes: Vec<u8>, games: usize) -> Self {
        Self { bytes, entries: Vec::with_capacity(games), ..Self::default() }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// Adds the game whose moves begin at byte `start`.
    #[inline]
    pub(crate) fn point_at(&mut self, start: usize, moves: u16, setting: Setting) {
        self.entries.push(Entry::Game { start: start as u32, moves, setting });
    }

    pub(crate) fn push(
        &mut self,
        moves: &[Move],
        setting: Setting,
        notes: Option<Notes>,
    ) -> Result<()> {
        check_length(moves.len())?;
        if let Some(notes) = notes {
            self.notes.resize_with(self.entries.len(), Notes::default);
            self.notes.push(notes);
        }
        self.point_at(self.bytes.len(), moves.len() as u16, setting);
        self.bytes.extend_from_slice(bytemuck::cast_slice(moves));
        Ok(())
    }

    pub(crate) fn push_error(&mut self, error: Error) {
        self.entries.push(Entry::Failed { error: self.errors.len() as u32 });
        self.errors.push(error);
    }

    pub(crate) fn errors_mut(&mut self) -> &mut [Error] {
        &mut self.errors
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Result<Game<'_>, &Error> {
        match self.entries[index] {
            Entry::Game { start, moves, setting } => {
                let bytes = &self.bytes[start as usize..][..2 * usize::from(moves)];
                Ok(Game {
                    moves: bytemuck::cast_slice(bytes),
                    setting,
                    notes: self.notes.get(index),
                })
            }
            Entry::Failed { error } => Err(&self.errors[error as usize]),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Result<Game<'_>, &Error>> {
        (0..self.len()).map(|index| self.get(index))
    }
}
