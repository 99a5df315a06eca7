//! The binary kinds of Netpbm, whichever holds the samples.

use gridmill_core::grid::samples::{Pixel, SampleKind};
use gridmill_geo::Georef;

use crate::Result;
use crate::grids::encoder::{Sink, Spelling, Writer};
use crate::grids::image::Image;
use crate::grids::raster::Raster;

pub(super) const WRITER: Writer = Writer {
    holds_many: true,
    extension_for: |image| Some(kind_of(image)?.1),
    ..Writer::of_one("pbm", || Box::new(write))
};

/// The character after the `P`, and the extension.
fn kind_of(image: &Image) -> Option<(char, &'static str)> {
    let Pixel { sample, bands, ref alpha, .. } = image.pixel;
    let is_whole = matches!(sample.kind, SampleKind::Bool | SampleKind::Unsigned);
    match (bands, sample.name()) {
        (1, _) if image.depth == 1 => Some(('4', "pbm")),
        (1, "float32") => Some(('f', "pfm")),
        (3, "float32") => Some(('F', "pfm")),
        _ if !is_whole || sample.bytes > 2 => None,
        (1, _) => Some(('5', "pgm")),
        (3, _) if alpha.is_empty() => Some(('6', "ppm")),
        _ => Some(('7', "pam")),
    }
}

fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    let (rows, cols) = raster.shape();
    let kind = raster.image().map_or(Some('4'), |image| Some(kind_of(image)?.0));
    let kind = kind.ok_or_else(|| raster.unfit_for("Netpbm"))?;
    let Some(image) = raster.image().filter(|_| kind != '4') else {
        write!(sink.out, "P4\n{cols} {rows}\n")?;
        return sink.write_rows(raster.packed(), Spelling::AsStored);
    };
    if matches!(kind, 'f' | 'F') {
        write!(sink.out, "P{kind}\n{cols} {rows}\n-1.0\n")?;
        for row in (0..rows).rev() {
            sink.out.write_all(&raster.stored(row..row + 1, 0..raster.row_bytes())?)?;
        }
        return Ok(());
    }
    let maxval = image.reduced_maximum().unwrap_or((1 << raster.depth()) - 1);
    if kind == '7' {
        let Pixel { bands, alpha, .. } = &image.pixel;
        let colours = if *bands < 3 { "GRAYSCALE" } else { "RGB" };
        let opacity = if alpha.is_empty() { "" } else { "_ALPHA" };
        write!(
            sink.out,
            "P7\nWIDTH {cols}\nHEIGHT {rows}\nDEPTH {bands}\nMAXVAL {maxval}\n\
             TUPLTYPE {colours}{opacity}\nENDHDR\n"
        )?;
    } else {
        write!(sink.out, "P{kind}\n{cols} {rows}\n{maxval}\n")?;
    }
    sink.write_rows(raster.big_endian(), Spelling::AsStored)
}
