//! A game as SVG.

use gridmill_core::game::{Colour, column_letters};

use super::game::{GamePicture, Stone};

/// The distance between points, in pixels.
const STEP: usize = 36;
const MARGIN: usize = 54;
const CAPTION_LINE: usize = 22;
/// Leaves room for the caption under a small board.
const NARROWEST: usize = 480;
const WOOD: &str = "#e9c98b";
const INK: &str = "#3b2f1c";
const MARK: &str = "#d81e1e";
const FORCED: &str = "#1474d4";

fn label(x: usize, y: usize, fill: &str, text: impl std::fmt::Display) -> String {
    format!(r#"<text x="{x}" y="{}" fill="{fill}">{text}</text>"#, y + 5)
}

impl GamePicture {
    /// Row 1 is at the bottom.
    fn centre(&self, (row, col): (usize, usize)) -> (usize, usize) {
        (MARGIN + STEP * col, MARGIN + STEP * (self.size - 1 - row))
    }

    fn stone(&self, stone: &Stone) -> String {
        let (x, y) = self.centre(stone.point);
        let (fill, ink) =
            if stone.colour == Colour::Black { ("#1b1b1b", "#fff") } else { ("#fff", "#000") };
        let number = if stone.ply == 0 { String::new() } else { label(x, y, ink, stone.ply) };
        format!(r#"<circle cx="{x}" cy="{y}" r="15" fill="{fill}" stroke="{INK}"/>{number}"#)
    }

    /// A move of the forced line, ringed and in bold so that it is not taken for one played.
    fn imagined_stone(&self, stone: &Stone) -> String {
        let (x, y) = self.centre(stone.point);
        let (fill, ink) =
            if stone.colour == Colour::Black { ("#1b1b1b", "#8fd0ff") } else { ("#fff", FORCED) };
        let ring = format!(r#"stroke="{FORCED}" stroke-width="4""#);
        format!(
            r#"<g font-weight="bold"><circle cx="{x}" cy="{y}" r="15" fill="{fill}" {ring}/>{}</g>"#,
            label(x, y, ink, stone.ply)
        )
    }

    fn cross(&self, point: (usize, usize)) -> String {
        let (x, y) = self.centre(point);
        format!(
            r#"<path d="M{} {}l16 16m0 -16l-16 16" stroke="{MARK}" stroke-width="4"/>"#,
            x - 8,
            y - 8
        )
    }

    pub(crate) fn svg(&self) -> String {
        let length = STEP * (self.size - 1);
        let side = length + 2 * MARGIN;
        let (width, height) = (side.max(NARROWEST), side + CAPTION_LINE * (self.caption.len() - 1));
        let mut elements = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#
            ) + r#" font-family="sans-serif" font-size="13" text-anchor="middle">"#,
            format!(r#"<rect width="{width}" height="{height}" fill="{WOOD}"/>"#),
        ];
        for index in 0..self.size {
            let at = MARGIN + STEP * index;
            elements.push(format!(
                r#"<path d="M{MARGIN} {at}h{length}M{at} {MARGIN}v{length}" stroke="{INK}"/>"#
            ));
            elements.push(
                label(at, MARGIN - 32, INK, column_letters(index))
                    + &label(MARGIN - 32, at, INK, self.size - index),
            );
        }
        // Marks lie under the stones and show around them, so that the numbers stay readable.
        if let (Some(&first), Some(&last)) = (self.line.first(), self.line.last()) {
            let ((x1, y1), (x2, y2)) = (self.centre(first), self.centre(last));
            let style = format!(r#"stroke="{MARK}" stroke-width="38" stroke-linecap="round""#);
            elements.push(format!(r#"<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {style}/>"#));
        }
        if let Some((x, y)) = self.foul.map(|point| self.centre(point)) {
            elements.push(format!(
                r#"<rect x="{}" y="{}" width="38" height="38" fill="{MARK}"/>"#,
                x - 19,
                y - 19
            ));
        }
        elements.extend(self.stones.iter().map(|stone| self.stone(stone)));
        elements.extend(self.forced.iter().map(|stone| self.imagined_stone(stone)));
        elements.extend(self.forbidden.iter().map(|&point| self.cross(point)));
        if let Some((x, y)) = self.instead.as_ref().map(|played| self.centre(played.point)) {
            let style =
                format!(r#"fill="none" stroke="{MARK}" stroke-width="3" stroke-dasharray="6 3""#);
            elements.push(format!(
                r#"<rect x="{}" y="{}" width="36" height="36" {style}/>"#,
                x - 18,
                y - 18
            ));
        }
        for (index, line) in self.caption.iter().enumerate() {
            // XML has no way to write these two.
            let line = line.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
            elements.push(label(
                width / 2,
                side - 22 + CAPTION_LINE * index,
                INK,
                quick_xml::escape::escape(line),
            ));
        }
        elements.join("\n") + "\n</svg>\n"
    }
}
