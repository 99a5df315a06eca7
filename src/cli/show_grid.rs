//! The flags of `gridmill show` for grids, and the way from a job's answers to their picture.

use std::cell::Cell;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::Path;
use std::sync::Arc;

use gridmill_core::solve::rect::Limits;
use gridmill_io::grids::GridItem;
use gridmill_io::{GridFile, GridOptions};

use super::areas::{LimitArgs, PartArgs};
use super::fit::PlaceArgs;
use crate::batch::{CircleOptions, FitOptions, InfoOptions, Job, RectOptions, Size, SquareOptions};
use crate::job::Work;
use crate::job::map::Scale;
use crate::job::question::{Figure, Finding};
use crate::picture::board;
use crate::picture::grid::{
    Answers, CellMetres, GridPicture, Ground, Outline, Shape, Shapes, label_colour,
};
use crate::{Error, Result};

type Warn<'a> = &'a dyn Fn(&str);

/// The jobs whose answers are drawn on a grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GridJobName {
    Square,
    Rect,
    Circle,
    Fit,
    Info,
    Chess,
}

#[derive(clap::Args)]
pub(super) struct GridArgs {
    /// Show only the cells around the answers
    #[arg(long)]
    zoom: bool,
    /// Outline the K largest that do not overlap
    #[arg(long, value_name = "K", default_value = "1")]
    top: NonZeroUsize,
    #[command(flatten)]
    parts: PartArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    places: PlaceArgs,
}

impl GridArgs {
    /// Fails if the flags contradict each other. `window` is the `--size` of `fit`.
    pub(super) fn drawing(
        &self,
        named: Option<GridJobName>,
        window: Option<Size>,
        grids: GridOptions,
    ) -> Result<GridDrawing> {
        let name = match named {
            None if window.is_some() => GridJobName::Fit,
            None | Some(GridJobName::Square) if self.has_limits() => GridJobName::Rect,
            _ => named.unwrap_or(GridJobName::Square),
        };
        self.check(name, window)?;
        let PartArgs { each, min_cells } = self.parts;
        let top = Some(self.top);
        let job = match name {
            GridJobName::Chess => return Ok(GridDrawing { job: None, grids, zoom: false }),
            GridJobName::Square => {
                Job::Square(SquareOptions { grids, top, each, min_cells, ..Default::default() })
            }
            GridJobName::Rect => Job::Rect(RectOptions {
                grids,
                limits: self.limits.limits(),
                min_size: self.limits.min_size,
                top,
                each,
                min_cells,
                ..Default::default()
            }),
            GridJobName::Circle => {
                Job::Circle(CircleOptions { grids, each, min_cells, ..Default::default() })
            }
            GridJobName::Info => Job::Info(InfoOptions { grids, each, min_cells }),
            GridJobName::Fit => {
                let size = window.ok_or_else(|| Error::usage("--job fit needs --size"))?;
                let either_way = self.limits.either_way;
                let places = self.places.options(size);
                Job::Fit(FitOptions { grids, either_way, each, min_cells, ..places })
            }
        };
        let Work::Grids(grids, _) = job.plan()?.work else { unreachable!("a job for grids") };
        Ok(GridDrawing { job: Some(job), grids, zoom: self.zoom })
    }

    /// Whether any flag that only `rect` has is given.
    fn has_limits(&self) -> bool {
        self.limits.min_size.is_some()
            || self.limits.limits().either_way(false) != Limits::default()
    }

    fn has_place_flags(&self) -> bool {
        let any_size = Size::Cells(1, 1);
        let FitOptions { stride, share, sample, seed, nearest, .. } = self.places.options(any_size);
        stride != FitOptions::new(any_size).stride
            || share.is_some()
            || sample.is_some()
            || seed.is_some()
            || nearest.is_some()
    }

    fn check(&self, name: GridJobName, window: Option<Size>) -> Result<()> {
        use GridJobName::{Chess, Circle, Fit, Info, Rect};
        let has_one_size = matches!(name, Circle | Fit | Info);
        let contradiction = if name != Fit && (window.is_some() || self.has_place_flags()) {
            "--size HxW, --stride, --share, --sample, --seed and --nearest are for --job fit"
        } else if has_one_size && self.has_limits() {
            "--min-size, --aspect and --loose are for --job rect"
        } else if has_one_size && self.top.get() > 1 {
            "--top is for --job square and rect"
        } else if self.limits.either_way && !matches!(name, Rect | Fit) {
            "--either-way is for --job rect and fit"
        } else if name == Info && self.parts.each.is_none() {
            "--job info draws the box of each part, so it needs --each"
        } else if name == Chess && (self.zoom || self.parts.each.is_some()) {
            "--zoom and --each do not go with --job chess"
        } else {
            return Ok(());
        };
        Err(Error::usage(contradiction))
    }
}

/// What is to be drawn of a grid.
pub(super) struct GridDrawing {
    /// `None` for chess, whose answer is no shape.
    job: Option<Job>,
    /// How the grid is read.
    pub(super) grids: GridOptions,
    zoom: bool,
}

impl GridDrawing {
    pub(super) fn png(
        &self,
        file: GridFile,
        path: Arc<Path>,
        item: u64,
        warn: Warn<'_>,
    ) -> Result<Vec<u8>> {
        let input = file.input.clone();
        let valid_items = self.job.is_some().then(|| file.grids(&self.grids.of_valid_cells()));
        let record = file.record(Arc::clone(&path), item, &self.grids)?.by_rows()?;
        record.warnings().iter().for_each(|text| warn(text));
        let Some((job, valid_items)) = self.job.as_ref().zip(valid_items) else {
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
        let stored = &record.stored;
        let colour_of = |label| stored.colour_of(label).unwrap_or_else(|| label_colour(label));
        let picture = GridPicture {
            ground: Ground {
                grid: record.grid(),
                valid: valid.as_ref(),
                label_colour: if self.grids.keeps_labels { Some(&colour_of) } else { None },
            },
            cell: cell_metres(stored),
            answers: &JobAnswers { job, stored, warn: Cell::new(Some(warn)) },
            zoom: self.zoom,
        };
        let png = picture.png().map_err(|error| error.in_item(&path, item));
        record.verify().and(png)
    }
}

fn cell_metres(stored: &GridItem) -> Option<CellMetres> {
    let scale = Scale::of(stored.georef.as_ref()?)?;
    let (height, width) = (scale.height_of(1), scale.width_of(1));
    (height.is_normal() && width.is_normal()).then_some(CellMetres { height, width })
}

struct JobAnswers<'a> {
    job: &'a Job,
    stored: &'a GridItem,
    /// The first pass takes it, so that nothing is said twice.
    warn: Cell<Option<Warn<'a>>>,
}

impl JobAnswers<'_> {
    fn shapes_of(&self, job: &Job) -> Result<Shapes> {
        let mut warn = self.warn.take().unwrap_or(&|_| ());
        Ok(Box::new(job.findings(self.stored, &mut warn)?.map(shape)))
    }
}

impl Answers for JobAnswers<'_> {
    fn noun(&self) -> &'static str {
        match self.job {
            Job::Square(_) => "square",
            Job::Rect(_) => "rectangle",
            Job::Circle(_) => "circle",
            Job::Fit(_) => "place",
            _ => "part",
        }
    }

    fn all(&self) -> Result<Shapes> {
        self.shapes_of(self.job)
    }

    /// A sample for each part would be no smaller, and one of a sample would have other places.
    fn sample(&self, count: u64) -> Option<Result<Shapes>> {
        let Job::Fit(fit @ FitOptions { sample: None, each: None, .. }) = self.job else {
            return None;
        };
        let sampled = FitOptions { sample: NonZeroU64::new(count), ..fit.clone() };
        Some(self.shapes_of(&Job::Fit(sampled)))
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
