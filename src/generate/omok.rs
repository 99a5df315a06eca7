//! Games under the standard rule whose ending is planned before they are played.
//!
//! The stones of the winning row, and of an overline, go on the board first. Every other stone
//! lands near an earlier one, and is refused if it would stand in a row of five. So nothing but
//! the planned ending can decide the game.

use std::ops::Range;

use crate::Result;
use crate::game::{Colour, Game, GameHeader, Move, check_size};
use crate::read::games::Encoder;
use crate::solve::referee::{Reason, Verdict};
use crate::support::random::Random;

/// The largest board, and a border that stops every row.
const STRIDE: usize = 34;
const STEPS: [usize; 4] = [1, STRIDE, STRIDE + 1, STRIDE - 1];

const DRAWS: f64 = 0.01;
const UNFINISHED: f64 = 0.1;
const OVERLINES: f64 = 0.1;
const LONGEST: usize = 110;

/// These games of the endless sequence that `seed` names, encoded for a `Writer`, and how each ends.
pub(crate) fn games(
    seed: u64,
    indices: Range<u64>,
    size: usize,
    encoding: &Encoder,
) -> Result<(Vec<u8>, Vec<Verdict>)> {
    let header = GameHeader::of_size(check_size(size)?);
    let (mut bytes, mut verdicts, mut moves) = (Vec::new(), Vec::new(), Vec::new());
    for index in indices {
        verdicts.push(game(seed, index, size, &mut moves));
        (encoding.encode)(Game { moves: &moves, set_up: 0, header, notes: None }, &mut bytes)?;
    }
    Ok((bytes, verdicts))
}

fn game(seed: u64, index: u64, size: usize, moves: &mut Vec<Move>) -> Verdict {
    let mut random = Random::stream(seed, index);
    let is_draw = random.chance(DRAWS);
    loop {
        let mut plan = Script::new(size, &mut random);
        let played = if is_draw { Some(plan.draw()) } else { plan.contest() };
        if let Some((points, verdict)) = played {
            moves.clear();
            moves.extend(
                points.iter().map(|point| Move::new(point / STRIDE - 1, point % STRIDE - 1)),
            );
            return verdict;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Outside,
    Empty,
    Stone(Colour),
}

struct Script<'a> {
    size: usize,
    /// The board as it will be at the end.
    cells: [Cell; STRIDE * STRIDE],
    random: &'a mut Random,
}

impl<'a> Script<'a> {
    fn new(size: usize, random: &'a mut Random) -> Self {
        let mut cells = [Cell::Outside; STRIDE * STRIDE];
        for row in 1..=size {
            cells[row * STRIDE + 1..][..size].fill(Cell::Empty);
        }
        Self { size, cells, random }
    }

    fn any_point(&mut self) -> usize {
        (1 + self.random.below(self.size)) * STRIDE + 1 + self.random.below(self.size)
    }

    fn shuffle(&mut self, points: &mut [usize]) {
        for last in 1..points.len() {
            points.swap(last, self.random.below(last + 1));
        }
    }

    fn would_make_five(&self, point: usize, colour: Colour) -> bool {
        let is_own = |at: &usize| self.cells[*at] == Cell::Stone(colour);
        STEPS.iter().any(|step| {
            let ahead = (1..).map(|count| point + count * step).take_while(is_own).count();
            let behind = (1..).map(|count| point - count * step).take_while(is_own).count();
            behind + ahead >= 4
        })
    }

    fn is_harmless(&self, point: usize, colour: Colour) -> bool {
        self.cells[point] == Cell::Empty && !self.would_make_five(point, colour)
    }

    /// Puts a row of stones where it neither crosses nor lengthens another.
    fn put_row(&mut self, length: usize, colour: Colour) -> Option<Vec<usize>> {
        let step = STEPS[self.random.below(4)];
        (0..64).find_map(|_| {
            let first = self.any_point();
            let row = (0..length).map(move |count| first + count * step);
            let is_free = row.clone().all(|point| self.is_harmless(point, colour))
                && [first - step, first + length * step]
                    .iter()
                    .all(|&end| self.cells[end] != Cell::Stone(colour));
            is_free.then(|| row.inspect(|&point| self.cells[point] = Cell::Stone(colour)).collect())
        })
    }

    /// A game that is won or given up, or `None` if the plan does not fit the board.
    fn contest(&mut self) -> Option<(Vec<usize>, Verdict)> {
        let length = 9 + self.random.below(LONGEST.min(self.size * self.size / 2) - 8);
        let mut points = vec![None; length];
        let mut verdict = Verdict::UNFINISHED;
        if !self.random.chance(UNFINISHED) {
            let mut row = self.put_row(5, Colour::of_move(length - 1))?;
            self.shuffle(&mut row);
            points[length - 1] = row.pop();
            self.schedule(&row, Colour::of_move(length - 1), &mut points)?;
            verdict = Verdict::at(length - 1, Reason::Five);
        }
        if self.random.chance(OVERLINES) {
            let colour = Colour::of_move(self.random.below(2));
            let mut row = self.put_row(6, colour)?;
            // An inner stone comes last, so the row is never exactly five.
            row.swap(1 + self.random.below(4), 5);
            self.shuffle(&mut row[..5]);
            self.schedule(&row, colour, &mut points)?;
        }
        let mut anchors: Vec<_> = points.iter().flatten().copied().collect();
        let mut played = Vec::with_capacity(length);
        for (index, planned) in points.into_iter().enumerate() {
            played.push(planned.or_else(|| self.put_near(&mut anchors, Colour::of_move(index)))?);
        }
        Some((played, verdict))
    }

    /// Gives the stones, in order, to free turns of their colour.
    fn schedule(
        &mut self,
        stones: &[usize],
        colour: Colour,
        points: &mut [Option<usize>],
    ) -> Option<()> {
        let mut turns: Vec<_> = (colour as usize..points.len())
            .step_by(2)
            .filter(|&turn| points[turn].is_none())
            .collect();
        self.shuffle(&mut turns);
        let turns = turns.get_mut(..stones.len())?;
        turns.sort_unstable();
        turns.iter().zip(stones).for_each(|(&turn, &stone)| points[turn] = Some(stone));
        Some(())
    }

    fn put_near(&mut self, anchors: &mut Vec<usize>, colour: Colour) -> Option<usize> {
        let point = (0..256).find_map(|_| {
            let point = if anchors.is_empty() || self.random.below(32) == 0 {
                self.any_point()
            } else {
                // Players answer recent moves more often than old ones.
                let age = self.random.below(anchors.len()) >> self.random.below(4);
                let (anchor, step) =
                    (anchors[anchors.len() - 1 - age], STEPS[self.random.below(4)]);
                anchor - step + 2 * step * self.random.below(2)
            };
            self.is_harmless(point, colour).then_some(point)
        })?;
        self.cells[point] = Cell::Stone(colour);
        anchors.push(point);
        Some(point)
    }

    /// A full board without five in a row, played from a point outwards.
    fn draw(&mut self) -> (Vec<usize>, Verdict) {
        let (size, area) = (self.size, self.size * self.size);
        let board = (0..area).map(|at| (1 + at / size) * STRIDE + 1 + at % size);
        // Pairs of stones, shifted by a pair in each row, make no row longer than two.
        let mut blacks = 0;
        for point in board.clone() {
            let colour = Colour::of_move(point / STRIDE + point % STRIDE / 2);
            self.cells[point] = Cell::Stone(colour);
            blacks += usize::from(colour == Colour::Black);
        }
        // Harmless changes of colour blur the pattern, and end with each side's share.
        let mut changes = 0;
        while changes < area / 4 || blacks != area.div_ceil(2) {
            let colour = if blacks < area.div_ceil(2) { Colour::Black } else { Colour::White };
            let point = self.any_point();
            if self.cells[point] != Cell::Stone(colour) && !self.would_make_five(point, colour) {
                self.cells[point] = Cell::Stone(colour);
                blacks = if colour == Colour::Black { blacks + 1 } else { blacks - 1 };
                changes += 1;
            }
        }
        let (start, mut order) = (self.any_point(), board.collect::<Vec<_>>());
        self.shuffle(&mut order);
        order.sort_by_key(|point| {
            (point / STRIDE).abs_diff(start / STRIDE).max((point % STRIDE).abs_diff(start % STRIDE))
        });
        let (black, white): (Vec<_>, _) =
            order.into_iter().partition(|&point| self.cells[point] == Cell::Stone(Colour::Black));
        let played = (0..area).map(|index| [&black, &white][index % 2][index / 2]).collect();
        (played, Verdict::at(area - 1, Reason::Full))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::game::Rule;
    use crate::solve::referee::{Details, reference};

    #[test]
    fn games_end_as_planned_and_in_every_way() {
        let (mut moves, mut endings, mut directions, mut overlines) =
            (Vec::new(), HashSet::new(), HashSet::new(), 0);
        for index in 0..3000 {
            let size = 5 + index as usize % 28;
            let verdict = game(7, index, size, &mut moves);
            assert_eq!(reference::replay(&moves, Rule::Standard, size), Ok(verdict), "{moves:?}");
            endings.insert((verdict.winner, verdict.reason));
            overlines +=
                usize::from(reference::replay(&moves, Rule::Freestyle, size) != Ok(verdict));
            if let [first, second, ..] = Details::of(&moves, Rule::Standard, size, verdict).line[..]
            {
                let ([row, col], [next_row, next_col]) = (first.one_based(), second.one_based());
                directions.insert((row.cmp(&next_row), col.cmp(&next_col)));
            }
        }
        assert_eq!((endings.len(), directions.len()), (4, 4));
        assert!(overlines > 100);
    }
}
