//! What is written under a grid: a scale bar, the key to its colours, notes and a list of shapes.

use super::font::{DIGIT_HEIGHT, text_width};
use super::grid_captions::{BADGE_HEIGHT, badge_width};
use super::grid_image::{CLEAR, Colour, Image, PAPER, SET, UNEXPLORED, mix, nodata_at};
use super::grid_shape::{CellMetres, decimal};
use super::grid_view::{Axis, DIMMING, View};

const MARGIN: usize = 12;
const LINE_HEIGHT: usize = 26;
/// From the top of a line to that of its text.
const TEXT_TOP: usize = (BADGE_HEIGHT - DIGIT_HEIGHT) / 2;
/// Between a sign and its words.
const SMALL_GAP: usize = 8;
const GAP: usize = 28;
const NARROWEST: usize = 480;
const LONGEST_BAR: f64 = 240.0;
const MOST_KEYED_LABELS: usize = 64;

/// A shape in the list.
pub(super) struct Listed {
    pub(super) name: String,
    pub(super) colour: Colour,
    pub(super) description: String,
}

/// An entry of the key for something that is drawn over the cells.
pub(super) struct Mark {
    pub(super) meaning: String,
    pub(super) outline: Colour,
    pub(super) fill: Colour,
}

impl Mark {
    pub(super) fn of_outline(meaning: String, outline: Colour) -> Self {
        Self { meaning, outline, fill: mix(SET, outline, 0.2) }
    }

    fn swatch(&self) -> Image {
        let inside = 5..BADGE_HEIGHT - 5;
        swatch(&self.meaning, |y, x| {
            if inside.contains(&y) && inside.contains(&x) { self.fill } else { self.outline }
        })
    }
}

pub(super) struct Legend {
    pub(super) cell: Option<CellMetres>,
    pub(super) marks: Vec<Mark>,
    pub(super) notes: Vec<String>,
    pub(super) list: Vec<Listed>,
}

impl Legend {
    /// The view in the top-left corner of a page, with the legend below it.
    pub(super) fn under(&self, view: &View) -> Image {
        let mut key = vec![scale_bar(view.axes, self.cell)];
        key.extend(backdrop_key(view));
        key.extend(self.marks.iter().map(Mark::swatch));
        let notes = self.notes.iter().map(|note| worded(0, note)).collect();
        let paragraphs = [key, notes, self.list_entries()];

        let widest = paragraphs.iter().flatten().map(|piece| piece.width).max().unwrap_or(0);
        let width = view.image.width.max(widest + 2 * MARGIN).max(NARROWEST);
        let mut placed = Vec::new();
        let mut top = view.image.height + MARGIN;
        for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
            let mut left = MARGIN;
            for piece in paragraph {
                if left + piece.width + MARGIN > width {
                    left = MARGIN;
                    top += LINE_HEIGHT;
                }
                placed.push((piece, top, left));
                left += piece.width + GAP;
            }
            top += LINE_HEIGHT;
        }
        let mut page = Image::from_fn(top + MARGIN / 2, width, |_, _| PAPER);
        page.paste(&view.image, 0, 0);
        for (piece, top, left) in placed {
            page.paste(piece, top, left);
        }
        page
    }

    /// All are as wide, so that they fall into columns.
    fn list_entries(&self) -> Vec<Image> {
        let badges = self.list.iter().map(|entry| badge_width(&entry.name)).max().unwrap_or(0);
        let indent = if badges == 0 { 0 } else { badges + SMALL_GAP };
        let words = self.list.iter().map(|entry| text_width(&entry.description)).max().unwrap_or(0);
        let draw = |entry: &Listed| {
            let mut piece = blank(indent + words);
            piece.badge(&entry.name, 0, 0, entry.colour);
            piece.write(&entry.description, TEXT_TOP, indent, CLEAR);
            piece
        };
        self.list.iter().map(draw).collect()
    }
}

fn backdrop_key(view: &View) -> Vec<Image> {
    let mut key = Vec::new();
    if view.shows_photo {
        let hues = |y: usize, x: usize| [90 + 6 * x as u8, 170, 210 - 6 * y as u8];
        key.push(swatch("set: the source", hues));
        key.push(swatch("clear: the source, dimmed", |y, x| mix(hues(y, x), CLEAR, DIMMING)));
    } else {
        let labels = view.labels.iter().flatten().take(MOST_KEYED_LABELS);
        key.extend(labels.map(|(label, &tint)| swatch(&format!("label {label}"), |_, _| tint)));
        match view.labels.as_ref().map(|labels| labels.len().saturating_sub(MOST_KEYED_LABELS)) {
            None => key.push(swatch("set", |_, _| SET)),
            Some(0) => {}
            Some(more) => key.push(worded(0, &format!("other tints: {more} more labels"))),
        }
        key.push(swatch(if view.shows_unexplored { "wall or clear" } else { "clear" }, |_, _| {
            CLEAR
        }));
    }
    key.extend(view.shows_unexplored.then(|| swatch("unexplored", |_, _| UNEXPLORED)));
    key.extend(view.shows_nodata.then(|| swatch("nodata", nodata_at)));
    key
}

fn blank(width: usize) -> Image {
    Image::from_fn(LINE_HEIGHT, width, |_, _| PAPER)
}

/// Words with room for a sign before them.
fn worded(indent: usize, words: &str) -> Image {
    let mut piece = blank(indent + text_width(words));
    piece.write(words, TEXT_TOP, indent, CLEAR);
    piece
}

fn swatch(meaning: &str, colour: impl Fn(usize, usize) -> Colour) -> Image {
    let mut piece = worded(BADGE_HEIGHT + SMALL_GAP, meaning);
    piece.paste(&Image::from_fn(BADGE_HEIGHT, BADGE_HEIGHT, colour), 0, 0);
    piece.frame([0..BADGE_HEIGHT, 0..BADGE_HEIGHT], CLEAR, 1);
    piece
}

/// It measures along a row, and says so if the scale down a column is another.
fn scale_bar([down, across]: [Axis; 2], cell: Option<CellMetres>) -> Image {
    let (height, width) = cell.map_or((1.0, 1.0), |cell| (cell.height, cell.width));
    let pixels_per_unit = across.pixels_per_cell() / width;
    let length = round_below(LONGEST_BAR.min(across.pixels as f64) / pixels_per_unit);
    let amount = match cell {
        Some(_) if length >= 1000.0 => format!("{} km", decimal(length / 1000.0)),
        Some(_) => format!("{} m", decimal(length)),
        None if length == 1.0 => "1 cell".to_owned(),
        None => format!("{length} cells"),
    };
    let is_stretched = (down.pixels_per_cell() / height / pixels_per_unit - 1.0).abs() > 0.04;
    let words = if is_stretched { amount + " across" } else { amount };
    let pixels = (length * pixels_per_unit).round().clamp(2.0, LONGEST_BAR) as usize;
    let mut piece = worded(pixels + SMALL_GAP, &words);
    let bottom = TEXT_TOP + DIGIT_HEIGHT;
    piece.tint([bottom - 4..bottom, 0..pixels], CLEAR, 1.0);
    for end in [0..2, pixels - 2..pixels] {
        piece.tint([TEXT_TOP..bottom, end], CLEAR, 1.0);
    }
    piece
}

/// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`.
fn round_below(limit: f64) -> f64 {
    let power = 10f64.powi(limit.log10().floor() as i32);
    [5.0, 2.0].map(|digit| digit * power).into_iter().find(|&round| round <= limit).unwrap_or(power)
}
