//! An image whose bands are each an image of their own.

use std::sync::Arc;

use gridmill_core::grid::Area;

use crate::Result;
use crate::grids::decoders::for_each_row;
use crate::grids::image::{CellRequest, Decoder, Image, Pixels, Slices};
use crate::grids::row_store::RowStore;

pub(super) struct SeparateBands(pub(super) Vec<Image>);

impl Decoder for SeparateBands {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let (store, pixels) = (RowStore::new(Arc::clone(&request.classifier)), self.pixels(image)?);
        let canvas = store.collect(|put| for_each_row(image, &*pixels, put))?;
        store.finish(canvas, image)
    }

    fn pixels(&self, _: &Image) -> Result<Arc<dyn Pixels>> {
        let bands = self.0.iter().map(|band| band.decoder.pixels(band));
        Ok(Arc::new(Interleaved(bands.collect::<Result<_>>()?)))
    }
}

struct Interleaved(Vec<Arc<dyn Pixels>>);

impl Pixels for Interleaved {
    fn read(&self, slice: usize, area: &Area, out: &mut [u8]) -> Result<()> {
        let mut samples = vec![0; out.len() / self.0.len()];
        let width = samples.len() / area.cells() as usize;
        for (index, band) in self.0.iter().enumerate() {
            band.read(slice, area, &mut samples)?;
            for (pixel, sample) in out.chunks_mut(width * self.0.len()).zip(samples.chunks(width)) {
                pixel[index * width..][..width].copy_from_slice(sample);
            }
        }
        Ok(())
    }
}
