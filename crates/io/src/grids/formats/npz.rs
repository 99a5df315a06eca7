//! NumPy archives: a zip file of arrays, numbered in archive order.

use std::io::{self, BufReader};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::npy::{Array, Header};
use crate::bytes::{Input, Reader};
use crate::format::About;
use crate::grids::{GridFormat, GridItems, GridOptions, PendingGrid};
use crate::{Error, Result};

pub(super) static FORMAT: GridFormat = GridFormat {
    about: About { compressed: true, ..About::new("npz", &["npz"]) },
    recognises,
    read,
    vet: |_| Ok(()),
};

/// A zip file whose first member is named like an array.
fn recognises(head: &[u8]) -> bool {
    let name = || {
        let len = u16::from_le_bytes(*head.get(26..)?.first_chunk()?);
        head.get(30..30 + usize::from(len))
    };
    head.starts_with(b"PK\x03\x04") && name().is_some_and(|name| name.ends_with(b".npy"))
}

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let archive = ZipArchive::new(input.reader())
        .map_err(|error| explain(error).at("zip index of the npz"))?;
    let (input, options) = (input.clone(), options.clone());
    Ok(Box::new((0..archive.len()).flat_map(move |index| {
        let name = archive.name_for_index(index).and_then(|name| name.ok()).unwrap_or_default();
        let name = name.trim_end_matches(".npy").to_owned();
        let items = member(&input, archive.clone(), index, &name, &options);
        let items = items.unwrap_or_else(|error| PendingGrid::failed(error).alone());
        items.map(move |PendingGrid { cells, load }| {
            let name = name.clone();
            PendingGrid::new(cells, move || load().map_err(|e| e.at(format_args!("array {name}"))))
        })
    })))
}

fn member(
    input: &Input,
    mut archive: ZipArchive<Reader>,
    index: usize,
    name: &str,
    options: &GridOptions,
) -> Result<GridItems> {
    let mut file = archive.by_index(index).map_err(explain)?;
    let stack = options.stack;
    let header = Header::read(&mut file, stack)?;
    header.check_fits(file.size())?;
    let in_place = file.data_start().filter(|_| file.compression() == CompressionMethod::Stored);
    drop(file);
    let array = Array::new(header, options, format!("npz ({name})").into())?;
    let input = input.clone();
    if let Some(start) = in_place {
        header.check_fits((input.len() as u64).saturating_sub(start))?;
        return array.items(move |array| array.stored_at(&input, start as usize));
    }
    array.items(move |array| {
        let mut file = BufReader::new(archive.by_index(index).map_err(explain)?);
        if header.fortran {
            let spooled = input.with_stream(file)?;
            header.check_fits(spooled.len() as u64)?;
            return array.stored_at(&spooled, 0);
        }
        Header::read(&mut file, stack)?;
        let grids = array.streamed(&input, &mut file)?;
        // Reading to the end checks the checksum.
        io::copy(&mut file, &mut io::sink())?;
        Ok(grids)
    })
}

fn explain(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => Error::malformed(error),
        other => Error::unsupported(other),
    }
}
