//! The game formats, and how a file's is told.

mod judge;
pub(super) mod moves;
pub(super) mod omk;
mod playok;
mod psq;
mod rec;
mod rif;
mod sgf;

pub(crate) use psq::{file_name as psq_file_name, result_in_name as psq_result_in_name};

use super::{Encoder, GameOptions, GameRounds};
use crate::Result;
use crate::read::bytes::Input;
use crate::read::format::About;

/// One way to store games.
pub(crate) struct GameFormat {
    pub(crate) about: About,
    /// Whether a file that opens with these bytes is in this format.
    recognises: fn(&[u8]) -> bool,
    /// It may be given any bytes, since `--from` overrules `recognises`.
    pub(crate) open: fn(&Input, &GameOptions) -> Result<GameRounds>,
    pub(crate) encoder: Option<Encoder>,
}

/// In the order in which they are tried: those with a signature come first.
pub(crate) static FORMATS: &[&GameFormat] = &[
    &omk::FORMAT,
    &psq::FORMAT,
    &sgf::FORMAT,
    &rif::FORMAT,
    &playok::FORMAT,
    &judge::FORMAT,
    &moves::FORMAT,
    &rec::FORMAT,
];

pub(crate) fn by_extension(extension: &str) -> Option<&'static GameFormat> {
    FORMATS.iter().copied().find(|format| format.about.has_extension(extension))
}

/// The format that the opening of the input fits.
pub(crate) fn detect(input: &Input) -> Option<&'static GameFormat> {
    let head = input.head();
    if opens_with_cells(&head) {
        return None;
    }
    let fitting = FORMATS.iter().copied().find(|format| (format.recognises)(&head));
    // A `.rec` file has no signature, and its names and numbers can pass for other text.
    let is_bare = |format: &GameFormat| {
        [judge::FORMAT.about.name, moves::FORMAT.about.name].contains(&format.about.name)
    };
    if fitting.is_none_or(is_bare) && input.extension() == "rec" && rec::is_shaped(&head) {
        return Some(&rec::FORMAT);
    }
    fitting
}

/// Spares the commonest text grids a closer look, which costs more than solving a small one.
fn opens_with_cells(head: &[u8]) -> bool {
    let is_cell = |byte: &u8| matches!(byte, b'0' | b'1');
    let is_spaced = |pair: &[u8]| is_cell(&pair[0]) && b" ,;\t".contains(&pair[1]);
    head.get(..14).is_some_and(|start| start.iter().all(is_cell) || start.chunks(2).all(is_spaced))
}

/// The format of a file that is meant to hold games. One that fits none is read as its name
/// suggests, to find what is wrong.
pub(crate) fn best_guess(input: &Input) -> Result<&'static GameFormat> {
    Ok(detect(input).or_else(|| by_extension(&input.extension())).unwrap_or(&judge::FORMAT))
}
