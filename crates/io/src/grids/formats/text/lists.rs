//! Text grids as nested lists: JSON, Python, C initialisers and NumPy's printout.
//!
//! A list of numbers is a row, and a list of rows is a grid. Line breaks mean nothing.

use std::io::BufRead;

use gridmill_core::grid::{CellRule, Number, bit};

use super::fields::{is_binary, number};
use super::opening::looks_like_rows;
use super::parsed::Parsed;
use super::recent::Recent;
use crate::bytes::Input;
use crate::grids::bits::{BitRule, separated_digits};
use crate::grids::canvas::{Canvas, RowWriter, check_decoded, check_row};
use crate::grids::item::until_error;
use crate::grids::lines::{at_line, lines, quoted};
use crate::grids::text_values::{TextValues, VALUE_BYTES};
use crate::{Error, Result};

/// Lists inside lists: rows, grids and a stack of them.
const MAX_DEPTH: usize = 3;
/// Bytes of one number, or of one row of digits in quotes.
const MAX_WORD_BYTES: usize = 1 << 20;

fn is_opener(byte: &u8) -> bool {
    matches!(byte, b'[' | b'{')
}

fn is_delimiter(byte: u8) -> bool {
    matches!(byte, b'[' | b']' | b'{' | b'}' | b'(' | b')' | b',' | b';' | b'"' | b'\'' | ..=b' ')
}

/// Where the lists start, after any title, `name =` or `array(`.
pub(super) fn find(head: &[u8]) -> Option<usize> {
    let first = memchr::memchr2(b'[', b'{', head)?;
    if looks_like_rows(&head[..first]) && head[..first].trim_ascii().contains(&b'\n') {
        return None;
    }
    lines(head).take(64).find_map(|(offset, line)| {
        let line = &line[..line.len().min(256)];
        (0..line.len()).filter(|&at| is_opener(&line[at])).find_map(|at| {
            let before = line[..at].trim_ascii();
            let introduced = matches!(before, [] | [b'"' | b'\''] | [.., b'=' | b'(']);
            let mut words =
                head[offset + at..head.len().min(offset + 1024)].split(|&byte| is_delimiter(byte));
            let word = words.find(|word| !word.is_empty()).filter(|_| introduced)?;
            number(word).map(|_| offset + at)
        })
    })
}

/// Whether the lists from `start` hold rows of numbers, and follow no more than a title.
pub(super) fn looks_like_grid(head: &[u8], start: usize) -> bool {
    let text = &head[start..head.len().min(start + 4096)];
    let end = text.iter().rposition(|byte| matches!(byte, b']' | b'}' | b',' | b' ')).unwrap_or(0);
    let mut words = text[..end].split(|&byte| is_delimiter(byte)).filter(|word| !word.is_empty());
    let is_flat = text.iter().filter(|byte| is_opener(byte)).count() == 1;
    lines(&head[..start]).nth(4).is_none()
        && !head[..start].contains(&b'{')
        && (!is_flat || words.clone().all(is_binary))
        && words.all(|word| number(word).is_some() || word.starts_with(b"dtype"))
}

pub(super) fn read(
    input: &Input,
    start: usize,
    rule: &CellRule,
    values: Option<TextValues>,
) -> Result<Box<dyn Iterator<Item = Result<Parsed>> + Send>> {
    let (input, rule) = (input.clone(), rule.clone());
    let bit_rule = BitRule::new(&rule)?;
    let (mut reader, mut depth) = (input.reader(), 0);
    reader.consume(start);
    Ok(until_error(move || {
        let canvas = Canvas::default();
        let mut parser = Parser::new(canvas.rows_from(0), &rule, bit_rule, depth);
        parser.values = values;
        loop {
            let window = reader.fill_buf()?;
            let mut used = 0;
            let done =
                if window.is_empty() { parser.end() } else { parser.feed(window, &mut used) };
            reader.consume(used);
            let offset = reader.position().saturating_sub(1);
            if done.map_err(|error| at_line(error, &input, offset))? {
                break;
            }
        }
        parser.writer.flush()?;
        let Parser { rows, cols, .. } = parser;
        depth = parser.depth;
        if rows == 0 {
            return Ok(None);
        }
        check_decoded(rows as u64, cols as u64)?;
        let row_bytes = values.map_or(cols.div_ceil(8), |_| cols * VALUE_BYTES);
        let storage = canvas.finish(&input, rows * row_bytes)?;
        Ok(Some(Parsed { format: "text (lists)", storage, offset: 0, shape: [rows, cols] }))
    }))
}

/// Parses one grid, from text that comes in pieces.
struct Parser<'a> {
    writer: RowWriter<'a>,
    rule: &'a CellRule,
    bit_rule: BitRule,
    /// What `row` holds, if not bits.
    values: Option<TextValues>,
    depth: usize,
    /// The depth of the cells, once one has been seen.
    cell_depth: Option<usize>,
    just_opened: bool,
    word: Vec<u8>,
    row: Vec<u8>,
    col: usize,
    rows: usize,
    cols: usize,
}

impl<'a> Parser<'a> {
    fn new(writer: RowWriter<'a>, rule: &'a CellRule, bit_rule: BitRule, depth: usize) -> Self {
        let (word, row, cell_depth, just_opened) = (Vec::new(), Vec::new(), None, false);
        Self {
            writer,
            rule,
            bit_rule,
            values: None,
            depth,
            cell_depth,
            just_opened,
            word,
            row,
            col: 0,
            rows: 0,
            cols: 0,
        }
    }

    /// Takes text from `used` on, and says whether the grid is complete.
    fn feed(&mut self, text: &[u8], used: &mut usize) -> Result<bool> {
        // Where the text of the next cell starts, while nothing but separators has come since.
        let (mut recent, mut cell_start) = (Recent::NONE, None);
        loop {
            if self.col > 0 && self.word.is_empty() && self.values.is_none() {
                let skipped = self.familiar_cells(&text[*used..], &recent)?;
                *used += skipped;
                cell_start = if skipped > 0 { Some(*used) } else { cell_start };
            }
            let Some(&byte) = text.get(*used) else { return Ok(false) };
            *used += 1;
            if !is_delimiter(byte) {
                if self.word.len() == MAX_WORD_BYTES {
                    return Err(Error::limit("a word is past the limit of 1 MiB"));
                }
                self.word.push(byte);
                continue;
            }
            let col = self.col;
            self.end_word(matches!(byte, b'"' | b'\''))?;
            if matches!(byte, b'[' | b'{' | b']' | b'}') {
                cell_start = None;
                match is_opener(&byte) {
                    true => self.open()?,
                    false if self.close()? => return Ok(true),
                    false => {}
                }
            } else if self.col > col
                && let Some(start) = cell_start.replace(*used)
            {
                recent.remember(&text[start..], *used - start, bit(&self.row, col));
            }
        }
    }

    /// Takes the cells that need no parsing, and returns the bytes that they use.
    #[inline(always)]
    fn familiar_cells(&mut self, text: &[u8], recent: &Recent) -> Result<usize> {
        let mut rest = text;
        loop {
            if self.col.is_multiple_of(8)
                && let Some(cells) = rest.first_chunk().and_then(|t| separated_digits(t, b','))
            {
                let mut cells = [cells];
                self.bit_rule.apply(&mut cells);
                check_row(self.row.len() as u64)?;
                self.row.push(cells[0]);
                (self.col, rest) = (self.col + 8, &rest[16..]);
            } else if let Some((len, set)) = recent.recognise(rest) {
                self.push(set)?;
                rest = &rest[len..];
            } else {
                return Ok(text.len() - rest.len());
            }
        }
    }

    fn end(&mut self) -> Result<bool> {
        self.end_word(false)?;
        if self.depth > 0 {
            return Err(Error::malformed("the file ends inside a list"));
        }
        Ok(true)
    }

    fn open(&mut self) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(Error::limit(format!("lists are nested more than {MAX_DEPTH} deep")));
        }
        if self.cell_depth == Some(self.depth) {
            return Err(Error::malformed("a list stands where a number should"));
        }
        (self.depth, self.just_opened) = (self.depth + 1, true);
        Ok(())
    }

    fn close(&mut self) -> Result<bool> {
        if self.depth == 0 || self.just_opened {
            let what =
                if self.just_opened { "a list is empty" } else { "a bracket closes no list" };
            return Err(Error::malformed(what));
        }
        self.depth -= 1;
        // Rows without a list around them go on to the end of the file.
        if self.col > 0 { self.end_row().map(|()| false) } else { Ok(self.rows > 0) }
    }

    #[inline]
    fn end_word(&mut self, in_quotes: bool) -> Result<()> {
        if self.word.is_empty() {
            return Ok(());
        }
        let word = std::mem::take(&mut self.word);
        let is_digits = word.len() > 1 && is_binary(&word);
        match number(&word) {
            // Names and keywords may stand between lists, as in `dtype=uint8`.
            None if self.depth == 0 => {}
            None => return Err(Error::malformed(format!("{} is not a number", quoted(&word)))),
            Some(_)
                if self.depth == 0 || *self.cell_depth.get_or_insert(self.depth) != self.depth =>
            {
                return Err(Error::malformed(format!("{} stands outside a row", quoted(&word))));
            }
            Some(_) if is_digits && in_quotes && self.depth == 1 && self.col == 0 => {
                let BitRule { zero, one } = self.bit_rule;
                for &digit in &word {
                    let set = if digit == b'1' { one } else { zero };
                    self.push_value(Number::Integer((digit - b'0').into()), set)?;
                }
                self.end_row()?;
            }
            Some(_) if is_digits && word[0] == b'0' => {
                let word = quoted(&word);
                return Err(Error::malformed(format!("{word} needs separators between its cells")));
            }
            Some(value) => self.push_value(value, self.rule.sets(value))?,
        }
        (self.word, self.just_opened) = (word, false);
        self.word.clear();
        Ok(())
    }

    #[inline]
    fn push_value(&mut self, value: Number, set: bool) -> Result<()> {
        let Some(values) = self.values else { return self.push(set) };
        check_row(self.row.len() as u64)?;
        self.row.extend(values.encode(value, set)?);
        self.col += 1;
        Ok(())
    }

    #[inline]
    fn push(&mut self, set: bool) -> Result<()> {
        if self.col.is_multiple_of(8) {
            check_row(self.row.len() as u64)?;
            self.row.push(0);
        }
        self.row[self.col / 8] |= u8::from(set) << (7 - self.col % 8);
        self.col += 1;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        let Self { col, cols, rows, .. } = *self;
        if rows > 0 && col != cols {
            let message = format!("row {rows} has {col} cells, but the first row has {cols}");
            return Err(Error::malformed(message));
        }
        self.writer.next(self.row.len())?.copy_from_slice(&self.row);
        self.row.clear();
        (self.rows, self.cols, self.col) = (rows + 1, col, 0);
        Ok(())
    }
}
