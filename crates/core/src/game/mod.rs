//! The vocabulary of five-in-a-row games: moves, colours and rules.

#[doc(hidden)]
pub mod notation;
mod record;
mod rule;
#[doc(hidden)]
pub mod symmetry;

use std::fmt;
use std::ops::RangeInclusive;

pub use notation::parse_moves;
#[doc(hidden)]
pub use record::{Game, GameHeader, Games, Notes, UNDECODED, check_decoded};
pub use rule::Rule;
#[doc(hidden)]
pub use symmetry::fingerprint;

use crate::{Error, Result};

/// The sides of the boards that games may be played on.
pub const SIZES: RangeInclusive<usize> = 5..=32;

/// The most moves in one game, passes included.
pub const MAX_MOVES: usize = u16::MAX as usize;

#[doc(hidden)]
pub fn check_size(size: usize) -> Result<u8> {
    if !SIZES.contains(&size) {
        let (least, most) = SIZES.into_inner();
        return Err(Error::limit(format!(
            "a board of size {size} is not within {least} to {most}"
        )));
    }
    Ok(size as u8)
}

#[doc(hidden)]
#[inline]
pub fn check_length(moves: usize) -> Result<()> {
    if moves > MAX_MOVES {
        return Err(Error::limit(format!("the game is past the limit of {MAX_MOVES} moves")));
    }
    Ok(())
}

/// A side. Black moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    /// The first mover.
    Black,
    /// The second mover.
    White,
}

impl Colour {
    /// Who makes the move with this 0-based index.
    #[inline(always)]
    #[doc(hidden)]
    pub fn of_move(index: usize) -> Self {
        if index.is_multiple_of(2) { Self::Black } else { Self::White }
    }

    /// The other side.
    #[inline(always)]
    pub fn opponent(self) -> Self {
        match self {
            Self::Black => Self::White,
            Self::White => Self::Black,
        }
    }

    /// `black` or `white`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Black => "black",
            Self::White => "white",
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How a game ended, by its record's word. That may be a resignation or a loss on time, which the
/// moves do not show.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::game::{Colour, GameResult};
///
/// assert_eq!(GameResult::Win(Colour::White).name(), "white");
/// assert_eq!(GameResult::Draw.to_string(), "draw");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GameResult {
    /// This side won.
    Win(Colour),
    /// Neither side won.
    Draw,
}

impl GameResult {
    #[doc(hidden)]
    pub const BLACK: Self = Self::Win(Colour::Black);
    #[doc(hidden)]
    pub const WHITE: Self = Self::Win(Colour::White);

    /// The side that won, if one did.
    pub const fn winner(self) -> Option<Colour> {
        match self {
            Self::Win(colour) => Some(colour),
            Self::Draw => None,
        }
    }

    /// `black`, `white` or `draw`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Win(colour) => colour.name(),
            Self::Draw => "draw",
        }
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A stone on a point, or a pass.
///
/// ```
/// # use gridmill_core as gridmill;
/// use gridmill::game::Move;
///
/// assert_eq!(Move::new(7, 8).point(), Some((7, 8)));
/// assert_eq!(Move::new(7, 8).to_string(), "i8");
/// assert_eq!(Move::PASS.point(), None);
/// ```
// Row and column count from 1 inside, so judge text and `.omk` files need no translation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Move([u8; 2]);

impl Move {
    /// A turn without a stone.
    pub const PASS: Self = Self([u8::MAX; 2]);

    /// A stone that lies outside every board.
    pub const OFF_BOARD: Self = Self([0; 2]);

    /// A stone at a 0-based row and column, which may lie outside the board.
    #[inline]
    pub fn new(row: usize, col: usize) -> Self {
        let counted = |index: usize| index.min(usize::from(u8::MAX)) as i64 + 1;
        Self::from_one_based(counted(row), counted(col))
    }

    /// Keeps coordinates from 0 to 254, so that a stray move survives conversion.
    #[inline]
    #[doc(hidden)]
    pub fn from_one_based(row: i64, col: i64) -> Self {
        let kept = |number: i64| number.clamp(0, i64::from(u8::MAX) - 1) as u8;
        Self([kept(row), kept(col)])
    }

    /// The 0-based row and column, unless this is a pass or lies outside the largest board.
    #[inline]
    pub fn point(self) -> Option<(usize, usize)> {
        self.point_on(*SIZES.end())
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn point_on(self, size: usize) -> Option<(usize, usize)> {
        let row = usize::from(self.0[0]).wrapping_sub(1);
        let col = usize::from(self.0[1]).wrapping_sub(1);
        (row < size && col < size).then_some((row, col))
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn one_based(self) -> [u8; 2] {
        self.0
    }
}

/// Column letters and a 1-based row, as in `h8`. The columns after `z` are `aa` to `af`.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.point() {
            Some((row, col)) => write!(f, "{}{}", column_letters(col), row + 1),
            None if *self == Self::PASS => f.write_str("pass"),
            None => f.write_str("off-board"),
        }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A move string that [`parse_moves`] reads back, with `a0` for a stone outside every board.
/// Tables hold millions, so it is built without `fmt`.
#[doc(hidden)]
pub fn move_string(moves: &[Move]) -> String {
    let mut text = String::with_capacity(4 * moves.len());
    for played in moves {
        match played.point() {
            Some((row, col)) => {
                text.push_str(column_letters(col));
                text.push_str(itoa::Buffer::new().format(row + 1));
            }
            None if *played == Move::PASS => text.push_str("pass"),
            None => text.push_str("a0"),
        }
        text.push(' ');
    }
    text.pop();
    text
}

#[doc(hidden)]
pub fn column_letters(col: usize) -> &'static str {
    match col.checked_sub(26) {
        None => &"abcdefghijklmnopqrstuvwxyz"[col..=col],
        Some(beyond) => ["aa", "ab", "ac", "ad", "ae", "af"][beyond],
    }
}
