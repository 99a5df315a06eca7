//! TIFF, BigTIFF and GeoTIFF. Each full-size image is an item; overviews and masks are not.
//!
//! The tags are read here and the chunks handed to codec crates. The `tiff` crate would not do: it
//! returns pixels as shown (min-is-white inverted), a whole strip at a time, where a mask needs
//! them as stored, row by row. It also ignores FillOrder, which gives wrong pixels, fails on some
//! tiled LZW, and refuses palettes and Group 3 fax.

mod codec;
mod crs;
mod decode;
mod directory;
mod geo;
mod page;
mod pictures;
mod stack;

use crate::grid::CellRule;
use crate::read::bytes::Input;
use crate::read::grids::bits::edited;
use crate::read::grids::item::until_error;
use crate::read::grids::reading::Reading;
use crate::read::grids::{GridItem, GridItems, PendingGrid};
use crate::{Error, Result};
use directory::{Chain, Directory, Tag};
use page::TiffPage;

const NEW_SUBFILE_TYPE: Tag = Tag(254, "NewSubfileType");
const SUBFILE_TYPE: Tag = Tag(255, "SubfileType");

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

pub(super) fn images(input: &Input, reading: Reading) -> Result<GridItems> {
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
        slices = slices_of(image, mask, is_alone, reading.clone(), container)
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
fn slices_of(
    image: Directory,
    mask: Option<Directory>,
    is_alone: bool,
    reading: Reading,
    container: &'static str,
) -> Result<GridItems> {
    let first = page(image)?;
    let stack::Slices { count, step, mut warning } = stack::slices(&first, is_alone)?;
    Ok(Box::new((0..count).map(move |index| {
        let mut image = first.clone();
        image.shift = index * step;
        let mask = mask.clone();
        let reading = reading.clone();
        let warning = warning.take();
        PendingGrid::new((image.rows * image.cols) as u64, move || {
            let mut item = load(&image, mask, &reading, container)?;
            item.warnings.extend(warning);
            Ok(item)
        })
    })))
}

fn page(directory: Directory) -> Result<TiffPage> {
    let offset = directory.offset;
    TiffPage::new(directory).map_err(|error| error.at(format_args!("directory at byte {offset}")))
}

fn load(
    image: &TiffPage,
    mask: Option<Directory>,
    reading: &Reading,
    container: &str,
) -> Result<GridItem> {
    let mut grid = decode::decode(image, reading)?;
    let mut rule = reading.describe(&image.pixel);
    if let Some(nodata) = image.nodata {
        rule.to_mut().push_str(&format!(", unless nodata ({nodata})"));
    }
    if let Some(mask) = mask {
        let mut mask = page(mask)?;
        if (mask.rows, mask.cols) != (image.rows, image.cols) {
            return Err(Error::unsupported(
                "a mask of another size than its image is not supported",
            ));
        }
        mask.pixel.nodata.clear();
        let valid = decode::decode(&mask, &Reading::Stored(CellRule::default()));
        let valid = valid.map_err(|error| error.at("mask"))?;
        grid = edited(grid, move |rows, bytes, out| {
            let (width, mut buffer) = (bytes.len().max(1), Vec::new());
            for (out, valid) in
                out.chunks_mut(width).zip(valid.slab(rows, bytes, &mut buffer).iter())
            {
                out.iter_mut().zip(valid).for_each(|(out, valid)| *out &= valid);
            }
        });
        rule += ", unless masked";
    }
    let format = format!("{container} ({}, {}s)", image.compression.name(), image.chunk_name());
    let sample = match image.pixel.sample {
        sample if image.depth == 8 * sample.bytes => sample.name().to_owned(),
        _ => format!("{}-bit", image.depth),
    };
    let (georef, bands) = (geo::georef(&image.directory)?, image.pixel.bands);
    Ok(GridItem { georef, bands, ..GridItem::new(grid, format, sample, rule) })
}
