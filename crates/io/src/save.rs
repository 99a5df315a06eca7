//! Putting a written grid in its place on disk, with the side files that belong to it.

use std::io::Write;
use std::path::{Path, PathBuf};

use gridmill_core::grid::Grid;

use crate::bytes::{extension, uncompressed_name};
use crate::grids::write::{GridEncoding, GridWriter, Leftovers, Raster, SideFile};
use crate::output::{Output, read_provenance};
use crate::support::escape::path_label;
use crate::{Error, Georef, Result};

/// Writes a grid as a mask, in the format of the path's extension: `pbm`, `npy`, `txt`, `png` or
/// `tif`, which `.gz` or `.zst` may follow. A TIFF or PNG keeps the place on the map.
///
/// The file is complete or absent. One that is there already is replaced only if gridmill wrote it.
///
/// ```
/// # mod gridmill { pub use gridmill_core::*; pub mod read { pub use gridmill_io::*; }
/// # pub mod write { pub use gridmill_io::save::*; } }
/// use gridmill::read::{GridOptions, Inputs};
///
/// # std::env::set_current_dir("../..").unwrap();
/// let island = Inputs::new(["datasets/grids/island.tif"]).grid(0, &GridOptions::default())?;
/// let path = std::env::temp_dir().join(format!("land-{}.tif", std::process::id()));
/// gridmill::write::grid(&path, island.grid(), island.georef())?;
/// let land = Inputs::new([&path]).grid(0, &GridOptions::default())?;
/// assert_eq!(land.grid().count_set(), island.grid().count_set());
/// # std::fs::remove_file(path)?;
/// # Ok::<(), gridmill::Error>(())
/// ```
pub fn grid(path: impl AsRef<Path>, grid: &Grid<'_>, georef: Option<&Georef>) -> Result<()> {
    let path = path.as_ref();
    let encoding: GridEncoding = extension(&uncompressed_name(path)).parse()?;
    if grid.rows() == 0 || grid.cols() == 0 {
        return Err(Error::usage("a grid without cells cannot be written"));
    }
    let mut output = Output::create(path, false)?;
    let mut writer = GridWriter::new(encoding, Some(1), &mut output, &|_| Ok(()));
    writer.add(Raster::Mask(grid), georef)?;
    let leftovers = writer.finish()?;
    if grid.stopped() {
        return Err(Error::new(crate::ErrorKind::Io, "the cells could not be read"));
    }
    commit(output, leftovers, &[], false).map(drop)
}

/// Commits a raster and its side files, none of which may be among `inputs`. Returns warnings.
///
/// Side files that were there before would be read as part of it. Those that gridmill wrote are
/// removed, and any other is an error without `force`.
pub fn commit(
    mut output: Output,
    Leftovers { sides, is_place_lost, side_names }: Leftovers,
    inputs: &[PathBuf],
    force: bool,
) -> Result<Vec<String>> {
    output.finish()?;
    let name = output.target().map(|target| uncompressed_name(target).into_owned());
    let mut warnings = Vec::new();
    if is_place_lost || (name.is_none() && !sides.is_empty()) {
        warnings.push("the output does not keep map coordinates; a .tif of one grid does".into());
    }
    let Some(name) = name else { return output.commit().map(|()| warnings) };
    let mut stale = side_names(&name);
    // By their lower case, for file systems on which `.AUX.XML` is the same file.
    let is_own = |path: &PathBuf| {
        sides.iter().any(|side| side.beside(&name).as_os_str().eq_ignore_ascii_case(path))
    };
    stale.retain(|path| path.is_file() && !is_own(path));
    for path in stale.extract_if(.., |path| read_provenance(path).is_none()) {
        let cause = format!("{} would be read as part of the output", path_label(&path));
        if !force {
            return Err(Error::usage(format!("{cause}: remove it, or give --force")));
        }
        warnings.push(cause);
    }
    let sides = write_sides(&name, &sides, force)?;
    sides.iter().try_for_each(|side| side.spare(inputs))?;
    sides.into_iter().try_for_each(Output::commit)?;
    // Where letter case does not count, two of the names are one file.
    stale.iter().filter(|path| path.is_file()).try_for_each(std::fs::remove_file)?;
    output.commit().map(|()| warnings)
}

/// The side files of the raster with this name, ready to be committed before it.
pub fn write_sides(raster: &Path, sides: &[SideFile], force: bool) -> Result<Vec<Output>> {
    let write = |side: &SideFile| {
        let mut output = Output::create(&side.beside(raster), force)?;
        output.write_all(&side.bytes)?;
        output.finish().map(|()| output)
    };
    sides.iter().map(write).collect()
}
