//! TIFF, BigTIFF and GeoTIFF. Each full-size image is an item; overviews and masks are not.
//!
//! The tags are read here and the chunks handed to codec crates. The `tiff` crate would not do: it
//! returns pixels as shown (min-is-white inverted), a whole strip at a time, where a mask needs
//! them as stored, row by row. It also ignores FillOrder, which gives wrong pixels, fails on some
//! tiled LZW, and refuses palettes and Group 3 fax.

mod codec;
mod decode;
mod directory;
mod geo;
mod page;
mod pictures;
mod stack;

use gridmill_core::grid::{Area, CellRule, Grid};

use super::images::TIFF;
use crate::Result;
use crate::bytes::Input;
use crate::grids::cautions::most_of_depth;
use crate::grids::choose::Bounds;
use crate::grids::item::until_error;
use crate::grids::reading::Reading;
use crate::grids::sides::{Declared, Sides, keep_valid};
use crate::grids::{GridItem, GridItems, PendingGrid};
use directory::{Chain, Directory, Tag};
use page::TiffPage;

const NEW_SUBFILE_TYPE: Tag = Tag(254, "NewSubfileType");
const SUBFILE_TYPE: Tag = Tag(255, "SubfileType");
const GDAL_METADATA: Tag = Tag(42112, "GDAL_METADATA");

const MAX_METADATA_BYTES: u64 = 16 << 20;

enum Role {
    Image,
    /// A smaller copy of an image, or that copy's mask.
    Overview,
    /// Which cells of the image before it hold data.
    Mask,
}

fn role(directory: &Directory) -> Result<Role> {
    let flags = directory.integer(NEW_SUBFILE_TYPE)?.unwrap_or(0);
    Ok(match flags {
        _ if flags & 1 != 0 || directory.integer(SUBFILE_TYPE)? == Some(2) => Role::Overview,
        _ if flags & 4 != 0 => Role::Mask,
        _ => Role::Image,
    })
}

/// As in GDAL, the side files belong to the first image. Strips and tiles that lie outside
/// `bounds` are not decoded, and read as clear.
pub(super) fn images(
    input: &Input,
    reading: Reading,
    mut sides: Sides,
    bounds: Option<Bounds>,
) -> Result<GridItems> {
    let chain = Chain::new(input)?;
    let container = if chain.is_big() { "bigtiff" } else { "tiff" };
    let mut pages = FullSize { chain, upcoming: None };
    let mut slices: GridItems = Box::new(std::iter::empty());
    let mut is_first = true;
    Ok(until_error(move || {
        if let Some(slice) = slices.next() {
            return Ok(Some(slice));
        }
        let Some((image, mask)) = pages.next()? else { return Ok(None) };
        let is_alone = std::mem::take(&mut is_first) && pages.upcoming.is_none();
        let sides = std::mem::take(&mut sides);
        let loader = Loader { mask, reading: reading.clone(), sides, bounds, container };
        slices = slices_of(image, is_alone, loader)
            .unwrap_or_else(|error| PendingGrid::failed(error).alone());
        Ok(slices.next())
    }))
}

/// The directories of the full-size images.
struct FullSize {
    chain: Chain,
    /// The next image, found while looking for the mask of the one before.
    upcoming: Option<Directory>,
}

impl FullSize {
    /// An image and its mask.
    fn next(&mut self) -> Result<Option<(Directory, Option<Directory>)>> {
        let mut image = self.upcoming.take();
        let mut mask = None;
        // A break in the chain fails the image before it too, as its mask may be what is lost.
        while let Some(directory) = self.chain.next()? {
            match role(&directory)? {
                Role::Image if image.is_some() => {
                    self.upcoming = Some(directory);
                    break;
                }
                Role::Image => image = Some(directory),
                Role::Mask if image.is_some() => mask = mask.or(Some(directory)),
                Role::Mask | Role::Overview => {}
            }
        }
        Ok(image.map(|image| (image, mask)))
    }
}

/// The items of one directory: one, unless it stands for a stack.
fn slices_of(image: Directory, is_alone: bool, loader: Loader) -> Result<GridItems> {
    let first = page(image)?;
    let stack::Slices { count, step, mut warning } = stack::slices(&first, is_alone)?;
    Ok(Box::new((0..count).map(move |index| {
        let mut image = first.clone();
        image.shift = index * step;
        let loader = loader.clone();
        let warning = warning.take();
        PendingGrid::new((image.rows * image.cols) as u64, move || {
            let mut item = loader.load(image)?;
            if index > 0 {
                // They would repeat those of the first slice.
                item.warnings.clear();
            }
            item.warnings.extend(warning);
            Ok(item)
        })
    })))
}

fn page(directory: Directory) -> Result<TiffPage> {
    let offset = directory.offset;
    TiffPage::new(directory).map_err(|error| error.at(format_args!("directory at byte {offset}")))
}

/// What is needed to load the slices of one directory.
#[derive(Clone)]
struct Loader {
    mask: Option<Directory>,
    reading: Reading,
    sides: Sides,
    bounds: Option<Bounds>,
    container: &'static str,
}

impl Loader {
    fn load(self, mut image: TiffPage) -> Result<GridItem> {
        let Self { mask, reading, mut sides, bounds, container } = self;
        // GDAL passes over metadata that it cannot parse.
        let own = metadata(&image.directory);
        let complaint = own.as_ref().err().map(|error| format!("a tag is ignored: {error}"));
        sides.declared.fall_back_on(own.unwrap_or_default());
        sides.declared.amend(&mut image.pixel);

        let window = bounds.map(|bounds| window_of(bounds, &image, &sides)).transpose()?.flatten();
        let grid = decode::decode_part(&image, &reading, window.as_ref(), reading.labels_by())?;
        let format = format!("{container} ({}, {}s)", image.compression.name(), image.chunk_name());
        let sample = match image.pixel.sample {
            sample if image.depth == 8 * sample.bytes => sample.name().to_owned(),
            _ => format!("{}-bit", image.depth),
        };
        let mut item = reading.item(grid, format, sample, &image.pixel, most_of_depth(image.depth));
        if reading.keeps_labels() {
            item.colours = reading.colours(&image.pixel, &image.tones()?);
        }
        item.warnings.extend(complaint);
        if pictures::is_lossy(&image) {
            item.warnings.extend(reading.lossy_warning(&image.pixel));
        }
        if let Some(mask) = mask {
            let valid = decode_mask(mask, CellRule::default(), window.as_ref());
            keep_valid(&mut item, valid.map_err(|error| error.at("mask"))?)?;
        }
        if let Some(rule) = reading.cell_rule() {
            sides.finish(&mut item, geo::placement(&image.directory)?, rule)?;
        }
        Ok(item)
    }
}

/// `None` if the box cannot be placed, which is reported when it is applied.
fn window_of(bounds: Bounds, image: &TiffPage, sides: &Sides) -> Result<Option<Area>> {
    let georef = sides.clone().place(geo::placement(&image.directory)?)?;
    Ok(bounds.area(georef.as_ref()).ok())
}

fn metadata(directory: &Directory) -> Result<Declared> {
    let Some(xml) = directory.text(GDAL_METADATA, MAX_METADATA_BYTES)? else {
        return Ok(Declared::default());
    };
    Declared::parse(&xml).map_err(|error| error.at(GDAL_METADATA.1))
}

fn decode_mask(
    directory: Directory,
    rule: CellRule,
    window: Option<&Area>,
) -> Result<Grid<'static>> {
    let mut mask = page(directory)?;
    mask.pixel.nodata.clear();
    mask.pixel.alpha.clear();
    decode::decode_part(&mask, &Reading::Stored(rule), window, None)
}

/// The TIFF in a `.msk` file.
pub(in crate::grids) struct MaskFile {
    directory: Directory,
    pub(in crate::grids) declared: Declared,
}

impl MaskFile {
    /// `None` if the file is no TIFF.
    pub(in crate::grids) fn open(file: &Input) -> Result<Option<Self>> {
        if TIFF.expect(file).is_err() {
            return Ok(None);
        }
        let Some(directory) = Chain::new(file)?.next()? else { return Ok(None) };
        Ok(Some(Self { declared: metadata(&directory)?, directory }))
    }

    pub(in crate::grids) fn decode(self, rule: CellRule) -> Result<Grid<'static>> {
        decode_mask(self.directory, rule, None)
    }
}
