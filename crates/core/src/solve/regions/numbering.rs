//! Stripes read in parallel, and their fragments joined into the parts of the grid.

use std::sync::{Arc, OnceLock};

use super::cells::RowRun;
use super::forest::Forest;
use super::stripe::{Buffers, Keep, Stripe, Tally, number_labels, touching};
use super::{Each, Extents, Parts, Store};
use crate::grid::Grid;
use crate::support::parallel::in_order;
use crate::{Error, Result};

pub(super) struct Numbering {
    pub(super) extents: Extents,
    stripes: Vec<Stripe>,
    /// The part of each fragment, stripe after stripe.
    owners: Vec<usize>,
}

impl Numbering {
    pub(super) fn of(grid: &Grid<'_>, each: Each, keep: Keep, stripe_rows: usize) -> Result<Self> {
        let mut stripes = read_stripes(grid, each, keep, stripe_rows)?;
        let fragment_labels = || stripes.iter().flat_map(|stripe| &stripe.labels).copied();
        let (mut owners, count) = match each {
            Each::Label => number_labels(fragment_labels()),
            Each::Region | Each::LabelRegion => join_seams(&stripes),
        };
        let labels = match each {
            Each::Region => Vec::new(),
            Each::Label | Each::LabelRegion => sort_by_label(&mut owners, count, fragment_labels()),
        };
        let mut tallies = Vec::with_capacity(count);
        let fragments = stripes.iter_mut().flat_map(|stripe| std::mem::take(&mut stripe.tallies));
        // Growing as the fragments are freed keeps the two from taking memory at once.
        for (fragment, &part) in fragments.zip(&owners) {
            if part >= tallies.len() {
                tallies.resize(count.min(part + 1024), Tally::EMPTY);
            }
            tallies[part].add(fragment);
        }
        Ok(Self { extents: Extents { each, tallies, labels }, stripes, owners })
    }

    /// Every kept run in row-major order, with its part.
    fn runs(&self) -> impl Iterator<Item = (RowRun, usize)> {
        let mut rest = &self.owners[..];
        self.stripes.iter().flat_map(move |stripe| {
            let owners = rest.split_off(..stripe.fragments).expect("each fragment has a part");
            stripe.runs.iter().map(|&(run, fragment)| (run, owners[fragment as usize]))
        })
    }

    /// Groups the runs by part, with a counting sort.
    pub(super) fn into_parts<'a>(self, grid: &Grid<'a>) -> Parts<'a> {
        // Entry `part + 1` is first a count, then where the part's next run goes, then its end.
        let mut starts = vec![0; self.extents.len() + 1];
        self.runs().for_each(|(_, part)| starts[part + 1] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += std::mem::replace(start, total);
        }
        let mut runs: Vec<RowRun> = bytemuck::zeroed_vec(total);
        self.runs().for_each(|(run, part)| {
            runs[starts[part + 1]] = run;
            starts[part + 1] += 1;
        });
        Parts(Arc::new(Store { whole: grid.clone(), extents: self.extents, runs, starts }))
    }

    /// The runs of the part that holds a cell.
    pub(super) fn runs_joined_to(&self, row: usize, col: usize) -> Vec<RowRun> {
        let holds = |run: &RowRun| run.row as usize == row && run.cols().contains(&col);
        let wanted = self.runs().find(|(run, _)| holds(run)).map(|(_, part)| part);
        self.runs().filter(|&(_, part)| Some(part) == wanted).map(|(run, _)| run).collect()
    }
}

/// All the stripes, or the first few if the grid stops.
fn read_stripes(grid: &Grid<'_>, each: Each, keep: Keep, height: usize) -> Result<Vec<Stripe>> {
    let count = if grid.cols() == 0 { 0 } else { grid.rows().div_ceil(height) };
    let slots: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    in_order(count, Buffers::default, |buffers, index| {
        let rows = index * height..grid.rows().min((index + 1) * height);
        !grid.stopped()
            && slots[index].get_or_init(|| Stripe::read(grid, rows, each, keep, buffers)).is_some()
    });
    let stripes: Option<_> = slots.into_iter().map_while(OnceLock::into_inner).collect();
    stripes.ok_or_else(|| {
        let unlabelled = Error::usage("this grid has no labels: only set and clear cells are kept");
        grid.source().check_labels(0..grid.rows()).err().unwrap_or(unlabelled)
    })
}

/// The region of each fragment, and the number of regions.
fn join_seams(stripes: &[Stripe]) -> (Vec<usize>, usize) {
    let mut forest = Forest::new(stripes.iter().map(|stripe| stripe.fragments).sum());
    let mut pairs = Vec::new();
    let mut first_above = 0;
    for [above, below] in stripes.array_windows() {
        let first_below = first_above + above.fragments;
        let last_row = above.row(above.rows.end - 1);
        let first_row = below.row(below.rows.start);
        let cols = |(run, _): &(RowRun, u32)| [run.start, run.end];
        for &[upper, lower] in touching(last_row, first_row, cols, &mut pairs) {
            let upper = last_row[upper as usize].1 as usize;
            let lower = first_row[lower as usize].1 as usize;
            if above.labels.get(upper) == below.labels.get(lower) {
                forest.join(first_above + upper, first_below + lower);
            }
        }
        first_above = first_below;
    }
    forest.into_numbers()
}

/// Renumbers the `count` parts by label, keeping their order within each, and returns their labels.
fn sort_by_label(
    owners: &mut [usize],
    count: usize,
    fragment_labels: impl Iterator<Item = i64>,
) -> Vec<i64> {
    let mut sorted = vec![(0, 0); count];
    for (&part, label) in owners.iter().zip(fragment_labels) {
        sorted[part] = (label, part);
    }
    // A stable sort is quick on few distinct keys.
    sorted.sort_by_key(|&(label, _)| label);
    let mut renumbered = vec![0; count];
    for (new, &(_, old)) in sorted.iter().enumerate() {
        renumbered[old] = new;
    }
    owners.iter_mut().for_each(|part| *part = renumbered[*part]);
    sorted.iter().map(|&(label, _)| label).collect()
}
