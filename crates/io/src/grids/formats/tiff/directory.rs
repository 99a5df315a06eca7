//! The chain of image file directories, and the values of their tags.

use std::collections::HashSet;

use gridmill_core::grid::samples::{SampleKind, SampleType};

use crate::bytes::Input;
use crate::{Error, Result};

/// Directories of one file.
const MAX_DIRECTORIES: usize = 1 << 20;
/// Tags of one directory.
const MAX_TAGS: u64 = 4096;

/// A tag's number and name.
#[derive(Clone, Copy)]
pub(super) struct Tag(pub(super) u16, pub(super) &'static str);

pub(super) fn malformed_at(offset: u64, message: impl std::fmt::Display) -> Error {
    Error::malformed(message).at_byte(offset as usize)
}

/// The file, read in its byte order.
#[derive(Clone)]
pub(super) struct File {
    pub(super) input: Input,
    pub(super) big_endian: bool,
}

impl File {
    fn load(&self, bytes: &[u8]) -> u64 {
        SampleType { kind: SampleKind::Unsigned, bytes: bytes.len(), big_endian: self.big_endian }
            .load(bytes)
    }

    /// Fails unless the file has `len` bytes at `offset`.
    pub(super) fn check(
        &self,
        offset: u64,
        len: u64,
        what: &str,
    ) -> Result<std::ops::Range<usize>> {
        match offset.checked_add(len).filter(|&end| end <= self.input.len() as u64) {
            Some(end) => Ok(offset as usize..end as usize),
            None => Err(malformed_at(offset, format!("the file is cut short in {what}"))),
        }
    }

    fn integer(&self, offset: u64, width: u64, what: &str) -> Result<u64> {
        Ok(self.load(&self.input.bytes(self.check(offset, width, what)?)))
    }
}

/// The values of one tag, left in the file.
#[derive(Clone, Copy)]
pub(super) struct Field {
    tag: u16,
    kind: u16,
    pub(super) count: u64,
    offset: u64,
}

impl Field {
    /// The bytes of one value, which must be a whole number.
    fn integer_width(self) -> Result<u64> {
        if !matches!(self.kind, 1 | 3 | 4 | 6..=9 | 13 | 16..=18) {
            return Err(malformed_at(
                self.offset,
                format!("tag {} is not a whole number", self.tag),
            ));
        }
        Ok(width(self.kind))
    }
}

/// The bytes of one value of a field type.
fn width(kind: u16) -> u64 {
    match kind {
        3 | 8 => 2,
        4 | 9 | 11 | 13 => 4,
        5 | 10 | 12 | 16..=18 => 8,
        _ => 1,
    }
}

#[derive(Clone)]
pub(super) struct Directory {
    pub(super) file: File,
    pub(super) offset: u64,
    fields: Vec<Field>,
}

impl Directory {
    pub(super) fn field(&self, tag: Tag) -> Result<Option<Field>> {
        let field = self.fields.iter().find(|field| field.tag == tag.0 && field.count > 0);
        let Some(&field) = field else { return Ok(None) };
        self.file.check(field.offset, field.count.saturating_mul(width(field.kind)), tag.1)?;
        Ok(Some(field))
    }

    /// One of the `count` values of a field of whole numbers.
    pub(super) fn integer_at(&self, field: Field, index: u64) -> Result<u64> {
        let width = field.integer_width()?;
        self.file.integer(field.offset + index * width, width, "a tag")
    }

    pub(super) fn integer(&self, tag: Tag) -> Result<Option<u64>> {
        self.field(tag)?.map(|field| self.integer_at(field, 0)).transpose()
    }

    /// The first `most` values of a tag, and none if it is absent.
    pub(super) fn integers(&self, tag: Tag, most: u64) -> Result<Vec<u64>> {
        let Some(field) = self.field(tag)? else { return Ok(Vec::new()) };
        let width = field.integer_width()?;
        let range = self.file.check(field.offset, field.count.min(most) * width, tag.1)?;
        let bytes = self.file.input.bytes(range);
        Ok(bytes.chunks(width as usize).map(|value| self.file.load(value)).collect())
    }

    /// The first of a tag's fractions, unless it is none or 0.
    pub(super) fn rational(&self, tag: Tag) -> Result<Option<f64>> {
        let Some(field) = self.field(tag)?.filter(|field| field.kind == 5) else { return Ok(None) };
        let part = |at: u64| self.file.integer(field.offset + at, 4, tag.1).map(|part| part as f64);
        Ok(Some(part(0)? / part(4)?).filter(|value| value.is_normal()))
    }

    pub(super) fn floats(&self, tag: Tag, most: u64) -> Result<Vec<f64>> {
        let Some(field) = self.field(tag)? else { return Ok(Vec::new()) };
        let float = |index| match field.kind {
            11 => Ok(f32::from_bits(self.file.integer(field.offset + 4 * index, 4, tag.1)? as u32)
                .into()),
            12 => Ok(f64::from_bits(self.file.integer(field.offset + 8 * index, 8, tag.1)?)),
            _ => Ok(self.integer_at(field, index)? as f64),
        };
        (0..field.count.min(most)).map(float).collect()
    }

    /// How many values a tag has.
    pub(super) fn count(&self, tag: Tag) -> u64 {
        self.fields.iter().find(|field| field.tag == tag.0).map_or(0, |field| field.count)
    }

    /// A copy of the first `most` bytes of a tag, and none if it is absent.
    pub(super) fn bytes(&self, tag: Tag, most: u64) -> Result<Vec<u8>> {
        let Some(Field { offset, count, .. }) = self.field(tag)? else { return Ok(Vec::new()) };
        Ok(self.file.input.bytes(offset as usize..(offset + count.min(most)) as usize).into_owned())
    }

    /// The text in the first `most` bytes of a tag, unless it is blank.
    pub(super) fn text(&self, tag: Tag, most: u64) -> Result<Option<String>> {
        let bytes = self.bytes(tag, most)?;
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii();
        Ok((!text.is_empty()).then(|| String::from_utf8_lossy(text).into()))
    }
}

/// Follows the chain of directories.
pub(super) struct Chain {
    file: File,
    /// The bytes of an offset: 4, or 8 in BigTIFF.
    word: u64,
    next: u64,
    seen: HashSet<u64>,
    /// Bytes that are not yet part of a directory. Overlapping ones would take quadratic time.
    room: u64,
}

impl Chain {
    pub(super) fn new(input: &Input) -> Result<Self> {
        let file = File { input: input.clone(), big_endian: input.bytes(0..2).starts_with(b"MM") };
        let word = if file.integer(2, 2, "the header")? == 43 { 8 } else { 4 };
        let next = file.integer(word, word, "the header")?;
        Ok(Self { file, word, next, seen: HashSet::new(), room: input.len() as u64 })
    }

    pub(super) fn next(&mut self) -> Result<Option<Directory>> {
        let (offset, word, file) = (std::mem::take(&mut self.next), self.word, &self.file);
        if offset == 0 {
            return Ok(None);
        }
        let (count_bytes, entry_bytes) = if word == 8 { (8, 20) } else { (2, 12) };
        let count = file.integer(offset, count_bytes, "a directory")?;
        if count > MAX_TAGS || self.seen.len() == MAX_DIRECTORIES {
            return Err(Error::limit(format!(
                "past the limit of {MAX_DIRECTORIES} directories of {MAX_TAGS} tags"
            ))
            .at_byte(offset as usize));
        }
        let entries = file.check(offset + count_bytes, count * entry_bytes, "a directory")?;
        if !self.seen.insert(offset) || self.room < entries.len() as u64 {
            return Err(malformed_at(offset, "the directories form a loop"));
        }
        self.room -= entries.len() as u64;
        let bytes = file.input.bytes(entries.clone());
        let starts = (entries.start as u64..).step_by(entry_bytes as usize);
        let fields = bytes.chunks(entry_bytes as usize).zip(starts).map(|(entry, start)| {
            let (tag, kind) = (file.load(&entry[..2]) as u16, file.load(&entry[2..4]) as u16);
            let (count, value) = entry[4..].split_at(word as usize);
            let count = file.load(count);
            let is_inline = count.saturating_mul(width(kind)) <= word;
            let offset = if is_inline { start + 4 + word } else { file.load(value) };
            Field { tag, kind, count, offset }
        });
        let fields = fields.collect();
        self.next = file.integer(entries.end as u64, word, "a directory")?;
        Ok(Some(Directory { file: file.clone(), offset, fields }))
    }
}
