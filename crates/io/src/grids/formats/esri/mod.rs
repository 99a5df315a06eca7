//! ESRI ASCII grids: a header, then numbers from the top row down. Line breaks mean nothing.

mod header;

use std::ops::Range;

use gridmill_core::grid::samples::{Classifier, Pixel, SampleKind, SampleType};
use gridmill_core::grid::{CellRule, Grid, Number};
use rayon::prelude::*;

use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::grids::canvas::{Canvas, check_row};
use crate::grids::lines::{at_line, quoted};
use crate::grids::reading::Reading;
use crate::grids::sides::{self, Placement, Precedence, Sides};
use crate::grids::stored::{RowStore, text_label};
use crate::grids::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid};
use crate::support::fuzzable;
use crate::{Error, Result};
use header::EsriHeader;

/// Bytes of text that one task parses.
const BLOCK_BYTES: usize = fuzzable::piece(1 << 20);
/// How far past its end a block is followed to finish a number. No longer one can be parsed.
const OVERHANG_BYTES: usize = 1024;

pub(super) static FORMAT: GridFormat = GridFormat {
    about: About {
        shared_extensions: &["asc"],
        side_files: SideFiles::Beside(sides::of_esri_grid),
        ..About::new("asc", &[])
    },
    recognises: header::recognises,
    read,
    vet: |start| EsriHeader::read(start).map(drop),
};

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let header = EsriHeader::read(input)?;
    let EsriHeader { rows, cols, body, .. } = header;
    check_row(cols as u64)?;
    if 2 * rows * cols > input.len() - body {
        let len = input.len();
        let wrong = format!("the file is cut short: {len} bytes cannot hold {rows}x{cols} values");
        return Err(at_line(Error::malformed(wrong), input, len - 1));
    }
    let (input, options) = (input.clone(), options.clone());
    Ok(PendingGrid::new((rows * cols) as u64, move || load(&input, &header, &options)).alone())
}

fn load(input: &Input, header: &EsriHeader, options: &GridOptions) -> Result<GridItem> {
    let rule = &options.cells;
    let pixel = |kind, bytes| Pixel {
        nodata: vec![header.nodata],
        ..Pixel::new(SampleType::native(kind, bytes), 1)
    };
    let floats = pixel(SampleKind::Float, 4);
    let has_whole_nodata = header.nodata.is_none_or(|nodata| nodata.whole().is_some());
    let parser = ValueParser {
        whole: has_whole_nodata
            .then(|| Classifier::new(&pixel(SampleKind::Signed, 8), rule))
            .transpose()?,
        float: Classifier::new(&floats, rule)?,
        keeps_labels: options.keeps_labels,
    };
    let grid = parser.pack(input, header)?;
    let words = Reading::Stored(rule.clone()).describe(&floats);
    let mut item = GridItem::new(grid, "asc", "number", words);
    let sides = Sides::open(input, Precedence::HeaderAndPrj)?;
    sides.finish(
        &mut item,
        Placement { transform: header.transform, ..Placement::default() },
        rule,
    )?;
    Ok(item)
}

/// 0x1a is the end-of-file mark of DOS.
fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | b';' | 0x1a)
}

/// The words that start within `block`, each with its offset in the file.
fn for_each_word(input: &Input, block: Range<usize>, mut visit: impl FnMut(usize, &[u8]) -> bool) {
    // The byte before the block tells whether it opens inside a word. The header precedes all.
    let base = block.start - 1;
    let text = input.bytes(base..block.end + OVERHANG_BYTES);
    let word_end = |from: usize| {
        text[from..].iter().position(|&byte| is_gap(byte)).map_or(text.len(), |len| from + len)
    };
    let mut at = word_end(0);
    while base + at < block.end {
        if is_gap(text[at]) {
            at += 1;
            continue;
        }
        let end = word_end(at);
        if !visit(base + at, &text[at..end]) {
            return;
        }
        at = end;
    }
}

/// As in GDAL, a whole number is exact and any other is a `float32`.
struct ValueParser {
    /// `None` when nodata has a fraction, which makes every value a float.
    whole: Option<Classifier>,
    float: Classifier,
    keeps_labels: bool,
}

impl ValueParser {
    /// Appends a byte that is 1 for a set cell, or else the cell's label.
    #[inline]
    fn add(&self, word: &[u8], cells: &mut Vec<u8>) -> Result<()> {
        let number = short_decimal(word).or_else(|| header::number(word));
        let number =
            number.ok_or_else(|| Error::malformed(format!("{} is not a number", quoted(word))))?;
        let is_set = match (number, &self.whole) {
            (Number::Integer(value), Some(whole)) if i64::try_from(value).is_ok() => {
                whole.sets(value as u64)
            }
            _ => self.float.sets((number.to_f64() as f32).to_bits().into()),
        };
        if self.keeps_labels {
            cells.extend(text_label(number, is_set)?);
        } else {
            cells.push(is_set.into());
        }
        Ok(())
    }

    /// The cells of the block, and the offset of a word that makes none.
    fn parse(&self, input: &Input, block: Range<usize>) -> (Vec<u8>, Option<(Error, usize)>) {
        let mut cells = Vec::with_capacity(block.len() / 2 + 1);
        let mut fault = None;
        for_each_word(input, block, |offset, word| {
            if let Err(error) = self.add(word, &mut cells) {
                fault = Some((error, offset));
            }
            fault.is_none()
        });
        (cells, fault)
    }

    fn pack(&self, input: &Input, header: &EsriHeader) -> Result<Grid<'static>> {
        let EsriHeader { rows, cols, body, .. } = *header;
        let store = if self.keeps_labels {
            RowStore::of_text_labels()?
        } else {
            RowStore::new(Classifier::new(&Pixel::new(SampleType::BYTE, 1), &CellRule::default())?)
        };
        let row_bytes = cols * store.pixel_bytes();
        let canvas = Canvas::default();
        let mut writer = canvas.rows_from(0);
        let mut pending = Vec::new();
        let mut found = 0;
        let wave_bytes = 8 * rayon::current_num_threads() * BLOCK_BYTES;
        for wave in (body..input.len()).step_by(wave_bytes) {
            let end = input.len().min(wave + wave_bytes);
            let starts = (wave..end).into_par_iter().step_by(BLOCK_BYTES);
            let blocks = starts.map(|start| self.parse(input, start..end.min(start + BLOCK_BYTES)));
            let blocks: Vec<_> = blocks.collect();
            input.check()?;
            for (mut cells, fault) in blocks {
                if let Some((error, offset)) = fault {
                    return Err(at_line(error, input, offset));
                }
                found += cells.len() / store.pixel_bytes();
                pending.append(&mut cells);
                for row in pending.chunks_exact(row_bytes) {
                    store.put(row, writer.next(store.bytes(cols))?);
                }
                pending.drain(..pending.len() / row_bytes * row_bytes);
            }
        }
        if found != rows * cols {
            let wrong = format!("{found} values follow a header of {rows} rows and {cols} columns");
            return Err(at_line(Error::malformed(wrong), input, input.len() - 1));
        }
        writer.flush()?;
        store.finish(canvas, input, [rows, cols])
    }
}

/// The usual numbers, such as `-9999` and `12.25`. Up to 15 digits and their power of ten are
/// exact as floats, so that their quotient is correctly rounded.
#[inline]
fn short_decimal(word: &[u8]) -> Option<Number> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    if digits.len() > 15 || !digits.first()?.is_ascii_digit() {
        return None;
    }
    let mut value = 0i64;
    let mut places = None;
    for (at, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = 10 * value + i64::from(byte - b'0'),
            b'.' if places.is_none() => places = Some(digits.len() - 1 - at),
            _ => return None,
        }
    }
    let value = if digits.len() < word.len() { -value } else { value };
    Some(places.map_or(value.into(), |places| (value as f64 / POWERS[places]).into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridmill_core::grid::{Bitmap, CellTest};
    use gridmill_core::support::random::Random;

    #[test]
    fn values_across_blocks_are_those_of_the_standard_parser() {
        let mut random = Random::new(3);
        let (rows, cols) = (700, 601);
        let mut text = format!("ncols {cols}\nnrows {rows}\nNODATA_value 7");
        let mut expected = Vec::new();
        for _ in 0..rows * cols {
            let value = random.below(2000) as f64 / 100.0 - 5.0;
            let word = format!("{value:.0$}", random.below(4));
            let value: f32 = word.parse().unwrap();
            expected.push(value >= 2.3 && value != 7.0);
            text += [" ", "\r\n", "\t "][random.below(3)];
            text += &word;
        }
        assert!(text.len() > 2 * BLOCK_BYTES);
        let input = Input::from_bytes("a.asc", text.into_bytes());
        let options =
            GridOptions { cells: CellTest::AtLeast(2.3.into()).into(), ..Default::default() };
        let item = load(&input, &EsriHeader::read(&input).unwrap(), &options).unwrap();
        let expected = Bitmap::from_fn(rows, cols, |row, col| expected[row * cols + col]);
        assert!(Bitmap::from(&item.grid) == expected);
    }
}
