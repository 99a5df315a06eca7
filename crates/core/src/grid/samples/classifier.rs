//! The cell rule applied to runs of pixels.

use super::bit_test::BitTest;
use super::mark::mark;
use super::{Labeller, Pixel, SampleKind, SampleType, Values};
use crate::grid::{CellRule, CellTest, Number};
use crate::support::simd::{self, Level};
use crate::{Error, Result};

/// Pixels of several bands are classified this many at a time, so that they stay in cache.
const BATCH: usize = 1024;

/// One band of a run of pixels: a sample at every `stride` bytes.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
}

/// Holds where any of the bands, or else their weighted sum, is among the values and passes any
/// test of bits.
#[derive(Clone, Debug)]
struct Term {
    bands: Vec<usize>,
    weights: Option<[u32; 3]>,
    values: Values,
    bits: Option<BitTest>,
}

/// Holds where any of its terms does.
#[derive(Clone, Debug)]
struct Clause(Vec<Term>);

impl Clause {
    /// Holds where any of the bands is among its own values.
    fn any(bands: &[usize], values_of: impl Fn(usize) -> Values) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        for &band in bands {
            let values = values_of(band);
            match terms.last_mut() {
                Some(term) if term.values == values => term.bands.push(band),
                _ => terms.push(Term { bands: vec![band], weights: None, values, bits: None }),
            }
        }
        Self(terms)
    }

    fn with_bits(mut self, bits: Option<BitTest>) -> Self {
        self.0.iter_mut().for_each(|term| term.bits = bits);
        self
    }
}

/// Packs pixels of one type by one rule.
#[derive(Clone, Debug)]
pub struct Classifier {
    pub(super) level: Level,
    sample: SampleType,
    bands: usize,
    test: Clause,
    /// Further ways to pass the test, such as colours. Each has a clause for every band, which must
    /// all hold.
    by_every_band: Vec<Vec<Clause>>,
    invert: bool,
    /// What every set cell must also meet.
    conditions: Vec<Clause>,
    /// Present if labels are wanted.
    labeller: Option<Labeller>,
}

pub fn no_colours() -> Error {
    Error::usage("--colour needs an image that is RGB, grey or has a palette")
}

impl Classifier {
    pub fn new(pixel: &Pixel, rule: &CellRule) -> Result<Self> {
        if matches!(rule.test, CellTest::Colours(_)) {
            return Err(no_colours());
        }
        let bands = match rule.band_index(pixel.bands)? {
            Some(band) => vec![band],
            None => pixel.colour_bands().collect(),
        };
        let valid = |band| pixel.valid(band);
        let passing = |band| match pixel.scaling_of(band) {
            Some(scaling) => scaling.passing(pixel.sample, &rule.test, &valid(band)),
            None => pixel.sample.passing(&rule.test, &valid(band)),
        };
        let bits = BitTest::of(&rule.test).map(|bits| bits.check(pixel.sample)).transpose()?;
        if rule.invert && bands.len() == 1 {
            let failing = match bits {
                Some(bits) => Clause::any(&bands, valid).with_bits(Some(bits.negated())),
                None => Clause::any(&bands, |band| valid(band).without(&passing(band))),
            };
            return Ok(Self::with_test(pixel, failing));
        }
        let test_of = |bands: &[usize]| Clause::any(bands, passing).with_bits(bits);
        let mut classifier = if rule.every_band && bands.len() > 1 {
            let by_every_band = vec![bands.chunks(1).map(test_of).collect()];
            Self { by_every_band, ..Self::with_test(pixel, Clause(Vec::new())) }
        } else {
            Self::with_test(pixel, test_of(&bands))
        };
        if rule.invert {
            classifier.invert = true;
            classifier.conditions.push(Clause::any(&bands, valid));
        }
        Ok(classifier)
    }

    /// Sets the cells whose brightness is one of `levels`, and whose alpha, if they have one, is
    /// `opaque`. That of a colour is the rounded mean of its unsigned bands under `weights`.
    pub fn by_brightness(pixel: &Pixel, weights: [u32; 3], levels: &Values, opaque: u64) -> Self {
        let bands: Vec<_> = pixel.colour_bands().take(3).collect();
        let mut classifier;
        if bands.len() < 3 {
            let test = Clause::any(&bands[..1], |band| pixel.valid(band).within(levels));
            classifier = Self::with_test(pixel, test);
        } else {
            let total = u64::from(weights.iter().sum::<u32>());
            let sums = levels.0.iter().map(|&(first, last)| {
                ((first * total).saturating_sub(total / 2), last * total + (total - 1) / 2)
            });
            let (valid, values) =
                (Clause::any(&bands, |band| pixel.valid(band)), Values(sums.collect()));
            let test = Clause(vec![Term { bands, weights: Some(weights), values, bits: None }]);
            classifier = Self::with_test(pixel, test);
            classifier.conditions.push(valid);
        }
        let is_opaque = |&band| Clause::any(&[band], |_| Values::from_iter([opaque]));
        classifier.conditions.extend(pixel.alpha.iter().map(is_opaque));
        classifier
    }

    /// Sets the cells whose `bands` hold one of the `colours`, or with `invert` the others.
    pub fn by_colour(
        pixel: &Pixel,
        bands: [usize; 3],
        colours: impl Iterator<Item = [Number; 3]>,
        invert: bool,
    ) -> Self {
        let equals = |band, level| Clause::any(&[band], |_| pixel.sample.equal_to(&[level]));
        let by_every_band = colours
            .map(|levels| (0..3).map(|at| equals(bands[at], levels[at])).collect())
            .collect();
        let mut classifier =
            Self { by_every_band, invert, ..Self::with_test(pixel, Clause(Vec::new())) };
        classifier.conditions.push(Clause::any(&bands, |band| pixel.valid(band)));
        classifier
    }

    fn with_test(pixel: &Pixel, test: Clause) -> Self {
        let sample = pixel.sample;
        let other_than = |value| sample.numbers().without(&sample.equal_to(&[value]));
        let is_visible = |&band| Clause::any(&[band], |_| other_than(Number::Integer(0)));
        let mut conditions: Vec<_> = pixel.alpha.iter().map(is_visible).collect();
        if !pixel.key.is_empty() {
            let bands: Vec<_> = (0..pixel.key.len()).collect();
            conditions.push(Clause::any(&bands, |band| other_than(pixel.key[band])));
        }
        Self {
            level: simd::level(),
            sample,
            bands: pixel.bands,
            test,
            by_every_band: Vec::new(),
            invert: false,
            conditions,
            labeller: None,
        }
    }

    pub fn labelled(self, labeller: Labeller) -> Self {
        Self { labeller: Some(labeller), ..self }
    }

    pub fn labeller(&self) -> Option<Labeller> {
        self.labeller
    }

    pub(super) fn sample_bytes(&self) -> usize {
        self.sample.bytes
    }

    pub fn pixel_bytes(&self) -> usize {
        self.sample.bytes * self.bands
    }

    fn is_one_test(&self) -> bool {
        self.bands == 1 && self.conditions.is_empty()
    }

    /// Whether a pixel of one band with this bit pattern is set.
    pub fn sets(&self, bits: u64) -> bool {
        debug_assert!(self.is_one_test());
        let term = &self.test.0[0];
        term.values.contains(bits)
            && term.bits.is_none_or(|test| test.holds(self.sample.decode(bits)))
    }

    /// Packs pixels that lie side by side.
    pub fn pack(&self, pixels: &[u8], out: &mut [u8]) {
        if self.is_one_test() && self.test.0[0].bits.is_none() {
            return mark(self.level, self.sample, &self.test.0[0].values, pixels, out);
        }
        let stride = self.pixel_bytes();
        let lane = |band| Lane { bytes: &pixels[band * self.sample.bytes..], stride };
        self.pack_lanes(pixels.len() / stride, &lane, out);
    }

    /// Packs `count` pixels whose bands lie anywhere.
    pub fn pack_lanes<'a>(&self, count: usize, lane: &dyn Fn(usize) -> Lane<'a>, out: &mut [u8]) {
        let mut scratch = [0; BATCH * 8];
        for (start, out) in (0..count).step_by(BATCH).zip(out.chunks_mut(BATCH / 8)) {
            let count = BATCH.min(count - start);
            let lane = |band| {
                let Lane { bytes, stride } = lane(band);
                Lane { bytes: &bytes[start * stride..], stride }
            };
            let mut set = self.holds(&self.test, count, &lane, &mut scratch);
            for clauses in &self.by_every_band {
                let mut all = [0xff; BATCH / 8];
                for clause in clauses {
                    let met = self.holds(clause, count, &lane, &mut scratch);
                    all.iter_mut().zip(met).for_each(|(all, met)| *all &= met);
                }
                set.iter_mut().zip(all).for_each(|(set, all)| *set |= all);
            }
            if self.invert {
                set = set.map(|byte| !byte);
            }
            for condition in &self.conditions {
                let met = self.holds(condition, count, &lane, &mut scratch);
                set.iter_mut().zip(met).for_each(|(set, met)| *set &= met);
            }
            out[..count.div_ceil(8)].copy_from_slice(&set[..count.div_ceil(8)]);
        }
    }

    fn holds<'a>(
        &self,
        clause: &Clause,
        count: usize,
        lane: &dyn Fn(usize) -> Lane<'a>,
        scratch: &mut [u8; BATCH * 8],
    ) -> [u8; BATCH / 8] {
        let mut any = [0; BATCH / 8];
        let mut add = |sample, values, bits: Option<BitTest>, samples: &[u8]| {
            let mut marks = [0; BATCH / 8];
            mark(self.level, sample, values, samples, &mut marks);
            if let Some(bits) = bits {
                let mut passing = [0; BATCH / 8];
                bits.mark(self.level, sample, samples, &mut [0; BATCH * 8], &mut passing);
                marks.iter_mut().zip(passing).for_each(|(marks, passing)| *marks &= passing);
            }
            any.iter_mut().zip(marks).for_each(|(any, marks)| *any |= marks);
        };
        for Term { bands, weights, values, bits } in &clause.0 {
            let lanes = bands.iter().map(|&band| lane(band));
            let Some(weights) = weights else {
                for lane in lanes {
                    add(
                        self.sample,
                        values,
                        *bits,
                        gather(lane, self.sample.bytes, count, scratch),
                    );
                }
                continue;
            };
            let mut sums = [0u32; BATCH];
            for (Lane { bytes, stride }, weight) in lanes.zip(weights) {
                for (sum, sample) in sums[..count].iter_mut().zip(bytes.chunks(stride)) {
                    *sum += weight * self.sample.load(sample) as u32;
                }
            }
            let sum = SampleType::native(SampleKind::Unsigned, 4);
            add(sum, values, None, bytemuck::cast_slice(&sums[..count]));
        }
        any
    }
}

/// The first `count` samples of a lane, side by side.
fn gather<'a>(lane: Lane<'a>, width: usize, count: usize, scratch: &'a mut [u8]) -> &'a [u8] {
    #[inline(always)]
    fn copy<const WIDTH: usize>(bytes: &[u8], stride: usize, out: &mut [u8]) {
        let (last, most) = out.as_chunks_mut::<WIDTH>().0.split_last_mut().expect("a sample");
        last.copy_from_slice(&bytes[most.len() * stride..][..WIDTH]);
        for (out, pixel) in most.iter_mut().zip(bytes.chunks_exact(stride)) {
            out.copy_from_slice(&pixel[..WIDTH]);
        }
    }
    let out = &mut scratch[..count * width];
    // Constant strides let the compiler vectorise grey with alpha, RGB and RGBA.
    match (width, lane.stride) {
        _ if width == lane.stride => return &lane.bytes[..count * width],
        (1, 2) => copy::<1>(lane.bytes, 2, out),
        (1, 3) => copy::<1>(lane.bytes, 3, out),
        (1, 4) => copy::<1>(lane.bytes, 4, out),
        (1, stride) => copy::<1>(lane.bytes, stride, out),
        (2, stride) => copy::<2>(lane.bytes, stride, out),
        (4, stride) => copy::<4>(lane.bytes, stride, out),
        (_, stride) => copy::<8>(lane.bytes, stride, out),
    }
    out
}
