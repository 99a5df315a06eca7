//! The frames of an animation, each drawn over what those before it left.

use gridmill_core::grid::Area;

use super::codecs::check_whole;
use super::image::Image;
use crate::{Error, Result};

/// What becomes of a frame's area before the next is drawn.
#[derive(Clone, Copy)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

/// The picture that frames are drawn on.
pub(super) struct Stage {
    pixels: Vec<u8>,
    cols: usize,
    /// The pixel where nothing is drawn.
    blank: Vec<u8>,
}

impl Stage {
    pub(super) fn new(image: &Image, blank: Vec<u8>) -> Result<Self> {
        check_whole(image.rows, image.cols, blank.len())?;
        Ok(Self { pixels: blank.repeat(image.rows * image.cols), cols: image.cols, blank })
    }

    /// Draws the pixels of `frame` on an area, each with `blend`, and gives every row of the
    /// stage to `put`.
    pub(super) fn show(
        &mut self,
        (area, frame): (&Area, &[u8]),
        blend: &dyn Fn(&mut [u8], &[u8]),
        disposal: Disposal,
        put: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let row_bytes = self.cols * self.blank.len();
        if area.cols.end > self.cols || area.rows.end * row_bytes > self.pixels.len() {
            return Err(Error::malformed("the frame reaches beyond the image"));
        }
        let before = matches!(disposal, Disposal::Restore).then(|| self.pixels.clone());
        let drawn = frame.chunks((frame.len() / area.cells().max(1) as usize).max(1));
        self.within(area).zip(drawn).for_each(|(under, over)| blend(under, over));
        self.pixels.chunks(row_bytes).try_for_each(put)?;
        if let Some(before) = before {
            self.pixels = before;
        } else if matches!(disposal, Disposal::Clear) {
            let blank = self.blank.clone();
            self.within(area).for_each(|pixel| pixel.copy_from_slice(&blank));
        }
        Ok(())
    }

    fn within(&mut self, area: &Area) -> impl Iterator<Item = &mut [u8]> {
        let (width, Area { rows, cols }) = (self.blank.len(), area.clone());
        let rows = self.pixels.chunks_mut(self.cols * width).take(rows.end).skip(rows.start);
        rows.flat_map(move |row| row[cols.start * width..cols.end * width].chunks_mut(width))
    }
}
