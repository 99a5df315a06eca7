//! NumPy archives: a zip file of arrays, numbered in archive order.

use std::io::{self, BufRead, BufReader};
use std::sync::{Arc, Mutex};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::npy::{self, Array, Header};
use crate::bytes::{Input, Reader};
use crate::grids::canvas::check_decoded;
use crate::grids::codec::{Codec, compressed};
use crate::grids::decoders::Strided;
use crate::grids::image::{CellRequest, Decoder, Image, Images, Pixels, Slices};
use crate::grids::layout::FileLayout;
use crate::grids::row_store::RowStore;
use crate::{Error, Result};

pub(in crate::grids) const CODEC: Codec = Codec {
    // Part of one array is written as a plain .npy.
    write: Some(npy::WRITER),
    ..Codec::new(compressed("npz", &["npz"]), recognises, open)
};

/// Bytes that are taken from a stream at a time.
const STREAM_BYTES: usize = 64 << 10;

/// A zip file whose first member is named like an array.
fn recognises(head: &[u8]) -> bool {
    let name = || {
        let len = u16::from_le_bytes(*head.get(26..)?.first_chunk()?);
        head.get(30..30 + usize::from(len))
    };
    head.starts_with(b"PK\x03\x04") && name().is_some_and(|name| name.ends_with(b".npy"))
}

fn open(input: &Input, layout: &FileLayout) -> Result<Images> {
    let archive = ZipArchive::new(input.reader())
        .map_err(|error| explain(error).at("zip index of the npz"))?;
    let name_of = |index| {
        let name = archive.name_for_index(index).and_then(|name| name.ok()).unwrap_or_default();
        name.trim_end_matches(".npy").to_owned()
    };
    let mut members: Vec<_> = (0..archive.len()).map(|index| (index, name_of(index))).collect();
    if let Some(wanted) = &layout.array {
        if members.iter().all(|(_, name)| name != wanted) {
            let names: Vec<_> = members.iter().take(20).map(|(_, name)| &name[..]).collect();
            let names = names.join(", ");
            return Err(Error::usage(format!("there is no array {wanted}; the file has {names}")));
        }
        members.retain(|(_, name)| name == wanted);
    }
    let (input, layout) = (input.clone(), layout.clone());
    Ok(Box::new(members.into_iter().map(move |(index, name)| {
        let context = format!("array {name}");
        match member(&input, archive.clone(), index, &name, &layout) {
            Ok(image) => Ok(Image { context: Some(context), ..image }),
            Err(error) => Err(error.at(context)),
        }
    })))
}

fn member(
    input: &Input,
    mut archive: ZipArchive<Reader>,
    index: usize,
    name: &str,
    layout: &FileLayout,
) -> Result<Image> {
    let mut file = archive.by_index(index).map_err(explain)?;
    let array = Array::new(Header::read(&mut file)?, layout)?;
    array.header.check_fits(file.size())?;
    let in_place = file.data_start().filter(|_| file.compression() == CompressionMethod::Stored);
    drop(file);
    let decoder: Arc<dyn Decoder> = match in_place {
        Some(start) => Arc::new(array.stored_at(input, start as usize)?),
        None => Arc::new(Deflated { archive: Mutex::new(archive), index, array: array.clone() }),
    };
    Ok(array.image(input, format!("npz ({name})").into(), decoder))
}

/// A compressed member.
struct Deflated {
    archive: Mutex<ZipArchive<Reader>>,
    index: usize,
    array: Array,
}

impl Deflated {
    fn with_stream<T>(&self, read: impl FnOnce(&mut dyn BufRead) -> Result<T>) -> Result<T> {
        let mut archive = self.archive.lock().expect("cloning does not panic").clone();
        read(&mut BufReader::new(archive.by_index(self.index).map_err(explain)?))
    }

    fn spooled(&self, image: &Image) -> Result<Strided> {
        self.array.stored_at(&self.with_stream(|stream| image.input.with_stream(stream))?, 0)
    }
}

impl Decoder for Deflated {
    /// An array in C order is packed as it is inflated.
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        if self.array.header.fortran {
            return self.spooled(image)?.cells(image, request);
        }
        let Image { slices, rows, cols, .. } = *image;
        check_decoded((slices * rows) as u64, cols as u64)?;
        let store = RowStore::new(Arc::clone(&request.classifier));
        let batch = (STREAM_BYTES / image.pixel_bytes()).next_multiple_of(8).min(cols);
        let mut pixels = vec![0; batch * image.pixel_bytes()];
        let canvas = store.collect(|put| {
            self.with_stream(|mut stream| {
                Header::read(&mut stream)?;
                for left in (0..slices * rows).flat_map(|_| (0..cols).step_by(batch)) {
                    let pixels = &mut pixels[..batch.min(cols - left) * image.pixel_bytes()];
                    stream.read_exact(pixels)?;
                    put(pixels)?;
                }
                // Reading to the end checks the checksum.
                Ok(io::copy(stream, &mut io::sink()).map(drop)?)
            })
        })?;
        store.finish(canvas, image)
    }

    fn pixels(&self, image: &Image) -> Result<Arc<dyn Pixels>> {
        Ok(Arc::new(self.spooled(image)?))
    }
}

fn explain(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => Error::malformed(error),
        other => Error::unsupported(other),
    }
}
