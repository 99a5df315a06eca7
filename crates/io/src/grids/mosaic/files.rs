//! `--mosaic`: the inputs as tiles, each where its map position puts it.

use std::path::PathBuf;
use std::sync::Arc;

use gridmill_core::grid::Area;
use gridmill_core::grid::samples::{Pixel, SampleKind};
use gridmill_core::support::limits::check_shape;
use gridmill_geo::Georef;
use rayon::prelude::*;

use super::tiles::{Holes, Mosaic, OpenImage, Tile, open_tile};
use crate::bytes::Input;
use crate::grids::image::{Image, SampleOrigin};
use crate::support::escape::path_label;
use crate::{Error, Result};

/// What is kept of a tile once its file is closed again.
struct Placed {
    /// Its first row and column, counted from the first tile's.
    corner: [i64; 2],
    shape: [usize; 2],
    pixel: Pixel,
    is_masked: bool,
    is_lossy: bool,
    warnings: Vec<String>,
}

fn place_of(image: &Image) -> Result<&Georef> {
    image
        .georef
        .as_ref()
        .ok_or_else(|| Error::usage("--mosaic needs its place on a map, and it has none"))
}

fn placed(image: &Image, first: &Image) -> Result<Placed> {
    let (lattice, own) = (place_of(first)?, place_of(image)?);
    let unlike = |what: String| {
        Error::usage(format!("it does not go with {}: {what}", path_label(first.input.name())))
    };
    let corner = lattice
        .corner_of(own, [image.rows, image.cols])
        .map_err(|how| unlike(format!("{how}; --mosaic resamples nothing")))?;
    if image.tones.palette() != first.tones.palette()
        || image.pixel.scalings != first.pixel.scalings
    {
        return Err(unlike("it has another palette, scale or offset".into()));
    }
    Ok(Placed {
        corner,
        shape: [image.rows, image.cols],
        pixel: image.pixel.clone(),
        is_masked: image.valid.is_some(),
        is_lossy: image.origin == SampleOrigin::Lossy,
        warnings: image
            .warnings
            .iter()
            .map(|text| format!("{}: {text}", path_label(image.input.name())))
            .collect(),
    })
}

/// What says in its values where a pixel has no data. NaN is not equal to itself, but its text is.
fn transparency(pixel: &Pixel) -> String {
    let nodata: Vec<_> = (0..pixel.bands).map(|band| pixel.nodata_of(band)).collect();
    format!("{:?}", (nodata, &pixel.alpha, &pixel.hidden, &pixel.key))
}

/// The image that `first` makes with the inputs that were joined to it.
pub(in crate::grids) fn of_files(first: &Input, open_image: OpenImage) -> Result<Image> {
    let others = first.joined_files().into_iter().map(|path| Some(path.to_owned()));
    let paths: Vec<Option<PathBuf>> = [None].into_iter().chain(others).collect();
    let opener = |path: &Option<PathBuf>| {
        let (first, path) = (first.clone(), path.clone());
        move || match &path {
            Some(path) => open_tile(&first, path)
                .and_then(|file| open_image(&file))
                .map_err(|error| error.in_file(path)),
            None => open_image(&first),
        }
    };
    let like = open_image(first)?;
    let place = |path| {
        opener(path)().and_then(|image| {
            placed(&image, &like).map_err(|error| error.in_file(image.input.name()))
        })
    };
    let placed =
        paths.par_iter().map(place).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;

    let start = [0, 1].map(|axis| placed.iter().map(|tile| tile.corner[axis]).min().unwrap_or(0));
    let side = |axis: usize| {
        placed
            .iter()
            .map(|tile| (tile.corner[axis] - start[axis]) as u64 + tile.shape[axis] as u64)
            .max()
    };
    let (rows, cols) = check_shape(side(0).unwrap_or(0), side(1).unwrap_or(0))?;
    let plain = Pixel {
        scalings: like.pixel.scalings.clone(),
        ..Pixel::new(like.pixel.sample, like.pixel.bands)
    };
    let are_alike =
        placed.iter().all(|tile| transparency(&tile.pixel) == transparency(&like.pixel));
    let pixel = if are_alike {
        like.pixel.clone()
    } else {
        Pixel { alpha: like.pixel.alpha.clone(), ..plain.clone() }
    };
    let tile = |(source, (path, tile)): (usize, (&Option<PathBuf>, &Placed))| {
        let ([top, left], [rows, cols]) =
            ([0, 1].map(|axis| (tile.corner[axis] - start[axis]) as usize), tile.shape);
        let is_solid = !tile.is_masked
            && transparency(&tile.pixel) == transparency(&plain)
            && tile.pixel.sample.kind != SampleKind::Float;
        Tile {
            source,
            open: Arc::new(opener(path)),
            from: Area { rows: 0..rows, cols: 0..cols },
            to: Area { rows: top..top + rows, cols: left..left + cols },
            holes: if is_solid { Holes::None } else { Holes::Own },
            has_clear_holes: is_solid || (are_alike && !tile.is_masked),
        }
    };
    let tiles = Arc::new(paths.iter().zip(&placed).enumerate().map(tile).collect());
    let format = format!("mosaic of {}", paths.len());
    let mut image = Mosaic { tiles, pixel, shape: [rows, cols], input: first.clone() }
        .into_image(&like, format);
    if placed.iter().any(|tile| tile.is_lossy) {
        image.origin = SampleOrigin::Lossy;
    }
    image.georef = Some(
        place_of(&like)?.moved(start).ok_or_else(|| Error::malformed("its place is not finite"))?,
    );
    image.warnings = placed.into_iter().flat_map(|tile| tile.warnings).collect();
    Ok(image)
}
