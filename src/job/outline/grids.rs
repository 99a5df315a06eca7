//! A grid as an outline: the union of its set cells, or of those of each part.

use std::sync::Arc;

use gridmill_core::solve::regions::Parts;
use gridmill_core::support::parallel::in_waves;
use gridmill_geo::Georef;
use gridmill_io::grids::GridItem;
use gridmill_io::table::Rows;
use rayon::iter::Either;

use super::OutlineJob;
use super::answers::Answer;
use super::columns::RowsOf;
use super::drawing::finding;
use super::site::Site;
use crate::Result;
use crate::job::parts::PartNames;
use crate::job::question::Findings;
use crate::job::{GridJob, ItemName, MoreRows, Step};

/// The parts that each thread solves before their rows are written.
const WAVE_PARTS: usize = 64;

impl OutlineJob {
    fn of_grid(&self, stored: &GridItem, with_rims: bool) -> Result<Vec<Answer>> {
        self.answers(
            Site::of_cells(stored.grid.clone(), [0, 0], stored.georef.as_ref())?,
            with_rims,
        )
    }

    /// The answers of each part with its index, a wave of parts at a time.
    fn of_parts(
        self: Arc<Self>,
        parts: Parts<'static>,
        georef: Option<Georef>,
        with_rims: bool,
    ) -> impl Iterator<Item = Result<Vec<(usize, Vec<Answer>)>>> {
        in_waves(parts.len(), WAVE_PARTS, move |index| {
            let part = parts.get(index);
            let corner = [part.extent().top, part.extent().left];
            Ok((
                index,
                self.answers(Site::of_cells(part.grid(), corner, georef.as_ref())?, with_rims)?,
            ))
        })
    }
}

impl GridJob for Arc<OutlineJob> {
    fn findings(
        &self,
        stored: &GridItem,
        _: ItemName<'_>,
        _: &mut dyn FnMut(&str),
    ) -> Result<Findings> {
        let (georef, shape) = (stored.georef.as_ref(), [stored.grid.rows(), stored.grid.cols()]);
        let in_cells =
            &|[x, y]: [f64; 2]| georef.map_or(Ok([y, x]), |georef| georef.in_cells([x, y]));
        let mut findings = Vec::new();
        let mut add = |answers: &[Answer], part| {
            findings.extend(
                answers
                    .iter()
                    .filter_map(|it| finding(it, part, georef.is_some(), shape, in_cells)),
            );
        };
        match self.part_choice.parts_of(&stored.grid)? {
            None => add(&self.of_grid(stored, true)?, None),
            Some(parts) => {
                for wave in Arc::clone(self).of_parts(parts.clone(), stored.georef.clone(), true) {
                    wave?.iter().for_each(|(index, answers)| {
                        add(answers, Some(parts.extents().get(*index)))
                    });
                }
            }
        }
        Ok(Box::new(findings.into_iter().collect::<Result<Vec<_>>>()?.into_iter()))
    }

    fn finding_noun(&self) -> &'static str {
        self.noun()
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let system = stored.georef.as_ref().map(Georef::system);
        let Some(parts) = self.part_choice.parts_of(&stored.grid)? else {
            let of = RowsOf { item, system, name_part: &|_| {}, properties: &[] };
            return self.write(&self.of_grid(stored, false)?, &of, out).map(|()| None);
        };
        let names = PartNames::new(self.part_choice, parts.extents(), stored);
        let nothing = Site::of_cells(stored.grid.corner(0, 0), [0, 0], stored.georef.as_ref())?;
        let no_answers = self.answers(nothing, false)?;
        let mut entries = names.with_empty_features(0..parts.len(), |&part| part).peekable();
        if entries.peek().is_none() {
            let of =
                RowsOf { item, system, name_part: &|out| names.put(None, out), properties: &[] };
            return self.write(&no_answers, &of, out).map(|()| None);
        }
        let (job, system) = (Arc::clone(self), system.cloned());
        let mut waves = Arc::clone(self).of_parts(parts.clone(), stored.georef.clone(), false);
        let mut wave = Vec::new().into_iter();
        Ok(Some(Box::new(move |out| {
            let mut write = |answers: &[Answer], name_part: &dyn Fn(&mut Rows)| {
                job.write(
                    answers,
                    &RowsOf { item, system: system.as_ref(), name_part, properties: &[] },
                    out,
                )
            };
            match entries.next() {
                None => Ok(Step::Done),
                Some(Either::Right(feature)) => {
                    write(&no_answers, &|out| names.put_empty_feature(feature, out))?;
                    Ok(Step::More(0.0))
                }
                Some(Either::Left(_)) => {
                    if wave.len() == 0 {
                        wave = waves.next().transpose()?.unwrap_or_default().into_iter();
                    }
                    let Some((index, answers)) = wave.next() else { return Ok(Step::Done) };
                    write(&answers, &|out| {
                        names.put(Some((index, parts.extents().get(index))), out)
                    })?;
                    Ok(Step::More(index as f64 / parts.len() as f64))
                }
            }
        })))
    }
}
