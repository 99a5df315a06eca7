//! The files beside a raster that GDAL takes as part of it: `.aux.xml`, `.msk`, world files and
//! `.prj`. Like GDAL, gridmill passes over one that is not of its format, but it warns.

mod declared;
mod mask;
mod world;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub(super) use declared::Declared;
pub(super) use mask::keep_valid;

use super::{Georef, GridItem};
use crate::bytes::{Input, extension};
use crate::support::escape::path_label;
use crate::{Error, Result};
use gridmill_core::grid::CellRule;
use gridmill_geo::CoordinateSystem;

/// Bytes of a side file that is text. Histograms and attribute tables make an `.aux.xml` large.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Where GDAL's driver for a format looks for the raster's place, in order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Precedence {
    /// The `.aux.xml`, the file's own tags, and a world file.
    #[default]
    AuxFirst,
    /// A world file, and then the `.aux.xml`.
    WorldFirst,
    /// The file's own header, and a `.prj` for the system.
    HeaderAndPrj,
}

/// What a raster's own file says of its place.
#[derive(Default)]
pub(super) struct Placement {
    pub(super) transform: Option<[f64; 6]>,
    pub(super) crs: Option<CoordinateSystem>,
}

/// The side files of an image with this name.
pub(super) fn of_image(path: &Path) -> Vec<PathBuf> {
    aux_names(path).into_iter().chain(mask_names(path)).chain(world_names(path)).collect()
}

/// The side files of an ESRI ASCII grid with this name.
pub(super) fn of_esri_grid(path: &Path) -> Vec<PathBuf> {
    [aux_names(path), mask_names(path), prj_names(path)].concat()
}

fn aux_names(path: &Path) -> [PathBuf; 2] {
    ["aux.xml", "AUX.XML"].map(|end| path.with_added_extension(end))
}

fn mask_names(path: &Path) -> [PathBuf; 2] {
    ["msk", "MSK"].map(|end| path.with_added_extension(end))
}

fn prj_names(path: &Path) -> [PathBuf; 2] {
    ["prj", "PRJ"].map(|end| path.with_extension(end))
}

/// For `a.png`: `a.pgw`, `a.pngw` and `a.wld`, in the order in which they count.
fn world_names(path: &Path) -> Vec<PathBuf> {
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

/// The side files of one raster. The default stands for none.
#[derive(Clone, Default)]
pub(super) struct Sides {
    /// `None` if no side file was found with it, so that no name need be made.
    raster: Option<Input>,
    precedence: Precedence,
    /// What the `.aux.xml` says.
    pub(super) declared: Declared,
    warnings: Vec<String>,
}

impl Sides {
    /// Reads the `.aux.xml`, which decoding depends on. The others wait until they are needed.
    pub(super) fn open(raster: &Input, precedence: Precedence) -> Result<Self> {
        let raster = raster.has_sides().then(|| raster.clone());
        let mut sides = Self { raster, precedence, ..Self::default() };
        let declared = sides.first_parsed(aux_names, Declared::parse)?;
        sides.declared = declared.unwrap_or_default();
        Ok(sides)
    }

    /// Clears the cells that a `.msk` marks as invalid. GDAL prefers a mask within the raster.
    fn apply_mask(&mut self, item: &mut GridItem, rule: &CellRule) -> Result<()> {
        let Some(raster) = self.raster.as_ref().filter(|_| !item.is_masked) else { return Ok(()) };
        let Some((path, file)) = self.first_found(&mask_names(raster.name())) else {
            return Ok(());
        };
        let applied = file.and_then(|file| mask::apply(&file, item, rule));
        if !applied.map_err(|error| error.at(label(&path)))? {
            self.ignore(&path, &Error::malformed("not a TIFF that GDAL has marked as a mask"));
        }
        Ok(())
    }

    /// Gives the item its mask, its place on the map, and the warnings that the side files call for.
    pub(super) fn finish(
        mut self,
        item: &mut GridItem,
        own: Placement,
        rule: &CellRule,
    ) -> Result<()> {
        self.apply_mask(item, rule)?;
        item.georef = self.place(own)?;
        item.warnings.extend(self.declared.scale_warning(rule));
        item.warnings.append(&mut self.warnings);
        Ok(())
    }

    /// Where the raster lies.
    pub(super) fn place(&mut self, own: Placement) -> Result<Option<Georef>> {
        let declared = self.declared.transform;
        let transform = match self.precedence {
            Precedence::HeaderAndPrj => own.transform,
            Precedence::WorldFirst => self.world()?.or(declared),
            Precedence::AuxFirst => match declared.or(own.transform) {
                None => self.world()?,
                found => found,
            },
        };
        let crs = match self.precedence {
            Precedence::HeaderAndPrj => self.first_parsed(prj_names, CoordinateSystem::parse)?,
            _ => self.declared.crs.take().or(own.crs),
        };
        let system = crs.unwrap_or_else(CoordinateSystem::unnamed);
        Ok(transform.and_then(|transform| Georef::new(transform, system)))
    }

    fn world(&mut self) -> Result<Option<[f64; 6]>> {
        self.first_parsed(world_names, world::parse)
    }

    fn first_found(&self, names: &[PathBuf]) -> Option<(PathBuf, Result<Input>)> {
        let raster = self.raster.as_ref()?;
        names.iter().find_map(|path| raster.open_side(path).map(|file| (path.clone(), file)))
    }

    /// The meaning of the first of these text files that exists and has one.
    fn first_parsed<T, Names: AsRef<[PathBuf]>>(
        &mut self,
        names_of: fn(&Path) -> Names,
        parse: fn(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(raster) = &self.raster else { return Ok(None) };
        for name in names_of(raster.name()).as_ref().chunks(1) {
            let Some((path, file)) = self.first_found(name) else { continue };
            let text = file.and_then(|file| text_of(&file));
            match parse(&text.map_err(|error| error.at(label(&path)))?) {
                Ok(meaning) => return Ok(Some(meaning)),
                Err(error) => self.ignore(&path, &error),
            }
        }
        Ok(None)
    }

    fn ignore(&mut self, path: &Path, why: &Error) {
        self.warnings.push(format!("{} is ignored: {why}", label(path)));
    }
}

fn label(path: &Path) -> String {
    let name = path.file_name().unwrap_or(OsStr::new(""));
    format!("side file {}", path_label(Path::new(name)))
}

fn text_of(file: &Input) -> Result<String> {
    if file.len() > MAX_TEXT_BYTES {
        return Err(Error::limit("the file is past the limit of 64 MiB"));
    }
    // A copy, because mapped bytes may change and so must never be taken as a `str`.
    let bytes = file.bytes(0..file.len()).into_owned();
    file.verify()?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
