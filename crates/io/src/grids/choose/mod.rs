//! What chooses cells after the test of their values: other items, filled holes, other grids, a
//! margin, a box and a point, in that order.

mod common;
pub(crate) mod common_files;
pub(crate) mod prepare;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use super::canvas::try_in_order;
use super::others::{Coverage, Frame, Other, ReadOther};
use super::places::{Bounds, Point};
use super::{GridItem, GridItems, GridOptions, PendingGrid};
use crate::bytes::Input;
use crate::support::escape::path_label;
use crate::{Error, Result};
use gridmill_core::grid::{Area, Grid};
use gridmill_core::solve::regions;

/// A file's items, with only the cells set that the options choose.
pub(crate) fn chosen(
    items: GridItems,
    input: &Input,
    options: &GridOptions,
    read_other: ReadOther,
) -> GridItems {
    if !options.common
        && !options.keeps_labels
        && options.chosen_box().is_none()
        && !options.reads_rows()
    {
        return items;
    }
    let items = if options.common && !options.common_files {
        common::of_items(items, input, options.bounds())
    } else {
        items
    };
    let choice = Arc::new(Choice { input: input.clone(), options: options.clone(), read_other });
    Box::new(items.enumerate().map(move |(index, grid)| {
        let choice = Arc::clone(&choice);
        PendingGrid::new(grid.cells, move || choice.apply((grid.load)()?, index == 0))
    }))
}

impl GridOptions {
    /// Whether choosing goes through the grid row by row.
    fn reads_rows(&self) -> bool {
        !self.within.is_empty()
            || !self.exclude.is_empty()
            || self.at.is_some()
            || self.fill_holes > 0
            || self.margin.is_some()
    }
}

struct Choice {
    input: Input,
    options: GridOptions,
    read_other: ReadOther,
}

impl Choice {
    fn apply(&self, mut item: GridItem, is_first: bool) -> Result<GridItem> {
        let Self { input, options, .. } = self;
        if options.keeps_labels {
            self.check_labels(&item)?;
        }
        // Where the box may come first, nothing after it reads the cells outside.
        let is_box_first = options.bounds().is_some();
        if is_box_first {
            self.keep_box(&mut item)?;
        }
        if options.reads_rows() {
            item = item.by_rows(input)?;
            if options.fill_holes > 0 {
                prepare::fill_holes(&mut item, options.fill_holes, options.keeps_labels, input)?;
            }
            self.meet_other_grids(&mut item, is_first)?;
            if let Some(margin) = options.margin {
                let by_label = options.keeps_labels || options.labels_features;
                prepare::keep_margin(&mut item, margin, by_label, input)?;
            }
        }
        if !is_box_first {
            self.keep_box(&mut item)?;
        }
        if let Some(point) = options.at {
            keep_region(&mut item, point, input)?;
        }
        Ok(item)
    }

    fn keep_box(&self, item: &mut GridItem) -> Result<()> {
        let Some(bounds) = self.options.chosen_box() else { return Ok(()) };
        item.grid = item.grid.map_layers(&|grid| bounds.clip(grid, item.georef.as_ref()))?;
        item.rule.to_mut().push_str(&format!(", in {bounds}"));
        if area_in(Some(bounds), item)?.is_none() {
            item.warnings.push(format!("{bounds} holds no whole cell of the grid"));
        }
        Ok(())
    }

    /// Solvers cannot say which value was no label, so an array is looked through before them.
    fn check_labels(&self, item: &GridItem) -> Result<()> {
        let Some(Area { rows, .. }) = area_in(self.options.bounds(), item)? else { return Ok(()) };
        let height = item.grid.slab_rows();
        try_in_order(&self.input, rows.len().div_ceil(height), |index, _| {
            let top = rows.start + index * height;
            item.grid.source().check_labels(top..rows.end.min(top + height))
        })
    }

    fn meet_other_grids(&self, item: &mut GridItem, is_first: bool) -> Result<()> {
        let GridOptions { within, exclude, labels_features, .. } = &self.options;
        let flags = [
            ("--within", "within", within, Coverage::Whole),
            ("--exclude", "outside", exclude, Coverage::Any),
        ];
        for (flag, word, paths, coverage) in flags {
            for path in paths {
                let label = path_label(path);
                let met = self.meet(item, path, coverage);
                let warnings = met.map_err(|error| error.at(format_args!("{flag} {label}")))?;
                item.rule.to_mut().push_str(&format!(", {word} {label}"));
                if is_first {
                    item.warnings
                        .extend(warnings.iter().map(|text| format!("{flag} {label}: {text}")));
                }
            }
        }
        if *labels_features && item.features == 0 {
            return Err(Error::usage("--each feature needs polygons, and --within has none"));
        }
        Ok(())
    }

    /// Keeps the cells that a file covers wholly, or else those that it does not cover at all.
    /// Returns the file's warnings.
    fn meet(&self, item: &mut GridItem, path: &Path, coverage: Coverage) -> Result<Vec<String>> {
        let is_within = coverage == Coverage::Whole;
        let combine = if is_within { Grid::within } else { Grid::exclude };
        let other = self.options.others.get(path, &self.input, self.read_other)?;
        let polygons = match &*other {
            Other::Polygons(polygons) => polygons,
            Other::Grid(other) => {
                item.grid = combine(&item.grid, &other.grid)?;
                return expect_same_place(item, other).map(|()| other.warnings.clone());
            }
        };
        let shape = [item.grid.rows(), item.grid.cols()];
        let overlay = polygons.over(Frame { shape, georef: item.georef.as_ref() })?;
        if !(is_within && self.options.labels_features) {
            item.grid = combine(&item.grid, &overlay.union(coverage))?;
        } else if item.features == 0 {
            let layers = overlay.layers().into_iter().map(|layer| layer.within(&item.grid));
            item.grid = item.grid.of_layers(layers.collect::<Result<_>>()?);
            item.features = overlay.count;
        } else {
            return Err(Error::usage(
                "--each feature takes one file of polygons, and this is another",
            ));
        }
        let is_missed = is_within && overlay.misses_the_grid();
        Ok(Vec::from_iter(
            is_missed.then(|| "no polygon lies on the grid, so no cell is set".into()),
        ))
    }
}

/// The part of the grid that a box leaves.
fn area_in(bounds: Option<Bounds>, item: &GridItem) -> Result<Option<Area>> {
    let whole = Area { rows: 0..item.grid.rows(), cols: 0..item.grid.cols() };
    let Some(bounds) = bounds else { return Ok(Some(whole)) };
    Ok(whole.overlap(&bounds.area(item.georef.as_ref())?))
}

/// A grid without map coordinates, such as a mask painted over a raster, goes with any other.
fn expect_same_place(item: &GridItem, other: &GridItem) -> Result<()> {
    let (Some(own), Some(theirs)) = (&item.georef, &other.georef) else { return Ok(()) };
    let difference = own.difference(theirs, item.grid.rows(), item.grid.cols());
    difference.map_or(Ok(()), |how| Err(Error::usage(format!("its map position differs: {how}"))))
}

fn keep_region(item: &mut GridItem, point: Point, input: &Input) -> Result<()> {
    let (row, col) = point.cell(item.georef.as_ref()).map_err(|error| error.at("--at"))?;
    let grid = input.stoppable(item.grid.clone());
    let [row, col] = [row, col].map(|index| usize::try_from(index).unwrap_or(usize::MAX));
    if row >= grid.rows() || col >= grid.cols() {
        item.warnings.push(format!("--at {point} lies outside the grid, so no cell is set"));
    } else if !grid.get(row, col) {
        item.warnings.push(format!("--at {point} is on a clear cell, so no cell is set"));
    }
    let region = regions::try_at(&grid, row, col)?;
    item.grid = if grid.has_layers() { grid.within(&region)? } else { region };
    item.rule.to_mut().push_str(&format!(", joined to {point}"));
    input.check()
}
