//! A file whose format has been told, and the ways to its items.

use std::borrow::Cow;

use super::bytes::Input;
use super::format::FormatOf;
use super::games::{self, GameFormat, GameRounds};
use super::grids::{self, GridFormat, GridItems};
use super::{FileFormat, GameOptions, GridOptions};
use crate::{Error, Result};

pub enum OpenFile {
    Grids(GridFile),
    Games(GameFile),
}

/// A file that is meant to hold grids, with its format or the reason why it has none.
pub struct GridFile {
    pub input: Input,
    pub(super) format: Result<&'static GridFormat>,
}

/// A file that is meant to hold games, with its format or the reason why it has none.
pub struct GameFile {
    pub input: Input,
    pub(super) format: Result<&'static GameFormat>,
}

impl OpenFile {
    pub fn input(&self) -> &Input {
        match self {
            Self::Grids(file) => &file.input,
            Self::Games(file) => &file.input,
        }
    }

    pub fn format(&self) -> Option<FileFormat> {
        let format = match self {
            Self::Grids(file) => FormatOf::Grids(file.format.as_ref().ok()?),
            Self::Games(file) => FormatOf::Games(file.format.as_ref().ok()?),
        };
        Some(FileFormat(format))
    }
}

impl GridFile {
    #[cfg(test)]
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        let input = Input::from_bytes("a", bytes.to_vec());
        Self { format: grids::best_guess(&input), input }
    }

    /// The grids, each found but not yet decoded.
    pub fn grids(&self, options: &GridOptions) -> Result<GridItems> {
        let items = start(&self.input, || (self.format.clone()?.read)(&self.input, options))?;
        Ok(grids::chosen(items, &self.input, options))
    }

    /// The same file as one of games, unless its opening fits a format of grids.
    pub fn unless_plain_grids(self) -> Option<GameFile> {
        let is_doubtful = self.input.len() == 0 || grids::detect(&self.input).is_none();
        is_doubtful.then(|| GameFile { format: games::best_guess(&self.input), input: self.input })
    }
}

impl GameFile {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let input = Input::from_bytes("a", bytes.to_vec());
        Self { format: games::best_guess(&input), input }
    }

    pub fn rounds(&self, options: &GameOptions) -> Result<GameRounds> {
        let mut options = Cow::Borrowed(options);
        if self.input.had_bom() {
            options.to_mut().encoding = None;
        }
        start(&self.input, || (self.format.clone()?.open)(&self.input, &options))
    }
}

fn start<T>(input: &Input, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let items = if input.len() == 0 { Err(Error::malformed("the file is empty")) } else { read() };
    items.map_err(|error| input.explain(error))
}

/// The error of a file that ends before its first item.
pub fn no_item() -> Error {
    Error::malformed("the file holds no item")
}
