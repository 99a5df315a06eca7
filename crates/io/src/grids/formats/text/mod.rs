//! Text grids: rows of numbers or digits, or nested lists.

mod fields;
mod lists;
mod opening;
mod parsed;
mod recent;
mod rows;

use std::sync::Arc;

use gridmill_core::grid::samples::Pixel;
use gridmill_core::grid::{CellRule, CellTest, Packed};
use gridmill_geo::Georef;

use crate::bytes::{HEAD_BYTES, Input};
use crate::format::About;
use crate::grids::codec::Codec;
use crate::grids::decoders::Strided;
use crate::grids::encoder::{Sink, Spelling, Writer};
use crate::grids::image::{Image, Images, SampleOrigin};
use crate::grids::item::{GridItem, GridItems, PendingGrid};
use crate::grids::layout::FileLayout;
use crate::grids::raster::Raster;
use crate::grids::text_values::{NUMBER, TextValues, label_store};
use crate::{Error, Result};
use parsed::Parsed;

pub(in crate::grids) const CODEC: Codec = Codec {
    parse: Some(parse),
    vet,
    write: Some(Writer {
        extension_for: |image| (separator_of(image) == b',').then_some("csv"),
        ..Writer::of_one("txt", || Box::new(write))
    }),
    ..Codec::new(
        About { shared_extensions: &["txt", "csv", "tsv", "json"], ..About::new("text", &[]) },
        recognises,
        open,
    )
};

fn recognises(head: &[u8]) -> bool {
    if let Some(start) = lists::find(head) {
        return lists::looks_like_grid(head, start);
    }
    // The head of a long file may end in the middle of a number.
    let last_digit = head.iter().rposition(u8::is_ascii_digit).filter(|_| head.len() == HEAD_BYTES);
    opening::looks_like_rows(&head[..last_digit.map_or(head.len(), |at| at + 1)])
}

/// Whether the file opens with control characters that no text has.
pub(in crate::grids) fn is_binary_data(head: &[u8]) -> bool {
    head.iter().take(512).fold(false, |found, &byte| found | (byte < b'\t'))
}

/// Where the lists start, if the file has those and not rows.
fn start_of_lists(input: &Input) -> Result<Option<usize>> {
    let head = input.head();
    if is_binary_data(&head) { Err(CODEC.mismatch()) } else { Ok(lists::find(&head)) }
}

fn parse(input: &Input, rule: &CellRule, keeps_labels: bool) -> Result<GridItems> {
    let (values, words) = (keeps_labels.then_some(TextValues::Labels), rule.describe(1));
    let item = move |Parsed { format, storage, offset, shape: [rows, cols] }| {
        let grid = match keeps_labels {
            true => label_store()?.view(storage, offset, [rows, cols]),
            false => Packed::grid(storage, offset, rows, cols),
        };
        Ok(GridItem::new(grid, format, "number", words.clone()))
    };
    if let Some(start) = start_of_lists(input)? {
        let items = lists::read(input, start, rule, values)?.map(move |list| list.and_then(&item));
        return Ok(Box::new(
            items.map(|item| item.map_or_else(PendingGrid::failed, PendingGrid::ready)),
        ));
    }
    let (cells, input, rule) = (input.len() as u64, input.clone(), rule.clone());
    Ok(PendingGrid::new(cells, move || item(rows::read(&input, &rule, values)?)).alone())
}

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    let (rule, values) = (&CellTest::Valid.into(), Some(TextValues::Numbers));
    let grids = match start_of_lists(input)? {
        Some(start) => lists::read(input, start, rule, values)?,
        None => Box::new(std::iter::once(rows::read(input, rule, values))),
    };
    let input = input.clone();
    Ok(Box::new(grids.map(move |grid| {
        let (Parsed { format, storage, offset, shape }, pixel) = (grid?, Pixel::new(NUMBER, 1));
        let decoder = Arc::new(Strided::dense(storage, offset, shape, &pixel));
        Ok(Image {
            origin: SampleOrigin::Text,
            ..Image::new(&input, format, shape, pixel, decoder)
        })
    })))
}

fn separator_of(image: &Image) -> u8 {
    if image.format == "text (commas)" { b',' } else { b' ' }
}

fn write(raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
    // Without a size line, the first cell of this one shape could be taken for one.
    sink.out.write_all(if raster.shape() == (2, 1) { b"2 1\n" } else { b"" })?;
    let spelling = match raster.image() {
        None => Spelling::Digits,
        Some(image) if image.pixel.bands > 1 => return Err(raster.unfit_for("text")),
        Some(image) => Spelling::Numbers(image.pixel.sample, separator_of(image)),
    };
    sink.write_rows(raster, spelling)
}

fn vet(start: &Input) -> Result<()> {
    let head = start.head();
    if lists::find(&head).is_some() || recognises(&head) {
        return Ok(());
    }
    Err(Error::malformed("not a known grid format").at_line(1))
}
