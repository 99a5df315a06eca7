//! What the jobs on games share: rounds of parts, each parsed once and judged in parallel.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::RowRounds;
use crate::Result;
use crate::game::Games;
use crate::read::bytes::Input;
use crate::read::{GameFile, GameOptions};
use crate::write::table::Rows;

/// A question about each game.
pub(crate) trait GameJob: Send + Sync {
    /// Writes the rows of every game of a part, and an error row for each that was not read.
    fn answer(&self, part: &GamePart<'_>, out: &mut Rows);
}

/// Consecutive games of a file.
pub(crate) struct GamePart<'a> {
    pub(crate) games: &'a Games,
    pub(crate) first_item: u64,
    round: &'a Round<'a>,
}

struct Round<'a> {
    input: &'a Input,
    progress_before: u64,
    /// Games times jobs, in all and so far.
    answers: u64,
    answered: AtomicU64,
}

impl GamePart<'_> {
    /// The file, which tells a job with long items when to stop.
    pub(crate) fn input(&self) -> &Input {
        self.round.input
    }

    /// Moves the progress bar of a job with long items by so many games.
    pub(crate) fn answered(&self, games: u64) {
        let Round { input, progress_before, answers, answered } = self.round;
        let done = answered.fetch_add(games, Relaxed) + games;
        input.progress().worked(*progress_before, done as f64 / *answers as f64);
    }
}

/// The flags of `options` that are on.
pub(super) fn flags(options: &GameOptions) -> Vec<Option<String>> {
    let GameOptions { rule, size, encoding } = options;
    vec![
        rule.map(|rule| format!("--rule {rule}")),
        size.map(|size| format!("--size {size}")),
        encoding.map(|encoding| format!("--encoding {encoding}")),
    ]
}

pub(super) fn rounds(
    file: GameFile,
    options: &GameOptions,
    jobs: Vec<(Arc<dyn GameJob>, Rows)>,
) -> Result<RowRounds> {
    let mut next_item = 0;
    Ok(Box::new(file.rounds(options)?.map(move |parts| match parts {
        Ok(parts) => {
            let first_item = next_item;
            next_item += parts.iter().map(|games| games.len() as u64).sum::<u64>();
            answer_round(&file.input, parts, first_item, &jobs)
        }
        Err(error) => {
            let failed = |(_, empty): &(_, Rows)| {
                let mut rows = empty.fresh();
                rows.tally.items = 1;
                rows.fail(next_item, &error);
                rows
            };
            jobs.iter().map(failed).enumerate().collect()
        }
    })))
}

fn answer_round(
    input: &Input,
    parts: Vec<Games>,
    first_item: u64,
    jobs: &[(Arc<dyn GameJob>, Rows)],
) -> Vec<(usize, Rows)> {
    let mut numbered = Vec::with_capacity(parts.len());
    let mut next_item = first_item;
    for games in parts {
        let count = games.len() as u64;
        numbered.push((next_item, games));
        next_item += count;
    }
    let round = &Round {
        input,
        progress_before: input.progress().shown(),
        answers: (next_item - first_item) * jobs.len() as u64,
        answered: AtomicU64::new(0),
    };
    let answer = |(first_item, games): (u64, Games)| {
        jobs.iter().enumerate().map(move |(index, (job, empty))| {
            let mut out = empty.fresh();
            games.warnings.iter().for_each(|warning| out.warn(warning));
            job.answer(&GamePart { games: &games, first_item, round }, &mut out);
            out.tally.items = games.len() as u64;
            (index, out)
        })
    };
    if numbered.len() == 1 {
        return numbered.into_iter().flat_map(answer).collect();
    }
    numbered.into_par_iter().with_max_len(1).flat_map_iter(answer).collect()
}
