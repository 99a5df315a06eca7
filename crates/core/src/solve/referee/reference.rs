//! A slow, plain referee that follows the wording of the rules. The fast one is tested against it.

use super::{DIRECTIONS, Reason, Verdict};
use crate::Result;
use crate::game::{Colour, Move, Rule, check_length, check_size};

/// The same answer as [`replay`](super::replay), found by walking the board after every move.
///
/// # Errors
///
/// If the size or the number of moves is out of range.
pub fn replay(moves: &[Move], rule: Rule, size: usize) -> Result<Verdict> {
    check_size(size)?;
    check_length(moves.len())?;
    let mut board = PlainBoard::new(rule, size);
    for (index, &played) in moves.iter().enumerate() {
        if played != Move::PASS
            && let Some(reason) = board.play(played, Colour::of_move(index))
        {
            return Ok(Verdict::at(index, reason));
        }
    }
    Ok(Verdict::UNFINISHED)
}

type Coords = (isize, isize);
type Direction = (isize, isize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Occupant {
    Empty,
    Stone(Colour),
    Outside,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PlainBoard {
    size: usize,
    rule: Rule,
    points: Vec<Occupant>,
}

fn step((row, col): Coords, (down, right): Direction, count: isize) -> Coords {
    (row + down * count, col + right * count)
}

impl PlainBoard {
    pub fn new(rule: Rule, size: usize) -> Self {
        Self { size, rule, points: vec![Occupant::Empty; size * size] }
    }

    pub(crate) fn empty_points(&self) -> Vec<Move> {
        let empty = (0..self.points.len()).filter(|&at| self.points[at] == Occupant::Empty);
        empty.map(|at| Move::new(at / self.size, at % self.size)).collect()
    }

    /// Sets or clears a point of the board without judging. A pass changes nothing.
    pub fn put(&mut self, point: Move, stone: Option<Colour>) {
        if let Some((row, col)) = point.point() {
            self.points[row * self.size + col] = stone.map_or(Occupant::Empty, Occupant::Stone);
        }
    }

    /// The most stones of `colour` that lie within four steps of a point along one line.
    pub(crate) fn most_in_line(&self, point: Move, colour: Colour) -> usize {
        let Some((row, col)) = point.point() else { return 0 };
        let stones = |direction| {
            let near = (-4..=4).map(|count| step((row as isize, col as isize), direction, count));
            near.filter(|&point| self.at(point) == Occupant::Stone(colour)).count()
        };
        DIRECTIONS.into_iter().map(stones).max().unwrap_or(0)
    }

    pub(crate) fn would_win(&mut self, stone: Move, colour: Colour) -> bool {
        let Some((row, col)) = stone.point() else { return false };
        let point = (row as isize, col as isize);
        self.imagine(point, Occupant::Stone(colour), |board| {
            DIRECTIONS.iter().any(|&direction| board.wins(point, direction, colour))
        })
    }

    fn at(&self, (row, col): Coords) -> Occupant {
        let inside = |index| (0..self.size as isize).contains(&index);
        if inside(row) && inside(col) {
            self.points[row as usize * self.size + col as usize]
        } else {
            Occupant::Outside
        }
    }

    fn set(&mut self, (row, col): Coords, occupant: Occupant) {
        self.points[row as usize * self.size + col as usize] = occupant;
    }

    /// Whether `point` is empty, and `test` holds with a stone imagined on it.
    fn imagine(
        &mut self,
        point: Coords,
        stone: Occupant,
        test: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        if self.at(point) != Occupant::Empty {
            return false;
        }
        self.set(point, stone);
        let holds = test(self);
        self.set(point, Occupant::Empty);
        holds
    }

    /// Plays a stone, and says why that ends the game.
    pub fn play(&mut self, played: Move, colour: Colour) -> Option<Reason> {
        let Some((row, col)) = played.point() else { return Some(Reason::OffBoard) };
        let point = (row as isize, col as isize);
        match self.at(point) {
            Occupant::Outside => return Some(Reason::OffBoard),
            Occupant::Stone(_) => return Some(Reason::Occupied),
            Occupant::Empty => self.set(point, Occupant::Stone(colour)),
        }
        if DIRECTIONS.iter().any(|&direction| self.wins(point, direction, colour)) {
            return Some(Reason::Five);
        }
        let foul = if self.restricts(colour) { self.foul(point) } else { None };
        foul.or((!self.points.contains(&Occupant::Empty)).then_some(Reason::Full))
    }

    fn restricts(&self, colour: Colour) -> bool {
        match self.rule {
            Rule::Standard | Rule::Freestyle | Rule::Caro | Rule::CaroOverline => false,
            Rule::Renju => colour == Colour::Black,
            Rule::Omok => true,
        }
    }

    /// The steps from `point` to the first and last stone of its unbroken row.
    fn row(&self, point: Coords, direction: Direction) -> (isize, isize) {
        let same = |count: &isize| self.at(step(point, direction, *count)) == self.at(point);
        let behind = (1..).map(|count| -count).take_while(same).count();
        (-(behind as isize), (1..).take_while(same).count() as isize)
    }

    fn length(&self, point: Coords, direction: Direction) -> isize {
        let (first, last) = self.row(point, direction);
        last - first + 1
    }

    fn ends(&self, point: Coords, direction: Direction) -> [Coords; 2] {
        let (first, last) = self.row(point, direction);
        [step(point, direction, first - 1), step(point, direction, last + 1)]
    }

    fn wins(&self, point: Coords, direction: Direction, colour: Colour) -> bool {
        let length = self.length(point, direction);
        let opposing = |end| self.at(end) == Occupant::Stone(colour.opponent());
        let blocked = || self.ends(point, direction).into_iter().all(opposing);
        match self.rule {
            Rule::Freestyle => length >= 5,
            Rule::Renju if colour == Colour::White => length >= 5,
            Rule::Standard | Rule::Renju | Rule::Omok => length == 5,
            Rule::Caro => length == 5 && !blocked(),
            Rule::CaroOverline => length > 5 || (length == 5 && !blocked()),
        }
    }

    fn foul(&mut self, point: Coords) -> Option<Reason> {
        let only_threes = match self.rule {
            Rule::Standard | Rule::Freestyle | Rule::Caro | Rule::CaroOverline => return None,
            Rule::Renju => false,
            Rule::Omok => true,
        };
        if !only_threes {
            if DIRECTIONS.iter().any(|&direction| self.length(point, direction) > 5) {
                return Some(Reason::Overline);
            }
            if DIRECTIONS.iter().map(|&direction| self.fours(point, direction)).sum::<usize>() > 1 {
                return Some(Reason::DoubleFour);
            }
        }
        // Asking first which threes exist at all keeps the recursion short.
        let mut threes = DIRECTIONS.to_vec();
        threes.retain(|&direction| self.has_three(point, direction, |_, _| true));
        if threes.len() > 1 {
            threes.retain(|&direction| self.has_three(point, direction, Self::is_quiet));
        }
        (threes.len() > 1).then_some(Reason::DoubleThree)
    }

    /// Whether the stone makes neither a five nor a foul.
    fn is_quiet(&mut self, point: Coords) -> bool {
        DIRECTIONS.iter().all(|&direction| self.length(point, direction) != 5)
            && self.foul(point).is_none()
    }

    /// How many ends of the row through `point` would make it exactly five.
    fn five_ends(&mut self, point: Coords, direction: Direction) -> usize {
        let ends = self.ends(point, direction);
        let makes_five = |&end: &Coords| {
            self.imagine(end, self.at(point), |board| board.length(point, direction) == 5)
        };
        ends.into_iter().filter(makes_five).count()
    }

    fn is_straight_four(&mut self, point: Coords, direction: Direction) -> bool {
        self.length(point, direction) == 4 && self.five_ends(point, direction) == 2
    }

    fn fours(&mut self, point: Coords, direction: Direction) -> usize {
        if self.is_straight_four(point, direction) { 1 } else { self.five_ends(point, direction) }
    }

    /// Whether a stone that is `allowed` turns the row through `point` into a straight four.
    fn has_three(
        &mut self,
        point: Coords,
        direction: Direction,
        allowed: fn(&mut Self, Coords) -> bool,
    ) -> bool {
        self.ends(point, direction).into_iter().any(|end| {
            self.imagine(end, self.at(point), |board| {
                board.is_straight_four(point, direction) && allowed(board, end)
            })
        })
    }
}
