//! The cell rule applied to runs of pixels.

use super::mark::mark;
use super::{Kind, SampleType, Values};
use crate::Result;
use crate::grid::{CellRule, CellTest, Number};
use crate::support::simd::{self, Level};

/// Pixels of several bands are classified this many at a time, so that they stay in cache.
const BATCH: usize = 1024;

/// What one cell stores, and which values mean that it holds nothing.
#[derive(Clone, Debug)]
pub(crate) struct Pixel {
    pub(crate) sample: SampleType,
    pub(crate) bands: usize,
    /// The bands that are opacity.
    pub(crate) alpha: Vec<usize>,
    /// Values that are nodata in any band, or transparent palette entries.
    pub(crate) hidden: Vec<Number>,
    /// The colour that is transparent, a value for each band.
    pub(crate) key: Vec<Number>,
}

impl Pixel {
    pub(crate) fn new(sample: SampleType, bands: usize) -> Self {
        Self { sample, bands, alpha: Vec::new(), hidden: Vec::new(), key: Vec::new() }
    }

    pub(crate) fn colour_bands(&self) -> impl Iterator<Item = usize> {
        (0..self.bands).filter(|band| !self.alpha.contains(band))
    }

    fn valid(&self) -> Values {
        let numbers = self.sample.numbers();
        if self.hidden.is_empty() {
            return numbers;
        }
        numbers.without(&self.sample.equal_to(&self.hidden))
    }
}

/// One band of a run of pixels: a sample at every `stride` bytes.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) stride: usize,
}

/// Holds where any of the bands, or else their sum, is among the values.
#[derive(Clone, Debug)]
struct Clause {
    bands: Vec<usize>,
    summed: bool,
    values: Values,
    /// Alternatives with other values for other bands.
    or: Option<Box<Clause>>,
}

impl Clause {
    fn any(bands: Vec<usize>, values: Values) -> Self {
        Self { bands, summed: false, values, or: None }
    }
}

/// Packs pixels of one type by one rule.
#[derive(Clone, Debug)]
pub(crate) struct Classifier {
    pub(super) level: Level,
    sample: SampleType,
    bands: usize,
    test: Clause,
    invert: bool,
    /// What every set cell must also meet.
    conditions: Vec<Clause>,
}

impl Classifier {
    pub(crate) fn new(pixel: &Pixel, rule: &CellRule) -> Result<Self> {
        let bands = match rule.band_index(pixel.bands)? {
            Some(band) => vec![band],
            None => pixel.colour_bands().collect(),
        };
        let valid = pixel.valid();
        let passing = pixel.sample.passing(&rule.test, &valid);
        if rule.invert && bands.len() == 1 {
            return Ok(Self::with_test(pixel, Clause::any(bands, valid.without(&passing))));
        }
        let mut classifier = Self::with_test(pixel, Clause::any(bands, passing));
        if rule.invert {
            classifier.invert = true;
            classifier.conditions.push(Clause::any(classifier.test.bands.clone(), valid));
        }
        Ok(classifier)
    }

    /// Sets the cells whose `bands`, which are unsigned integers, add up to one of `sums`.
    pub(crate) fn by_sum(pixel: &Pixel, bands: Vec<usize>, sums: Values) -> Self {
        let valid = pixel.valid();
        if bands.len() == 1 {
            return Self::with_test(
                pixel,
                Clause::any(bands, valid.without(&valid.without(&sums))),
            );
        }
        let test = Clause { summed: true, ..Clause::any(bands.clone(), sums) };
        let mut classifier = Self::with_test(pixel, test);
        classifier.conditions.push(Clause::any(bands, valid));
        classifier
    }

    fn with_test(pixel: &Pixel, test: Clause) -> Self {
        let sample = pixel.sample;
        let opaque =
            |&band| Clause::any(vec![band], sample.passing(&CellTest::NonZero, &sample.numbers()));
        let mut conditions: Vec<_> = pixel.alpha.iter().map(opaque).collect();
        conditions.extend(pixel.key.iter().enumerate().fold(None, |or, (band, &value)| {
            let others = sample.numbers().without(&sample.equal_to(&[value]));
            Some(Clause { or: or.map(Box::new), ..Clause::any(vec![band], others) })
        }));
        Self { level: simd::level(), sample, bands: pixel.bands, test, invert: false, conditions }
    }

    pub(crate) fn pixel_bytes(&self) -> usize {
        self.sample.bytes * self.bands
    }

    fn is_one_test(&self) -> bool {
        self.bands == 1 && self.conditions.is_empty()
    }

    /// Whether a pixel of one band with this bit pattern is set.
    pub(crate) fn sets(&self, bits: u64) -> bool {
        debug_assert!(self.is_one_test());
        self.test.values.contains(bits)
    }

    /// Packs pixels that lie side by side.
    pub(crate) fn pack(&self, pixels: &[u8], out: &mut [u8]) {
        if self.is_one_test() {
            return mark(self.level, self.sample, &self.test.values, pixels, out);
        }
        let stride = self.pixel_bytes();
        let lane = |band| Lane { bytes: &pixels[band * self.sample.bytes..], stride };
        self.pack_lanes(pixels.len() / stride, &lane, out);
    }

    /// Packs `count` pixels whose bands lie anywhere.
    pub(crate) fn pack_lanes<'a>(
        &self,
        count: usize,
        lane: &dyn Fn(usize) -> Lane<'a>,
        out: &mut [u8],
    ) {
        let mut scratch = [0; BATCH * 8];
        for (start, out) in (0..count).step_by(BATCH).zip(out.chunks_mut(BATCH / 8)) {
            let count = BATCH.min(count - start);
            let lane = |band| {
                let Lane { bytes, stride } = lane(band);
                Lane { bytes: &bytes[start * stride..], stride }
            };
            let mut set = self.holds(&self.test, count, &lane, &mut scratch);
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
        let mut any = match &clause.or {
            Some(other) => self.holds(other, count, lane, scratch),
            None => [0; BATCH / 8],
        };
        if clause.summed {
            let mut sums = [0u32; BATCH];
            for Lane { bytes, stride } in clause.bands.iter().map(|&band| lane(band)) {
                for (sum, sample) in sums[..count].iter_mut().zip(bytes.chunks(stride)) {
                    *sum += self.sample.load(sample) as u32;
                }
            }
            let (sum, sums) = (SampleType::native(Kind::Unsigned, 4), &sums[..count]);
            mark(self.level, sum, &clause.values, bytemuck::cast_slice(sums), &mut any);
            return any;
        }
        for &band in &clause.bands {
            let samples = gather(lane(band), self.sample.bytes, count, scratch);
            let mut marks = [0; BATCH / 8];
            mark(self.level, self.sample, &clause.values, samples, &mut marks);
            any.iter_mut().zip(marks).for_each(|(any, marks)| *any |= marks);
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
