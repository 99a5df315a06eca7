//! The flags of `forced`.

use std::path::PathBuf;

use gridmill_core::game::{Move, Rule};
use gridmill_core::solve::forced::{DEFAULT_DEPTH, DEFAULT_NODES, Finding, GameSearch};
use gridmill_io::GameOptions;
use gridmill_io::bytes::extension;

use crate::{Error, Result};

gridmill_io::options! {
    /// The options of [`Job::Forced`](crate::batch::Job::Forced).
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct ForcedOptions {
        /// How files become games, and which of them.
        pub games: GameOptions,
        /// Where no fours win, also find wins by threats such as open threes (VCT).
        pub threes: bool => drawn(),
        /// The most attacker moves in a win by threats, the five included.
        ///
        /// `None` stands for the default, [`DEFAULT_DEPTH`].
        pub depth: Option<usize> = Some(DEFAULT_DEPTH) => takes("N").drawn(),
        /// List every position that has a forced win, the move played next, and whether it kept it.
        pub every_ply: bool,
        /// List only the wins that the next move did not keep; implies --every-ply.
        pub missed: bool,
        /// List only wins of at least so many attacker moves.
        pub min_length: Option<usize> => takes("N"),
        /// Add the players, the result and the event.
        pub details: bool,
        /// Also write each win that is listed as a puzzle, with its whole proof as variations.
        pub puzzles: Option<PathBuf> => takes("FILE.sgf").no_input(),
        /// Give up on a position after searching this many others, with a length of -1.
        ///
        /// `None` stands for the default, [`DEFAULT_NODES`].
        pub nodes: Option<u64> = Some(DEFAULT_NODES) => takes("N").drawn(),
    }
    check = Self::check;
}

impl ForcedOptions {
    fn check(&self) -> Result<()> {
        let faults = [
            (self.nodes == Some(0), "--nodes must be at least 1"),
            (self.min_length == Some(0), "--min-length must be at least 1"),
            (
                !self.threes && self.depth.is_some_and(|it| it != DEFAULT_DEPTH),
                "--depth needs --threes",
            ),
            (
                self.puzzles.as_deref().is_some_and(|path| extension(path) != "sgf"),
                "--puzzles writes SGF: give a name that ends in .sgf",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|fault| fault.0) {
            return Err(Error::usage(fault));
        }
        // A depth or a rule that the search refuses would fail every game alike.
        let tried = self.search(&[], 0, self.games.rule.unwrap_or_default(), 15);
        tried.map(drop).map_err(|error| Error::usage(format!("--threes: {error}")))
    }

    /// The search of a game's positions that these options ask for.
    pub(crate) fn search<'a>(
        &self,
        moves: &'a [Move],
        set_up: usize,
        rule: Rule,
        size: usize,
    ) -> Result<GameSearch<'a>> {
        let search =
            GameSearch::new(moves, set_up, rule, size, self.nodes.unwrap_or(DEFAULT_NODES))?;
        if self.threes {
            search.with_threes(self.depth.unwrap_or(DEFAULT_DEPTH))
        } else {
            Ok(search)
        }
    }

    pub(super) fn searches_every_ply(&self) -> bool {
        self.every_ply || self.missed
    }

    /// Whether a finding gets a row under `--missed` and `--min-length`. `None` if the search ran
    /// out of nodes before that was known.
    pub(super) fn lists(&self, finding: &Finding) -> Option<bool> {
        if !self.missed && self.min_length.is_none() {
            return Some(true);
        }
        let length = usize::try_from(finding.length()).ok()?;
        if length < self.min_length.unwrap_or(1) || (self.missed && finding.played.is_none()) {
            return Some(false);
        }
        if self.missed { finding.kept.map(|kept| !kept) } else { Some(true) }
    }
}
