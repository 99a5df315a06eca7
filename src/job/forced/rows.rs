//! The columns of `forced`, and the row of one position.

use gridmill_core::game::{Game, GameHeader, GameResult, Move, Notes, Rule, move_string};
use gridmill_core::solve::forced::{Finding, Proof};
use gridmill_core::solve::referee::replay_after;
use gridmill_io::games::encode_puzzle;
use gridmill_io::table::{Fields, Rows, Schema, Word, columns};

use super::options::ForcedOptions;
use crate::Result;
use crate::job::text_file::RowText;
use crate::job::{item_schema, only_if};

columns! {
    struct Searched {
        rule: Word,
        size: usize,
        ply: usize,
        attacker: Word,
        length: i64,
        line: String,
    }

    struct Method {
        kind: Word,
    }

    struct Followed {
        kept: Option<i64>,
        played: Option<String>,
    }

    struct Particulars<'a> {
        black: &'a str,
        white: &'a str,
        result: Option<Word>,
        event: &'a str,
    }
}

/// The columns of the workers' rows. The text of `--puzzles` among them does not reach the table.
pub(super) fn schema(options: &ForcedOptions) -> Schema {
    let own = [
        Searched::COLUMNS,
        only_if(options.threes, Method::COLUMNS),
        only_if(options.searches_every_ply(), Followed::COLUMNS),
        only_if(options.details, Particulars::COLUMNS),
        only_if(options.puzzles.is_some(), RowText::COLUMNS),
    ];
    item_schema(&own, Some("length"))
}

/// A copy of what a game's rows need, which outlives the parsed file.
pub(super) struct HeldGame {
    pub(super) moves: Box<[Move]>,
    pub(super) set_up: usize,
    pub(super) rule: Rule,
    pub(super) size: usize,
    /// Only with `--details`.
    result: Option<GameResult>,
    /// Only with `--details` or `--puzzles`.
    notes: Option<Box<Notes>>,
}

impl HeldGame {
    pub(super) fn new(game: Game, options: &ForcedOptions) -> Result<Self> {
        let (rule, size) = options.games.checked_terms(game)?;
        let notes = game.notes.filter(|_| options.details || options.puzzles.is_some());
        notes.map_or(Ok(()), Notes::check_decoded)?;
        let notes = notes.map(|notes| {
            let [black, white, date, event] =
                [&notes.black, &notes.white, &notes.date, &notes.event].map(String::clone);
            Box::new(Notes { black, white, date, event, ..Notes::default() })
        });
        let verdict = options.details.then(|| replay_after(game.moves, game.set_up, rule, size));
        let result = verdict.transpose()?.and_then(|it| it.result_or(game.header.recorded));
        Ok(Self { moves: game.moves.into(), set_up: game.set_up, rule, size, result, notes })
    }

    /// The heap memory that it holds.
    pub(super) fn bytes(&self) -> usize {
        let of_notes = |notes: &Notes| {
            let texts = [&notes.black, &notes.white, &notes.date, &notes.event];
            size_of::<Notes>() + texts.map(String::len).iter().sum::<usize>()
        };
        size_of_val(&*self.moves) + self.notes.as_deref().map_or(0, of_notes)
    }

    /// Writes the row of one position. With a `proof`, the row also carries its puzzle.
    pub(super) fn write(
        &self,
        item: u64,
        (finding, proof): (&Finding, Option<&Proof>),
        options: &ForcedOptions,
        out: &mut Rows,
    ) -> Result<()> {
        let puzzle =
            proof.map(|proof| self.puzzle(out.label(), item, finding, proof)).transpose()?;
        out.begin(item).put(Searched {
            rule: Word(self.rule.name()),
            size: self.size,
            ply: finding.ply,
            attacker: Word(finding.attacker.name()),
            length: finding.length(),
            line: move_string(finding.line()),
        });
        if options.threes {
            out.put(Method { kind: Word(finding.kind.name()) });
        }
        if options.searches_every_ply() {
            let played = finding.played.map(|played| played.to_string());
            out.put(Followed { kept: finding.kept.map(i64::from), played });
        }
        if options.details {
            let unstated = Notes::default();
            let Notes { black, white, event, .. } = self.notes.as_deref().unwrap_or(&unstated);
            let result = self.result.map(|result| Word(result.name()));
            out.put(Particulars { black, white, result, event });
        }
        if options.puzzles.is_some() {
            out.put(RowText { row_text: puzzle.unwrap_or_default() });
        }
        out.end();
        Ok(())
    }

    fn puzzle(&self, label: &str, item: u64, finding: &Finding, proof: &Proof) -> Result<String> {
        let Finding { attacker, ply, kind, .. } = finding;
        let (length, kind) = (finding.length(), kind.name());
        let mut comment = format!(
            "{attacker} to play and win in {length}, by {kind}. From {label}, item {item}, after move {ply}."
        );
        if let (Some(played), Some(false)) = (finding.played, finding.kept) {
            comment += &format!(" The game went on with {played}, which missed the win.");
        }
        let stones = &self.moves[..self.set_up + ply];
        let header = GameHeader { rule: Some(self.rule), ..GameHeader::of_size(self.size as u8) };
        let position =
            Game { moves: stones, set_up: stones.len(), header, notes: self.notes.as_deref() };
        encode_puzzle(position, &comment, proof)
    }
}
