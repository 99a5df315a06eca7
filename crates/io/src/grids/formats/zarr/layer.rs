//! The slices of an array that lie in the same chunks, decoded to cells or read as samples.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use gridmill_core::grid::Area;
use gridmill_core::grid::samples::{Labeller, Samples};
use gridmill_core::support::storage::Storage;
use xxhash_rust::xxh3::xxh3_128;

use super::chunks::{Chunks, OpenChunks};
use crate::Result;
use crate::grids::canvas::try_in_order_with;
use crate::grids::image::{CellRequest, Decoder, Image, Pixels, Slices};
use crate::grids::runs::{Piece, Shelf};

/// Chunks that are compressed this well are likely to come again, as open sea does.
const REPEATED_RATIO: usize = 64;

#[derive(Clone)]
pub(super) struct Layer {
    chunks: Arc<Chunks>,
    /// The numbers of its chunks along the axes before the rows.
    leading: Vec<usize>,
    pub(super) slices: usize,
    /// Where its first slice starts in a decoded chunk.
    offset: usize,
    /// Bytes in a decoded chunk from one slice, row and column to the next.
    strides: [usize; 3],
}

impl Layer {
    /// The layer whose first slice is this one of the whole array's.
    pub(super) fn starting_at(chunks: &Arc<Chunks>, mut slice: usize) -> Self {
        let (sides, strides, rows_axis) =
            (&chunks.array.chunk, chunks.array.strides(), chunks.shape.len() - 2);
        let (mut leading, mut offset, mut slices, mut next_slice) = (vec![0; rows_axis], 0, 1, 0);
        for axis in (0..rows_axis).rev() {
            let index = slice % chunks.shape[axis];
            slice /= chunks.shape[axis];
            leading[axis] = index / sides[axis];
            offset += index % sides[axis] * strides[axis];
            if axis + 1 == rows_axis {
                (slices, next_slice) = (sides[axis].min(chunks.shape[axis] - index), strides[axis]);
            }
        }
        let strides = [next_slice, strides[rows_axis], strides[rows_axis + 1]];
        Self { chunks: Arc::clone(chunks), leading, slices, offset, strides }
    }

    pub(super) fn shape(&self) -> [usize; 2] {
        *self.chunks.shape.last_chunk().expect("an array has two axes or more")
    }

    fn chunk_shape(&self) -> [usize; 2] {
        *self.chunks.array.chunk.last_chunk().expect("a chunk has the array's axes")
    }

    /// The numbers of the chunks that an area touches, down and across.
    fn touched(&self, area: &Area) -> [Range<usize>; 2] {
        let [height, width] = self.chunk_shape();
        [(&area.rows, height), (&area.cols, width)]
            .map(|(cells, side)| cells.start / side..cells.end.div_ceil(side))
    }

    /// All the numbers of a chunk, and those of its cells that lie in the array.
    fn chunk(&self, down: usize, across: usize) -> (Vec<usize>, Area) {
        let ([rows, cols], [height, width]) = (self.shape(), self.chunk_shape());
        let rows = down * height..rows.min((down + 1) * height);
        let cols = across * width..cols.min((across + 1) * width);
        ([&self.leading[..], &[down, across]].concat(), Area { rows, cols })
    }
}

impl Decoder for Layer {
    fn cells(&self, image: &Image, request: &CellRequest) -> Result<Slices> {
        let whole = image.area();
        let area = request.window.map_or(Some(whole.clone()), |window| window.overlap(&whole));
        let [downs, acrosses] = area.map_or([0..0, 0..0], |area| self.touched(&area));
        let shelf = Shelf::new(request.classifier.labeller().is_some());
        let shelve = |bytes: Vec<u8>, shape: [usize; 2]| -> Result<Arc<Vec<Vec<Piece>>>> {
            let storage: Arc<dyn Storage> = Arc::new(bytes);
            let slice = |slice: usize| {
                let (storage, classifier) = (Arc::clone(&storage), Arc::clone(&request.classifier));
                let (offset, [_, down, across]) =
                    (self.offset + slice * self.strides[0], self.strides);
                let strides = [down as isize, across as isize];
                shelf.put(
                    &image.input,
                    &Samples { storage, classifier, offset, shape, strides }.grid(),
                )
            };
            Ok(Arc::new((0..self.slices).map(slice).collect::<Result<_>>()?))
        };
        let fill = self.chunks.fill_value();
        let label = |labeller: Labeller| labeller.label(|_| &fill);
        let fill_label = request.classifier.sets(image.pixel.sample.load(&fill));
        let fill_label =
            fill_label.then(|| request.classifier.labeller().map_or(Ok(0), label)).transpose();

        let (pieces, repeated) =
            (Mutex::new(vec![Vec::new(); self.slices]), Mutex::new(HashMap::new()));
        let count = downs.len() * acrosses.len();
        try_in_order_with(&image.input, count, OpenChunks::default, |index, open| {
            let (chunk, Area { rows, cols }) = self.chunk(
                downs.start + index / acrosses.len(),
                acrosses.start + index % acrosses.len(),
            );
            let shape = [rows.len(), cols.len()];
            let found = self.chunks.with_stored(&chunk, open, |stored| {
                let may_repeat = stored.len() <= self.chunks.array.chunk_bytes() / REPEATED_RATIO;
                let key = may_repeat.then(|| (xxh3_128(stored), shape));
                let known =
                    key.and_then(|key| repeated.lock().expect("no task panics").get(&key).cloned());
                let own = known.map_or_else(|| shelve(self.chunks.decode(stored)?, shape), Ok)?;
                repeated
                    .lock()
                    .expect("no task panics")
                    .extend(key.map(|key| (key, Arc::clone(&own))));
                Ok(own)
            })?;
            let own = match found {
                Some(own) => own,
                None => match fill_label.clone()? {
                    Some(label) => Arc::new(vec![vec![Piece::full(shape, label)]; self.slices]),
                    None => return Ok(()),
                },
            };
            for (all, own) in pieces.lock().expect("no task panics").iter_mut().zip(&*own) {
                all.extend(own.iter().map(|piece| piece.moved(rows.start, cols.start)));
            }
            Ok(())
        })?;
        let (pieces, shape) = (pieces.into_inner().expect("no task panics"), self.shape());
        let shelf = shelf.finish(&image.input)?;
        Ok(Slices::new(self.slices, move |slice| shelf.grid(shape, pieces[slice].clone())))
    }

    fn pixels(&self, _: &Image) -> Result<Arc<dyn Pixels>> {
        Ok(Arc::new(self.clone()))
    }
}

impl Pixels for Layer {
    fn read(&self, slice: usize, area: &Area, out: &mut [u8]) -> Result<()> {
        let ([downs, acrosses], mut open) = (self.touched(area), OpenChunks::default());
        let (fill, [next_slice, next_row, next_col]) = (self.chunks.fill_value(), self.strides);
        for (down, across) in
            downs.flat_map(|down| acrosses.clone().map(move |across| (down, across)))
        {
            let (chunk, cells) = self.chunk(down, across);
            let Some(Area { rows, cols }) = cells.overlap(area) else { continue };
            let decoded = self.chunks.recent.get(&chunk, || {
                let bytes = self
                    .chunks
                    .with_stored(&chunk, &mut open, |stored| self.chunks.decode(stored))?;
                Ok((bytes.unwrap_or_default(), self.chunks.array.chunk_bytes()))
            })?;
            for row in rows {
                let first =
                    (row - area.rows.start) * area.cols.len() + cols.start - area.cols.start;
                let start = self.offset + slice * next_slice + (row - cells.rows.start) * next_row;
                for (col, out) in cols.clone().zip(out[first * fill.len()..].chunks_mut(fill.len()))
                {
                    let at = start + (col - cells.cols.start) * next_col;
                    out.copy_from_slice(decoded[..].get(at..at + fill.len()).unwrap_or(&fill));
                }
            }
        }
        Ok(())
    }
}
