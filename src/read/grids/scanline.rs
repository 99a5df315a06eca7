//! Rows of PNG and TIFF images, whose samples may be narrower than a byte, to packed cells.

use super::bits::BitRule;
use crate::grid::samples::{Classifier, Lane, Pixel, SampleType};
use crate::support::storage::sized;

pub(super) struct Scanline {
    classifier: Classifier,
    sample: SampleType,
    bands: usize,
    /// Bits of one stored sample. Those that do not fill their type are packed from the top.
    depth: usize,
}

impl Scanline {
    pub(super) fn new(classifier: Classifier, pixel: &Pixel, depth: usize) -> Self {
        Self { classifier, sample: pixel.sample, bands: pixel.bands, depth }
    }

    /// Packs the first `count` pixels of a row whose bands are interleaved.
    pub(super) fn pack(&self, row: &[u8], count: usize, out: &mut [u8], scratch: &mut Vec<u8>) {
        if self.depth == 1 && self.bands == 1 {
            let out = &mut out[..count.div_ceil(8)];
            out.copy_from_slice(&row[..out.len()]);
            return BitRule { zero: self.classifier.sets(0), one: self.classifier.sets(1) }
                .apply(out);
        }
        let len = count * self.classifier.pixel_bytes();
        if self.is_whole() {
            return self.classifier.pack(&row[..len], out);
        }
        self.widen(row, sized(scratch, len));
        self.classifier.pack(&scratch[..len], out);
    }

    /// Packs the first `count` pixels of `rows`, which holds a row of each band in turn.
    pub(super) fn pack_planes(
        &self,
        rows: &[u8],
        count: usize,
        out: &mut [u8],
        scratch: &mut Vec<u8>,
    ) {
        let stride = self.sample.bytes;
        let mut planes = rows;
        if !self.is_whole() {
            let wide = sized(scratch, self.bands * count * stride);
            let pairs = rows.chunks(rows.len() / self.bands).zip(wide.chunks_mut(count * stride));
            pairs.for_each(|(row, wide)| self.widen(row, wide));
            planes = wide;
        }
        let plane_bytes = planes.len() / self.bands;
        let lane = |band| Lane { bytes: &planes[band * plane_bytes..], stride };
        self.classifier.pack_lanes(count, &lane, out);
    }

    fn is_whole(&self) -> bool {
        self.depth == 8 * self.sample.bytes
    }

    /// Gives each narrow sample its whole type.
    fn widen(&self, row: &[u8], out: &mut [u8]) {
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
        match self.depth {
            1 => split::<8>(row, out),
            2 => split::<4>(row, out),
            4 => split::<2>(row, out),
            depth => {
                let (mut bytes, mut bits, mut held) = (row.iter(), 0u64, 0);
                for out in out.chunks_exact_mut(self.sample.bytes) {
                    while held < depth {
                        bits = bits << 8 | u64::from(bytes.next().copied().unwrap_or(0));
                        held += 8;
                    }
                    held -= depth;
                    self.sample.store(bits >> held & ((1 << depth) - 1), out);
                }
            }
        }
    }
}
