//! Finds the features in GeoJSON by their brackets alone, so that they can be parsed in parallel
//! and a bad one spoils no other.

use std::io::{BufRead, Seek, SeekFrom};
use std::ops::Range;

use serde::de::IgnoredAny;

use crate::bytes::{Input, Reader};
use crate::{Error, Result};

/// RFC 8142 puts this before each feature of a sequence.
pub(super) const RECORD_SEPARATOR: u8 = 0x1e;
/// A value in which so many lines start with `{"` has lost a bracket and is taking its neighbours.
const MOST_INNER_LINES: usize = 1024;

pub(super) enum Piece {
    /// A feature, or a geometry that stands alone.
    Feature(Range<usize>),
    /// The value of a collection's `crs`.
    Crs(Range<usize>),
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    /// The file itself, or an array of features that is all of it.
    File,
    Collection,
    Features,
    /// Nothing more can be found.
    Ended,
}

pub(super) struct Scanner {
    input: Input,
    reader: Reader,
    within: Within,
}

impl Scanner {
    pub(super) fn new(input: &Input) -> Self {
        Self { input: input.clone(), reader: input.reader(), within: Within::File }
    }

    /// Passes over the bytes for which `goes_on` holds, and gives the next, if there is one.
    fn skip_while(&mut self, mut goes_on: impl FnMut(u8) -> bool) -> Result<Option<u8>> {
        loop {
            let bytes = self.reader.fill_buf()?;
            let (found, length) = (bytes.iter().position(|&byte| !goes_on(byte)), bytes.len());
            let next = found.map(|at| bytes[at]);
            self.reader.consume(found.unwrap_or(length));
            if next.is_some() || length == 0 {
                return Ok(next);
            }
        }
    }

    fn skip_any_of(&mut self, marks: &[u8]) -> Result<Option<u8>> {
        self.skip_while(|byte| byte.is_ascii_whitespace() || marks.contains(&byte))
    }

    /// From an opening quote. A string cannot hold a line break, so that ends a broken one.
    fn skip_string(&mut self) -> Result<()> {
        self.reader.consume(1);
        let mut is_escaped = false;
        let end = self.skip_while(|byte| {
            let goes_on = byte != b'\n' && (is_escaped || byte != b'"');
            is_escaped = !is_escaped && byte == b'\\';
            goes_on
        })?;
        self.reader.consume(usize::from(end == Some(b'"')));
        Ok(())
    }

    /// The value that starts here with this byte. One that is broken ends before the first line
    /// within it that starts an object, since most files have a feature a line.
    fn value(&mut self, first: u8) -> Result<Range<usize>> {
        let start = self.reader.position();
        let (open, close) = match first {
            b'{' => (b'{', b'}'),
            b'[' => (b'[', b']'),
            b'"' => return self.skip_string().map(|()| start..self.reader.position()),
            _ => {
                self.reader.consume(1);
                self.skip_while(|byte| !b",]}\n".contains(&byte))?;
                return Ok(start..self.reader.position());
            }
        };
        let (mut depth, mut inner_lines) = (0_usize, Vec::new());
        while let Some(mark) =
            self.skip_while(|byte| ![open, close, b'"', b'\n'].contains(&byte))?
        {
            if mark == b'"' {
                self.skip_string()?;
                continue;
            }
            self.reader.consume(1);
            depth = depth + usize::from(mark == open) - usize::from(mark == close);
            let at = self.reader.position();
            if mark == b'\n'
                && let [b'{', b'"' | b' '] | [RECORD_SEPARATOR, _] = *self.input.bytes(at..at + 2)
            {
                inner_lines.push(at);
            }
            if depth == 0 || inner_lines.len() == MOST_INNER_LINES {
                break;
            }
        }
        let whole = start..self.reader.position();
        let is_sound =
            || serde_json::from_slice::<IgnoredAny>(&self.input.bytes(whole.clone())).is_ok();
        match inner_lines.first() {
            Some(&line) if depth > 0 || !is_sound() => self.go_to(line).map(|()| start..line),
            _ => Ok(whole),
        }
    }

    fn go_to(&mut self, offset: usize) -> Result<()> {
        Ok(self.reader.seek(SeekFrom::Start(offset as u64)).map(drop)?)
    }

    /// Passes the key of an object's next member, and gives it with the first byte of its value.
    fn key(&mut self) -> Result<Option<(Vec<u8>, u8)>> {
        if self.skip_any_of(b",")? != Some(b'"') {
            return Ok(None);
        }
        let key = self.value(b'"')?;
        let key = self.input.bytes(key.start..key.end.min(key.start + 16)).into_owned();
        Ok(self.skip_any_of(b":")?.map(|first| (key, first)))
    }

    /// Whether the object that starts here has features, by the first key that shows its kind.
    fn is_collection(&mut self) -> Result<bool> {
        self.reader.consume(1);
        while let Some((key, first)) = self.key()? {
            match &key[..] {
                br#""features""# => return Ok(first == b'['),
                br#""geometry""# | br#""coordinates""# => break,
                _ => self.value(first)?,
            };
        }
        Ok(false)
    }

    fn piece(&mut self) -> Result<Option<Piece>> {
        loop {
            match self.within {
                Within::Ended => return Ok(None),
                Within::File => {
                    let between = [b',', b'[', b']', RECORD_SEPARATOR];
                    let Some(first) = self.skip_any_of(&between)? else { return Ok(None) };
                    let start = self.reader.position();
                    if first != b'{' {
                        self.skip_while(|byte| byte != b'\n')?;
                        return Ok(Some(Piece::Feature(start..self.reader.position())));
                    }
                    if !self.is_collection()? {
                        self.go_to(start)?;
                        return Ok(Some(Piece::Feature(self.value(first)?)));
                    }
                    self.go_to(start + 1)?;
                    self.within = Within::Collection;
                }
                Within::Collection => match self.key()? {
                    Some((key, b'[')) if key == br#""features""# => {
                        self.reader.consume(1);
                        self.within = Within::Features;
                    }
                    Some((key, first)) => {
                        let value = self.value(first)?;
                        if key == br#""crs""# {
                            return Ok(Some(Piece::Crs(value)));
                        }
                    }
                    None => self.close(b'}', Within::File)?,
                },
                Within::Features => match self.skip_any_of(b",")? {
                    Some(b']') | None => self.close(b']', Within::Collection)?,
                    Some(first) => return Ok(Some(Piece::Feature(self.value(first)?))),
                },
            }
        }
    }

    fn close(&mut self, bracket: u8, outer: Within) -> Result<()> {
        if self.skip_any_of(&[])? != Some(bracket) {
            let why =
                format!("the collection is cut short or damaged: expected `{}`", bracket as char);
            return Err(Error::malformed(why).at_byte(self.reader.position()));
        }
        self.reader.consume(1);
        self.within = outer;
        Ok(())
    }
}

impl Iterator for Scanner {
    type Item = Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        self.piece().inspect_err(|_| self.within = Within::Ended).transpose()
    }
}
