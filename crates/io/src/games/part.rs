//! What a reader makes of some records: their games, and an error for each that is bad.

use gridmill_core::game::{GameHeader, Games, Move, Notes, UNDECODED};

use super::encoding::has_undecoded;
use crate::{Error, Result};

/// What a record gives besides its moves.
pub(super) struct GameFacts {
    pub(super) header: GameHeader,
    pub(super) notes: Option<Notes>,
    /// See `Game::set_up`.
    pub(super) set_up: usize,
}

impl GameFacts {
    pub(super) fn bare(header: GameHeader) -> Self {
        Self { header, notes: None, set_up: 0 }
    }

    pub(super) fn with_notes(header: GameHeader, notes: Notes) -> Self {
        Self { header, notes: Some(notes), set_up: 0 }
    }
}

/// The warnings that a file has given, so that each is given once.
#[derive(Default)]
pub(super) struct SaidWarnings(Vec<String>);

impl SaidWarnings {
    pub(super) fn drop_repeats(&mut self, games: &mut Games) {
        games.warnings.retain(|warning| !self.0.contains(warning));
        self.0.extend_from_slice(&games.warnings);
    }
}

/// The games of one stretch of text.
#[derive(Default)]
pub(super) struct ParsedPart {
    pub(super) games: Games,
    /// The moves of the game being read.
    pub(super) moves: Vec<Move>,
    /// Whether the file ends here, or cannot be read any further.
    pub(super) is_last: bool,
    /// Where in the text each error lies.
    pub(super) error_offsets: Vec<usize>,
}

const UNREAD_RESULT: &str = "a result that names no colour is left out of `recorded`";

/// Adds the encoding as a likely cause, unless the error names it already.
pub(super) fn naming_encoding(error: Error) -> Error {
    if error.to_string().contains("--encoding") {
        return error;
    }
    Error::new(error.kind(), format_args!("{error}; perhaps {UNDECODED}"))
}

/// An error, and the slice of the text that it is about.
pub(super) type Flaw<'a> = (Error, &'a [u8]);

impl ParsedPart {
    /// Ends the game being read, whose record opens with `first`.
    pub(super) fn finish(&mut self, text: &[u8], first: &[u8], read: Result<GameFacts, Flaw>) {
        let pushed = read.and_then(|facts| self.push(facts).map_err(|error| (error, first)));
        self.moves.clear();
        if let Err((error, place)) = pushed {
            let is_garbled = has_undecoded(first);
            self.fail(text, (if is_garbled { naming_encoding(error) } else { error }, place));
        }
    }

    /// Adds the game that has `self.moves`.
    #[inline]
    pub(super) fn push(&mut self, GameFacts { header, notes, set_up }: GameFacts) -> Result<()> {
        if header.has_unread_result && self.games.warnings.is_empty() {
            self.games.warnings.push(UNREAD_RESULT.to_owned());
        }
        self.games.push_with_set_up(&self.moves, set_up, header, notes)
    }

    pub(super) fn fail(&mut self, text: &[u8], (error, place): Flaw) {
        self.games.push_error(error);
        self.error_offsets.push(super::text::offset(text, place));
    }

    /// How many games the part counts for against the limit of a round. Moves count too, since a few bytes
    /// of SGF can set up a whole board.
    pub(super) fn weight(&self) -> usize {
        self.games.len() + self.games.move_bytes() / 256
    }
}
