//! Grids to bytes, in any format that has a writer.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use gridmill_geo::Georef;

use super::axes::Patch;
use super::encoder::{Encoder, Sink, Writer};
use super::image::Image;
pub use super::raster::{LabelImage, OnProgress, Raster};
use super::registry::{FORMATS, GridFormat};
pub use super::sides::SideFile;
use super::sides::side_files_for;
use crate::{Error, Result};

/// A format that any grid can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridEncoding {
    /// Netpbm: binary PBM for a mask.
    Pbm,
    /// A NumPy array.
    Npy,
    /// Numbers between spaces, a row to a line.
    Text,
    /// PNG, which holds one grid.
    Png,
    /// Tiled GeoTIFF.
    Tiff,
}

impl GridEncoding {
    #[doc(hidden)]
    pub fn holds_labels(self) -> bool {
        matches!(self, Self::Npy | Self::Png | Self::Tiff)
    }

    /// Fails if one file cannot hold so many grids.
    #[doc(hidden)]
    pub fn check_count(self, count: u64) -> Result<()> {
        self.format().check_count(count)
    }

    #[doc(hidden)]
    pub fn format(self) -> &'static GridFormat {
        let name = ["netpbm", "npy", "text", "png", "tiff"][self as usize];
        FORMATS.iter().find(|format| format.about.name == name).expect("it is in the list")
    }
}

impl FromStr for GridEncoding {
    type Err = Error;

    /// Takes the usual extensions.
    fn from_str(name: &str) -> Result<Self> {
        Ok(match &*name.to_ascii_lowercase() {
            "pbm" | "pgm" | "ppm" | "pnm" => Self::Pbm,
            "npy" => Self::Npy,
            "txt" | "text" => Self::Text,
            "png" => Self::Png,
            "tif" | "tiff" | "geotiff" => Self::Tiff,
            _ => return Err(Error::usage("grids can be written as pbm, npy, txt, png or tif")),
        })
    }
}

impl std::fmt::Display for GridEncoding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.format().writer().extension)
    }
}

impl From<GridEncoding> for &'static GridFormat {
    fn from(encoding: GridEncoding) -> Self {
        encoding.format()
    }
}

impl GridFormat {
    fn writer(&self) -> Writer {
        self.write.expect("only formats with a writer are written")
    }

    /// Whether gridmill can write so many grids to one file of this format.
    pub fn can_write(&self, count: u64) -> bool {
        self.write.is_some_and(|writer| writer.holds_many || count <= 1)
    }

    fn check_count(&self, count: u64) -> Result<()> {
        if self.can_write(count) {
            return Ok(());
        }
        let extension = self.writer().extension;
        Err(Error::usage(format!("a .{extension} holds one grid; .pbm and .tif hold any number")))
    }

    /// The extension of a file that holds part of this image.
    pub fn extension_for(&self, image: &Image) -> &'static str {
        let writer = self.writer();
        (writer.extension_for)(image).unwrap_or(writer.extension)
    }
}

/// What a finished file does not say itself.
pub struct Leftovers {
    /// The files that say it, which must be put beside it.
    pub sides: Vec<SideFile>,
    /// Whether a place on the map is in none of them.
    pub is_place_lost: bool,
    /// Gives the names of all files that would be read as part of it.
    pub side_names: fn(&Path) -> Vec<PathBuf>,
}

/// One file of grids. After an error it is unfit to keep.
pub struct GridWriter<'a> {
    format: &'static GridFormat,
    encoder: Box<dyn Encoder>,
    sink: Sink<'a>,
    count: u64,
    has_unheld_place: bool,
    sides: Vec<SideFile>,
}

impl<'a> GridWriter<'a> {
    /// If the number of grids is `planned`, those of a .npy need not wait for its header.
    pub fn new(
        format: impl Into<&'static GridFormat>,
        planned: Option<u64>,
        out: &'a mut dyn Write,
        on_progress: OnProgress<'a>,
    ) -> Self {
        let (format, sink) = (format.into(), Sink { out, on_progress, planned, patch: None });
        let encoder = (format.writer().start)();
        Self { format, encoder, sink, count: 0, has_unheld_place: false, sides: Vec::new() }
    }

    /// Lets the formats that can say so tell that the grids are the slices of a patch.
    pub fn of_patch(mut self, patch: Option<Patch>) -> Self {
        self.sink.patch = patch;
        self
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn add(&mut self, raster: Raster<'_>, georef: Option<&Georef>) -> Result<()> {
        self.count += 1;
        self.format.check_count(self.count)?;
        let writer = self.format.writer();
        let unheld = georef.filter(|georef| !(writer.holds_place)(georef));
        self.has_unheld_place |= unheld.is_some();
        // A side file speaks for every page.
        self.sides.clear();
        if let Some(precedence) = self.format.sides.filter(|_| self.count == 1) {
            let unsaid = Some(raster).filter(|_| !writer.holds_metadata);
            self.sides = side_files_for(precedence, unheld, unsaid)?;
        }
        self.encoder.add(raster, georef, &mut self.sink)
    }

    pub fn finish(mut self) -> Result<Leftovers> {
        if self.count > 0 {
            self.encoder.finish(&mut self.sink)?;
        }
        let precedence = self.format.sides;
        Ok(Leftovers {
            sides: self.sides,
            is_place_lost: self.has_unheld_place && (precedence.is_none() || self.count > 1),
            side_names: precedence.map_or(|_| Vec::new(), |precedence| precedence.names()),
        })
    }
}

crate::values! {
    GridEncoding: "str";
}
