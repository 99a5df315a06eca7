//! `--cut NAME.npy`. Workers put windows in a temporary file as they come, and the array is made
//! from it in the order of the rows.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use gridmill_core::grid::Area;
use gridmill_io::bytes::temporary_file;
use gridmill_io::cut::Frame;
use gridmill_io::grids::ArrayForm;
use gridmill_io::grids::write::Raster;
use gridmill_io::os;
use gridmill_io::output::Output;
use gridmill_io::table::{Row, Rows, Schema, Value};

use super::INDEX;
use crate::job::Stage;
use crate::{Error, Result};

/// Bytes that are copied at a time.
const BLOCK_BYTES: u64 = 1 << 20;

/// A temporary file that holds the windows in the order in which workers finish them.
#[derive(Default)]
pub(super) struct Spool {
    file: OnceLock<File>,
    len: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    output: Option<Output>,
    /// Each distinct shape and type of window, with the bytes of one such window.
    forms: Vec<(ArrayForm, u64)>,
    /// For each window in order of arrival: its offset in the file, and its index in `forms`.
    spooled: Vec<(u64, usize)>,
    /// The same in the order of the rows.
    ordered: Vec<(u64, usize)>,
}

impl Spool {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    fn file(&self) -> &File {
        self.file.get().expect("the run has started")
    }

    pub(super) fn start(&self, output: Output) -> Result<()> {
        self.file.set(temporary_file()?).ok();
        self.state().output = Some(output);
        Ok(())
    }

    /// Stores a window and returns its number, in order of arrival. `leading` is the shape of its
    /// stack of frames, which is empty for one frame.
    pub(super) fn add(
        &self,
        leading: &[usize],
        frame: &dyn Fn(usize) -> Result<(Frame, Area)>,
    ) -> Result<u64> {
        let (count, mut reserved) = (leading.iter().product::<usize>(), None);
        for index in 0..count {
            let (Frame { samples, slice }, area) = frame(index)?;
            let raster = Raster::window(&samples, slice, &area);
            let (form, row_bytes) = (ArrayForm::of(raster), raster.row_bytes() as u64);
            let size = row_bytes * area.rows.len() as u64;
            let (first, _, offset) = reserved.get_or_insert_with(|| {
                (form.clone(), size, self.len.fetch_add(size * count as u64, Relaxed))
            });
            if form != *first {
                return Err(Error::usage("its frames differ in size or type"));
            }
            let height = (BLOCK_BYTES / row_bytes).max(1) as usize;
            for top in (0..area.rows.len()).step_by(height) {
                let bytes =
                    raster.stored(top..area.rows.len().min(top + height), 0..row_bytes as usize);
                let at = *offset + index as u64 * size + top as u64 * row_bytes;
                os::write_all_at(self.file(), &bytes?, at)?;
            }
            samples.image.input.verify()?;
        }
        let (mut form, size, offset) = reserved.expect("a window has a frame");
        form.shape.splice(..0, leading.iter().copied());
        let (known, state) = ((form, size * count as u64), &mut *self.state());
        let index = state.forms.iter().position(|form| *form == known).unwrap_or_else(|| {
            state.forms.push(known);
            state.forms.len() - 1
        });
        state.spooled.push((offset, index));
        Ok(state.spooled.len() as u64 - 1)
    }

    /// Makes a spooled window the next of the array, and returns its index there.
    fn append(&self, number: usize, label: &str) -> Result<usize> {
        let State { forms, spooled, ordered, .. } = &mut *self.state();
        let window = spooled[number];
        if let Some(first) = ordered.first().filter(|first| first.1 != window.1) {
            let [first, this] =
                [first.1, window.1].map(|at| format!("{} of {}", forms[at].0, forms[at].0.dtype));
            return Err(Error::usage(format!(
                "one array cannot hold windows of both {first} and {this}, as in {label}; --cut DIR can"
            )));
        }
        ordered.push(window);
        Ok(ordered.len() - 1)
    }

    pub(super) fn commit(&self) -> Result<()> {
        let State { output, forms, ordered, .. } = std::mem::take(&mut *self.state());
        let Some(mut output) = output else { return Ok(()) };
        let nothing = (ArrayForm { dtype: "|u1".into(), shape: vec![0, 0] }, 0);
        let (form, size) = ordered.first().map_or(&nothing, |first| &forms[first.1]);
        let mut block = form.header(&[ordered.len() as u64]);
        for (offset, _) in ordered {
            for start in (offset..offset + size).step_by(BLOCK_BYTES as usize) {
                let kept = block.len();
                block.resize(kept + BLOCK_BYTES.min(offset + size - start) as usize, 0);
                os::read_exact_at(self.file(), &mut block[kept..], start)?;
                if block.len() as u64 >= BLOCK_BYTES {
                    output.write_all(&block)?;
                    block.clear();
                }
            }
        }
        output.write_all(&block)?;
        output.commit()
    }
}

/// Turns each row's number in the spool into its index in the array.
pub(super) struct ArrayStage {
    spool: Arc<Spool>,
    schema: Schema,
}

impl ArrayStage {
    pub(super) fn new(spool: Arc<Spool>, schema: Schema) -> Self {
        Self { spool, schema }
    }
}

impl Stage for ArrayStage {
    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()> {
        let label = row.text("path").unwrap_or_default();
        let index = row.int(INDEX.name).map(|number| self.spool.append(number as usize, label));
        let index = index.transpose()?.map_or(Value::Null, |index| Value::Int(index as i64));
        let (own, added) = row.values.split_at(row.values.len() - 2);
        out.values(own).values(&[index, added[1]]).end_row();
        Ok(())
    }
}
