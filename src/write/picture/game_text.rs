//! A game as text for a terminal.

use super::game::GamePicture;
use crate::game::{Colour, column_letters};

impl GamePicture {
    /// Black is `X` and white is `O`, each with its move number. Brackets mark the winning row and
    /// exclamation marks a foul. `coloured` adds ANSI colours. Row 1 is at the bottom.
    pub(crate) fn text(&self, coloured: bool) -> String {
        let width = 1 + self.stones.last().map_or(1, |last| last.ply.to_string().len());
        let plain = |text: &str| format!(" {text:>width$} ");
        let mut cells = vec![vec![plain("."); self.size]; self.size];
        for stone in &self.stones {
            let (letter, style) =
                if stone.colour == Colour::Black { ('X', "97;100") } else { ('O', "30;107") };
            let mut name = format!("{:>width$}", format!("{letter}{}", stone.ply));
            if coloured {
                name = format!("\x1b[{style}m{name}\x1b[0m");
            }
            cells[stone.point.0][stone.point.1] = match stone.point {
                point if self.line.contains(&point) => format!("[{name}]"),
                point if self.foul == Some(point) => format!("!{name}!"),
                _ => format!(" {name} "),
            };
        }
        let letters: String = (0..self.size).map(|col| plain(column_letters(col))).collect();
        let rows = cells
            .iter()
            .enumerate()
            .rev()
            .map(|(row, cells)| format!("{:>2} {}", row + 1, cells.concat()));
        let lines =
            [format!("   {letters}")].into_iter().chain(rows).chain(self.caption.iter().cloned());
        lines.map(|line| format!("{}\n", line.trim_end())).collect()
    }
}
