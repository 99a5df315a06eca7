//! The stored bytes of an array's chunks, each a file or a part of a shard.

use std::path::PathBuf;

use super::codec::{self, Codec};
use super::metadata::{Metadata, Shard};
use crate::bytes::Input;
use crate::grids::recent::Recent;
use crate::{Error, Result};

/// The chunks that hold one slice.
const MAX_CHUNKS_A_SLICE: usize = 1 << 24;
/// Both numbers of a shard's index for a chunk that is not there.
const ABSENT: u64 = u64::MAX;

pub(super) struct Chunks {
    pub(super) store: Input,
    folder: PathBuf,
    pub(super) array: Metadata,
    pub(super) shape: Vec<usize>,
    /// Decoded chunks by their numbers, for reading samples. An absent one is empty.
    pub(super) recent: Recent<Vec<usize>, Vec<u8>>,
}

/// The last file that one worker opened: its name and, if it is there, its bytes and any index.
#[derive(Default)]
pub(super) struct OpenChunks(String, Option<(Input, Vec<u8>)>);

impl Chunks {
    pub(super) fn new(
        store: Input,
        folder: PathBuf,
        array: Metadata,
        shape: Vec<usize>,
    ) -> Result<Self> {
        let counts =
            shape.iter().zip(&array.chunk).rev().take(2).map(|(side, chunk)| side.div_ceil(*chunk));
        if counts.product::<usize>() > MAX_CHUNKS_A_SLICE {
            return Err(Error::limit(format!(
                "a slice is past the limit of {MAX_CHUNKS_A_SLICE} chunks"
            )));
        }
        Ok(Self { store, folder, array, shape, recent: Recent::new(256 << 20) })
    }

    /// The name of the file that holds the chunk with these numbers, and its place in a shard.
    fn locate(&self, chunk: &[usize]) -> (String, usize) {
        let ((prefix, separator), mut place) = (&self.array.naming, 0);
        let numbers = chunk.iter().enumerate().map(|(axis, number)| {
            let count = self.array.shard.as_ref().map_or(1, |shard| shard.chunks[axis]);
            place = place * count + number % count;
            (number / count).to_string()
        });
        (format!("{prefix}{}", numbers.collect::<Vec<_>>().join(&separator.to_string())), place)
    }

    fn index_of(shard: &Shard, file: &Input) -> Result<Vec<u8>> {
        let len = 16 * shard.chunks.iter().product::<usize>();
        let stored =
            len + 4 * shard.index_codecs.iter().filter(|&&codec| codec == Codec::Crc32c).count();
        let start = if shard.is_index_first { 0 } else { file.len().saturating_sub(stored) };
        codec::decode(&shard.index_codecs, &file.bytes(start..start + stored), len)
            .map_err(|error| error.at("index"))
    }

    /// Calls `take` with a chunk as it is stored. `None` if it is absent, and so all fill value.
    pub(super) fn with_stored<T>(
        &self,
        chunk: &[usize],
        open: &mut OpenChunks,
        take: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        let (name, place) = self.locate(chunk);
        let shard = self.array.shard.as_ref();
        let read = || {
            if open.0 != name {
                let file = self.store.open_side_as_stored(&self.folder.join(&name)).transpose()?;
                let index =
                    shard.zip(file.as_ref()).map(|(shard, file)| Self::index_of(shard, file));
                *open = OpenChunks(
                    name.clone(),
                    file.zip(Some(index.transpose()?.unwrap_or_default())),
                );
            }
            let Some((file, index)) = &open.1 else { return Ok(None) };
            let entry =
                |shard: &Shard| [0, 8].map(|at| shard.index_entry.load(&index[16 * place + at..]));
            let [start, len] = shard.map_or([0, file.len() as u64], entry);
            if [start, len] == [ABSENT; 2] {
                return Ok(None);
            }
            let most = 2 * self.array.chunk_bytes() as u64 + (64 << 10);
            if start.saturating_add(len) > file.len() as u64 || len > most {
                return Err(Error::malformed("its length fits neither its file nor its shape"));
            }
            let taken = take(&file.bytes(start as usize..(start + len) as usize));
            file.verify().and(taken).map(Some)
        };
        let undefined = || Error::malformed("it is missing, and the array has no fill value");
        let found = read().and_then(|found| {
            if found.is_none() && self.array.fill.is_none() { Err(undefined()) } else { Ok(found) }
        });
        found.map_err(|error| error.at(format_args!("chunk {name}")))
    }

    pub(super) fn decode(&self, stored: &[u8]) -> Result<Vec<u8>> {
        codec::decode(&self.array.codecs, stored, self.array.chunk_bytes())
    }

    /// One cell of an absent chunk.
    pub(super) fn fill_value(&self) -> Vec<u8> {
        let mut cell = vec![0; self.array.sample.bytes];
        self.array.sample.store(self.array.fill.unwrap_or(0), &mut cell);
        cell
    }
}
