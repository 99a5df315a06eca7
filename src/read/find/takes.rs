//! Which files a job takes.

use crate::read::bytes::Input;
use crate::read::grids::GridOptions;
use crate::read::{games, grids};
use crate::write::table;
use crate::{Error, Result};

/// Extensions that many other programs use too, so that a walk looks inside first.
const COMMON_EXTENSIONS: [&str; 8] = ["txt", "csv", "tsv", "json", "yaml", "yml", "xml", "map"];
/// What a walk takes under `--raw`.
const RAW_EXTENSIONS: [&str; 4] = ["raw", "bin", "dat", "img"];

#[derive(Clone, Copy)]
pub(crate) enum Takes<'a> {
    Grids(&'a GridOptions),
    Games,
    Both(&'a GridOptions),
}

impl<'a> Takes<'a> {
    pub(crate) fn grids(self) -> Option<&'a GridOptions> {
        match self {
            Self::Grids(options) | Self::Both(options) => Some(options),
            Self::Games => None,
        }
    }

    fn games(self) -> bool {
        !matches!(self, Self::Grids(_)) && !self.is_raw()
    }

    pub(crate) fn is_raw(self) -> bool {
        self.grids().is_some_and(|options| options.raw.is_some())
    }

    /// Whether a walk takes files with this lower-case extension.
    pub(crate) fn walks(self, extension: &str) -> bool {
        if self.is_raw() {
            return RAW_EXTENSIONS.contains(&extension);
        }
        (self.grids().is_some() && grids::FORMATS.iter().any(|f| f.about.has_extension(extension)))
            || (self.games() && games::by_extension(extension).is_some())
    }

    /// Whether a file that a walk found is left out after all.
    pub(crate) fn passes_over(self, input: &Input) -> bool {
        let extension = input.extension();
        if !COMMON_EXTENSIONS.contains(&extension.as_str()) {
            return !self.walks(&extension);
        }
        let is_taken = || match games::detect(input) {
            Some(_) => self.games(),
            None => self.grids().is_some_and(|_| self.is_raw() || grids::detect(input).is_some()),
        };
        input.len() == 0 || table::is_table(&input.head()) || !is_taken()
    }

    /// Whether a named file belongs to another job of the same command than `job`.
    pub(crate) fn is_for_other_job(self, job: Self, input: &Input) -> bool {
        matches!(self, Self::Both(_)) && self.holds_games(input) != job.games()
    }

    /// Whether a file that must be one or the other holds games rather than grids.
    pub(crate) fn holds_games(self, input: &Input) -> bool {
        let by_name = || {
            let extension = input.extension();
            !COMMON_EXTENSIONS.contains(&extension.as_str()) && Self::Games.walks(&extension)
        };
        self.games() && (self.grids().is_none() || games::detect(input).is_some() || by_name())
    }

    /// Refuses a long stream by its start, before the rest is spooled.
    pub(crate) fn vet(self, start: &Input) -> Result<()> {
        match self.grids() {
            _ if self.games() && games::detect(start).is_some() => Ok(()),
            Some(_) if self.is_raw() => Ok(()),
            Some(_) => (grids::best_guess(start)?.vet)(start),
            None => Err(Error::malformed("byte 0: not a known game format")),
        }
    }
}
