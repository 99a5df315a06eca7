//! Grids of any format to PBM, .npy or text.

use std::io::{BufRead, BufReader, Read, Seek, Write};

use tempfile::SpooledTempFile;

use super::Converted;
use crate::grid::Grid;
use crate::read::GridRecord;
use crate::write::grids::GridEncoding;
use crate::{Error, Result};

/// Packed bytes of a stack that wait in memory rather than in a temporary file.
const IN_MEMORY_BYTES: usize = 8 << 20;
/// Packed bytes that are unpacked at a time.
const PIECE_BYTES: usize = 16 << 10;

/// Writes the grids of any number of files to one output.
pub(crate) struct GridConverter<'a> {
    encoding: GridEncoding,
    out: &'a mut dyn Write,
    count: usize,
    first_shape: (usize, usize),
    /// A .npy header states how many grids follow, so they wait here, packed, until that is known.
    stack: SpooledTempFile,
    dropped_position: bool,
}

impl<'a> GridConverter<'a> {
    pub(crate) fn new(encoding: GridEncoding, out: &'a mut dyn Write) -> Self {
        let stack = SpooledTempFile::new(IN_MEMORY_BYTES);
        Self { encoding, out, count: 0, first_shape: (0, 0), stack, dropped_position: false }
    }

    /// Adds every grid of a file. After an error the output is unfit to keep.
    pub(super) fn add(
        &mut self,
        records: impl Iterator<Item = Result<GridRecord>>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        for record in records {
            let record = record?.by_rows()?;
            record.warnings().iter().for_each(|warning| warn(warning));
            if record.georef().is_some() && !self.dropped_position {
                self.dropped_position = true;
                warn("the output does not keep map coordinates");
            }
            self.write(record.grid())?;
            record.verify()?;
        }
        Ok(())
    }

    fn write(&mut self, grid: &Grid) -> Result<()> {
        let shape @ (rows, cols) = (grid.rows(), grid.cols());
        if self.count == 0 {
            self.first_shape = shape;
        }
        self.count += 1;
        match self.encoding {
            GridEncoding::Text if self.count > 1 => {
                Err(Error::usage("a text file holds one grid; .pbm holds any number"))
            }
            GridEncoding::Npy if shape != self.first_shape => {
                let (first_rows, first_cols) = self.first_shape;
                Err(Error::usage(format!(
                    "a .npy stack cannot hold both {first_rows}x{first_cols} and {rows}x{cols} \
                     grids; .pbm can"
                )))
            }
            GridEncoding::Npy => GridEncoding::Pbm.write_rows(grid, &mut self.stack),
            encoding => {
                self.out.write_all(&encoding.header(rows, cols))?;
                encoding.write_rows(grid, self.out)
            }
        }
    }

    /// Completes the output.
    pub(crate) fn finish(mut self) -> Result<Converted> {
        let (rows, cols) = self.first_shape;
        let count = self.count;
        let converted = Converted { items: count as u64, ..Converted::default() };
        if self.encoding != GridEncoding::Npy || count == 0 {
            return Ok(converted);
        }
        self.out.write_all(&match count {
            1 => self.encoding.header(rows, cols),
            _ => GridEncoding::npy_stack_header(count, rows, cols),
        })?;
        self.stack.rewind()?;
        let mut stack = BufReader::with_capacity(4 * PIECE_BYTES, self.stack);
        let (mut bits, mut cells) = (vec![0; PIECE_BYTES], Vec::new());
        while !stack.fill_buf()?.is_empty() {
            for first in (0..cols.div_ceil(8)).step_by(PIECE_BYTES) {
                let bits = &mut bits[..PIECE_BYTES.min(cols.div_ceil(8) - first)];
                stack.read_exact(bits)?;
                cells.clear();
                self.encoding.encode(bits, first, cols, &mut cells);
                self.out.write_all(&cells)?;
            }
        }
        Ok(converted)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::read::GridFile;

    fn convert(encoding: GridEncoding, files: &[&[u8]]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut converter = GridConverter::new(encoding, &mut bytes);
        for file in files {
            converter.add(
                GridFile::of_bytes(file).records(Path::new("a").into(), &Default::default()),
                &mut |_| (),
            )?;
        }
        converter.finish()?;
        Ok(bytes)
    }

    #[test]
    fn several_grids_concatenate_stack_or_are_refused() {
        let (alike, unlike): ([&[u8]; 2], [&[u8]; 2]) = ([b"0 1 1", b"[[1,0,0]]"], [b"0 1", b"1"]);
        let stack = convert(GridEncoding::Npy, &alike).unwrap();
        assert!(stack.ends_with(b"\n\0\x01\x01\x01\0\0"));
        assert_eq!(convert(GridEncoding::Pbm, &[&stack]).unwrap(), b"P4\n3 1\n\x60P4\n3 1\n\x80");
        assert!(
            convert(GridEncoding::Npy, &unlike).unwrap_err().to_string().contains("1x2 and 1x1")
        );
        assert!(convert(GridEncoding::Text, &alike).unwrap_err().to_string().contains("one grid"));
    }
}
