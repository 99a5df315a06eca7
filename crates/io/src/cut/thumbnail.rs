//! An image as it looks, at the size of a picture.

use gridmill_core::grid::Area;

use super::alignment::Alignment;
use super::source::Frame;
use crate::Result;
use crate::grids::{Image, Tones};

/// The share of values at each end that a stretch makes black or white.
const CLIPPED_SHARE: f64 = 0.02;

/// The colour at each of these rows and columns of the mask, which have fractions. `None` is a
/// place outside the image, or one without data. Values of more than 8 bits are stretched.
pub fn thumbnail(
    Frame { samples, slice }: &Frame,
    alignment: &Alignment,
    [rows, cols]: [&[f64]; 2],
) -> Result<Vec<Option<[u8; 3]>>> {
    let image = &samples.image;
    let cols: Vec<_> = cols.iter().map(|&col| alignment.pixel_at(1, col)).collect();
    let inside = cols.iter().flatten();
    let span =
        inside.clone().min().map_or(0, |&first| first)..inside.max().map_or(1, |last| last + 1);
    let mut values = Vec::new();
    for &row in rows {
        image.input.check()?;
        let line =
            alignment.pixel_at(0, row).map(|row| Area { rows: row..row + 1, cols: span.clone() });
        let line = line.map(|line| samples.read(*slice, &line)).transpose()?;
        values.extend(cols.iter().map(|col| {
            values_of(image, &line.as_ref()?[((*col)? - span.start) * image.pixel_bytes()..])
        }));
    }
    let colours = image.tones.colours();
    let [black, white] = if colours.is_some() { [0.0; 2] } else { stretch(&values) };
    let level = |band: usize, value: [f64; 3]| match &colours {
        Some(colours) => colours.get(value[band] as usize).map_or(0, |colour| colour[band]),
        None => (255.0 * (value[band] - black) / (white - black)) as u8,
    };
    Ok(values
        .into_iter()
        .map(|value| value.map(|value| [0, 1, 2].map(|band| level(band, value))))
        .collect())
}

/// The first three colour bands of a pixel, or its first three times.
fn values_of(image: &Image, bytes: &[u8]) -> Option<[f64; 3]> {
    let pixel = &image.pixel;
    let value = |band: usize| {
        pixel.sample.decode(pixel.sample.load(&bytes[band * pixel.sample.bytes..])).to_f64()
    };
    let is_grey = pixel.colour_bands().count() < 3 || matches!(image.tones, Tones::Encoded(_));
    let bands = if is_grey { [0; 3] } else { [0, 1, 2] };
    let is_nodata = |&band: &usize| {
        let mut marks = pixel.nodata_of(band).into_iter().chain(pixel.hidden.iter().copied());
        value(band).is_nan() || marks.any(|mark| mark.to_f64() as f32 == value(band) as f32)
    };
    let is_hidden =
        bands.iter().all(is_nodata) || pixel.alpha.iter().any(|&band| value(band) == 0.0);
    (!is_hidden).then(|| bands.map(value))
}

/// The values that become black and white.
fn stretch(values: &[Option<[f64; 3]>]) -> [f64; 2] {
    let mut sorted: Vec<_> = values.iter().step_by(7).flatten().flatten().copied().collect();
    sorted.retain(|value| value.is_finite());
    sorted.sort_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return [0.0, 1.0] };
    let clipped = (last as f64 * CLIPPED_SHARE) as usize;
    let inner = [sorted[clipped], sorted[last - clipped]];
    if inner[0] < inner[1] { inner } else { [sorted[0], sorted[last]] }
}
