//! Netpbm: PBM, PGM, PPM, PAM and PFM, any number of images to a file.

mod header;

use std::io::BufRead;

use super::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid};
use crate::grid::Packed;
use crate::input::Input;
use crate::{Error, Result};
use header::{Header, skip_blanks};

pub(super) static FORMAT: GridFormat = GridFormat {
    name: "netpbm",
    extensions: &["pbm", "pgm", "ppm", "pnm", "pam", "pfm"],
    recognises: |head| head.starts_with(b"P4"),
    read,
    vet: |start| Header::read(&mut start.reader()).map(drop),
};

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let (input, rule, mut reader) = (input.clone(), options.cells.clone(), input.reader());
    let mut next = move || {
        if skip_blanks(&mut reader)?.is_none() {
            return Ok(None);
        }
        let header = Header::read(&mut reader)?;
        if header.kind != b'4' || header.body + header.body_bytes() > input.len() {
            return Err(Error::malformed("the image is cut short"));
        }
        reader.consume(header.body_bytes());
        let grid = Packed::grid(input.storage(), header.body, header.rows, header.cols);
        let item = GridItem::new(grid, "pbm (P4)", "bit", rule.describe(1));
        Ok(Some(PendingGrid::new((header.rows * header.cols) as u64, || Ok(item))))
    };
    let mut failed = false;
    Ok(Box::new(std::iter::from_fn(move || {
        let found = if failed { return None } else { next() };
        failed = found.is_err();
        found.unwrap_or_else(|error| Some(PendingGrid::failed(error)))
    })))
}
