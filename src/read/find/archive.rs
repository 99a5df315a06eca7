//! Zip archives, whose members join the batch as files of their own.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use zip::{CompressionMethod, ZipArchive};

use super::entry::{Entry, Origin};
use crate::read::bytes::{Input, Io, MAX_STREAM_BYTES, Stamp, extension};
use crate::support::control::{Control, FileProgress};
use crate::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

struct Archive {
    path: PathBuf,
    stamp: Stamp,
    io: Io,
    /// Open only while some task holds it, so that thousands of archives cost no descriptors.
    open: Mutex<Weak<Input>>,
    /// An archive that came through a pipe and cannot be opened again.
    _held: Option<Arc<Input>>,
}

impl Archive {
    fn open(&self, control: &Control) -> Result<Arc<Input>> {
        let mut open = self.open.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let input = match open.upgrade() {
            Some(input) => input,
            None => Arc::new(Input::open(
                &self.path,
                self.stamp,
                self.io,
                FileProgress::new(control, 0),
            )?),
        };
        *open = Arc::downgrade(&input);
        Ok(input)
    }
}

pub(crate) struct Member {
    archive: Arc<Archive>,
    start: u64,
    stored_size: u64,
    size: u64,
    method: CompressionMethod,
    checksum: u32,
    encrypted: bool,
}

/// The members that `wanted` takes, and the number of the others. `None` if the archive is a
/// NumPy `.npz` under another name.
pub(super) fn list(
    entry: &Entry,
    io: Io,
    control: &Control,
    wanted: &dyn Fn(&Path) -> bool,
) -> Result<Option<(Vec<Entry>, u64)>> {
    let held = if let Origin::Held(input) = &entry.origin {
        Some(Arc::new(Input::clone(input)))
    } else {
        None
    };
    let open = Mutex::new(held.as_ref().map_or_else(Weak::new, Arc::downgrade));
    let archive =
        Arc::new(Archive { path: entry.path.clone(), stamp: entry.stamp, io, open, _held: held });
    let input = archive.open(control)?;
    let damaged = |error| Error::malformed(error).at("zip");
    let mut zip = ZipArchive::new(input.reader()).map_err(damaged)?;
    if extension(&entry.path) != "zip" && zip.file_names_raw().all(|name| name.ends_with(b".npy")) {
        return Ok(None);
    }
    if zip.has_duplicate_names() {
        return Err(Error::unsupported("zip: two members have the same name"));
    }
    let (mut members, mut skipped, mut stored_total) = (Vec::new(), 0, 0u64);
    for index in 0..zip.len() {
        let file = zip.by_index_raw(index).map_err(damaged)?;
        let mut path = entry.path.clone().into_os_string();
        path.extend(["/", &file.name().map_err(damaged)?].map(std::ffi::OsStr::new));
        let path = PathBuf::from(path);
        if !file.is_file() || !wanted(&path) {
            skipped += u64::from(!file.is_dir());
            continue;
        }
        stored_total = stored_total.saturating_add(file.compressed_size());
        let member = Member {
            archive: Arc::clone(&archive),
            start: file.data_start().unwrap_or_default(),
            stored_size: file.compressed_size(),
            size: file.size(),
            method: file.compression(),
            checksum: file.crc32(),
            encrypted: file.encrypted(),
        };
        members.push(Entry::new(path, false, entry.stamp, Origin::Member(Box::new(member))));
    }
    // Members that share their bytes are how a small archive claims to hold petabytes.
    if stored_total > input.len() as u64 {
        return Err(Error::malformed("zip: the members claim more bytes than the archive has"));
    }
    input.verify()?;
    Ok(Some((members, skipped)))
}

impl Member {
    pub(super) fn stored_size(&self) -> u64 {
        self.stored_size
    }

    pub(super) fn archive_path(&self) -> &Path {
        &self.archive.path
    }

    /// Keeps the archive open for as long as the result lives.
    pub(crate) fn hold(&self, control: &Control) -> Option<Arc<Input>> {
        self.archive.open(control).ok()
    }

    pub(super) fn extract(
        &self,
        path: &Path,
        control: &Control,
        vet: &dyn Fn(&Input) -> Result<()>,
    ) -> Result<Input> {
        if self.encrypted {
            return Err(Error::unsupported("the zip member is encrypted"));
        }
        if self.size > MAX_STREAM_BYTES {
            let gib = MAX_STREAM_BYTES >> 30;
            return Err(Error::limit(format!("the zip member is past the limit of {gib} GiB")));
        }
        let archive = self.archive.open(control)?;
        let mut reader = archive.reader();
        reader.seek(SeekFrom::Start(self.start))?;
        let stored = reader.take(self.stored_size);
        let decoder: Box<dyn Read> = match self.method {
            CompressionMethod::STORE => Box::new(stored),
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(stored)),
            CompressionMethod::ZSTD => Box::new(zstd::Decoder::with_buffer(stored)?),
            other => {
                return Err(Error::unsupported(format!(
                    "zip compression {other} is not supported"
                )));
            }
        };
        let mut checked = flate2::CrcReader::new(decoder.take(self.size));
        let input = Input::from_stream(path, &mut checked, control, vet);
        archive.verify()?;
        let input = input?;
        if checked.crc().sum() != self.checksum || input.len() as u64 != self.size {
            return Err(Error::malformed("the zip member is damaged: its checksum does not match"));
        }
        Ok(input)
    }
}
