//! Bytes to games, and back. `formats/` has a module for each format, and the rest is what they
//! share.

mod binary;
mod encoding;
mod format;
mod formats;
mod options;
mod part;
mod records;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod words;
mod writer;

pub use format::{Encoder, GameFormat, GameRounds, Keeps, Layout};
pub use formats::{FORMATS, encode_puzzle, encoder_for};
pub(crate) use formats::{best_guess, detect};
pub use options::{GameOptions, TextEncoding};
pub use writer::Writer;
