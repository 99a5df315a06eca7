//! PNG of every depth and colour type, decoded row by row into runs.

mod chunks;
mod interlace;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::io::BufReader;

use gridmill_core::grid::samples::{Labeller, Pixel, SampleKind, SampleType};
use gridmill_core::grid::{CellRule, Grid, Number};

use crate::bytes::Input;
use crate::grids::reading::{Reading, Tones};
use crate::grids::runs::{Decompressor, Drafter, GridBuilder, Inflater, Unfilter};
use crate::grids::scanline::Scanline;
use crate::grids::{GridItem, GridItems, PendingGrid};
use crate::{Error, Result};
use chunks::{Chunks, Colour, Extras, Header};
use interlace::{Pass, weave_cells, weave_labels};

/// Up to this size, setting up an inflater's tables and buffers is a good part of the work, so a
/// thread keeps its last one.
const SMALL_FILE_BYTES: usize = 16 << 10;

thread_local!(static SPARE_INFLATER: Cell<Option<Inflater>> = const { Cell::new(None) });

/// The most that Deflate can expand a byte to.
const MAX_EXPANSION: u64 = 1032;

pub(super) fn vet(start: &Input) -> Result<()> {
    Chunks::open(start).map(drop)
}

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
    let (chunks, header) = Chunks::open(input)?;
    let Header { rows, cols, .. } = header;
    if (rows * header.row_bytes(cols)) as u64 > MAX_EXPANSION * input.len() as u64 {
        let len = input.len();
        let message =
            format!("the header declares {rows}x{cols} pixels, more than {len} bytes can hold");
        return Err(Error::malformed(message).at_byte(16));
    }
    let input = input.clone();
    let load = move || decode(&input, chunks, &header, &reading, reading.labels_by());
    Ok(PendingGrid::new((rows * cols) as u64, load).alone())
}

/// With `labels_by`, the grid keeps its labels, from the band that this rule chooses.
fn decode(
    input: &Input,
    mut chunks: Chunks,
    header: &Header,
    reading: &Reading,
    labels_by: Option<&CellRule>,
) -> Result<GridItem> {
    let extras = chunks.read_extras(header)?;
    let (pixel, tones) = describe(header, &extras);
    let labeller = labels_by.map(|rule| Labeller::new(&pixel, rule)).transpose()?;
    let classifier = reading.classifier(&pixel, &tones)?;
    let scanline = Scanline::new(classifier, &pixel, header.depth).labelled(labeller);

    let mut inflater = SPARE_INFLATER.take().unwrap_or_default();
    inflater.start(Box::new(BufReader::new(chunks)));
    let mut pixels = Pixels { input, header, scanline: &scanline, inflater };
    let grid = if header.is_interlaced { pixels.interlaced() } else { pixels.pass(Pass::WHOLE) }?;
    pixels.finish().map_err(|error| error.at("after the last row"))?;
    if input.len() <= SMALL_FILE_BYTES && grid.cols() <= SMALL_FILE_BYTES {
        // It must not keep the file open.
        pixels.inflater.start(Box::new(std::io::empty()));
        SPARE_INFLATER.set(Some(pixels.inflater));
    }

    let mut rule = reading.describe(&pixel);
    if !pixel.hidden.is_empty() {
        rule += ", unless transparent";
    }
    let sample = format!("{}-bit {}", header.depth, header.colour.name());
    let mut item = GridItem::new(grid, "png", sample, rule);
    item.bands = pixel.bands;
    item.colours = reading.colours(&pixel, &tones);
    if extras.is_animated {
        item.warnings.push("only the still image of an animated PNG is read".into());
    }
    Ok(item)
}

fn describe(header: &Header, extras: &Extras) -> (Pixel, Tones) {
    let bytes = header.depth.div_ceil(8);
    let sample = SampleType { kind: SampleKind::Unsigned, bytes, big_endian: true };
    let mut pixel = Pixel::new(sample, header.colour.bands());
    let full = (1 << header.depth) - 1;
    let key = extras.transparency.as_chunks().0.iter().take(pixel.bands);
    let key =
        key.map(|&value| Number::Integer((u64::from(u16::from_be_bytes(value)) & full).into()));
    match header.colour {
        Colour::Grey => pixel.hidden = key.collect(),
        Colour::Rgb => pixel.key = key.collect(),
        Colour::GreyAlpha | Colour::Rgba => pixel.alpha.push(pixel.bands - 1),
        Colour::Palette => {
            let clear = (0..256).zip(&extras.transparency).filter(|&(_, &alpha)| alpha == 0);
            pixel.hidden = clear.map(|(index, _)| Number::Integer(index)).collect();
            return (pixel, Tones::of_palette(&extras.palette));
        }
    }
    (pixel, Tones::UpToWhite(full))
}

/// The stream of filtered rows.
struct Pixels<'a> {
    input: &'a Input,
    header: &'a Header,
    scanline: &'a Scanline,
    inflater: Inflater,
}

impl Pixels<'_> {
    fn keeps_labels(&self) -> bool {
        self.scanline.labeller().is_some()
    }

    /// Decodes the next rows, which are those of `pass`.
    fn pass(&mut self, pass: Pass) -> Result<Grid<'static>> {
        let [rows, cols] = pass.shape(self.header);
        let row_bytes = self.header.row_bytes(cols);
        let mut unfilter = Unfilter::new(self.header.row_bytes(1), row_bytes);
        let mut drafter = Drafter::new(self.scanline);
        let builder = GridBuilder::new(cols, self.keeps_labels());
        let mut writer = builder.rows_from(0);
        for row in 0..rows {
            let draft = writer.draft()?;
            if draft.rows() == 0 {
                self.input.check()?;
            }
            let line = self.inflater.take(1 + row_bytes);
            line.and_then(|line| drafter.add(unfilter.next(line)?, draft))
                .map_err(|error| error.at(format_args!("row {}", pass.image_row(row))))?;
        }
        writer.flush()?;
        builder.finish(self.input, rows)
    }

    fn interlaced(&mut self) -> Result<Grid<'static>> {
        let Header { rows, cols, .. } = *self.header;
        let mut passes = Vec::new();
        for pass in Pass::ADAM7 {
            if !pass.shape(self.header).contains(&0) {
                passes.push((pass, self.pass(pass)?));
            }
        }
        let builder = GridBuilder::new(cols, self.keeps_labels());
        let mut writer = builder.rows_from(0);
        let weave = if self.keeps_labels() { weave_labels } else { weave_cells };
        weave(self.input, &passes, rows, &mut writer)?;
        writer.flush()?;
        if passes.iter().any(|(_, grid)| grid.stopped()) {
            let lost = "the interlace passes could not be read back from TMPDIR";
            return Err(Error::new(crate::ErrorKind::Io, lost));
        }
        builder.finish(self.input, rows)
    }

    /// Tests the remaining checksums. Some writers add bytes after the last row, or leave out the
    /// end of the zlib stream. Neither changes a pixel, and the CRCs still cover them all.
    fn finish(&mut self) -> Result<()> {
        self.inflater.skip(usize::MAX)?;
        self.inflater.read_to_end()
    }
}
