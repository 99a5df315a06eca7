//! WebP files.

use gridmill_core::grid::samples::{Pixel, SampleType};

use crate::Result;
use crate::bytes::Input;
use crate::grids::codecs::pack_whole;
use crate::grids::codecs::webp::Webp;
use crate::grids::reading::{Reading, Tones};
use crate::grids::stored::RowStore;
use crate::grids::{GridItems, PendingGrid};

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
    let webp = Webp::open(input.reader())?;
    let Webp { rows, cols, bands, is_lossy, is_animated, .. } = webp;
    let input = input.clone();
    let load = move || {
        let mut pixel = Pixel::new(SampleType::BYTE, bands);
        pixel.alpha.extend(3..bands);
        let tones = Tones::UpToWhite(255);
        let store = RowStore::new(reading.classifier(&pixel, &tones)?);
        let grid = pack_whole(&input, &webp.pixels()?, cols, &store)?;
        let format = if is_lossy { "webp (lossy)" } else { "webp (lossless)" };
        let sample = if bands == 4 { "8-bit RGBA" } else { "8-bit RGB" };
        let mut item = reading.item(grid, format, sample, &pixel, None);
        item.colours = reading.colours(&pixel, &tones);
        if is_lossy {
            item.warnings.extend(reading.lossy_warning(&pixel));
        }
        if is_animated {
            item.warnings.push("only the first frame of an animated WebP is read".into());
        }
        Ok(item)
    };
    Ok(PendingGrid::new((rows * cols) as u64, load).alone())
}
