//! GIF: the palette indices of the first frame, at that frame's own size, as in GDAL.

use gridmill_core::grid::Number;
use gridmill_core::grid::samples::{Pixel, SampleType};

use crate::bytes::{Input, Reader};
use crate::grids::canvas::Canvas;
use crate::grids::codecs::{check_expansion, cut_short};
use crate::grids::reading::{Reading, Tones};
use crate::grids::stored::RowStore;
use crate::grids::{GridItem, GridItems, PendingGrid};
use crate::{Error, Result};
use gif::{ColorOutput, DecodeOptions, Decoder, DecodingError};

/// No code of LZW stands for more pixels, and the long ones take more than a byte.
const MAX_PIXELS_PER_BYTE: u64 = 4096;
/// The first row of each interlace pass, and the step to the next.
const PASSES: &[(usize, usize)] = &[(0, 8), (4, 8), (2, 4), (1, 2)];

/// A decoder that stands before the pixels of the first frame.
struct FirstFrame {
    decoder: Decoder<Reader>,
    rows: usize,
    cols: usize,
    interlaced: bool,
    transparent: Option<u8>,
}

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
    let frame = FirstFrame::open(input).map_err(|error| error.at("GIF header"))?;
    check_expansion(input, frame.rows, frame.cols, MAX_PIXELS_PER_BYTE)?;
    let input = input.clone();
    let cells = (frame.rows * frame.cols) as u64;
    Ok(PendingGrid::new(cells, move || frame.decode(&input, &reading)).alone())
}

impl FirstFrame {
    fn open(input: &Input) -> Result<Self> {
        let mut options = DecodeOptions::new();
        options.set_color_output(ColorOutput::Indexed);
        let mut decoder = options.read_info(input.reader()).map_err(explain)?;
        let frame = decoder.next_frame_info().map_err(explain)?;
        let frame = frame.filter(|frame| frame.width > 0 && frame.height > 0);
        let frame = frame.ok_or_else(|| Error::malformed("the file holds no image"))?;
        Ok(Self {
            rows: frame.height.into(),
            cols: frame.width.into(),
            interlaced: frame.interlaced,
            transparent: frame.transparent,
            decoder,
        })
    }

    fn decode(mut self, input: &Input, reading: &Reading) -> Result<GridItem> {
        let Self { rows, cols, .. } = self;
        let mut pixel = Pixel::new(SampleType::BYTE, 1);
        pixel.hidden.extend(self.transparent.map(|index| Number::Integer(index.into())));
        let palette = self.decoder.palette().map_err(explain)?.as_chunks().0;
        let last_index = palette.len().saturating_sub(1) as u64;
        let tones = Tones::of_palette(palette);
        let store = RowStore::new(reading.classifier(&pixel, &tones)?);

        let canvas = Canvas::default();
        let mut indices = vec![0; cols];
        let mut stored = vec![0; store.bytes(cols)];
        let passes = if self.interlaced { PASSES } else { &[(0, 1)] };
        for row in passes.iter().flat_map(|&(first, step)| (first..rows).step_by(step)) {
            let in_row = |error: Error| error.at(format_args!("GIF row {row}"));
            if !self.decoder.fill_buffer(&mut indices).map_err(|error| in_row(explain(error)))? {
                return Err(in_row(cut_short()));
            }
            store.put(&indices, &mut stored);
            canvas.write(row * stored.len(), &stored)?;
        }

        let grid = store.finish(canvas, input, [rows, cols])?;
        let mut item = reading.item(grid, "gif", "palette", &pixel, Some(last_index));
        item.colours = reading.colours(&pixel, &tones);
        if self.transparent.is_some() {
            item.rule += ", unless transparent";
        }
        if matches!(self.decoder.next_frame_info(), Ok(Some(_))) {
            item.warnings.push("only the first frame of an animated GIF is read".into());
        }
        Ok(item)
    }
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::UnexpectedEof => cut_short(),
        DecodingError::Io(error) => error.into(),
        other => Error::malformed(other),
    }
}
