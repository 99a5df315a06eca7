//! What an image decoder is asked to make of its pixels.

use std::borrow::Cow;
#[cfg(feature = "images")]
use std::sync::Arc;

use super::{GridItem, cautions};
use crate::Result;
use crate::grid::samples::{Classifier, Pixel};
use crate::grid::{CellRule, Grid};

#[derive(Clone)]
pub(super) enum Reading {
    /// Test the stored values.
    Stored(CellRule),
    /// Test the brightness as shown, from 0 for black to 255 for white.
    #[cfg(feature = "images")]
    Shade(Arc<dyn Fn(f64) -> bool + Send + Sync>),
    /// Another reading, of pixels that something outside the file says more about.
    #[cfg(feature = "images")]
    Amended(Box<Reading>, Arc<dyn Fn(&mut Pixel) + Send + Sync>),
}

/// How stored values look.
#[cfg_attr(not(feature = "images"), allow(dead_code))]
pub(super) enum Tones {
    /// Zero is black, and this value is white.
    UpToWhite(u64),
    /// Zero is white, and this value is black.
    UpToBlack(u64),
    /// The brightness of each index, from 0 to 255.
    Palette(Vec<f64>),
    /// Floats, signed numbers, inks and the like.
    Unknown,
}

#[cfg(feature = "images")]
impl Tones {
    pub(super) fn of_palette(colours: &[[u8; 3]]) -> Self {
        let shade = |rgb: &[u8; 3]| rgb.iter().map(|&level| f64::from(level)).sum::<f64>() / 3.0;
        Self::Palette(colours.iter().map(shade).collect())
    }
}

impl Reading {
    #[cfg_attr(not(feature = "images"), allow(unused_variables))]
    pub(super) fn classifier(&self, pixel: &Pixel, tones: &Tones) -> Result<Classifier> {
        match self {
            Self::Stored(rule) => Classifier::new(pixel, rule),
            #[cfg(feature = "images")]
            Self::Shade(is_set) => by_shade(pixel, tones, &**is_set),
            #[cfg(feature = "images")]
            Self::Amended(reading, amend) => reading.classifier(&amended(pixel, &**amend), tones),
        }
    }

    /// The rule in words.
    pub(super) fn describe(&self, pixel: &Pixel) -> Cow<'static, str> {
        let mut words = match self {
            Self::Stored(rule) if rule.band.is_some() => rule.describe(pixel.bands),
            Self::Stored(rule) => rule.describe(pixel.colour_bands().count()),
            #[cfg(feature = "images")]
            Self::Shade(_) => "by brightness".into(),
            #[cfg(feature = "images")]
            Self::Amended(reading, amend) => return reading.describe(&amended(pixel, &**amend)),
        };
        if !pixel.alpha.is_empty() || !pixel.key.is_empty() {
            words += ", unless transparent";
        }
        if let Some(nodata) = pixel.nodata.iter().flatten().next() {
            words.to_mut().push_str(&format!(", unless nodata ({nodata})"));
        }
        words
    }

    /// The rule, if it is stored values that are tested.
    pub(super) fn cell_rule(&self) -> Option<&CellRule> {
        match self {
            Self::Stored(rule) => Some(rule),
            #[cfg(feature = "images")]
            Self::Shade(_) => None,
            #[cfg(feature = "images")]
            Self::Amended(reading, _) => reading.cell_rule(),
        }
    }

    /// The item for a grid that was read this way. `most` is the largest value of a sample, where
    /// that is less than its type's.
    pub(super) fn item(
        &self,
        grid: Grid<'static>,
        format: impl Into<Cow<'static, str>>,
        sample: impl Into<Cow<'static, str>>,
        pixel: &Pixel,
        most: Option<u64>,
    ) -> GridItem {
        let mut item = GridItem::new(grid, format, sample, self.describe(pixel));
        item.bands = pixel.bands;
        if let Some(rule) = self.cell_rule() {
            item.warnings = cautions::about_rule(rule, pixel, most);
        }
        item
    }

    #[cfg(feature = "images")]
    pub(super) fn lossy_warning(&self, pixel: &Pixel) -> Option<String> {
        cautions::about_lossy(self.cell_rule()?, pixel)
    }
}

#[cfg(feature = "images")]
fn amended(pixel: &Pixel, amend: &dyn Fn(&mut Pixel)) -> Pixel {
    let mut pixel = pixel.clone();
    amend(&mut pixel);
    pixel
}

/// The mean of the colour bands is the brightness. A pixel that is not wholly opaque has none.
#[cfg(feature = "images")]
fn by_shade(pixel: &Pixel, tones: &Tones, is_set: &dyn Fn(f64) -> bool) -> Result<Classifier> {
    let bands: Vec<_> = pixel.colour_bands().take(3).collect();
    let count = bands.len() as u64;
    let shade = |sum: u64, full: u64| (255 * sum) as f64 / (full * count) as f64;
    let sums = match *tones {
        Tones::UpToWhite(full @ ..=0xffff) => {
            (0..=full * count).filter(|&sum| is_set(shade(sum, full))).collect()
        }
        Tones::UpToBlack(full @ ..=0xffff) => {
            (0..=full * count).filter(|&sum| is_set(shade(full * count - sum, full))).collect()
        }
        Tones::Palette(ref shades) => {
            (0..).zip(shades).filter(|&(_, &shade)| is_set(shade)).map(|(at, _)| at).collect()
        }
        _ => {
            return Err(crate::Error::unsupported(
                "only grey, RGB and palette images of up to 16 bits are supported as maps",
            ));
        }
    };
    let opaque = match *tones {
        Tones::UpToWhite(full) | Tones::UpToBlack(full) => full,
        _ => u64::MAX >> (64 - 8 * pixel.sample.bytes),
    };
    Ok(Classifier::by_sum(pixel, bands, sums, opaque))
}
