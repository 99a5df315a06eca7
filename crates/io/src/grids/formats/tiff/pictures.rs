//! Strips and tiles that are each a JPEG or WebP picture.

use std::ops::Range;

use super::codec::Compression;
use super::directory::Tag;
use super::page::TiffPage;
use crate::bytes::{Input, Reader};
use crate::grids::codecs::check_whole;
use crate::grids::codecs::jpeg::{Components, Jpeg};
use crate::grids::codecs::webp::Webp;
use crate::{Error, Result};

const JPEG_TABLES: Tag = Tag(347, "JPEGTables");

/// Bytes of the tables that the JPEG chunks of a page share. A full set takes about 3 KiB.
const MAX_TABLE_BYTES: u64 = 64 << 10;
/// Bytes of one chunk, compressed.
const MAX_CHUNK_BYTES: usize = 1 << 30;

const START_OF_IMAGE: &[u8] = b"\xff\xd8";
const END_OF_IMAGE: &[u8] = b"\xff\xd9";

/// The samples of the first `rows` rows of a JPEG chunk. YCbCr becomes RGB, as in GDAL.
pub(super) fn jpeg(page: &TiffPage, chunk: Range<usize>, rows: usize) -> Result<Vec<u8>> {
    check_stored(&chunk)?;
    // The tables are a JPEG without pixels. Joined end to start, the two make a whole one.
    let tables = page.directory.bytes(JPEG_TABLES, MAX_TABLE_BYTES)?;
    let tables_end = memchr::memmem::rfind(&tables, END_OF_IMAGE);
    let mut stream = tables_end.map_or(START_OF_IMAGE, |end| &tables[..end]).to_vec();
    let stored = page.directory.file.input.bytes(chunk);
    let rest = stored.strip_prefix(START_OF_IMAGE);
    stream.extend_from_slice(rest.ok_or_else(|| Error::malformed("not the start of a JPEG"))?);

    // The page's tags say what the components are, whatever the chunk's own markers suggest.
    let components = if page.is_ycbcr { Components::GreyOrRgb } else { Components::AsStored };
    let jpeg = Jpeg::open(reader_of(stream), components)?;
    check_shape(page, rows, [jpeg.rows, jpeg.cols])?;
    let (found, bands) = (jpeg.bands, page.pixel.bands / page.planes);
    if found != bands {
        return Err(Error::malformed(format!("the JPEG has {found} bands, not {bands}")));
    }
    let mut samples = Vec::with_capacity(check_whole(rows, jpeg.cols, bands)?);
    jpeg.read_rows(rows, &mut |row| {
        samples.extend_from_slice(row);
        Ok(())
    })?;
    Ok(samples)
}

/// The samples of a WebP chunk of `rows` rows or more.
pub(super) fn webp(page: &TiffPage, chunk: Range<usize>, rows: usize) -> Result<Vec<u8>> {
    check_stored(&chunk)?;
    let mut webp = Webp::open(reader_of(page.directory.file.input.bytes(chunk).into_owned()))?;
    check_shape(page, rows, [webp.rows, webp.cols])?;
    let found = webp.bands;
    let pixels = webp.next_frame()?;
    // The encoder leaves out the alpha of a chunk that is opaque throughout.
    Ok(match (found, page.pixel.bands) {
        (3, 4) => pixels.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, u8::MAX]).collect(),
        (4, 3) => pixels.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect(),
        _ => pixels,
    })
}

/// Whether the page's chunks lose detail. A WebP page is judged by the first that it has.
pub(super) fn is_lossy(page: &TiffPage) -> bool {
    if page.compression != Compression::Webp {
        return page.compression == Compression::Jpeg;
    }
    let first = (0..page.chunk_count).find_map(|index| page.chunk(index, 1).ok().flatten());
    first.filter(|chunk| check_stored(chunk).is_ok()).is_some_and(|chunk| {
        let stored = reader_of(page.directory.file.input.bytes(chunk).into_owned());
        Webp::open(stored).is_ok_and(|webp| webp.is_lossy)
    })
}

/// The type of reader that files have too, so that each decoder is compiled once.
fn reader_of(bytes: Vec<u8>) -> Reader {
    Input::from_bytes("", bytes).reader()
}

fn check_stored(chunk: &Range<usize>) -> Result<()> {
    if chunk.len() > MAX_CHUNK_BYTES {
        return Err(Error::limit("the compressed data is past the limit of 1 GiB"));
    }
    Ok(())
}

/// The last strip may be stored at full height.
fn check_shape(page: &TiffPage, rows: usize, [height, width]: [usize; 2]) -> Result<()> {
    let cols = page.chunk_cols;
    if height < rows || width != cols {
        return Err(Error::malformed(format!(
            "the picture has {height}x{width} pixels, not {rows}x{cols}"
        )));
    }
    Ok(())
}
