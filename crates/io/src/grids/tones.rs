//! How stored values look: their brightness and their colours.

use gridmill_core::grid::samples::{Classifier, Labeller, Pixel, no_colours};
use gridmill_core::grid::{CellRule, CellTest, Number, Rgb};

use crate::Result;

/// From a level of 8 bits to one of 16.
const WIDENING: u16 = 257;

pub(super) enum Tones {
    /// Zero is black, and this value is white.
    UpToWhite(u64),
    /// Zero is white, and this value is black.
    UpToBlack(u64),
    /// The red, green and blue of each index, in 16 bits.
    Palette(Vec<[u16; 3]>),
    /// Floats, signed numbers, inks and the like.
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

    /// The brightness of a palette's entry, from 0 to 255.
    pub(super) fn shade(entry: &[u16; 3]) -> f64 {
        entry.iter().map(|&level| f64::from(level)).sum::<f64>() / f64::from(WIDENING) / 3.0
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
pub(super) enum LabelColours {
    None,
    /// A label holds a byte each of red, green and blue, from 0 to `full`.
    Levels {
        full: u64,
    },
    Palette(Vec<[u8; 3]>),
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
