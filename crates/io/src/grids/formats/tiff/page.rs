//! What the tags of one directory say about its pixels.

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};

use super::codec::Compression;
use super::directory::{Directory, Field, Tag, malformed_at};
use crate::grids::canvas::{check_decoded, check_row};
use crate::grids::codecs::check_whole;
use crate::grids::spelling::header_number;
use crate::{Error, Result};

pub(super) const NEW_SUBFILE_TYPE: Tag = Tag(254, "NewSubfileType");
pub(super) const WIDTH: Tag = Tag(256, "ImageWidth");
pub(super) const LENGTH: Tag = Tag(257, "ImageLength");
pub(super) const BITS_PER_SAMPLE: Tag = Tag(258, "BitsPerSample");
pub(super) const COMPRESSION: Tag = Tag(259, "Compression");
pub(super) const PHOTOMETRIC: Tag = Tag(262, "PhotometricInterpretation");
const FILL_ORDER: Tag = Tag(266, "FillOrder");
const STRIP_OFFSETS: Tag = Tag(273, "StripOffsets");
pub(super) const SAMPLES_PER_PIXEL: Tag = Tag(277, "SamplesPerPixel");
const ROWS_PER_STRIP: Tag = Tag(278, "RowsPerStrip");
const STRIP_BYTE_COUNTS: Tag = Tag(279, "StripByteCounts");
const PLANAR_CONFIGURATION: Tag = Tag(284, "PlanarConfiguration");
const T4_OPTIONS: Tag = Tag(292, "T4Options");
const PREDICTOR: Tag = Tag(317, "Predictor");
pub(super) const COLOR_MAP: Tag = Tag(320, "ColorMap");
pub(super) const TILE_WIDTH: Tag = Tag(322, "TileWidth");
pub(super) const TILE_LENGTH: Tag = Tag(323, "TileLength");
pub(super) const TILE_OFFSETS: Tag = Tag(324, "TileOffsets");
pub(super) const TILE_BYTE_COUNTS: Tag = Tag(325, "TileByteCounts");
pub(super) const EXTRA_SAMPLES: Tag = Tag(338, "ExtraSamples");
pub(super) const SAMPLE_FORMAT: Tag = Tag(339, "SampleFormat");
pub(super) const YCBCR_SUBSAMPLING: Tag = Tag(530, "YCbCrSubSampling");
const IMAGE_DEPTH: Tag = Tag(32997, "ImageDepth");
pub(super) const GDAL_METADATA: Tag = Tag(42112, "GDAL_METADATA");
pub(super) const GDAL_NODATA: Tag = Tag(42113, "GDAL_NODATA");

pub(super) const MAX_BANDS: u64 = 1024;
/// Bytes of one page's samples after decompression.
const MAX_SAMPLE_BYTES: u128 = 1 << 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Predictor {
    None,
    Horizontal,
    Float,
}

/// An image, cut into chunks: strips or tiles.
#[derive(Clone)]
pub(super) struct TiffPage {
    pub(super) directory: Directory,
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) pixel: Pixel,
    /// The file's own nodata, which fills the chunks that it leaves out.
    pub(super) nodata: Option<Number>,
    pub(super) is_rgb: bool,
    pub(super) is_ycbcr: bool,
    /// Bits of one sample.
    pub(super) depth: usize,
    /// 1, or the number of bands if each has chunks of its own.
    pub(super) planes: usize,
    pub(super) compression: Compression,
    pub(super) predictor: Predictor,
    /// Whether the bits of each stored byte are in reverse order.
    pub(super) reversed: bool,
    pub(super) tiled: bool,
    pub(super) chunk_rows: usize,
    pub(super) chunk_cols: usize,
    /// Bytes of one row of one chunk.
    pub(super) chunk_row_bytes: usize,
    pub(super) chunk_count: usize,
    /// How far the pixels lie after those that the tags point to: a later slice of a stack.
    pub(super) shift: u64,
    offsets: Field,
    byte_counts: Option<Field>,
}

fn unsupported<T>(feature: impl std::fmt::Display) -> Result<T> {
    Err(Error::unsupported(format!("TIFF with {feature} is not supported")))
}

impl TiffPage {
    pub(super) fn new(directory: Directory) -> Result<Self> {
        let missing = |tag: Tag| Error::malformed(format!("{} is missing or zero", tag.1));
        let positive = |tag| directory.integer(tag)?.filter(|&n| n > 0).ok_or_else(|| missing(tag));
        let (rows, cols) = check_decoded(positive(LENGTH)?, positive(WIDTH)?)?;
        let two_dimensional =
            directory.integer(T4_OPTIONS)?.is_some_and(|options| options & 1 != 0);
        let compression = Compression::new(directory.integer(COMPRESSION)?, two_dimensional)?;
        let (mut pixel, depth) = pixel(&directory)?;
        let nodata = nodata(&directory)?;
        pixel.nodata = vec![nodata; pixel.bands];
        if directory.integer(IMAGE_DEPTH)?.is_some_and(|slices| slices > 1) {
            return unsupported("volume tiles (ImageDepth)");
        }
        let photometric = directory.integer(PHOTOMETRIC)?;
        // OpenCV writes RGBA without saying what the fourth sample is.
        if photometric == Some(2) && pixel.bands == 4 && directory.count(EXTRA_SAMPLES) == 0 {
            pixel.alpha.push(3);
        }
        let is_planar = directory.integer(PLANAR_CONFIGURATION)? == Some(2);
        let planes = if is_planar { pixel.bands } else { 1 };
        check_codec(compression, &pixel, depth, planes)?;
        let is_ycbcr = photometric == Some(6);
        let becomes_rgb = compression == Compression::Jpeg && planes == 1;
        if is_ycbcr && !becomes_rgb && directory.integers(YCBCR_SUBSAMPLING, 2)? != [1, 1] {
            return unsupported("subsampled YCbCr");
        }
        let is_whole = depth == 8 * pixel.sample.bytes;
        let predictor = match (directory.integer(PREDICTOR)?.unwrap_or(1), compression) {
            (1, _) | (_, Compression::None | Compression::Fax(_)) => Predictor::None,
            (_, Compression::Jpeg | Compression::Webp | Compression::Lerc) => Predictor::None,
            (_, Compression::PackBits) => return unsupported("a predictor under PackBits"),
            (2, _) if is_whole => Predictor::Horizontal,
            (3, _) if pixel.sample.kind == SampleKind::Float => Predictor::Float,
            (other, _) => return unsupported(format!("predictor {other} on {depth}-bit samples")),
        };

        let tiled = directory.field(TILE_WIDTH)?.is_some();
        let (chunk_rows, chunk_cols) = if tiled {
            check_decoded(positive(TILE_LENGTH)?, positive(TILE_WIDTH)?)?
        } else {
            let height = directory.integer(ROWS_PER_STRIP)?.filter(|&height| height > 0);
            (height.map_or(rows, |height| height.min(rows as u64) as usize), cols)
        };
        if chunk_cols < cols && chunk_cols % 8 != 0 {
            return unsupported(format!("tiles {chunk_cols} wide, not a multiple of 8,"));
        }
        let chunk_row_bytes = (chunk_cols * depth * (pixel.bands / planes)).div_ceil(8);
        let row_bytes = check_row((chunk_row_bytes * planes) as u64)?;
        let across = cols.div_ceil(chunk_cols);
        if row_bytes as u128 * across as u128 * rows as u128 > MAX_SAMPLE_BYTES {
            return Err(Error::limit("the samples are past the limit of 1 TiB decompressed"));
        }
        if matches!(compression, Compression::Jpeg | Compression::Webp | Compression::Lerc) {
            check_whole(chunk_rows, chunk_cols, pixel.bands)?;
        }
        // Some writers keep the offsets of tiles in the tags for strips.
        let either =
            |tiles, strips| Ok::<_, Error>(directory.field(tiles)?.or(directory.field(strips)?));
        let offsets = either(TILE_OFFSETS, STRIP_OFFSETS)?.ok_or_else(|| missing(STRIP_OFFSETS))?;
        let byte_counts = either(TILE_BYTE_COUNTS, STRIP_BYTE_COUNTS)?;
        let needed = rows.div_ceil(chunk_rows) * across * planes;
        let listed = offsets.count.min(byte_counts.map_or(u64::MAX, |counts| counts.count));
        if listed < needed as u64 {
            return Err(Error::malformed(format!(
                "{rows}x{cols} pixels need {needed} strips or tiles, but {listed} are listed"
            )));
        }
        let reversed = directory.integer(FILL_ORDER)? == Some(2);
        Ok(Self {
            directory,
            rows,
            cols,
            pixel,
            nodata,
            is_rgb: photometric == Some(2),
            is_ycbcr,
            depth,
            planes,
            compression,
            predictor,
            reversed,
            tiled,
            chunk_rows,
            chunk_cols,
            chunk_row_bytes,
            chunk_count: needed,
            shift: 0,
            offsets,
            byte_counts,
        })
    }

    pub(super) fn chunk_name(&self) -> &'static str {
        if self.tiled { "tile" } else { "strip" }
    }

    pub(super) fn in_chunk(&self, error: Error, index: usize) -> Error {
        error.at(format_args!("{} {index}", self.chunk_name()))
    }

    /// Where each plane of a chunk lies.
    pub(super) fn places(
        &self,
        index: usize,
        rows: usize,
    ) -> Result<Vec<Option<std::ops::Range<usize>>>> {
        let planes = (index..self.chunk_count).step_by(self.chunk_count / self.planes);
        planes.map(|index| self.chunk(index, rows)).collect()
    }

    /// Where a chunk of `rows` rows lies. `None` if it is left out, as in GDAL's sparse files.
    pub(super) fn chunk(
        &self,
        index: usize,
        rows: usize,
    ) -> Result<Option<std::ops::Range<usize>>> {
        let directory = &self.directory;
        let offset = directory.integer_at(self.offsets, index as u64)?;
        let len = match self.byte_counts {
            Some(counts) => directory.integer_at(counts, index as u64)?,
            None => (directory.file.input.len() as u64)
                .saturating_sub(offset.saturating_add(self.shift)),
        };
        if offset == 0 && len == 0 {
            return Ok(None);
        }
        let offset = offset.saturating_add(self.shift);
        let range = directory.file.check(offset, len, "the pixels")?;
        if offset == 0 || len < self.compression.least_bytes(rows, self.chunk_row_bytes) {
            let cols = self.chunk_cols;
            return Err(malformed_at(
                offset,
                format!("{len} bytes cannot hold {rows}x{cols} pixels"),
            ));
        }
        Ok(Some(range))
    }
}

/// Fails unless the compression can hold such pixels.
fn check_codec(compression: Compression, pixel: &Pixel, depth: usize, planes: usize) -> Result<()> {
    match compression {
        Compression::Fax(_) if depth * pixel.bands != 1 => {
            Err(Error::malformed("fax compression needs one bit a pixel"))
        }
        Compression::Jpeg if depth != 8 => unsupported(format!("{depth}-bit JPEG")),
        Compression::Lerc if depth != 8 * pixel.sample.bytes => {
            unsupported(format!("{depth}-bit LERC"))
        }
        Compression::Webp if depth != 8 || planes != 1 || !matches!(pixel.bands, 3 | 4) => {
            Err(Error::malformed("WebP compression needs interleaved RGB or RGBA of 8 bits"))
        }
        _ => Ok(()),
    }
}

/// The type of a pixel, and the bits of one sample.
fn pixel(directory: &Directory) -> Result<(Pixel, usize)> {
    let bands = directory.integer(SAMPLES_PER_PIXEL)?.unwrap_or(1);
    if !(1..=MAX_BANDS).contains(&bands) {
        return Err(Error::limit(format!("{bands} bands are not from 1 to {MAX_BANDS}")));
    }
    let uniform = |tag: Tag| match &directory.integers(tag, bands)?[..] {
        [] => Ok(1),
        [first, rest @ ..] if rest.iter().all(|other| other == first) => Ok(*first),
        _ => unsupported(format!("bands that differ in {}", tag.1)),
    };
    let depth = uniform(BITS_PER_SAMPLE)?;
    let kind = match (uniform(SAMPLE_FORMAT)?, depth) {
        // Writers disagree on the byte order of 24-bit samples.
        (1 | 4, 1..=23 | 25..=32 | 64) => SampleKind::Unsigned,
        (2, 8 | 16 | 32 | 64) => SampleKind::Signed,
        (3, 16 | 32 | 64) => SampleKind::Float,
        (5 | 6, _) => return unsupported("complex samples"),
        (format, _) => return unsupported(format!("{depth}-bit samples of SampleFormat {format}")),
    };
    let bytes = (depth as usize).div_ceil(8).next_power_of_two();
    let sample = SampleType { kind, bytes, big_endian: directory.file.big_endian };
    let mut pixel = Pixel::new(sample, bands as usize);
    let extras = directory.integers(EXTRA_SAMPLES, bands - 1)?;
    let extras = (pixel.bands - extras.len()..).zip(extras);
    pixel.alpha = extras.filter(|(_, role)| matches!(role, 1 | 2)).map(|(band, _)| band).collect();
    Ok((pixel, depth as usize))
}

fn nodata(directory: &Directory) -> Result<Option<Number>> {
    let Some(text) = directory.text(GDAL_NODATA, 1024)? else { return Ok(None) };
    let wrong = || Error::malformed(format!("{text:?} is not a number")).at(GDAL_NODATA.1);
    header_number(&text).map(Some).ok_or_else(wrong)
}
