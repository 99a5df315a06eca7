//! What a finished table says of the run that wrote it, so that `--resume` need not solve it again
//! and `merge` can tell whether shards make a whole. It is JSON in the file's signature.

use std::path::{Path, PathBuf};

use gridmill_io::guard::paths_digest;
use gridmill_io::output::read_provenance;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Shard;
use super::key::{BUILD, RunKey, check_settings, version};
use super::run::RunListing;
use super::writer::{Totals, Written};
use crate::Result;

/// Longer options are cut, since all of the text has to fit an extended attribute.
const MOST_OPTIONS_CHARS: usize = 400;

pub(super) struct Provenance {
    build: String,
    /// For messages. `key` is what tells runs apart.
    settings: String,
    key: u64,
    /// A digest of the files' names and versions. None if some file cannot be read twice, or a
    /// failure might not happen again.
    inputs: Option<u64>,
    totals: Totals,

    pub(super) shard: Option<ShardOrigin>,
}

/// Which part of which run a table is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ShardOrigin {
    pub(super) shard: Shard,
    /// A digest of the names and sizes of the files that were dealt out.
    pub(super) files: u64,
    /// The command and the flags that shape its rows, for messages.
    pub(super) options: String,
    /// A digest of all the options and the build.
    pub(super) options_digest: u64,
    /// A digest of the contents of the files that the options name.
    pub(super) option_files: u64,
}

fn shortened(text: &str) -> String {
    text.chars().take(MOST_OPTIONS_CHARS).collect()
}

fn inputs_digest(listing: &RunListing) -> Option<u64> {
    let mut digest = Xxh3::new();
    for entry in &listing.entries {
        digest.update(entry.key());
        digest.update(&version(entry)?.to_le_bytes());
    }
    digest.update(&listing.of_all_shards.map_or(0, |(_, files)| files).to_le_bytes());
    Some(digest.digest())
}

impl Provenance {
    pub(super) fn new(key: &RunKey, listing: &RunListing, written: &Written) -> Self {
        let shard = listing.of_all_shards.map(|(shard, files)| ShardOrigin {
            shard,
            files,
            options: shortened(&key.options),
            options_digest: xxh3_64(format!("{BUILD} {}", key.options).as_bytes()),
            option_files: key.option_files,
        });
        Self {
            build: BUILD.into(),
            settings: shortened(&key.settings),
            key: key.digest(),
            inputs: inputs_digest(listing).filter(|_| written.is_reusable),
            totals: written.totals,
            shard,
        }
    }

    /// The totals of the run that wrote `table`, if this run would only repeat it.
    pub(super) fn totals_if_current(
        table: &Path,
        key: &RunKey,
        listing: &RunListing,
    ) -> Result<Option<Totals>> {
        let Some(saved) = Self::of(table).filter(|it| it.build == BUILD) else { return Ok(None) };
        check_settings(&saved.settings, &shortened(&key.settings))?;
        let is_current = saved.key == key.digest()
            && saved.inputs.is_some_and(|inputs| Some(inputs) == inputs_digest(listing));
        Ok(is_current.then_some(saved.totals))
    }

    pub(super) fn of(table: &Path) -> Option<Self> {
        let saved: Value =
            serde_json::from_str(read_provenance(table)?.split_once('\n')?.1).ok()?;
        let number = |name: &str| saved[name].as_u64();
        let text = |name: &str| saved[name].as_str().map(String::from);
        let shard = || {
            Some(ShardOrigin {
                shard: text("shard")?.parse().ok()?,
                files: number("dealt")?,
                options: text("options")?,
                options_digest: number("options_digest")?,
                option_files: number("option_files")?,
            })
        };
        Some(Self {
            build: text("build")?,
            settings: text("settings")?,
            key: number("key")?,
            inputs: number("inputs"),
            totals: Totals {
                files: number("files")?,
                resumed: 0,
                bytes: number("bytes")?,
                items: number("items")?,
                failed: number("failed")?,
                disagreements: saved["disagreements"].as_u64()?,
            },

            shard: shard(),
        })
    }

    /// The text for the signature of a table that was made from `paths`.
    pub(super) fn text(&self, paths: &[PathBuf]) -> String {
        let Totals { files, bytes, items, failed, disagreements, .. } = self.totals;
        let mut saved = json!({
            "build": self.build,
            "settings": self.settings,
            "key": self.key,
            "inputs": self.inputs,
            "files": files,
            "bytes": bytes,
            "items": items,
            "failed": failed,
            "disagreements": disagreements,

        });
        if let Some(origin) = &self.shard {
            saved["shard"] = origin.shard.to_string().into();
            saved["dealt"] = origin.files.into();
            saved["options"] = origin.options.as_str().into();
            saved["options_digest"] = origin.options_digest.into();
            saved["option_files"] = origin.option_files.into();
        }
        format!("{}\n{saved}", paths_digest(paths))
    }
}
