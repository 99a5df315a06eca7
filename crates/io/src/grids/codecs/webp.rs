//! WebP, lossy or lossless, which can only be decoded whole.

use std::io::ErrorKind;

use image_webp::{DecodingError, WebPDecoder};

use super::{check_whole, cut_short};
use crate::bytes::Reader;
use crate::{Error, Result};

/// A WebP whose header has been read.
pub(in crate::grids) struct Webp {
    decoder: WebPDecoder<Reader>,
    pub(in crate::grids) rows: usize,
    pub(in crate::grids) cols: usize,
    /// RGB or RGBA.
    pub(in crate::grids) bands: usize,
    pub(in crate::grids) is_lossy: bool,
    pub(in crate::grids) frames: usize,
}

impl Webp {
    pub(in crate::grids) fn open(stream: Reader) -> Result<Self> {
        let mut decoder =
            WebPDecoder::new(stream).map_err(|error| explain(error).at("WebP header"))?;
        let (width, height) = decoder.dimensions();
        let (rows, cols) = (height as usize, width as usize);
        if rows == 0 || cols == 0 {
            return Err(Error::malformed(format!("a WebP of {rows}x{cols} has no cells")));
        }
        check_whole(rows, cols, 4)?;
        Ok(Self {
            rows,
            cols,
            bands: if decoder.has_alpha() { 4 } else { 3 },
            is_lossy: decoder.is_lossy(),
            frames: decoder.num_frames().max(1) as usize,
            decoder,
        })
    }

    /// The still, or the next frame of an animation, with its bands interleaved.
    pub(in crate::grids) fn next_frame(&mut self) -> Result<Vec<u8>> {
        let mut pixels = vec![0; self.rows * self.cols * self.bands];
        let read = match self.decoder.is_animated() {
            true => self.decoder.read_frame(&mut pixels).map(drop),
            false => self.decoder.read_image(&mut pixels),
        };
        read.map_err(|error| explain(error).at("WebP pixels"))?;
        Ok(pixels)
    }
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => cut_short(),
        DecodingError::IoError(error) => error.into(),
        other => Error::malformed(other),
    }
}
