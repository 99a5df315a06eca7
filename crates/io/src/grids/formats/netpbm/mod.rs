//! Netpbm: PBM, PGM, PPM, PAM and PFM, any number of images to a file.

mod header;
mod plain;
mod write;

use std::io::{BufRead, Seek, SeekFrom};
use std::sync::Arc;

use gridmill_core::grid::Packed;
use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};

use crate::bytes::{Input, Reader};
use crate::format::About;
use crate::grids::codec::Codec;
use crate::grids::decoders::{Strided, by_rows, of_bits};
use crate::grids::image::{Decoder, Image, Images, Slices};
use crate::grids::item::until_error;
use crate::grids::layout::FileLayout;
use crate::grids::tones::Tones;
use crate::{Error, Result};
use header::{Header, is_blank, skip_blanks};

pub(in crate::grids) const CODEC: Codec = Codec {
    vet: |start| Header::read(&mut start.reader()).map(drop),
    write: Some(write::WRITER),
    ..Codec::new(
        About::new("netpbm", &["pbm", "pgm", "ppm", "pnm", "pam", "pfm"]),
        recognises,
        open,
    )
};

/// Images with the same header make a stack, of at most so many that the first need not wait.
const MOST_SLICES: usize = 4096;

fn recognises(head: &[u8]) -> bool {
    let [b'P', b'1'..=b'7' | b'f' | b'F', rest @ ..] = head.trim_ascii_start() else {
        return false;
    };
    // A table whose columns are named P1, P2 and so on is no image.
    rest.first().is_none_or(|&byte| is_blank(byte) || byte == b'#')
        && !rest.trim_ascii_start().starts_with(b"P")
}

fn open(input: &Input, layout: &FileLayout) -> Result<Images> {
    let allows_mixed_sizes = layout.allows_mixed_sizes;
    let (input, mut reader, mut is_first) = (input.clone(), input.reader(), true);
    Ok(until_error(move || match (skip_blanks(&mut reader)?, std::mem::take(&mut is_first)) {
        (Some(b'P'), _) => next_image(&input, &mut reader, allows_mixed_sizes).map(Some),
        (_, true) => Err(CODEC.mismatch()),
        (None, _) => Ok(None),
        _ => Err(header::goes_on(reader.position())),
    }))
}

/// Reads the header at the reader's position, and checks that the file holds its raster.
fn next_header(input: &Input, reader: &mut Reader) -> Result<Header> {
    let mut header = Header::read(reader)?;
    let Header { rows, cols, body, .. } = header;
    let (needed, left) = (header.body_bytes(), input.len() - body);
    if needed > left {
        return Err(Error::malformed(format!(
            "the file is cut short: {rows}x{cols} pixels need {needed} bytes, and {left} follow \
             the header"
        ))
        .at_byte(input.len()));
    }
    // A header written in text mode ends in CR LF where the format has room for one byte.
    if header.crlf && left > needed && *input.bytes(body - 1..body + 1) == *b"\r\n" {
        reader.consume(1);
        header.body += 1;
    }
    Ok(header)
}

/// The image or stack at the reader's position. The reader steps over it.
fn next_image(input: &Input, reader: &mut Reader, allows_mixed_sizes: bool) -> Result<Image> {
    let start = reader.position();
    let header = next_header(input, reader)?;
    let (Header { kind, rows, cols, bands, .. }, needed) = (header, header.body_bytes());
    let (mut slices, step) = (1, header.body - start + needed);
    if header.is_plain() {
        skip_to_next_image(input, reader)?;
    } else {
        reader.consume(needed);
        while slices < MOST_SLICES
            && reader.position() + step <= input.len()
            && reader.fill_buf()?.starts_with(&input.bytes(start..header.body))
        {
            reader.consume(step);
            slices += 1;
        }
    }
    let (is_bits, is_float) = (matches!(kind, b'1' | b'4'), matches!(kind, b'f' | b'F'));
    let sample = SampleType {
        kind: if is_float { SampleKind::Float } else { SampleKind::Unsigned },
        bytes: header.sample_bytes(),
        big_endian: header.big_endian,
    };
    let mut pixel = Pixel::new(sample, bands);
    pixel.alpha.extend(header.alpha.then_some(bands - 1));
    let format = match kind {
        b'1' => "pbm (P1)",
        b'2' => "pgm (P2)",
        b'3' => "ppm (P3)",
        b'4' => "pbm (P4)",
        b'5' => "pgm (P5)",
        b'6' => "ppm (P6)",
        b'7' => "pam (P7)",
        _ => "pfm",
    };
    let decoder = if allows_mixed_sizes && kind == b'4' && slices == 1 {
        let headers = with_following_bitmaps(header, input, reader)?;
        slices = headers.len();
        of_mixed_bitmaps(headers)
    } else {
        decoder(input, header, &pixel, step)
    };
    let mut image = Image { slices, ..Image::new(input, format, [rows, cols], pixel, decoder) };
    if is_bits {
        (image.tones, image.depth, image.sample) = (Tones::UpToBlack(1), 1, "bit".into());
    } else if !is_float {
        image.tones = Tones::UpToWhite(header.maxval.into());
    }
    Ok(image)
}

/// `first`, and the headers of the sound binary PBMs that follow it, which the reader steps over.
fn with_following_bitmaps(
    first: Header,
    input: &Input,
    reader: &mut Reader,
) -> Result<Arc<[Header]>> {
    let mut headers = vec![first];
    while headers.len() < MOST_SLICES && reader.fill_buf()?.starts_with(b"P4") {
        let start = reader.position();
        let Ok(header) = next_header(input, reader) else {
            // The next image reports the fault, after these have had their rows.
            reader.seek(SeekFrom::Start(start as u64))?;
            break;
        };
        reader.consume(header.body_bytes());
        headers.push(header);
    }
    Ok(headers.into())
}

fn of_mixed_bitmaps(headers: Arc<[Header]>) -> Arc<dyn Decoder> {
    of_bits(move |image| {
        let (storage, headers) = (image.input.storage(), Arc::clone(&headers));
        Ok(Slices::new(image.slices, move |slice| {
            let Header { rows, cols, body, .. } = headers[slice];
            Packed::grid(storage.clone(), body, rows, cols)
        }))
    })
}

/// `step` is the bytes from one slice to the next.
fn decoder(input: &Input, header: Header, pixel: &Pixel, step: usize) -> Arc<dyn Decoder> {
    let Header { kind, rows, cols, body, .. } = header;
    match kind {
        b'1' => of_bits(move |image| plain::bits(&image.input, &header).map(Slices::One)),
        b'2' | b'3' => by_rows(move |image, store| plain::numbers(image, &header, store)),
        b'4' => of_bits(move |image| {
            let storage = image.input.storage();
            let slice = move |slice| Packed::grid(storage.clone(), body + slice * step, rows, cols);
            Ok(Slices::new(image.slices, slice))
        }),
        _ => {
            let mut pixels = Strided::dense(input.storage(), body, [rows, cols], pixel);
            pixels.strides[0] = step as isize;
            if pixel.sample.kind == SampleKind::Float {
                // PFM stores its bottom row first.
                pixels.offset += (rows - 1) * pixels.strides[1] as usize;
                pixels.strides[1] *= -1;
            }
            Arc::new(pixels)
        }
    }
}

/// Moves past a raster of text, and any remarks after it, to the next header or the end.
fn skip_to_next_image(input: &Input, reader: &mut Reader) -> Result<()> {
    loop {
        let window = reader.fill_buf()?;
        let Some(at) = memchr::memchr2(b'P', b'#', window) else {
            match window.len() {
                0 => return Ok(()),
                len => reader.consume(len),
            }
            continue;
        };
        let is_comment = window[at] == b'#';
        reader.consume(at);
        if is_comment {
            skip_blanks(reader)?;
        } else if recognises(&input.bytes(reader.position()..reader.position() + 3)) {
            return Ok(());
        } else {
            reader.consume(1);
        }
    }
}
