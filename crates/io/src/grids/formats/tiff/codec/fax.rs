//! The fax compressions, whose rows are runs already.

use std::ops::Range;

use hayro_ccitt::{DecodeSettings, EncodingMode};

use crate::bytes::Input;
use crate::grids::runs::{PixelRun, StoredRow};
use crate::{Error, Result};

/// Compressed bytes of one fax strip or tile, which its decoder needs whole.
const MAX_FAX_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fax {
    RunLength,
    Group3,
    Group3TwoDimensional,
    Group4,
}

impl Fax {
    /// Calls `visit` with each row of a chunk, black runs as ones.
    pub(crate) fn decode(
        self,
        input: &Input,
        chunk: Range<usize>,
        reversed: bool,
        [rows, cols]: [usize; 2],
        visit: &mut dyn FnMut(StoredRow) -> Result<()>,
    ) -> Result<()> {
        if chunk.len() > MAX_FAX_BYTES {
            return Err(Error::limit("the fax data is past the limit of 256 MiB a strip"));
        }
        let mut stored = input.bytes(chunk);
        if reversed {
            stored.to_mut().iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        let settings = DecodeSettings {
            columns: cols as u32,
            rows: rows as u32,
            end_of_block: true,
            end_of_line: false,
            rows_are_byte_aligned: self == Self::RunLength,
            encoding: match self {
                Self::RunLength | Self::Group3 => EncodingMode::Group3_1D,
                Self::Group3TwoDimensional => EncodingMode::Group3_2D,
                Self::Group4 => EncodingMode::Group4,
            },
            strict: true,
            cancel: None,
        };
        let mut sink = FaxRows { runs: Vec::new(), cols: cols as u32, visit, done: Ok(0) };
        let decoded = hayro_ccitt::decode(&stored, &mut sink, &settings);
        match (sink.done?, decoded) {
            (done, _) if done == rows => Ok(()),
            (done, Err(error)) => Err(Error::malformed(format!("{error} in row {done}"))),
            (done, Ok(_)) => Err(Error::malformed(format!("the fax data ends in row {done}"))),
        }
    }
}

struct FaxRows<'a> {
    runs: Vec<PixelRun>,
    cols: u32,
    visit: &'a mut dyn FnMut(StoredRow) -> Result<()>,
    done: Result<usize>,
}

impl hayro_ccitt::Decoder for FaxRows<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Ok(done) = self.done else { return };
        self.runs.clear();
        let mut start = 0;
        for (index, &end) in changes.iter().chain([&self.cols]).enumerate() {
            if end > start {
                self.runs.push(PixelRun { end, value: index as u64 % 2 });
                start = end;
            }
        }
        self.done = (self.visit)(StoredRow::Pixels(&self.runs)).map(|()| done + 1);
    }
}
