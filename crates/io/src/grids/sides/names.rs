//! Which side files a format has, what they are called, and which of them counts first.

use std::path::{Path, PathBuf};

use crate::bytes::extension;

/// Where GDAL's driver for a format looks for the raster's place, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::grids) enum Precedence {
    /// The `.aux.xml`, the file's own tags, and a world file.
    AuxFirst,
    /// A world file, and then the `.aux.xml`.
    WorldFirst,
    /// The same, with no nodata from the `.aux.xml`.
    WorldFirstAndOwnNodata,
    /// The file's own header, which has the nodata too, and a `.prj` for the system.
    HeaderAndPrj,
}

impl Precedence {
    /// What gives the names of all side files of a raster.
    pub(in crate::grids) const fn names(self) -> fn(&Path) -> Vec<PathBuf> {
        match self {
            Self::HeaderAndPrj => |path| [aux(path), mask(path), prj(path)].concat(),
            _ => |path| [aux(path), mask(path), world(path)].concat(),
        }
    }
}

pub(super) fn aux(path: &Path) -> Vec<PathBuf> {
    ["aux.xml", "AUX.XML"].map(|end| path.with_added_extension(end)).into()
}

pub(super) fn mask(path: &Path) -> Vec<PathBuf> {
    ["msk", "MSK"].map(|end| path.with_added_extension(end)).into()
}

pub(super) fn prj(path: &Path) -> Vec<PathBuf> {
    ["prj", "PRJ"].map(|end| path.with_extension(end)).into()
}

/// For `a.png`: `a.pgw`, `a.pngw` and `a.wld`, in the order in which they count.
pub(super) fn world(path: &Path) -> Vec<PathBuf> {
    let own = extension(path);
    let mut ends = Vec::new();
    let mut letters = own.chars();
    if let (Some(first), Some(last)) = (letters.next(), letters.next_back()) {
        ends.push(format!("{first}{last}w"));
        ends.push(format!("{own}w"));
    }
    if matches!(&*own, "jpg" | "jpeg") {
        ends.push("jpw".to_owned());
    }
    ends.push("wld".to_owned());
    let cased = ends.into_iter().flat_map(|end| [end.clone(), end.to_ascii_uppercase()]);
    cased.map(|end| path.with_extension(end)).collect()
}
