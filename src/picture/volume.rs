//! A picture of a box: the three planes of its volume that pass through its centre.

use gridmill_core::volume::{Cuboid, Volume};

use super::font::{TEXT_HEIGHT, text_width};
use super::grid_image::{ANSWER, CLEAR, Image, PAPER, SET};
use crate::Result;

/// The pixels of the longest side that is shown.
const LONGEST: f64 = 440.0;
const MARGIN: usize = 16;
const LINE: usize = TEXT_HEIGHT + 10;
const AXES: [&str; 3] = ["slice", "row", "column"];

pub(crate) struct VolumePicture<'a> {
    pub(crate) cells: &'a Volume,
    pub(crate) found: Option<Cuboid>,
    /// The depth, height and width of a cell, so that the planes keep their proportions.
    pub(crate) cell_size: [f64; 3],
    /// What the box is, in words.
    pub(crate) caption: String,
    /// Show only the cells around the box.
    pub(crate) zoom: bool,
}

impl VolumePicture<'_> {
    pub(crate) fn png(&self) -> Result<Vec<u8>> {
        let whole = Cuboid::new(self.cells.shape(), [0; 3]);
        let around = self.found.unwrap_or(whole);
        let shown = [0, 1, 2].map(|axis| {
            let (start, len) = (around.corner()[axis], around.size()[axis]);
            let spare = if self.zoom { len.div_ceil(2) + 1 } else { whole.size()[axis] };
            start.saturating_sub(spare)..(start + len + spare).min(whole.size()[axis])
        });
        let lengths = [0, 1, 2].map(|axis| shown[axis].len() as f64 * self.cell_size[axis]);
        let pixels = lengths.map(|length| {
            (length / lengths.into_iter().fold(0.0, f64::max) * LONGEST).max(8.0) as usize
        });
        let centre = [0, 1, 2].map(|axis| around.corner()[axis] + around.size()[axis] / 2);

        let planes = [(0, [1, 2]), (1, [0, 2]), (2, [0, 1])].map(|(fixed, axes)| {
            let mut plane = Image::from_fn(pixels[axes[0]], pixels[axes[1]], |y, x| {
                let mut cell = centre;
                for (axis, pixel) in axes.into_iter().zip([y, x]) {
                    cell[axis] = shown[axis].start
                        + (2 * pixel + 1) * shown[axis].len() / (2 * pixels[axis]);
                }
                if self.cells.get(cell[0], cell[1], cell[2]) { SET } else { CLEAR }
            });
            if let Some(found) = self.found {
                let area = axes.map(|axis| {
                    let edge = |cell: usize| {
                        ((cell - shown[axis].start) * pixels[axis] + shown[axis].len() / 2)
                            / shown[axis].len()
                    };
                    let start = edge(found.corner()[axis]).min(pixels[axis] - 1);
                    start..edge(found.corner()[axis] + found.size()[axis]).max(start + 1)
                });
                plane.tint(area.clone(), ANSWER, 0.2);
                plane.frame(area, ANSWER, 2);
            }
            let titles = [
                format!("{} {}", AXES[fixed], centre[fixed]),
                format!("{}s by {}s", AXES[axes[0]], AXES[axes[1]]),
            ];
            (plane, titles)
        });

        let width_of = |(plane, titles): &(Image, [String; 2])| {
            plane.width.max(text_width(&titles[1])) + MARGIN
        };
        let bottom = 2 * (MARGIN + LINE) + pixels[0].max(pixels[1]);
        let width =
            planes.iter().map(width_of).sum::<usize>().max(text_width(&self.caption) + MARGIN)
                + MARGIN;
        let mut page = Image::from_fn(bottom + 2 * LINE + MARGIN / 2, width, |_, _| PAPER);
        let mut left = MARGIN;
        for entry @ (plane, titles) in &planes {
            (0..)
                .zip(titles)
                .for_each(|(line, title)| page.write(title, MARGIN + line * LINE, left, CLEAR));
            page.paste(plane, MARGIN + 2 * LINE, left);
            left += width_of(entry);
        }
        let mut left = MARGIN;
        for (meaning, colour) in [("set", SET), ("clear", CLEAR), ("box", ANSWER)] {
            let swatch = [bottom..bottom + TEXT_HEIGHT, left..left + TEXT_HEIGHT];
            page.tint(swatch.clone(), colour, 1.0);
            page.frame(swatch, CLEAR, 1);
            page.write(meaning, bottom + 2, left + LINE, CLEAR);
            left += 2 * LINE + text_width(meaning);
        }
        page.write(&self.caption, bottom + LINE, MARGIN, CLEAR);
        page.png()
    }
}
