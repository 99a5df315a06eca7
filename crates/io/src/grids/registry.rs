//! The list of grid formats, and how a file's is told.

use std::path::Path;

use super::codec::Codec;
use super::formats::*;
use super::image::Image;
use super::sides::Precedence::{self, *};
use super::{mosaic, ros, sides};
use crate::bytes::{Input, extension};
use crate::format::SideFiles;
use crate::{Error, Result};

/// Every format that is known by its content, in the order in which they are tried. Text is last.
pub static FORMATS: &[&GridFormat] = &[
    &GridFormat::alone(netpbm::CODEC),
    &GridFormat::alone(npy::CODEC),
    &GridFormat::alone(npz::CODEC),
    &GridFormat::alone(nifti::CODEC),
    &GridFormat::alone(nrrd::CODEC),
    &GridFormat::alone(zarr::CODEC),
    &GridFormat::with_sides(png::CODEC, WorldFirst),
    &GridFormat::with_sides(tiff::CODEC, AuxFirst),
    &GridFormat::with_sides(jpeg::CODEC, AuxFirst),
    &GridFormat::with_sides(bmp::CODEC, WorldFirst),
    &GridFormat::with_sides(gif::CODEC, WorldFirstAndOwnNodata),
    &GridFormat::with_sides(webp::CODEC, AuxFirst),
    &GridFormat::with_sides(esri::CODEC, HeaderAndPrj),
    &GridFormat::alone(movingai::CODEC),
    &GridFormat::alone(ros::codec(|yaml, _| ros::open_map(yaml, first_picture))),
    &GridFormat::alone(mosaic::vrt_codec(|vrt, _| mosaic::open_vrt(vrt, only_image))),
    &GridFormat::alone(text::CODEC),
];

/// Headerless binary, which only `--raw` selects.
pub(crate) static RAW: GridFormat = GridFormat::alone(raw::CODEC);

/// A format, and what GDAL's driver for it makes of side files.
pub struct GridFormat {
    codec: Codec,
    pub(super) sides: Option<Precedence>,
}

impl GridFormat {
    const fn alone(codec: Codec) -> Self {
        Self { codec, sides: None }
    }

    const fn with_sides(mut codec: Codec, precedence: Precedence) -> Self {
        codec.about.side_files = SideFiles::Beside(precedence.names());
        Self { codec, sides: Some(precedence) }
    }

    /// Whether its files are numbers as text, with no header that tells their type.
    pub fn is_text(&self) -> bool {
        self.parse.is_some()
    }

    /// Whether it is a format of pictures, which a ROS map may name.
    pub(crate) fn is_picture(&self) -> bool {
        self.about.name == netpbm::CODEC.about.name || self.sides.is_some_and(|s| s != HeaderAndPrj)
    }
}

impl std::ops::Deref for GridFormat {
    type Target = Codec;

    fn deref(&self) -> &Codec {
        &self.codec
    }
}

/// The format that the file's opening fits.
pub(crate) fn detect(input: &Input) -> Option<&'static GridFormat> {
    let head = input.head();
    FORMATS.iter().copied().find(|format| (format.recognises)(&head))
}

/// The format of a file that is meant to hold grids. Any text is tried as a text grid, whose
/// reader then says what is wrong with it.
pub(crate) fn best_guess(input: &Input) -> Result<&'static GridFormat> {
    let head = input.head();
    let (text, others) = FORMATS.split_last().expect("text is the last format");
    if let Some(format) = others.iter().find(|format| (format.recognises)(&head)) {
        return Ok(format);
    }
    if let Some(error) = foreign::refusal(&head) {
        return Err(error);
    }
    if text::is_binary_data(&head) {
        let unknown = "not a known grid format; headerless binary needs --raw";
        return Err(Error::malformed(unknown).at_byte(0));
    }
    Ok(text)
}

/// Whether a file of this name could be the image of a ROS map.
pub(crate) fn may_be_picture(path: &Path) -> bool {
    let extension = extension(path);
    FORMATS.iter().any(|format| format.is_picture() && format.about.has_extension(&extension))
}

/// The first image of a picture file, without its side files, as ROS reads it.
pub(super) fn first_picture(file: &Input) -> Result<Image> {
    let format = detect(file).filter(|format| format.is_picture()).ok_or_else(|| {
        Error::unsupported("only Netpbm, PNG, TIFF, JPEG, BMP, GIF and WebP images are supported")
    })?;
    let first = (format.open)(file, &Default::default())?.next();
    first.unwrap_or_else(|| Err(Error::malformed("the file holds no image")))
}

/// The one image of a tile, with what its side files say.
pub(super) fn only_image(file: &Input) -> Result<Image> {
    let format = best_guess(file)?;
    let mut images = (format.open)(file, &Default::default())?;
    if let Some(precedence) = format.sides {
        images = sides::attach(images, file, precedence, &Default::default());
    }
    match (images.next().transpose()?, images.next()) {
        (Some(image), None) if image.slices == 1 => Ok(image),
        _ => Err(Error::unsupported("a tile must hold one grid")),
    }
}
