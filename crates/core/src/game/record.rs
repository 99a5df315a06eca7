//! Games as files record them, kept many to an allocation.

use super::{GameResult, Move, Rule, check_length};
use crate::{Error, Result};

/// What a record says about a game besides its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameHeader {
    pub rule: Option<Rule>,
    /// Whether the reader chose `rule`, which the record does not state.
    pub rule_is_assumed: bool,
    /// The stated size, or else the format's usual one. Always within `SIZES`.
    pub size: u8,
    pub recorded: Option<GameResult>,
}

impl GameHeader {
    pub const fn of_size(size: u8) -> Self {
        Self { rule: None, rule_is_assumed: false, size, recorded: None }
    }
}

/// Who played, when and where. What the record leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub black: String,
    pub white: String,
    pub date: String,
    /// The event, or else the league.
    pub event: String,
}

/// One game, borrowed from [`Games`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game<'a> {
    /// Black's are at even indices.
    pub moves: &'a [Move],
    /// How many of `moves` were placed before play began: the set-up stones, and the passes that
    /// keep each stone, and the first move played, at an index of its colour.
    pub set_up: usize,
    pub header: GameHeader,
    pub notes: Option<&'a Notes>,
}

#[derive(Clone, Copy, Debug)]
enum GameSlot {
    Game { start: u32, moves: u16, set_up: u16, header: GameHeader },
    Failed { error: u32 },
}

/// Consecutive games of one file. A record that could not be read keeps its place as an error.
#[derive(Clone, Debug, Default)]
pub struct Games {
    /// The bytes of the moves, with any gaps between games that suit the reader.
    bytes: Vec<u8>,
    slots: Vec<GameSlot>,
    /// By slot, as far as the last game that has any.
    notes: Vec<Notes>,
    errors: Vec<Error>,
    /// What the user should know of these games, without the file's path.
    pub warnings: Vec<String>,
}

impl Games {
    /// Takes over bytes that already hold moves, for [`Self::point_at`] to mark.
    pub fn over(bytes: Vec<u8>, games: usize) -> Self {
        Self { bytes, slots: Vec::with_capacity(games), ..Self::default() }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// Adds the game whose moves begin at byte `start`.
    #[inline]
    pub fn point_at(&mut self, start: usize, moves: u16, header: GameHeader) {
        self.slots.push(GameSlot::Game { start: start as u32, moves, set_up: 0, header });
    }

    pub fn push(&mut self, moves: &[Move], header: GameHeader, notes: Option<Notes>) -> Result<()> {
        self.push_with_set_up(moves, 0, header, notes)
    }

    /// See [`Game::set_up`].
    pub fn push_with_set_up(
        &mut self,
        moves: &[Move],
        set_up: usize,
        header: GameHeader,
        notes: Option<Notes>,
    ) -> Result<()> {
        debug_assert!(set_up <= moves.len());
        check_length(moves.len())?;
        if let Some(notes) = notes {
            self.notes.resize_with(self.slots.len(), Notes::default);
            self.notes.push(notes);
        }
        self.slots.push(GameSlot::Game {
            start: self.bytes.len() as u32,
            moves: moves.len() as u16,
            set_up: set_up as u16,
            header,
        });
        self.bytes.extend_from_slice(bytemuck::cast_slice(moves));
        Ok(())
    }

    pub fn push_error(&mut self, error: Error) {
        self.slots.push(GameSlot::Failed { error: self.errors.len() as u32 });
        self.errors.push(error);
    }

    pub fn errors_mut(&mut self) -> &mut [Error] {
        &mut self.errors
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn move_bytes(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Result<Game<'_>, &Error> {
        match self.slots[index] {
            GameSlot::Game { start, moves, set_up, header } => {
                let bytes = &self.bytes[start as usize..][..2 * usize::from(moves)];
                Ok(Game {
                    moves: bytemuck::cast_slice(bytes),
                    set_up: set_up.into(),
                    header,
                    notes: self.notes.get(index),
                })
            }
            GameSlot::Failed { error } => Err(&self.errors[error as usize]),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Game<'_>, &Error>> {
        (0..self.len()).map(|index| self.get(index))
    }
}
