//! What an image decoder is asked to make of its pixels.

use std::borrow::Cow;
#[cfg(feature = "images")]
use std::sync::Arc;

use crate::Result;
use crate::grid::CellRule;
use crate::grid::samples::{Classifier, Pixel};

#[derive(Clone)]
pub(super) enum Reading {
    /// Test the stored values.
    Stored(CellRule),
    /// Test the brightness as shown, from 0 for black to 255 for white.
    #[cfg(feature = "images")]
    Shade(Arc<dyn Fn(f64) -> bool + Send + Sync>),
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

impl Reading {
    #[cfg_attr(not(feature = "images"), allow(unused_variables))]
    pub(super) fn classifier(&self, pixel: &Pixel, tones: &Tones) -> Result<Classifier> {
        match self {
            Self::Stored(rule) => Classifier::new(pixel, rule),
            #[cfg(feature = "images")]
            Self::Shade(is_set) => by_shade(pixel, tones, &**is_set),
        }
    }

    /// The rule in words.
    pub(super) fn describe(&self, pixel: &Pixel) -> Cow<'static, str> {
        let mut words = match self {
            Self::Stored(rule) if rule.band.is_some() => rule.describe(pixel.bands),
            Self::Stored(rule) => rule.describe(pixel.colour_bands().count()),
            #[cfg(feature = "images")]
            Self::Shade(_) => "by brightness".into(),
        };
        if !pixel.alpha.is_empty() || !pixel.key.is_empty() {
            words += ", unless transparent";
        }
        words
    }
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
