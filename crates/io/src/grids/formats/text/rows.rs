//! Text grids with a row to each line.

use gridmill_core::grid::{CellRule, Number, bit};

use super::fields::{Separator, as_thousands, is_separator, leading_tabs, number, trim};
use super::opening::{Dialect, FirstRows, SAMPLE_ROWS, filled_lines};
use super::parsed::Parsed;
use super::recent::Recent;
use crate::bytes::{HEAD_BYTES, Input};
use crate::grids::bits::{BitRule, separated_digits, touching_digits};
use crate::grids::canvas::check_decoded;
use crate::grids::lines::{at_line, line_end, new_row, pack_lines, quoted};
use crate::grids::text_values::{TextValues, VALUE_BYTES};
use crate::{Error, Result};

/// Bytes within which the first rows must start.
const MAX_OPENING_BYTES: usize = 64 << 20;

pub(super) fn read(input: &Input, rule: &CellRule, values: Option<TextValues>) -> Result<Parsed> {
    let FirstRows { start, dialect, size_line, doubt } = opening(input)?;
    let locate = |(error, offset)| at_line(error, input, offset);
    if let (Some(doubt), None) = (&doubt, size_line) {
        return Err(locate(doubt.clone()));
    }
    let digits = std::array::from_fn(|digit| rule.sets(Number::Integer(digit as i128)));
    let tabs_before = leading_tabs(&input.bytes(start..start + HEAD_BYTES));
    let parser = RowParser { dialect, tabs_before, rule, bit_rule: BitRule::new(rule)?, digits };
    let cols = dialect.cols;
    let row_bytes = values.map_or(cols.div_ceil(8), |_| cols * VALUE_BYTES);
    let (canvas, found) = pack_lines(
        input,
        start..end_of_rows(input).max(start),
        row_bytes,
        |line, out| match values {
            Some(values) => parser.parse_values(line, values, out),
            None => parser.parse(line, out),
        },
    )?;
    let skipped = match size_line {
        Some(size) if size.fits_as_row => usize::from(size.rows == found - 1),
        Some(size) if size.rows != found => {
            let declared = size.rows;
            let message = format!("the size line declares {declared} rows, but {found} follow");
            return Err(locate((Error::malformed(message), size.offset)));
        }
        _ => 0,
    };
    if let Some(doubt) = doubt.filter(|_| size_line.is_some_and(|s| s.fits_as_row) && skipped == 0)
    {
        return Err(locate(doubt));
    }
    check_decoded(found as u64, cols as u64)?;
    let storage = canvas.finish(input, found * row_bytes)?;
    let format = match dialect.separator {
        None => "text (digits)",
        Some(Separator::Spaces) => "text (spaces)",
        Some(Separator::Tabs) => "text (tabs)",
        Some(Separator::Mark(b',')) => "text (commas)",
        Some(Separator::Mark(b';')) => "text (semicolons)",
        Some(Separator::Mark(_)) => "text (bars)",
    };
    Ok(Parsed { format, storage, offset: skipped * row_bytes, shape: [found - skipped, cols] })
}

fn is_filler(byte: &u8) -> bool {
    is_separator(*byte) || matches!(byte, b'"' | b'\r' | b'\n' | 0x1a)
}

/// Where the rows of empty cells start that a spreadsheet may add at the end.
fn end_of_rows(input: &Input) -> usize {
    let mut end = input.len();
    while end > 0 {
        let start = end.saturating_sub(HEAD_BYTES);
        if let Some(last) = input.bytes(start..end).iter().rposition(|byte| !is_filler(byte)) {
            return line_end(input, start + last).unwrap_or(input.len());
        }
        end = start;
    }
    0
}

/// Looks at more and more whole lines, until they are enough.
fn opening(input: &Input) -> Result<FirstRows> {
    let mut size = HEAD_BYTES;
    loop {
        let end = line_end(input, size)?;
        let text = input.bytes(0..end);
        let enough = if size < 4 << 20 { 4 * SAMPLE_ROWS } else { 4 };
        if end == input.len()
            || size >= MAX_OPENING_BYTES
            || filled_lines(&text).nth(enough).is_some()
        {
            return FirstRows::read(&text).map_err(|(error, offset)| at_line(error, input, offset));
        }
        size = (4 * size).max(end + 2).min(MAX_OPENING_BYTES);
    }
}

struct RowParser<'a> {
    dialect: Dialect,
    /// Those that open the first row.
    tabs_before: usize,
    rule: &'a CellRule,
    bit_rule: BitRule,
    /// Whether each digit makes a set cell.
    digits: [bool; 10],
}

impl RowParser<'_> {
    fn parse(&self, line: &[u8], packed: &mut Vec<u8>) -> Result<()> {
        let Dialect { separator, indent, cols } = self.dialect;
        let (written, line) = (line, trim(line));
        if line.is_empty() {
            // To skip a row of empty cells would join the rows on either side of it.
            let mark = separator.map(Separator::byte).filter(|&mark| mark != b' ');
            let is_row =
                mark.is_some_and(|mark| written.contains(&mark)) && written.iter().all(is_filler);
            return if is_row { Err(not_a_number(b"", 0)) } else { Ok(()) };
        }
        if separator == Some(Separator::Tabs) && leading_tabs(written) != self.tabs_before {
            return Err(Error::malformed("the row starts in another column than the first"));
        }
        let out = new_row(packed, cols);
        // Whole bytes of regular zeros and ones go fast; the rest of the line goes cell by cell.
        let whole = &mut out[..if indent == 0 { cols / 8 } else { 0 }];
        let (done, used) = match separator.map(Separator::byte) {
            None => leading_bytes(line, whole, touching_digits),
            Some(mark) => leading_bytes(line, whole, |text| separated_digits(text, mark)),
        };
        self.bit_rule.apply(&mut whole[..done]);
        let (mut col, rest) = (done * 8, &line[used..]);
        let mut push = |col: &mut usize, set: bool| {
            if *col < cols {
                out[*col / 8] |= u8::from(set) << (7 - *col % 8);
            }
            *col += 1;
        };
        if let Some(separator) = separator {
            let (mut fields, mut recent) = (separator.fields(rest), Recent::NONE);
            if fields.by_ref().take(indent).any(|field| !field.is_empty()) {
                return Err(Error::malformed("the row starts further left than the first"));
            }
            loop {
                let mut text = fields.rest;
                while let Some((len, set)) = recent.recognise(text) {
                    push(&mut col, set);
                    text = &text[len..];
                }
                fields.rest = text;
                let Some(field) = fields.next() else { break };
                let set = self.sets(field, col)?;
                recent.remember(text, text.len() - fields.rest.len(), set);
                push(&mut col, set);
            }
        } else {
            for digit in rest.chunks(1) {
                let set = self.sets(digit, col)?;
                push(&mut col, set);
            }
        }
        if col != cols {
            return Err(Error::malformed(format!("{col} cells, but the first row has {cols}")));
        }
        Ok(())
    }

    /// Appends the value of each cell, once `parse` has found the line to be a row.
    fn parse_values(&self, line: &[u8], values: TextValues, out: &mut Vec<u8>) -> Result<()> {
        let mut cells = Vec::new();
        self.parse(line, &mut cells)?;
        if cells.is_empty() {
            return Ok(());
        }
        let add = |(col, field): (usize, &[u8])| {
            let value = number(field).ok_or_else(|| not_a_number(field, col))?;
            let is_set = bit(&cells, col);
            if is_set && self.other_reading(field).is_some() {
                return Err(doubtful_comma(field, col));
            }
            let stored = values.encode(value, is_set);
            out.extend(stored.map_err(|error| error.at(format_args!("cell {}", col + 1)))?);
            Ok(())
        };
        match self.dialect.separator {
            Some(separator) => {
                separator.fields(trim(line)).skip(self.dialect.indent).enumerate().try_for_each(add)
            }
            None => trim(line).chunks(1).enumerate().try_for_each(add),
        }
    }

    /// The value of a field if its comma separates thousands.
    #[inline(always)]
    fn other_reading(&self, field: &[u8]) -> Option<Number> {
        // Semicolons are there because the comma is a decimal one.
        as_thousands(field).filter(|_| self.dialect.separator != Some(Separator::Mark(b';')))
    }

    #[inline(always)]
    fn sets(&self, field: &[u8], col: usize) -> Result<bool> {
        if let [digit @ b'0'..=b'9'] = *field {
            return Ok(self.digits[usize::from(digit - b'0')]);
        }
        let set = self.rule.sets(number(field).ok_or_else(|| not_a_number(field, col))?);
        if self.other_reading(field).is_some_and(|other| self.rule.sets(other) != set) {
            return Err(doubtful_comma(field, col));
        }
        Ok(set)
    }
}

/// Packs `STEP` bytes of text to a byte while that works. Returns the bytes made and used.
#[inline(always)]
fn leading_bytes<const STEP: usize>(
    line: &[u8],
    out: &mut [u8],
    pack: impl Fn(&[u8; STEP]) -> Option<u8>,
) -> (usize, usize) {
    let pairs = line.as_chunks::<STEP>().0.iter().zip(out);
    let done = pairs.map_while(|(text, out)| pack(text).map(|cells| *out = cells)).count();
    (done, done * STEP)
}

#[cold]
fn doubtful_comma(cell: &[u8], col: usize) -> Error {
    let (place, cell) = (col + 1, quoted(cell));
    Error::malformed(format!(
        "cell {place}: the comma in {cell} may be a decimal comma or separate thousands"
    ))
}

#[cold]
fn not_a_number(cell: &[u8], col: usize) -> Error {
    let place = col + 1;
    Error::malformed(match cell {
        [] => format!("cell {place} is empty; write 0 or nan in it"),
        _ => format!("cell {place}: {} is not a number", quoted(cell)),
    })
}
