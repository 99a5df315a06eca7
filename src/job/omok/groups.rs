//! The table of `omok --by`: the results for each opening, next move, event or rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gridmill_io::table::{Column, Fields, Row, Rows, Schema, Value, Word, columns};

use super::tournament::entry;
use crate::Result;
use crate::job::Stage;

gridmill_core::choices! {
    /// What [`OmokOptions::by`](super::OmokOptions::by) counts results for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum GroupBy {
        /// Each of the 26 openings of renju.
        Opening,
        /// Each move that followed the position, or else each first move.
        Next,
        /// Each event or league.
        Event,
        /// Each rule.
        Rule,
    }
}

columns! {
    /// What the workers write of each game.
    pub(super) struct Member<'a> {
        group: &'a str,
        result: Option<Word>,
    }

    #[derive(Clone, Copy, Default)]
    struct Counts {
        games: u64,
        black: u64,
        white: u64,
        draws: u64,
    }
}

pub(super) struct Groups {
    by: GroupBy,
    counts: BTreeMap<String, Counts>,
}

impl Groups {
    pub(super) fn new(by: GroupBy) -> Self {
        Self { by, counts: BTreeMap::new() }
    }
}

impl Stage for Groups {
    fn schema(&self) -> Schema {
        let name = match self.by {
            GroupBy::Opening => "opening",
            GroupBy::Next => "next",
            GroupBy::Event => "event",
            GroupBy::Rule => "rule",
        };
        Schema { columns: [&[Column::text(name)], Counts::COLUMNS].concat(), answer: None }
    }

    fn row(&mut self, row: Row<'_>, _: &mut Rows) -> Result<()> {
        // The columns of `Member`, between `item` and `error`.
        if let [_, _, group, result, Value::Null] = *row.values() {
            let counts =
                entry(&mut self.counts, if group == Value::Null { "" } else { group.text()? });
            counts.games += 1;
            counts.black += u64::from(result == Value::Text("black"));
            counts.white += u64::from(result == Value::Text("white"));
            counts.draws += u64::from(result == Value::Text("draw"));
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Rows) {
        let mut groups: Vec<_> = self.counts.iter().collect();
        groups.sort_by_key(|(_, counts)| Reverse(counts.games));
        for (name, &counts) in groups {
            out.values(&[Value::Text(name)]).put(counts).end_row();
        }
    }
}
