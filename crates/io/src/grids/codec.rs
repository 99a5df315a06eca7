//! What the module of a grid format declares.

use gridmill_core::grid::CellRule;

use super::encoder::Writer;
use super::image::Images;
use super::item::GridItems;
use super::layout::FileLayout;
use crate::bytes::Input;
use crate::format::About;
use crate::{Error, Result};

/// Parses a file's grids straight to cells under a rule, with their labels if the flag is true.
pub type ParseGrids = fn(&Input, &CellRule, bool) -> Result<GridItems>;

/// One way to store grids. It knows its own file, and no other.
pub struct Codec {
    pub about: About,
    /// Whether a file that opens with these bytes is of this format.
    pub(super) recognises: fn(&[u8]) -> bool,
    /// It may be given any bytes, since `--from` overrules `recognises`.
    pub(super) open: fn(&Input, &FileLayout) -> Result<Images>,
    /// A shorter way to cells, for text whose shape only parsing tells.
    pub(super) parse: Option<ParseGrids>,
    /// Checks what the start of a long stream declares against the limits.
    pub vet: fn(&Input) -> Result<()>,
    pub(super) write: Option<Writer>,
}

impl Codec {
    pub(super) const fn new(
        about: About,
        recognises: fn(&[u8]) -> bool,
        open: fn(&Input, &FileLayout) -> Result<Images>,
    ) -> Self {
        Self { about, recognises, open, parse: None, vet: |_| Ok(()), write: None }
    }

    /// For a format with a signature: fails, naming the format, unless the file has it.
    pub(super) fn expect(&self, input: &Input) -> Result<()> {
        const SIGNATURE_BYTES: usize = 32;
        let is_there = (self.recognises)(&input.bytes(0..SIGNATURE_BYTES));
        if is_there { Ok(()) } else { Err(self.mismatch()) }
    }

    pub(super) fn mismatch(&self) -> Error {
        Error::malformed(format!("the file is not in the format {}", self.about.name)).at_byte(0)
    }
}

/// What a compressed format says of itself.
pub(super) const fn compressed(name: &'static str, extensions: &'static [&'static str]) -> About {
    About { compressed: true, ..About::new(name, extensions) }
}
