//! Undoing TIFF's predictors, byte by byte or by runs, and merging planes of runs.

use gridmill_core::grid::samples::SampleType;
use gridmill_core::support::storage::sized;

use crate::grids::formats::tiff::page::{Predictor, TiffPage};
use crate::grids::runs::{PixelRun, extend_runs};

/// Undoes the page's predictor on one row of one plane.
pub(super) fn unpredict(page: &TiffPage, row: &mut [u8], scratch: &mut Vec<u8>) {
    let (sample, bands) = (page.pixel.sample, page.pixel.bands / page.planes);
    match (page.predictor, sample.bytes) {
        (Predictor::None, _) => {}
        (Predictor::Horizontal, 1) => accumulate::<1>(row, bands, sample),
        (Predictor::Horizontal, 2) => accumulate::<2>(row, bands, sample),
        (Predictor::Horizontal, 4) => accumulate::<4>(row, bands, sample),
        (Predictor::Horizontal, _) => accumulate::<8>(row, bands, sample),
        (Predictor::Float, width) => {
            // The differences are of bytes, sorted from the most significant of each sample.
            accumulate::<1>(row, bands, sample);
            sized(scratch, row.len()).copy_from_slice(row);
            for (rank, bytes) in scratch[..row.len()].chunks(row.len() / width).enumerate() {
                let place = if sample.big_endian { rank } else { width - 1 - rank };
                row.chunks_exact_mut(width).zip(bytes).for_each(|(out, &b)| out[place] = b);
            }
        }
    }
}

/// Adds to each sample the one of the same band before it.
fn accumulate<const WIDTH: usize>(row: &mut [u8], bands: usize, sample: SampleType) {
    let sample = SampleType { bytes: WIDTH, ..sample };
    let samples = row.as_chunks_mut::<WIDTH>().0;
    for band in 0..bands {
        let mut sum = 0u64;
        for stored in samples[band..].iter_mut().step_by(bands) {
            sum = sum.wrapping_add(sample.load(stored));
            sample.store(sum, stored);
        }
    }
}

/// Replaces `sums` with the running sums of `differences`, which are runs of pixels of this type
/// of sample. Returns false if they are more than `most`.
pub(super) fn accumulate_runs(
    differences: &[PixelRun],
    sample: SampleType,
    most: usize,
    sums: &mut Vec<PixelRun>,
) -> bool {
    // All of a pixel's samples are added at once, with their top bits kept from carrying.
    let all_ones = u64::MAX >> (64 - 8 * sample.bytes);
    let top_bits = u64::MAX / all_ones * (all_ones / 2 + 1);
    let in_order = |pixel: u64| if sample.big_endian { pixel.swap_bytes() } else { pixel };
    sums.clear();
    let mut sum = 0;
    let mut start = 0;
    for run in differences {
        let step = in_order(run.value);
        if step == 0 {
            extend_runs(sums, run.end, in_order(sum));
        } else if sums.len() + (run.end - start) as usize > most {
            return false;
        } else {
            for end in start + 1..=run.end {
                sum = ((sum & !top_bits) + (step & !top_bits)) ^ ((sum ^ step) & top_bits);
                sums.push(PixelRun { end, value: in_order(sum) });
            }
        }
        start = run.end;
    }
    true
}

/// Replaces `samples` with the runs of a row of floats, given those of its bytes, which are sorted
/// from the most significant of each sample.
pub(super) fn gather_float_runs(
    bytes: &[PixelRun],
    sample: SampleType,
    samples: &mut Vec<PixelRun>,
) {
    let cols = bytes[bytes.len() - 1].end / sample.bytes as u32;
    let mut parts: [Part; 8] = std::array::from_fn(|rank| {
        let byte = if sample.big_endian { rank } else { sample.bytes.saturating_sub(rank + 1) };
        Part { runs: bytes, first: rank as u32 * cols, byte }
    });
    merge_parts(&mut parts[..sample.bytes], cols, samples);
}

/// Runs that hold some bytes of each pixel of a row.
pub(super) struct Part<'a> {
    pub(super) runs: &'a [PixelRun],
    /// Where in the runs the row starts.
    pub(super) first: u32,
    /// The byte of a pixel that their values start at.
    pub(super) byte: usize,
}

/// Replaces `pixels` with the runs of a row of `cols`, each of which ends where any part's does.
pub(super) fn merge_parts(parts: &mut [Part], cols: u32, pixels: &mut Vec<PixelRun>) {
    pixels.clear();
    let mut start = 0;
    while start < cols {
        let mut merged = PixelRun { end: cols, value: 0 };
        for part in parts.iter_mut() {
            while part.runs[0].end <= part.first + start {
                part.runs = &part.runs[1..];
            }
            merged.value |= part.runs[0].value << (8 * part.byte);
            merged.end = merged.end.min(part.runs[0].end - part.first);
        }
        pixels.push(merged);
        start = merged.end;
    }
}
