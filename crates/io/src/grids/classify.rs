//! From an image to its cells: what the user's test of value means for such pixels.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::sync::Arc;

use gridmill_core::grid::samples::{Classifier, Labeller, Pixel, SampleKind};
use gridmill_core::grid::{Area, CellRule, CellTest, Grid, Number};

use super::cautions;
use super::grey_labels::with_grey_labels;
use super::image::{CellRequest, Image, Meaning, SampleOrigin, Slices};
use super::item::GridItem;
use super::options::GridOptions;
use super::tones::LabelColours;
use crate::{Error, Result};

/// Half of the full scale of a lossy image, all of which have 8 bits.
const LOSSY_THRESHOLD: i128 = 128;

/// The options that decide a cell by its own pixel.
#[derive(Clone, Default)]
pub(super) struct ValueTest {
    pub(super) rule: CellRule,
    /// Whether palettes and scales are passed over.
    pub(super) stored: bool,
    pub(super) keeps_labels: bool,
}

/// The cells of an image's slices, and the description that their items share.
pub(super) struct Classified {
    slices: Slices,
    valid: Option<Grid<'static>>,
    /// The label of each index, where that is a palette's grey.
    greys: Option<Arc<[u8]>>,
    /// The rule in words, for `info`.
    words: Cow<'static, str>,
    colours: LabelColours,
    /// What is doubtful about the test.
    pub(super) warnings: Vec<String>,
}

impl Classified {
    pub(super) fn item(&self, image: &Image, slice: usize) -> Result<GridItem> {
        let mut grid = self.slices.get(slice);
        if let Some(greys) = &self.greys {
            grid = with_grey_labels(grid, Arc::clone(greys));
        }
        if let Some(valid) = &self.valid {
            grid = grid.within(valid).map_err(|error| error.at("mask"))?;
        }
        let mut item =
            GridItem::new(grid, image.format.clone(), image.sample.clone(), self.words.clone());
        (item.bands, item.colours) = (image.pixel.bands, self.colours.clone());
        item.georef.clone_from(&image.georef);
        if slice == 0 {
            item.warnings = [&image.warnings[..], &self.warnings].concat();
        }
        Ok(item)
    }
}

impl ValueTest {
    pub(super) fn of(options: &GridOptions) -> Self {
        Self {
            rule: options.cells.clone(),
            stored: options.stored,
            keeps_labels: options.keeps_labels,
        }
    }

    /// Decodes the image. Cells outside `window` may be left clear.
    pub(super) fn apply(&self, image: &Image, window: Option<&Area>) -> Result<Classified> {
        let mut reader = ValueReader::new(image, self)?;
        let is_default = self.rule.test == CellTest::NonZero && self.rule.band.is_none();
        let meaning = image.meaning.as_ref().filter(|_| is_default);
        let mut rule = reader.with_default_test(self.rule.clone());
        let mut warnings = Vec::new();
        let slices = if let Some(Meaning { sets_shade: Some(sets), .. }) = meaning {
            let sets = |shade| sets(shade) != rule.invert;
            let classifier = image.tones.by_shade(&reader.pixel, &image.opacities, &sets)?;
            reader.decode_with(classifier, &rule, window, self.keeps_labels)?
        } else {
            if !self.stored {
                let is_lossy = reader.is_lossy(&rule);
                cautions::refuse_misleading(&self.rule, image, is_lossy, self.keeps_labels)?;
            }
            warnings = reader.cautions(&rule)?;
            let mut slices = reader.decode(&rule, window, self.keeps_labels)?;
            if !self.stored && reader.has_mask_in_alpha(&slices, &self.rule)? {
                rule = reader.test_alpha(&self.rule)?;
                slices = reader.decode(&rule, window, self.keeps_labels)?;
            }
            slices
        };
        let mut words = match meaning {
            Some(meaning) if rule.invert => format!("not ({})", meaning.words).into(),
            Some(meaning) => meaning.words.clone().into(),
            None => reader.describe(&rule),
        };
        let valid = image.valid.as_ref().map(|valid| valid(window)).transpose()?;
        if valid.is_some() {
            words += ", unless masked";
        }
        let greys = reader.greys.take().filter(|_| self.keeps_labels);
        let colours = match &greys {
            Some(_) => LabelColours::Palette((0..=u8::MAX).map(|grey| [grey; 3]).collect()),
            None if self.keeps_labels => {
                image.tones.colours_of(Labeller::new(&reader.pixel, &rule)?)
            }
            None => LabelColours::None,
        };
        Ok(Classified { slices, valid, greys, words, colours, warnings })
    }
}

/// Reads one image's pixels as values.
struct ValueReader<'a> {
    image: &'a Image,
    /// The image's pixel, without any scaling or opacity that the test ignores.
    pixel: Cow<'a, Pixel>,
    /// The value of each index, if the palette holds only greys.
    greys: Option<Arc<[u8]>>,
    is_stored: bool,
}

impl<'a> ValueReader<'a> {
    fn new(image: &'a Image, test: &ValueTest) -> Result<Self> {
        let mut pixel = Cow::Borrowed(&image.pixel);
        if test.stored && !pixel.scalings.is_empty() {
            pixel.to_mut().scalings.clear();
        }
        match test.rule.band_index(pixel.bands)? {
            // Opacity that is tested itself hides nothing.
            Some(band) if pixel.alpha.contains(&band) => pixel.to_mut().alpha.clear(),
            None if is_rgba_array(image)? => pixel.to_mut().alpha.push(3),
            _ => {}
        }
        let greys = image.tones.greys().filter(|_| !test.stored);
        Ok(Self { image, pixel, greys, is_stored: test.stored })
    }

    /// Whether the tested band was compressed with loss. Lossy formats keep opacity exact.
    fn is_lossy(&self, rule: &CellRule) -> bool {
        self.image.origin == SampleOrigin::Lossy
            && rule.band.is_none_or(|band| !self.image.pixel.alpha.contains(&(band.get() - 1)))
    }

    /// Compression leaves no area exactly at zero, so a lossy image is cut at half of full scale.
    fn with_default_test(&self, mut rule: CellRule) -> CellRule {
        if rule.test == CellTest::NonZero && self.is_lossy(&rule) {
            let half = Number::Integer(LOSSY_THRESHOLD);
            let scaling = self.pixel.scaling_of(rule.band.map_or(0, |band| band.get() - 1));
            rule.test = CellTest::AtLeast(scaling.map_or(half, |scaling| scaling.physical(half)));
        }
        rule
    }

    fn cautions(&self, rule: &CellRule) -> Result<Vec<String>> {
        let most = self.image.reduced_maximum().filter(|_| self.greys.is_none());
        let is_strict = !self.is_stored && self.image.tones.palette().is_none();
        cautions::about_numbers(rule, &self.pixel, most, is_strict)
    }

    fn decode(&self, rule: &CellRule, window: Option<&Area>, labels: bool) -> Result<Slices> {
        let classifier = match (&rule.test, &self.greys) {
            (CellTest::Colours(colours), _) => {
                self.image.tones.by_colour(&self.pixel, colours, rule.invert)?
            }
            (_, Some(greys)) => {
                let set = (0..).zip(greys.iter()).filter(|(_, grey)| rule.sets(whole(**grey)));
                let indices =
                    CellTest::OneOf(set.map(|(index, _)| Number::Integer(index)).collect());
                let unscaled = Pixel { scalings: Vec::new(), ..Pixel::clone(&self.pixel) };
                Classifier::new(&unscaled, &indices.into())?
            }
            _ => Classifier::new(&self.pixel, rule)?,
        };
        self.decode_with(classifier, rule, window, labels)
    }

    fn decode_with(
        &self,
        mut classifier: Classifier,
        rule: &CellRule,
        window: Option<&Area>,
        keeps_labels: bool,
    ) -> Result<Slices> {
        if keeps_labels {
            classifier = classifier.labelled(Labeller::new(&self.pixel, rule)?);
        }
        let request =
            CellRequest { classifier: classifier.into(), pixel: &self.pixel, rule, window };
        self.image.decoder.cells(self.image, &request)
    }

    fn has_transparency(&self) -> bool {
        let Pixel { alpha, hidden, key, .. } = &*self.pixel;
        !(alpha.is_empty() && hidden.is_empty() && key.is_empty())
    }

    /// Whether all that shows of the image is black, and some of it is transparent. `found` are
    /// the cells under `rule`, which spare most images a second decoding.
    fn has_mask_in_alpha(&self, found: &Slices, rule: &CellRule) -> Result<bool> {
        let Image { slices, rows, cols, .. } = *self.image;
        let is_doubtful = match rule.test {
            _ if !self.has_transparency() || rule.band.is_some() => false,
            CellTest::NonZero => rule.invert || is_clear(found, slices),
            CellTest::AtLeast(_) => is_clear(found, slices),
            _ => false,
        };
        let bright = self.with_default_test(CellRule::default());
        if !is_doubtful || !is_clear(&self.decode(&bright, None, false)?, slices) {
            return Ok(false);
        }
        let shown = self.decode(&CellTest::Valid.into(), None, false)?;
        let count: u64 = (0..slices).map(|slice| shown.get(slice).count_set()).sum();
        Ok((1..(slices * rows * cols) as u64).contains(&count))
    }

    /// Changes the rule to test the alpha band. Fails for a map or a palette, where transparency
    /// could just as well be the nodata of an empty mask.
    fn test_alpha(&mut self, rule: &CellRule) -> Result<CellRule> {
        let band = self.pixel.alpha.first().map(|index| index + 1);
        if band.is_none() || rule.invert || self.image.georef.is_some() {
            let flag = band.map_or("--valid".into(), |band| format!("--band {band}"));
            return Err(Error::usage(format!(
                "the image is black wherever it is not transparent; {flag} takes its opacity as \
                 the mask, and --band 1 its values"
            )));
        }
        self.pixel.to_mut().alpha.clear();
        let mut rule = rule.clone();
        rule.band = band.and_then(NonZeroUsize::new);
        Ok(rule)
    }

    /// The rule in words.
    fn describe(&self, rule: &CellRule) -> Cow<'static, str> {
        let pixel = &*self.pixel;
        let bands = if rule.band.is_some() { pixel.bands } else { pixel.colour_bands().count() };
        let mut words = rule.describe(bands);
        if self.greys.is_some() {
            words += ", by the palette's grey";
        } else if !pixel.scalings.is_empty() && !rule.test.numbers().is_empty() {
            words += ", after scale and offset";
        }
        if self.has_transparency() {
            words += ", unless transparent";
        }
        if let Some(nodata) = pixel.nodata.iter().flatten().next() {
            words.to_mut().push_str(&format!(", unless nodata ({nodata})"));
        }
        words
    }
}

fn whole(grey: u8) -> Number {
    Number::Integer(grey.into())
}

/// Whether an array of four bytes a pixel is an RGBA picture that is opaque or white throughout.
/// Taken as four bands it would have every cell set.
fn is_rgba_array(image: &Image) -> Result<bool> {
    let Pixel { bands, sample, .. } = image.pixel;
    let is_bytes = sample.kind == SampleKind::Unsigned && sample.bytes == 1;
    if image.origin != SampleOrigin::Array || bands != 4 || !is_bytes {
        return Ok(false);
    }
    let is_full = |band| {
        let mut short = CellRule::from(CellTest::Below(whole(u8::MAX)));
        short.band = NonZeroUsize::new(band);
        image.bare_cells(&short, None).map(|cells| is_clear(&cells, image.slices))
    };
    Ok(is_full(4)? || (is_full(1)? && is_full(2)? && is_full(3)?))
}

/// Whether no cell is set. It stops at the first set one.
fn is_clear(slices: &Slices, count: usize) -> bool {
    let mut buffer = Vec::new();
    (0..count).map(|slice| slices.get(slice)).all(|grid| {
        let height = grid.slab_rows();
        (0..grid.rows()).step_by(height).all(|top| {
            let rows = top..grid.rows().min(top + height);
            grid.slab(rows, 0..grid.row_bytes(), &mut buffer).iter().all(|row| {
                let (last, whole) = row.split_last().expect("a grid has columns");
                whole.iter().fold(last & grid.last_byte_mask(), |any, byte| any | byte) == 0
            })
        })
    })
}
