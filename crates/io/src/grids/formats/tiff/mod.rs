//! TIFF, BigTIFF and GeoTIFF. Each full-size image is an item; overviews and masks are not.
//!
//! The tags are read here and the chunks handed to codec crates. The `tiff` crate would not do: it
//! returns pixels as shown (min-is-white inverted), a whole strip at a time, where a mask needs
//! them as stored, row by row. It also ignores FillOrder, which gives wrong pixels, fails on some
//! tiled LZW, and refuses palettes and Group 3 fax.

mod axes;
mod codec;
mod colours;
mod decode;
mod directory;
mod geo;
mod lerc;
mod page;
mod pictures;
mod stack;
mod write;

use std::sync::Arc;

use gridmill_core::grid::CellRule;

use crate::bytes::Input;
use crate::grids::codec::{Codec, compressed};
use crate::grids::declared::Declared;
use crate::grids::image::{Image, Images, SampleOrigin};
use crate::grids::item::until_error;
use crate::grids::layout::{FileLayout, ShortAxis};
use crate::{Error, Result};
use axes::Series;
use directory::{Chain, Directory, Tag};
use page::{GDAL_METADATA, NEW_SUBFILE_TYPE, TiffPage};
pub(in crate::grids) use write::mask_file_bytes;

pub(in crate::grids) const CODEC: Codec = Codec {
    write: Some(write::WRITER),
    ..Codec::new(
        compressed("tiff", &["tif", "tiff", "btf", "tf8"]),
        |head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]),
        open,
    )
};

const SUBFILE_TYPE: Tag = Tag(255, "SubfileType");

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

fn open(input: &Input, layout: &FileLayout) -> Result<Images> {
    CODEC.expect(input)?;
    let mut pages = FullSize { chain: Chain::new(input)?, upcoming: None };
    let (mut is_first, short_axis) = (true, layout.short_axis);
    let directories = until_error(move || {
        let Some((image, mask)) = pages.next()? else { return Ok(None) };
        Ok(Some((image, mask, std::mem::take(&mut is_first) && pages.upcoming.is_none())))
    });
    let mut series = layout.needs_stacking.then(Series::default);
    Ok(Box::new(directories.flat_map(move |found| {
        let images = found.and_then(|(image, mask, is_alone)| {
            let first = page(image)?;
            if let Some(series) = &mut series {
                series.start_at(&first)?;
            }
            slices_of(first, mask, is_alone, short_axis, series.as_mut())
        });
        images.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
    })))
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

/// The images of one directory: one, unless it stands for a stack. `is_alone` tells that the file
/// has no other.
fn slices_of(
    first: TiffPage,
    mask: Option<Directory>,
    is_alone: bool,
    short_axis: ShortAxis,
    series: Option<&mut Series>,
) -> Result<Images> {
    let stack::Slices { count, step, warning, may_be_stack } = stack::slices(&first, is_alone)?;
    let mut image = image_of(first.clone())?;
    let declared = metadata(&first.directory)?;
    declared.scale(&mut image.pixel);
    declared.set_nodata(&mut image.pixel);
    image.band_notes = declared.band_notes;
    image.placement = geo::placement(&first.directory)?;
    image.warnings.extend(warning);
    image.stacking = series.and_then(|series| series.take(count as usize));
    if may_be_stack {
        let Image { rows, cols, pixel: ref mut planes, .. } = image;
        let count = planes.bands;
        if short_axis == ShortAxis::Unstated {
            return Err(Error::usage(format!(
                "an array of {count}x{rows}x{cols} was saved as one colour image: --stack reads \
                 it as {count} grids, and --as-bands as one"
            )));
        }
        if short_axis == ShortAxis::HasChosenBand {
            planes.alpha.clear();
        }
        image.splits_bands = short_axis == ShortAxis::Stack;
    }
    if let Some(mask) = mask {
        let mask = page(mask).and_then(image_of).map_err(|error| error.at("mask"))?;
        expect_same_size(&mask, &image)?;
        image.valid = Some(Arc::new(move |window| {
            let cells = mask.bare_cells(&CellRule::default(), window);
            cells.map(|cells| cells.get(0)).map_err(|error| error.at("mask"))
        }));
    }
    if count == 1 {
        return Ok(image.alone());
    }
    Ok(Box::new((0..count).map(move |index| {
        let mut slice = first.clone();
        slice.shift = index * step;
        Ok(Image { decoder: Arc::new(slice), ..image.clone() })
    })))
}

fn page(directory: Directory) -> Result<TiffPage> {
    let offset = directory.offset;
    TiffPage::new(directory).map_err(|error| error.at(format_args!("directory at byte {offset}")))
}

fn image_of(page: TiffPage) -> Result<Image> {
    let (page, input) = (Arc::new(page.clone()), &page.directory.file.input);
    let container = if input.bytes(2..4).contains(&43) { "bigtiff" } else { "tiff" };
    let format = format!("{container} ({}, {}s)", page.compression.name(), page.chunk_name());
    let mut image = Image {
        depth: page.depth,
        tones: page.tones()?,
        colour_tags: page.colour_tags()?,
        origin: if pictures::is_lossy(&page) { SampleOrigin::Lossy } else { SampleOrigin::Exact },
        ..Image::new(input, format, [page.rows, page.cols], page.pixel.clone(), page.clone())
    };
    if page.depth != 8 * page.pixel.sample.bytes {
        image.sample = format!("{}-bit", page.depth).into();
    }
    Ok(image)
}

/// Writers put stray characters in this XML, which matters only if it tells of the values.
fn metadata(directory: &Directory) -> Result<Declared> {
    let Some(xml) = directory.text(GDAL_METADATA, MAX_METADATA_BYTES)? else {
        return Ok(Declared::default());
    };
    Declared::parse(&xml).or_else(|error| {
        let matters =
            ["\"scale\"", "\"offset\"", "NODATA_VALUES"].iter().any(|key| xml.contains(key));
        if matters { Err(error.at(GDAL_METADATA.1)) } else { Ok(Declared::default()) }
    })
}

/// The first page of the TIFF in a `.msk` file, and what its tags declare.
pub(in crate::grids) fn mask_file(file: &Input) -> Result<(Image, Declared)> {
    CODEC.expect(file)?;
    let directory = Chain::new(file)?.next()?;
    let directory = directory.ok_or_else(|| Error::malformed("the file holds no image"))?;
    let declared = metadata(&directory)?;
    Ok((image_of(page(directory)?)?, declared))
}

pub(in crate::grids) fn expect_same_size(mask: &Image, image: &Image) -> Result<()> {
    if mask.area() != image.area() {
        return Err(Error::unsupported("a mask of another size than its image is not supported"));
    }
    Ok(())
}
