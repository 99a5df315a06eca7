//! Game formats: bytes to games, and games to bytes.

mod judge;
mod moves;
mod omk;
mod playok;
mod psq;
mod rec;
mod records;
mod rif;
mod sgf;
#[cfg(test)]
mod tests;
mod text;
mod writer;

pub(crate) use psq::{file_name as psq_file_name, result_in_name as psq_result_in_name};
pub(crate) use writer::{Encoding, Writer};

use crate::Result;
use crate::game::Games;
use crate::input::Input;

/// The games of a file, a few MiB at a time. An error ends the file.
///
/// Each round is a list of consecutive parts that were read in parallel. Where parts begin depends
/// on the file alone, not on the number of threads.
pub(crate) type Rounds = Box<dyn Iterator<Item = Result<Vec<Games>>> + Send>;

pub(crate) struct GameFormat {
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
    /// Whether a file that opens with these bytes is in this format.
    recognises: fn(&[u8]) -> bool,
    pub(crate) open: fn(&Input) -> Result<Rounds>,
    pub(crate) encoding: Option<Encoding>,
}

/// In the order in which they are tried: those with a signature come first.
pub(crate) static FORMATS: [&GameFormat; 8] = [
    &omk::FORMAT,
    &psq::FORMAT,
    &sgf::FORMAT,
    &rif::FORMAT,
    &playok::FORMAT,
    &judge::FORMAT,
    &moves::FORMAT,
    &rec::FORMAT,
];

/// The extensions that a directory walk takes.
pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|format| format.extensions).copied()
}

pub(crate) fn by_extension(extension: &str) -> Option<&'static GameFormat> {
    FORMATS.iter().copied().find(|format| format.extensions.contains(&extension))
}

/// The format that the opening of the input fits.
pub(crate) fn detect(input: &Input) -> Option<&'static GameFormat> {
    let head = input.head();
    if opens_with_cells(&head) {
        return None;
    }
    let fitting = FORMATS.iter().copied().find(|format| (format.recognises)(&head));
    // A `.rec` file has no signature, and its names and numbers can pass for other text.
    let is_bare =
        |format: &GameFormat| [judge::FORMAT.name, moves::FORMAT.name].contains(&format.name);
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

/// Reads any input. One that fits no format is read as its name suggests, to find what is wrong.
pub(crate) fn open(input: &Input) -> Result<Rounds> {
    let format = detect(input).or_else(|| by_extension(&input.extension()));
    (format.unwrap_or(&judge::FORMAT).open)(input)
}
