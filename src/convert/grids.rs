//! The grids of any number of files to one output: their own samples, or a plain mask.

use std::path::Path;

use gridmill_core::grid::{CellTest, LabelRuns};
use gridmill_io::grids::write::{GridEncoding, GridWriter, Raster};
use gridmill_io::grids::{Image, ImageSamples, SampleOrigin, Tones};
use gridmill_io::{GridFile, GridOptions, options};

use crate::{Error, Result};

/// The options that say how a file is read, and the boxes. Any other asks for a plain mask.
const NO_CHOICE_OF_CELLS: [&str; 9] =
    ["stored", "raw", "stack", "as_bands", "split_bands", "array", "mosaic", "window", "bbox"];
const HOW_TO_GET_A_MASK: &str = "a test such as --threshold 1, or --force, gives a plain mask";

/// Writes the grids of files in one format.
pub(super) struct GridConverter<'a> {
    pub(super) writer: GridWriter<'a>,
    pub(super) encoding: GridEncoding,
    pub(super) options: &'a GridOptions,
    /// Whether a plain mask may stand for values that the format cannot hold.
    pub(super) force: bool,
}

impl GridConverter<'_> {
    /// Adds every grid of a file.
    pub(super) fn add(
        &mut self,
        file: GridFile,
        path: &Path,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        if self.keeps_samples(&file)? {
            for image in file.images(self.options)? {
                let samples = ImageSamples::new(image?)?;
                let (image, area) = (&samples.image, samples.image.area());
                image.warnings.iter().for_each(|warning| warn(warning));
                let added = (0..image.slices).try_for_each(|slice| {
                    self.writer.add(Raster::window(&samples, slice, &area), image.georef.as_ref())
                });
                image.input.verify().and(added)?;
            }
            return Ok(());
        }
        for record in file.records(path.into(), self.options) {
            let record = record?.by_rows()?;
            record.warnings().iter().for_each(|warning| warn(warning));
            let added = self.writer.add(Raster::Mask(record.grid()), record.georef());
            // An input that failed midway is the cause of whatever the writer then found lacking.
            record.verify().and(added)?;
        }
        Ok(())
    }

    /// Whether the file's samples are written, and not its cells. Fails if that would change an
    /// answer, and the user has not asked for it.
    fn keeps_samples(&self, file: &GridFile) -> Result<bool> {
        let options = self.options;
        let given = options::changed(options, &GridOptions::default());
        let chooses_cells = given.iter().any(|it| !NO_CHOICE_OF_CELLS.contains(&it.flag.name));
        let has_box = options.window.is_some() || options.bbox.is_some();
        if chooses_cells || (file.format()?.is_text() && self.is_binary(file)?) {
            return Ok(false);
        }
        let (mut is_mask, mut loss) = (true, None);
        for image in file.images(options)? {
            let image = image?;
            is_mask &= is_mask_by_nature(&image);
            loss = loss.or_else(|| self.loss_of(&image));
        }
        if is_mask || (loss.is_none() && !has_box) {
            return Ok(!is_mask);
        }
        if self.force || self.has_one_value(file) {
            return Ok(false);
        }
        Err(Error::usage(match loss.filter(|_| !has_box) {
            Some(loss) => format!("the output would not keep {loss}; {HOW_TO_GET_A_MASK}"),
            None => format!(
                "--window and --bbox clear cells, and do not crop an image: `gridmill trim --valid \
                 --cut DIR` with the same box does; {HOW_TO_GET_A_MASK}"
            ),
        }))
    }

    /// What the output would lose of an image's samples.
    fn loss_of(&self, image: &Image) -> Option<&'static str> {
        let pixel = &image.pixel;
        let has_no_data = image.valid.is_some()
            || pixel.nodata.iter().any(Option::is_some)
            || !(pixel.alpha.is_empty() && pixel.hidden.is_empty() && pixel.key.is_empty());
        let greys = image.tones.greys().filter(|_| !self.options.stored);
        let has_other_values = !pixel.scalings.is_empty()
            || matches!(image.tones, Tones::Encoded(_))
            || greys
                .is_some_and(|greys| greys.iter().zip(0..=u8::MAX).any(|(&grey, at)| grey != at));
        let reads_as_bands = pixel.bands == 1 || pixel.bands <= image.rows.min(image.cols) / 4;
        match self.encoding {
            _ if image.origin == SampleOrigin::Lossy && !self.options.stored => Some(
                "the cells of a lossy image, which are set from 128 (--stored writes its values)",
            ),
            GridEncoding::Pbm | GridEncoding::Text => Some("its values, as a .tif does"),
            GridEncoding::Npy if has_no_data => Some("its nodata or transparency, as a .tif does"),
            GridEncoding::Npy if has_other_values || !reads_as_bands => {
                Some("what its values mean, as a .tif does")
            }
            GridEncoding::Png if !image.fits_png() => Some("samples of its type, as a .tif does"),
            GridEncoding::Tiff if pixel.hidden.len() > 1 => {
                Some("several transparent entries of a palette, as a .png does")
            }
            _ => None,
        }
    }

    /// Whether every cell of the file is 0 or 1.
    fn is_binary(&self, file: &GridFile) -> Result<bool> {
        let mut options = self.options.of_valid_cells();
        options.cells.test = CellTest::OneOf(vec![0.into(), 1.into()]);
        for pending in file.grids(&options)? {
            let grid = (pending.load)()?.grid;
            if grid.count_set() < grid.rows() as u64 * grid.cols() as u64 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the file is a mask that happens to be stored more widely: no cell is nodata, and
    /// all that are not zero have one value.
    fn has_one_value(&self, file: &GridFile) -> bool {
        let mut options = self.options.of_valid_cells();
        options.keeps_labels = true;
        let (mut value, mut runs) = (0, LabelRuns::default());
        let mut is_plain = |grid: gridmill_core::grid::Grid| {
            (0..grid.rows()).step_by(grid.slab_rows()).all(|top| {
                let rows = top..grid.rows().min(top + grid.slab_rows());
                runs.clear();
                grid.source().label_runs(rows.clone(), &mut runs)
                    && (0..rows.len()).map(|row| runs.row(row)).all(|row| {
                        let covered: u32 = row.iter().map(|run| run.end - run.start).sum();
                        let mut labels =
                            row.iter().map(|run| run.label).filter(|&label| label != 0);
                        covered as usize == grid.cols()
                            && labels.all(|label| {
                                [0, label].contains(&std::mem::replace(&mut value, label))
                            })
                    })
            })
        };
        let mut items = file.grids(&options).into_iter().flatten();
        items.all(|pending| (pending.load)().is_ok_and(|item| is_plain(item.grid)))
    }
}

/// Whether the image is single bits and no more, or a map whose format says which cells are free.
fn is_mask_by_nature(image: &Image) -> bool {
    let pixel = &image.pixel;
    let is_bare = image.valid.is_none()
        && pixel.bands == 1
        && pixel.hidden.is_empty()
        && pixel.nodata_of(0).is_none()
        && image.tones.palette().is_none();
    image.meaning.is_some() || (is_bare && (image.depth == 1 || pixel.sample.name() == "bool"))
}
