//! Several jobs over one set of files, each into a table of its own in a directory.

use std::path::{Path, PathBuf};

use gridmill_io::ItemKind;
use gridmill_io::output::{Output, make_folder};

use super::{Batch, Format, Job, Monitor, Run, Summary};
use crate::{Error, Result};

/// One table that was written.
pub(crate) struct WrittenTable {
    pub(crate) job: &'static str,
    /// What the job calls an item.
    pub(crate) noun: &'static str,
    pub(crate) path: PathBuf,
    pub(crate) summary: Summary,
}

/// Runs `jobs` in place of the batch's own, decoding each file once. Also gives the summary of the
/// whole run, in which a file counts once however many jobs took it.
pub(crate) fn write_folder(
    batch: &Batch,
    jobs: &[Job],
    format: Format,
    folder: &Path,
    monitor: &mut dyn Monitor,
) -> Result<(Vec<WrittenTable>, Summary)> {
    let mut run = Run::new(batch, jobs.iter().map(Job::plan).collect::<Result<_>>()?)?;
    for (index, job) in run.jobs.iter().enumerate() {
        format.check(&job.table_schema())?;
        if run.jobs[..index].iter().any(|earlier| earlier.name == job.name) {
            return Err(Error::usage(format!("--jobs names {} twice", job.name)));
        }
    }
    make_folder(folder)?;
    let path_of = |name: &str| folder.join(name).with_extension(format.extension());
    let outputs: Result<Vec<_>> =
        run.jobs.iter().map(|job| Output::create(&path_of(job.name), batch.force)).collect();
    let outputs = outputs?;
    let listing = run.list(&outputs)?;
    let summaries = run.save(&listing, format, outputs, monitor)?;

    let mut whole = Summary { threads: run.threads(), ..Summary::default() };
    for kind in ItemKind::ALL {
        let of_kind = || {
            let jobs = run.jobs.iter().zip(&summaries);
            jobs.filter(|(job, _)| job.kind() == kind).map(|(_, summary)| summary)
        };
        let most = |count: fn(&Summary) -> u64| of_kind().map(count).max().unwrap_or(0);
        whole.files += most(|summary| summary.files);
        whole.resumed += most(|summary| summary.resumed);
        whole.bytes += most(|summary| summary.bytes);
        whole.items += most(|summary| summary.items);
        whole.failed += most(|summary| summary.failed);
    }
    whole.skipped =
        listing.skipped.total() + (listing.entries.len() as u64).saturating_sub(whole.files);
    let tables = run.jobs.iter().zip(summaries).map(|(job, summary)| WrittenTable {
        job: job.name,
        noun: job.noun,
        path: path_of(job.name),
        summary,
    });
    Ok((tables.collect(), whole))
}
