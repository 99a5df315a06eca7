//! What `gridmill show` draws of a grid: its cells, with a job's answers on them.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_core::grid::{CellTest, Grid, Rgb};
use gridmill_core::solve::rect::Rect;
use gridmill_io::cut::{Alignment, GridFootprint, SourceKind, Sources, thumbnail};
use gridmill_io::grids::{GridItem, UNEXPLORED};
use gridmill_io::support::escape::path_label;
use gridmill_io::{GridFile, GridOptions, Inputs};

use super::volume::VolumeDrawing;
use crate::batch::Job;
use crate::figure::Findings;
use crate::job::map::Scale;
use crate::job::volume::VolumeJob;
use crate::job::{GridJob, ItemName, Work};
use crate::picture::grid::{Answers, Backdrop, CellMetres, GridPicture, Photo, label_colour};
use crate::picture::{grid_chess, grid_text};
use crate::{Error, Result};

type Warn<'a> = &'a dyn Fn(&str);

/// What is to be drawn of a grid.
pub(super) struct GridDrawing {
    /// `None` for `chess` and for volumes, which have pictures of their own.
    job: Option<Arc<dyn GridJob>>,
    /// The job, if it is one on volumes.
    of_volume: Option<VolumeJob>,
    /// How the grid is read.
    pub(super) grids: GridOptions,
    zoom: bool,
    /// The image to draw over, or a folder that has it.
    source: Option<PathBuf>,
}

impl GridDrawing {
    pub(super) fn new(job: &Job, zoom: bool) -> Result<Self> {
        let (grids, work) = match job.plan()?.work {
            Work::Grids(grids, work) => (grids, work),
            Work::Volumes(grids, job) => {
                return Ok(Self { job: None, of_volume: Some(job), grids, zoom, source: None });
            }
            _ => return Err(Error::usage("this job draws a game, not a grid")),
        };
        let is_chess = matches!(job, Job::Chess(_));
        if is_chess && zoom {
            return Err(Error::usage("--zoom does not go with --job chess"));
        }
        Ok(Self { job: (!is_chess).then_some(work), of_volume: None, grids, zoom, source: None })
    }

    /// Adds the image of `--source` to draw over.
    pub(super) fn over(self, source: Option<&Path>) -> Result<Self> {
        if source.is_some() && self.job.is_none() {
            return Err(Error::usage("--source goes only with the shapes on a grid"));
        }
        Ok(Self { source: source.map(Path::to_owned), ..self })
    }

    /// Opens `--source`, and returns a function that gives its colours at the grid's cells.
    fn photo(
        &self,
        source: &Path,
        mask: &Path,
        stored: &GridItem,
        item: u64,
    ) -> Result<Box<Photo<'static>>> {
        let (name, file) =
            Sources::list(Inputs::new([source]), &self.grids, SourceKind::Grids)?.of(mask);
        let frame =
            file.and_then(|file| file.frame(if file.frames() > 1 { item as usize } else { 0 }));
        let frame = frame.map_err(|error| error.at(&name))?;
        let shape = [stored.grid.rows(), stored.grid.cols()];
        let mask = GridFootprint { shape, georef: stored.georef.clone() };
        let alignment =
            Alignment::of(&mask, &frame.samples.image).map_err(|error| error.at(&name))?;
        Ok(Box::new(move |places| {
            thumbnail(&frame, &alignment, places).map_err(|error| error.at(&name))
        }))
    }

    /// The cells of a ROS map that have the grey of unexplored space.
    fn unexplored(&self, file: &GridFile) -> Option<Grid<'static>> {
        file.images(&self.grids).ok()?.next()?.ok()?.ros_settings?;
        let mut options = GridOptions::default();
        options.cells.test = CellTest::Colours(vec![Rgb([UNEXPLORED as u8; 3])]);
        Some((file.grids(&options).ok()?.next()?.load)().ok()?.grid)
    }

    /// A PNG, or text.
    pub(super) fn draw(
        &self,
        file: GridFile,
        path: Arc<Path>,
        item: u64,
        as_text: bool,
        warn: Warn<'_>,
    ) -> Result<Vec<u8>> {
        if as_text && (self.of_volume.is_some() || self.source.is_some()) {
            return Err(Error::usage("a volume or a --source is drawn as a PNG: give -o NAME.png"));
        }
        if let Some(job) = &self.of_volume {
            return VolumeDrawing { job, grids: &self.grids, zoom: self.zoom }
                .png(file, path, item, warn);
        }
        let input = file.input.clone();
        let valid_items = self.job.is_some().then(|| file.grids(&self.grids.of_valid_cells()));
        let unexplored = (!file.format()?.is_text()).then(|| self.unexplored(&file)).flatten();
        let record = file.record(Arc::clone(&path), item, &self.grids)?.by_rows()?;
        record.warnings().iter().for_each(|text| warn(text));
        let Some((job, valid_items)) = self.job.as_deref().zip(valid_items) else {
            let picture = match as_text {
                true => grid_text::of_board(record.grid()).map(Vec::from),
                false => grid_chess::answer(record.grid()),
            };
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
        let unexplored = unexplored.map(|cells| cells.exclude(record.grid())).transpose()?;
        let photo =
            self.source.as_ref().map(|source| self.photo(source, input.name(), stored, item));
        let photo = photo.transpose().map_err(|error| error.in_item(&path, item))?;
        let has_labels = self.grids.keeps_labels || self.grids.labels_features;
        let picture = GridPicture {
            backdrop: Backdrop {
                grid: record.grid(),
                valid: valid.as_ref(),
                unexplored: unexplored.as_ref(),
                photo: photo.as_deref(),
                label_colour: has_labels.then_some(&colour_of),
            },
            cell: cell_metres(stored),
            answers: &JobAnswers {
                job,
                stored,
                name: ItemName { label: &label, item },
                warn: Cell::new(Some(warn)),
            },
            zoom: self.zoom,
            backdrop_name: None,
        };
        let drawn = if as_text { picture.text().map(Vec::from) } else { picture.png() };
        record.verify().and(drawn.map_err(|error| error.in_item(&path, item)))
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
    /// The answers may be searched for twice. The first search takes this, so that it alone warns.
    warn: Cell<Option<Warn<'a>>>,
}

impl JobAnswers<'_> {
    fn findings_of(&self, job: &dyn GridJob) -> Result<Findings> {
        let mut warn = self.warn.take().unwrap_or(&|_| ());
        job.findings(self.stored, self.name, &mut warn)
    }
}

impl Answers for JobAnswers<'_> {
    fn noun(&self) -> &'static str {
        self.job.finding_noun()
    }

    fn all(&self) -> Result<Findings> {
        self.findings_of(self.job)
    }

    fn sample(&self, count: u64) -> Option<Result<Findings>> {
        self.job.sampled(count).map(|job| self.findings_of(&*job))
    }
}
