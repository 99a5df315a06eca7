//! The tables of `omok --standings` and `--crosstable`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use gridmill_io::table::{Fields, Row, Rows, Schema, Word, columns};

use super::elo::{self, Encounter};
use crate::Result;
use crate::job::Stage;

columns! {
    /// What the workers write of each game.
    pub(super) struct Pairing<'a> {
        rule: Word,
        black: &'a str,
        white: &'a str,
        result: Option<Word>,
    }

    struct Entrant<'a> {
        rule: &'a str,
        player: &'a str,
    }

    struct Opposed<'a> {
        opponent: &'a str,
    }

    #[derive(Clone, Copy, Default)]
    struct Outcomes {
        games: u64,
        wins: u64,
        draws: u64,
        losses: u64,
    }

    struct Rated {
        score: f64,
        elo: f64,
    }
}

impl Outcomes {
    fn add(&mut self, more: Self) {
        self.games += more.games;
        self.wins += more.wins;
        self.draws += more.draws;
        self.losses += more.losses;
    }

    /// The same games as the opponent had them.
    fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }

    fn half_points(self) -> u64 {
        2 * self.wins + self.draws
    }

    fn score(self) -> f64 {
        self.half_points() as f64 / 2.0
    }
}

pub(super) struct Tournament {
    is_crosstable: bool,
    by_rule: BTreeMap<String, Section>,
    left_out: u64,
}

/// The games under one rule.
#[derive(Default)]
struct Section {
    numbers: HashMap<String, usize>,
    /// Black's results, by the numbers of black and white.
    outcomes: HashMap<[usize; 2], Outcomes>,
}

impl Tournament {
    pub(super) fn new(is_crosstable: bool) -> Self {
        Self { is_crosstable, by_rule: BTreeMap::new(), left_out: 0 }
    }
}

impl Stage for Tournament {
    fn schema(&self) -> Schema {
        let groups = if self.is_crosstable {
            [Entrant::COLUMNS, Opposed::COLUMNS, Outcomes::COLUMNS]
        } else {
            [Entrant::COLUMNS, Outcomes::COLUMNS, Rated::COLUMNS]
        };
        Schema { columns: groups.concat(), answer: None }
    }

    fn row(&mut self, row: Row<'_>, _: &mut Rows) -> Result<()> {
        // A game that could not be read has no rule, and has been reported.
        let Some(rule) = row.text("rule") else { return Ok(()) };
        let stated = ["black", "white", "result"].map(|name| row.text(name));
        let [Some(black), Some(white), Some(result)] = stated else {
            self.left_out += 1;
            return Ok(());
        };
        let division = self.by_rule.entry(rule.to_owned()).or_default();
        let players = [black, white].map(|name| division.number_of(name));
        division.outcomes.entry(players).or_default().add(Outcomes {
            games: 1,
            wins: u64::from(result == "black"),
            draws: u64::from(result == "draw"),
            losses: u64::from(result == "white"),
        });
        Ok(())
    }

    fn finish(&mut self, out: &mut Rows) {
        for (rule, division) in &self.by_rule {
            let (names, crosstable) = division.crosstable();
            if !self.is_crosstable {
                write_standings(rule, &names, &crosstable, out);
                continue;
            }
            for ([player, opponent], outcomes) in crosstable {
                out.put(Entrant { rule, player: names[player] });
                out.put(Opposed { opponent: names[opponent] }).put(outcomes).end_row();
            }
        }
        match self.left_out {
            0 => {}
            1 => out.warn("1 game lacks a result or a player's name, and is left out"),
            games => out
                .warn(format!("{games} games lack a result or a player's name, and are left out")),
        }
    }
}

/// Each player's results against each opponent, by their places among the sorted names.
type Crosstable = BTreeMap<[usize; 2], Outcomes>;

impl Section {
    fn number_of(&mut self, name: &str) -> usize {
        let next = self.numbers.len();
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), next);
            next
        })
    }

    fn crosstable(&self) -> (Vec<&str>, Crosstable) {
        let mut names: Vec<&str> = self.numbers.keys().map(String::as_str).collect();
        names.sort_unstable();
        let mut places = vec![0; names.len()];
        for (place, name) in names.iter().enumerate() {
            places[self.numbers[*name]] = place;
        }
        let mut crosstable = Crosstable::new();
        for (players, &outcomes) in &self.outcomes {
            let [black, white] = players.map(|number| places[number]);
            crosstable.entry([black, white]).or_default().add(outcomes);
            crosstable.entry([white, black]).or_default().add(outcomes.reversed());
        }
        (names, crosstable)
    }
}

fn write_standings(rule: &str, names: &[&str], crosstable: &Crosstable, out: &mut Rows) {
    let mut totals = vec![Outcomes::default(); names.len()];
    let mut encounters = Vec::new();
    for (&[player, opponent], outcomes) in crosstable {
        totals[player].add(*outcomes);
        if player < opponent {
            let (games, score) = (outcomes.games as f64, outcomes.score());
            encounters.push(Encounter { player, opponent, games, score });
        }
    }
    let ratings = elo::ratings(names.len(), &encounters);
    let mut ranking: Vec<usize> = (0..names.len()).collect();
    ranking.sort_by_key(|&player| Reverse(totals[player].half_points()));
    for player in ranking {
        // Adding zero turns -0.0 into 0.0.
        let elo = (ratings[player] * 10.0).round() / 10.0 + 0.0;
        out.put(Entrant { rule, player: names[player] }).put(totals[player]);
        out.put(Rated { score: totals[player].score(), elo }).end_row();
    }
}
