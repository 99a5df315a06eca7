//! What a format finds in a file: images that are described, and not yet decoded.
//!
//! An image's [`Decoder`] has two products. *Cells* are what solvers take: a bit for each pixel,
//! from a test of its values. *Pixels* are the samples themselves, for cutting and converting.

use std::borrow::Cow;
use std::sync::Arc;

use gridmill_core::grid::samples::{Classifier, Pixel, SampleKind};
use gridmill_core::grid::{Area, CellRule, Grid};
use gridmill_geo::{CoordinateSystem, Georef};

use super::axes::{Patch, Stacking};
use super::tones::Tones;
use crate::Result;
use crate::bytes::Input;

/// The images of one file, found one by one. An error stands for one item.
pub type Images = Box<dyn Iterator<Item = Result<Image>> + Send>;

/// Decodes which cells of an image hold data. Those outside a given area may be left clear.
pub type ValidCells = Arc<dyn Fn(Option<&Area>) -> Result<Grid<'static>> + Send + Sync>;

/// A picture, or a stack of pictures that are stored alike.
#[derive(Clone)]
pub struct Image {
    pub input: Input,
    pub rows: usize,
    pub cols: usize,
    /// The pictures in the stack, each of which becomes an item.
    pub slices: usize,
    pub pixel: Pixel,
    /// Bits of one sample in the file. In [`Pixels`] it has its whole type.
    pub depth: usize,
    pub tones: Tones,
    /// The opacity of the first entries of a palette.
    pub opacities: Vec<u8>,
    /// TIFF's tags on what the bands mean, for a copy to repeat.
    pub colour_tags: Vec<(u16, Vec<u16>)>,
    /// The same for the names and units of the bands, in GDAL's XML.
    pub band_notes: String,
    /// The format and its variant, such as `pbm (P4)`.
    pub format: Cow<'static, str>,
    /// The type of the samples in words, such as `uint8`.
    pub sample: Cow<'static, str>,
    pub origin: SampleOrigin,
    /// What the default test sets, if that is more than "not zero".
    pub meaning: Option<Meaning>,
    /// If it is a ROS map, the lines of its YAML that hold for any part of it.
    pub ros_settings: Option<String>,
    /// Whether each band is to be an item of its own.
    pub splits_bands: bool,
    pub placement: Placement,
    /// Its place on the map, from `placement` and the side files.
    pub georef: Option<Georef>,
    pub valid: Option<ValidCells>,
    /// How its slices, and those of the images after it, make volumes.
    pub stacking: Option<Stacking>,
    pub patch: Option<PatchForm>,
    /// Names the image in its errors, if the file's name is not enough.
    pub context: Option<String>,
    pub warnings: Vec<String>,
    pub decoder: Arc<dyn Decoder>,
}

/// How a format of volumes writes a box of one: some bytes that open the file, and then the pixels.
#[derive(Clone)]
pub struct PatchForm {
    pub extension: &'static str,
    pub opening: Arc<dyn Fn(Patch) -> Vec<u8> + Send + Sync>,
}

/// What a file says of its own place on a map.
#[derive(Clone, Default)]
pub struct Placement {
    pub transform: Option<[f64; 6]>,
    pub crs: Option<CoordinateSystem>,
}

/// Where an image's samples came from, which affects how they are tested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SampleOrigin {
    Exact,
    /// Compression has changed them.
    Lossy,
    /// They were parsed from text, which has no type.
    Text,
    /// They are an array's, which does not say whether a fourth band is opacity.
    Array,
}

/// The cells that a kind of map sets by default.
#[derive(Clone)]
pub struct Meaning {
    pub words: String,
    /// Whether a brightness from 0 to 255 is set. `None` if it is the values other than zero.
    pub sets_shade: Option<Arc<dyn Fn(f64) -> bool + Send + Sync>>,
}

/// The test by which a decoder turns pixels into cells.
pub struct CellRequest<'a> {
    /// It has a labeller if the cells must keep their labels.
    pub classifier: Arc<Classifier>,
    /// What the classifier was made from, for a decoder that parses numbers of several types.
    pub pixel: &'a Pixel,
    pub rule: &'a CellRule,
    /// Cells outside it may be left clear.
    pub window: Option<&'a Area>,
}

pub trait Decoder: Send + Sync {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices>;

    /// A format with tiles decodes them as they are read. Others decode all now.
    fn pixels(&self, image: &Image) -> Result<Arc<dyn Pixels>>;
}

/// The samples of an image, in memory that does not grow with it.
pub trait Pixels: Send + Sync {
    /// Fills `out` with the pixels of an area, row after row, their bands interleaved and each
    /// sample in the type and byte order of the image's `pixel`. It must not call rayon.
    fn read(&self, slice: usize, area: &Area, out: &mut [u8]) -> Result<()>;
}

/// The cells of each slice of an image.
pub enum Slices {
    One(Grid<'static>),
    Many(Box<dyn Fn(usize) -> Grid<'static> + Send + Sync>),
}

impl Slices {
    pub fn new(count: usize, get: impl Fn(usize) -> Grid<'static> + Send + Sync + 'static) -> Self {
        if count == 1 { Self::One(get(0)) } else { Self::Many(Box::new(get)) }
    }

    pub fn get(&self, slice: usize) -> Grid<'static> {
        match self {
            Self::One(grid) => grid.clone(),
            Self::Many(get) => get(slice),
        }
    }
}

impl Image {
    /// One picture of plain numbers, for a format to say more about.
    pub fn new(
        input: &Input,
        format: impl Into<Cow<'static, str>>,
        [rows, cols]: [usize; 2],
        pixel: Pixel,
        decoder: Arc<dyn Decoder>,
    ) -> Self {
        Self {
            input: input.clone(),
            rows,
            cols,
            slices: 1,
            depth: 8 * pixel.sample.bytes,
            tones: Tones::Unknown,
            opacities: Vec::new(),
            colour_tags: Vec::new(),
            band_notes: String::new(),
            format: format.into(),
            sample: pixel.sample.name().into(),
            pixel,
            origin: SampleOrigin::Exact,
            meaning: None,
            ros_settings: None,
            splits_bands: false,
            placement: Placement::default(),
            georef: None,
            valid: None,
            stacking: None,
            patch: None,
            context: None,
            warnings: Vec::new(),
            decoder,
        }
    }

    /// The images of a file that holds only this one.
    pub fn alone(self) -> Images {
        Box::new(std::iter::once(Ok(self)))
    }

    pub fn area(&self) -> Area {
        Area { rows: 0..self.rows, cols: 0..self.cols }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.pixel.bands * self.pixel.sample.bytes
    }

    /// The largest value of a sample, where that is less than its type's.
    pub fn reduced_maximum(&self) -> Option<u64> {
        let most = match (&self.tones, self.pixel.sample.kind) {
            (_, SampleKind::Bool) => 1,
            (_, SampleKind::Signed | SampleKind::Float) => return None,
            (&Tones::UpToWhite(full) | &Tones::UpToBlack(full), _) => full,
            _ => u64::MAX >> (64 - self.depth),
        };
        (i128::from(most) < self.pixel.sample.integer_bounds().1).then_some(most)
    }

    /// Whether a PNG can hold its samples, and say what they are.
    pub fn fits_png(&self) -> bool {
        let Pixel { sample, bands, ref alpha, .. } = self.pixel;
        let widest = if self.tones.palette().is_some() { 1 } else { 2 };
        matches!(sample.kind, SampleKind::Bool | SampleKind::Unsigned)
            && sample.bytes <= widest
            && !matches!(self.tones, Tones::Encoded(_))
            && matches!((bands, &alpha[..]), (1 | 3, []) | (2, [1]) | (4, [3]))
    }

    /// The cells under a rule for stored values, with no nodata or opacity.
    pub fn bare_cells(&self, rule: &CellRule, window: Option<&Area>) -> Result<Slices> {
        let pixel = &Pixel::new(self.pixel.sample, self.pixel.bands);
        let classifier = Arc::new(Classifier::new(pixel, rule)?);
        self.decoder.cells(self, &CellRequest { classifier, pixel, rule, window })
    }

    pub fn explain(&self, error: crate::Error) -> crate::Error {
        match &self.context {
            Some(context) => error.at(context),
            None => error,
        }
    }
}
