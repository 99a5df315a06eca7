//! The step that sees every game in order, to mark repeats and add up the summary.

use gridmill_io::table::{Fields, Label, Row, Rows, Schema, Value};

use super::summary::{Played, RuleTotals};
use super::unique::Originals;
use super::{Duplicate, Fingerprint, OmokOptions};
use crate::Result;
use crate::job::Stage;

pub(super) struct InOrder {
    /// The columns of a game's row after this stage.
    schema: Schema,
    at: ColumnIndices,
    check: bool,
    originals: Option<Originals>,
    totals: Option<RuleTotals>,
}

/// Where some columns stand in the workers' rows, looked up by name once.
struct ColumnIndices {
    path: usize,
    item: usize,
    rule: usize,
    moves: usize,
    winner: usize,
    reason: usize,
    recorded: usize,
    error: usize,
    cause: Option<usize>,
    fingerprint: Option<usize>,
}

impl InOrder {
    pub(super) fn new(options: &OmokOptions) -> Self {
        let made = options.schema(Fingerprint::COLUMNS);
        let always = |name| made.index_of(name).expect("every omok row has it");
        Self {
            schema: options.schema(Duplicate::COLUMNS),
            at: ColumnIndices {
                path: always("path"),
                item: always("item"),
                rule: always("rule"),
                moves: always("moves"),
                winner: always("winner"),
                reason: always("reason"),
                recorded: always("recorded"),
                error: always("error"),
                cause: made.index_of("cause"),
                fingerprint: made.index_of("fingerprint_high"),
            },
            check: options.check,
            originals: options.unique.then(Originals::new),
            totals: options.summary.then(|| RuleTotals::new(options.check, options.unique)),
        }
    }
}

impl Stage for InOrder {
    fn schema(&self) -> Schema {
        self.totals.as_ref().map_or_else(|| self.schema.clone(), RuleTotals::schema)
    }

    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()> {
        let (values, at) = (row.values(), &self.at);
        if values[at.error] != Value::Null {
            if self.totals.is_none() {
                out.values(values).end_row();
            }
            return Ok(());
        }
        let int = |index: usize| values[index].int();
        let text = |index: usize| values[index].text();
        let mut original = None;
        if let Some((originals, high)) = self.originals.as_mut().zip(at.fingerprint) {
            let fingerprint = (int(high)? as u128) << 64 | u128::from(int(high + 1)? as u64);
            original = originals.earlier(fingerprint, text(at.path)?, int(at.item)? as u64)?;
        }
        let disagrees = at.cause.is_some_and(|cause| values[cause] != Value::Null);
        if let Some(totals) = &mut self.totals {
            totals.add(Played {
                rule: text(at.rule)?.parse()?,
                moves: int(at.moves)? as usize,
                winner: text(at.winner)?,
                reason: text(at.reason)?,
                recorded: if values[at.recorded] == Value::Null { "" } else { text(at.recorded)? },
                disagrees,
                repeats: original.is_some(),
            });
        } else if disagrees || !self.check {
            let duplicate = original.map(|(path, item)| Duplicate {
                duplicate_path: Label(path),
                duplicate_item: item,
            });
            let (before, rest) = values.split_at(at.fingerprint.expect("--unique"));
            let after = &rest[Fingerprint::COLUMNS.len()..];
            out.values(before).put(duplicate).values(after).end_row();
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Rows) {
        if let Some(totals) = &self.totals {
            totals.write(out);
        }
    }
}
