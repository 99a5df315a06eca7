//! The decoders that serve both a file of their own and the chunks of a TIFF, and what the readers
//! of pictures share.

pub(super) mod jpeg;
pub(super) mod webp;

use crate::bytes::Input;
use crate::{Error, Result};

/// Bytes that a decoder which cannot work row by row may hold for one picture.
const MAX_WHOLE_BYTES: u64 = 1 << 30;

/// Checks the size of a picture that has to be in memory all at once.
pub(super) fn check_whole(rows: usize, cols: usize, pixel_bytes: usize) -> Result<usize> {
    let bytes = rows as u128 * cols as u128 * pixel_bytes as u128;
    if bytes > MAX_WHOLE_BYTES.into() {
        return Err(Error::limit(format!(
            "{rows}x{cols} pixels are past the limit of 1 GiB for a picture that is decoded whole"
        )));
    }
    Ok(bytes as usize)
}

/// Refuses a header that declares more pixels than the best compression could fit in the file.
pub(super) fn check_expansion(
    input: &Input,
    rows: usize,
    cols: usize,
    per_byte: u64,
) -> Result<()> {
    let len = input.len();
    if (rows * cols) as u64 > per_byte * len as u64 {
        let wrong =
            format!("the header declares {rows}x{cols} pixels, more than {len} bytes can hold");
        return Err(Error::malformed(wrong).at_byte(len));
    }
    Ok(())
}

pub(super) fn cut_short() -> Error {
    Error::malformed("the data is cut short")
}
