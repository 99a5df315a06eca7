//! Which files a command reads, and as what.

use std::path::Path;

use super::{Entry, is_own_table};
use crate::bytes::{Input, Io, extension, uncompressed_name};
use crate::format::FormatOf;
use crate::support::control::FileProgress;
use crate::{Error, Result};
use crate::{FileFormat, GameFile, GridFile, GridOptions, OpenFile, games, grids};

/// The kinds of item that a command takes, and the format that the user says the files have.
#[derive(Clone, Copy)]
pub struct Wanted {
    grids: bool,
    games: bool,
    stated: Option<FileFormat>,
    names_any_kind: bool,
}

impl Wanted {
    pub const ANYTHING: Self =
        Self { grids: true, games: true, stated: None, names_any_kind: false };

    /// Grids if there are options for them, and games if `games`. Every run starts here, so this
    /// is where options that contradict each other are refused.
    pub fn new(
        grid_options: Option<&GridOptions>,
        games: bool,
        stated: Option<FileFormat>,
    ) -> Result<Self> {
        grid_options.map(GridOptions::begin_run).transpose()?;
        let grids = grid_options.is_some();
        let stated = match (grid_options.and_then(|options| options.raw), stated) {
            (Some(_), Some(_)) => return Err(Error::usage("--raw cannot go with --from")),
            (Some(_), None) => Some(FileFormat(FormatOf::Grids(&grids::RAW))),
            (None, stated) => stated,
        };
        let Some(format) = stated else { return Ok(Self { grids, games, ..Self::ANYTHING }) };
        let is_games = format.holds_games();
        if !(if is_games { games } else { grids }) {
            let (held, needed) = if is_games { ("games", "grids") } else { ("grids", "games") };
            return Err(Error::usage(format!(
                "--from {format} is a format of {held}, and {needed} are needed"
            )));
        }
        Ok(Self { grids: !is_games, games: is_games, stated, ..Self::ANYTHING })
    }

    /// The same, except that a named file is told to hold grids or games whichever is wanted.
    pub fn naming_any_kind(self) -> Self {
        Self { names_any_kind: true, ..self }
    }

    pub(super) fn takes_grids(self) -> bool {
        self.grids
    }

    /// Headerless cells may open with any bytes, so nothing may be read into how they open.
    pub(super) fn is_raw(self) -> bool {
        self.stated == Some(FileFormat(FormatOf::Grids(&grids::RAW)))
    }

    /// The formats that a file of this name may turn out to have.
    pub(super) fn formats_for(self, path: &Path) -> impl Iterator<Item = FileFormat> + use<> {
        let by_name = if self.stated.is_some() { &[] } else { FileFormat::for_name(path) };
        let is_wanted =
            move |format: &FileFormat| if format.holds_games() { self.games } else { self.grids };
        by_name.iter().copied().filter(is_wanted).chain(self.stated)
    }

    /// Whether a walk opens a file of this name.
    pub(super) fn walks(self, path: &Path) -> bool {
        let mut names = path.as_os_str().as_encoded_bytes().rsplit(|&byte| byte == b'/');
        let name = names.next().unwrap_or_default();
        match self.stated {
            // macOS keeps a file's metadata in `._NAME`, in archives and on foreign disks.
            _ if name.starts_with(b"._") => false,
            Some(raw) if self.is_raw() => {
                raw.about().has_extension(&extension(&uncompressed_name(path)))
            }
            Some(_) => !name.starts_with(b"."),
            None => self.formats_for(path).next().is_some(),
        }
    }

    /// Whether a walk has to look inside a file of this name before it takes it.
    pub(super) fn doubts(self, path: &Path) -> bool {
        if self.stated.is_some() {
            return !self.is_raw();
        }
        FileFormat::is_shared_name(path)
    }

    /// Tells a file's format, which is done once for each. `None` if it was found by a walk and
    /// is none of ours after all.
    pub fn sniff(self, input: Input, named: bool) -> Option<OpenFile> {
        let is_doubted = !named && self.doubts(input.name());
        if is_doubted && (input.len() == 0 || is_own_table(&input)) {
            return None;
        }
        let format = match self.stated {
            Some(format) => format.0,
            None if is_doubted => self.fitting(&input)?,
            None if !named && !self.walks(input.name()) => return None,
            None if named && self.names_any_kind => {
                return Some(Self::ANYTHING.best_guess(input, true));
            }
            None => return Some(self.best_guess(input, named)),
        };
        Some(match format {
            FormatOf::Grids(format) => OpenFile::Grids(GridFile { input, format: Ok(format) }),
            FormatOf::Games(format) => OpenFile::Games(GameFile { input, format: Ok(format) }),
        })
    }

    /// Games are tried first, because most text of numbers would pass for a grid.
    fn fitting(self, input: &Input) -> Option<FormatOf> {
        match games::detect(input) {
            Some(format) => self.games.then_some(FormatOf::Games(format)),
            None if self.grids => grids::detect(input).map(FormatOf::Grids),
            None => None,
        }
    }

    fn best_guess(self, input: Input, named: bool) -> OpenFile {
        let mut holds_games = self.games;
        if self.games && self.grids {
            if named && let Some(format) = games::detect(&input) {
                return OpenFile::Games(GameFile { input, format: Ok(format) });
            }
            let mut by_name = self.formats_for(input.name());
            holds_games = !self.doubts(input.name()) && by_name.any(FileFormat::holds_games);
        }
        if holds_games {
            OpenFile::Games(GameFile { format: games::best_guess(&input), input })
        } else {
            OpenFile::Grids(GridFile { format: grids::best_guess(&input), input })
        }
    }

    /// Refuses a long stream by its start, before the rest is spooled.
    pub fn vet(self, start: &Input) -> Result<()> {
        match self.stated.map(|format| format.0) {
            Some(FormatOf::Grids(format)) => (format.vet)(start),
            Some(FormatOf::Games(_)) => Ok(()),
            None if self.games && games::detect(start).is_some() => Ok(()),
            None if self.grids => (grids::best_guess(start)?.vet)(start),
            None => Err(Error::malformed("not a known game format").at_byte(0)),
        }
    }
}

/// Whether a regular file opens as one of grids or games does, and not as a table of ours.
pub fn is_item_file(path: &Path) -> bool {
    let entry = Entry::stat(path.to_owned(), false).filter(|_| path.is_file());
    let open =
        |entry: Entry| entry.open_stored(Io::Read, FileProgress::default(), &|_| Ok(()))?.peek();
    let opening = entry.and_then(|entry| open(entry).ok());
    opening.is_some_and(|input| !is_own_table(&input) && Wanted::ANYTHING.fitting(&input).is_some())
}
