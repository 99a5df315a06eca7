//! Whether some tables are all the shards of one run, going by the notes that they carry.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gridmill_io::support::escape::path_label;

use crate::batch::note::{Note, ShardNote};
use crate::{Error, Result};

/// How much of a run the tables must be.
#[derive(Clone, Copy)]
pub(crate) enum Expected {
    /// Any shards of one run.
    Partial,
    /// All the shards of each run that has one among them.
    Whole,
    /// The so many shards of one run.
    Shards(usize),
}

type Noted<'a> = (&'a Path, ShardNote);

/// Fails if the tables cannot make a whole. Returns a warning if that cannot be known.
pub(crate) fn check_whole(tables: &[PathBuf], expected: Expected) -> Result<Option<String>> {
    let noted: Vec<Noted> =
        tables.iter().filter_map(|path| Some((&**path, Note::of(path)?.shard?))).collect();
    refuse_differing(
        &noted,
        |note| note.options_digest,
        |first, other| {
            format!("other options or releases: `{}` and `{}`", first.options, other.options)
        },
    )?;
    let mut runs = BTreeMap::<_, Vec<usize>>::new();
    for (_, note) in &noted {
        runs.entry((note.files, note.shard.count())).or_default().push(note.shard.index());
    }
    let missing = |(&(_, count), indices): (&(u64, usize), &Vec<usize>)| {
        (0..count).find(|index| !indices.contains(index)).map(|index| (index, count))
    };
    let first_missing = runs.iter().find_map(missing);
    // Whole runs over different files may be joined. Anything less must come from one run.
    if first_missing.is_some() || matches!(expected, Expected::Shards(_)) {
        refuse_differing(
            &noted,
            |note| note.shard.count() as u64,
            |first, other| format!("other counts: shard {} and shard {}", first.shard, other.shard),
        )?;
        refuse_differing(
            &noted,
            |note| note.files,
            |_, _| {
                "other files, so the listing changed between them; solve all shards again".into()
            },
        )?;
    }
    if let Expected::Shards(count) = expected {
        check_count(count, tables.len(), noted.first())?;
    }
    let unnoted = tables.len() - noted.len();
    match (first_missing, expected) {
        (_, Expected::Partial) => Ok(None),
        (Some((index, count)), _) if unnoted == 0 => Err(Error::usage(format!(
            "shard {index}/{count} is missing; --partial merges the others all the same"
        ))),
        _ if unnoted == 0 || (noted.is_empty() && matches!(expected, Expected::Whole)) => Ok(None),
        _ => Ok(Some(format!(
            "{unnoted} of the tables do not say which shard they are, so they may not make a \
             whole; `cp -a` and `rsync -X` keep that note"
        ))),
    }
}

fn refuse_differing(
    noted: &[Noted],
    key: impl Fn(&ShardNote) -> u64,
    difference: impl Fn(&ShardNote, &ShardNote) -> String,
) -> Result<()> {
    let Some((first_path, first)) = noted.first() else { return Ok(()) };
    match noted.iter().find(|(_, note)| key(note) != key(first)) {
        None => Ok(()),
        Some((path, other)) => Err(Error::usage(format!(
            "{} and {} are shards of runs with {}",
            path_label(first_path),
            path_label(path),
            difference(first, other)
        ))),
    }
}

fn check_count(expected: usize, tables: usize, sample: Option<&Noted>) -> Result<()> {
    if expected != tables {
        let problem =
            if expected > tables { "a shard is missing" } else { "there are too many shards" };
        return Err(Error::usage(format!("{problem}: expected {expected}, got {tables}")));
    }
    match sample.filter(|(_, note)| note.shard.count() != expected) {
        None => Ok(()),
        Some((path, note)) => {
            Err(Error::usage(format!("it is shard {}, not one of {expected}", note.shard))
                .in_file(path))
        }
    }
}
