//! What ImageJ, OME and tifffile say, in a page's description, of the axes of a stack.

use std::collections::VecDeque;

use serde_json::Value;

use super::directory::Tag;
use super::page::TiffPage;
use super::stack::DESCRIPTION;
use crate::grids::axes::{Stacking, VoxelPlace};
use crate::grids::xml::Element;
use crate::{Error, Result};

pub(super) const X_RESOLUTION: Tag = Tag(282, "XResolution");
pub(super) const Y_RESOLUTION: Tag = Tag(283, "YResolution");
/// OME's XML has an element for each plane.
const MAX_DESCRIPTION_BYTES: u64 = 64 << 20;

/// A set of pages with the same axes.
struct Pages {
    count: usize,
    stacking: Stacking,
}

impl Pages {
    fn new(leading: &[(usize, bool)], place: Option<VoxelPlace>) -> Self {
        let count = leading.iter().fold(1, |pages: usize, axis| pages.saturating_mul(axis.0));
        Self { count, stacking: Stacking::of_axes(leading, place) }
    }
}

/// The sets of pages that descriptions have announced, and that are still to come.
#[derive(Default)]
pub(super) struct Series(VecDeque<Pages>);

impl Series {
    /// Reads a page's description, unless an earlier one has spoken for the page.
    pub(super) fn start_at(&mut self, page: &TiffPage) -> Result<()> {
        if self.0.is_empty() {
            self.0 = series(page)?.into();
        }
        Ok(())
    }

    /// What is said of the next `count` pages.
    pub(super) fn take(&mut self, count: usize) -> Option<Stacking> {
        let next = self.0.front_mut()?;
        let stacking = next.stacking.clone();
        next.count = next.count.saturating_sub(count);
        self.0.pop_front_if(|pages| pages.count == 0);
        Some(stacking)
    }
}

/// The sets that start at this page, in the order of the file.
fn series(page: &TiffPage) -> Result<Vec<Pages>> {
    let description = page.directory.text(DESCRIPTION, MAX_DESCRIPTION_BYTES)?.unwrap_or_default();
    if description.starts_with("ImageJ=") {
        Ok(Vec::from_iter(of_imagej(page, &description)?))
    } else if description.trim_end().ends_with("OME>") {
        of_ome(page, &Element::parse(&description)?).map_err(|error| error.at("OME-XML"))
    } else {
        Ok(Vec::from_iter(
            serde_json::from_str(&description).ok().and_then(|json| of_tifffile(page, &json)),
        ))
    }
}

/// Channels change fastest, then slices, then frames. The resolution is in cells to the unit.
fn of_imagej(page: &TiffPage, description: &str) -> Result<Option<Pages>> {
    let value = |key: &str| {
        description.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim()))
    };
    let count =
        |key| value(key).and_then(|count| count.parse::<usize>().ok()).filter(|&count| count > 1);
    let side = |tag| page.directory.rational(tag).map(|cells| cells.map_or(1.0, f64::recip));
    let spacing = value("spacing").and_then(|spacing| spacing.parse().ok()).unwrap_or(1.0);
    let unit = value("unit").unwrap_or_default();
    let units = [value("zunit").unwrap_or(unit), value("yunit").unwrap_or(unit), unit];
    let sides = [spacing, side(Y_RESOLUTION)?, side(X_RESOLUTION)?];
    let origin = [0, 1, 2].map(|axis| {
        let cells =
            value(["zorigin", "yorigin", "xorigin"][axis]).and_then(|cells| cells.parse().ok());
        0.0 - sides[axis] * cells.unwrap_or(0.0)
    });
    let place = VoxelPlace::upright_in(origin, sides, units);
    let channels = count("channels").filter(|_| page.pixel.bands == 1);
    let slices =
        count("slices").or(count("images").filter(|_| channels.or(count("frames")).is_none()));
    let axes = [(count("frames"), false), (slices, true), (channels, false)];
    let leading: Vec<_> =
        axes.into_iter().filter_map(|(len, is_depth)| Some((len?, is_depth))).collect();
    Ok((!leading.is_empty()).then(|| Pages::new(&leading, place)))
}

fn of_ome(page: &TiffPage, root: &Element) -> Result<Vec<Pages>> {
    let (mut all, mut first_page) = (Vec::new(), 0usize);
    for pixels in root.all("Image").filter_map(|image| image.child("Pixels")) {
        let count = |element: &Element, key: &str| {
            element.attribute(key).and_then(|count| count.parse::<usize>().ok())
        };
        let order = pixels.attribute("DimensionOrder").and_then(|order| order.strip_prefix("XY"));
        let order: Vec<char> = order.unwrap_or("ZCT").chars().rev().collect();
        let len = |axis: char| {
            let bands = if axis == 'C' { page.pixel.bands } else { 1 };
            (count(pixels, &format!("Size{axis}")).unwrap_or(1) / bands).max(1)
        };
        for plane in pixels.all("TiffData") {
            let index = |index: usize, &axis: &char| {
                index
                    .saturating_mul(len(axis))
                    .saturating_add(count(plane, &format!("First{axis}")).unwrap_or(0))
            };
            if count(plane, "IFD").unwrap_or(0)
                != order.iter().fold(0, index).saturating_add(first_page)
            {
                return Err(Error::unsupported(
                    "planes that lie in other files, or out of order, are not supported",
                ));
            }
        }
        let side = |axis| {
            pixels.attribute(&format!("PhysicalSize{axis}")).and_then(|side| side.parse().ok())
        };
        let unit = |axis| pixels.attribute(&format!("PhysicalSize{axis}Unit")).unwrap_or("um");
        let axes = ['Z', 'Y', 'X'];
        let sides = axes.map(side);
        let place =
            VoxelPlace::upright_in([0.0; 3], sides.map(|side| side.unwrap_or(1.0)), axes.map(unit));
        let leading: Vec<_> =
            order.iter().map(|&axis| (len(axis), axis == 'Z' && len(axis) > 1)).collect();
        let series = Pages::new(&leading, place.filter(|_| !sides.contains(&None)));
        first_page = first_page.saturating_add(series.count);
        all.push(series);
    }
    Ok(all)
}

/// The shape is the whole array's, and its last axes are those of a page.
fn of_tifffile(page: &TiffPage, json: &Value) -> Option<Pages> {
    let shape: Vec<_> = json["shape"]
        .as_array()?
        .iter()
        .map(|side| Some(side.as_u64()? as usize))
        .collect::<Option<_>>()?;
    let TiffPage { rows, cols, ref pixel, .. } = *page;
    let endings = [&[rows, cols, pixel.bands][..], &[rows, cols]];
    let leading = endings[..if pixel.bands == 1 { 2 } else { 1 }]
        .iter()
        .find_map(|ending| shape.strip_suffix(*ending))?;
    let names = json["axes"].as_str().unwrap_or_default().as_bytes();
    let is_depth = |axis: usize| {
        if names.contains(&b'Z') {
            names.get(axis) == Some(&b'Z')
        } else {
            !matches!(names.get(axis), Some(b'T' | b'C'))
        }
    };
    let leading: Vec<_> =
        leading.iter().enumerate().map(|(axis, &len)| (len.max(1), is_depth(axis))).collect();
    // Pages that were written one by one each have a shape of their own, and say nothing.
    (!leading.is_empty()).then(|| Pages::new(&leading, None))
}
