//! The names and sizes that are written on the shapes, wherever they hide no other.

use super::font::{DIGIT_HEIGHT, TEXT_HEIGHT, text_width};
use super::grid_image::{Area, CLEAR, Colour, Image, PAPER};

const PADDING: usize = 3;
pub(super) const BADGE_HEIGHT: usize = DIGIT_HEIGHT + 2 * PADDING;
const LINE_HEIGHT: usize = TEXT_HEIGHT + 2;

pub(super) struct Caption {
    /// It may be empty.
    pub(super) name: String,
    pub(super) sizes: Vec<String>,
    pub(super) colour: Colour,
}

pub(super) fn badge_width(name: &str) -> usize {
    if name.is_empty() { 0 } else { text_width(name) + 2 * PADDING + 2 }
}

impl Image {
    /// Writes a name in white on a colour.
    pub(super) fn badge(&mut self, name: &str, top: usize, left: usize, colour: Colour) {
        self.tint([top..top + BADGE_HEIGHT, left..left + badge_width(name)], colour, 1.0);
        self.write(name, top + PADDING, left + PADDING + 1, PAPER);
    }
}

/// The parts of an image that have been written on.
#[derive(Default)]
pub(super) struct Captions {
    taken: Vec<Area>,
}

impl Captions {
    /// Writes all of a caption inside `area`, or else its name alone, inside or beside it.
    pub(super) fn write(&mut self, image: &mut Image, caption: &Caption, area: &Area) {
        let Caption { name, sizes, colour } = caption;
        let badge = [if name.is_empty() { 0 } else { BADGE_HEIGHT }, badge_width(name)];
        let text = sizes.iter().map(|size| text_width(size) + 2 * PADDING).max().unwrap_or(0);
        let card = [badge[0] + PADDING + sizes.len() * LINE_HEIGHT, badge[1].max(text)];
        if let Some([rows, cols]) = self.take(image, card, inside(area, card)) {
            let centred = |width: usize| cols.start + (cols.len() - width) / 2;
            image.badge(name, rows.start, centred(badge[1]), *colour);
            let top = rows.start + badge[0];
            image.tint([top..rows.end, cols.clone()], PAPER, 0.75);
            for (line, size) in sizes.iter().enumerate() {
                let top = top + PADDING + 1 + line * LINE_HEIGHT;
                image.write(size, top, centred(text_width(size)), CLEAR);
            }
        } else if !name.is_empty() {
            let corners = inside(area, badge).into_iter().chain(beside(area, badge));
            if let Some([rows, cols]) = self.take(image, badge, corners) {
                image.badge(name, rows.start, cols.start, *colour);
            }
        }
    }

    /// The first free area of this size with one of these top-left corners.
    fn take(
        &mut self,
        image: &Image,
        [height, width]: [usize; 2],
        corners: impl IntoIterator<Item = [usize; 2]>,
    ) -> Option<Area> {
        let area = corners
            .into_iter()
            .map(|[top, left]| [top..top + height, left..left + width])
            .filter(|[rows, cols]| rows.end <= image.height && cols.end <= image.width)
            .find(|area| !self.taken.iter().any(|other| touch(area, other)))?;
        self.taken.push(area.clone());
        Some(area)
    }
}

fn touch(first: &Area, second: &Area) -> bool {
    first.iter().zip(second).all(|(one, other)| one.start <= other.end && other.start <= one.end)
}

/// The corner of something of this size in the middle of an area, if it clears the border.
fn inside([rows, cols]: &Area, [height, width]: [usize; 2]) -> Option<[usize; 2]> {
    let spare_rows = rows.len().checked_sub(height + 2 * PADDING)?;
    let spare_cols = cols.len().checked_sub(width + 2 * PADDING)?;
    Some([rows.start + PADDING + spare_rows / 2, cols.start + PADDING + spare_cols / 2])
}

/// Its corners above, below, to the right and to the left.
fn beside([rows, cols]: &Area, [height, width]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    let above = rows.start.checked_sub(height).map(|top| [top, cols.start]);
    let before = cols.start.checked_sub(width).map(|left| [rows.start, left]);
    [above, Some([rows.end, cols.start]), Some([rows.start, cols.end]), before]
        .into_iter()
        .flatten()
}
