//! Games that end on a move whose meaning depends on the rule.

use gridmill_core::game::{Colour, Rule};
use gridmill_core::solve::referee::{Reason, Verdict};

use super::planned::Planned;
use super::script::{Cell, STEPS, Script};

/// The last move makes six in a row. The rule must not let play go on after that.
pub(super) fn overline(script: &mut Script<'_>, rule: Rule) -> Option<Planned> {
    let length = script.any_length();
    let colour = Colour::of_move(length - 1);
    let reason = if rule.wins(colour, true, false) { Reason::Five } else { Reason::Overline };
    let stones = script.put_overline(colour)?;
    ending_with(script, stones, length, reason)
}

/// The last move joins two threes or two fours, in lines that are otherwise empty.
pub(super) fn crossing(script: &mut Script<'_>, rule: Rule, foul: Reason) -> Option<Planned> {
    let length = script.any_length();
    // Black makes the last move of a game of odd length.
    let length = if rule.has_fouls(Colour::White) { length } else { length | 1 };
    let stone = Cell::stone(Colour::of_move(length - 1));
    let in_row = if foul == Reason::DoubleThree { 3 } else { 4 };

    let (last, mut steps, mut stones) = (script.any_point(), STEPS, Vec::new());
    script.random.shuffle(&mut steps);
    for &step in &steps[..2] {
        let first = -(script.random.below(in_row as usize) as isize);
        for count in (first - 2..first + in_row + 2).filter(|&count| count != 0) {
            let point = script.walk(last, step, count)?;
            let is_stone = (first..first + in_row).contains(&count);
            script.cells[point] = if is_stone { stone } else { Cell::Reserved };
            stones.extend(is_stone.then_some(point));
        }
    }
    script.cells[last] = stone;
    script.random.shuffle(&mut stones);
    stones.push(last);
    ending_with(script, stones, length, foul)
}

/// A game whose last mover plays these stones in order, the last of them at the very end.
fn ending_with(
    script: &mut Script<'_>,
    mut stones: Vec<usize>,
    length: usize,
    reason: Reason,
) -> Option<Planned> {
    let mut points = vec![None; length];
    points[length - 1] = stones.pop();
    script.schedule(&stones, Colour::of_move(length - 1), &mut points)?;
    Some(Planned::ending_in(Verdict::at(length - 1, reason), script.fill_in(points)?))
}
