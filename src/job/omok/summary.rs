//! The table of `omok --summary`: one row a rule.

use std::collections::BTreeMap;

use crate::game::{Colour, Rule};
use crate::solve::referee::Reason;
use crate::write::table::{Column, Rows};

/// In the order of `Reason::ALL`.
const REASONS: [&str; Reason::ALL.len()] = [
    "five",
    "overline",
    "double_four",
    "double_three",
    "occupied",
    "off_board",
    "full",
    "unfinished",
];
/// Each with the percentage of games that are no longer.
const LENGTHS: [(&str, u64); 7] = [
    ("moves_min", 0),
    ("moves_p10", 10),
    ("moves_p25", 25),
    ("moves_median", 50),
    ("moves_p75", 75),
    ("moves_p90", 90),
    ("moves_max", 100),
];

pub(super) struct Summary {
    by_rule: BTreeMap<Rule, Counts>,
    with_disagreements: bool,
    with_duplicates: bool,
}

#[derive(Default)]
struct Counts {
    games: u64,
    wins: [u64; 2],
    reasons: [u64; REASONS.len()],
    /// The games of each length.
    lengths: Vec<u64>,
    disagreements: u64,
    duplicates: u64,
}

impl Summary {
    pub(super) fn new(with_disagreements: bool, with_duplicates: bool) -> Self {
        Self { by_rule: BTreeMap::new(), with_disagreements, with_duplicates }
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        let mut columns = vec![Column::text("rule")];
        columns.extend(["games", "black_wins", "white_wins"].map(Column::int));
        columns.extend(REASONS.map(Column::int));
        columns.extend(LENGTHS.map(|(name, _)| Column::int(name)));
        columns.push(Column::float("moves_mean"));
        columns.extend(self.with_disagreements.then(|| Column::int("disagreements")));
        columns.extend(self.with_duplicates.then(|| Column::int("duplicates")));
        columns
    }

    pub(super) fn add(
        &mut self,
        rule: Rule,
        moves: usize,
        winner: &str,
        reason: &str,
        disagrees: bool,
        repeats: bool,
    ) {
        let counts = self.by_rule.entry(rule).or_default();
        counts.games += 1;
        for colour in [Colour::Black, Colour::White] {
            counts.wins[colour as usize] += u64::from(colour.name() == winner);
        }
        if let Some(index) = Reason::ALL.iter().position(|known| known.name() == reason) {
            counts.reasons[index] += 1;
        }
        counts.lengths.resize(counts.lengths.len().max(moves + 1), 0);
        counts.lengths[moves] += 1;
        counts.disagreements += u64::from(disagrees);
        counts.duplicates += u64::from(repeats);
    }

    pub(super) fn write(&self, out: &mut Rows) {
        for (rule, counts) in &self.by_rule {
            out.text(rule.name());
            let lengths = LENGTHS.map(|(_, percent)| counts.percentile(percent));
            for &number in
                [&[counts.games][..], &counts.wins, &counts.reasons, &lengths].concat().iter()
            {
                out.int(number as i64);
            }
            let moves: u64 = (0..).zip(&counts.lengths).map(|(length, games)| length * games).sum();
            out.float((100.0 * moves as f64 / counts.games as f64).round() / 100.0);
            if self.with_disagreements {
                out.int(counts.disagreements as i64);
            }
            if self.with_duplicates {
                out.int(counts.duplicates as i64);
            }
            out.end();
        }
    }
}

impl Counts {
    /// By nearest rank.
    fn percentile(&self, percent: u64) -> u64 {
        let (rank, mut so_far) = ((self.games * percent).div_ceil(100).max(1), 0);
        let is_reached = |games: &u64| {
            so_far += games;
            so_far >= rank
        };
        self.lengths.iter().position(is_reached).unwrap_or_default() as u64
    }
}
