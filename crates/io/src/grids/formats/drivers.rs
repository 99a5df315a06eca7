//! Joins each image decoder to the side files, as GDAL's driver for its format does.

use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, SampleKind, SampleType};
use gridmill_core::grid::{CellRule, Number};

use super::images::{BMP, GIF, JPEG, PNG, TIFF, WEBP};
use super::{GridFormat, bmp, gif, jpeg, netpbm, png, tiff, webp};
use crate::bytes::Input;
use crate::grids::cautions::{about_rule, most_of_depth};
use crate::grids::reading::Reading;
use crate::grids::sides::{Placement, Precedence, Sides};
use crate::grids::{GridItems, GridOptions, PendingGrid};
use crate::{Error, Result};

/// What GDAL makes of the side files of one format that holds a single picture.
struct Driver {
    format: &'static GridFormat,
    decode: fn(&Input, Reading) -> Result<GridItems>,
    precedence: Precedence,
    /// Whether an `.aux.xml` may give nodata to a picture that has no transparent value.
    takes_nodata: bool,
}

impl Driver {
    const fn new(
        format: &'static GridFormat,
        decode: fn(&Input, Reading) -> Result<GridItems>,
        precedence: Precedence,
    ) -> Self {
        Self { format, decode, precedence, takes_nodata: true }
    }

    fn read(&self, input: &Input, options: &GridOptions) -> Result<GridItems> {
        self.format.expect(input)?;
        let sides = Sides::open(input, self.precedence)?;
        let mut reading = Reading::of(options);
        if self.takes_nodata && sides.declared.has_nodata() {
            let declared = sides.declared.clone();
            let amend = move |pixel: &mut Pixel| {
                if pixel.hidden.is_empty() && pixel.key.is_empty() {
                    declared.amend(pixel);
                }
            };
            reading = Reading::Amended(Box::new(reading), Arc::new(amend));
        }
        let rule = options.cells.clone();
        let picture = only((self.decode)(input, reading)?)?;
        Ok(picture.then(move |item| sides.finish(item, Placement::default(), &rule)).alone())
    }
}

fn only(mut items: GridItems) -> Result<PendingGrid> {
    items.next().ok_or_else(|| Error::malformed("the file holds no image"))
}

pub(super) fn read_png(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let items = Driver::new(&PNG, png::images, Precedence::WorldFirst).read(input, options)?;
    let warnings = png_cautions(input, &options.cells);
    Ok(warnings.into_iter().fold(only(items)?, PendingGrid::warning).alone())
}

/// The bit depth and the colour type stand at fixed places in the header.
fn png_cautions(input: &Input, rule: &CellRule) -> Vec<String> {
    const HAS_COLOUR: u8 = 2;
    const PALETTE: u8 = 3;
    let [depth @ 1..=16, colour] = *input.bytes(24..26) else { return Vec::new() };
    let sample = SampleType::native(SampleKind::Unsigned, usize::from(depth).div_ceil(8));
    let bands = if colour & HAS_COLOUR != 0 && colour != PALETTE { 3 } else { 1 };
    about_rule(rule, &Pixel::new(sample, bands), most_of_depth(depth.into()))
}

pub(super) fn read_tiff(input: &Input, options: &GridOptions) -> Result<GridItems> {
    TIFF.expect(input)?;
    let sides = Sides::open(input, Precedence::AuxFirst)?;
    tiff::images(input, Reading::of(options), sides, options.bounds())
}

pub(super) fn read_jpeg(input: &Input, options: &GridOptions) -> Result<GridItems> {
    Driver::new(&JPEG, jpeg::images, Precedence::AuxFirst).read(input, options)
}

pub(super) fn read_bmp(input: &Input, options: &GridOptions) -> Result<GridItems> {
    Driver::new(&BMP, bmp::images, Precedence::WorldFirst).read(input, options)
}

pub(super) fn read_gif(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let driver = Driver::new(&GIF, gif::images, Precedence::WorldFirst);
    Driver { takes_nodata: false, ..driver }.read(input, options)
}

pub(super) fn read_webp(input: &Input, options: &GridOptions) -> Result<GridItems> {
    Driver::new(&WEBP, webp::images, Precedence::AuxFirst).read(input, options)
}

/// The first picture of an image of any format, without side files, as ROS reads it.
pub(super) fn first_of(image: &Input, reading: Reading) -> Result<PendingGrid> {
    let head = image.head();
    let is = |format: &GridFormat| (format.recognises)(&head);
    only(match () {
        _ if is(&netpbm::FORMAT) => netpbm::images(image, reading),
        _ if is(&PNG) => png::images(image, hiding_translucent_entries(image, reading))?,
        _ if is(&TIFF) => tiff::images(image, reading, Sides::default(), None)?,
        _ if is(&JPEG) => jpeg::images(image, reading)?,
        _ if is(&BMP) => bmp::images(image, reading)?,
        _ if is(&GIF) => gif::images(image, reading)?,
        _ if is(&WEBP) => webp::images(image, reading)?,
        _ => {
            return Err(Error::unsupported(
                "only Netpbm, PNG, TIFF, JPEG, BMP, GIF and WebP images are supported",
            ));
        }
    })
}

/// A palette entry that is not wholly opaque has no shade.
fn hiding_translucent_entries(image: &Input, reading: Reading) -> Reading {
    if reading.cell_rule().is_some() {
        return reading;
    }
    // The decoder proper reports a damaged header.
    let Ok(png) = ::png::Decoder::new(image.reader()).read_info() else { return reading };
    let info = png.info();
    let alphas = info.trns.as_deref().filter(|_| info.color_type == ::png::ColorType::Indexed);
    let translucent = (0..).zip(alphas.unwrap_or_default()).filter(|&(_, &alpha)| alpha < u8::MAX);
    let hidden: Vec<_> = translucent.map(|(index, _)| Number::Integer(index)).collect();
    Reading::Amended(Box::new(reading), Arc::new(move |pixel| pixel.hidden.extend(&hidden)))
}
