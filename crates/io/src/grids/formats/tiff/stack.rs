//! Stacks with one directory. ImageJ, tifffile and MetaMorph can write the tags of the first slice
//! alone, and let the other slices follow its pixels uncompressed.

use std::ops::Range;

use serde_json::Value;

use super::codec::Compression;
use super::directory::Tag;
use super::page::TiffPage;
use crate::Result;

pub(super) const DESCRIPTION: Tag = Tag(270, "ImageDescription");
/// MetaMorph's tag that has one entry for each slice.
const UIC2: Tag = Tag(33629, "UIC2");

/// Bytes of a description that are looked at.
const DESCRIPTION_BYTES: u64 = 64 << 10;

/// The slices that one directory stands for.
pub(super) struct Slices {
    pub(super) count: u64,
    /// From the pixels of one slice to those of the next.
    pub(super) step: u64,
    pub(super) warning: Option<String>,
    /// Whether the planes of its one colour image may be slices.
    pub(super) may_be_stack: bool,
}

/// `is_alone` tells that the file has no other page.
pub(super) fn slices(page: &TiffPage, is_alone: bool) -> Result<Slices> {
    let description = page.directory.text(DESCRIPTION, DESCRIPTION_BYTES)?.unwrap_or_default();
    let parsed = description.starts_with('{').then(|| serde_json::from_str(&description).ok());
    let json: Value = parsed.flatten().unwrap_or_default();
    let shape = json["shape"].as_array().into_iter().flatten();
    let shape: Vec<u64> = shape.filter_map(Value::as_u64).collect();
    let declared = if json["truncated"] == true {
        let samples = shape.iter().fold(1u64, |product, &side| product.saturating_mul(side));
        samples / (page.rows * page.cols * page.pixel.bands) as u64
    } else if !is_alone {
        1
    } else if description.starts_with("ImageJ=") {
        let images = description.lines().find_map(|line| line.strip_prefix("images="));
        images.and_then(|count| count.trim().parse().ok()).unwrap_or(1)
    } else {
        page.directory.count(UIC2)
    };
    if declared <= 1 {
        let may_be_stack = !json["axes"].is_string() && has_planes_first(page, &shape);
        return Ok(Slices { count: 1, step: 0, warning: None, may_be_stack });
    }
    Ok(match first_slice(page)? {
        // Slices past the end of the file fail, but the first that does so is enough.
        Some(pixels) => {
            let step = pixels.len() as u64;
            let room = (page.directory.file.input.len() - pixels.start) as u64 / step;
            Slices { count: declared.min(room + 1), step, warning: None, may_be_stack: false }
        }
        None => {
            let warning = format!(
                "the tags tell of a stack of {declared} slices, but the file holds only the first"
            );
            Slices { count: 1, step: 0, warning: Some(warning), may_be_stack: false }
        }
    })
}

/// The bytes of the first slice, if another can follow it. A program that saves one slice of a
/// stack often keeps its description.
fn first_slice(page: &TiffPage) -> Result<Option<Range<usize>>> {
    if page.compression != Compression::None {
        return Ok(None);
    }
    let Some(mut pixels) = page.chunk(0, 0)? else { return Ok(None) };
    for index in 1..page.chunk_count {
        match page.chunk(index, 0)? {
            Some(next) if next.start == pixels.end => pixels.end = next.end,
            _ => return Ok(None),
        }
    }
    let rows =
        if page.tiled { page.chunk_rows * page.chunk_count } else { page.rows * page.planes };
    let step = rows * page.chunk_row_bytes;
    let second = pixels.start + step..pixels.start + 2 * step;
    let is_there = second.end <= page.directory.file.input.len()
        && !second.contains(&(page.directory.offset as usize));
    Ok(is_there.then_some(pixels.start..second.start))
}

/// Unless told otherwise, tifffile saves a stack of three or four slices as the planes of one
/// colour image.
fn has_planes_first(page: &TiffPage, shape: &[u64]) -> bool {
    let TiffPage { rows, cols, planes, .. } = *page;
    planes > 1 && page.is_rgb && shape.ends_with(&[planes, rows, cols].map(|n| n as u64))
}
