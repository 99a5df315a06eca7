//! The table of `omok --summary`: one row a rule.

use std::collections::BTreeMap;

use gridmill_core::game::{Colour, Rule};
use gridmill_core::solve::referee::Reason;
use gridmill_io::table::{Fields, Rows, Schema, Word, columns};

use crate::job::only_if;

columns! {
    struct Total {
        rule: Word,
        games: u64,
        black_wins: u64,
        white_wins: u64,
        five: u64,
        overline: u64,
        double_four: u64,
        double_three: u64,
        occupied: u64,
        off_board: u64,
        full: u64,
        unfinished: u64,
        moves_min: u64,
        moves_p10: u64,
        moves_p25: u64,
        moves_median: u64,
        moves_p75: u64,
        moves_p90: u64,
        moves_max: u64,
        moves_mean: f64,
    }

    struct Disagreeing {
        disagreements: u64,
    }

    struct Repeating {
        duplicates: u64,
    }

    /// A game's result is that of its moves if they decide it, and else the recorded one.
    #[derive(Clone, Copy, Default)]
    struct Results {
        black_results: u64,
        white_results: u64,
        draws: u64,
        no_result: u64,
    }
}

/// What the summary counts of one game.
pub(super) struct Played<'a> {
    pub(super) rule: Rule,
    pub(super) moves: usize,
    pub(super) winner: &'a str,
    pub(super) reason: &'a str,
    pub(super) recorded: &'a str,
    pub(super) disagrees: bool,
    pub(super) repeats: bool,
}

pub(super) struct RuleTotals {
    by_rule: BTreeMap<Rule, Counts>,
    with_disagreements: bool,
    with_duplicates: bool,
}

#[derive(Default)]
struct Counts {
    games: u64,
    wins: [u64; 2],
    reasons: [u64; Reason::ALL.len()],
    /// The games of each length.
    lengths: Vec<u64>,
    disagreements: u64,
    duplicates: u64,
    results: Results,
}

impl RuleTotals {
    pub(super) fn new(with_disagreements: bool, with_duplicates: bool) -> Self {
        Self { by_rule: BTreeMap::new(), with_disagreements, with_duplicates }
    }

    pub(super) fn schema(&self) -> Schema {
        let groups = [
            Total::COLUMNS,
            only_if(self.with_disagreements, Disagreeing::COLUMNS),
            only_if(self.with_duplicates, Repeating::COLUMNS),
            Results::COLUMNS,
        ];
        Schema { columns: groups.concat(), answer: None }
    }

    pub(super) fn add(&mut self, game: Played<'_>) {
        let counts = self.by_rule.entry(game.rule).or_default();
        counts.games += 1;
        for colour in [Colour::Black, Colour::White] {
            counts.wins[colour as usize] += u64::from(colour.name() == game.winner);
        }
        if let Some(reason) = Reason::ALL.iter().find(|known| known.name() == game.reason) {
            counts.reasons[*reason as usize] += 1;
        }
        let results = &mut counts.results;
        *match if game.reason == Reason::Unfinished.name() { game.recorded } else { game.winner } {
            "black" => &mut results.black_results,
            "white" => &mut results.white_results,
            "" => &mut results.no_result,
            _ => &mut results.draws,
        } += 1;
        counts.lengths.resize(counts.lengths.len().max(game.moves + 1), 0);
        counts.lengths[game.moves] += 1;
        counts.disagreements += u64::from(game.disagrees);
        counts.duplicates += u64::from(game.repeats);
    }

    pub(super) fn write(&self, out: &mut Rows) {
        for (rule, counts) in &self.by_rule {
            let ended_by = |reason: Reason| counts.reasons[reason as usize];
            let moves: u64 = (0..).zip(&counts.lengths).map(|(length, games)| length * games).sum();
            out.put(Total {
                rule: Word(rule.name()),
                games: counts.games,
                black_wins: counts.wins[Colour::Black as usize],
                white_wins: counts.wins[Colour::White as usize],
                five: ended_by(Reason::Five),
                overline: ended_by(Reason::Overline),
                double_four: ended_by(Reason::DoubleFour),
                double_three: ended_by(Reason::DoubleThree),
                occupied: ended_by(Reason::Occupied),
                off_board: ended_by(Reason::OffBoard),
                full: ended_by(Reason::Full),
                unfinished: ended_by(Reason::Unfinished),
                moves_min: counts.percentile(0),
                moves_p10: counts.percentile(10),
                moves_p25: counts.percentile(25),
                moves_median: counts.percentile(50),
                moves_p75: counts.percentile(75),
                moves_p90: counts.percentile(90),
                moves_max: counts.percentile(100),
                moves_mean: (100.0 * moves as f64 / counts.games as f64).round() / 100.0,
            });
            if self.with_disagreements {
                out.put(Disagreeing { disagreements: counts.disagreements });
            }
            if self.with_duplicates {
                out.put(Repeating { duplicates: counts.duplicates });
            }
            out.put(counts.results).end_row();
        }
    }
}

impl Counts {
    /// The length that so many percent of the games do not pass, by nearest rank.
    fn percentile(&self, percent: u64) -> u64 {
        let rank = (self.games * percent).div_ceil(100).max(1);
        let mut so_far = 0;
        let is_reached = |games: &u64| {
            so_far += games;
            so_far >= rank
        };
        self.lengths.iter().position(is_reached).unwrap_or_default() as u64
    }
}
