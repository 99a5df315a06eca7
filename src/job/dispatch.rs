//! Starting the jobs of a run on one open file.

use std::sync::Arc;

use gridmill_io::table::Rows;
use gridmill_io::{GridFile, OpenFile};

use super::rounds::{self, RowRounds, Solvers};
use super::volume::AnswersVolumes;
use super::{JobPlan, Work, games, outline};
use crate::{Error, Result};

/// Starts the jobs that take this file. Each comes with an empty block, which tells how its rows
/// are encoded. Jobs on the same kind of item share one decoding, under the first one's options.
pub(crate) fn rounds(file: OpenFile, jobs: Vec<(&JobPlan, Rows)>) -> Result<RowRounds> {
    if jobs.iter().any(|(job, _)| job.polygons.is_some() && job.files.is_some()) {
        return Err(Error::usage("a turned answer cannot be cut out"));
    }
    if let OpenFile::Outlines(file) = file {
        let jobs = jobs.into_iter().filter_map(|(job, empty)| Some((job.polygons.clone()?, empty)));
        return outline::rounds(file, jobs.collect());
    }
    let has_long_items = jobs.iter().any(|(job, _)| job.has_long_items);
    let (mut on_grids, mut on_volumes, mut on_games) =
        (JobGroup::default(), JobGroup::default(), JobGroup::default());
    for (index, (job, empty)) in jobs.into_iter().enumerate() {
        match &job.work {
            Work::Grids(options, own) => {
                let own = match (&job.files, &file) {
                    (Some(files), OpenFile::Grids(file)) => {
                        Arc::clone(files).after(Arc::clone(own), file, empty.label())
                    }
                    _ => Arc::clone(own),
                };
                on_grids.add(index, options, own, empty);
            }
            Work::Volumes(options, own) => {
                let mut own: Arc<dyn AnswersVolumes> = Arc::new(*own);
                if let (Some(files), OpenFile::Grids(file)) = (&job.files, &file) {
                    own = Arc::clone(files).after_volumes(own, file, empty.label());
                }
                on_volumes.add(index, options, own, empty);
            }
            Work::Games(options, job) => on_games.add(index, options, Arc::clone(job), empty),
        }
    }
    let file = match (file, on_games.options) {
        (OpenFile::Grids(file), _) => file,
        (OpenFile::Games(file), Some(options)) => {
            return games::rounds(
                file,
                options,
                on_games.jobs.into_iter().zip(on_games.empty_blocks).collect(),
            );
        }
        _ => unreachable!("the jobs take this file"),
    };
    let of_grids = on_grids.rounds(&file, GridFile::grids, has_long_items)?;
    let of_volumes = on_volumes.rounds(&file, GridFile::volumes, has_long_items)?;
    let chained = |first: RowRounds, second| Box::new(first.chain(second)) as RowRounds;
    Ok(of_grids.into_iter().chain(of_volumes).reduce(chained).expect("the jobs take this file"))
}

/// The jobs on one kind of item.
struct JobGroup<'a, O, J> {
    options: Option<&'a O>,
    jobs: Vec<J>,
    /// Each job's index among all the jobs.
    indices: Vec<usize>,
    empty_blocks: Vec<Rows>,
}

impl<O, J> Default for JobGroup<'_, O, J> {
    fn default() -> Self {
        Self { options: None, jobs: Vec::new(), indices: Vec::new(), empty_blocks: Vec::new() }
    }
}

impl<'a, O, J> JobGroup<'a, O, J> {
    fn add(&mut self, index: usize, options: &'a O, job: J, empty: Rows) {
        self.options.get_or_insert(options);
        self.jobs.push(job);
        self.indices.push(index);
        self.empty_blocks.push(empty);
    }

    /// The rounds of the items that `find` lists, or `None` if the group has no job.
    fn rounds<P>(
        self,
        file: &GridFile,
        find: impl FnOnce(&GridFile, &O) -> Result<Box<dyn Iterator<Item = P> + Send>>,
        has_long_items: bool,
    ) -> Result<Option<RowRounds>>
    where
        Vec<J>: Solvers<Pending = P>,
    {
        let Self { options: Some(options), jobs, indices, empty_blocks } = self else {
            return Ok(None);
        };
        let rounds = rounds::of(
            find(file, options)?,
            file.input.clone(),
            jobs,
            empty_blocks,
            has_long_items,
        );
        Ok(Some(Box::new(rounds.map(move |mut blocks| {
            blocks.iter_mut().for_each(|(job, _)| *job = indices[*job]);
            blocks
        }))))
    }
}
