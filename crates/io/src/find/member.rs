//! One member of a zip archive, and the way to its bytes.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use zip::CompressionMethod;

use crate::bytes::{Input, Io, MAX_STREAM_BYTES, extension_bytes, zstd_decoder};
use crate::os::Stamp;
use crate::support::control::{Control, FileProgress};
use crate::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

pub(super) fn has_archive_name(path: &Path) -> bool {
    extension_bytes(path).eq_ignore_ascii_case(b"zip")
}

pub(super) struct Archive {
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp,
    pub(super) io: Io,
    /// Open only while some task holds it, so that thousands of archives cost no descriptors.
    pub(super) open: Mutex<Weak<Input>>,
    /// An archive that came through a pipe and cannot be opened again.
    pub(super) _held: Option<Arc<Input>>,
}

impl Archive {
    pub(super) fn open(&self, control: &Control) -> Result<Arc<Input>> {
        let mut open = self.open.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(input) = open.upgrade() {
            return Ok(input);
        }
        // Its members count towards the progress, each for its own bytes.
        let progress = Arc::new(FileProgress::new(control, 0));
        let input = Arc::new(Input::open(&self.path, self.stamp, self.io, progress)?);
        *open = Arc::downgrade(&input);
        Ok(input)
    }
}

#[derive(Clone)]
pub struct Member {
    pub(super) archive: Arc<Archive>,
    pub(super) start: u64,
    pub(super) stored_size: u64,
    pub(super) size: u64,
    pub(super) method: CompressionMethod,
    pub(super) checksum: u32,
    pub(super) encrypted: bool,
}

impl Member {
    pub(super) fn stored_size(&self) -> u64 {
        self.stored_size
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    /// Where it lies in its archive, which tells it from the other members.
    pub(super) fn start(&self) -> u64 {
        self.start
    }

    pub(super) fn archive_path(&self) -> &Path {
        &self.archive.path
    }

    /// Keeps the archive open for as long as the result lives.
    pub(super) fn hold(&self, control: &Control) -> Option<Arc<Input>> {
        self.archive.open(control).ok()
    }

    pub(super) fn extract(
        &self,
        path: &Path,
        progress: &Arc<FileProgress>,
        vet: &dyn Fn(&Input) -> Result<()>,
    ) -> Result<Input> {
        if self.encrypted {
            return Err(Error::unsupported("the zip member is encrypted"));
        }
        if self.size > MAX_STREAM_BYTES {
            let gib = MAX_STREAM_BYTES >> 30;
            return Err(Error::limit(format!("the zip member is past the limit of {gib} GiB")));
        }
        let archive = self.archive.open(&progress.control)?;
        let mut reader = archive.reader();
        reader.seek(SeekFrom::Start(self.start))?;
        let stored = reader.take(self.stored_size);
        let decoder: Box<dyn Read> = match self.method {
            CompressionMethod::STORE => Box::new(stored),
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(stored)),
            CompressionMethod::DEFLATE64 => {
                Box::new(deflate64::Deflate64Decoder::with_buffer(stored))
            }
            CompressionMethod::ZSTD => Box::new(zstd_decoder(stored)?),
            other => {
                return Err(Error::unsupported(format!(
                    "zip compression {other} is not supported"
                )));
            }
        };
        let mut checked = flate2::CrcReader::new(decoder.take(self.size));
        let input = Input::from_stream(path, &mut checked, self.archive.io, progress, vet);
        archive.verify()?;
        let input = input?;
        if checked.crc().sum() != self.checksum || input.len() as u64 != self.size {
            return Err(Error::malformed("the zip member is damaged: its checksum does not match"));
        }
        Ok(input)
    }
}
