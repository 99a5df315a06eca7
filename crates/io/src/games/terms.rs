//! Judging a game whose record leaves out its rule or size. What was assumed must not decide it.

use gridmill_core::game::{Game, Rule};
use gridmill_core::solve::referee::{Verdict, replay_after, replay_noting_overline};

use super::options::GameOptions;
use crate::{Error, Result};

impl GameOptions {
    /// The rule and size that a game is judged under. Fails if the record leaves one out, and its
    /// moves show that the choice matters.
    #[doc(hidden)]
    pub fn checked_terms(&self, game: Game) -> Result<(Rule, usize)> {
        if self.rule.or(game.header.rule).is_none() {
            self.verdict(game)?;
        } else {
            self.check_size_of(game)?;
        }
        Ok(self.terms(game))
    }

    /// How a game ended. Fails where [`Self::checked_terms`] does, at the cost of one replay.
    #[inline(always)]
    #[doc(hidden)]
    pub fn verdict(&self, game: Game) -> Result<Verdict> {
        let (rule, size) = self.terms(game);
        self.check_size_of(game)?;
        if self.rule.or(game.header.rule).is_some() {
            return replay_after(game.moves, game.set_up, rule, size);
        }
        if game.set_up == 0
            && !game.header.may_be_renju
            && let (verdict, false) = replay_noting_overline(game.moves, rule, size)?
        {
            return Ok(verdict);
        }
        verdict_without_rule(game, size)
    }

    /// Fails if no size is given or stated, and a stone lies beyond the usual board.
    #[inline(always)]
    #[doc(hidden)]
    pub fn check_size_of(&self, game: Game) -> Result<()> {
        if self.size.is_none()
            && let Some(stone) = game.stone_beyond_usual_size()
        {
            return Err(Error::malformed(format!(
                "the record states no size, and a move ({stone}) is beyond the usual 15x15; give --size"
            )));
        }
        Ok(())
    }
}

/// The standard rule's verdict, if the other rules that the record may have meant give it too.
#[cold]
fn verdict_without_rule(game: Game, size: usize) -> Result<Verdict> {
    let under = |rule| replay_after(game.moves, game.set_up, rule, size);
    let verdict = under(Rule::Standard)?;
    let cause = if under(Rule::Freestyle)? != verdict {
        "the record states no rule, and a row of six wins under freestyle but not under standard"
    } else if game.header.may_be_renju && under(Rule::Renju)? != verdict {
        "the record gives its rule only as a number, and renju would end the game otherwise"
    } else {
        return Ok(verdict);
    };
    Err(Error::malformed(format!("{cause}; give --rule")))
}
