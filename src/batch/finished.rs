//! The note that a finished table carries, so that `--resume` need not solve it again.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use super::Summary;
use super::journal::{other_options, version};
use crate::Result;
use crate::read::find::entry::Entry;
use crate::write::output::read_mark;

/// A digest of every file's name and version, or none if some cannot be read twice.
fn inputs_digest(entries: &[Entry]) -> Option<u64> {
    let mut digest = Xxh3::new();
    for entry in entries {
        digest.update(entry.key());
        digest.update(&version(entry)?.to_le_bytes());
    }
    Some(digest.digest())
}

/// The note for a table. It is `reusable` unless a failure might not happen again.
pub(super) fn note(
    origin: &str,
    settings: &str,
    entries: &[Entry],
    summary: Summary,
    reusable: bool,
) -> String {
    let digest = inputs_digest(entries).filter(|_| reusable).unwrap_or(0);
    let Summary { files, bytes, items, failed, disagreements, .. } = summary;
    format!("{origin}\n{digest} {files} {bytes} {items} {failed} {disagreements}\n{settings}")
}

/// The summary of the run that wrote `table`, if solving `entries` would only repeat it.
pub(super) fn summary(table: &Path, settings: &str, entries: &[Entry]) -> Result<Option<Summary>> {
    let mark = read_mark(table).unwrap_or_default();
    let [_, numbers, before] = mark.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return Ok(None);
    };
    if before != settings {
        return Err(other_options(before, settings));
    }
    let numbers: Vec<u64> = numbers.split(' ').map_while(|number| number.parse().ok()).collect();
    Ok(match numbers[..] {
        [digest, files, bytes, items, failed, disagreements]
            if Some(digest) == inputs_digest(entries) =>
        {
            Some(Summary {
                files,
                resumed: files,
                bytes,
                items,
                failed,
                disagreements,
                ..Summary::default()
            })
        }
        _ => None,
    })
}
