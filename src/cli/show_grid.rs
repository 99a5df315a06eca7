//! What `gridmill show` draws of a grid: the way from a job's answers to their picture.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use gridmill_core::solve::rect::Rect;
use gridmill_io::grids::GridItem;
use gridmill_io::support::escape::path_label;
use gridmill_io::{GridFile, GridOptions};

use super::show_volume::VolumeDrawing;
use crate::batch::Job;
use crate::job::map::Scale;
use crate::job::question::{Figure, Finding};
use crate::job::volume::VolumeJob;
use crate::job::{GridJob, ItemName, Work};
use crate::picture::board;
use crate::picture::grid::{
    Answers, CellMetres, GridPicture, Ground, Outline, Shape, Shapes, label_colour,
};
use crate::{Error, Result};

type Warn<'a> = &'a dyn Fn(&str);

/// What is to be drawn of a grid.
pub(super) struct GridDrawing {
    /// `None` for chess, whose answer is no shape.
    job: Option<Arc<dyn GridJob>>,
    /// The job, if it is one on volumes.
    of_volume: Option<VolumeJob>,
    /// How the grid is read.
    pub(super) grids: GridOptions,
    zoom: bool,
}

impl GridDrawing {
    pub(super) fn new(job: &Job, zoom: bool) -> Result<Self> {
        let (grids, work) = match job.plan()?.work {
            Work::Grids(grids, work) => (grids, work),
            Work::Volumes(grids, job) => {
                return Ok(Self { job: None, of_volume: Some(job), grids, zoom });
            }
            _ => return Err(Error::usage("this job draws a game, not a grid")),
        };
        let is_chess = matches!(job, Job::Chess(_));
        if is_chess && zoom {
            return Err(Error::usage("--zoom does not go with --job chess"));
        }
        Ok(Self { job: (!is_chess).then_some(work), of_volume: None, grids, zoom })
    }

    pub(super) fn png(
        &self,
        file: GridFile,
        path: Arc<Path>,
        item: u64,
        warn: Warn<'_>,
    ) -> Result<Vec<u8>> {
        if let Some(job) = &self.of_volume {
            return VolumeDrawing { job, grids: &self.grids, zoom: self.zoom }
                .png(file, path, item, warn);
        }
        let input = file.input.clone();
        let valid_items = self.job.is_some().then(|| file.grids(&self.grids.of_valid_cells()));
        let record = file.record(Arc::clone(&path), item, &self.grids)?.by_rows()?;
        record.warnings().iter().for_each(|text| warn(text));
        let Some((job, valid_items)) = self.job.as_deref().zip(valid_items) else {
            let picture = board::answer(record.grid());
            return record.verify().and(picture);
        };
        let valid = valid_items.and_then(|mut items| {
            let found = items.nth(item as usize);
            found.map(|pending| (pending.load)()?.by_rows(&input)).transpose()
        });
        record.verify()?;
        let valid = valid.unwrap_or_else(|error| {
            warn(&format!("nodata is drawn as clear cells, since {error}"));
            None
        });
        let valid = valid.map(|valid| input.stoppable(valid.grid));
        let (stored, label) = (&record.stored, path_label(&path));
        let colour_of = |label| stored.colour_of(label).unwrap_or_else(|| label_colour(label));
        let picture = GridPicture {
            ground: Ground {
                grid: record.grid(),
                valid: valid.as_ref(),
                label_colour: if self.grids.keeps_labels { Some(&colour_of) } else { None },
            },
            cell: cell_metres(stored),
            answers: &JobAnswers {
                job,
                stored,
                name: ItemName { label: &label, item },
                warn: Cell::new(Some(warn)),
            },
            zoom: self.zoom,
        };
        let png = picture.png().map_err(|error| error.in_item(&path, item));
        record.verify().and(png)
    }
}

fn cell_metres(stored: &GridItem) -> Option<CellMetres> {
    let middle = Rect::new(1, 1, stored.grid.rows() / 2, stored.grid.cols() / 2);
    let cell = Scale::of(stored).ok()?.size_of(middle)?;
    Some(CellMetres { height: cell.height, width: cell.width })
}

struct JobAnswers<'a> {
    job: &'a dyn GridJob,
    stored: &'a GridItem,
    name: ItemName<'a>,
    /// The first pass takes it, so that nothing is said twice.
    warn: Cell<Option<Warn<'a>>>,
}

impl JobAnswers<'_> {
    fn shapes_of(&self, job: &dyn GridJob) -> Result<Shapes> {
        let mut warn = self.warn.take().unwrap_or(&|_| ());
        Ok(Box::new(job.findings(self.stored, self.name, &mut warn)?.map(shape)))
    }
}

impl Answers for JobAnswers<'_> {
    fn noun(&self) -> &'static str {
        self.job.finding_noun()
    }

    fn all(&self) -> Result<Shapes> {
        self.shapes_of(self.job)
    }

    fn sample(&self, count: u64) -> Option<Result<Shapes>> {
        self.job.sampled(count).map(|job| self.shapes_of(&*job))
    }
}

fn shape(Finding { figure, part }: Finding) -> Shape {
    let outline = match figure {
        Figure::Ranked(rect, rank) => Outline::Ranked(rect, rank),
        Figure::Box(rect) => Outline::Box(rect),
        Figure::Circle(circle) => Outline::Circle(circle),
    };
    Shape {
        outline,
        label: part.and_then(|part| part.label),
        region: part.and_then(|part| part.region),
    }
}
