//! How stored values look: their brightness and their colours.

use std::sync::Arc;

use gridmill_core::grid::samples::{Classifier, Labeller, Pixel, Values, no_colours};
use gridmill_core::grid::{CellRule, CellTest, Number, Rgb};

use crate::{Error, Result};

/// From a level of 8 bits to one of 16.
const WIDENING: u16 = 257;
/// The thousandths that red, green and blue add to the brightness, as in ITU-R BT.601.
const LUMA_WEIGHTS: [u32; 3] = [299, 587, 114];

/// What the values of an image look like.
#[derive(Clone)]
pub enum Tones {
    /// Zero is black, and this value is white.
    UpToWhite(u64),
    /// Zero is white, and this value is black.
    UpToBlack(u64),
    /// The red, green and blue of each index, in 16 bits.
    Palette(Vec<[u16; 3]>),
    /// The bands are those of this colour space, such as CMYK.
    Encoded(&'static str),
    /// Floats, signed numbers and the like.
    Unknown,
}

/// TIFF writers widen a level by 256 or by 257, and the high byte undoes both.
fn narrowed(entry: &[u16; 3]) -> [u8; 3] {
    entry.map(|level| level.to_be_bytes()[0])
}

/// The value from 0 to `full` that is exactly this level of 8 bits.
fn scaled(level: u8, full: u64) -> Option<Number> {
    let product = i128::from(level) * i128::from(full);
    (product % 255 == 0).then_some(Number::Integer(product / 255))
}

impl Tones {
    pub(super) fn of_palette(colours: &[[u8; 3]]) -> Self {
        Self::Palette(
            colours.iter().map(|rgb| rgb.map(|level| u16::from(level) * WIDENING)).collect(),
        )
    }

    pub fn palette(&self) -> Option<&[[u16; 3]]> {
        if let Self::Palette(entries) = self { Some(entries) } else { None }
    }

    /// The colour of each value of one band, if they are at most 256.
    pub fn colours(&self) -> Option<Vec<[u8; 3]>> {
        let ramp = |full: u64| (0..=full).map(move |level| [(255 * level / full) as u8; 3]);
        match *self {
            Self::Palette(ref entries) => Some(entries.iter().map(narrowed).collect()),
            Self::UpToWhite(full @ ..256) => Some(ramp(full).collect()),
            Self::UpToBlack(full @ ..256) => Some(ramp(full).rev().collect()),
            _ => None,
        }
    }

    /// The grey of each index, if there is a palette and it holds nothing else.
    pub fn greys(&self) -> Option<Arc<[u8]>> {
        let entries = self.palette().filter(|entries| !entries.is_empty())?.iter().map(narrowed);
        entries.map(|rgb| (rgb == [rgb[0]; 3]).then_some(rgb[0])).collect()
    }

    /// Sets the pixels whose brightness, from 0 to 255, `is_set`. One that is not wholly opaque has
    /// none; `opacities` are those of a palette's entries.
    pub(super) fn by_shade(
        &self,
        pixel: &Pixel,
        opacities: &[u8],
        is_set: &dyn Fn(f64) -> bool,
    ) -> Result<Classifier> {
        let shade = |level: u64, full: u64| (255 * level) as f64 / full as f64;
        let (levels, full): (Values, _) = match *self {
            Self::UpToWhite(full @ ..=0xffff) => {
                ((0..=full).filter(|&level| is_set(shade(level, full))).collect(), full)
            }
            Self::UpToBlack(full @ ..=0xffff) => {
                ((0..=full).filter(|&level| is_set(shade(full - level, full))).collect(), full)
            }
            Self::Palette(ref entries) => {
                let sets = |&(index, entry): &(usize, &[u16; 3])| {
                    let parts = narrowed(entry).into_iter().zip(LUMA_WEIGHTS);
                    let luma: u32 = parts.map(|(level, weight)| u32::from(level) * weight).sum();
                    opacities.get(index).is_none_or(|&opacity| opacity == u8::MAX)
                        && is_set(((luma + 500) / 1000).into())
                };
                let indices =
                    entries.iter().enumerate().filter(sets).map(|(index, _)| index as u64);
                (indices.collect(), u8::MAX.into())
            }
            _ => {
                return Err(Error::unsupported(
                    "only grey, RGB and palette images of up to 16 bits are supported as maps",
                ));
            }
        };
        Ok(Classifier::by_brightness(pixel, LUMA_WEIGHTS, &levels, full))
    }

    /// Sets the pixels that have one of these colours, or with `invert` the other valid ones.
    pub(super) fn by_colour(
        &self,
        pixel: &Pixel,
        colours: &[Rgb],
        invert: bool,
    ) -> Result<Classifier> {
        let bands: Vec<_> = pixel.colour_bands().collect();
        let greys = colours.iter().filter(|rgb| rgb.0 == [rgb.0[0]; 3]).map(|rgb| rgb.0[0]);
        let values = match (self, &bands[..]) {
            (&Self::UpToWhite(full), &[red, green, blue]) => {
                let stored = colours.iter().filter_map(|&Rgb([red, green, blue])| {
                    Some([scaled(red, full)?, scaled(green, full)?, scaled(blue, full)?])
                });
                return Ok(Classifier::by_colour(pixel, [red, green, blue], stored, invert));
            }
            (&Self::UpToWhite(full), [_]) => greys.filter_map(|grey| scaled(grey, full)).collect(),
            (&Self::UpToBlack(full), [_]) => {
                greys.filter_map(|grey| scaled(255 - grey, full)).collect()
            }
            (Self::Palette(entries), [_]) => {
                let found =
                    (0..).zip(entries).filter(|(_, entry)| colours.contains(&Rgb(narrowed(entry))));
                found.map(|(index, _)| Number::Integer(index)).collect()
            }
            _ => return Err(no_colours()),
        };
        Classifier::new(pixel, &CellRule::new(CellTest::OneOf(values), invert, None))
    }

    /// What the labels that `labeller` makes look like.
    pub(super) fn colours_of(&self, labeller: Labeller) -> LabelColours {
        match (self, labeller) {
            (&Self::UpToWhite(full), Labeller::Colour(_)) => LabelColours::Levels { full },
            (Self::Palette(entries), Labeller::Band(0, _)) => {
                LabelColours::Palette(entries.iter().map(narrowed).collect())
            }
            _ => LabelColours::None,
        }
    }
}

/// The colours that an image's labels stand for.
#[derive(Clone)]
pub(super) enum LabelColours {
    None,
    /// A label holds a byte each of red, green and blue, from 0 to `full`.
    Levels {
        full: u64,
    },
    Palette(Arc<[[u8; 3]]>),
}

impl LabelColours {
    pub(super) fn get(&self, label: i64) -> Option<[u8; 3]> {
        match self {
            Self::None => None,
            &Self::Levels { full } => {
                let [0, 0, 0, 0, 0, levels @ ..] = label.to_be_bytes() else { return None };
                Some(
                    levels.map(|level| ((255 * u64::from(level) + full / 2) / full).min(255) as u8),
                )
            }
            Self::Palette(colours) => colours.get(usize::try_from(label).ok()?).copied(),
        }
    }
}
