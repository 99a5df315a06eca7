//! Game formats.

use crate::input::Input;

pub(crate) struct GameFormat {
    pub(crate) name: &'static str,
    extensions: &'static [&'static str],
    recognises: fn(&[u8]) -> bool,
}

static FORMATS: &[GameFormat] = &[];

/// The extensions that a directory walk takes.
pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|format| format.extensions).copied()
}

/// The format that the opening of the input fits.
pub(crate) fn detect(input: &Input) -> Option<&'static GameFormat> {
    FORMATS.iter().find(|format| (format.recognises)(&input.head()))
}
