//! What a format says of itself. The walk, the scheduler, the guard against overwriting and the
//! resume journal know formats by this alone.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use super::bytes::{Input, extension_bytes, uncompressed_name};
use super::games::{self, GameFormat};
use super::grids::{self, GridFormat};
use crate::{Error, Result};

/// What a grid format and a game format have in common.
pub struct About {
    /// What `--from` calls it.
    pub name: &'static str,
    /// In lower case. A walk takes files with these as they are.
    pub extensions: &'static [&'static str],
    /// Extensions that other programs use too, so that a walk looks inside first.
    pub(crate) shared_extensions: &'static [&'static str],
    /// Whether a file's size says little of the work in it.
    pub(crate) compressed: bool,
    pub(crate) side_files: SideFiles,
    /// The last [`REVISION`] in which some sound file of this format began to give other rows.
    pub revised: u32,
}

/// Counts the releases that corrected answers, so that `--resume` keeps no row from before one.
pub const REVISION: u32 = 2;

/// The other files that a file's meaning depends on. Its reader opens them with
/// [`Input::open_side`].
#[derive(Clone, Copy)]
pub(crate) enum SideFiles {
    None,
    /// The names that they may have, given the file's own. Those that exist count.
    Beside(fn(&Path) -> Vec<PathBuf>),
    /// The files that a small file refers to, if it is of this format.
    ReferredTo(fn(&Input) -> Vec<PathBuf>),
}

impl About {
    /// A format that is stored plainly in one file, for others to start from.
    pub const fn new(name: &'static str, extensions: &'static [&'static str]) -> Self {
        Self {
            name,
            extensions,
            shared_extensions: &[],
            compressed: false,
            side_files: SideFiles::None,
            revised: 1,
        }
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.contains(&extension) || self.shared_extensions.contains(&extension)
    }
}

/// A format that gridmill reads, parsed from its name.
///
/// ```
/// # mod gridmill { pub use {gridmill_core::*, gridmill_io as read}; }
/// use gridmill::read::FileFormat;
///
/// let format: FileFormat = "sgf".parse()?;
/// assert!(format.holds_games() && format.extensions().eq(["sgf"]));
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct FileFormat(pub(crate) FormatOf);

#[derive(Clone, Copy)]
pub(crate) enum FormatOf {
    Grids(&'static GridFormat),
    Games(&'static GameFormat),
}

impl FileFormat {
    /// Every format, those of grids first.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_grids = grids::FORMATS.iter().map(|&format| FormatOf::Grids(format));
        of_grids.chain(games::FORMATS.iter().map(|&format| FormatOf::Games(format))).map(Self)
    }

    /// The name that `--from` takes.
    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// The extensions of its files, in lower case.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        let about = self.about();
        about.extensions.iter().chain(about.shared_extensions).copied()
    }

    /// Whether it holds games rather than grids.
    pub fn holds_games(self) -> bool {
        matches!(self.0, FormatOf::Games(_))
    }

    #[doc(hidden)]
    pub fn about(self) -> &'static About {
        match self.0 {
            FormatOf::Grids(format) => &format.about,
            FormatOf::Games(format) => &format.about,
        }
    }

    /// The formats that a file of this name may have, behind any compression.
    #[doc(hidden)]
    pub fn for_name(path: &Path) -> &'static [Self] {
        KnownExtension::of(path).map_or(&[], |ending| &ending.formats)
    }

    /// Whether other programs' files have names like this one too.
    pub(crate) fn is_shared_name(path: &Path) -> bool {
        KnownExtension::of(path).is_some_and(|ending| ending.is_shared)
    }
}

/// What the formats say of one extension.
#[derive(Default)]
struct KnownExtension {
    formats: Vec<FileFormat>,
    is_shared: bool,
}

impl KnownExtension {
    fn of(path: &Path) -> Option<&'static Self> {
        static ENDINGS: LazyLock<BTreeMap<u64, KnownExtension>> = LazyLock::new(|| {
            let mut endings = BTreeMap::<_, KnownExtension>::new();
            for format in FileFormat::all() {
                for extension in format.extensions() {
                    let key =
                        KnownExtension::key(extension.as_bytes()).expect("extensions are short");
                    let ending = endings.entry(key).or_default();
                    ending.formats.push(format);
                    ending.is_shared |= format.about().shared_extensions.contains(&extension);
                }
            }
            endings
        });
        ENDINGS.get(&Self::key(extension_bytes(&uncompressed_name(path)))?)
    }

    /// Up to eight bytes in lower case, as one number.
    fn key(extension: &[u8]) -> Option<u64> {
        let append = |key: u64, byte: &u8| key << 8 | u64::from(byte.to_ascii_lowercase());
        (extension.len() <= 8).then(|| extension.iter().fold(0, append))
    }
}

impl FromStr for FileFormat {
    type Err = Error;

    /// Also takes an extension that only one format has, such as `tif` or `pbm`.
    fn from_str(name: &str) -> Result<Self> {
        let name = name.to_ascii_lowercase();
        let by_extension = || {
            let mut formats = Self::all().filter(|format| format.about().has_extension(&name));
            formats.next().filter(|_| formats.next().is_none())
        };
        Self::all().find(|format| format.name() == name).or_else(by_extension).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            Error::usage(format!("unknown format {name:?}; the formats are {}", names.join(", ")))
        })
    }
}

impl PartialEq for FileFormat {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for FileFormat {}

impl fmt::Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_leads_to_its_own_format() {
        for format in FileFormat::all() {
            let parsed: FileFormat = format.name().to_uppercase().parse().unwrap();
            assert!(std::ptr::eq(parsed.about(), format.about()), "{format}");
            assert!(format.about().revised <= REVISION);
        }
        assert_eq!("pbm".parse::<FileFormat>().unwrap().name(), "netpbm");
        for unknown in ["txt", "", "a/b", "x.png"] {
            assert!(unknown.parse::<FileFormat>().is_err(), "{unknown}");
        }
    }
}
