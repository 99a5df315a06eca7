//! NRRD: a header of text, and cells that follow it or lie in another file.

mod header;

use std::io::{BufRead, Read};
use std::path::PathBuf;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use gridmill_core::grid::samples::{Pixel, SampleType};

use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::grids::axes::{Stacking, checked_shape};
use crate::grids::codec::{Codec, compressed};
use crate::grids::decoders::Strided;
use crate::grids::image::{Image, Images, PatchForm};
use crate::grids::layout::FileLayout;
use crate::support::escape::path_label;
use crate::text::{excerpt, with_str};
use crate::{Error, Result};
use header::{Axis, Header, MAGIC, MAX_HEADER_BYTES};

/// Cells as text are for small examples, and are parsed in memory.
const MAX_TEXT_BYTES: usize = 256 << 20;

pub(in crate::grids) const CODEC: Codec = Codec::new(
    About {
        side_files: SideFiles::ReferredTo(|input| {
            header_of(input).ok().and_then(|header| data_file(input, &header)).into_iter().collect()
        }),
        ..compressed("nrrd", &["nrrd", "nhdr"])
    },
    |head| head.starts_with(MAGIC),
    open,
);

fn header_of(input: &Input) -> Result<Header> {
    Header::parse(&input.bytes(0..MAX_HEADER_BYTES))
}

fn data_file(input: &Input, header: &Header) -> Option<PathBuf> {
    Some(input.name().with_file_name("").join(header.get("data file")?))
}

/// The file that holds the encoded cells, and where they start after any lines to skip.
fn encoded(input: &Input, header: &Header) -> Result<(Input, usize)> {
    let (file, mut start) = match data_file(input, header) {
        None => (input.clone(), header.len),
        Some(path) => {
            let missing = || match header.get("data file") {
                Some(name) if name.starts_with("LIST") || name.contains('%') => {
                    Error::unsupported("NRRD cells in several files are not supported")
                }
                _ => Error::malformed(format!("there is no data file {}", path_label(&path))),
            };
            (input.open_side_as_stored(&path).ok_or_else(missing)??, 0)
        }
    };
    let mut reader = file.reader();
    reader.consume(start);
    for _ in 0..header.numbers::<u32>("line skip")?.first().copied().unwrap_or(0) {
        match reader.skip_until(b'\n')? {
            0 => break,
            len => start += len,
        }
    }
    Ok((file, start))
}

fn parsed(text: &[u8], sample: SampleType) -> Result<Vec<u8>> {
    let mut cells = Vec::new();
    for word in text
        .split(|byte| byte.is_ascii_whitespace() || *byte == b',')
        .filter(|word| !word.is_empty())
    {
        let bits = with_str(word, |word| sample.encode(word.parse().ok()?));
        let bits = bits.ok_or_else(|| {
            Error::malformed(format!("{} is no {}", excerpt(word), sample.name()))
        })?;
        cells.extend_from_slice(&bits.to_le_bytes()[..sample.bytes]);
    }
    Ok(cells)
}

/// The type of a sample, the file that holds the `count` samples raw, and where they start.
fn raw(input: &Input, header: &Header, count: usize) -> Result<(SampleType, Input, usize)> {
    let encoding = header.needed("encoding")?.to_lowercase();
    let is_text = matches!(&*encoding, "txt" | "text" | "ascii");
    let (sample, (file, start)) = (header.sample(is_text)?, encoded(input, header)?);
    let skipped = header.numbers::<i64>("byte skip")?.first().copied().unwrap_or(0);
    let (skipped, len) = (usize::try_from(skipped).ok(), count * sample.bytes);
    let (file, start) = match &*encoding {
        "raw" => (file, start),
        "gz" | "gzip" => {
            let mut reader = file.reader();
            reader.consume(start);
            // One byte more than is needed reads on to the checksum.
            let most =
                skipped.map_or(u64::MAX, |skipped| (skipped as u64).saturating_add(len as u64 + 1));
            let cells = file.with_stream(MultiGzDecoder::new(reader).take(most));
            file.verify()?;
            (cells.map_err(|error| error.at("gzip"))?, 0)
        }
        _ if is_text && file.len() > MAX_TEXT_BYTES => {
            let mib = MAX_TEXT_BYTES >> 20;
            return Err(Error::limit(format!("NRRD as text is past the limit of {mib} MiB")));
        }
        _ if is_text => {
            let cells = parsed(
                &file.bytes(start.saturating_add(skipped.unwrap_or(0))..file.len()),
                sample,
            )?;
            return Ok((sample, file.with_stream(&cells[..])?, 0));
        }
        _ => {
            return Err(Error::unsupported(format!(
                "the NRRD encoding {encoding:?} is not supported"
            )));
        }
    };
    // A skip of -1 says that the cells end the file.
    let start = skipped
        .map_or(file.len().saturating_sub(len).max(start), |skipped| start.saturating_add(skipped));
    Ok((sample, file, start))
}

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    let header = header_of(input)?;
    let (mut sizes, kinds) = (header.sizes()?, header.axes()?);
    sizes.reverse();
    let shape = checked_shape(&sizes)?;
    let (sample, file, offset) = raw(input, &header, shape.iter().product())?;

    // Each axis as its number in the header, its length and its stride, the slowest first.
    let stride = |at: usize| sample.bytes * shape[at + 1..].iter().product::<usize>();
    let axes = (0..shape.len()).map(|at| (shape.len() - 1 - at, shape[at], stride(at)));
    let of_kind =
        |kind: Axis| axes.clone().filter(|axis| kinds[axis.0] == kind).collect::<Vec<_>>();
    let (mut space, mut others) = (of_kind(Axis::Space), of_kind(Axis::Other));
    let (Some(cols), Some(rows), slices) = (space.pop(), space.pop(), space.pop()) else {
        return Err(Error::unsupported("the array has fewer than two axes in space"));
    };
    others.append(&mut space);
    let bands = of_kind(Axis::Colour).first().map_or(1, |axis| axis.1);
    if !matches!(bands, 1 | 3 | 4) {
        return Err(Error::malformed(format!("a colour cannot have {bands} samples")));
    }
    let place = header.place([slices, Some(rows), Some(cols)].map(|axis| Some(axis?.0)))?;
    let (depth, next_slice) = slices.map_or((1, 0), |axis| (axis.1, axis.2));

    let whole = [shape.iter().product::<usize>() / (bands * rows.1 * cols.1), rows.1, cols.1];
    let image =
        Strided::dense_image(&file, offset, &whole, Pixel::new(sample, bands), "nrrd".into())?;
    let opening = Arc::new(move |patch| header.of_window(patch, (sample, bands)).into_bytes());
    let (stacking, patch) = (
        Stacking::of_shape(&[depth, rows.1, cols.1], place),
        PatchForm { extension: "nrrd", opening },
    );
    let image = Image { slices: depth, stacking: Some(stacking), patch: Some(patch), ..image };
    let strides = [next_slice, rows.2, cols.2, sample.bytes].map(|stride| stride as isize);
    Ok(Box::new((0..whole[0] / depth).map(move |mut volume| {
        let mut offset = offset;
        for &(_, len, stride) in others.iter().rev() {
            offset += volume % len * stride;
            volume /= len;
        }
        let cells =
            Strided { storage: file.storage(), offset, strides, sample_bytes: sample.bytes, bands };
        Ok(Image { decoder: Arc::new(cells), ..image.clone() })
    })))
}
