//! One tile of the dynamic program, with a lane for each byte of a row.
//!
//! The textbook recurrence needs the cell to the left. Here the eight cells of a byte lie in
//! eight vectors, so for seven of them that cell is simply the vector before. The first uses the
//! run of set cells before the byte instead, which gives the same side and is a prefix scan.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use crate::grid::Band;
use crate::simd::{Level, prefetch};
use crate::square::{Census, Square};

pub(super) const BLOCK_BYTES: usize = 64;
/// Keeps a row of sides in the first-level cache, and its sum within 32 bits a lane.
pub(super) const MAX_TILE_BYTES: usize = 1024;

/// The sides of 512 cells: `[bit][byte]` is column `8 * byte + bit`.
pub(super) type Block<T> = [[T; BLOCK_BYTES]; 8];

/// A lane type. A tile starts in the narrowest that fits, and widens when a side reaches `MOST`.
trait Side: SimdIntElement + From<u8> + Into<u32> {
    const MOST: u32;
    fn capped(side: u32) -> Self;
    fn lane_sums<S: Simd>(sides: [Self::Native<S>; 8]) -> S::u32s;
}

macro_rules! side {
    ($type:ty, |$sides:ident| $sum:expr) => {
        impl Side for $type {
            const MOST: u32 = <$type>::MAX as u32;

            #[inline(always)]
            fn capped(side: u32) -> Self {
                side.min(Self::MOST) as $type
            }

            #[inline(always)]
            fn lane_sums<S: Simd>($sides: [Self::Native<S>; 8]) -> S::u32s {
                $sum
            }
        }
    };
}

macro_rules! total {
    ($sides:ident $(. $widen:ident ())?) => {
        ($sides[0]$(.$widen())? + $sides[1]$(.$widen())?) + ($sides[2]$(.$widen())? + $sides[3]$(.$widen())?)
            + ($sides[4]$(.$widen())? + $sides[5]$(.$widen())?) + ($sides[6]$(.$widen())? + $sides[7]$(.$widen())?)
    };
}

side!(u8, |sides| total!(sides.pairwise_widening_add()).pairwise_widening_add());
side!(u16, |sides| total!(sides.pairwise_widening_add()));
side!(u32, |sides| total!(sides));

pub(super) struct Tile<'a> {
    pub(super) band: Band<'a>,
    /// The tile's part of each row of the band.
    pub(super) bytes: Range<usize>,
    pub(super) top: usize,
    pub(super) left: usize,
    pub(super) last_mask: u8,
    /// Whether no tile follows in this band.
    pub(super) is_last: bool,
    pub(super) counted: bool,
}

/// What a row brings along from the tile to its left.
#[derive(Clone, Copy, Default)]
struct Carry {
    /// The set cells that end there.
    run: u32,
    /// The side at the last cell of the row above.
    diagonal: u32,
}

/// A worker's state as it crosses bands.
#[derive(Default)]
pub(super) struct Sweeper {
    pub(super) census: Census,
    carries: Vec<Carry>,
    bytes: Vec<Block<u8>>,
    halves: Vec<Block<u16>>,
}

impl Sweeper {
    pub(super) fn start_band(&mut self, rows: usize) {
        self.carries.clear();
        self.carries.resize(rows, Carry::default());
    }

    /// Moves `edge` from the row above the tile to its last row.
    pub(super) fn sweep(&mut self, level: Level, tile: &Tile<'_>, edge: &mut [Block<u32>]) {
        let Self { census, carries, bytes, halves } = self;
        let mut rows = TileRows { tile, census, carries, next: 0 };
        dispatch!(level, simd => rows.sweep_narrow(simd, edge, bytes));
        dispatch!(level, simd => rows.sweep_narrow(simd, edge, halves));
        dispatch!(level, simd => rows.sweep(simd, edge));
    }
}

/// The rows of a tile from `next` on.
struct TileRows<'a> {
    tile: &'a Tile<'a>,
    census: &'a mut Census,
    carries: &'a mut [Carry],
    next: usize,
}

#[inline(always)]
fn flat<T>(blocks: &mut [Block<T>]) -> &mut [T] {
    blocks.as_flattened_mut().as_flattened_mut()
}

impl TileRows<'_> {
    #[inline(always)]
    fn sweep_narrow<S: Simd, T: Side>(
        &mut self,
        simd: S,
        edge: &mut [Block<u32>],
        narrow: &mut Vec<Block<T>>,
    ) {
        if self.next == self.carries.len() {
            return;
        }
        narrow.resize(edge.len(), [[T::default(); BLOCK_BYTES]; 8]);
        let mut most = 0;
        for (narrow, &mut wide) in flat(narrow).iter_mut().zip(flat(edge)) {
            *narrow = T::capped(wide);
            most = most.max(wide);
        }
        if most < T::MOST {
            self.sweep(simd, narrow);
            for (wide, &mut narrow) in flat(edge).iter_mut().zip(flat(narrow)) {
                *wide = narrow.into();
            }
        }
    }

    /// Goes on to the last row, or until a side fills its lane.
    #[inline(always)]
    fn sweep<S: Simd, T: Side>(&mut self, simd: S, sides: &mut [Block<T>]) {
        let tile = self.tile;
        let mut squares = S::u64s::splat(simd, 0);
        let mut all_clear = false;
        let ramp = T::Native::<S>::from_fn(
            simd,
            #[inline(always)]
            |lane| T::capped(8 * (lane as u32 + 1)),
        );
        while self.next < self.carries.len() {
            let index = self.next;
            self.next += 1;
            let cells = &tile.band.row(index)[tile.bytes.clone()];
            let carry = self.carries[index];
            if !tile.is_last {
                let diagonal = sides[sides.len() - 1][7][BLOCK_BYTES - 1].into();
                self.carries[index] = Carry { run: run_at_end(cells, carry.run), diagonal };
            }
            if all_clear && is_clear(cells) {
                continue;
            }
            let mut row = Row::<S, T> {
                ramp,
                run: T::Native::splat(simd, T::capped(carry.run)),
                diagonal: T::Native::splat(simd, T::capped(carry.diagonal)),
                most: T::Native::splat(simd, T::default()),
                sum: S::u32s::splat(simd, 0),
            };
            let (whole, rest) = cells[..cells.len() - usize::from(tile.last_mask != 0xff)]
                .as_chunks::<BLOCK_BYTES>();
            let ahead = (index + 3) * tile.band.stride() + tile.bytes.start;
            for (number, (bytes, block)) in whole.iter().zip(&mut *sides).enumerate() {
                prefetch(tile.band.data(), ahead + number * BLOCK_BYTES);
                row.advance(simd, bytes, BLOCK_BYTES, block);
            }
            if let Some(block) = sides.get_mut(whole.len()) {
                let (mut padded, used) =
                    ([0; BLOCK_BYTES], cells.len() - whole.len() * BLOCK_BYTES);
                padded[..rest.len()].copy_from_slice(rest);
                padded[used - 1] = cells[cells.len() - 1] & tile.last_mask;
                row.advance(simd, &padded, used, block);
            }
            squares += row.sum.pairwise_widening_add();
            let most = row.most.reduce_max();
            all_clear = most == T::default();
            self.consider(tile.top + index, most, sides);
            if most.into() == T::MOST {
                break;
            }
        }
        self.census.squares += if tile.counted { squares.reduce_sum() } else { 0 };
    }

    /// Takes the first square of side `most` that ends in this row, if it beats the best so far.
    #[inline(always)]
    fn consider<T: Side>(&mut self, row: usize, most: T, sides: &[Block<T>]) {
        let side = most.into() as usize;
        let top = row + 1 - side;
        // Tiles go from left to right, so of two equal squares in a row the earlier stands.
        if side == 0
            || self
                .census
                .largest
                .is_some_and(|best| side < best.side || (side == best.side && top >= best.top))
        {
            return;
        }
        for (number, block) in sides.iter().enumerate() {
            let mut hits = [false; BLOCK_BYTES];
            for plane in block {
                for (hit, &side) in hits.iter_mut().zip(plane) {
                    *hit |= side == most;
                }
            }
            if hits != [false; BLOCK_BYTES] {
                let byte = hits.iter().position(|&hit| hit).expect("some byte has it");
                let bit =
                    block.iter().position(|plane| plane[byte] == most).expect("some bit has it");
                let right = self.tile.left + 8 * (number * BLOCK_BYTES + byte) + bit;
                self.census.largest = Some(Square { side, top, left: right + 1 - side });
                return;
            }
        }
    }
}

/// The vectors that travel along a row.
struct Row<S: Simd, T: Side> {
    /// The cells from the start of a vector to the end of each lane's byte.
    ramp: T::Native<S>,
    /// The run of set cells before this vector, in every lane.
    run: T::Native<S>,
    /// Its last lane is the side above the cell before this vector.
    diagonal: T::Native<S>,
    most: T::Native<S>,
    sum: S::u32s,
}

impl<S: Simd, T: Side> Row<S, T> {
    /// Replaces the sides of the row above with this row's, for the first `used` bytes.
    #[inline(always)]
    fn advance(&mut self, simd: S, bytes: &[u8; BLOCK_BYTES], used: usize, block: &mut Block<T>) {
        let lanes = T::Native::<S>::LEN;
        let zero = T::Native::<S>::splat(simd, T::default());
        for vector in 0..BLOCK_BYTES / lanes {
            let at = vector * lanes;
            if at >= used {
                break;
            }
            let cells = T::Native::<S>::from_fn(
                simd,
                #[inline(always)]
                |lane| T::from(bytes[at + lane]),
            );
            let runs = self.runs_through(simd, cells);
            let mut left = shift_in::<S, _>(self.run, runs);
            self.run = T::Native::splat(simd, runs[lanes - 1]);
            let last_above = T::Native::<S>::from_slice(simd, &block[7][at..at + lanes]);
            let mut diagonal = shift_in::<S, _>(self.diagonal, last_above);
            self.diagonal = last_above;
            let mut sides = [zero; 8];
            for bit in 0..8 {
                let above = T::Native::<S>::from_slice(simd, &block[bit][at..at + lanes]);
                let is_clear = (cells & T::from(0x80 >> bit)).simd_eq(zero);
                left = is_clear.select(zero, above.min(diagonal).min(left) + T::from(1));
                left.store_slice(&mut block[bit][at..at + lanes]);
                (diagonal, sides[bit]) = (above, left);
                self.most = self.most.max(left);
            }
            self.sum += T::lane_sums::<S>(sides);
        }
    }

    /// The run of set cells that ends with each lane's byte.
    #[inline(always)]
    fn runs_through(&self, simd: S, cells: T::Native<S>) -> T::Native<S> {
        let endless = T::capped(u32::MAX);
        let within = (cells & !(cells + T::from(1))).count_ones();
        let mut runs = cells.simd_eq(T::from(0xff)).select(T::Native::splat(simd, endless), within);
        macro_rules! look_back {
            ($($lanes:literal)*) => {$(
                if $lanes < T::Native::<S>::LEN && 8 * $lanes < T::MOST {
                    runs = runs.min(runs.shift_elements_right::<$lanes>(endless).saturating_add(T::capped(8 * $lanes)));
                }
            )*};
        }
        look_back!(1 2 4 8 16);
        runs.min(self.run.saturating_add(self.ramp))
    }
}

/// `vector` moved up a lane, with the last lane of `before` in front.
#[inline(always)]
fn shift_in<S: Simd, V: SimdBase<S>>(before: V, vector: V) -> V {
    match V::LEN {
        4 => before.slide::<3>(vector),
        8 => before.slide::<7>(vector),
        16 => before.slide::<15>(vector),
        32 => before.slide::<31>(vector),
        64 => before.slide::<63>(vector),
        _ => unreachable!("vectors have 128 to 512 bits"),
    }
}

/// The set cells at the end of whole blocks, counting the `run` before them if all are set.
#[inline(always)]
fn run_at_end(cells: &[u8], run: u32) -> u32 {
    let mut length = 0;
    for block in cells.as_chunks::<BLOCK_BYTES>().0.iter().rev() {
        if block.iter().fold(0xff, |all, byte| all & byte) == 0xff {
            length += 8 * BLOCK_BYTES as u32;
            continue;
        }
        for word in block.as_chunks::<8>().0.iter().rev() {
            let ones = u64::from_be_bytes(*word).trailing_ones();
            length += ones;
            if ones < 64 {
                return length;
            }
        }
    }
    length + run
}

#[inline(always)]
fn is_clear(cells: &[u8]) -> bool {
    cells.iter().fold(0, |any, byte| any | byte) == 0
}
