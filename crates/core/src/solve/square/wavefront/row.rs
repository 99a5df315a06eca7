//! One row of the dynamic program, with a lane for each byte.
//!
//! The textbook recurrence needs the cell to the left. Here the eight cells of a byte lie in
//! eight vectors, so for seven of them that cell is simply the vector before. The first uses the
//! run of set cells before the byte instead, which gives the same side and is a prefix scan.

use fearless_simd::prelude::*;

pub(super) const PANEL_BYTES: usize = 64;

/// The sides of 512 cells: `[bit][byte]` is column `8 * byte + bit`.
pub(super) type Panel<T> = [[T; PANEL_BYTES]; 8];

/// A lane type. A tile starts in the narrowest that fits, and widens when a side reaches `MOST`.
pub(super) trait Side: SimdIntElement + From<u8> + Into<u32> {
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

/// What the cells of a panel have in common.
#[derive(Clone, Copy)]
pub(super) enum Fill {
    Mixed,
    Set,
    Clear,
}

#[inline(always)]
fn load<S: Simd, T: Side>(simd: S, bytes: &[u8]) -> T::Native<S> {
    T::Native::<S>::from_fn(
        simd,
        #[inline(always)]
        |lane| T::from(bytes[lane]),
    )
}

/// Writes the run of set cells that ends with each of the first `used` bytes. `run` holds, in
/// every lane, the one before the panel, and then the one that ends with it.
#[inline(always)]
pub(super) fn scan_runs<S: Simd, T: Side>(
    simd: S,
    bytes: &[u8; PANEL_BYTES],
    used: usize,
    run: &mut T::Native<S>,
    out: &mut [T],
) -> Fill {
    let lanes = T::Native::<S>::LEN;
    let endless = T::capped(u32::MAX);
    let ramp = T::Native::<S>::from_fn(
        simd,
        #[inline(always)]
        |lane| T::capped(8 * (lane as u32 + 1)),
    );
    let (mut all, mut any) = (S::u8s::splat(simd, 0xff), S::u8s::splat(simd, 0));
    for at in (0..PANEL_BYTES).step_by(S::u8s::LEN) {
        let cells = S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN]);
        all &= cells;
        any |= cells;
    }
    if all.simd_eq(0xff).all_true() {
        for at in (0..PANEL_BYTES).step_by(lanes) {
            run.saturating_add(ramp).store_slice(&mut out[at..at + lanes]);
            *run = run.saturating_add(T::capped(8 * lanes as u32));
        }
        return Fill::Set;
    }
    if any.simd_eq(0).all_true() {
        *run = T::Native::splat(simd, T::default());
        out[PANEL_BYTES - 1] = T::default();
        return Fill::Clear;
    }
    for at in (0..PANEL_BYTES).step_by(lanes) {
        if at >= used {
            break;
        }
        let cells = load::<S, T>(simd, &bytes[at..]);
        let within = (cells & !(cells + T::from(1))).count_ones();
        let mut runs = cells.simd_eq(T::from(0xff)).select(T::Native::splat(simd, endless), within);
        macro_rules! look_back {
            ($($lanes:literal)*) => {$(
                if $lanes < lanes && 8 * $lanes < T::MOST {
                    let behind = runs.shift_elements_right::<$lanes>(endless);
                    runs = runs.min(behind.saturating_add(T::capped(8 * $lanes)));
                }
            )*};
        }
        look_back!(1 2 4 8 16);
        runs.min(run.saturating_add(ramp)).store_slice(&mut out[at..at + lanes]);
        // From the scan alone, so that one vector does not wait for the one before.
        let through = run.saturating_add(T::capped(8 * lanes as u32));
        *run = T::Native::<S>::splat(simd, runs[lanes - 1]).min(through);
    }
    Fill::Mixed
}

/// The vectors that travel along a row.
pub(super) struct Row<S: Simd, T: Side> {
    /// Its last lane is the side above the cell before this vector.
    pub(super) diagonal: T::Native<S>,
    pub(super) most: T::Native<S>,
    pub(super) sum: S::u32s,
}

impl<S: Simd, T: Side> Row<S, T> {
    /// Replaces the sides of the row above with this row's, for the first `used` bytes. `runs`
    /// are those before each byte.
    #[inline(always)]
    pub(super) fn advance<const ALL_SET: bool>(
        &mut self,
        simd: S,
        bytes: &[u8; PANEL_BYTES],
        used: usize,
        runs: &[T],
        panel: &mut Panel<T>,
    ) {
        let lanes = T::Native::<S>::LEN;
        let zero = T::Native::<S>::splat(simd, T::default());
        for at in (0..PANEL_BYTES).step_by(lanes) {
            if at >= used {
                break;
            }
            let cells = load::<S, T>(simd, &bytes[at..]);
            let mut left = T::Native::<S>::from_slice(simd, &runs[at..at + lanes]);
            let last_above = T::Native::<S>::from_slice(simd, &panel[7][at..at + lanes]);
            let mut diagonal = shift_in::<S, _>(self.diagonal, last_above);
            self.diagonal = last_above;
            let mut sides = [zero; 8];
            for bit in 0..8 {
                let above = T::Native::<S>::from_slice(simd, &panel[bit][at..at + lanes]);
                left = above.min(diagonal).min(left) + T::from(1);
                if !ALL_SET {
                    left = (cells & T::from(0x80 >> bit)).simd_eq(zero).select(zero, left);
                }
                left.store_slice(&mut panel[bit][at..at + lanes]);
                diagonal = above;
                sides[bit] = left;
                self.most = self.most.max(left);
            }
            self.sum += T::lane_sums::<S>(sides);
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self, simd: S, panel: &mut Panel<T>) {
        self.diagonal = T::Native::splat(simd, panel[7][PANEL_BYTES - 1]);
        *panel = [[T::default(); PANEL_BYTES]; 8];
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

/// The set cells at the end of whole panels, counting the `run` before them if all are set.
#[inline(always)]
pub(super) fn run_at_end(cells: &[u8], run: u32) -> u32 {
    let mut length = 0;
    for panel in cells.as_chunks::<PANEL_BYTES>().0.iter().rev() {
        if panel.iter().fold(0xff, |all, byte| all & byte) == 0xff {
            length += 8 * PANEL_BYTES as u32;
            continue;
        }
        for word in panel.as_chunks::<8>().0.iter().rev() {
            let ones = u64::from_be_bytes(*word).trailing_ones();
            length += ones;
            if ones < 64 {
                return length;
            }
        }
    }
    length + run
}
