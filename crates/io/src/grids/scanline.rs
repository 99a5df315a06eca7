//! Rows of PNG and TIFF images, whose samples may be narrower than a byte, to packed cells.

use gridmill_core::grid::samples::{Classifier, Labeller, Lane, Pixel, SampleType};
use gridmill_core::support::storage::sized;

use super::bits::BitRule;
use std::sync::Arc;

/// Bytes of the widest pixel that rows are cut into runs of: it must fit a run's value.
pub(crate) const WIDEST_UNIT: usize = size_of::<u64>();

/// How the rows of one image are stored, and what is asked of their pixels.
pub(crate) struct Scanline {
    classifier: Arc<Classifier>,
    sample: SampleType,
    bands: usize,
    /// Bits of one stored sample. Those that do not fill their type are packed from the top.
    depth: usize,
    /// Whether a row holds a row of each band in turn.
    is_planar: bool,
}

/// Pixels whose samples have their whole types.
#[derive(Clone, Copy)]
pub(super) struct WholePixels<'a> {
    bytes: &'a [u8],
    pixel_stride: usize,
    band_stride: usize,
}

impl<'a> WholePixels<'a> {
    /// The bytes from a sample on.
    #[inline]
    pub(super) fn at(self, pixel: usize, band: usize) -> &'a [u8] {
        &self.bytes[pixel * self.pixel_stride + band * self.band_stride..]
    }
}

impl Scanline {
    /// For rows whose bands are interleaved.
    pub(super) fn new(classifier: Arc<Classifier>, pixel: &Pixel, depth: usize) -> Self {
        let Pixel { sample, bands, .. } = *pixel;
        Self { classifier, sample, bands, depth, is_planar: false }
    }

    pub(super) fn planar(self, is_planar: bool) -> Self {
        Self { is_planar, ..self }
    }

    pub(super) fn labeller(&self) -> Option<Labeller> {
        self.classifier.labeller()
    }

    pub(super) fn pixel_bits(&self) -> usize {
        self.depth * self.bands
    }

    /// Bytes of the unit that rows can be cut into runs of: a pixel, or a byte of several.
    pub(super) fn unit(&self) -> Option<usize> {
        let is_narrow = self.bands == 1 && matches!(self.depth, 1 | 2 | 4);
        let unit = self.classifier.pixel_bytes();
        let has_units = (is_narrow || self.is_whole()) && unit <= WIDEST_UNIT && !self.is_planar;
        has_units.then_some(unit)
    }

    /// Packs the first `count` pixels of a row.
    pub(super) fn pack(&self, row: &[u8], count: usize, out: &mut [u8], scratch: &mut Vec<u8>) {
        if self.pixel_bits() == 1 {
            let out = &mut out[..count.div_ceil(8)];
            out.copy_from_slice(&row[..out.len()]);
            return BitRule { zero: self.classifier.sets(0), one: self.classifier.sets(1) }
                .apply(out);
        }
        self.pack_samples(self.samples(row, count, scratch), count, out);
    }

    pub(super) fn pack_samples(&self, samples: WholePixels, count: usize, out: &mut [u8]) {
        if self.is_planar {
            let lane = |band| Lane { bytes: samples.at(0, band), stride: samples.pixel_stride };
            return self.classifier.pack_lanes(count, &lane, out);
        }
        self.classifier.pack(&samples.bytes[..count * samples.pixel_stride], out);
    }

    /// The first `count` pixels of a row, in place or widened into `scratch`.
    #[inline]
    pub(super) fn samples<'a>(
        &self,
        row: &'a [u8],
        count: usize,
        scratch: &'a mut Vec<u8>,
    ) -> WholePixels<'a> {
        if self.is_planar {
            return self.planes(row, count, scratch);
        }
        if self.is_whole() {
            return self.whole_pixels(row);
        }
        let wide = sized(scratch, count * self.classifier.pixel_bytes());
        widen(row, self.depth, self.sample, wide);
        self.whole_pixels(wide)
    }

    /// Views pixels that lie side by side, and need no widening.
    pub(super) fn whole_pixels<'a>(&self, bytes: &'a [u8]) -> WholePixels<'a> {
        let pixel_stride = self.classifier.pixel_bytes();
        WholePixels { bytes, pixel_stride, band_stride: self.sample.bytes }
    }

    fn planes<'a>(&self, row: &'a [u8], count: usize, scratch: &'a mut Vec<u8>) -> WholePixels<'a> {
        let pixel_stride = self.sample.bytes;
        let mut bytes = row;
        if !self.is_whole() {
            let wide = sized(scratch, self.bands * count * pixel_stride);
            let planes = row.chunks(row.len() / self.bands);
            for (plane, wide) in planes.zip(wide.chunks_mut(count * pixel_stride)) {
                widen(plane, self.depth, self.sample, wide);
            }
            bytes = wide;
        }
        WholePixels { bytes, pixel_stride, band_stride: bytes.len() / self.bands }
    }

    fn is_whole(&self) -> bool {
        self.depth == 8 * self.sample.bytes
    }
}

/// Gives each narrow sample its whole type.
pub(super) fn widen(row: &[u8], depth: usize, sample: SampleType, out: &mut [u8]) {
    fn split<const PER_BYTE: usize>(row: &[u8], out: &mut [u8]) {
        let depth = 8 / PER_BYTE;
        let parts = |byte: u8| -> [u8; PER_BYTE] {
            std::array::from_fn(|index| byte << (index * depth) >> (8 - depth))
        };
        let (whole, rest) = out.as_chunks_mut::<PER_BYTE>();
        whole.iter_mut().zip(row).for_each(|(out, &byte)| *out = parts(byte));
        if !rest.is_empty() {
            rest.copy_from_slice(&parts(row[whole.len()])[..rest.len()]);
        }
    }
    match depth {
        1 => split::<8>(row, out),
        2 => split::<4>(row, out),
        4 => split::<2>(row, out),
        depth => {
            let (mut bytes, mut bits, mut held) = (row.iter(), 0u64, 0);
            for out in out.chunks_exact_mut(sample.bytes) {
                while held < depth {
                    bits = bits << 8 | u64::from(bytes.next().copied().unwrap_or(0));
                    held += 8;
                }
                held -= depth;
                sample.store(bits >> held & ((1 << depth) - 1), out);
            }
        }
    }
}
