//! Maps of the Moving AI pathfinding benchmarks: a few header lines, then a character a cell.

use gridmill_core::grid::samples::{Classifier, Pixel, SampleType};
use gridmill_core::grid::{CellTest, Number};
use gridmill_geo::Georef;

use crate::bytes::Input;
use crate::format::About;
use crate::grids::canvas::check_decoded;
use crate::grids::codec::Codec;
use crate::grids::decoders::of_bits;
use crate::grids::encoder::{Sink, Writer};
use crate::grids::image::{Image, Images, Meaning, Slices};
use crate::grids::layout::FileLayout;
use crate::grids::lines::{at_line, lines, new_row, pack_lines, quoted};
use crate::grids::raster::Raster;
use crate::text::with_str;
use crate::{Error, Result};

const PASSABLE: [u8; 3] = *b".GS";

pub(in crate::grids) const CODEC: Codec = Codec {
    vet: |start| header(start).map(drop),
    write: Some(Writer::of_one("map", || Box::new(write))),
    ..Codec::new(
        About { shared_extensions: &["map"], ..About::new("movingai", &[]) },
        recognises,
        open,
    )
};

fn recognises(head: &[u8]) -> bool {
    let start = head.trim_ascii_start();
    if !start.first().is_some_and(|first| b"thw".contains(&first.to_ascii_lowercase())) {
        return false;
    }
    let keys = lines(start).filter_map(|(_, line)| words(line).next()).take(4);
    let has = |name: &[u8]| keys.clone().any(|key| key.eq_ignore_ascii_case(name));
    // The line with the type is missing from some published maps.
    has(b"height") && (has(b"type") || (has(b"width") && has(b"map")))
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// The rows, the columns and where the cells start.
fn header(input: &Input) -> Result<(usize, usize, usize)> {
    let head = input.head();
    let (mut height, mut width) = (None, None);
    for (offset, line) in lines(&head) {
        let mut words = words(line);
        let Some(key) = words.next() else { continue };
        let number = words.next().and_then(|word| with_str(word, |word| word.parse().ok()));
        match (&key.to_ascii_lowercase()[..], number, height.zip(width)) {
            (b"type", ..) => {}
            (b"height", Some(1..), _) => height = number,
            (b"width", Some(1..), _) => width = number,
            (b"map", _, Some((height, width))) => {
                let (rows, cols) = check_decoded(height, width)?;
                return Ok((rows, cols, offset + line.len()));
            }
            _ => {
                let wrong = format!(
                    "the format movingai needs height, width and map, not {}",
                    quoted(line)
                );
                return Err(at_line(Error::malformed(wrong), input, offset));
            }
        }
    }
    Err(at_line(Error::malformed("the format movingai needs a line 'map'"), input, head.len()))
}

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    let (rows, cols, start) = header(input)?;
    let passable = CellTest::OneOf(PASSABLE.map(|cell| Number::Integer(cell.into())).into());
    let classifier = Classifier::new(&Pixel::new(SampleType::BYTE, 1), &passable.into())?;
    let decoder = of_bits(move |Image { input, .. }| {
        let (canvas, found) =
            pack_lines(input, start..input.len(), cols.div_ceil(8), |line, packed| {
                match line.trim_ascii() {
                    [] => {}
                    cells if cells.len() == cols => classifier.pack(cells, new_row(packed, cols)),
                    cells => {
                        let found = cells.len();
                        return Err(Error::malformed(format!(
                            "{found} cells, but the width is {cols}"
                        )));
                    }
                }
                Ok(())
            })?;
        if found != rows {
            let wrong = Error::malformed(format!("{found} rows, but the height is {rows}"));
            return Err(at_line(wrong, input, input.len() - 1));
        }
        canvas.into_grid(input, rows, cols).map(Slices::One)
    });
    let image = Image {
        depth: 1,
        sample: "character".into(),
        meaning: Some(Meaning { words: "passable (. G S)".into(), sets_shade: None }),
        ..Image::new(input, "movingai", [rows, cols], Pixel::new(SampleType::BYTE, 1), decoder)
    };
    Ok(image.alone())
}

/// Writes part of such a map, with one character for all that is passable and one for the rest.
fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    let (rows, cols) = raster.shape();
    write!(sink.out, "type octile\nheight {rows}\nwidth {cols}\nmap\n")?;
    for row in 0..rows {
        let cells = raster.stored(row..row + 1, 0..cols)?.into_iter();
        let line: Vec<_> = cells.map(|cell| b"@."[usize::from(cell)]).chain(*b"\n").collect();
        sink.out.write_all(&line)?;
    }
    Ok(())
}
