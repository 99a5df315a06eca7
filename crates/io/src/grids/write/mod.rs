//! Grids to bytes.

mod place;
mod plain;
mod png;
mod raster;
#[cfg(test)]
mod tests;
mod tiff;

use std::io::Write;

use tempfile::SpooledTempFile;

pub(crate) use raster::OnProgress;
pub use raster::{LabelImage, Raster};

use crate::Georef;
use crate::{Error, Result};
use plain::Spelling;

/// Bytes that wait for the end of the file in memory rather than in a temporary file.
const IN_MEMORY_BYTES: usize = 8 << 20;

/// A format that grids can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridEncoding {
    Pbm,
    Npy,
    /// Zeros and ones between spaces, a row to a line.
    Text,
    Png,
    Tiff,
}

impl GridEncoding {
    pub fn holds_labels(self) -> bool {
        matches!(self, Self::Npy | Self::Png | Self::Tiff)
    }

    /// Fails if one file cannot hold so many grids.
    pub fn check_count(self, count: u64) -> Result<()> {
        let name = match self {
            Self::Text if count > 1 => "a text file",
            Self::Png if count > 1 => "a PNG",
            _ => return Ok(()),
        };
        Err(Error::usage(format!("{name} holds one grid; .pbm and .tif hold any number")))
    }
}

/// What a finished file does not say of its grids' places on the map.
#[derive(Debug, Default, PartialEq)]
pub enum Unplaced {
    #[default]
    Nothing,
    /// What an `.aux.xml` with this text would.
    AuxXml(String),
    /// What no side file could.
    Lost,
}

/// One file of grids. After an error it is unfit to keep.
pub struct GridWriter<'a> {
    encoding: GridEncoding,
    out: &'a mut dyn Write,
    on_progress: OnProgress<'a>,
    /// How many grids there will be, if that is known.
    planned: Option<u64>,
    count: u64,
    first_shape: (usize, usize),
    /// What must follow a header that is not yet known: packed rows of a .npy, or tiles of a TIFF.
    waiting: SpooledTempFile,
    pages: tiff::Pages,
    unplaced: Unplaced,
}

impl<'a> GridWriter<'a> {
    /// Labels can go to a .npy only if their number is `planned`.
    pub fn new(
        encoding: GridEncoding,
        planned: Option<u64>,
        out: &'a mut dyn Write,
        on_progress: OnProgress<'a>,
    ) -> Self {
        Self {
            encoding,
            out,
            on_progress,
            planned,
            count: 0,
            first_shape: (0, 0),
            waiting: SpooledTempFile::new(IN_MEMORY_BYTES),
            pages: tiff::Pages::default(),
            unplaced: Unplaced::Nothing,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn add(&mut self, raster: Raster<'_>, georef: Option<&Georef>) -> Result<()> {
        debug_assert!(raster.bits_a_cell() == 1 || self.encoding.holds_labels());
        self.count += 1;
        self.encoding.check_count(self.count)?;
        let (rows, cols) = raster.shape();
        let tags = self.place(georef);
        match self.encoding {
            GridEncoding::Pbm => {
                write!(self.out, "P4\n{cols} {rows}\n")?;
                Spelling::AsStored.write_rows(raster, self.out, self.on_progress)
            }
            GridEncoding::Text => {
                // Without a size line, the first cell of this one shape could be taken for one.
                self.out.write_all(if (rows, cols) == (2, 1) { b"2 1\n" } else { b"" })?;
                Spelling::Digits.write_rows(raster, self.out, self.on_progress)
            }
            GridEncoding::Npy => self.add_array(raster),
            GridEncoding::Png => png::write(raster, self.out, self.on_progress),
            GridEncoding::Tiff => self.pages.add(raster, tags, &mut self.waiting, self.on_progress),
        }
    }

    /// The TIFF tags for a grid's place. Notes what the file will not hold.
    fn place(&mut self, georef: Option<&Georef>) -> Vec<(u16, tiff::Values)> {
        let (tags, is_held) = match georef {
            Some(georef) if self.encoding == GridEncoding::Tiff => place::geotiff_tags(georef),
            _ => (Vec::new(), georef.is_none()),
        };
        // A side file speaks for every page.
        let has_sides = matches!(self.encoding, GridEncoding::Png | GridEncoding::Tiff);
        if let Some(georef) = georef.filter(|_| !is_held && has_sides && self.count == 1) {
            self.unplaced = Unplaced::AuxXml(place::aux_xml(georef));
        } else if !is_held || self.unplaced != Unplaced::Nothing {
            self.unplaced = Unplaced::Lost;
        }
        tags
    }

    fn add_array(&mut self, raster: Raster<'_>) -> Result<()> {
        let shape @ (rows, cols) = raster.shape();
        if self.count == 1 {
            self.first_shape = shape;
        }
        if shape != self.first_shape {
            let (first_rows, first_cols) = self.first_shape;
            return Err(Error::usage(format!(
                "a .npy stack cannot hold both {first_rows}x{first_cols} and {rows}x{cols} grids; \
                 .pbm and .tif can"
            )));
        }
        let Some(planned) = self.planned else {
            return Spelling::AsStored.write_rows(raster, &mut self.waiting, self.on_progress);
        };
        let is_mask = raster.bits_a_cell() == 1;
        if self.count == 1 {
            self.out.write_all(&plain::npy_header(planned, shape, is_mask))?;
        }
        let spelling = if is_mask { Spelling::Unpacked } else { Spelling::AsStored };
        spelling.write_rows(raster, self.out, self.on_progress)
    }

    pub fn finish(mut self) -> Result<Unplaced> {
        match self.encoding {
            _ if self.count == 0 => {}
            GridEncoding::Npy if self.planned.is_none() => {
                self.out.write_all(&plain::npy_header(self.count, self.first_shape, true))?;
                plain::unpack(&mut self.waiting, self.first_shape.1, self.out)?;
            }
            GridEncoding::Tiff => self.pages.finish(&mut self.waiting, self.out)?,
            _ => {}
        }
        Ok(self.unplaced)
    }
}
