//! Headerless binary, whose shape the user gives.

use std::sync::Arc;

use gridmill_core::grid::Packed;
use gridmill_core::grid::samples::{Pixel, SampleType};

use crate::bytes::Input;
use crate::format::About;
use crate::grids::codec::Codec;
use crate::grids::decoders::{Strided, of_bits};
use crate::grids::encoder::{Sink, Spelling, Writer};
use crate::grids::image::{Image, Images, Slices};
use crate::grids::layout::{FileLayout, Raw};
use crate::grids::raster::Raster;
use crate::{Error, Result};
use gridmill_geo::Georef;

pub(in crate::grids) const CODEC: Codec = Codec {
    write: Some(Writer { holds_many: true, ..Writer::of_one("raw", || Box::new(write)) }),
    ..Codec::new(About::new("raw", &["raw", "bin", "dat", "img"]), |_| false, open)
};

/// A file may hold several grids of the shape, one after another, if their type is given.
fn open(input: &Input, layout: &FileLayout) -> Result<Images> {
    let Raw { rows, cols, packed } = layout.raw.ok_or_else(|| Error::usage("no shape given"))?;
    let (len, as_bits, as_bytes) = (input.len(), rows * cols.div_ceil(8), rows * cols);
    let size = match packed {
        Some(packed) => {
            Some(if packed { as_bits } else { as_bytes }).filter(|size| len % size == 0)
        }
        None => [as_bits, as_bytes].into_iter().find(|&size| size == len),
    };
    let size = size.ok_or_else(|| {
        Error::malformed(format!(
            "the file has {len} bytes, but {rows}x{cols} cells take {as_bits} as bits and \
             {as_bytes} as u8"
        ))
    })?;
    if packed.is_none() && as_bits == as_bytes {
        return Err(Error::usage("one column is as long in bits as in bytes: add :bit or :u8"));
    }
    let pixel = Pixel::new(SampleType::BYTE, 1);
    let bytes = Arc::new(Strided::dense(input.storage(), 0, [rows, cols], &pixel));
    let mut image = Image::new(input, "raw", [rows, cols], pixel, bytes);
    image.slices = len / size;
    if packed.unwrap_or(size == as_bits) {
        (image.depth, image.sample) = (1, "bit".into());
        image.decoder = of_bits(move |image| {
            let storage = image.input.storage();
            let slice = move |slice| Packed::grid(storage.clone(), slice * size, rows, cols);
            Ok(Slices::new(image.slices, slice))
        });
    }
    Ok(image.alone())
}

fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    sink.write_rows(raster.packed(), Spelling::AsStored)
}
