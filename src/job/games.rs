//! What the jobs on games share: rounds of parts, each parsed once and judged in parallel.

use std::sync::Arc;

use gridmill_core::game::{Game, Games};
use gridmill_io::bytes::Input;
use gridmill_io::games::GameRounds;
use gridmill_io::select::{FileFilter, GameFilter, numbered};
use gridmill_io::table::Rows;
use gridmill_io::{GameFile, GameOptions};
use rayon::prelude::*;

use super::RowRounds;
use crate::{Error, Result};

/// A question about each game. A quick job has an `answer`, and a slow one a `backlog`.
pub(crate) trait GameJob: Send + Sync {
    fn filter(&self) -> &GameFilter;

    /// Writes the rows of every chosen game of a part, and an error row for each that was not read.
    fn answer(&self, _part: &GamePart<'_>, _out: &mut Rows) {}

    /// An empty backlog for one file.
    fn backlog(&self) -> Option<Box<dyn Backlog>> {
        None
    }
}

/// Games that are read ahead of their answers, so that a slow one leaves no thread without work.
pub(crate) trait Backlog: Send {
    fn add(&mut self, part: &GamePart<'_>);

    fn is_full(&self) -> bool;

    /// Whether every game that was added has been counted in a tally.
    fn is_done(&self) -> bool;

    /// Answers and counts a bounded number of the first games, in parallel.
    fn work(&mut self, input: &Input, out: &mut Rows);
}

/// Consecutive games of a file.
pub(crate) struct GamePart<'a> {
    pub(crate) games: &'a Games,
    pub(crate) first_item: u64,
    filter: &'a FileFilter,
}

impl<'a> GamePart<'a> {
    /// The games that the job's filter lets through, with their items.
    pub(crate) fn chosen(&self) -> impl Iterator<Item = (u64, Result<Game<'a>, &'a Error>)> {
        self.filter.chosen(self.games, self.first_item)
    }
}

/// The jobs pick the same games, as they share the options.
pub(super) fn rounds(
    file: GameFile,
    options: &GameOptions,
    jobs: Vec<(Arc<dyn GameJob>, Rows)>,
) -> Result<RowRounds> {
    let (first_job, empty) = &jobs[0];
    let filter = first_job.filter().for_file(empty.label());
    let backlogs = jobs.iter().enumerate();
    let backlogs = backlogs.filter_map(|(index, (job, _))| Some((index, job.backlog()?))).collect();
    Ok(Box::new(FileRounds {
        unread: Some(file.rounds(options)?),
        input: file.input,
        next_item: 0,
        failure: None,
        filter,
        jobs,
        backlogs,
    }))
}

fn for_each_job(jobs: &[(Arc<dyn GameJob>, Rows)], fill: impl Fn(&mut Rows)) -> Vec<(usize, Rows)> {
    let block = |(_, empty): &(_, Rows)| {
        let mut rows = empty.fresh();
        fill(&mut rows);
        rows
    };
    jobs.iter().map(block).enumerate().collect()
}

struct FileRounds {
    input: Input,
    /// `None` once the file has ended or failed.
    unread: Option<GameRounds>,
    next_item: u64,
    /// What ended the file, and at which item. Its row waits for those of the backlogs.
    failure: Option<(u64, Error)>,
    filter: FileFilter,
    jobs: Vec<(Arc<dyn GameJob>, Rows)>,
    /// The backlogs, each with the index of its job.
    backlogs: Vec<(usize, Box<dyn Backlog>)>,
}

impl Iterator for FileRounds {
    type Item = Vec<(usize, Rows)>;

    fn next(&mut self) -> Option<Self::Item> {
        if !self.backlogs.iter().any(|(_, backlog)| backlog.is_full())
            && let Some(blocks) = self.read_round()
        {
            return Some(blocks);
        }
        if let Some((index, backlog)) = self.backlogs.iter_mut().find(|(_, it)| !it.is_done()) {
            let mut out = self.jobs[*index].1.fresh();
            backlog.work(&self.input, &mut out);
            return Some(vec![(*index, out)]);
        }
        let (item, error) = self.failure.take()?;
        Some(for_each_job(&self.jobs, |rows| {
            rows.tally.items = 1;
            if self.filter.wants_from(item) {
                rows.fail(item, &error);
            }
        }))
    }
}

impl FileRounds {
    fn read_round(&mut self) -> Option<Vec<(usize, Rows)>> {
        match self.unread.as_mut()?.next() {
            Some(Ok(parts)) => Some(self.answer_round(parts)),
            Some(Err(error)) => {
                self.unread = None;
                self.failure = Some((self.next_item, error));
                None
            }
            None => {
                self.unread = None;
                self.failure = self.filter.past_the_end(self.next_item);
                None
            }
        }
    }

    fn answer_round(&mut self, parts: Vec<Games>) -> Vec<(usize, Rows)> {
        let parts = numbered(parts, &mut self.next_item);
        let (jobs, filter) = (&self.jobs, &self.filter);
        for (_, backlog) in &mut self.backlogs {
            for (first_item, games) in &parts {
                backlog.add(&GamePart { games, first_item: *first_item, filter });
            }
        }
        let slow: &Vec<usize> = &self.backlogs.iter().map(|(index, _)| *index).collect();
        let answer = |(first_item, games): (u64, Games)| {
            jobs.iter().enumerate().map(move |(index, (job, empty))| {
                let mut out = empty.fresh();
                games.warnings.iter().for_each(|warning| out.warn(warning));
                if !slow.contains(&index) {
                    job.answer(&GamePart { games: &games, first_item, filter }, &mut out);
                    out.tally.items = games.len() as u64;
                }
                (index, out)
            })
        };
        if parts.len() == 1 {
            return parts.into_iter().flat_map(answer).collect();
        }
        parts.into_par_iter().with_max_len(1).flat_map_iter(answer).collect()
    }
}
