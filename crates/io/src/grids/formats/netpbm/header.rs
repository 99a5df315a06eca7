//! The text that opens a Netpbm image.

use std::io::BufRead;

use gridmill_core::support::limits::check_shape;

use crate::bytes::Reader;
use crate::{Error, Result};

/// Bytes of one word of a header.
const MAX_WORD: usize = 64;
/// Bands of a PAM image.
const MAX_DEPTH: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Header {
    /// The character after the `P`.
    pub(super) kind: u8,
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) bands: usize,
    pub(super) maxval: u32,
    /// Whether the last band is opacity.
    pub(super) alpha: bool,
    pub(super) big_endian: bool,
    /// Whether the header's first line ends in CR LF.
    pub(super) crlf: bool,
    /// Where the raster starts.
    pub(super) body: usize,
}

impl Header {
    /// Reads the header at the reader's position.
    pub(super) fn read(reader: &mut Reader) -> Result<Self> {
        skip_blanks(reader)?;
        let start = reader.position();
        let mut words = HeaderWords { reader, word: [0; MAX_WORD], len: 0, start };
        words.header().map_err(|error| error.at_byte(words.start))
    }

    pub(super) fn is_plain(&self) -> bool {
        matches!(self.kind, b'1'..=b'3')
    }

    pub(super) fn sample_bytes(&self) -> usize {
        match self.kind {
            b'f' | b'F' => 4,
            _ if self.maxval > 255 => 2,
            _ => 1,
        }
    }

    /// The fewest bytes that hold the raster.
    pub(super) fn body_bytes(&self) -> usize {
        let samples = self.rows * self.cols * self.bands;
        match self.kind {
            b'1' => samples,
            b'2' | b'3' => (2 * samples).saturating_sub(1),
            b'4' => self.rows * self.cols.div_ceil(8),
            _ => samples * self.sample_bytes(),
        }
    }
}

/// Moves past white space and comments, and returns the byte that follows.
pub(super) fn skip_blanks(reader: &mut Reader) -> Result<Option<u8>> {
    let mut in_comment = false;
    loop {
        let window = reader.fill_buf()?;
        let found = window.iter().position(|&byte| {
            in_comment = byte == b'#' || (in_comment && !matches!(byte, b'\n' | b'\r'));
            !in_comment && !is_blank(byte)
        });
        let (count, next) = found.map_or((window.len(), None), |at| (at, Some(window[at])));
        reader.consume(count);
        if count == 0 || next.is_some() {
            return Ok(next);
        }
    }
}

pub(super) fn goes_on(at: usize) -> Error {
    Error::malformed("data goes on after the image that the header declares").at_byte(at)
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

struct HeaderWords<'a> {
    reader: &'a mut Reader,
    word: [u8; MAX_WORD],
    len: usize,
    /// Where the last word starts.
    start: usize,
}

impl HeaderWords<'_> {
    fn header(&mut self) -> Result<Header> {
        let kind = match (self.byte()?, self.byte()?) {
            (Some(b'P'), Some(kind @ (b'1'..=b'7' | b'f' | b'F'))) => kind,
            _ => return Err(Error::malformed("not the start of an image in the format netpbm")),
        };
        let crlf = self.reader.fill_buf()?.starts_with(b"\r\n");
        let (width, height, mut maxval);
        let mut depth = if matches!(kind, b'3' | b'6' | b'F') { 3 } else { 1 };
        let (mut alpha, mut big_endian) = (false, true);
        if kind == b'7' {
            let mut fields = [None; 4];
            loop {
                match self.next()? {
                    b"WIDTH" => fields[0] = Some(self.number("width")?),
                    b"HEIGHT" => fields[1] = Some(self.number("height")?),
                    b"DEPTH" => fields[2] = Some(self.number("depth")?),
                    b"MAXVAL" => fields[3] = Some(self.number("maxval")?),
                    b"ENDHDR" => break,
                    b"TUPLTYPE" => alpha = self.rest_of_line()?.ends_with(b"_ALPHA"),
                    _ => return Err(Error::malformed("not a line of a PAM header")),
                }
            }
            let [Some(w), Some(h), Some(d), Some(m)] = fields else {
                return Err(Error::malformed("the header lacks WIDTH, HEIGHT, DEPTH or MAXVAL"));
            };
            (width, height, depth, maxval) = (w, h, d, m);
        } else {
            (width, height, maxval) = (self.number("width")?, self.number("height")?, 1);
            match kind {
                b'1' | b'4' => {}
                b'f' | b'F' => big_endian = self.parse::<f64>("scale")? > 0.0,
                _ => maxval = self.number("maxval")?,
            }
        }
        let (rows, cols) = check_shape(height, width)?;
        if rows == 0 || cols == 0 {
            return Err(Error::malformed(format!("an image of {rows}x{cols} has no cells")));
        }
        if !(1..=65535).contains(&maxval) {
            return Err(Error::malformed(format!("maxval {maxval} is not from 1 to 65535")));
        }
        if !(1..=MAX_DEPTH).contains(&depth) {
            return Err(Error::limit(format!("depth {depth} is not from 1 to {MAX_DEPTH}")));
        }
        // One blank ends the header. A comment may come first, and then its line break is it.
        if self.peek()? == Some(b'#') {
            self.rest_of_line()?;
        }
        self.byte()?;
        let (bands, maxval, body) = (depth as usize, maxval as u32, self.reader.position());
        let alpha = alpha && bands > 1;
        Ok(Header { kind, rows, cols, bands, maxval, alpha, big_endian, crlf, body })
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    fn byte(&mut self) -> Result<Option<u8>> {
        Ok(self.peek()?.inspect(|_| self.reader.consume(1)))
    }

    fn next(&mut self) -> Result<&[u8]> {
        skip_blanks(self.reader)?.ok_or_else(|| Error::malformed("the header is cut short"))?;
        (self.start, self.len) = (self.reader.position(), 0);
        while let Some(byte) = self.peek()?.filter(|&byte| !is_blank(byte) && byte != b'#') {
            let slot = self.word.get_mut(self.len);
            *slot.ok_or_else(|| Error::malformed("not a Netpbm header"))? = byte;
            self.len += 1;
            self.reader.consume(1);
        }
        Ok(&self.word[..self.len])
    }

    /// Moves to the line break, and returns the start of what came before it.
    fn rest_of_line(&mut self) -> Result<&[u8]> {
        self.len = 0;
        while let Some(byte) = self.peek()?.filter(|byte| !matches!(byte, b'\n' | b'\r')) {
            if self.len < MAX_WORD {
                self.word[self.len] = byte;
                self.len += 1;
            }
            self.reader.consume(1);
        }
        Ok(self.word[..self.len].trim_ascii())
    }

    fn parse<T: std::str::FromStr>(&mut self, what: &str) -> Result<T> {
        let word = String::from_utf8_lossy(self.next()?);
        word.parse().map_err(|_| Error::malformed(format!("{word:?} is no {what}")))
    }

    fn number(&mut self, what: &str) -> Result<u64> {
        self.parse(what)
    }
}
