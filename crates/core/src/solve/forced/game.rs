//! The searches of one game's positions.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::budget::{Budget, Halted};
use super::finding::{Finding, Kind, Prospect};
use super::proof::{MOST_PROOF_MOVES, Proof};
use super::search::Attack;
use super::spans::SpanFinder;
use super::threes;
use super::workspace::Workspace;
use crate::game::{Colour, Move, Rule};
use crate::solve::referee::lines::LineWords;
use crate::solve::referee::{Reason, Verdict, replay_after};
use crate::{Error, ErrorKind, Result};

/// The largest depth of a search for threats.
pub const MOST_DEPTH: usize = u8::MAX as usize;

/// A judged game whose positions can be searched, in any order and on any threads.
///
/// Unlike [`shortest`](super::shortest) and [`every_ply`](super::every_ply), it takes set-up
/// stones, finds wins by threats, gives whole proofs and can be stopped.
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
    /// The depth of the search for threats, if there is one.
    depth: Option<u8>,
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
        Ok(Self { moves, set_up, rule, size, verdict, nodes, depth: None, stop: None })
    }

    /// Makes searches fail with [`ErrorKind::Interrupted`] within milliseconds of the flag being
    /// set. It must then stay set until they return.
    #[must_use]
    pub fn stop_on(self, stop: &'a AtomicBool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Where there is no win by fours, also seeks one by threats (VCT) of at most `depth` attacker
    /// moves, with the budget of nodes again.
    ///
    /// Each attack is legal, and wins at once, makes a four, or leaves a threat: were the defender
    /// to pass, the attacker would have a forced win of length 2. That goes for its block of a four
    /// too. The defender may play any legal move.
    ///
    /// ```
    /// # use gridmill_core as gridmill;
    /// use gridmill::forced::{DEFAULT_DEPTH, DEFAULT_NODES, GameSearch, Kind};
    /// use gridmill::game::{Rule, parse_moves};
    ///
    /// // Black can make two open threes with one stone.
    /// let moves = parse_moves("f8 a1 g8 a15 h6 o1 h7 o15")?;
    /// let search = GameSearch::new(&moves, 0, Rule::Standard, 15, DEFAULT_NODES)?;
    /// assert_eq!(search.last()?.length(), 0);
    /// let finding = search.with_threes(DEFAULT_DEPTH)?.last()?;
    /// assert_eq!((finding.kind, finding.length()), (Kind::Threes, 3));
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Under the caro rules, or if `depth` is not from 1 to [`MOST_DEPTH`].
    pub fn with_threes(self, depth: usize) -> Result<Self> {
        if self.rule.ends_matter() {
            return Err(Error::unsupported(format!(
                "wins by threes are not sought under {}",
                self.rule
            )));
        }
        match u8::try_from(depth) {
            Ok(depth @ 1..) => Ok(Self { depth: Some(depth), ..self }),
            _ => Err(Error::usage(format!("the depth must be from 1 to {MOST_DEPTH}"))),
        }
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
        self.check_ply(ply)?;
        self.with_workspace(|space| self.examine(space, &self.board_at(ply), ply, false))
    }

    /// As [`every_ply`](super::every_ply), for those of these plies that are undecided.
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

    /// The whole proof of the win that [`Self::at`] finds, if it finds one. It searches again.
    ///
    /// # Errors
    ///
    /// As for [`Self::at`], or if the proof has more than [`MOST_PROOF_MOVES`] moves.
    pub fn proof(&self, ply: usize) -> Result<Option<Proof>> {
        self.check_ply(ply)?;
        let board = self.board_at(ply);
        let proof = self.with_workspace(|space| {
            let mut attack = Attack::new(space, &board, self.attacker(ply), self.budget());
            if let Ok(Prospect::Win { line, .. }) = attack.shortest() {
                let mut proof = Proof::default();
                attack.budget.renew(u64::MAX);
                return Some(attack.prove(&line, 0, &mut proof).map(|()| proof));
            }
            self.with_threats(space, &board, ply, |search| {
                matches!(search.prospect(), Ok(Prospect::Win { .. })).then(|| search.proof())
            })?
        });
        self.check_stop()?;
        proof.transpose().map_err(|Halted| {
            Error::limit(format!("the proof is past the limit of {MOST_PROOF_MOVES} moves"))
        })
    }

    pub(super) fn examine(
        &self,
        space: &mut Workspace,
        board: &LineWords,
        ply: usize,
        with_kept: bool,
    ) -> Result<Finding> {
        let attacker = self.attacker(ply);
        let played = self.moves.get(self.set_up + ply).copied();
        let to_judge = played.filter(|_| with_kept);
        let mut attack = Attack::new(space, board, attacker, self.budget());
        let prospect = attack.shortest().unwrap_or(Prospect::Undecided);
        let nodes = attack.budget.nodes.min(self.nodes);
        let mut finding =
            Finding { ply, attacker, prospect, kind: Kind::Fours, played, kept: None, nodes };
        attack.budget.renew(self.nodes);
        if finding.length() > 0 {
            finding.kept = self.kept(&finding, to_judge, |next| attack.keeps_win(next));
        } else {
            self.with_threats(space, board, ply, |search| {
                // Without a proof that no fours win, a move that begins them may be misjudged.
                let to_judge = to_judge.filter(|_| finding.prospect == Prospect::NoWin);
                finding.kind = Kind::Threes;
                finding.prospect = search.prospect().unwrap_or(Prospect::Undecided);
                finding.nodes += search.budget.nodes.min(self.nodes);
                search.budget.renew(self.nodes);
                finding.kept = self.kept(&finding, to_judge, |next| search.keeps_win(next));
            });
        }
        self.check_stop()?;
        Ok(finding)
    }

    /// Whether a move kept the win that was found. `search` decides what the game does not.
    fn kept(
        &self,
        finding: &Finding,
        next: Option<Move>,
        search: impl FnOnce(Move) -> Result<bool, Halted>,
    ) -> Option<bool> {
        let (next, &first) = next.zip(finding.line().first())?;
        if self.verdict.ply == Some(finding.ply + 1) {
            return Some(self.verdict.reason == Reason::Five);
        }
        if next == first { Some(true) } else { search(next).ok() }
    }

    /// Does some work with the search for threats, if there is one.
    fn with_threats<T>(
        &self,
        space: &mut Workspace,
        board: &LineWords,
        ply: usize,
        work: impl FnOnce(&mut threes::Search) -> T,
    ) -> Option<T> {
        let depth = self.depth?;
        let Workspace { finder, threats, refuted, .. } = space;
        refuted.release_if_large();
        let attacker = self.attacker(ply);
        let result =
            work(&mut threes::Search::new(finder, threats, board, attacker, depth, self.budget()));
        threats.release_if_large();
        Some(result)
    }

    fn attacker(&self, ply: usize) -> Colour {
        Colour::of_move(self.set_up + ply)
    }

    fn budget(&self) -> Budget<'a> {
        Budget::new(self.nodes, self.stop)
    }

    fn check_ply(&self, ply: usize) -> Result<()> {
        if self.plies().contains(&ply) {
            return Ok(());
        }
        Err(Error::usage(format!("the game has no undecided position at ply {ply}")))
    }

    fn check_stop(&self) -> Result<()> {
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        Ok(())
    }

    pub(super) fn board_at(&self, ply: usize) -> LineWords {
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
