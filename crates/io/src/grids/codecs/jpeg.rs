//! JPEG, row by row. Damaged pixels are an error, where a viewer would paint them grey.

use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::{check_whole, cut_short};
use crate::bytes::Reader;
use crate::{Error, Result};

/// The most pixels that a byte can describe: a block of 64 takes a bit at least.
pub(in crate::grids) const MAX_PIXELS_PER_BYTE: u64 = 512;
/// Rows that are decoded at a time: the tallest group of blocks.
const STRIPE_ROWS: usize = 32;

/// What becomes of the stored components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::grids) enum Components {
    AsStored,
    GreyOrRgb,
}

/// A JPEG whose header has been read.
pub(in crate::grids) struct Jpeg {
    decoder: JpegDecoder<Reader>,
    pub(in crate::grids) rows: usize,
    pub(in crate::grids) cols: usize,
    pub(in crate::grids) bands: usize,
}

impl Jpeg {
    pub(in crate::grids) fn open(stream: Reader, components: Components) -> Result<Self> {
        // Sound files have stray bytes between their headers, so only the pixels are read strictly.
        let options = DecoderOptions::default()
            .set_strict_mode(false)
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(stream, options);
        decoder.decode_headers().map_err(|error| explain(error).at("JPEG header"))?;
        let info = decoder.info().expect("the header was read");
        let (rows, cols) = (usize::from(info.height), usize::from(info.width));
        if rows == 0 || cols == 0 {
            return Err(Error::unsupported("a JPEG without a size in its header is not supported"));
        }
        if decoder.buffers_all_coefficients() == Some(true) {
            check_whole(rows, cols, size_of::<i16>() * usize::from(info.components))?;
        }
        let colours = match decoder.input_colorspace().expect("the header was read") {
            stored if components == Components::AsStored || info.components < 3 => stored,
            _ => ColorSpace::RGB,
        };
        decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
        Ok(Self { decoder, rows, cols, bands: colours.num_components() })
    }

    /// Calls `visit` with each of the first `rows` rows, its bands interleaved.
    pub(in crate::grids) fn read_rows(
        mut self,
        rows: usize,
        visit: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let row_bytes = self.cols * self.bands;
        let mut stripe = vec![0; STRIPE_ROWS.min(self.rows) * row_bytes];
        let mut session = self.decoder.scanline_output();
        let mut done = 0;
        while done < rows {
            let in_row = |error: Error| error.at(format_args!("JPEG row {done}"));
            let count = match session.read_scanlines(&mut stripe, row_bytes) {
                Ok(ScanlineReadStatus::RowsProcessed { rows: count @ 1.. }) => count,
                Ok(_) => return Err(in_row(cut_short())),
                Err(error) => return Err(in_row(explain(error))),
            };
            stripe.chunks(row_bytes).take(count.min(rows - done)).try_for_each(&mut *visit)?;
            done += count;
        }
        Ok(())
    }
}

fn explain(error: DecodeErrors) -> Error {
    match error {
        _ if error.is_recoverable_eof() => cut_short(),
        DecodeErrors::Unsupported(_) => Error::unsupported(error.to_string().trim()),
        _ => Error::malformed(error.to_string().trim().trim_matches('"')),
    }
}
