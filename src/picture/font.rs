//! A small proportional font: digits, lower case and a little punctuation.

use super::grid_image::{Colour, Image};

/// The pixels along each side of a dot.
const DOT: usize = 2;
/// In pixels, as are the others. It includes the tails of letters such as `g`.
pub(super) const TEXT_HEIGHT: usize = 9 * DOT;
pub(super) const DIGIT_HEIGHT: usize = 7 * DOT;

/// Some characters, and their glyphs side by side with a space between them.
const SHEETS: [(&str, [&str; 9]); 3] = [
    (
        "0123456789.,:;-/#",
        [
            ".###. ..#.. .###. ####. ...#. ##### .###. ##### .###. .###. . .. . .. ... ..# .....",
            "#...# .##.. #...# ....# ..##. #.... #.... ....# #...# #...# . .. . .. ... ..# .#.#.",
            "#...# ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...# . .. # .# ... .#. #####",
            "#...# ..#.. ..##. .###. #..#. ....# ####. ...#. .###. .#### . .. . .. ... .#. .#.#.",
            "#...# ..#.. .#... ....# ##### ....# #...# ..#.. #...# ....# . .. . .. ### .#. #####",
            "#...# ..#.. #.... ....# ...#. #...# #...# ..#.. #...# ....# . .. . .. ... #.. .#.#.",
            ".###. .###. ##### ####. ...#. .###. .###. ..#.. .###. .###. # .# # .# ... #.. .....",
            "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... . #. . #. ... ... .....",
            "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... . .. . .. ... ... .....",
        ],
    ),
    (
        "abcdefghijklm",
        [
            ".... #... .... ...# .... .## .... #... # .# #... #. .....",
            ".... #... .... ...# .... .#. .... #... . .. #... #. .....",
            ".##. ###. .### .### .##. ### .### ###. # .# #..# #. ####.",
            "...# #..# #... #..# #..# .#. #..# #..# # .# #.#. #. #.#.#",
            ".### #..# #... #..# #### .#. #..# #..# # .# ##.. #. #.#.#",
            "#..# #..# #... #..# #... .#. #..# #..# # .# #.#. #. #.#.#",
            ".### ###. .### .### .### .#. .### #..# # .# #..# .# #.#.#",
            ".... .... .... .... .... ... ...# .... . .# .... .. .....",
            ".... .... .... .... .... ... .##. .... . #. .... .. .....",
        ],
    ),
    (
        "nopqrstuvwxyz ",
        [
            ".... .... .... .... ... .... .#. .... ..... ..... ..... .... .... ..",
            ".... .... .... .... ... .... .#. .... ..... ..... ..... .... .... ..",
            "###. .##. ###. .### #.# .### ### #..# #...# #...# #...# #..# #### ..",
            "#..# #..# #..# #..# ##. #... .#. #..# #...# #.#.# .#.#. #..# ...# ..",
            "#..# #..# #..# #..# #.. .##. .#. #..# .#.#. #.#.# ..#.. #..# .##. ..",
            "#..# #..# #..# #..# #.. ...# .#. #..# .#.#. #.#.# .#.#. #..# #... ..",
            "#..# .##. ###. .### #.. ###. ..# .### ..#.. .#.#. #...# .### #### ..",
            ".... .... #... ...# ... .... ... .... ..... ..... ..... ...# .... ..",
            ".... .... #... ...# ... .... ... .... ..... ..... ..... .##. .... ..",
        ],
    ),
];

/// The rows of a glyph. A character that has none is drawn as a space.
fn glyph(character: char) -> [&'static str; 9] {
    let found = SHEETS.iter().find_map(|(characters, rows)| {
        let index = characters.find(character)?;
        Some(rows.map(|row| row.split(' ').nth(index).expect("a sheet has each of its glyphs")))
    });
    found.unwrap_or_else(|| glyph(' '))
}

fn advance(glyph: [&str; 9]) -> usize {
    (glyph[0].len() + 1) * DOT
}

pub(super) fn text_width(text: &str) -> usize {
    text.chars().map(glyph).map(advance).sum::<usize>().saturating_sub(DOT)
}

impl Image {
    pub(super) fn write(&mut self, text: &str, top: usize, mut left: usize, colour: Colour) {
        for glyph in text.chars().map(glyph) {
            for (row, dots) in glyph.iter().enumerate() {
                for (col, _) in dots.match_indices('#') {
                    let (y, x) = (top + row * DOT, left + col * DOT);
                    self.tint([y..y + DOT, x..x + DOT], colour, 1.0);
                }
            }
            left += advance(glyph);
        }
    }
}
