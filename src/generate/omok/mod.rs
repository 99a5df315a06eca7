//! Games whose ending is planned before they are played.

mod fouls;
mod ladder;
mod planned;
mod script;
#[cfg(test)]
mod tests;

use gridmill_core::game::{Colour, GameHeader, Rule};
use gridmill_core::solve::referee::{Reason, replay};
use gridmill_core::support::random::Random;

pub(super) use planned::Planned;
use script::Script;

const DRAWS: f64 = 0.01;
/// A plan that fails this often does not fit the board or the rule, and another is drawn.
const ATTEMPTS: usize = 64;

/// The board size and rule of generated games.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// Within `SIZES`.
    pub(crate) size: u8,
    /// With none, games follow the standard rule without stating it, and none has a ladder.
    pub(crate) rule: Option<Rule>,
}

#[derive(Clone, Copy)]
enum Plan {
    Draw,
    FiveOrUnfinished,
    /// The last move makes six in a row, which decides the game.
    Overline,
    /// The last move is this foul.
    Crossing(Reason),
    /// The game stops where the side to move has a forced win, with this many links; see `ladder`.
    Ladder(usize),
}

impl Terms {
    pub(super) fn header(self) -> GameHeader {
        GameHeader { rule: self.rule, ..GameHeader::of_size(self.size) }
    }

    /// Game number `index` of the endless sequence that `seed` defines.
    pub(super) fn game(self, seed: u64, index: u64) -> Planned {
        let mut random = Random::stream(seed, index);
        let Some(rule) = self.rule else {
            let plan = if random.chance(DRAWS) { Plan::Draw } else { Plan::FiveOrUnfinished };
            let mut attempts = std::iter::repeat_with(|| self.attempt(plan, &mut random));
            return attempts.find_map(|game| game).expect("there is no end to attempts");
        };
        // Under other rules a filler stone can be a foul, or spoil the five. The referee only
        // rejects such games, and never supplies an answer. Tests check the rest with its reference.
        let ends_as_planned =
            |game: &Planned| replay(&game.moves, rule, self.size.into()) == Ok(game.verdict);
        loop {
            let plan = Plan::any(rule, &mut random);
            let mut attempts = (0..ATTEMPTS).filter_map(|_| self.attempt(plan, &mut random));
            if let Some(game) = attempts.find(ends_as_planned) {
                return game;
            }
        }
    }

    fn attempt(self, plan: Plan, random: &mut Random) -> Option<Planned> {
        let (mut script, rule) =
            (Script::new(self.size.into(), random), self.rule.unwrap_or_default());
        match plan {
            Plan::Draw => Some(script.full_board()),
            Plan::FiveOrUnfinished => script.five_or_unfinished(),
            Plan::Overline => fouls::overline(&mut script, rule),
            Plan::Crossing(foul) => fouls::crossing(&mut script, rule, foul),
            Plan::Ladder(links) => ladder::game(&mut script, links),
        }
    }
}

impl Plan {
    fn any(rule: Rule, random: &mut Random) -> Self {
        let black = Colour::Black;
        match random.below(100) {
            // Under a rule with fouls, a full board nearly always has one.
            0 if !rule.has_fouls(black) => Self::Draw,
            1..=20 => Self::Ladder(random.below(ladder::MOST_LINKS + 1)),
            21..=25 if rule.wins(Colour::White, true, false) => Self::Overline,
            26..=35 if rule.bans_double_three(black) => Self::Crossing(Reason::DoubleThree),
            36..=40 if rule.bans_double_four_and_overline(black) => {
                Self::Crossing(Reason::DoubleFour)
            }
            _ => Self::FiveOrUnfinished,
        }
    }
}
