//! Bytes to games, and back. `formats/` has a module for each format, and the rest is what they
//! share.

mod binary;
mod encoding;
mod formats;
mod options;
mod records;
#[cfg(test)]
mod tests;
mod text;
mod words;
mod writer;

pub(crate) use formats::{
    FORMATS, GameFormat, best_guess, by_extension, detect, psq_file_name, psq_result_in_name,
};
pub use options::{GameOptions, TextEncoding};
pub(crate) use writer::{Encoder, GameWriter as Writer};

use crate::Result;
use crate::game::Games;
#[cfg(test)]
use crate::read::bytes::Input;

/// The games of a file, a few MiB at a time. An error ends the file.
///
/// Each round is a list of consecutive parts that were read in parallel. Where parts begin depends
/// on the file alone, not on the number of threads.
pub(crate) type GameRounds = Box<dyn Iterator<Item = Result<Vec<Games>>> + Send>;

/// The games of a file, in the format that it seems to have.
#[cfg(test)]
fn open(input: &Input) -> Result<GameRounds> {
    (best_guess(input)?.open)(input, &GameOptions::default())
}
