//! One array of all the grids, which must have one shape and type.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use gridmill_core::grid::samples::{Pixel, SampleKind};
use gridmill_geo::Georef;
use tempfile::SpooledTempFile;

use crate::grids::axes::Patch;
use crate::grids::encoder::{Encoder, Sink, Spelling, WAITING_BYTES, Writer};
use crate::grids::raster::Raster;
use crate::{Error, Result};

/// A header is padded to a multiple of 64 bytes, and any of ours fits two.
const HEADER_BYTES: usize = 128;
/// Packed bytes of a waiting stack that are unpacked at a time.
const UNPACK_BYTES: usize = 16 << 10;

pub(in crate::grids) const WRITER: Writer = Writer {
    holds_many: true,
    ..Writer::of_one("npy", || {
        Box::new(Stack { form: None, count: 0, waiting: SpooledTempFile::new(WAITING_BYTES) })
    })
};

/// The type and shape of one grid in an array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayForm {
    pub dtype: String,
    pub shape: Vec<usize>,
}

impl ArrayForm {
    pub fn of(raster: Raster) -> Self {
        let ((rows, cols), Pixel { sample, bands, .. }) = (raster.shape(), raster.pixel());
        let kind = match sample.kind {
            _ if raster.packed().depth() == 1 => 'b',
            SampleKind::Bool => 'b',
            SampleKind::Unsigned => 'u',
            SampleKind::Signed => 'i',
            SampleKind::Float => 'f',
        };
        let order = if sample.bytes == 1 { '|' } else { '<' };
        let shape = [rows, cols].into_iter().chain((bands > 1).then_some(bands)).collect();
        Self { dtype: format!("{order}{kind}{}", sample.bytes), shape }
    }

    /// What opens an array of such grids, with these axes before theirs. Its length is fixed.
    pub fn header(&self, leading: &[u64]) -> Vec<u8> {
        let sides =
            leading.iter().map(u64::to_string).chain(self.shape.iter().map(usize::to_string));
        let (dtype, shape) = (&self.dtype, sides.collect::<Vec<_>>().join(", "));
        let fields =
            format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
        let mut header = b"\x93NUMPY\x01\0".to_vec();
        header.extend((HEADER_BYTES as u16 - 10).to_le_bytes());
        header.extend(fields.bytes());
        header.resize(HEADER_BYTES - 1, b' ');
        header.push(b'\n');
        header
    }

    fn stack_header(&self, count: u64) -> Vec<u8> {
        self.header(&[count][..usize::from(count != 1)])
    }
}

impl std::fmt::Display for ArrayForm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        write!(f, "{}", sides.join("x"))
    }
}

struct Stack {
    /// That of the first grid, and whether it waits packed.
    form: Option<(ArrayForm, bool)>,
    count: u64,
    /// The rows, while the header that must precede them is not yet known.
    waiting: SpooledTempFile,
}

impl Encoder for Stack {
    fn add(&mut self, raster: Raster, _: Option<&Georef>, sink: &mut Sink) -> Result<()> {
        let (form, is_mask) = (ArrayForm::of(raster), matches!(raster, Raster::Mask(_)));
        let (first, is_packed) = self.form.get_or_insert_with(|| (form.clone(), is_mask));
        let unlike = match () {
            _ if first.shape != form.shape => format!("{first} and {form} grids"),
            _ if first.dtype != form.dtype || *is_packed != is_mask => {
                format!("{} and {} values", first.dtype, form.dtype)
            }
            _ => String::new(),
        };
        if !unlike.is_empty() {
            return Err(Error::usage(format!("a .npy stack cannot hold both {unlike}; .tif can")));
        }
        self.count += 1;
        let Some(planned) = sink.planned else {
            return sink.diverted(&mut self.waiting).write_rows(raster, Spelling::AsStored);
        };
        if self.count == 1 {
            let leading =
                |patch: Patch| Vec::from_iter(patch.leading().into_iter().map(|len| len as u64));
            let header = sink.patch.map(|patch| form.header(&leading(patch)));
            sink.out.write_all(&header.unwrap_or_else(|| form.stack_header(planned)))?;
        }
        sink.write_rows(raster, if is_mask { Spelling::Unpacked } else { Spelling::AsStored })
    }

    fn finish(&mut self, sink: &mut Sink) -> Result<()> {
        let (Some((form, is_packed)), None) = (&self.form, sink.planned) else { return Ok(()) };
        sink.out.write_all(&form.stack_header(self.count))?;
        self.waiting.rewind()?;
        if *is_packed {
            return unpack(&mut self.waiting, form.shape[1], sink.out);
        }
        Ok(io::copy(&mut self.waiting, sink.out).map(drop)?)
    }
}

/// Writes packed rows of `cols` cells as booleans.
fn unpack(packed: &mut SpooledTempFile, cols: usize, out: &mut dyn Write) -> Result<()> {
    let mut packed = BufReader::with_capacity(4 * UNPACK_BYTES, packed);
    let (mut bits, mut cells) = (vec![0; UNPACK_BYTES], Vec::new());
    while !packed.fill_buf()?.is_empty() {
        for first in (0..cols.div_ceil(8)).step_by(UNPACK_BYTES) {
            let bits = &mut bits[..UNPACK_BYTES.min(cols.div_ceil(8) - first)];
            packed.read_exact(bits)?;
            cells.clear();
            Spelling::Unpacked.append(bits, first, cols, &mut cells);
            out.write_all(&cells)?;
        }
    }
    Ok(())
}
