//! NumPy arrays: a grid, the bands of an image, or a stack of either along the first axis.

mod axes;
mod header;
mod write;

use std::borrow::Cow;
use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, SampleType};

use axes::Axes;
pub(super) use header::Header;
pub use write::ArrayForm;
pub(super) use write::WRITER;

use crate::Result;
use crate::bytes::Input;
use crate::format::About;
use crate::grids::axes::Stacking;
use crate::grids::codec::Codec;
use crate::grids::decoders::Strided;
use crate::grids::image::{Decoder, Image, Images, SampleOrigin};
use crate::grids::layout::FileLayout;
use crate::grids::tones::Tones;

pub(in crate::grids) const CODEC: Codec = Codec {
    vet: |start| Header::read(&mut start.reader()).map(drop),
    write: Some(WRITER),
    ..Codec::new(About::new("npy", &["npy"]), |head| head.starts_with(header::MAGIC), open)
};

fn open(input: &Input, layout: &FileLayout) -> Result<Images> {
    let array = Array::new(Header::read(&mut input.reader())?, layout)?;
    let format = if array.header.fortran { "npy (Fortran order)" } else { "npy" };
    Ok(array.image(input, format.into(), Arc::new(array.stored_at(input, 0)?)).alone())
}

/// An array whose header has been read.
#[derive(Clone)]
pub(super) struct Array {
    pub(super) header: Header,
    axes: Axes,
}

impl Array {
    pub(super) fn new(header: Header, layout: &FileLayout) -> Result<Self> {
        Ok(Self { axes: Axes::of(&header, layout.short_axis)?, header })
    }

    /// The array whose header starts at `start` of `input`.
    pub(super) fn stored_at(&self, input: &Input, start: usize) -> Result<Strided> {
        self.header.check_fits(input.len().saturating_sub(start) as u64)?;
        let sample_bytes = self.header.sample.bytes;
        Ok(Strided {
            storage: input.storage(),
            offset: start + self.header.len,
            strides: self.axes.strides.map(|samples| (samples * sample_bytes) as isize),
            sample_bytes,
            bands: self.axes.lengths[3],
        })
    }

    pub(super) fn image(
        &self,
        input: &Input,
        format: Cow<'static, str>,
        decoder: Arc<dyn Decoder>,
    ) -> Image {
        let ([slices, rows, cols, bands], sample) = (self.axes.lengths, self.header.sample);
        let is_colour = matches!(bands, 3 | 4) && sample.name() == SampleType::BYTE.name();
        Image {
            slices,
            tones: if is_colour { Tones::UpToWhite(255) } else { Tones::Unknown },
            origin: SampleOrigin::Array,
            stacking: Some(Stacking::of_shape(&[self.axes.depth, rows, cols], None)),
            ..Image::new(input, format, [rows, cols], Pixel::new(sample, bands), decoder)
        }
    }
}
