//! Whether some tables are all the shards of one run, going by their provenance.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gridmill_io::support::escape::path_label;

use crate::batch::provenance::{Provenance, ShardOrigin};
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

type Known<'a> = (&'a Path, ShardOrigin);

/// Whether the shards were solved with `--crs source`.
pub(super) fn keeps_source_system(tables: &[PathBuf]) -> bool {
    let origin = tables.iter().find_map(|path| Provenance::of(path)?.shard);
    origin.is_some_and(|origin| origin.options.contains("--crs source"))
}

/// Fails if the tables cannot make a whole. Returns a warning if that cannot be known.
pub(crate) fn check_whole(tables: &[PathBuf], expected: Expected) -> Result<Option<String>> {
    let known: Vec<Known> =
        tables.iter().filter_map(|path| Some((&**path, Provenance::of(path)?.shard?))).collect();
    refuse_differing(
        &known,
        |origin| origin.options_digest,
        |first, other| {
            format!(
                "other options or builds of gridmill: `{}` and `{}`",
                first.options, other.options
            )
        },
    )?;
    refuse_differing(
        &known,
        |origin| origin.option_files,
        |first, _| {
            format!(
                "other contents in a file that `{}` names, or a pipe for that file",
                first.options
            )
        },
    )?;
    let mut runs = BTreeMap::<_, Vec<usize>>::new();
    for (_, origin) in &known {
        runs.entry((origin.files, origin.shard.count())).or_default().push(origin.shard.index());
    }
    let missing = |(&(_, count), indices): (&(u64, usize), &Vec<usize>)| {
        (0..count).find(|index| !indices.contains(index)).map(|index| (index, count))
    };
    let first_missing = runs.iter().find_map(missing);
    // Whole runs over different files may be joined. Anything less must come from one run.
    if first_missing.is_some() || matches!(expected, Expected::Shards(_)) {
        refuse_differing(
            &known,
            |origin| origin.shard.count() as u64,
            |first, other| format!("other counts: shard {} and shard {}", first.shard, other.shard),
        )?;
        refuse_differing(
            &known,
            |origin| origin.files,
            |_, _| {
                "other files, so the listing changed between them; solve all shards again".into()
            },
        )?;
    }
    if let Expected::Shards(count) = expected {
        check_count(count, tables.len(), known.first())?;
    }
    let unknown = tables.len() - known.len();
    match (first_missing, expected) {
        (_, Expected::Partial) => Ok(None),
        (Some((index, count)), _) if unknown == 0 => Err(Error::usage(format!(
            "shard {index}/{count} is missing; --partial merges the others all the same"
        ))),
        _ if unknown == 0 || (known.is_empty() && matches!(expected, Expected::Whole)) => Ok(None),
        _ => Ok(Some(format!(
            "{unknown} of the tables do not say which shard they are, so they may not make a \
             whole; `cp -a` and `rsync -X` keep that"
        ))),
    }
}

fn refuse_differing(
    known: &[Known],
    key: impl Fn(&ShardOrigin) -> u64,
    difference: impl Fn(&ShardOrigin, &ShardOrigin) -> String,
) -> Result<()> {
    let Some((first_path, first)) = known.first() else { return Ok(()) };
    match known.iter().find(|(_, origin)| key(origin) != key(first)) {
        None => Ok(()),
        Some((path, other)) => Err(Error::usage(format!(
            "{} and {} are shards of runs with {}",
            path_label(first_path),
            path_label(path),
            difference(first, other)
        ))),
    }
}

fn check_count(expected: usize, tables: usize, sample: Option<&Known>) -> Result<()> {
    if expected != tables {
        let problem =
            if expected > tables { "a shard is missing" } else { "there are too many shards" };
        return Err(Error::usage(format!("{problem}: expected {expected}, got {tables}")));
    }
    match sample.filter(|(_, origin)| origin.shard.count() != expected) {
        None => Ok(()),
        Some((path, origin)) => {
            Err(Error::usage(format!("it is shard {}, not one of {expected}", origin.shard))
                .in_file(path))
        }
    }
}
