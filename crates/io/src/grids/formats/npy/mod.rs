//! NumPy arrays: a grid, or a stack of grids along the first axis.

mod header;

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;

pub(super) use header::Header;

use crate::Result;
use crate::bytes::Input;
use crate::format::About;
use crate::grids::canvas::{Canvas, check_decoded};
use crate::grids::cautions::about_rule;
use crate::grids::reading::{Reading, Tones};
use crate::grids::stored::RowStore;
use crate::grids::{GridFormat, GridItem, GridItems, GridOptions, PendingGrid, transpose};
use gridmill_core::grid::Grid;
use gridmill_core::grid::samples::{Classifier, Pixel, Samples};

/// Samples that are taken from a stream at a time.
const STREAM_SAMPLES: usize = 64 << 10;

pub(super) static FORMAT: GridFormat = GridFormat {
    about: About::new("npy", &["npy"]),
    recognises: |head| head.starts_with(header::MAGIC),
    read,
    vet: |start| Header::read(&mut start.reader(), false).map(drop),
};

fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let header = Header::read(&mut input.reader(), options.stack)?;
    header.check_fits(input.len() as u64)?;
    let format = if header.fortran { "npy (Fortran order)" } else { "npy" };
    let array = Array::new(header, options, format.into())?;
    let input = input.clone();
    array.items(move |array| array.stored_at(&input, 0))
}

fn doubt_about_shape(header: &Header) -> Option<String> {
    let Header { count, rows, cols, .. } = *header;
    if header.is_one_channel {
        return Some(format!(
            "the array of shape ({rows}, {cols}, 1) is read as one grid; --stack reads it as \
             {rows} grids of one column"
        ));
    }
    (matches!(cols, 3 | 4) && count.min(rows) >= 32).then(|| {
        format!(
            "the array of shape ({count}, {rows}, {cols}) is read as {count} grids; if its last \
             axis is colour, move that axis first"
        )
    })
}

/// An array whose header has been read.
pub(super) struct Array {
    header: Header,
    classifier: Arc<Classifier>,
    format: Cow<'static, str>,
    rule: Cow<'static, str>,
    /// They go with the first grid.
    warnings: Vec<String>,
}

/// The grids of an array, by their index.
pub(super) type Stack = Box<dyn Fn(usize) -> Grid<'static> + Send>;

impl Array {
    pub(super) fn new(
        header: Header,
        options: &GridOptions,
        format: Cow<'static, str>,
    ) -> Result<Self> {
        let pixel = Pixel::new(header.sample, 1);
        let classifier = Arc::new(Reading::of(options).classifier(&pixel, &Tones::Unknown)?);
        let rule = &options.cells;
        let mut warnings = about_rule(rule, &pixel, None);
        warnings.extend(doubt_about_shape(&header));
        Ok(Self { header, classifier, format, rule: rule.describe(1), warnings })
    }

    /// A single grid is opened when it is loaded. The grids of a stack share one opening, now.
    pub(super) fn items(
        self,
        open: impl FnOnce(&Self) -> Result<Stack> + Send + 'static,
    ) -> Result<GridItems> {
        if self.header.count == 1 {
            let cells = self.header.cells() as u64;
            return Ok(PendingGrid::new(cells, move || Ok(self.item(&open(&self)?, 0))).alone());
        }
        let (stack, indices) = (open(&self)?, 0..self.header.count);
        Ok(Box::new(indices.map(move |index| PendingGrid::ready(self.item(&stack, index)))))
    }

    fn item(&self, stack: &Stack, index: usize) -> GridItem {
        let sample = self.header.sample.name();
        let mut item = GridItem::new(stack(index), self.format.clone(), sample, self.rule.clone());
        if index == 0 {
            item.warnings.clone_from(&self.warnings);
        }
        item
    }

    /// The array that starts at `start` of `input`, in place unless it is a stack in Fortran
    /// order, whose grids are interleaved cell by cell.
    pub(super) fn stored_at(&self, input: &Input, start: usize) -> Result<Stack> {
        let Header { count, rows, cols, sample, .. } = self.header;
        let (storage, classifier) = (input.storage(), Arc::clone(&self.classifier));
        let offset = start + self.header.len;
        if !self.header.fortran {
            return Ok(Box::new(move |index| {
                let offset = offset + index * rows * cols * sample.bytes;
                Samples::row_major(storage.clone(), classifier.clone(), offset, [rows, cols]).grid()
            }));
        }
        let strides = [sample.bytes, count * rows * sample.bytes].map(|stride| stride as isize);
        let all = Samples { storage, classifier, offset, shape: [count * rows, cols], strides };
        if count == 1 {
            return Ok(Box::new(move |_| all.clone().grid()));
        }
        if self.classifier.labeller().is_some() {
            // Bits would lose the labels, so each grid is picked out from among the others.
            let strides = [strides[0] * count as isize, strides[1]];
            return Ok(Box::new(move |index| {
                let offset = offset + index * sample.bytes;
                Samples { offset, shape: [rows, cols], strides, ..all.clone() }.grid()
            }));
        }
        self.on_canvas(input, transpose::pack(input, &all.grid(), count)?)
    }

    /// Packs a C-order array from a stream that is just past the header.
    pub(super) fn streamed(&self, input: &Input, stream: &mut dyn Read) -> Result<Stack> {
        let Header { count, rows, cols, sample, .. } = self.header;
        check_decoded((count * rows) as u64, cols as u64)?;
        let store = RowStore::new(Arc::clone(&self.classifier));
        let canvas = Canvas::default();
        let mut writer = canvas.rows_from(0);
        let mut samples = vec![0; STREAM_SAMPLES.min(cols) * sample.bytes];
        for _ in 0..count * rows {
            for left in (0..cols).step_by(STREAM_SAMPLES) {
                let width = STREAM_SAMPLES.min(cols - left);
                let samples = &mut samples[..width * sample.bytes];
                stream.read_exact(samples)?;
                store.put(samples, writer.next(store.bytes(width))?);
            }
        }
        writer.flush()?;
        self.on_canvas(input, canvas)
    }

    fn on_canvas(&self, input: &Input, canvas: Canvas) -> Result<Stack> {
        let Header { count, rows, cols, .. } = self.header;
        let store = RowStore::new(Arc::clone(&self.classifier));
        let size = rows * store.bytes(cols);
        let storage = canvas.finish(input, count * size)?;
        Ok(Box::new(move |index| store.view(storage.clone(), index * size, [rows, cols])))
    }
}
