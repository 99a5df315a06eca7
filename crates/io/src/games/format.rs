//! What each game format says of itself: how it is recognised, read and written.

use std::io::Write;
use std::path::Path;

use gridmill_core::game::{Game, GameHeader, GameResult, Games};

use super::encoding::Charset;
use super::options::GameOptions;
use crate::Result;
use crate::bytes::Input;
use crate::format::About;

/// The games of a file, a few MiB at a time. An error ends the file.
///
/// Each round is a list of consecutive parts that were read in parallel. Where parts begin depends
/// on the file alone, not on the number of threads.
pub type GameRounds = Box<dyn Iterator<Item = Result<Vec<Games>>> + Send>;

/// One way to store games.
pub struct GameFormat {
    pub about: About,
    pub(super) sign: Sign,
    pub(super) charset: Charset,
    /// Text comes to it as UTF-8. It may be given any bytes, since `--from` overrules `sign`.
    pub(super) open: fn(&Input, &GameOptions) -> Result<GameRounds>,
    pub encoder: Option<Encoder>,
}

impl GameFormat {
    /// The games of a file in this format.
    pub fn read(&self, input: &Input, options: &GameOptions) -> Result<GameRounds> {
        (self.open)(&self.charset.decode(input, options.charset())?, options)
    }
}

/// What shows that a file is in a format.
pub(super) enum Sign {
    /// Its opening bytes.
    Head(fn(&[u8]) -> bool),
    /// Its name or other bytes too. The function is also given the opening.
    File(fn(&Input, &[u8]) -> bool),
    /// Its extension alone: the format is binary and has no magic number.
    Extension,
}

/// How a format writes a game, and what it keeps of it.
pub struct Encoder {
    /// Appends a game, or refuses one that the format cannot hold.
    pub encode: fn(Game, &mut Vec<u8>) -> Result<()>,
    /// The rule, size and result that a game with this header has when it is read back from a file
    /// of this name.
    pub read_back: fn(GameHeader, &Path) -> GameHeader,
    pub keeps: Keeps,
    pub layout: Layout,
}

/// What a format keeps of a game besides its header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeps {
    Moves,
    /// The players' names too.
    Players,
    /// The date and event as well, and all else of a game that came from SGF.
    Everything,
    /// Positions with their results, to train on. It cannot hold a game without a result.
    TrainingData,
}

/// How encoded games make up a file.
#[derive(Clone, Copy)]
pub enum Layout {
    /// One after another.
    Plain,
    /// One alone. The function names the file of the game with this number and result.
    OneGameAFile(fn(u64, Option<GameResult>) -> String),
    /// Inside a container, which the function begins.
    Framed(fn(&mut dyn Write) -> Result<Box<dyn Frame>>),
}

/// A container of games that is being written.
pub trait Frame: Send {
    /// Takes whole encoded games.
    fn append(&mut self, encoded: &[u8], out: &mut dyn Write) -> Result<()>;

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<()>;
}
