//! Netpbm: PBM, PGM, PPM, PAM and PFM, any number of images to a file.

mod header;
mod plain;

use std::io::BufRead;
use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType, Samples};
use gridmill_core::grid::{CellTest, Packed};

use crate::bytes::{Input, Reader};
use crate::format::About;
use crate::grids::bits::BitRule;
use crate::grids::item::until_error;
use crate::grids::reading::{Reading, Tones};
use crate::grids::stored::RowStore;
use crate::grids::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid};
use crate::{Error, Result};
use header::{Header, is_blank, skip_blanks};

pub(super) static FORMAT: GridFormat = GridFormat {
    about: About::new("netpbm", &["pbm", "pgm", "ppm", "pnm", "pam", "pfm"]),
    recognises,
    read,
    vet: |start| Header::read(&mut start.reader()).map(drop),
};

fn recognises(head: &[u8]) -> bool {
    let [b'P', b'1'..=b'7' | b'f' | b'F', rest @ ..] = head.trim_ascii_start() else {
        return false;
    };
    // A table whose columns are named P1, P2 and so on is no image.
    rest.first().is_none_or(|&byte| is_blank(byte) || byte == b'#')
        && !rest.trim_ascii_start().starts_with(b"P")
}

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let items = images(input, Reading::of(options));
    if let Some(hint) = super::ros::hint_for_image(input, &options.cells) {
        let mut items = items;
        let first = items.next().map(|first| first.warning(hint));
        return Ok(Box::new(first.into_iter().chain(items)));
    }
    Ok(items)
}

pub(super) fn images(input: &Input, reading: Reading) -> GridItems {
    let input = input.clone();
    let mut reader = input.reader();
    let mut previous: Option<Header> = None;
    until_error(move || {
        match (skip_blanks(&mut reader)?, previous) {
            (Some(b'P'), _) => {}
            (_, None) => return Err(FORMAT.mismatch()),
            (None, _) => return Ok(None),
            // Any text may follow a plain image, but more digits mean that its size is wrong.
            (Some(byte), Some(image)) if image.is_plain() && !byte.is_ascii_digit() => {
                return Ok(None);
            }
            _ => {
                let wrong = "data goes on after the image that the header declares";
                return Err(Error::malformed(wrong).at_byte(reader.position()));
            }
        }
        let header = Header::read(&mut reader)?;
        let mut item = image(&input, &mut reader, header, &reading)?;
        if previous.replace(header).is_some() {
            // What is wrong with the rule has been said of the first image.
            item.warnings.clear();
        }
        Ok(Some(PendingGrid::ready(item)))
    })
}

/// Reads the raster at the reader's position, or steps over it if it can be solved in place.
fn image(
    input: &Input,
    reader: &mut Reader,
    header: Header,
    reading: &Reading,
) -> Result<GridItem> {
    let Header { kind, rows, cols, bands, mut body, .. } = header;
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
        body += 1;
    }
    let is_float = matches!(kind, b'f' | b'F');
    let sample = SampleType {
        kind: if is_float { SampleKind::Float } else { SampleKind::Unsigned },
        bytes: header.sample_bytes(),
        big_endian: header.big_endian,
    };
    let mut pixel = Pixel::new(sample, bands);
    pixel.alpha.extend(header.alpha.then_some(bands - 1));
    let is_bits = matches!(kind, b'1' | b'4');
    let tones = match kind {
        _ if is_bits => Tones::UpToBlack(1),
        _ if is_float => Tones::Unknown,
        _ => Tones::UpToWhite(header.maxval.into()),
    };
    let grid = if is_bits {
        let rule = match reading.cell_rule() {
            Some(rule) if !matches!(rule.test, CellTest::Colours(_)) => BitRule::new(rule)?,
            _ => {
                let classifier = reading.classifier(&pixel, &tones)?;
                BitRule { zero: classifier.sets(0), one: classifier.sets(1) }
            }
        };
        let stored = match kind {
            b'1' => plain::bits(input, reader, &header)?,
            _ => Packed::grid(input.storage(), body, rows, cols),
        };
        rule.view(stored, reading.keeps_labels())
    } else {
        let classifier = reading.classifier(&pixel, &tones)?;
        if header.is_plain() {
            plain::numbers(input, reader, &header, sample, &RowStore::new(classifier))?
        } else {
            let mut samples =
                Samples::row_major(input.storage(), Arc::new(classifier), body, [rows, cols]);
            if is_float {
                // PFM stores its bottom row first.
                samples.offset += (rows - 1) * samples.strides[0] as usize;
                samples.strides[0] *= -1;
            }
            samples.grid()
        }
    };
    if !header.is_plain() {
        reader.consume(needed);
    }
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
    let sample = if is_bits { "bit" } else { sample.name() };
    let item = reading.item(grid, format, sample, &pixel, Some(header.maxval.into()));
    Ok(GridItem { colours: reading.colours(&pixel, &tones), ..item })
}
