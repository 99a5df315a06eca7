//! A file of any grid format to its items: the format's images, what side files add to them, and
//! the test of value.

use std::sync::Arc;

use super::canvas::copy;
use super::classify::{Classified, ValueTest};
use super::image::{Image, Images};
use super::item::{GridItem, GridItems, PendingGrid};
use super::layout::{FileLayout, ShortAxis};
use super::options::GridOptions;
use super::places::Bounds;
use super::registry::{GridFormat, first_picture, only_image};
use super::runs::copy_labels;
use super::{bands, mosaic, ros, sides};
use crate::bytes::Input;
use crate::{Error, Result};

impl GridFormat {
    /// The file's images, as its side files and the options have them.
    pub fn images(&self, input: &Input, options: &GridOptions) -> Result<Images> {
        self.images_in(input, options, &layout_of(options))
    }

    /// The same images, each of which says how it makes volumes with the others.
    pub(crate) fn slices(&self, input: &Input, options: &GridOptions) -> Result<Images> {
        if options.split_bands {
            return Err(Error::usage(
                "--split-bands does not go with volumes; choose one with --band",
            ));
        }
        self.images_in(input, options, &FileLayout { needs_stacking: true, ..layout_of(options) })
    }

    fn images_in(
        &self,
        input: &Input,
        options: &GridOptions,
        layout: &FileLayout,
    ) -> Result<Images> {
        if options.mosaic {
            return Ok(with_bands_split(
                mosaic::of_files(input, only_image)?.alone(),
                options.split_bands,
            ));
        }
        if input.is_named()
            && self.is_picture()
            && let Some(map) = ros::open_through_yaml(input, first_picture)?
        {
            return Ok(map);
        }
        let mut images = (self.open)(input, layout)?;
        if let Some(precedence) = self.sides {
            images = sides::attach(images, input, precedence, &options.cells);
        }
        Ok(with_bands_split(images, options.split_bands))
    }

    /// The file's grids, with the cells set that pass the test of value.
    pub fn read(&self, input: &Input, options: &GridOptions) -> Result<GridItems> {
        if let Some(parse) = self.parse.filter(|_| !options.mosaic) {
            return parse(input, &options.cells, options.keeps_labels);
        }
        let layout = FileLayout { allows_mixed_sizes: true, ..layout_of(options) };
        let images = self.images_in(input, options, &layout)?;
        let test = ValueTest::of(options);
        let loader = Arc::new(Loader { test, bounds: options.bounds(), file: input.clone() });
        Ok(Box::new(images.enumerate().flat_map(move |(index, image)| {
            let grids = image.and_then(|image| loader.grids(image, index == 0));
            grids.unwrap_or_else(|error| PendingGrid::failed(error).alone())
        })))
    }
}

fn with_bands_split(mut images: Images, splits_all: bool) -> Images {
    let mut bands: Option<Images> = None;
    Box::new(std::iter::from_fn(move || {
        loop {
            if let Some(band) = bands.as_mut().and_then(Iterator::next) {
                return Some(band);
            }
            match images.next()? {
                Ok(image) if (splits_all || image.splits_bands) && image.pixel.bands > 1 => {
                    match bands::split(image) {
                        Ok(split) => bands = Some(split),
                        Err(error) => return Some(Err(error)),
                    }
                }
                whole => return Some(whole),
            }
        }
    }))
}

fn layout_of(options: &GridOptions) -> FileLayout {
    let short_axis = match options {
        _ if options.stack => ShortAxis::Stack,
        _ if options.as_bands || options.split_bands => ShortAxis::Bands,
        _ if options.cells.band.is_some() => ShortAxis::HasChosenBand,
        _ => ShortAxis::Unstated,
    };
    FileLayout {
        raw: options.raw,
        array: options.array.clone(),
        short_axis,
        ..FileLayout::default()
    }
}

/// Makes the items of one file's images.
struct Loader {
    test: ValueTest,
    bounds: Option<Bounds>,
    file: Input,
}

impl Loader {
    /// A single picture is decoded when it is loaded. The slices of a stack share one decoding, now.
    fn grids(self: &Arc<Self>, image: Image, is_first: bool) -> Result<GridItems> {
        let loader = Arc::clone(self);
        if image.slices == 1 {
            let cells = image.rows as u64 * image.cols as u64;
            let load = move || loader.load(&image, is_first).map_err(|error| image.explain(error));
            return Ok(PendingGrid::new(cells, load).alone());
        }
        let stack = self.classify(&image, is_first).map_err(|error| image.explain(error))?;
        Ok(Box::new((0..image.slices).map(move |slice| {
            loader.item(&stack, &image, slice).map_or_else(PendingGrid::failed, PendingGrid::ready)
        })))
    }

    fn classify(&self, image: &Image, is_first: bool) -> Result<Classified> {
        // A box that cannot be placed is reported when it is applied.
        let window = self.bounds.and_then(|bounds| bounds.area(image.georef.as_ref()).ok());
        let mut classified = self.test.apply(image, window.as_ref())?;
        if !is_first {
            classified.warnings.clear();
        }
        Ok(classified)
    }

    fn load(&self, image: &Image, is_first: bool) -> Result<GridItem> {
        self.item(&self.classify(image, is_first)?, image, 0)
    }

    fn item(&self, cells: &Classified, image: &Image, slice: usize) -> Result<GridItem> {
        let mut item = cells.item(image, slice)?;
        // The runner watches only its own file for changes, so no grid may lie in another.
        if image.input.name() != self.file.name() {
            item.grid = match self.test.keeps_labels {
                true => copy_labels(&image.input, &item.grid)?,
                false => copy(&image.input, &item.grid)?,
            };
            image.input.verify()?;
        }
        Ok(item)
    }
}
