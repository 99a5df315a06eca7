//! Games as files record them, kept many to an allocation.

use super::{GameResult, Move, Rule, check_length};
use crate::{Error, Result};

/// What a record says about a game besides its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameHeader {
    /// The stated rule, or else that of the format or league, if there is one.
    pub rule: Option<Rule>,
    /// Whether `rule` is the format's, and not stated by the record.
    pub rule_is_assumed: bool,
    /// Whether the record names its rule by a number that may stand for renju or for gomoku.
    pub may_be_renju: bool,
    /// The stated size, or else the format's usual one. Always within `SIZES`.
    pub size: u8,
    /// Whether `size` is only the usual one, of a format that is also used for larger boards.
    pub may_be_larger: bool,
    pub recorded: Option<GameResult>,
    /// Whether the record states a result that names no colour, such as `1-0`.
    pub has_unread_result: bool,
    /// Whether the record has variations or comments.
    pub is_annotated: bool,
}

impl GameHeader {
    /// For a record that states no size, in a format whose usual board is 15x15.
    pub const USUAL: Self = Self { may_be_larger: true, ..Self::of_size(15) };

    pub const fn of_size(size: u8) -> Self {
        Self {
            rule: None,
            rule_is_assumed: false,
            may_be_renju: false,
            size,
            may_be_larger: false,
            recorded: None,
            has_unread_result: false,
            is_annotated: false,
        }
    }

    /// The same header, with the format's rule unless it has one.
    pub const fn assuming(self, rule: Rule) -> Self {
        match self.rule {
            Some(_) => self,
            None => Self { rule: Some(rule), rule_is_assumed: true, ..self },
        }
    }

    /// The same header, with a size that the record states.
    pub const fn with_size(self, size: u8) -> Self {
        Self { size, may_be_larger: false, ..self }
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
    /// The whole SGF tree, if it holds more than a [`Game`] does. SGF is then written from it.
    pub sgf_tree: String,
}

/// What an error says of text that is not in the encoding that it was read in.
pub const UNDECODED: &str =
    "the text does not decode; name its encoding with --encoding, such as gbk or windows-1252";

impl Notes {
    /// Fails if some bytes of the names, date or event did not decode. Two such names could look
    /// the same.
    pub fn check_decoded(&self) -> Result<()> {
        [&self.black, &self.white, &self.date, &self.event]
            .into_iter()
            .try_for_each(|text| check_decoded(text))
    }
}

/// Fails if the text holds the character that stands for bytes that did not decode.
pub fn check_decoded(text: &str) -> Result<()> {
    if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::malformed(UNDECODED));
    }
    Ok(())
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

impl Game<'_> {
    /// A stone outside the board that the record's size was taken for, if the record states none.
    #[inline]
    pub fn stone_beyond_usual_size(&self) -> Option<Move> {
        // A pass wraps around to 0. A loop without an early exit becomes vector code.
        let reach =
            |bytes: &[u8]| bytes.iter().fold(0, |most, byte| byte.wrapping_add(1).max(most));
        let is_beyond = |moves: &[Move]| reach(bytemuck::cast_slice(moves)) > self.header.size + 1;
        if !(self.header.may_be_larger && is_beyond(self.moves)) {
            return None;
        }
        self.moves.iter().copied().find(|&played| is_beyond(&[played]))
    }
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

    #[inline]
    pub fn push(&mut self, moves: &[Move], header: GameHeader, notes: Option<Notes>) -> Result<()> {
        self.push_with_set_up(moves, 0, header, notes)
    }

    /// See [`Game::set_up`].
    #[inline]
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
