//! The kinds of item, and the formats of each. A new kind is a variant of `ItemKind`, `FormatOf` and
//! `OpenFile`; the compiler then names the matches to extend, all here and in `open_file`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::bytes::{Input, extension_bytes, uncompressed_name};
use crate::format::About;
use crate::games::{self, GameFormat};
use crate::grids::{self, GridFormat};
use crate::outlines::{self, OutlineFormat};
use crate::{Error, Result};

/// What a file holds, in the order in which contents are tried. Grids come last, because most
/// text of numbers would pass for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    Games,
    Outlines,
    Grids,
}

impl ItemKind {
    pub const ALL: [Self; 3] = [Self::Games, Self::Outlines, Self::Grids];

    /// What messages call one item.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Games => "game",
            Self::Outlines => "polygon",
            Self::Grids => "grid",
        }
    }

    fn formats(self) -> Vec<FormatOf> {
        match self {
            Self::Games => games::FORMATS.iter().map(|&format| FormatOf::Games(format)).collect(),
            Self::Outlines => {
                outlines::FORMATS.iter().map(|&format| FormatOf::Outlines(format)).collect()
            }
            Self::Grids => grids::FORMATS.iter().map(|&format| FormatOf::Grids(format)).collect(),
        }
    }

    /// The format of this kind that a file's contents show.
    pub(crate) fn detect(self, input: &Input) -> Option<FileFormat> {
        match self {
            Self::Games => games::detect(input).map(FormatOf::Games),
            Self::Outlines => outlines::detect(input).map(FormatOf::Outlines),
            Self::Grids => grids::detect(input).map(FormatOf::Grids),
        }
        .map(FileFormat)
    }

    /// Fails if the start of a long stream shows that it holds no items of this kind.
    pub(crate) fn vet(self, start: &Input) -> Result<()> {
        let unknown = || Error::malformed(format!("not a known {} format", self.noun())).at_byte(0);
        match self {
            Self::Grids => (grids::best_guess(start)?.vet)(start),
            _ => self.detect(start).map(drop).ok_or_else(unknown),
        }
    }
}

/// A format that gridmill reads, parsed from its name.
///
/// ```
/// # mod gridmill { pub use gridmill_core::*; pub mod read { pub use gridmill_io::*; } }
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
    Outlines(&'static OutlineFormat),
}

impl FileFormat {
    /// Every format, those of grids first.
    pub fn all() -> impl Iterator<Item = Self> {
        static ALL: LazyLock<Vec<FormatOf>> =
            LazyLock::new(|| ItemKind::ALL.into_iter().rev().flat_map(ItemKind::formats).collect());
        ALL.iter().copied().map(Self)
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

    /// Whether it holds games rather than grids or polygons.
    pub fn holds_games(self) -> bool {
        self.kind() == ItemKind::Games
    }

    #[doc(hidden)]
    pub fn kind(self) -> ItemKind {
        match self.0 {
            FormatOf::Grids(_) => ItemKind::Grids,
            FormatOf::Games(_) => ItemKind::Games,
            FormatOf::Outlines(_) => ItemKind::Outlines,
        }
    }

    /// Fails if the start of a long stream shows that it is not of this format.
    pub(crate) fn vet(self, start: &Input) -> Result<()> {
        if let FormatOf::Grids(format) = self.0 { (format.vet)(start) } else { Ok(()) }
    }

    #[doc(hidden)]
    pub fn about(self) -> &'static About {
        match self.0 {
            FormatOf::Grids(format) => &format.about,
            FormatOf::Games(format) => &format.about,
            FormatOf::Outlines(format) => &format.about,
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
        }
        assert_eq!("pbm".parse::<FileFormat>().unwrap().name(), "netpbm");
        for unknown in ["txt", "", "a/b", "x.png"] {
            assert!(unknown.parse::<FileFormat>().is_err(), "{unknown}");
        }
    }
}
