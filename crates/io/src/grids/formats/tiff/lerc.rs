//! Strips and tiles in LERC, which may be compressed once more.

use std::io::Read;
use std::ops::Range;

use gridmill_core::grid::samples::SampleKind;
use lerc_core::PixelData;

use super::directory::Tag;
use super::page::TiffPage;
use crate::bytes::zstd_decoder;
use crate::{Error, Result};

/// LERC's version, and the compression around it.
const LERC_PARAMETERS: Tag = Tag(50674, "LercParameters");

/// The samples of a chunk of `rows` rows or more. LERC keeps apart which cells hold data. As in
/// libtiff, the others are NaN in floats, and 0 in integers and in an alpha band that it left out.
pub(super) fn samples(page: &TiffPage, chunk: Range<usize>, rows: usize) -> Result<Vec<u8>> {
    let (sample, bands) = (page.pixel.sample, page.pixel.bands / page.planes);
    let most = 2 * (page.chunk_rows * page.chunk_row_bytes) as u64 + (64 << 10);
    let (stored, mut blob) = (page.directory.file.input.bytes(chunk), Vec::new());
    let stream: Box<dyn Read> = match page.directory.integers(LERC_PARAMETERS, 2)?.get(1) {
        None | Some(0) => Box::new(&*stored),
        Some(1) => Box::new(flate2::bufread::ZlibDecoder::new(&*stored)),
        Some(2) => Box::new(zstd_decoder(&*stored)?),
        Some(other) => {
            return Err(Error::unsupported(format!(
                "compression {other} around LERC is not supported"
            )));
        }
    };
    stream.take(most).read_to_end(&mut blob)?;

    let info = lerc_reader::inspect_first(&blob).map_err(Error::malformed)?;
    let (height, depth) = (info.height as usize, info.depth as usize);
    let fits = (rows..=page.chunk_rows).contains(&height) && info.width as usize == page.chunk_cols;
    if !fits || depth > bands {
        return Err(Error::malformed("the LERC data has another shape than its chunk"));
    }
    let cell_bytes = bands * sample.bytes;
    let (mut out, mut rest, mut band, mut mask) =
        (vec![0; height * page.chunk_cols * cell_bytes], &blob[..], 0, None::<Vec<u8>>);
    // Bands that differ in where they hold data are a blob each.
    while band < bands && !rest.is_empty() {
        let decoded = match &mask {
            Some(mask) => lerc_reader::decode_first_with_mask(rest, mask),
            None => lerc_reader::decode_first(rest),
        };
        let decoded = decoded.map_err(Error::malformed)?;
        let depth = decoded.info.depth as usize;
        let (kind, values): (_, &[u8]) = match &decoded.pixels {
            PixelData::I8(values) => (SampleKind::Signed, bytemuck::cast_slice(values)),
            PixelData::I16(values) => (SampleKind::Signed, bytemuck::cast_slice(values)),
            PixelData::I32(values) => (SampleKind::Signed, bytemuck::cast_slice(values)),
            PixelData::U8(values) => (SampleKind::Unsigned, values),
            PixelData::U16(values) => (SampleKind::Unsigned, bytemuck::cast_slice(values)),
            PixelData::U32(values) => (SampleKind::Unsigned, bytemuck::cast_slice(values)),
            PixelData::F32(values) => (SampleKind::Float, bytemuck::cast_slice(values)),
            PixelData::F64(values) => (SampleKind::Float, bytemuck::cast_slice(values)),
        };
        if kind != sample.kind
            || depth == 0
            || band + depth > bands
            || values.len() * bands != out.len() * depth
        {
            return Err(Error::malformed("the LERC data has another type than its chunk"));
        }
        let empty = sample.encode(f64::NAN.into()).unwrap_or(0);
        let native = gridmill_core::grid::samples::SampleType::native(kind, sample.bytes);
        for (index, (cell, values)) in
            out.chunks_mut(cell_bytes).zip(values.chunks(depth * sample.bytes)).enumerate()
        {
            let has_data = decoded.mask.as_ref().is_none_or(|mask| mask[index] != 0);
            for (out, value) in cell[band * sample.bytes..]
                .chunks_mut(sample.bytes)
                .zip(values.chunks(sample.bytes))
            {
                sample.store(if has_data { native.load(value) } else { empty }, out);
            }
        }
        (rest, band, mask) =
            (rest.get(decoded.info.blob_size..).unwrap_or_default(), band + depth, decoded.mask);
    }
    if band + 1 == bands && sample.bytes == 1 && page.pixel.alpha.contains(&band) {
        for (index, cell) in out.chunks_mut(cell_bytes).enumerate() {
            cell[band] =
                if mask.as_ref().is_none_or(|mask| mask[index] != 0) { u8::MAX } else { 0 };
        }
    } else if band != bands {
        return Err(Error::malformed("the LERC data lacks a band"));
    }
    Ok(out)
}
