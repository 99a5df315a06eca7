//! Finding the games that pass through a position, in any order of moves and any orientation.

use gridmill_core::game::symmetry::{SYMMETRIES, image, inverse};
use gridmill_core::game::{Game, Move, SIZES};

use crate::{Error, Result};

const SIDE: usize = *SIZES.end();

/// By row, column and colour, a bit for each symmetry that puts a stone of the position there.
type Views = [[[u8; 2]; SIDE]; SIDE];

pub struct SoughtPosition {
    plies: usize,
    stones: usize,
    /// The size of every game, whatever its record states.
    size: Option<usize>,
    /// By size. None where the position does not fit on the board.
    views: Vec<Option<Box<Views>>>,
}

impl SoughtPosition {
    pub(super) fn new(moves: &[Move], size: Option<usize>) -> Result<Self> {
        let is_off = |played: &&Move| {
            **played != Move::PASS && played.point_on(size.unwrap_or(SIDE)).is_none()
        };
        if let Some(off) = moves.iter().find(is_off) {
            return Err(Error::usage(format!("--position has a move outside the board: {off}")));
        }
        let stones = distinct_stones(moves)
            .map_err(|twice| Error::usage(format!("--position has two stones on {twice}")))?;
        let views = (0..=SIDE).map(|size| views_on(moves, size)).collect();
        Ok(Self { plies: moves.len(), stones, size, views })
    }

    /// Also true of a game whose size is in doubt, which cannot be turned and gets an error.
    #[inline]
    pub(super) fn may_be_in(&self, game: Game) -> bool {
        self.symmetries(game) != 0
            || (self.size.is_none() && game.stone_beyond_usual_size().is_some())
    }

    /// The move that followed the position, turned as the position was given. If it can be turned
    /// so in several ways, the least by column and then row.
    pub fn next(&self, game: Game) -> Option<Move> {
        let next = *game.moves.get(self.plies)?;
        let fitting = self.symmetries(game);
        (0..SYMMETRIES)
            .filter(|symmetry| fitting >> symmetry & 1 == 1)
            .map(|symmetry| image(next, inverse(symmetry), self.size_of(game)))
            .min_by_key(|seen| seen.point().map(|(row, col)| (col, row)))
    }

    fn size_of(&self, game: Game) -> usize {
        self.size.unwrap_or(game.header.size.into())
    }

    /// A bit for each symmetry that turns the position into the game's. Most games are out after a
    /// look-up or two.
    #[inline]
    fn symmetries(&self, game: Game) -> u8 {
        let opening = game.moves.get(..self.plies).filter(|_| game.set_up == 0);
        let (Some(opening), Some(views)) = (opening, &self.views[self.size_of(game)]) else {
            return 0;
        };
        let mut fitting = u8::MAX;
        for (index, &played) in opening.iter().enumerate() {
            fitting &= match played.point() {
                Some((row, col)) => views[row][col][index % 2],
                None if played == Move::PASS => u8::MAX,
                None => 0,
            };
            if fitting == 0 {
                return 0;
            }
        }
        // Each stone of the game is one of the position's, so it has them all if it has as many.
        if distinct_stones(opening) == Ok(self.stones) { fitting } else { 0 }
    }
}

/// How many stones the moves place, or the first that lands on another.
fn distinct_stones(moves: &[Move]) -> Result<usize, Move> {
    let mut taken = [0u32; SIDE];
    let mut stones = 0;
    for (row, col) in moves.iter().filter_map(|played| played.point()) {
        if taken[row] >> col & 1 == 1 {
            return Err(Move::new(row, col));
        }
        taken[row] |= 1 << col;
        stones += 1;
    }
    Ok(stones)
}

fn views_on(moves: &[Move], size: usize) -> Option<Box<Views>> {
    let mut views = Box::new([[[0; 2]; SIDE]; SIDE]);
    for (index, &stone) in moves.iter().enumerate().filter(|(_, stone)| **stone != Move::PASS) {
        for symmetry in 0..SYMMETRIES {
            let (row, col) = image(stone, symmetry, size).point()?;
            views[row][col][index % 2] |= 1 << symmetry;
        }
    }
    Some(views)
}
