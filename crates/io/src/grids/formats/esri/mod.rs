//! ESRI ASCII grids: a header, then numbers from the top row down. Line breaks mean nothing.

mod header;

use std::ops::Range;
use std::sync::Arc;

use gridmill_core::grid::samples::{Classifier, Pixel, SampleKind, SampleType};
use gridmill_core::grid::{CellRule, Number};
use gridmill_geo::Georef;
use rayon::prelude::*;

use crate::bytes::Input;
use crate::format::About;
use crate::grids::canvas::{Canvas, check_row};
use crate::grids::codec::Codec;
use crate::grids::decoders::Strided;
use crate::grids::encoder::{Sink, Spelling, Writer};
use crate::grids::image::{CellRequest, Decoder, Image, Images, Pixels, SampleOrigin, Slices};
use crate::grids::layout::FileLayout;
use crate::grids::lines::{at_line, quoted};
use crate::grids::raster::Raster;
use crate::grids::row_store::RowStore;
use crate::grids::text_values::{NUMBER, TextValues, VALUE_BYTES, label_store};
use crate::support::fuzzable;
use crate::{Error, Result};
use header::EsriHeader;

/// Bytes of text that one task parses.
const BLOCK_BYTES: usize = fuzzable::piece(1 << 20);
/// How far past its end a block is followed to finish a number. No longer one can be parsed.
const OVERHANG_BYTES: usize = 1024;

pub(in crate::grids) const CODEC: Codec = Codec {
    vet: |start| EsriHeader::read(start).map(drop),
    write: Some(Writer::of_one("asc", || Box::new(write))),
    ..Codec::new(
        About { shared_extensions: &["asc"], ..About::new("asc", &[]) },
        header::recognises,
        open,
    )
};

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    let header = EsriHeader::read(input)?;
    let EsriHeader { rows, cols, body, .. } = header;
    check_row(cols as u64)?;
    if 2 * rows * cols > input.len() - body {
        let len = input.len();
        let wrong = format!("the file is cut short: {len} bytes cannot hold {rows}x{cols} values");
        return Err(at_line(Error::malformed(wrong), input, len - 1));
    }
    let (pixel, transform) =
        (Pixel { nodata: vec![header.nodata], ..Pixel::new(NUMBER, 1) }, header.transform);
    let mut image = Image::new(input, "asc", [rows, cols], pixel, Arc::new(header));
    (image.sample, image.origin) = ("number".into(), SampleOrigin::Text);
    image.placement.transform = transform;
    Ok(image.alone())
}

impl Decoder for EsriHeader {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let values = request.classifier.labeller().map(|_| TextValues::Labels);
        let store = match values {
            Some(_) => label_store()?,
            None => RowStore::new(Classifier::new(
                &Pixel::new(SampleType::BYTE, 1),
                &CellRule::default(),
            )?),
        };
        let parser = ValueParser::new(request.pixel, request.rule, values)?;
        let canvas = parser.store(&image.input, self, &store)?;
        store.finish(canvas, image)
    }

    fn pixels(&self, image: &Image) -> Result<Arc<dyn Pixels>> {
        let parser =
            ValueParser::new(&image.pixel, &CellRule::default(), Some(TextValues::Numbers))?;
        let canvas = parser.store(&image.input, self, &RowStore::of_pixels(VALUE_BYTES))?;
        Ok(Arc::new(Strided::of_canvas(canvas, image)?))
    }
}

/// Writes part of such a grid, which is upright like the whole.
fn write(raster: Raster, georef: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    let ((rows, cols), pixel) = (raster.shape(), raster.pixel());
    write!(sink.out, "ncols {cols}\nnrows {rows}\n")?;
    if let Some(georef) = georef {
        let ([x, y], [_, width, _, _, _, down]) = (georef.corner(rows, 0), georef.transform());
        write!(sink.out, "xllcorner {x}\nyllcorner {y}\n")?;
        if width == -down {
            writeln!(sink.out, "cellsize {width}")?;
        } else {
            write!(sink.out, "dx {width}\ndy {}\n", -down)?;
        }
    }
    if let Some(nodata) = pixel.nodata_of(0) {
        writeln!(sink.out, "NODATA_value {nodata}")?;
    }
    sink.write_rows(raster, Spelling::Numbers(pixel.sample, b' '))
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
    values: Option<TextValues>,
}

impl ValueParser {
    fn new(pixel: &Pixel, rule: &CellRule, values: Option<TextValues>) -> Result<Self> {
        let of_type = |kind, bytes| {
            Classifier::new(
                &Pixel { sample: SampleType::native(kind, bytes), ..pixel.clone() },
                rule,
            )
        };
        let has_whole_nodata = pixel.nodata_of(0).is_none_or(|nodata| nodata.whole().is_some());
        let whole = has_whole_nodata.then(|| of_type(SampleKind::Signed, 8)).transpose()?;
        Ok(Self { whole, float: of_type(SampleKind::Float, 4)?, values })
    }

    /// Appends a byte that is 1 for a set cell, or else the value that is wanted.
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
        match (self.values, number) {
            (None, _) => cells.push(is_set.into()),
            (Some(values @ TextValues::Numbers), Number::Float(value)) => {
                cells.extend(values.encode(f64::from(value as f32).into(), is_set)?);
            }
            (Some(values), _) => cells.extend(values.encode(number, is_set)?),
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

    fn store(&self, input: &Input, header: &EsriHeader, store: &RowStore) -> Result<Canvas> {
        let EsriHeader { rows, cols, body, .. } = *header;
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
                    store.append(row, &mut writer)?;
                }
                pending.drain(..pending.len() / row_bytes * row_bytes);
            }
        }
        if found != rows * cols {
            let wrong = format!("{found} values follow a header of {rows} rows and {cols} columns");
            return Err(at_line(Error::malformed(wrong), input, input.len() - 1));
        }
        writer.flush()?;
        Ok(canvas)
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
    use crate::grids::runs::testing::cells_of;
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
        let image = open(&input, &Default::default()).unwrap().next().unwrap().unwrap();
        let grid = cells_of(&image, &CellTest::AtLeast(2.3.into()).into(), false, None).unwrap();
        let expected = Bitmap::from_fn(rows, cols, |row, col| expected[row * cols + col]);
        assert!(Bitmap::from(&grid) == expected);
    }
}
