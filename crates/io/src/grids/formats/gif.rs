//! GIF. A still has the size of its one frame, as in GDAL; an animation has that of its screen.

use std::io::Read;

use gif::{DecodeOptions, DecodingError, DisposalMethod, Frame, MemoryLimit};
use gridmill_core::grid::samples::{Pixel, SampleType};
use gridmill_core::grid::{Area, Number};
use weezl::{BitOrder, LzwStatus};

use crate::bytes::Input;
use crate::grids::animation::{Disposal, Stage};
use crate::grids::canvas::{Canvas, check_decoded};
use crate::grids::codec::{Codec, compressed};
use crate::grids::codecs::{check_expansion, cut_short};
use crate::grids::decoders::by_rows;
use crate::grids::encoder::{Sink, Writer};
use crate::grids::image::{Image, Images};
use crate::grids::layout::FileLayout;
use crate::grids::raster::Raster;
use crate::grids::row_store::RowStore;
use crate::grids::tones::Tones;
use crate::{Error, Result};
use gridmill_geo::Georef;

pub(in crate::grids) const CODEC: Codec = Codec {
    write: Some(Writer::of_one("gif", || Box::new(write))),
    ..Codec::new(
        compressed("gif", &["gif"]),
        |head| head.starts_with(b"GIF87a") || head.starts_with(b"GIF89a"),
        open,
    )
};

/// No code of LZW stands for more pixels, and the long ones take more than a byte.
const MAX_PIXELS_PER_BYTE: u64 = 4096;
/// The first row of each interlace pass, and the step to the next.
const PASSES: &[(usize, usize)] = &[(0, 8), (4, 8), (2, 4), (1, 2)];
/// The LZW decoder may work on the up to 64 bits that it has read ahead, and take and give nothing.
const MOST_IDLE_STEPS: usize = 64;
/// Ends a GIF. Some writers leave it out.
const TRAILER: &[u8] = b";";

struct Gif {
    /// Each has its palette, and its pixels still compressed.
    frames: Vec<Frame<'static>>,
    screen: [usize; 2],
    background: u8,
}

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    CODEC.expect(input)?;
    let gif = Gif::read(input).map_err(|error| explain(error).at("GIF"))?;
    let first = gif.frames.first().ok_or_else(|| Error::malformed("the file holds no image"))?;
    for frame in &gif.frames {
        check_expansion(input, frame.height.into(), frame.width.into(), MAX_PIXELS_PER_BYTE)?;
    }
    let slices = gif.frames.len();
    let mut shape = [first.height, first.width].map(usize::from);
    if slices > 1 {
        let grow = |[rows, cols]: [usize; 2], area: Area| {
            [rows.max(area.rows.end), cols.max(area.cols.end)]
        };
        shape = gif.frames.iter().map(area_of).fold(gif.screen, grow);
        check_decoded((slices * shape[0]) as u64, shape[1] as u64)?;
    }
    let mut pixel = Pixel::new(SampleType::BYTE, 1);
    let (tones, sample);
    if gif.has_one_palette() {
        pixel.hidden.extend(first.transparent.map(|index| Number::Integer(index.into())));
        (tones, sample) = (Tones::of_palette(palette_of(first)), "palette");
    } else {
        (pixel.bands, sample) = if gif.is_grey() { (1, "8-bit grey") } else { (3, "8-bit RGB") };
        pixel.alpha.extend(first.transparent.map(|_| pixel.bands));
        pixel.bands += pixel.alpha.len();
        tones = Tones::UpToWhite(255);
    }
    let decoder = by_rows(move |image, store| gif.decode(image, store));
    let image = Image::new(input, "gif", shape, pixel, decoder);
    Ok(Image { slices, tones, sample: sample.into(), ..image }.alone())
}

fn area_of(frame: &Frame) -> Area {
    let span = |start: u16, len: u16| usize::from(start)..usize::from(start) + usize::from(len);
    Area { rows: span(frame.top, frame.height), cols: span(frame.left, frame.width) }
}

fn palette_of<'a>(frame: &'a Frame) -> &'a [[u8; 3]] {
    frame.palette.as_deref().unwrap_or_default().as_chunks().0
}

impl Gif {
    /// The crate's own LZW drops data when it is asked for a row at a time, so it only finds frames.
    fn read(input: &Input) -> Result<Self, DecodingError> {
        let mut options = DecodeOptions::new();
        options.skip_frame_decoding(true);
        options.set_memory_limit(MemoryLimit::Unlimited);
        let mut decoder = options.read_info(input.reader().chain(TRAILER))?;
        let global = decoder.global_palette().map(<[u8]>::to_vec);
        let mut frames = Vec::new();
        while let Some(frame) = decoder.read_next_frame()? {
            if frame.width > 0 && frame.height > 0 {
                let palette = frame.palette.clone().or_else(|| global.clone());
                frames.push(Frame { palette, ..frame.clone() });
            }
        }
        let screen = [decoder.height(), decoder.width()].map(usize::from);
        Ok(Self { frames, screen, background: decoder.bg_color().unwrap_or(0) as u8 })
    }

    /// Whether an index means the same in every frame.
    fn has_one_palette(&self) -> bool {
        let first = &self.frames[0];
        self.frames.iter().all(|frame| {
            frame.palette == first.palette
                && (first.transparent.is_none() || frame.transparent == first.transparent)
        })
    }

    fn is_grey(&self) -> bool {
        self.frames.iter().all(|frame| {
            let mut entries = (0..=u8::MAX).zip(palette_of(frame));
            entries.all(|(index, rgb)| *rgb == [rgb[0]; 3] || frame.transparent == Some(index))
        })
    }

    fn decode(&self, image: &Image, store: &RowStore) -> Result<Canvas> {
        if let [still] = &self.frames[..] {
            let (canvas, mut stored) = (Canvas::default(), vec![0; store.bytes(image.cols)]);
            decompress(still, &mut |row, indices| {
                store.put(indices, &mut stored);
                canvas.write(row * stored.len(), &stored)
            })?;
            return Ok(canvas);
        }
        let (first, has_indices) = (&self.frames[0], image.tones.palette().is_some());
        let colour_bands = image.pixel.colour_bands().count();
        let paint = |frame: &Frame, index: u8, out: &mut [u8]| {
            let rgb = palette_of(frame).get(usize::from(index)).copied().unwrap_or_default();
            out.fill(if has_indices { index } else { u8::MAX });
            if !has_indices {
                out[..colour_bands].copy_from_slice(&rgb[..colour_bands]);
            }
        };
        let mut blank = vec![0; image.pixel.bands];
        if image.pixel.alpha.is_empty() {
            paint(first, first.transparent.unwrap_or(self.background), &mut blank);
        }
        let mut stage = Stage::new(image, blank)?;
        store.collect(|put| {
            for (number, frame) in self.frames.iter().enumerate().take(image.slices) {
                image.input.check()?;
                let area = area_of(frame);
                let mut indices = vec![0; area.cells() as usize];
                let decoded = decompress(frame, &mut |row, stored| {
                    indices[row * stored.len()..][..stored.len()].copy_from_slice(stored);
                    Ok(())
                });
                decoded.map_err(|error| error.at(format_args!("frame {number}")))?;
                let blend = |under: &mut [u8], over: &[u8]| {
                    if frame.transparent != Some(over[0]) {
                        paint(frame, over[0], under);
                    }
                };
                let disposal = match frame.dispose {
                    DisposalMethod::Background => Disposal::Clear,
                    DisposalMethod::Previous => Disposal::Restore,
                    DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
                };
                stage.show((&area, &indices), &blend, disposal, put)?;
            }
            Ok(())
        })
    }
}

/// Calls `visit` with the number and the indices of each row, in the order of the file.
fn decompress(frame: &Frame, visit: &mut dyn FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
    let [code_bits @ 1..=11, data @ ..] = &frame.buffer[..] else {
        return Err(Error::malformed("the GIF has no valid size of LZW code"));
    };
    let (mut lzw, mut data) = (weezl::decode::Decoder::new(BitOrder::Lsb, *code_bits), data);
    let mut indices = vec![0; frame.width.into()];
    let passes = if frame.interlaced { PASSES } else { &[(0, 1)] };
    for row in passes.iter().flat_map(|&(first, step)| (first..frame.height.into()).step_by(step)) {
        let in_row = |error: Error| error.at(format_args!("GIF row {row}"));
        let (mut done, mut idle_steps) = (0, 0);
        while done < indices.len() {
            let step = lzw.decode_bytes(data, &mut indices[done..]);
            (data, done) = (&data[step.consumed_in..], done + step.consumed_out);
            idle_steps = if step.consumed_in + step.consumed_out == 0 { idle_steps + 1 } else { 0 };
            match step.status {
                _ if done == indices.len() => {}
                Err(error) => return Err(in_row(Error::malformed(error))),
                Ok(LzwStatus::Done) => return Err(in_row(cut_short())),
                Ok(_) if idle_steps > MOST_IDLE_STEPS => return Err(in_row(cut_short())),
                Ok(_) => {}
            }
        }
        visit(row, &indices)?;
    }
    Ok(())
}

fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    let (rows, cols) = raster.shape();
    let image = raster.image().filter(|image| image.pixel_bytes() == 1);
    let (Some((image, palette)), Ok(height), Ok(width)) = (
        image.and_then(|image| Some((image, image.tones.colours()?))),
        u16::try_from(rows),
        u16::try_from(cols),
    ) else {
        return Err(raster.unfit_for("GIF"));
    };
    let transparent = image.pixel.hidden.first().and_then(|index| index.whole()?.try_into().ok());
    let buffer = raster.stored(0..rows, 0..cols)?.into();
    let frame = Frame { width, height, transparent, buffer, ..Frame::default() };
    let encoded = gif::Encoder::new(Vec::new(), width, height, palette.as_flattened())
        .and_then(|mut encoder| encoder.write_frame(&frame).and_then(|()| encoder.into_inner()));
    Ok(sink.out.write_all(&encoded.map_err(Error::unsupported)?)?)
}

fn explain(error: DecodingError) -> Error {
    match error {
        DecodingError::UnexpectedEof => cut_short(),
        // The crate reserves room by the size that a frame declares, and does not touch it.
        DecodingError::OutOfMemory => {
            Error::limit("a frame declares more pixels than memory can hold")
        }
        DecodingError::Io(error) => error.into(),
        other => Error::malformed(other),
    }
}
