//! A grid with only some of its regions left.

use super::allowance::Allowance;
use super::cells::{Cells, Fragments};
use super::extent::{Each, Extent};
use super::flood;
use super::numbering::Numbering;
use super::stripe::{Keep, Reading, Stripe};
use crate::Result;
use crate::grid::{Area, Bands, Grid};

/// Where a region leaves the stripes read so far, this many times as many are read beyond them.
const GROWTH: usize = 3;

/// The same grid with only the region that holds this cell set, and with its labels. Nothing is
/// set if the cell is clear or outside the grid. Only the rows near the region are read.
///
/// Fails if that takes too much memory.
pub fn try_at<'a>(grid: &Grid<'a>, row: usize, col: usize) -> Result<Grid<'a>> {
    let keeps = boxes_holding(row, col);
    Ok(region_at(&Reading::new(grid, Each::Region, Keep::Cells, &keeps), row, col)?.in_place(grid))
}

/// [`try_at`] with no limit on memory but the system's, at which it panics.
pub fn at<'a>(grid: &Grid<'a>, row: usize, col: usize) -> Grid<'a> {
    let keeps = boxes_holding(row, col);
    let mut reading = Reading::new(grid, Each::Region, Keep::Cells, &keeps);
    reading.allowance = Allowance::new(u64::MAX);
    region_at(&reading, row, col).unwrap_or_else(|error| panic!("{error}")).in_place(grid)
}

/// The same grid with only the regions that `keeps` accepts, and with their labels. `keeps` is
/// given the cells and box of each, from any thread, and perhaps more than once.
///
/// Fails if that takes too much memory.
pub fn select<'a>(grid: &Grid<'a>, keeps: &(dyn Fn(&Extent) -> bool + Sync)) -> Result<Grid<'a>> {
    let reading = Reading::new(grid, Each::Region, Keep::Cells, keeps);
    let stripes = reading.stripes(0..reading.stripe_count())?;
    let numbering = Numbering::of(&stripes, &reading)?;
    Ok(gather(&reading, &stripes, &numbering, 0..numbering.len())?.in_place(grid))
}

pub(super) fn boxes_holding(row: usize, col: usize) -> impl Fn(&Extent) -> bool + Sync {
    move |extent| {
        row.wrapping_sub(extent.top) < extent.height && col.wrapping_sub(extent.left) < extent.width
    }
}

fn region_at(reading: &Reading<'_>, row: usize, col: usize) -> Result<Cells> {
    let grid = reading.grid;
    if row >= grid.rows() || col >= grid.cols() || !grid.get(row, col) {
        return Ok(Cells::Runs(Bands::default()));
    }
    if !flood::suits(grid, row) {
        return by_stripes(reading, row, col);
    }
    let area = Area { rows: 0..grid.rows(), cols: 0..8 * flood::row_bytes(grid) };
    reading.allowance.admit(area.cells() / 8)?;
    Ok(Cells::Bits { area, bits: flood::region(grid, row, col) })
}

/// Reads stripes outwards from that of a cell, until its region ends within them.
pub(super) fn by_stripes(reading: &Reading<'_>, row: usize, col: usize) -> Result<Cells> {
    let (grid, height) = (reading.grid, reading.stripe_rows);
    let mut read = row / height..row / height + 1;
    let mut stripes = reading.stripes(read.clone())?;
    loop {
        let numbering = Numbering::of(&stripes, reading)?;
        let holder = part_at(&stripes, row / height - read.start, &numbering, row, col);
        let Some(part) = holder.filter(|_| !grid.stopped()) else {
            return Ok(Cells::Runs(Bands::default()));
        };
        let rows = numbering.extent(&stripes, part).bounds().rows;
        let further = |reaches_edge: bool| if reaches_edge { GROWTH * read.len() } else { 0 };
        let first = read.start.saturating_sub(further(rows.start == read.start * height));
        let end = reading.stripe_count().min(read.end + further(rows.end == read.end * height));
        if (first..end) == read {
            return gather(reading, &stripes, &numbering, part..part + 1);
        }
        stripes.splice(..0, reading.stripes(first..read.start)?);
        stripes.extend(reading.stripes(read.end..end)?);
        read = first..end;
    }
}

/// The part that has a cell of the stripe with this index.
fn part_at(
    stripes: &[Stripe],
    index: usize,
    numbering: &Numbering,
    row: usize,
    col: usize,
) -> Option<usize> {
    let stripe = stripes.get(index)?;
    let has_cell = |fragment: u32| {
        let mut found = false;
        stripe.fragments[fragment as usize].for_each_run(&stripe.bytes, |band, [start, end]| {
            let [top, bottom] = stripe.band_rows[band];
            found |= (top..bottom).contains(&(row as u32)) && (start..end).contains(&(col as u32));
        });
        found
    };
    (0..numbering.len()).find(|&part| {
        numbering.fragments(part).iter().any(|id| id.stripe as usize == index && has_cell(id.index))
    })
}

/// The cells of some parts together.
fn gather(
    reading: &Reading<'_>,
    stripes: &[Stripe],
    numbering: &Numbering,
    parts: std::ops::Range<usize>,
) -> Result<Cells> {
    let extents = parts.clone().map(|part| numbering.extent(stripes, part));
    let Some(extent) = extents.reduce(|mut all, next| {
        all.add(&next);
        all
    }) else {
        return Ok(Cells::Runs(Bands::default()));
    };
    let mut ids: Vec<_> = parts.flat_map(|part| numbering.fragments(part)).copied().collect();
    ids.sort_by_key(|id| id.stripe);
    let fragments = Fragments { stripes, ids: &ids, extent };
    reading.allowance.admit(fragments.gathered_bytes())?;
    Ok(fragments.cells(reading.grid))
}
