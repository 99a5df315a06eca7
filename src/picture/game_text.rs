//! A game as text for a terminal.

use gridmill_core::game::{Colour, column_letters};

use super::game::{GamePicture, Stone};

impl GamePicture {
    /// Black is `X` and white is `O`, each with its move number. Brackets mark the winning row,
    /// exclamation marks a foul, parentheses the moves of a forced win, angle brackets the move that
    /// was played instead, and `#` a forbidden point.
    /// `coloured` adds ANSI colours. Row 1 is at the bottom.
    pub(crate) fn text(&self, coloured: bool) -> String {
        let highest = self.stones.iter().chain(&self.forced).map(|stone| stone.ply).max();
        let width = 1 + highest.unwrap_or(0).to_string().len();
        let plain = |text: &str| format!(" {text:>width$} ");
        let name = |stone: &Stone| {
            let (letter, style) =
                if stone.colour == Colour::Black { ('X', "97;100") } else { ('O', "30;107") };
            let name = format!("{:>width$}", format!("{letter}{}", stone.number()));
            if coloured { format!("\x1b[{style}m{name}\x1b[0m") } else { name }
        };
        let mut cells = vec![vec![plain("."); self.size]; self.size];
        for &(row, col) in &self.forbidden {
            cells[row][col] = plain("#");
        }
        for stone in &self.stones {
            cells[stone.point.0][stone.point.1] = match stone.point {
                point if self.line.contains(&point) => format!("[{}]", name(stone)),
                point if self.foul == Some(point) => format!("!{}!", name(stone)),
                _ => format!(" {} ", name(stone)),
            };
        }
        for stone in &self.forced {
            cells[stone.point.0][stone.point.1] = format!("({})", name(stone));
        }
        if let Some(played) = &self.instead {
            let mut stones = self.stones.iter().chain(&self.forced);
            let there = stones.find(|stone| stone.point == played.point).unwrap_or(played);
            cells[played.point.0][played.point.1] = format!("<{}>", name(there));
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
