//! Uncompressed BMP: indices, RGB, or RGBA with bit fields.

use gridmill_geo::Georef;

use crate::Result;
use crate::grids::encoder::Sink;
use crate::grids::raster::Raster;

/// The masks of red, green, blue and alpha, and the name of the colour space.
const RGBA_FIELDS: [u32; 5] = [0xff_0000, 0xff00, 0xff, 0xff00_0000, u32::from_be_bytes(*b"sRGB")];

pub(super) fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    // Few programs read two bits a pixel.
    let raster = Some(raster.packed()).filter(|packed| packed.depth() != 2).unwrap_or(raster);
    let ((rows, cols), bands) = (raster.shape(), raster.pixel().bands);
    let palette = raster.image().and_then(|image| image.tones.colours()).unwrap_or_default();
    let stride = raster.row_bytes().next_multiple_of(4);
    let fits = raster.depth() <= 8 && rows * stride < 1 << 31;
    let (header_bytes, coding) = match bands {
        1 if fits && !palette.is_empty() => (40, 0),
        3 if fits => (40, 0),
        4 if fits => (108, 3),
        _ => return Err(raster.unfit_for("BMP")),
    };
    let (body, size) = (14 + header_bytes + 4 * palette.len(), rows * stride);
    let planes_and_depth = 1 | raster.pixel_bits() << 16;
    let fields = [body + size, 0, body, header_bytes, cols, rows, planes_and_depth, coding, size];
    let fields = fields.into_iter().chain([0, 0, palette.len(), 0]).map(|field| field as u32);
    let mut head = b"BM".to_vec();
    head.extend(fields.chain(RGBA_FIELDS).flat_map(u32::to_le_bytes));
    head.resize(14 + header_bytes, 0);
    head.extend(palette.iter().flat_map(|&[red, green, blue]| [blue, green, red, 0]));
    sink.out.write_all(&head)?;
    for row in (0..rows).rev() {
        let mut stored = raster.stored(row..row + 1, 0..raster.row_bytes())?;
        if bands > 1 {
            stored.chunks_mut(bands).for_each(|pixel| pixel.swap(0, 2));
        }
        stored.resize(stride, 0);
        sink.out.write_all(&stored)?;
    }
    Ok(())
}
