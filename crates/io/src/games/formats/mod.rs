//! The game formats, and how a file's is told.

mod ccgc;
mod judge;
mod list;
mod moves;
mod npz;
mod offsets;
mod omk;
mod playok;
mod psq;
mod rec;
mod renlib;
mod rif;
mod samples;
mod sgf;
mod table;
mod training;
mod yixin;

pub use sgf::puzzle::encode_puzzle;

use super::format::{Encoder, GameFormat, Sign};
use crate::Result;
use crate::bytes::Input;

/// In the order in which they are tried. Those that are only numbers or moves come last.
pub static FORMATS: &[&GameFormat] = &[
    &omk::FORMAT,
    &training::BINPACK,
    &training::BIN,
    &yixin::POS,
    &renlib::FORMAT,
    #[cfg(feature = "parquet")]
    &table::PARQUET,
    &psq::FORMAT,
    &sgf::FORMAT,
    &rif::FORMAT,
    &playok::FORMAT,
    &ccgc::FORMAT,
    &table::JSON_LINES,
    &table::DELIMITED,
    &list::FORMAT,
    &rec::FORMAT,
    &yixin::SAV,
    &offsets::FORMAT,
    &samples::FORMAT,
    &judge::FORMAT,
    &moves::FORMAT,
];

/// How games are written to a file with this extension.
pub fn encoder_for(extension: &str) -> Option<&'static Encoder> {
    match extension {
        "npz" => Some(&npz::ENCODER),
        _ => by_extension(extension)?.encoder.as_ref(),
    }
}

/// Of several formats with one extension, this is the one that can be written.
fn by_extension(extension: &str) -> Option<&'static GameFormat> {
    let fitting = FORMATS.iter().copied().filter(|format| format.about.has_extension(extension));
    fitting.min_by_key(|format| format.encoder.is_none())
}

/// The format that the input shows signs of.
pub(crate) fn detect(input: &Input) -> Option<&'static GameFormat> {
    let head = input.head();
    let extension = input.extension();
    let may_be_games = !opens_with_cells(&head);
    FORMATS.iter().copied().find(|format| match format.sign {
        Sign::Head(recognises) => may_be_games && recognises(&head),
        Sign::File(recognises) => may_be_games && recognises(input, &head),
        Sign::Extension => format.about.has_extension(&extension),
    })
}

/// Whether a file opens as a grid of 0 and 1 does. Trying every game format on a small grid would
/// cost more than solving it.
fn opens_with_cells(head: &[u8]) -> bool {
    let is_cell = |byte: &u8| matches!(byte, b'0' | b'1');
    let is_spaced = |pair: &[u8]| is_cell(&pair[0]) && b" ,;\t".contains(&pair[1]);
    head.get(..14).is_some_and(|start| start.iter().all(is_cell) || start.chunks(2).all(is_spaced))
}

/// The format of a file that is meant to hold games. One that fits none is read as its name
/// or its header suggests, to find what is wrong.
pub(crate) fn best_guess(input: &Input) -> Result<&'static GameFormat> {
    if let Some(format) = detect(input) {
        return Ok(format);
    }
    match by_extension(&input.extension()) {
        Some(format) if !std::ptr::eq(format, &judge::FORMAT) => Ok(format),
        _ if table::has_header(&input.head()) => Ok(&table::DELIMITED),
        _ => judge::check_likely(input).map(|()| &judge::FORMAT),
    }
}
