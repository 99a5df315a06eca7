//! An RGB image to draw on.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::{Error, ErrorKind, Result};

pub(crate) type Colour = [u8; 3];

pub(super) const PAPER: Colour = [255, 255, 255];
pub(super) const SET: Colour = [236, 232, 222];
pub(super) const CLEAR: Colour = [38, 50, 66];
pub(super) const UNEXPLORED: Colour = [124, 146, 142];
pub(super) const ANSWER: Colour = [226, 68, 40];
pub(super) const RUNNER_UP: Colour = [24, 132, 196];

/// Rows and columns of pixels.
pub(super) type Area = [Range<usize>; 2];

pub(super) struct Image {
    pub(super) height: usize,
    pub(super) width: usize,
    pixels: Vec<Colour>,
}

pub(super) fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2]
        .map(|at| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share + 0.5) as u8)
}

/// Diagonal stripes, which no mix of set and clear cells can look like.
pub(super) fn nodata_at(y: usize, x: usize) -> Colour {
    if (y + x) % 8 < 2 { [116, 122, 134] } else { [150, 155, 165] }
}

/// A strong colour, far in hue from those of the neighbouring labels.
pub(crate) fn label_colour(label: i64) -> Colour {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let hue = (label as u64).wrapping_mul(GOLDEN_RATIO) as f64 / u64::MAX as f64;
    [0.0, 1.0, 2.0].map(|third| (128.0 + 110.0 * ((hue - third / 3.0) * TAU).cos()) as u8)
}

impl Image {
    pub(super) fn from_fn(
        height: usize,
        width: usize,
        colour: impl Fn(usize, usize) -> Colour,
    ) -> Self {
        let mut pixels = Vec::with_capacity(height * width);
        for y in 0..height {
            pixels.extend((0..width).map(|x| colour(y, x)));
        }
        Self { height, width, pixels }
    }

    /// Mixes a colour into the part of an area that is inside the image.
    pub(super) fn tint(&mut self, [rows, cols]: Area, colour: Colour, share: f32) {
        for row in self.pixels.chunks_mut(self.width).take(rows.end).skip(rows.start) {
            let pixels = row.iter_mut().take(cols.end).skip(cols.start);
            pixels.for_each(|pixel| *pixel = mix(*pixel, colour, share));
        }
    }

    /// Draws a border just inside an area.
    pub(super) fn frame(&mut self, [rows, cols]: Area, colour: Colour, thickness: usize) {
        let edges = |span: &Range<usize>| {
            let thickness = thickness.min(span.len());
            [span.start..span.start + thickness, span.end - thickness..span.end]
        };
        edges(&rows).into_iter().for_each(|edge| self.tint([edge, cols.clone()], colour, 1.0));
        edges(&cols).into_iter().for_each(|edge| self.tint([rows.clone(), edge], colour, 1.0));
    }

    /// Tints the ellipse that fills these spans of pixels, and draws a border just inside it.
    pub(super) fn ellipse(&mut self, spans: [Range<f64>; 2], colour: Colour, thickness: usize) {
        let centre = spans.each_ref().map(|span| span.start.midpoint(span.end));
        let radii = spans.each_ref().map(|span| (span.end - span.start) / 2.0);
        let [rows, cols] = spans.map(|span| span.start as usize..span.end.ceil() as usize);
        for y in rows.start..rows.end.min(self.height) {
            for x in cols.start..cols.end.min(self.width) {
                let down = (y as f64 + 0.5 - centre[0]) / radii[0];
                let across = (x as f64 + 0.5 - centre[1]) / radii[1];
                let depth = (1.0 - down.hypot(across)) * radii[0].min(radii[1]);
                self.tint_by_depth(y, x, colour, depth, thickness);
            }
        }
    }

    /// Tints a pixel that lies `depth` pixels inside a figure: fully on its border, else lightly.
    pub(super) fn tint_by_depth(
        &mut self,
        y: usize,
        x: usize,
        colour: Colour,
        depth: f64,
        thickness: usize,
    ) {
        let inside = (depth + 0.5).clamp(0.0, 1.0);
        let on_border = (thickness as f64 - depth + 0.5).clamp(0.2, 1.0);
        self.tint_pixel(y, x, colour, (inside * on_border) as f32);
    }

    pub(super) fn tint_pixel(&mut self, y: usize, x: usize, colour: Colour, share: f32) {
        let pixel = &mut self.pixels[y * self.width + x];
        *pixel = mix(*pixel, colour, share);
    }

    pub(super) fn paste(&mut self, other: &Self, top: usize, left: usize) {
        for (row, from) in
            self.pixels.chunks_mut(self.width).skip(top).zip(other.pixels.chunks(other.width))
        {
            row[left..][..other.width].copy_from_slice(from);
        }
    }

    pub(super) fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.map_err(|error| Error::new(ErrorKind::Io, error))?;
        Ok(bytes)
    }
}
