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

pub use formats::{FORMATS, GameFormat, by_extension, psq_file_name, psq_result_in_name};
pub(crate) use formats::{best_guess, detect};
pub use options::{GameOptions, TextEncoding};
pub use writer::{Encoder, GameWriter as Writer};

use gridmill_core::game::Games;

use crate::Result;
#[cfg(test)]
use crate::bytes::Input;

/// The games of a file, a few MiB at a time. An error ends the file.
///
/// Each round is a list of consecutive parts that were read in parallel. Where parts begin depends
/// on the file alone, not on the number of threads.
pub type GameRounds = Box<dyn Iterator<Item = Result<Vec<Games>>> + Send>;

/// The games of a file, in the format that it seems to have.
#[cfg(test)]
fn open(input: &Input) -> Result<GameRounds> {
    (best_guess(input)?.open)(input, &GameOptions::default())
}
