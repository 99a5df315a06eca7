//! A file whose format has been told, and the ways to its items.

use std::path::PathBuf;

use super::bytes::Input;
use super::games::{self, GameFormat, GameRounds};
use super::grids::{self, GridFormat, GridItems};
use super::kind::{FormatOf, ItemKind};
use super::{FileFormat, GameOptions, GridOptions};
use crate::outlines::{self, OutlineFormat};
use crate::{Error, Result};

pub enum OpenFile {
    Grids(GridFile),
    Games(GameFile),
    Outlines(OutlineFile),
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

/// A file that is meant to hold polygons, with its format or the reason why it has none.
pub struct OutlineFile {
    pub input: Input,
    pub(super) format: Result<&'static OutlineFormat>,
}

impl OpenFile {
    pub(crate) fn of_format(format: FileFormat, input: Input) -> Self {
        match format.0 {
            FormatOf::Grids(format) => Self::Grids(GridFile { input, format: Ok(format) }),
            FormatOf::Outlines(format) => Self::Outlines(OutlineFile { input, format: Ok(format) }),
            FormatOf::Games(format) => Self::Games(GameFile { input, format: Ok(format) }),
        }
    }

    /// The file in the likeliest format of this kind.
    pub fn of_kind(kind: ItemKind, input: Input) -> Self {
        match kind {
            ItemKind::Grids => Self::Grids(GridFile { format: grids::best_guess(&input), input }),
            ItemKind::Outlines => {
                Self::Outlines(OutlineFile { format: outlines::best_guess(&input), input })
            }
            ItemKind::Games => Self::Games(GameFile { format: games::best_guess(&input), input }),
        }
    }

    /// The same file, with this error in place of its items.
    pub(crate) fn failing(self, error: Error) -> Self {
        match self {
            Self::Grids(file) => Self::Grids(GridFile { format: Err(error), ..file }),
            Self::Outlines(file) => Self::Outlines(OutlineFile { format: Err(error), ..file }),
            Self::Games(file) => Self::Games(GameFile { format: Err(error), ..file }),
        }
    }

    pub fn kind(&self) -> ItemKind {
        match self {
            Self::Grids(_) => ItemKind::Grids,
            Self::Games(_) => ItemKind::Games,
            Self::Outlines(_) => ItemKind::Outlines,
        }
    }

    pub fn input(&self) -> &Input {
        match self {
            Self::Grids(file) => &file.input,
            Self::Games(file) => &file.input,
            Self::Outlines(file) => &file.input,
        }
    }

    pub fn format(&self) -> Result<FileFormat> {
        let format = match self {
            Self::Grids(file) => FormatOf::Grids(file.format.clone()?),
            Self::Outlines(file) => FormatOf::Outlines(file.format.clone()?),
            Self::Games(file) => FormatOf::Games(file.format.clone()?),
        };
        Ok(FileFormat(format))
    }
}

impl GridFile {
    #[cfg(test)]
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        let input = Input::from_bytes("a", bytes.to_vec());
        Self { format: grids::best_guess(&input), input }
    }

    /// The grids with only the test of value applied.
    pub(crate) fn tested(&self, options: &GridOptions) -> Result<GridItems> {
        start(&self.input, || self.format.clone()?.read(&self.input, options))
    }

    /// The further inputs of `--common-files`, each opened when it is asked for.
    pub(crate) fn joined(
        &self,
        options: &GridOptions,
    ) -> impl Iterator<Item = (PathBuf, Result<Self>)> + Send + use<> {
        let paths = self.input.joined_files().into_iter().filter(|_| options.common_files);
        let paths: Vec<_> = paths.map(PathBuf::from).collect();
        let (first, is_raw) = (self.input.clone(), options.raw.is_some());
        paths.into_iter().map(move |path| {
            let opened =
                if is_raw { first.open_side_as_stored(&path) } else { first.open_side(&path) };
            let file = opened.expect("a joined file is a side file").map(|input| Self {
                format: if is_raw { Ok(&grids::RAW) } else { grids::best_guess(&input) },
                input,
            });
            (path, file)
        })
    }

    /// The images that the grids are made from, with their own samples.
    pub fn images(&self, options: &GridOptions) -> Result<grids::Images> {
        start(&self.input, || self.format.clone()?.images(&self.input, options))
    }

    /// The images, each of which says how it makes volumes with the others.
    pub fn slices(&self, options: &GridOptions) -> Result<grids::Images> {
        start(&self.input, || self.format.clone()?.slices(&self.input, options))
    }

    pub fn format(&self) -> Result<&'static GridFormat> {
        self.format.clone()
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
        start(&self.input, || self.format.clone()?.read(&self.input, options))
    }
}

pub(crate) fn start<T>(input: &Input, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let items = if input.len() == 0 { Err(Error::malformed("the file is empty")) } else { read() };
    items.map_err(|error| input.explain(error))
}
