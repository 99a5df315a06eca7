//! The note that a finished table carries, so that `--resume` need not solve it again and `merge`
//! can tell whether shards make a whole.

use std::fmt;
use std::path::Path;

use gridmill_io::output::read_mark;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Shard;
use super::journal::{Basis, other_options, version};
use super::run::RunListing;
use super::writer::{Totals, Written};
use crate::Result;

/// Longer options are cut in a note, which has to fit an extended attribute.
const MOST_OPTIONS_CHARS: usize = 400;

pub(super) struct Note {
    /// For people; `basis` tells runs apart.
    settings: String,
    basis: u64,
    /// None if some file cannot be read twice, or a failure might not happen again.
    inputs: Option<u64>,
    totals: Totals,
    pub(super) shard: Option<ShardNote>,
}

/// Which part of what a table is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ShardNote {
    pub(super) shard: Shard,
    /// A digest of the names and sizes of the files that were dealt out.
    pub(super) files: u64,
    /// The command and the flags that shape its rows, and a digest of all that those depend on.
    pub(super) options: String,
    pub(super) options_digest: u64,
}

impl ShardNote {
    pub(super) fn new(shard: Shard, files: u64, basis: &Basis) -> Self {
        let options_digest = xxh3_64(format!("{} {}", basis.revision, basis.options).as_bytes());
        Self { shard, files, options: shortened(&basis.options), options_digest }
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(MOST_OPTIONS_CHARS).collect()
}

/// A digest of every file's name and version, or none if some cannot be read twice.
fn inputs_digest(listing: &RunListing) -> Option<u64> {
    let mut digest = Xxh3::new();
    for entry in &listing.entries {
        digest.update(entry.key());
        digest.update(&version(entry)?.to_le_bytes());
    }
    digest.update(&listing.of_all_shards.unwrap_or(0).to_le_bytes());
    Some(digest.digest())
}

impl Note {
    pub(super) fn new(
        basis: &Basis,
        listing: &RunListing,
        written: &Written,
        shard: Option<ShardNote>,
    ) -> Self {
        Self {
            settings: shortened(&basis.settings),
            basis: basis.digest(),
            inputs: inputs_digest(listing).filter(|_| written.is_reusable),
            totals: written.totals,
            shard,
        }
    }

    pub(super) fn of(table: &Path) -> Option<Self> {
        Self::parse(read_mark(table)?.split_once('\n')?.1)
    }

    /// The totals of the run that wrote `table`, if this run would only repeat it.
    pub(super) fn totals_if_current(
        table: &Path,
        basis: &Basis,
        listing: &RunListing,
    ) -> Result<Option<Totals>> {
        let Some(note) = Self::of(table) else {
            // The first release's note has its settings on a third line, and says too little else.
            return match read_mark(table).unwrap_or_default().splitn(3, '\n').nth(2) {
                Some(before) if before != basis.settings => {
                    Err(other_options(before, &basis.settings))
                }
                _ => Ok(None),
            };
        };
        if note.settings != shortened(&basis.settings) {
            return Err(other_options(&note.settings, &basis.settings));
        }
        let is_current = note.basis == basis.digest()
            && note.inputs.is_some_and(|inputs| Some(inputs) == inputs_digest(listing));
        Ok(is_current.then_some(note.totals))
    }

    fn parse(text: &str) -> Option<Self> {
        let note: Value = serde_json::from_str(text).ok()?;
        let number = |name: &str| note[name].as_u64();
        let shard = || {
            Some(ShardNote {
                shard: note["shard"].as_str()?.parse().ok()?,
                files: number("dealt")?,
                options: note["options"].as_str()?.to_owned(),
                options_digest: number("options_digest")?,
            })
        };
        Some(Self {
            settings: note["settings"].as_str()?.to_owned(),
            basis: number("basis")?,
            inputs: number("inputs"),
            totals: Totals {
                files: number("files")?,
                resumed: 0,
                bytes: number("bytes")?,
                items: number("items")?,
                failed: number("failed")?,
                counts: serde_json::from_value(note["counts"].clone()).ok()?,
            },
            shard: shard(),
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Totals { files, bytes, items, failed, counts, .. } = self.totals;
        let mut note = json!({
            "settings": self.settings,
            "basis": self.basis,
            "inputs": self.inputs,
            "files": files,
            "bytes": bytes,
            "items": items,
            "failed": failed,
            "counts": counts,
        });
        if let Some(shard) = &self.shard {
            note["shard"] = shard.shard.to_string().into();
            note["dealt"] = shard.files.into();
            note["options"] = shard.options.as_str().into();
            note["options_digest"] = shard.options_digest.into();
        }
        note.fmt(f)
    }
}
