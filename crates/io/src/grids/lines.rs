//! Text with a row to each line, parsed in parallel blocks.

use std::ops::Range;

use memchr::memchr2;
use rayon::prelude::*;

use super::canvas::Canvas;
use crate::bytes::Input;
use crate::support::fuzzable;
use crate::text::excerpt;
pub(super) use crate::text::{at_line, lines};
use crate::{Error, Result};

/// Bytes of one line.
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;
/// Bytes of text that one task parses.
const BLOCK_BYTES: usize = fuzzable::piece(1 << 20);

/// The offset of the first line break from `start`, or the end of the file.
pub(super) fn line_end(input: &Input, start: usize) -> Result<usize> {
    const STEP: usize = 32 << 10;
    for from in (start..input.len()).step_by(STEP) {
        if from - start >= MAX_LINE_BYTES {
            let limit = format!("the line is past the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return Err(at_line(Error::limit(limit), input, start));
        }
        if let Some(len) = memchr2(b'\n', b'\r', &input.bytes(from..from + STEP)) {
            return Ok(from + len);
        }
    }
    Ok(input.len())
}

/// Packs the lines in a range that ends with one, and counts the rows.
///
/// `parse` appends a line's packed row of `row_bytes` to the vector, or nothing if it is no row.
pub(super) fn pack_lines(
    input: &Input,
    Range { mut start, end: last }: Range<usize>,
    row_bytes: usize,
    parse: impl Fn(&[u8], &mut Vec<u8>) -> Result<()> + Sync,
) -> Result<(Canvas, usize)> {
    let parse_block = |(start, end): (usize, usize)| {
        let mut packed = Vec::new();
        for (offset, line) in lines(&input.bytes(start..end)) {
            parse(line, &mut packed).map_err(|error| (error, start + offset))?;
        }
        Ok(packed)
    };
    let (canvas, mut written) = (Canvas::default(), 0);
    let mut append = |block: Result<Vec<u8>, (Error, usize)>| {
        let packed = block.map_err(|(error, offset)| at_line(error, input, offset))?;
        written += packed.len();
        canvas.write(written - packed.len(), &packed)
    };
    while last - start > BLOCK_BYTES {
        let (mut blocks, budget) = (Vec::new(), 8 * rayon::current_num_threads() * BLOCK_BYTES);
        let wave_end = last.min(start + budget);
        while start < wave_end {
            let end = line_end(input, start + BLOCK_BYTES)?.min(last);
            blocks.push((start, end));
            start = end;
        }
        let packed: Vec<_> = blocks.into_par_iter().map(parse_block).collect();
        input.check()?;
        packed.into_iter().try_for_each(&mut append)?;
    }
    append(parse_block((start, last)))?;
    Ok((canvas, written / row_bytes))
}

/// Makes room for one more packed row.
pub(super) fn new_row(packed: &mut Vec<u8>, cols: usize) -> &mut [u8] {
    let start = packed.len();
    packed.resize(start + cols.div_ceil(8), 0);
    &mut packed[start..]
}

/// Text from a file, shortened and quoted for a message.
pub(super) fn quoted(text: &[u8]) -> String {
    format!("'{}'", excerpt(text))
}
