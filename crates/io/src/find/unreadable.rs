//! Files that hold masks or games in a format that gridmill cannot read. A walk gives each an
//! error row, since skipping it would leave a gap in the table that nobody sees.

use std::path::Path;

use crate::bytes::{Input, extension, uncompressed_name};
use crate::kind::ItemKind;
use crate::{Error, ErrorKind, FileFormat, OpenFile};

/// Extensions that only images and arrays have.
const OF_GRIDS: &str = "avif czi dcm dicom ecw exr fits fts grb grb2 grib grib2 heic heif j2k jp2 \
                        jpx jxl mha mhd mrc nd2 pcx psd qoi sid tga xcf";
/// Extensions that other files have too. Such a file counts only if it opens as a grid's does.
const PERHAPS_OF_GRIDS: &str = "fit h5 hdf hdf5 img mat nc nc4";
/// Compression that gridmill does not undo.
const PACKED: &str = "7z br bz2 lz lzma xz z";

fn is_among(extensions: &str, path: &Path) -> bool {
    let own = extension(&uncompressed_name(path));
    extensions.split_ascii_whitespace().any(|known| known == own)
}

/// The kind of item that an unreadable file of this name may hold.
pub(super) fn kind_by_name(path: &Path) -> Option<ItemKind> {
    if !is_among(PACKED, path) {
        let is_grid = is_among(OF_GRIDS, path) || is_among(PERHAPS_OF_GRIDS, path);
        return is_grid.then_some(ItemKind::Grids);
    }
    let inner = path.with_extension("");
    let format = FileFormat::for_name(&inner).first();
    let format = format.filter(|_| !FileFormat::is_shared_name(&inner));
    format.map(|format| format.kind()).or_else(|| kind_by_name(&inner))
}

/// The file with the error that it gets, or `None` if a walk skips it.
pub(super) fn open(input: Input) -> Option<OpenFile> {
    let (name, ending) = (input.name().to_owned(), input.extension());
    let kind = kind_by_name(&name)?;
    let advice = if is_among(PACKED, &name) { "unpack it first" } else { "save it as PNG or TIFF" };
    let file = OpenFile::of_kind(kind, input);
    match file.format() {
        Err(error) if error.kind() == ErrorKind::Unsupported => Some(file),
        _ if is_among(PERHAPS_OF_GRIDS, &name) => None,
        // The extension is only misleading.
        Ok(_) if kind.detect(file.input()).is_some() => Some(file),
        _ => {
            Some(file.failing(Error::unsupported(format!(".{ending} is not supported; {advice}"))))
        }
    }
}
