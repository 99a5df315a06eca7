//! NIfTI 1 and 2: one file, or a `.hdr` with its cells in an `.img`. The cells are solved in place.

mod header;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_core::grid::samples::{Pixel, Scaling};

use crate::bytes::Input;
use crate::format::{About, SideFiles};
use crate::grids::axes::{Stacking, checked_shape};
use crate::grids::codec::Codec;
use crate::grids::decoders::Strided;
use crate::grids::image::{Image, Images, PatchForm};
use crate::grids::layout::FileLayout;
use crate::{Error, Result};
use header::Header;

pub(in crate::grids) const CODEC: Codec = Codec {
    vet: |start| checked_shape(&header_of(start)?.shape()?).map(drop),
    ..Codec::new(
        About {
            shared_extensions: &["hdr"],
            side_files: SideFiles::Beside(cell_files),
            ..About::new("nifti", &["nii"])
        },
        |head| Header::new(head).is_some(),
        open,
    )
};

fn cell_files(header: &Path) -> Vec<PathBuf> {
    let is_header = header.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("hdr"));
    let endings = ["img", "img.gz", "IMG"].into_iter().filter(|_| is_header);
    endings.map(|ending| header.with_extension(ending)).collect()
}

fn header_of(input: &Input) -> Result<Header> {
    Header::new(&input.head()).ok_or_else(|| CODEC.mismatch())
}

fn open(input: &Input, _: &FileLayout) -> Result<Images> {
    let header = header_of(input)?;
    let file = if header.is_detached() {
        // Bare cells may open with any bytes, so only a name can say that they are compressed.
        let open = |path: &PathBuf| match path.extension() == Some("gz".as_ref()) {
            true => input.open_side(path),
            false => input.open_side_as_stored(path),
        };
        let missing = || Error::malformed("there is no .img file with the header's cells");
        cell_files(input.name()).iter().find_map(open).ok_or_else(missing)??
    } else {
        input.clone()
    };
    let (shape, (sample, bands)) = (checked_shape(&header.shape()?)?, header.cell()?);
    let scaling = header.scaling()?.map(|(scale, offset)| Scaling { scale, offset });
    let scalings =
        scaling.filter(|&scaling| bands == 1 && scaling != Scaling::NONE).into_iter().collect();
    let pixel = Pixel { scalings, ..Pixel::new(sample, bands) };
    let stacking = Stacking::of_shape(&shape, header.place());
    let format = format!("nifti-{}", header.version());
    let image = Strided::dense_image(&file, header.offset(), &shape, pixel, format)?;
    let opening = Arc::new(move |patch| header.of_window(patch));
    let patch = Some(PatchForm { extension: "nii", opening });
    Ok(Image { stacking: Some(stacking), patch, ..image }.alone())
}
