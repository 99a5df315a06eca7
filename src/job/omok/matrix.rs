//! The crosstable for people to read: a row and a column for each player.

use std::collections::BTreeMap;

use gridmill_io::support::escape::printable;
use gridmill_io::table::{Out, RowSink, Value};
use unicode_width::UnicodeWidthStr;

use crate::Result;

/// A larger matrix fits no screen, and grows with the square of the players.
const MOST_PLAYERS: usize = 40;

/// Takes the rows of the crosstable, and writes a matrix for each rule.
pub(super) struct Matrix<'a> {
    out: Out<'a>,
    /// The rule of the rows that are held, after their event if they have one.
    title: String,
    /// Wins, draws and losses, by player and opponent.
    results: BTreeMap<String, BTreeMap<String, [i64; 3]>>,
    has_written: bool,
}

impl<'a> Matrix<'a> {
    pub(super) fn new(out: Out<'a>) -> Self {
        Self { out, title: String::new(), results: BTreeMap::new(), has_written: false }
    }

    fn write_held(&mut self) -> Result<()> {
        let results = std::mem::take(&mut self.results);
        if results.is_empty() {
            return Ok(());
        }
        let half_points = |player: &String| -> i64 {
            results[player].values().map(|[wins, draws, _]| 2 * wins + draws).sum()
        };
        let mut players: Vec<_> = results.keys().collect();
        players.sort_by_cached_key(|player| -half_points(player));
        let spelled = |[wins, draws, losses]: &[i64; 3]| format!("{wins}-{draws}-{losses}");
        let mut lines = vec![vec![String::new(), "player".into()]];
        if players.len() <= MOST_PLAYERS {
            lines[0]
                .extend((1..=players.len()).map(|rank| rank.to_string()).chain(["score".into()]));
            for (rank, &player) in (1..).zip(&players) {
                let cell =
                    |opponent: &&String| results[player].get(*opponent).map_or(".".into(), spelled);
                let mut line = vec![format!("{rank}"), printable(player).into()];
                line.extend(
                    players
                        .iter()
                        .map(cell)
                        .chain([(half_points(player) as f64 / 2.0).to_string()]),
                );
                lines.push(line);
            }
        } else {
            lines[0].extend(["opponent".into(), String::new()]);
            for (rank, &player) in (1..).zip(&players) {
                lines.extend(results[player].iter().map(|(opponent, counts)| {
                    vec![
                        format!("{rank}"),
                        printable(player).into(),
                        printable(opponent).into(),
                        spelled(counts),
                    ]
                }));
            }
        }
        let gap = if std::mem::replace(&mut self.has_written, true) { "\n" } else { "" };
        writeln!(self.out, "{gap}{}: wins-draws-losses", printable(&self.title))?;
        self.write_aligned(&lines)
    }

    /// The players' names stand to the left of their column, and all else to the right.
    fn write_aligned(&mut self, lines: &[Vec<String>]) -> Result<()> {
        let width_of =
            |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..lines[0].len()).map(width_of).collect();
        for line in lines {
            let mut text = String::new();
            for (column, (cell, width)) in line.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                text.extend(if column == 1 {
                    [cell, &padding, "  "]
                } else {
                    [&padding, cell, "  "]
                });
            }
            writeln!(self.out, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

impl RowSink for Matrix<'_> {
    fn row(&mut self, values: &[Value<'_>]) -> Result<()> {
        let [section @ .., player, opponent, _, wins, draws, losses] = values else {
            unreachable!("these are the columns of the crosstable");
        };
        let title =
            section.iter().filter_map(|value| value.text().ok()).collect::<Vec<_>>().join(", ");
        if title != self.title {
            self.write_held()?;
            self.title = title;
        }
        let opponents = self.results.entry(player.text()?.to_owned()).or_default();
        opponents.insert(opponent.text()?.to_owned(), [wins.int()?, draws.int()?, losses.int()?]);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.write_held()?;
        Ok(self.out.flush()?)
    }
}
