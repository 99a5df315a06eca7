//! Games that stop where the side to move has a forced win of a known length, under any rule.
//!
//! The win is a ladder of links, each in a line of its own that crosses the one before:
//!
//! ```text
//! closed   . X k . X X O      k makes a four that must be blocked, and is an X of the next link
//! open     . . . X X X . .    the last link, which becomes a straight four
//! ```
//!
//! Count every point of a link that may yet be played as a stone of both colours. Even so, no five
//! points in line hold three of a colour, except along a link. Hence:
//!
//! 1. The attacker's only fours are in the one link that has all its three stones. The other four of
//!    a closed link lets the defender take `k`, which ends the attack. So no win is shorter.
//! 2. The defender never gets a three or a four, so no block is a foul or a threat.
//! 3. The attacker's stones make at most a four and a three at once, which is no foul.

use gridmill_core::game::Colour;
use gridmill_core::solve::referee::Verdict;

use super::planned::Planned;
use super::script::{Cell, STEPS, Script, along};

/// A fourth closed link almost never fits, even on the largest board.
pub(super) const MOST_LINKS: usize = 3;
/// The most moves that are added to those of the ladder.
const MOST_FILLERS: usize = 24;
/// Places tried for one link before the ladder is given up.
const ATTEMPTS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Attacker,
    Defender,
    Key,
    Free,
}

use Role::{Attacker, Defender, Free, Key};

const CLOSED: &[Role] = &[Free, Attacker, Key, Free, Attacker, Attacker, Defender];
const OPEN: &[Role] = &[Free, Free, Free, Attacker, Attacker, Attacker, Free, Free];

/// A game after which the win takes a four in each of `links` closed links, and two more moves.
pub(super) fn game(script: &mut Script<'_>, links: usize) -> Option<Planned> {
    let length = 2 * (2 * links + 3) + script.random.below(MOST_FILLERS + 1);
    let attacker = Colour::of_move(length);
    let mut key = None;
    for roles in std::iter::repeat_n(CLOSED, links).chain([OPEN]) {
        let link = (0..ATTEMPTS).find_map(|_| place(script, roles, key, attacker))?;
        for &(point, role) in &link {
            script.cells[point] = match role {
                Attacker => Cell::stone(attacker),
                Defender => Cell::stone(attacker.opponent()),
                Key | Free => Cell::Reserved,
            };
        }
        key = link.iter().find(|(_, role)| *role == Key).map(|&(point, _)| point);
    }

    let mut points = vec![None; length];
    for colour in [attacker, attacker.opponent()] {
        let mut stones = script.stones(colour);
        script.random.shuffle(&mut stones);
        script.schedule(&stones, colour, &mut points)?;
    }
    script.is_quiet = true;
    let moves = script.fill_in(points)?;
    Some(Planned { moves, verdict: Verdict::UNFINISHED, forced_length: Some(links + 2) })
}

/// Tries a random position for a link, in which the previous link's `key` is one of the attacker's
/// stones. Returns the link's new points, or `None` if they do not fit there.
fn place(
    script: &mut Script<'_>,
    roles: &[Role],
    key: Option<usize>,
    attacker: Colour,
) -> Option<Vec<(usize, Role)>> {
    let anchor = key.unwrap_or_else(|| script.any_point());
    let mut own_stones = (0..).zip(roles).filter(|(_, role)| **role == Attacker);
    let (anchor_index, _) = own_stones.nth(script.random.below(3))?;
    let (step, sign) = (STEPS[script.random.below(4)], [1, -1][script.random.below(2)]);
    let on_board = script.steps_on_board(anchor, step);
    let point_at = |index: isize| {
        let count = sign * (index - anchor_index);
        on_board.contains(&count).then(|| along(anchor, step, count))
    };

    let length = roles.len() as isize;
    point_at(0).and(point_at(length - 1))?;
    let mut line = (-4..length + 4).filter_map(point_at);
    if !line.all(|point| Some(point) == key || script.cells[point] == Cell::Empty) {
        return None;
    }
    let link = (0..).zip(roles).filter_map(|(index, &role)| Some((point_at(index)?, role)));
    let link = link.filter(|&(point, _)| Some(point) != key);
    let crowds = |(point, role): (usize, Role)| {
        let colours = [(attacker, role != Defender), (attacker.opponent(), role != Attacker)];
        let mut colours = colours.into_iter().filter_map(|(colour, may)| may.then_some(colour));
        colours.any(|colour| {
            STEPS.iter().any(|&across| across != step && script.would_crowd(point, colour, across))
        })
    };
    (!link.clone().any(crowds)).then(|| link.collect())
}
