//! All that a table's rows depend on besides their own files. It is a journal's header.

use std::hash::{BuildHasher, RandomState};

use gridmill_io::Inputs;
use gridmill_io::format::REVISION;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::batch::{Batch, Format};
use crate::job::JobPlan;
use crate::{Error, Result};

/// Version 1 did not save its columns. These are all that each command could then have, between
/// `item` and `error`.
const VERSION_1_COLUMNS: [(&str, &str); 5] = [
    ("square", "rows cols side area top left squares rank"),
    ("rect", "rows cols height width area top left rank"),
    ("chess", "rows cols swaps row_swaps col_swaps reason row col plan"),
    ("info", "format rows cols bands sample rule set share crs"),
    (
        "omok",
        "rule size moves ply winner reason recorded cause black white date line foul black_fives \
         white_fives fingerprint_high fingerprint_low",
    ),
];
/// And these with `--world`, after any of the others.
const VERSION_1_WORLD: &str = "top_left_x top_left_y top_right_x top_right_y bottom_right_x \
                               bottom_right_y bottom_left_x bottom_left_y crs";

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::batch) struct Basis {
    /// The command and the flags that shape its rows.
    pub(in crate::batch) options: String,
    /// Those, the format and the shard. A run with other settings is refused.
    pub(in crate::batch) settings: String,
    pub(in crate::batch) revision: u32,
    columns: Vec<String>,
    counters: Vec<String>,
    /// A digest of the versions of the files that the options name.
    also_read: u64,
}

impl Basis {
    pub(in crate::batch) fn new(job: &JobPlan, batch: &Batch, format: Format) -> Self {
        let from = batch.from.map(|format| format!("--from {format}"));
        let words = [job.name.to_owned()].into_iter().chain(job.flags.clone()).chain(from);
        let options = words.collect::<Vec<_>>().join(" ");
        let shard = batch.shard.map(|shard| format!(" --shard {shard}")).unwrap_or_default();
        let mut also_read = Xxh3::new();
        for entry in Inputs::new(&job.also_reads).list_named() {
            also_read.update(&super::version(&entry).unwrap_or_else(never_again).to_le_bytes());
        }
        Self {
            settings: format!("{options} --format {format:?}{shard}").to_lowercase(),
            options,
            revision: REVISION,
            columns: job.schema.columns.iter().map(|column| column.name.to_owned()).collect(),
            counters: job.counters.iter().map(|counter| counter.name.to_owned()).collect(),
            also_read: also_read.digest(),
        }
    }

    pub(super) fn header(&self) -> String {
        let Self { settings, revision, columns, counters, also_read, .. } = self;
        let header = json!({
            "settings": settings,
            "revision": revision,
            "columns": columns,
            "counters": counters,
            "also_read": also_read,
        });
        header.to_string()
    }

    pub(in crate::batch) fn digest(&self) -> u64 {
        xxh3_64(self.header().as_bytes())
    }

    /// The revision of a saved journal's rows, if they are laid out as this run's are and rest on
    /// the same files. Fails if they are for other settings.
    pub(super) fn revision_of(&self, journal_version: u8, header: &[u8]) -> Result<Option<u32>> {
        let saved: Value = match journal_version {
            1 => json!({"settings": String::from_utf8_lossy(header)}),
            _ => serde_json::from_slice(header).unwrap_or_default(),
        };
        let settings = saved["settings"].as_str().unwrap_or_default();
        if settings != self.settings {
            return Err(other_options(settings, &self.settings));
        }
        if journal_version == 1 {
            return Ok(self.has_version_1_columns().then_some(1));
        }
        let counters: Vec<String> =
            serde_json::from_value(saved["counters"].clone()).unwrap_or_default();
        let is_alike = saved["columns"] == json!(self.columns)
            && saved["also_read"] == self.also_read
            && self.counters.starts_with(&counters);
        let revision = saved["revision"].as_u64().and_then(|number| number.try_into().ok());
        Ok(revision.filter(|&revision| is_alike && revision <= self.revision))
    }

    /// Columns are only ever added, so the same settings have the same ones unless one is new.
    fn has_version_1_columns(&self) -> bool {
        let command = self.settings.split(' ').next().unwrap_or_default();
        let Some((_, own)) = VERSION_1_COLUMNS.iter().find(|(name, _)| *name == command) else {
            return false;
        };
        let old = ["path item error", own, VERSION_1_WORLD].join(" ");
        self.columns.iter().all(|column| old.split_whitespace().any(|name| name == column))
    }
}

/// The version of a pipe, which no later run can share.
fn never_again() -> u64 {
    RandomState::new().hash_one(0)
}

pub(in crate::batch) fn other_options(before: &str, now: &str) -> Error {
    Error::usage(format!(
        "cannot resume with other options: the saved run was `{before}`, and this is `{now}`; \
         leave out --resume to start afresh"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn basis(settings: &str, columns: &str) -> Basis {
        let columns = columns.split(' ').map(Into::into).collect();
        Basis { settings: settings.into(), columns, revision: 3, ..Basis::default() }
    }

    #[test]
    fn rows_under_other_columns_or_from_a_later_revision_are_not_kept() {
        let now = basis("info --format csv", "path item rows cols error");
        let wider = basis("info --format csv", "path item rows cols depth error");
        assert_eq!(now.revision_of(1, b"info --format csv"), Ok(Some(1)));
        assert_eq!(wider.revision_of(1, b"info --format csv"), Ok(None));
        let saved_at = |revision| Basis { revision, ..now.clone() }.header();
        assert_eq!(now.revision_of(2, saved_at(2).as_bytes()), Ok(Some(2)));
        assert_eq!(now.revision_of(2, saved_at(4).as_bytes()), Ok(None));
        assert_eq!(wider.revision_of(2, saved_at(3).as_bytes()), Ok(None));
        assert!(now.revision_of(1, b"info --format tsv").is_err());
    }
}
