//! TIFF, BigTIFF and GeoTIFF. Each full-size image is an item; overviews and masks are not.
//!
//! The tags are read here and the chunks handed to codec crates, because general TIFF decoders
//! return pixels as shown, a whole strip at a time, and a mask needs them as stored, row by row.

mod codec;
mod crs;
mod decode;
mod directory;
mod geo;
mod page;

use crate::grid::CellRule;
use crate::read::bytes::Input;
use crate::read::grids::bits::edited;
use crate::read::grids::item::until_error;
use crate::read::grids::reading::Reading;
use crate::read::grids::{GridItem, GridItems, PendingGrid};
use crate::{Error, Result};
use directory::{Chain, Directory, Tag};
use page::Page;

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
    let mut chain = Chain::new(input)?;
    let container = if chain.is_big() { "bigtiff" } else { "tiff" };
    let mut upcoming = None;
    Ok(until_error(move || {
        let (mut image, mut mask) = (upcoming.take(), None);
        // A break in the chain fails the image before it too, as its mask may be what is lost.
        while let Some(directory) = chain.next()? {
            match role(&directory)? {
                Role::Image if image.is_some() => {
                    upcoming = Some(directory);
                    break;
                }
                Role::Image => image = Some(directory),
                Role::Mask if image.is_some() => mask = mask.or(Some(directory)),
                Role::Mask | Role::Overview => {}
            }
        }
        let reading = reading.clone();
        Ok(image.map(|image| match page(image) {
            Ok(image) => PendingGrid::new((image.rows * image.cols) as u64, move || {
                load(&image, mask, &reading, container)
            }),
            Err(error) => PendingGrid::failed(error),
        }))
    }))
}

fn page(directory: Directory) -> Result<Page> {
    let offset = directory.offset;
    Page::new(directory).map_err(|error| error.at(format_args!("directory at byte {offset}")))
}

fn load(
    image: &Page,
    mask: Option<Directory>,
    reading: &Reading,
    container: &str,
) -> Result<GridItem> {
    let mut grid = decode::decode(image, reading)?;
    let mut rule = reading.describe(&image.pixel);
    if let Some(nodata) = image.pixel.hidden.first() {
        rule.to_mut().push_str(&format!(", unless nodata ({nodata})"));
    }
    if let Some(mask) = mask {
        let mut mask = page(mask)?;
        if (mask.rows, mask.cols) != (image.rows, image.cols) {
            return Err(Error::unsupported(
                "a mask of another size than its image is not supported",
            ));
        }
        mask.pixel.hidden.clear();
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
