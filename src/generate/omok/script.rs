//! Building a game backwards: the stones of its ending go on the board first, and the other moves
//! are filled in afterwards.
//!
//! Each filler stone lands near an earlier one, and is refused if it would make five in a row. So
//! under the standard rule, only the planned ending can decide the game.

use std::ops::RangeInclusive;

use gridmill_core::game::{Colour, Move};
use gridmill_core::solve::referee::{Reason, Verdict};
use gridmill_core::support::random::Random;

use super::planned::Planned;

/// A point is an index into `Script::cells`, whose rows hold the largest board and a border.
const STRIDE: usize = 34;
const FALLING: usize = STRIDE + 1;
/// The step to the next point in each of the four directions.
pub(super) const STEPS: [usize; 4] = [1, STRIDE, FALLING, STRIDE - 1];

/// The shares of games that nobody wins, and that contain a row of six.
const UNFINISHED: f64 = 0.1;
const OVERLINES: f64 = 0.1;
const LONGEST: usize = 110;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Outside,
    Empty,
    /// Empty, and to be left so.
    Reserved,
    Black,
    White,
}

impl Cell {
    pub(super) fn stone(colour: Colour) -> Self {
        if colour == Colour::Black { Self::Black } else { Self::White }
    }
}

pub(super) struct Script<'a> {
    size: usize,
    /// The board as it will be at the end.
    pub(super) cells: [Cell; STRIDE * STRIDE],
    pub(super) random: &'a mut Random,
    /// Whether filler stones must also make no threat: none may be the third of its colour among
    /// five points in line.
    pub(super) is_quiet: bool,
}

impl<'a> Script<'a> {
    pub(super) fn new(size: usize, random: &'a mut Random) -> Self {
        let mut cells = [Cell::Outside; STRIDE * STRIDE];
        for row in 1..=size {
            cells[row * STRIDE + 1..][..size].fill(Cell::Empty);
        }
        Self { size, cells, random, is_quiet: false }
    }

    pub(super) fn any_point(&mut self) -> usize {
        (1 + self.random.below(self.size)) * STRIDE + 1 + self.random.below(self.size)
    }

    /// How many steps back and forward from a point stay on the board.
    pub(super) fn steps_on_board(&self, from: usize, step: usize) -> RangeInclusive<isize> {
        let (up, left) = (from / STRIDE - 1, from % STRIDE - 1);
        let (down, right) = (self.size - 1 - up, self.size - 1 - left);
        let (behind, ahead) = match step {
            1 => (left, right),
            STRIDE => (up, down),
            FALLING => (up.min(left), down.min(right)),
            _ => (up.min(right), down.min(left)),
        };
        -(behind as isize)..=ahead as isize
    }

    /// The point so many steps on, unless the board ends first.
    pub(super) fn walk(&self, from: usize, step: usize, count: isize) -> Option<usize> {
        self.steps_on_board(from, step).contains(&count).then(|| along(from, step, count))
    }

    /// Whether a stone on this empty point would be the third of its colour among five points in
    /// line. Reserved points count for either colour.
    pub(super) fn would_crowd(&self, point: usize, colour: Colour, step: usize) -> bool {
        let stone = Cell::stone(colour);
        let counted = self.line(point, step, |cell| (cell == stone) | (cell == Cell::Reserved));
        counted & (counted >> 1 | counted >> 2 | counted >> 3 | counted >> 4) != 0
    }

    /// A bit for each of the nine points around `point` whose cell passes `counts`. Branches on
    /// random stones would be mispredicted, so all nine are read, and those off the board are
    /// masked out.
    #[inline(always)]
    fn line(&self, point: usize, step: usize, counts: impl Fn(Cell) -> bool) -> u32 {
        let cell = |bit: isize| self.cells[along(point, step, bit - 4).min(self.cells.len() - 1)];
        let bits = (0..9).fold(0, |bits, bit| bits | u32::from(counts(cell(bit))) << bit);
        // Only a border of fewer than four columns can be stepped over.
        if self.size + 4 <= STRIDE {
            return bits;
        }
        let (behind, ahead) = self.steps_on_board(point, step).into_inner();
        bits & u32::MAX << (4 + behind.max(-4)) & u32::MAX >> (27 - ahead.min(4))
    }

    /// The stones of one colour, in row-major order.
    pub(super) fn stones(&self, colour: Colour) -> Vec<usize> {
        let mut stones = Vec::with_capacity(16);
        for row in 1..=self.size {
            let points = row * STRIDE + 1..row * STRIDE + 1 + self.size;
            stones.extend(points.filter(|&point| self.cells[point] == Cell::stone(colour)));
        }
        stones
    }

    fn would_make_five(&self, point: usize, colour: Colour) -> bool {
        let is_own = |at: &usize| self.cells[*at] == Cell::stone(colour);
        STEPS.iter().any(|step| {
            let ahead = (1..).map(|count| point + count * step).take_while(is_own).count();
            let behind = (1..).map(|count| point - count * step).take_while(is_own).count();
            behind + ahead >= 4
        })
    }

    fn is_harmless(&self, point: usize, colour: Colour) -> bool {
        self.cells[point] == Cell::Empty
            && !self.would_make_five(point, colour)
            && !(self.is_quiet && STEPS.iter().any(|&step| self.would_crowd(point, colour, step)))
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
                    .all(|&end| self.cells[end] != Cell::stone(colour));
            is_free.then(|| row.inspect(|&point| self.cells[point] = Cell::stone(colour)).collect())
        })
    }

    pub(super) fn any_length(&mut self) -> usize {
        9 + self.random.below(LONGEST.min(self.size * self.size / 2) - 8)
    }

    /// A game that is won or given up, or `None` if the plan does not fit the board.
    pub(super) fn five_or_unfinished(&mut self) -> Option<Planned> {
        let length = self.any_length();
        let mut points = vec![None; length];
        let mut verdict = Verdict::UNFINISHED;
        if !self.random.chance(UNFINISHED) {
            let mut row = self.put_row(5, Colour::of_move(length - 1))?;
            self.random.shuffle(&mut row);
            points[length - 1] = row.pop();
            self.schedule(&row, Colour::of_move(length - 1), &mut points)?;
            verdict = Verdict::at(length - 1, Reason::Five);
        }
        if self.random.chance(OVERLINES) {
            let colour = Colour::of_move(self.random.below(2));
            let row = self.put_overline(colour)?;
            self.schedule(&row, colour, &mut points)?;
        }
        Some(Planned::ending_in(verdict, self.fill_in(points)?))
    }

    /// Six stones in the order of play. An inner one comes last, so they are never exactly five.
    pub(super) fn put_overline(&mut self, colour: Colour) -> Option<Vec<usize>> {
        let mut row = self.put_row(6, colour)?;
        row.swap(1 + self.random.below(4), 5);
        self.random.shuffle(&mut row[..5]);
        Some(row)
    }

    /// The moves, with a harmless stone for each turn that has none yet.
    pub(super) fn fill_in(&mut self, points: Vec<Option<usize>>) -> Option<Vec<Move>> {
        let mut anchors = Vec::with_capacity(points.len());
        anchors.extend(points.iter().flatten());
        let mut played = Vec::with_capacity(points.len());
        for (index, planned) in points.into_iter().enumerate() {
            let point = planned.or_else(|| self.put_near(&mut anchors, Colour::of_move(index)))?;
            played.push(move_at(point));
        }
        Some(played)
    }

    /// Assigns the stones, in order, to random free turns of their colour. `None` if there are too
    /// few.
    pub(super) fn schedule(
        &mut self,
        stones: &[usize],
        colour: Colour,
        points: &mut [Option<usize>],
    ) -> Option<()> {
        let mut turns = Vec::with_capacity(points.len());
        turns.extend(
            (colour as usize..points.len()).step_by(2).filter(|&turn| points[turn].is_none()),
        );
        self.random.shuffle(&mut turns);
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
        self.cells[point] = Cell::stone(colour);
        anchors.push(point);
        Some(point)
    }

    /// A full board without five in a row, played from a point outwards.
    pub(super) fn full_board(&mut self) -> Planned {
        let (size, area) = (self.size, self.size * self.size);
        let board = (0..area).map(|at| (1 + at / size) * STRIDE + 1 + at % size);
        // Pairs of stones, shifted by a pair in each row, make no row longer than two.
        let mut blacks = 0;
        for point in board.clone() {
            let colour = Colour::of_move(point / STRIDE + point % STRIDE / 2);
            self.cells[point] = Cell::stone(colour);
            blacks += usize::from(colour == Colour::Black);
        }
        // Harmless changes of colour blur the pattern, and end with each side's share.
        let mut changes = 0;
        while changes < area / 4 || blacks != area.div_ceil(2) {
            let colour = if blacks < area.div_ceil(2) { Colour::Black } else { Colour::White };
            let point = self.any_point();
            if self.cells[point] != Cell::stone(colour) && !self.would_make_five(point, colour) {
                self.cells[point] = Cell::stone(colour);
                blacks = if colour == Colour::Black { blacks + 1 } else { blacks - 1 };
                changes += 1;
            }
        }
        let (start, mut order) = (self.any_point(), board.collect::<Vec<_>>());
        self.random.shuffle(&mut order);
        order.sort_by_key(|point| {
            (point / STRIDE).abs_diff(start / STRIDE).max((point % STRIDE).abs_diff(start % STRIDE))
        });
        let (black, white): (Vec<_>, _) =
            order.into_iter().partition(|&point| self.cells[point] == Cell::stone(Colour::Black));
        let played = (0..area).map(|index| move_at([&black, &white][index % 2][index / 2]));
        Planned::ending_in(Verdict::at(area - 1, Reason::Full), played.collect())
    }
}

/// The point so many steps on, which must be on the board.
pub(super) fn along(from: usize, step: usize, count: isize) -> usize {
    from.wrapping_add_signed(count * step as isize)
}

fn move_at(point: usize) -> Move {
    Move::new(point / STRIDE - 1, point % STRIDE - 1)
}
