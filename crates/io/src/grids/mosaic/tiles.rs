//! Tiles laid over one another, decoded to cells or read as samples.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use gridmill_core::grid::samples::{Classifier, Pixel};
use gridmill_core::grid::{Area, CellRule, CellTest, Grid, Number, bit};

use crate::bytes::Input;
use crate::grids::canvas::try_in_order;
use crate::grids::image::{CellRequest, Decoder, Image, Pixels, Slices};
use crate::grids::recent::Recent;
use crate::grids::runs::{Piece, Shelf};
use crate::support::own_threads::on_own_threads;
use crate::{Error, ErrorKind, Result};

/// The tiles that stay open while samples are read.
const OPEN_TILES: usize = 32;

/// Opens the one image of a file in any format, with what its side files say.
pub(in crate::grids) type OpenImage = fn(&Input) -> Result<Image>;

pub(super) fn open_tile(mosaic: &Input, path: &Path) -> Result<Input> {
    mosaic
        .open_side(path)
        .unwrap_or_else(|| Err(Error::new(ErrorKind::Io, "there is no such file")))
}

/// Where a tile has no data, so that what lies under it shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holes {
    None,
    /// Where its own nodata, opacity or mask say so.
    Own,
    /// Where every band has this value.
    Value(Number),
}

#[derive(Clone)]
pub(super) struct Tile {
    /// Tiles with one number have the same file and holes.
    pub(super) source: usize,
    /// Tiles are opened only while they are decoded, as there may be more than can be open.
    pub(super) open: Arc<dyn Fn() -> Result<Image> + Send + Sync>,
    /// The part of it that is used, and where that lies in the mosaic.
    pub(super) from: Area,
    pub(super) to: Area,
    pub(super) holes: Holes,
    /// Whether the mosaic takes the values in its holes for no data too.
    pub(super) has_clear_holes: bool,
}

fn shifted(area: &Area, from: &Area, to: &Area) -> Area {
    let side = |own: &std::ops::Range<usize>, from: usize, to: usize| {
        own.start - from + to..own.end - from + to
    };
    Area {
        rows: side(&area.rows, from.rows.start, to.rows.start),
        cols: side(&area.cols, from.cols.start, to.cols.start),
    }
}

impl Tile {
    /// Its image, which must store its pixels as the mosaic does.
    fn image(&self, mosaic: &Pixel) -> Result<Image> {
        let image = (self.open)()?;
        let (own, order) =
            (&image.pixel, |pixel: &Pixel| pixel.sample.big_endian && pixel.sample.bytes > 1);
        let words = |pixel: &Pixel| {
            format!(
                "{} of {}{}",
                pixel.bands,
                if order(pixel) { "big-endian " } else { "" },
                pixel.sample.name()
            )
        };
        let fault = if words(own) != words(mosaic) {
            format!("its bands are {}, and the mosaic's {}", words(own), words(mosaic))
        } else if self.from.rows.end > image.rows || self.from.cols.end > image.cols {
            format!("it has only {}x{} cells, fewer than are taken from it", image.rows, image.cols)
        } else {
            return Ok(image);
        };
        Err(Error::unsupported(fault).in_file(image.input.name()))
    }

    /// The cells of `from` that a request sets.
    fn cells(&self, image: &Image, request: CellRequest) -> Result<Grid<'static>> {
        let request = CellRequest { window: Some(&self.from), ..request };
        let grid = image.decoder.cells(image, &request)?.get(0);
        Ok(grid.window(self.from.rows.clone(), self.from.cols.clone()))
    }

    /// The cells of `from` that hold data, unless all do.
    fn data(&self, image: &Image) -> Result<Option<Grid<'static>>> {
        let Pixel { sample, bands, .. } = image.pixel;
        let pixel = &match self.holes {
            Holes::None => return Ok(None),
            Holes::Own => image.pixel.clone(),
            Holes::Value(value) => {
                Pixel { nodata: vec![Some(value); bands], ..Pixel::new(sample, bands) }
            }
        };
        let rule = &CellRule::from(CellTest::Valid);
        let classifier = Arc::new(Classifier::new(pixel, rule)?);
        let data = self.cells(image, CellRequest { classifier, pixel, rule, window: None })?;
        let Some(mask) = image.valid.as_ref().filter(|_| self.holes == Holes::Own) else {
            return Ok(Some(data));
        };
        data.within(&mask(Some(&self.from))?.window(self.from.rows.clone(), self.from.cols.clone()))
            .map(Some)
    }

    /// Runs `decode` on the open tile, and fails if its file changed meanwhile.
    fn with_image<T>(&self, mosaic: &Pixel, decode: impl FnOnce(&Image) -> Result<T>) -> Result<T> {
        let image = self.image(mosaic)?;
        let decoded = decode(&image);
        image.input.verify().and(decoded).map_err(|error| error.in_file(image.input.name()))
    }
}

/// Later tiles lie over earlier ones.
#[derive(Clone)]
pub(super) struct Mosaic {
    pub(super) tiles: Arc<Vec<Tile>>,
    pub(super) pixel: Pixel,
    pub(super) shape: [usize; 2],
    pub(super) input: Input,
}

fn places_of(tiles: &[Tile]) -> Vec<&Area> {
    tiles.iter().map(|tile| &tile.to).collect()
}

/// For each tile, the later ones that overlap it.
pub(super) fn overlaps(tiles: &[&Area]) -> Vec<Vec<usize>> {
    let mut by_top: Vec<_> = (0..tiles.len()).collect();
    by_top.sort_unstable_by_key(|&index| tiles[index].rows.start);
    let mut later = vec![Vec::new(); tiles.len()];
    for (rank, &one) in by_top.iter().enumerate() {
        let beside = by_top[rank + 1..]
            .iter()
            .take_while(|&&other| tiles[other].rows.start < tiles[one].rows.end);
        for &other in beside.filter(|&&other| tiles[one].overlap(tiles[other]).is_some()) {
            later[one.min(other)].push(one.max(other));
        }
    }
    later
}

impl Mosaic {
    /// The image, in which what no tile covers is nodata, or else masked. `like` is a tile's.
    pub(super) fn into_image(self, like: &Image, format: String) -> Image {
        let covered: u64 = self.tiles.iter().map(|tile| tile.to.cells()).sum();
        let is_whole = covered == (self.shape[0] * self.shape[1]) as u64
            && self.tiles.iter().all(|tile| tile.has_clear_holes)
            && overlaps(&places_of(&self.tiles)).iter().all(Vec::is_empty);
        let mut image =
            Image::new(&self.input, format, self.shape, self.pixel.clone(), Arc::new(self.clone()));
        (image.tones, image.opacities) = (like.tones.clone(), like.opacities.clone());
        (image.sample, image.origin, image.depth) = (like.sample.clone(), like.origin, like.depth);
        if !is_whole && self.pixel.nodata_of(0).is_none() {
            image.valid = Some(Arc::new(move |window| self.covered(window)));
        }
        image
    }

    fn touching(&self, window: Option<&Area>) -> Vec<Tile> {
        let touches = |tile: &&Tile| window.is_none_or(|window| window.overlap(&tile.to).is_some());
        self.tiles.iter().filter(touches).cloned().collect()
    }

    /// The pieces that `make` gives for each tile, at the tile's place.
    fn pieces(
        &self,
        tiles: &[Tile],
        make: &(dyn Fn(usize, &Tile) -> Result<Vec<Piece>> + Sync),
    ) -> Result<Vec<Vec<Piece>>> {
        let all = Mutex::new(vec![Vec::new(); tiles.len()]);
        try_in_order(&self.input, tiles.len(), |index, _| {
            let Area { rows, cols } = &tiles[index].to;
            let pieces = make(index, &tiles[index])?
                .iter()
                .map(|piece| piece.moved(rows.start, cols.start))
                .collect();
            all.lock().expect("no task panics")[index] = pieces;
            Ok(())
        })?;
        Ok(all.into_inner().expect("no task panics"))
    }

    /// The pieces in which a tile holds data.
    fn data_of(&self, tile: &Tile, shelf: &Shelf) -> Result<Vec<Piece>> {
        if tile.holes == Holes::None {
            return Ok(vec![Piece::full([tile.to.rows.len(), tile.to.cols.len()], 0)]);
        }
        tile.with_image(&self.pixel, |image| {
            tile.data(image)?.map_or(Ok(Vec::new()), |data| shelf.put(&self.input, &data))
        })
    }

    /// The cells for which some tile holds data.
    pub(super) fn covered(&self, window: Option<&Area>) -> Result<Grid<'static>> {
        let shelf = Shelf::new(false);
        let pieces = self.pieces(&self.touching(window), &|_, tile| self.data_of(tile, &shelf))?;
        Ok(shelf.finish(&self.input)?.grid(self.shape, pieces.concat()))
    }
}

impl Decoder for Mosaic {
    /// Each tile's cells are stored without those that a later tile hides, so that the mosaic is
    /// their union.
    fn cells(&self, _: &Image, request: &CellRequest) -> Result<Slices> {
        let tiles = self.touching(request.window);
        let (later, mut hides) = (overlaps(&places_of(&tiles)), vec![false; tiles.len()]);
        later.iter().flatten().for_each(|&index| hides[index] = true);
        let covers = Shelf::new(false);
        let data = self.pieces(&tiles, &|index, tile| {
            if hides[index] { self.data_of(tile, &covers) } else { Ok(Vec::new()) }
        })?;
        let covers = covers.finish(&self.input)?;

        let (shelf, repeated) =
            (Shelf::new(request.classifier.labeller().is_some()), Mutex::new(HashMap::new()));
        let pieces = self.pieces(&tiles, &|index, tile| {
            let key = later[index]
                .is_empty()
                .then(|| (tile.source, tile.from.rows.clone(), tile.from.cols.clone()));
            if let Some(known) = key
                .as_ref()
                .and_then(|key| repeated.lock().expect("no task panics").get(key).cloned())
            {
                return Ok(known);
            }
            let pieces = tile.with_image(&self.pixel, |image| {
                let mut cells = tile.cells(
                    image,
                    CellRequest { classifier: Arc::clone(&request.classifier), ..*request },
                )?;
                if !tile.has_clear_holes
                    && let Some(data) = tile.data(image)?
                {
                    cells = cells.within(&data)?;
                }
                if !later[index].is_empty() {
                    let above =
                        later[index].iter().flat_map(|&other| data[other].clone()).collect();
                    cells = cells.exclude(
                        &covers
                            .grid(self.shape, above)
                            .window(tile.to.rows.clone(), tile.to.cols.clone()),
                    )?;
                }
                shelf.put(&self.input, &cells)
            })?;
            repeated.lock().expect("no task panics").extend(key.map(|key| (key, pieces.clone())));
            Ok(pieces)
        })?;
        Ok(Slices::One(shelf.finish(&self.input)?.grid(self.shape, pieces.concat())))
    }

    fn pixels(&self, _: &Image) -> Result<Arc<dyn Pixels>> {
        Ok(Arc::new(MosaicPixels { mosaic: self.clone(), open: Recent::new(OPEN_TILES) }))
    }
}

struct MosaicPixels {
    mosaic: Mosaic,
    /// Each tile's samples, and which of them are data.
    open: Recent<usize, (Arc<dyn Pixels>, Option<Grid<'static>>)>,
}

impl Pixels for MosaicPixels {
    fn read(&self, _: usize, area: &Area, out: &mut [u8]) -> Result<()> {
        let Mosaic { tiles, pixel, .. } = &self.mosaic;
        let (width, pixel_bytes) = (pixel.sample.bytes, pixel.sample.bytes * pixel.bands);
        let mut empty = vec![0; pixel_bytes];
        for (band, out) in empty.chunks_mut(width).enumerate() {
            pixel.sample.store(
                pixel.nodata_of(band).and_then(|value| pixel.sample.encode(value)).unwrap_or(0),
                out,
            );
        }
        out.chunks_mut(pixel_bytes).for_each(|out| out.copy_from_slice(&empty));
        for (index, tile) in tiles.iter().enumerate() {
            let Some(shared) = tile.to.overlap(area) else { continue };
            let decode = || {
                tile.with_image(pixel, |image| {
                    Ok((image.decoder.pixels(image)?, tile.data(image)?))
                })
            };
            let open = self.open.get(&index, || Ok((on_own_threads(decode)??, 1)))?;
            let (own, mut samples) = (
                shifted(&shared, &tile.to, &tile.from),
                vec![0; shared.cells() as usize * pixel_bytes],
            );
            open.0.read(0, &own, &mut samples)?;
            let (top, left) =
                (own.rows.start - tile.from.rows.start, own.cols.start - tile.from.cols.start);
            let mut buffer = Vec::new();
            let bytes = left / 8..(left + own.cols.len()).div_ceil(8);
            let data = open
                .1
                .as_ref()
                .map(|data| data.slab(top..top + own.rows.len(), bytes, &mut buffer));
            for (row, samples) in samples.chunks(own.cols.len() * pixel_bytes).enumerate() {
                let first = (shared.rows.start + row - area.rows.start) * area.cols.len()
                    + shared.cols.start
                    - area.cols.start;
                let pairs = out[first * pixel_bytes..]
                    .chunks_mut(pixel_bytes)
                    .zip(samples.chunks(pixel_bytes));
                for (col, (out, sample)) in (left % 8..).zip(pairs) {
                    if data.is_none_or(|data| bit(data.row(row), col)) {
                        out.copy_from_slice(sample);
                    }
                }
            }
        }
        Ok(())
    }
}
