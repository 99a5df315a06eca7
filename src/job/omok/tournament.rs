//! The tables of `omok --standings` and `--crosstable`.

use std::collections::BTreeMap;

use gridmill_io::table::{Fields, Row, Rows, Schema, Value, Word, columns};

use super::matrix::Matrix;
use super::results::{Outcomes, Results};
use crate::Result;
use crate::job::stage::MakeLayout;
use crate::job::{Stage, only_if};

columns! {
    /// What the workers write of each game. The event is empty unless the tables are by event.
    pub(super) struct Pairing<'a> {
        event: &'a str,
        rule: Word,
        black: &'a str,
        white: &'a str,
        result: Option<Word>,
        /// The recorded result, if the moves give another.
        overruled: Option<Word>,
    }

    struct InEvent<'a> {
        event: &'a str,
    }

    struct Entrant<'a> {
        rule: &'a str,
        player: &'a str,
    }

    struct Opposed<'a> {
        opponent: &'a str,
    }

    struct Counted {
        games: u64,
        wins: u64,
        draws: u64,
        losses: u64,
    }

    struct Rated {
        score: f64,
        elo: f64,
    }

    struct ByColour {
        black_wins: u64,
        black_draws: u64,
        black_losses: u64,
        white_wins: u64,
        white_draws: u64,
        white_losses: u64,
    }
}

impl From<Outcomes> for Counted {
    fn from(outcomes: Outcomes) -> Self {
        let Outcomes { wins, draws, losses } = outcomes;
        Self { games: outcomes.games(), wins, draws, losses }
    }
}

pub(super) struct Tournament {
    is_crosstable: bool,
    is_by_event: bool,
    /// By event, and then by rule.
    sections: BTreeMap<String, BTreeMap<String, Results>>,
    left_out: u64,
    overruled: u64,
}

impl Tournament {
    pub(super) fn new(is_crosstable: bool, is_by_event: bool) -> Self {
        Self { is_crosstable, is_by_event, sections: BTreeMap::new(), left_out: 0, overruled: 0 }
    }

    fn write(&self, event: &str, rule: &str, results: Results, out: &mut Rows) {
        let begin = |player: &str, out: &mut Rows| {
            if self.is_by_event {
                out.put(InEvent { event });
            }
            out.put(Entrant { rule, player });
        };
        let results = results.sorted();
        if self.is_crosstable {
            for (player, opponent, outcomes) in results.crosstable() {
                begin(player, out);
                out.put(Opposed { opponent }).put(Counted::from(outcomes)).end_row();
            }
            return;
        }
        for standing in results.standings() {
            let [black, white] = standing.by_colour;
            let total = black + white;
            begin(standing.player, out);
            // Adding zero turns -0.0 into 0.0.
            let elo = (standing.elo * 10.0).round() / 10.0 + 0.0;
            out.put(Counted::from(total)).put(Rated { score: total.score(), elo });
            out.put(ByColour {
                black_wins: black.wins,
                black_draws: black.draws,
                black_losses: black.losses,
                white_wins: white.wins,
                white_draws: white.draws,
                white_losses: white.losses,
            });
            out.end_row();
        }
    }
}

/// The entry for a key, which is copied only if it is new.
pub(super) fn entry<'m, V: Default>(map: &'m mut BTreeMap<String, V>, key: &str) -> &'m mut V {
    // The empty key is the commonest, and `memcmp` is slow on the dangling pointer of an empty string.
    if key.is_empty() && map.keys().next().is_some_and(String::is_empty) {
        return map.values_mut().next().expect("it has just been seen");
    }
    if !map.contains_key(key) {
        map.insert(key.to_owned(), V::default());
    }
    map.get_mut(key).expect("it is there now")
}

impl Stage for Tournament {
    fn schema(&self) -> Schema {
        let own = if self.is_crosstable {
            [Opposed::COLUMNS, Counted::COLUMNS].concat()
        } else {
            [Counted::COLUMNS, Rated::COLUMNS, ByColour::COLUMNS].concat()
        };
        let groups = [only_if(self.is_by_event, InEvent::COLUMNS), Entrant::COLUMNS, &own];
        Schema { columns: groups.concat(), answer: None }
    }

    fn row(&mut self, row: Row<'_>, _: &mut Rows) -> Result<()> {
        use Value::{Null, Text};
        // The columns of `Pairing`, between `item` and `error`.
        match *row.values() {
            [_, _, event, Text(rule), Text(black), Text(white), Text(result), overruled, _] => {
                self.overruled += u64::from(overruled != Null);
                let section = entry(
                    entry(&mut self.sections, if event == Null { "" } else { event.text()? }),
                    rule,
                );
                section.add(black, white, result);
            }
            [.., Null] => self.left_out += 1,
            // A game that could not be read has been reported.
            _ => {}
        }
        Ok(())
    }

    fn layout(&self) -> Option<MakeLayout> {
        let matrix: MakeLayout = |out| Box::new(Matrix::new(out));
        self.is_crosstable.then_some(matrix)
    }

    fn finish(&mut self, out: &mut Rows) {
        for (event, by_rule) in std::mem::take(&mut self.sections) {
            by_rule.into_iter().for_each(|(rule, results)| self.write(&event, &rule, results, out));
        }
        if self.overruled > 0 {
            out.warn(format!(
                "the moves overrule the recorded result in {} of the games; --check lists them",
                self.overruled
            ));
        }
        match self.left_out {
            0 => {}
            1 => out.warn("1 game lacks a result or a player's name, and is left out"),
            games => out
                .warn(format!("{games} games lack a result or a player's name, and are left out")),
        }
    }
}
