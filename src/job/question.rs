//! What `square`, `rect`, `circle`, `fit` and `trim` share: solving a grid whole or part by part,
//! for a table or for a picture.

use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::solve::regions::{Part, Parts};
use gridmill_io::grids::GridItem;
use gridmill_io::table::Rows;
use rayon::iter::Either;

use super::listing::Lister;
use super::part_answers::{PartAnswer, PartAnswers};
use super::parts::{ChoosesParts, PartChoice, PartNames};
use super::{GridJob, ItemName, MoreRows};
use crate::Result;
pub(crate) use crate::figure::{Figure, Finding, Findings};

/// The options of a job that asks each grid a [`Question`]. Its [`GridJob`] follows from this.
pub(super) trait AsksGrids: ChoosesParts + Send + Sync {
    /// What a picture calls one answer.
    const NOUN: &str;

    fn question(
        &self,
        stored: &GridItem,
        name: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<impl Question + use<Self>>;

    /// See [`GridJob::reads_columns`].
    fn reads_columns(&self, _grid: &Grid<'_>) -> bool {
        false
    }

    /// See [`GridJob::sampled`].
    fn sampled(&self, _count: u64) -> Option<Box<dyn GridJob>> {
        None
    }
}

impl<J: AsksGrids> GridJob for J {
    fn reads_columns(&self, grid: &Grid<'_>) -> bool {
        AsksGrids::reads_columns(self, grid)
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        // The name borrows `out`, so the warnings are added afterwards.
        let (name, mut warnings) = (ItemName { label: out.label(), item }, Vec::new());
        let question = self.question(stored, name, &mut |text| warnings.push(text.to_owned()));
        warnings.into_iter().for_each(|text| out.warn(text));
        question?.rows(self.part_choice(), stored, item, out)
    }

    fn findings(
        &self,
        stored: &GridItem,
        name: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        self.question(stored, name, warn)?.findings(self.part_choice(), stored)
    }

    fn finding_noun(&self) -> &'static str {
        J::NOUN
    }

    fn sampled(&self, count: u64) -> Option<Box<dyn GridJob>> {
        AsksGrids::sampled(self, count)
    }
}

/// A job's question about one grid, with its sizes and points already turned into cells.
pub(super) trait Question: Sized + Send + Sync + 'static {
    type Answer: Copy + Send + Sync;

    /// Whether each answer takes a search of its own.
    const IS_SLOW: bool;

    /// The answers in a whole grid, in the order of their rows.
    fn of_grid(
        &self,
        grid: &Grid<'static>,
    ) -> impl Iterator<Item = Self::Answer> + Send + use<Self>;

    /// The answers in one part of it.
    fn of_part(
        &self,
        part: &Part<'static>,
    ) -> impl Iterator<Item = Self::Answer> + Send + use<Self>;

    /// Starts a row and puts the job's own columns, or writes nothing if it fails.
    fn begin_row(&self, answer: Option<Self::Answer>, item: u64, out: &mut Rows) -> Result<()>;

    /// What a picture draws for an answer, if anything.
    fn figure(answer: Self::Answer) -> Option<Figure>;

    /// How much of a whole grid is done after this answer, from 0 to 1.
    fn progress(&self, answer: Self::Answer) -> f64;

    /// Writes a row for each answer. A grid or part without an answer gets one row, with no
    /// position.
    fn rows(
        self,
        part_choice: PartChoice,
        stored: &GridItem,
        item: u64,
        out: &mut Rows,
    ) -> Result<Option<MoreRows>> {
        let Some(parts) = part_choice.parts_of(&stored.grid)? else {
            let mut answers = self.of_grid(&stored.grid);
            let first = answers.next();
            let later = answers.take(if first.is_some() { usize::MAX } else { 0 });
            return GridLister { question: self, item }.list(first, later.map(Some), out);
        };
        let names = PartNames::new(part_choice, parts.extents(), stored);
        let question = Arc::new(self);
        let asked = Arc::clone(&question);
        let answers =
            PartAnswers::new(parts.clone(), move |part: &Part<'static>| asked.of_part(part));
        let mut answers = names.with_empty_features(answers, |found| found.part);
        PartLister { question, parts, names, item }.list(answers.next(), answers.map(Some), out)
    }

    fn findings(self, part_choice: PartChoice, stored: &GridItem) -> Result<Findings> {
        let finding = |answer, part| Some(Finding { figure: Self::figure(answer)?, part });
        let Some(parts) = part_choice.parts_of(&stored.grid)? else {
            let answers = self.of_grid(&stored.grid);
            return Ok(Box::new(answers.filter_map(move |answer| finding(answer, None))));
        };
        let grid = stored.grid.clone();
        let answers =
            PartAnswers::new(parts.clone(), move |part: &Part<'static>| self.of_part(part));
        Ok(Box::new(answers.take_while(move |_| !grid.stopped()).filter_map(move |found| {
            finding(found.answer?, Some(parts.extents().get(found.part)))
        })))
    }
}

struct GridLister<Q> {
    question: Q,
    item: u64,
}

impl<Q: Question> Lister for GridLister<Q> {
    type RowData = Option<Q::Answer>;

    #[inline]
    fn write(&self, answer: &Self::RowData, out: &mut Rows) -> Result<()> {
        self.question.begin_row(*answer, self.item, out)?;
        out.end();
        Ok(())
    }

    fn progress(&self, answer: &Self::RowData) -> f64 {
        answer.map_or(1.0, |answer| self.question.progress(answer))
    }

    fn is_slow(&self) -> bool {
        Q::IS_SLOW
    }
}

struct PartLister<Q> {
    question: Arc<Q>,
    parts: Parts<'static>,
    names: PartNames,
    item: u64,
}

impl<Q: Question> Lister for PartLister<Q> {
    /// A part's answer, a feature without cells, or `None` for a grid with neither.
    type RowData = Option<Either<PartAnswer<Q::Answer>, i64>>;

    fn write(&self, row: &Self::RowData, out: &mut Rows) -> Result<()> {
        let found = row.and_then(Either::left);
        self.question.begin_row(found.and_then(|found| found.answer), self.item, out)?;
        match row.and_then(Either::right) {
            Some(feature) => self.names.put_empty_feature(feature, out),
            None => {
                self.names.put(found.map(|it| (it.part, self.parts.extents().get(it.part))), out)
            }
        }
        out.end();
        Ok(())
    }

    fn progress(&self, row: &Self::RowData) -> f64 {
        row.and_then(Either::left).map_or(0.0, |found| found.part as f64 / self.parts.len() as f64)
    }
}
