//! The shortest win by continuous fours, known as a VCF.
//!
//! The side to move is the *attacker*. It has a forced win if it can make a winning row while each
//! of its earlier moves is legal, leaves it a point that wins at once, and leaves the defender
//! none. It must beat every legal answer that takes all such points away. There is at most one,
//! except under the caro rules, where a stone at the far end of a row may also defend.
//!
//! Answers are exact. They depend on the position and the budget of nodes alone.

mod chains;
mod focus;
mod foul_shapes;
pub mod reference;
mod refuted;
mod search;
mod shortest;
mod spans;
mod spot;
#[cfg(test)]
mod tests;
mod workspace;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::referee::lines::LineWords;
use super::referee::{Reason, Verdict, replay_after};
use crate::game::{Colour, Move, Rule};
use crate::{Error, ErrorKind, Result};
use search::{Attack, Halted};
use spans::SpanFinder;
use workspace::Workspace;

/// A budget for one position that takes a few seconds to use up. Of 156,000 positions from real
/// games, none needed a hundredth of it.
pub const DEFAULT_NODES: u64 = 5_000_000;

/// Whether the attacker has a forced win.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prospect {
    /// It has one.
    #[non_exhaustive]
    Win {
        /// The fewest attacker moves, the five included: 1 is a five at once, 2 a straight four.
        length: usize,
        /// One shortest line: fours and blocks in turn, up to the four that cannot be blocked,
        /// which makes `2 * length - 3` moves. For a length of 1, the five alone.
        line: Vec<Move>,
    },
    /// It has none, of any length.
    NoWin,
    /// The budget of nodes ran out.
    Undecided,
}

/// What the search found in one position of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// How many moves had been played.
    pub ply: usize,
    /// The side to move.
    pub attacker: Colour,
    /// Whether it has a forced win.
    pub prospect: Prospect,
    /// From [`every_ply`], whether the move played next won or began some forced win, shortest or
    /// not. It is unknown if the record ends here or the nodes run out.
    pub kept: Option<bool>,
    /// The nodes spent on the prospect. Another release may need another number.
    pub nodes: u64,
}

impl Finding {
    /// The length as tables give it: 0 without a win, and -1 if undecided.
    pub fn length(&self) -> i64 {
        match self.prospect {
            Prospect::Win { length, .. } => length as i64,
            Prospect::NoWin => 0,
            Prospect::Undecided => -1,
        }
    }

    /// The line of the win, or no moves.
    pub fn line(&self) -> &[Move] {
        match &self.prospect {
            Prospect::Win { line, .. } => line,
            Prospect::NoWin | Prospect::Undecided => &[],
        }
    }
}

/// Searches a game's last position that is not yet decided, visiting at most `nodes` others.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::forced::{DEFAULT_NODES, shortest};
/// use gridmill::game::{Colour, Move, Rule};
///
/// // Black has three in a row with room on both sides, and white has played in the corners.
/// let points = [(7, 6), (0, 0), (7, 7), (0, 14), (7, 8), (14, 0)];
/// let moves = points.map(|(row, col)| Move::new(row, col));
/// let finding = shortest(&moves, Rule::Renju, 15, DEFAULT_NODES)?;
/// assert_eq!((finding.ply, finding.attacker), (6, Colour::Black));
/// assert_eq!((finding.length(), finding.line().len()), (2, 1));
/// # Ok::<(), gridmill::Error>(())
/// ```
///
/// # Errors
///
/// As for [`replay`](crate::omok::replay).
pub fn shortest(moves: &[Move], rule: Rule, size: usize, nodes: u64) -> Result<Finding> {
    GameSearch::new(moves, 0, rule, size, nodes)?.last()
}

/// Searches every undecided position of a game, each with its own budget of `nodes`, and lists in
/// order all but those with [`Prospect::NoWin`]. Finding [`kept`](Finding::kept) has that budget again.
///
/// # Errors
///
/// As for [`replay`](crate::omok::replay).
pub fn every_ply(moves: &[Move], rule: Rule, size: usize, nodes: u64) -> Result<Vec<Finding>> {
    let game = GameSearch::new(moves, 0, rule, size, nodes)?;
    game.list(game.plies())
}

/// A judged game whose positions can be searched, in any order and on any threads.
///
/// Unlike [`shortest`] and [`every_ply`], it takes set-up stones and can be stopped.
///
/// ```
/// # use gridmill_core as gridmill;
/// use std::sync::atomic::{AtomicBool, Ordering};
///
/// use gridmill::ErrorKind;
/// use gridmill::forced::{DEFAULT_NODES, GameSearch};
/// use gridmill::game::{Rule, parse_moves};
///
/// let moves = parse_moves("h8 a1 i8 a15 j8 o1")?;
/// let stop = AtomicBool::new(false);
/// let search = GameSearch::new(&moves, 0, Rule::Renju, 15, DEFAULT_NODES)?.stop_on(&stop);
/// assert_eq!(search.last()?.length(), 2);
/// stop.store(true, Ordering::Relaxed); // from any thread
/// assert_eq!(search.last().unwrap_err().kind(), ErrorKind::Interrupted);
/// # Ok::<(), gridmill::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct GameSearch<'a> {
    moves: &'a [Move],
    set_up: usize,
    rule: Rule,
    size: usize,
    verdict: Verdict,
    nodes: u64,
    stop: Option<&'a AtomicBool>,
}

impl<'a> GameSearch<'a> {
    /// Judges the game. Its first `set_up` moves are stones that nobody played, as for
    /// [`Position::set_up`](crate::omok::Position::set_up), and no ply counts them. Each position
    /// has a budget of `nodes`.
    ///
    /// # Errors
    ///
    /// As for [`replay`](crate::omok::replay), or if the set-up is impossible.
    pub fn new(
        moves: &'a [Move],
        set_up: usize,
        rule: Rule,
        size: usize,
        nodes: u64,
    ) -> Result<Self> {
        if set_up > moves.len() {
            return Err(Error::usage("the set-up is longer than the list of moves"));
        }
        let verdict = replay_after(moves, set_up, rule, size)?;
        Ok(Self { moves, set_up, rule, size, verdict, nodes, stop: None })
    }

    /// Makes searches fail with [`ErrorKind::Interrupted`] within milliseconds of the flag being
    /// set. It must then stay set until they return.
    #[must_use]
    pub fn stop_on(self, stop: &'a AtomicBool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// The plies after which the game is undecided. There are none if the set-up decides it.
    pub fn plies(&self) -> Range<usize> {
        0..self.verdict.ply.unwrap_or(self.moves.len() - self.set_up + 1)
    }

    /// Searches the last position that is not yet decided.
    ///
    /// # Errors
    ///
    /// If the set-up decides the game, or the search is stopped.
    pub fn last(&self) -> Result<Finding> {
        let last = self.plies().next_back();
        self.at(last.ok_or_else(|| Error::malformed("the set-up stones already decide the game"))?)
    }

    /// Searches the position after one of the [`plies`](Self::plies).
    ///
    /// # Errors
    ///
    /// If it is not one of them, or the search is stopped.
    pub fn at(&self, ply: usize) -> Result<Finding> {
        if !self.plies().contains(&ply) {
            return Err(Error::usage(format!("the game has no undecided position at ply {ply}")));
        }
        self.with_workspace(|space| self.examine(space, &self.board_at(ply), ply, false))
    }

    /// As [`every_ply`], for those of these plies that are undecided.
    ///
    /// # Errors
    ///
    /// If the search is stopped.
    pub fn list(&self, plies: Range<usize>) -> Result<Vec<Finding>> {
        let plies = plies.start..plies.end.min(self.plies().end);
        let mut findings = Vec::new();
        if plies.is_empty() {
            return Ok(findings);
        }
        let mut board = self.board_at(plies.start);
        self.with_workspace(|space| {
            for ply in plies.clone() {
                if ply > plies.start {
                    self.place(&mut board, self.set_up + ply - 1);
                }
                let finding = self.examine(space, &board, ply, true)?;
                if finding.prospect != Prospect::NoWin {
                    findings.push(finding);
                }
            }
            Ok(findings)
        })
    }

    fn examine(
        &self,
        space: &mut Workspace,
        board: &LineWords,
        ply: usize,
        with_kept: bool,
    ) -> Result<Finding> {
        let attacker = Colour::of_move(self.set_up + ply);
        let mut attack = Attack::new(space, board, attacker, self.nodes, self.stop);
        let prospect = attack.shortest().unwrap_or(Prospect::Undecided);
        let nodes = attack.nodes.min(self.nodes);
        let kept = match (&prospect, self.moves.get(self.set_up + ply)) {
            (Prospect::Win { line, .. }, Some(&next)) if with_kept => {
                self.kept(&mut attack, ply, next, line).ok()
            }
            _ => None,
        };
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        Ok(Finding { ply, attacker, prospect, kept, nodes })
    }

    fn kept(
        &self,
        attack: &mut Attack,
        ply: usize,
        next: Move,
        line: &[Move],
    ) -> Result<bool, Halted> {
        if self.verdict.ply == Some(ply + 1) {
            return Ok(self.verdict.reason == Reason::Five);
        }
        if line.first() == Some(&next) {
            return Ok(true);
        }
        attack.most_nodes = attack.nodes.saturating_add(self.nodes);
        attack.keeps_win(next)
    }

    fn board_at(&self, ply: usize) -> LineWords {
        let mut board = LineWords::new(self.size);
        (0..self.set_up + ply).for_each(|index| self.place(&mut board, index));
        board
    }

    fn place(&self, board: &mut LineWords, index: usize) {
        if let Some(point) = self.moves[index].point() {
            board.toggle(point, Colour::of_move(index));
        }
    }

    fn with_workspace<T>(&self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        thread_local!(static WORKSPACE: RefCell<Option<Box<Workspace>>> = const { RefCell::new(None) });
        WORKSPACE.with_borrow_mut(|space| {
            let space = space.get_or_insert_with(|| Box::new(Workspace::new(self.rule, self.size)));
            if (space.finder.rule, space.finder.size) != (self.rule, self.size) {
                space.finder = SpanFinder::new(self.rule, self.size);
            }
            work(space)
        })
    }
}
