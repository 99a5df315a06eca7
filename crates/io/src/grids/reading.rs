//! What an image decoder is asked to make of its pixels.

use std::borrow::Cow;
use std::sync::Arc;

use super::tones::LabelColours;
pub(super) use super::tones::Tones;
use super::{GridItem, GridOptions, cautions};
use crate::Result;
use gridmill_core::grid::samples::{Classifier, Labeller, Pixel};
use gridmill_core::grid::{CellRule, CellTest, Grid};

#[derive(Clone)]
pub(super) enum Reading {
    /// Test the stored values.
    Stored(CellRule),
    /// Another reading, whose set cells keep their labels.
    Labelled(Box<Reading>),
    /// Test the brightness as shown, from 0 for black to 255 for white.
    Shade(Arc<dyn Fn(f64) -> bool + Send + Sync>),
    /// Another reading, of pixels that something outside the file says more about.
    Amended(Box<Reading>, Arc<dyn Fn(&mut Pixel) + Send + Sync>),
}

impl Reading {
    pub(super) fn of(options: &GridOptions) -> Self {
        Self::Stored(options.cells.clone()).keeping_labels(options.keeps_labels)
    }

    pub(super) fn keeping_labels(self, keeps_labels: bool) -> Self {
        if keeps_labels { Self::Labelled(Box::new(self)) } else { self }
    }

    /// If labels are wanted, the rule that chooses their band.
    pub(super) fn labels_by(&self) -> Option<&CellRule> {
        static NO_BAND: CellRule = CellRule::new(CellTest::Valid, false, None);
        match self {
            Self::Labelled(reading) => reading.cell_rule().or(Some(&NO_BAND)),
            Self::Amended(reading, _) => reading.labels_by(),
            _ => None,
        }
    }

    pub(super) fn keeps_labels(&self) -> bool {
        self.labels_by().is_some()
    }

    /// Fails if the pixels lack what the rule tests, or labels are wanted and they have none.
    pub(super) fn classifier(&self, pixel: &Pixel, tones: &Tones) -> Result<Classifier> {
        let classifier = self.test(pixel, tones)?;
        let Some(rule) = self.labels_by() else { return Ok(classifier) };
        Ok(classifier.labelled(Labeller::new(pixel, rule)?))
    }

    fn test(&self, pixel: &Pixel, tones: &Tones) -> Result<Classifier> {
        match self {
            Self::Stored(CellRule { test: CellTest::Colours(colours), invert, .. }) => {
                tones.by_colour(pixel, colours, *invert)
            }
            Self::Stored(rule) => Classifier::new(pixel, rule),
            Self::Labelled(reading) => reading.test(pixel, tones),
            Self::Shade(is_set) => by_shade(pixel, tones, &**is_set),
            Self::Amended(reading, amend) => reading.test(&amended(pixel, &**amend), tones),
        }
    }

    /// What the labels of such pixels look like, if they are wanted.
    pub(super) fn colours(&self, pixel: &Pixel, tones: &Tones) -> LabelColours {
        let labeller = self.labels_by().and_then(|rule| Labeller::new(pixel, rule).ok());
        labeller.map_or(LabelColours::None, |labeller| tones.colours_of(labeller))
    }

    /// The rule in words.
    pub(super) fn describe(&self, pixel: &Pixel) -> Cow<'static, str> {
        let mut words = match self {
            Self::Stored(rule) if rule.band.is_some() => rule.describe(pixel.bands),
            Self::Stored(rule) => rule.describe(pixel.colour_bands().count()),
            Self::Labelled(reading) => return reading.describe(pixel),
            Self::Shade(_) => "by brightness".into(),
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
            Self::Labelled(reading) => reading.cell_rule(),
            Self::Shade(_) => None,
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

    pub(super) fn lossy_warning(&self, pixel: &Pixel) -> Option<String> {
        cautions::about_lossy(self.cell_rule()?, pixel)
    }
}

fn amended(pixel: &Pixel, amend: &dyn Fn(&mut Pixel)) -> Pixel {
    let mut pixel = pixel.clone();
    amend(&mut pixel);
    pixel
}

/// The mean of the colour bands is the brightness. A pixel that is not wholly opaque has none.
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
        Tones::Palette(ref entries) => (0..)
            .zip(entries)
            .filter(|(_, entry)| is_set(Tones::shade(entry)))
            .map(|(at, _)| at)
            .collect(),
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
