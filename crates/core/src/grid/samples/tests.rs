use std::num::NonZeroUsize;

use super::*;
use crate::grid::{Bitmap, CellTest, Number, bit};
use crate::support::random::Random;
use crate::support::simd;
use crate::support::storage::Storage;

const DTYPES: [&str; 11] = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"];

/// The value of a bit pattern, by the definition of its type.
fn decode(sample: SampleType, bits: u64) -> Number {
    let unused = 64 - 8 * sample.bytes;
    match (sample.kind, sample.bytes) {
        (SampleKind::Signed, _) => ((bits << unused) as i64 >> unused).into(),
        (SampleKind::Float, 8) => f64::from_bits(bits).into(),
        (SampleKind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
        (SampleKind::Float, _) => {
            let size = match ((bits >> 10 & 31) as i32, (bits & 1023) as f64) {
                (0, fraction) => fraction * 2f64.powi(-24),
                (31, 0.0) => f64::INFINITY,
                (31, _) => f64::NAN,
                (exponent, fraction) => (1024.0 + fraction) * 2f64.powi(exponent - 25),
            };
            if bits >> 15 == 1 { -size } else { size }.into()
        }
        _ => Number::Integer(bits.into()),
    }
}

/// Patterns at the edges of the type, and two neighbours anywhere.
fn patterns(sample: SampleType, random: &mut Random) -> [u64; 8] {
    let (all, any) = (u64::MAX >> (64 - 8 * sample.bytes), random.next());
    let infinity = sample.encode(f64::INFINITY.into()).unwrap_or(2);
    [0, 1, all, all / 2, all / 2 + 1, infinity, any & all, (any & all) ^ 1]
}

fn any_rule(random: &mut Random, mut number: impl FnMut(&mut Random) -> Number) -> CellRule {
    let test = match random.below(7) {
        6 => {
            let set = random.next() & random.next() & random.next() & 0xff;
            CellTest::Bits { set, clear: random.next() & 0x83 & !set }
        }
        0 => CellTest::NonZero,
        1 => CellTest::AtLeast(number(random)),
        2 => CellTest::OneOf(vec![number(random), number(random), number(random)]),
        3 => CellTest::Below(number(random)),
        4 => CellTest::Between(number(random), number(random)),
        _ => CellTest::Valid,
    };
    CellRule::new(test, random.chance(0.3), None)
}

/// Storage that never lends, like a file under `--io read`.
struct Unmapped(Vec<u8>);

impl Storage for Unmapped {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn lend(&self, _: Range<usize>) -> Option<&[u8]> {
        None
    }

    fn read(&self, offset: usize, out: &mut [u8]) {
        out.copy_from_slice(&self.0[offset..][..out.len()]);
    }
}

#[test]
fn every_type_layout_rule_and_window_matches_the_definition() {
    for (name, level) in simd::levels() {
        for seed in 0..600 {
            let random = &mut Random::new(seed);
            let dtype = ["<", ">"][random.below(2)].to_owned() + DTYPES[random.below(11)];
            let sample = SampleType::from_numpy(&dtype).unwrap();
            let mut side = || 1 + [random.below(9), random.below(200), 63][random.below(3)];
            let [rows, cols] = if seed == 0 { [3, 300_000] } else { [side(), side()] };
            let (height, width) = (rows as isize, cols as isize);
            let steps =
                [[width, 1], [1, height], [2 * width + 3, 2], [2, 2 * height], [0, 1], [1, 0]];
            let strides = steps[if seed % 2 == 0 { 0 } else { random.below(6) }]
                .map(|step| step * sample.bytes as isize * if random.chance(0.2) { -1 } else { 1 });
            let span = Layout::new(&dtype, [rows, cols], strides).unwrap().span();
            let (pool, mut bytes) = (patterns(sample, random), vec![0; span.len()]);
            bytes.chunks_mut(sample.bytes).for_each(|out| sample.store(pool[random.below(8)], out));
            let rule = any_rule(random, |random| decode(sample, pool[random.below(8)]));

            let mut classifier = Classifier::new(&Pixel::new(sample, 1), &rule).unwrap();
            classifier.level = level;
            let storage: Arc<dyn Storage> = match random.chance(0.5) {
                true => Arc::new(bytes.clone()),
                false => Arc::new(Unmapped(bytes.clone())),
            };
            let (classifier, offset) = (Arc::new(classifier), span.start.unsigned_abs());
            let grid = Samples { storage, classifier, offset, shape: [rows, cols], strides }.grid();
            let expected = Bitmap::from_fn(rows, cols, |row, col| {
                let at = row as isize * strides[0] + col as isize * strides[1] - span.start;
                rule.sets(decode(sample, sample.load(&bytes[at as usize..])))
            });
            assert!(Bitmap::from(&grid) == expected, "{name}, seed {seed}: {dtype} {rule:?}");

            let (top, first) = (random.below(rows), random.below(grid.row_bytes()));
            let (mut buffer, end) =
                (Vec::new(), first + 1 + random.below(grid.row_bytes() - first));
            for (index, row) in grid.slab(top..rows, first..end, &mut buffer).iter().enumerate() {
                for col in first * 8..cols.min(end * 8) {
                    assert_eq!(bit(row, col - first * 8), expected.get(top + index, col), "{seed}");
                }
            }
        }
    }
}

#[test]
fn bands_alpha_nodata_and_colour_keys_match_the_definition() {
    for seed in 0..400 {
        let random = &mut Random::new(seed);
        let sample = SampleType::from_numpy(DTYPES[random.below(8)]).unwrap();
        let small = |random: &mut Random| Number::Integer(random.below(3) as i128);
        let (bands, count) = (2 + random.below(4), 1 + random.below(2100));
        let mut pixel = Pixel::new(sample, bands);
        pixel.alpha.extend(random.chance(0.5).then_some(bands - 1));
        pixel.hidden.extend(random.chance(0.5).then(|| small(random)));
        if random.chance(0.3) {
            pixel.key = (0..bands).map(|_| small(random)).collect();
        }
        let rule = CellRule { band: NonZeroUsize::new(random.below(3)), ..any_rule(random, small) };
        let values: Vec<_> = (0..count * bands).map(|_| small(random)).collect();
        let mut bytes = vec![0; values.len() * sample.bytes];
        for (&value, out) in values.iter().zip(bytes.chunks_mut(sample.bytes)) {
            sample.store(sample.encode(value).unwrap(), out);
        }
        let mut packed = vec![0; count.div_ceil(8)];
        Classifier::new(&pixel, &rule).unwrap().pack(&bytes, &mut packed);

        let tested: Vec<_> =
            rule.band.map_or(pixel.colour_bands().collect(), |band| vec![band.get() - 1]);
        let test = CellRule::from(rule.test.clone());
        for (index, cell) in values.chunks(bands).enumerate() {
            let valid = tested.iter().map(|&band| cell[band]).filter(|v| !pixel.hidden.contains(v));
            let visible = pixel.alpha.iter().all(|&band| cell[band] != Number::Integer(0))
                && cell != pixel.key
                && valid.clone().next().is_some();
            let passes = valid.clone().any(|value| test.sets(value));
            assert_eq!(bit(&packed, index), visible && passes != rule.invert, "seed {seed}");
        }
    }
}

fn count<T: Sample>(samples: &[T], test: CellTest) -> u64 {
    Grid::from_samples(samples, 1, samples.len(), &test.into()).unwrap().count_set()
}

#[test]
fn integers_compare_exactly_and_floats_in_their_own_type() {
    let number = |text: &str| text.parse::<Number>().unwrap();
    let large = [u64::MAX, u64::MAX - 1, 0];
    assert_eq!(count(&large, CellTest::AtLeast(number("18446744073709551615"))), 1);
    assert_eq!(count(&large, CellTest::OneOf(vec![number("-1"), number("0.5")])), 0);
    assert_eq!(count(&[-2i8, -1, 0, 127], CellTest::AtLeast(number("-1.5"))), 3);
    assert_eq!(count(&[0u8, 255], CellTest::AtLeast(number("256"))), 0);
    assert_eq!(count(&[0.1f32, 0.2], CellTest::OneOf(vec![number("0.1")])), 1);
    assert_eq!(count(&[true, false, true], CellTest::NonZero), 2);
}

#[test]
fn a_buffer_of_another_size_is_refused() {
    assert!(Grid::from_samples(&[1u8; 5], 2, 3, &CellRule::default()).is_err());
    assert!(Layout::new("u1", [3, 3], [isize::MAX, 1]).is_err());
}

#[test]
fn with_every_band_all_of_them_must_pass() {
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let (bands, count) = (2 + random.below(3), 1 + random.below(1100));
        let pixels: Vec<_> = (0..bands * count).map(|_| random.below(4) as u8).collect();
        let mut rule = any_rule(random, |random| (random.below(4) as i64).into());
        rule.every_band = true;
        let mut packed = vec![0; count.div_ceil(8)];
        let classifier = Classifier::new(&Pixel::new(SampleType::BYTE, bands), &rule).unwrap();
        classifier.pack(&pixels, &mut packed);
        for (at, pixel) in pixels.chunks(bands).enumerate() {
            let passes = |&value: &u8| rule.sets(i64::from(value).into()) != rule.invert;
            assert_eq!(bit(&packed, at), pixel.iter().all(passes) != rule.invert, "{rule:?}");
        }
    }
}
