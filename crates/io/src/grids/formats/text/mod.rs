//! Text grids: rows of numbers or digits, or nested lists.

mod fields;
mod lists;
mod opening;
mod recent;
mod rows;

use crate::bytes::{HEAD_BYTES, Input};
use crate::format::About;
use crate::grids::{GridFormat, GridItems, GridOptions, PendingGrid};
use crate::{Error, Result};

pub(super) static FORMAT: GridFormat = GridFormat {
    about: About { shared_extensions: &["txt", "csv", "tsv", "json"], ..About::new("text", &[]) },
    recognises,
    read,
    vet,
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
pub(super) fn is_binary_data(head: &[u8]) -> bool {
    head.iter().take(512).fold(false, |found, &byte| found | (byte < b'\t'))
}

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let head = input.head();
    if is_binary_data(&head) {
        return Err(FORMAT.mismatch());
    }
    if let Some(start) = lists::find(&head) {
        return lists::read(input, start, options);
    }
    let keeps_labels = options.keeps_labels;
    let (input, rule) = (input.clone(), options.cells.clone());
    Ok(PendingGrid::new(input.len() as u64, move || rows::read(&input, &rule, keeps_labels))
        .alone())
}

fn vet(start: &Input) -> Result<()> {
    let head = start.head();
    if lists::find(&head).is_some() || recognises(&head) {
        return Ok(());
    }
    Err(Error::malformed("not a known grid format").at_line(1))
}
