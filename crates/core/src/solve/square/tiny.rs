//! The largest square of a grid so small that a row fits a register or two.
//!
//! Each round keeps the cells whose right, lower and lower-right neighbours are set too. After
//! k rounds, those are the top-left cells of the squares of side k + 1.

use std::ops::{BitAnd, BitOr, Shl};

use fearless_simd::dispatch;

use super::Square;
use crate::grid::Grid;
use crate::support::simd::Level;

const MOST: usize = 128;

pub(super) fn fits(grid: &Grid<'_>) -> bool {
    (1..=MOST).contains(&grid.rows()) && (1..=MOST).contains(&grid.cols())
}

pub(super) fn largest(grid: &Grid<'_>, level: Level) -> Option<Square> {
    let mut buffer = Vec::new();
    let slab = grid.slab(0..grid.rows(), 0..grid.row_bytes(), &mut buffer);
    let rows = (0..grid.rows()).map(|index| {
        let mut bytes = [0; 16];
        // The mask drops whatever comes along from the next row.
        match slab.data()[index * slab.stride()..].first_chunk() {
            Some(sixteen) => bytes = *sixteen,
            None => bytes[..grid.row_bytes()].copy_from_slice(slab.row(index)),
        }
        u128::from_be_bytes(bytes) & u128::MAX << (MOST - grid.cols())
    });
    if grid.cols() <= 64 {
        dispatch!(level, _ => erode(rows.map(|row| (row >> 64) as u64), u64::leading_zeros))
    } else {
        dispatch!(level, _ => erode(rows, u128::leading_zeros))
    }
}

#[inline(always)]
fn erode<T>(rows: impl ExactSizeIterator<Item = T>, first_set: fn(T) -> u32) -> Option<Square>
where
    T: Copy + Default + PartialEq + BitAnd<Output = T> + BitOr<Output = T> + Shl<u32, Output = T>,
{
    let mut count = rows.len();
    let mut side = 1;
    let [mut corners, mut next] = [&mut [T::default(); MOST], &mut [T::default(); MOST]];
    corners.iter_mut().zip(rows).for_each(|(slot, row)| *slot = row);
    loop {
        let mut any = T::default();
        for ((next, &upper), &lower) in
            next.iter_mut().zip(&corners[..count]).zip(&corners[1..count])
        {
            *next = upper & lower & (upper & lower) << 1;
            any = any | *next;
        }
        if any == T::default() {
            let top = corners[..count].iter().position(|&row| row != T::default())?;
            return Some(Square { side, top, left: first_set(corners[top]) as usize });
        }
        std::mem::swap(&mut corners, &mut next);
        count -= 1;
        side += 1;
    }
}
