//! The `fit` table.

use std::num::NonZeroU64;
use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::solve::fit::{Finder, Placement, PlacementStream, Query, Share};
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::regions::Part;
use gridmill_io::Point;
use gridmill_io::grids::GridItem;
use gridmill_io::options::at_most_one;
use gridmill_io::table::{Column, Fields, Format, Rows, Schema, columns};
use rayon::iter::Either;

use super::among::Among;
use super::areas::{AreaOnMap, GridShape, Ranking};
use super::map::{MapColumns, MapFlags, Size};
use super::outline::Sought;
use super::parts::PartChoice;
use super::question::{Figure, Findings, Question};
use super::volume::{Asked, Places, VolumeJob};
use super::{
    Describe, GridJob, ItemName, JobPlan, MoreRows, Work, grid_job_options, item_schema, only_if,
};
use crate::{Error, Result};

pub(super) const EXAMPLES: &str = "\
Examples:
  gridmill fit mask.png --size 64x64 --count
  gridmill fit labels/ --size 64x64 --each label --share 0.95 --sample 100 --seed 1
  gridmill fit roof.png --size 17x10 --margin 5 --pack      as many panels as fit, row by row
  gridmill fit tissue.png --size 512 --cover                tiles that leave no set cell out
  gridmill fit map.yaml --size 0.6x0.9m --either-way --nearest x=1.5,y=-2 --world
  gridmill fit map.yaml --size 1x4m --angle any";

grid_job_options! {
    /// The options of [`Job::Fit`](crate::batch::Job::Fit). It lists every place, unless one of `count`,
    /// `sample` and `nearest` is given.
    pub struct FitOptions with [turns, parts, map, cuts] {
        /// The window: H rows and W columns, metres as in 0.6x0.9m, or DxHxW in a volume.
        ///
        /// It must be set, as [`FitOptions::new`] does.
        pub size: Size = Size::Cells(0, 0) => takes("HxW").required().drawn(),
        /// Take only tops that are multiples of S, and lefts of T; S alone is for both.
        pub stride: Size = Size::Cells(1, 1) => takes("SxT").drawn(),
        /// Take places where at least this much of the window is set, such as 0.95; adds `set`.
        pub share: Option<Share> => takes("F").drawn(),
        /// Take the window turned by a right angle too.
        pub either_way: bool => drawn(),
        /// Take the places in order, leaving out each that overlaps one already taken.
        pub pack: bool => drawn(),
        /// Take windows that between them hold every set cell, however little of each is set; adds
        /// `set`.
        pub cover: bool => drawn(),
        /// Give one row, with the number of `places`.
        pub count: bool => implied_by(Format::Answer),
        /// Give N different places, each as likely as any other.
        pub sample: Option<NonZeroU64> => takes("N").drawn(),
        /// What decides the sample; 0 by default.
        pub seed: Option<u64> => takes("S").drawn(),
        /// Give the place whose centre is nearest to this cell, or to the one at x=X,y=Y on the map.
        pub nearest: Option<Point> => takes("ROW,COL").drawn(),
    }
    without flags {
        /// Whether only the format asked for `count`, which outlines then do without.
        pub(crate) is_count_implied: bool,
    }
    check = Self::check;
}

columns! {
    #[derive(Clone, Copy)]
    struct WindowSize {
        height: usize,
        width: usize,
    }

    struct Corner {
        top: usize,
        left: usize,
    }

    struct SetCells {
        set: u64,
    }

    struct Count {
        places: u64,
    }
}

fn schema(found: &[&[Column]], mapping: MapFlags, part_choice: PartChoice) -> Schema {
    let own = [
        GridShape::COLUMNS,
        WindowSize::COLUMNS,
        &found.concat(),
        &AreaOnMap::columns(mapping),
        &part_choice.columns(),
    ];
    item_schema(&own, Some("places"))
}

impl FitOptions {
    /// Every place where a window of this size is wholly set.
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    fn among(&self) -> Among {
        match (self.pack, self.cover) {
            (true, _) => Among::Packed,
            (_, true) => Among::Covering,
            _ => Among::All,
        }
    }

    fn tells_set(&self) -> bool {
        self.share.is_some() || self.cover
    }

    /// The job on volumes, if the window has three sides.
    fn in_volumes(&self) -> Result<Option<VolumeJob>> {
        if !matches!(self.size, Size::Box(_)) {
            return Ok(None);
        }
        let flat = [
            ("--either-way", self.either_way),
            ("--nearest", self.nearest.is_some()),
            ("--crs", self.crs.is_some()),
        ];
        if let Some((flag, _)) = flat.into_iter().find(|flag| flag.1) {
            return Err(Error::usage(format!("{flag} does not go with a --size of three sides")));
        }
        let places = match self.sample {
            Some(count) => Places::Sample { count: count.get(), seed: self.seed.unwrap_or(0) },
            None if self.count => Places::Count,
            None => Places::All,
        };
        let (size, stride) = (self.size.for_volume("--size")?, self.stride.for_volume("--stride")?);
        let asked = Asked::Fit { size, stride, share: self.share, among: self.among(), places };
        Ok(Some(VolumeJob { asked, part_choice: self.part_choice(), world: self.world }))
    }

    fn check(&self) -> Result<()> {
        if self.in_volumes()?.is_none() {
            self.size.check_positive("--size")?;
            self.stride.check_positive("--stride")?;
        }
        let nearest = ("--nearest", self.nearest.is_some());
        at_most_one(&[("--pack", self.pack), ("--cover", self.cover), nearest])?;
        let has_stride = self.stride != Self::default().stride;
        for other in [
            ("--stride", has_stride),
            ("--share", self.share.is_some()),
            ("--either-way", self.either_way),
        ] {
            at_most_one(&[("--cover", self.cover), other])?;
        }
        let choices = [self.count, self.sample.is_some(), self.nearest.is_some()];
        let contradiction = if choices.into_iter().filter(|&is_on| is_on).count() > 1 {
            "only one of --count (which --format answer implies), --sample and --nearest can be given"
        } else if self.seed.is_some() && self.sample.is_none() {
            "--seed decides a sample, so it needs --sample"
        } else if self.count && self.mapping().is_on() {
            "--count gives no position, so it does not go with --world, --crs or GeoJSON"
        } else {
            return Ok(());
        };
        Err(Error::usage(contradiction))
    }

    fn choice(&self, stored: &GridItem, name: ItemName<'_>) -> Result<Selection> {
        if let Some(point) = self.nearest {
            let (row, col) = point.cell(stored.georef.as_ref())?;
            return Ok(Selection::Nearest { row, col });
        }
        Ok(match self.sample {
            Some(count) => {
                Selection::Sample { count: count.get(), seed: name.seed(self.seed.unwrap_or(0)) }
            }
            None if self.count => Selection::Count,
            None => Selection::All,
        })
    }

    fn question(
        &self,
        stored: &GridItem,
        name: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Fits> {
        let (height, width) = self.size.in_cells(stored)?;
        let (down, across) = self.stride.in_cells(stored)?;
        let share = self.share.unwrap_or(Share::WHOLE);
        let mut query = Query::new(height, width)?.stride(down, across)?.share(share);
        if self.either_way {
            let (height, width) = self.size.turned().in_cells(stored)?;
            query = query.turned(height, width)?;
        }
        let among = self.among();
        if self.cover {
            Finder::new(&stored.grid, query).cover()?;
        }
        let takes_metres = self.size.is_in_metres() || self.stride.is_in_metres();
        Ok(Fits {
            query,
            among,
            choice: self.choice(stored, name)?,
            window: WindowSize { height, width },
            tells_set: self.tells_set(),
            shape: GridShape::of(stored),
            map_columns: self.mapping().map_columns(stored, takes_metres, warn)?,
        })
    }
}

impl Describe for FitOptions {
    fn plan(&self) -> Result<JobPlan> {
        if let Some(flags) = self.turning() {
            if self.in_volumes()?.is_some() {
                return Err(Error::usage(
                    "a box does not turn, so --angle needs a size of two sides",
                ));
            }
            return flags
                .plan(Sought::Fit { size: self.size, nearest: self.nearest }, Ranking(None));
        }
        if let Some(job) = self.in_volumes()? {
            return job.plan(&self.grids);
        }
        let found: &[_] = if self.count {
            &[Count::COLUMNS]
        } else {
            &[Corner::COLUMNS, only_if(self.tells_set(), SetCells::COLUMNS)]
        };
        let schema = schema(found, self.mapping(), self.part_choice());
        let work = Work::Grids(self.part_choice().reading(&self.grids)?, Arc::new(self.clone()));
        let has_long_items = self.each.is_some() || !(self.count || self.nearest.is_some());
        Ok(JobPlan { has_long_items, ..JobPlan::new(schema, work) })
    }

    fn widest_schema(&self) -> Schema {
        let found = [Corner::COLUMNS, SetCells::COLUMNS, Count::COLUMNS];
        schema(&found, MapFlags::WIDEST, PartChoice::WIDEST)
    }
}

impl GridJob for FitOptions {
    fn reads_columns(&self, _: &Grid<'_>) -> bool {
        false
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let label = out.label().to_owned();
        self.question(stored, ItemName { label: &label, item }, &mut |text| out.warn(text))?.rows(
            self.part_choice(),
            stored,
            item,
            out,
        )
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
        "place"
    }

    /// A sample for each part would be no smaller, and one of a sample would have other places.
    fn sampled(&self, count: u64) -> Option<Box<dyn GridJob>> {
        let is_every_place = self.sample.is_none() && self.each.is_none();
        is_every_place
            .then(|| Box::new(Self { sample: NonZeroU64::new(count), ..self.clone() }) as _)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Selection {
    All,
    Count,
    Sample { count: u64, seed: u64 },
    Nearest { row: i64, col: i64 },
}

struct Fits {
    query: Query,
    among: Among,
    choice: Selection,
    /// As it was asked for, for the rows that have no place.
    window: WindowSize,
    tells_set: bool,
    shape: GridShape,
    map_columns: MapColumns,
}

#[derive(Clone, Copy)]
enum Fit {
    Place(Placement),
    Count(u64),
}

impl Fit {
    fn area(self) -> Option<Rect> {
        match self {
            Self::Place(place) => Some(Rect::new(place.height, place.width, place.top, place.left)),
            Self::Count(_) => None,
        }
    }
}

impl Fits {
    fn answers(&self, finder: Finder<'static>) -> impl Iterator<Item = Fit> + Send + use<> {
        let one = |answer: Option<Fit>| Either::Left(answer.into_iter());
        let listed =
            |stream: PlacementStream<'static>| Either::Right(Either::Left(stream.flatten()));
        let tiled = |places: Box<dyn Iterator<Item = Placement> + Send>| {
            Either::Right(Either::Right(places))
        };
        let tiling = match self.among {
            Among::All => None,
            Among::Packed => Some(finder.pack()),
            Among::Covering => Some(finder.cover().expect("the window fits in the grid")),
        };
        let answers = match (self.choice, tiling) {
            (Selection::Nearest { row, col }, _) => {
                one(finder.nearest_signed(row, col).map(Fit::Place))
            }
            (Selection::Count, None) => one(Some(Fit::Count(finder.count()))),
            (Selection::Count, Some(tiling)) => one(Some(Fit::Count(tiling.count()))),
            (Selection::All, None) => listed(finder.places()),
            (Selection::All, Some(tiling)) => tiled(Box::new(tiling.places())),
            (Selection::Sample { count, seed }, None) => listed(finder.sample(count, seed)),
            (Selection::Sample { count, seed }, Some(tiling)) => {
                tiled(Box::new(tiling.sample(count, seed)))
            }
        };
        answers.map_right(|places| places.map(Fit::Place))
    }
}

impl Question for Fits {
    type Answer = Fit;

    const IS_SLOW: bool = false;

    fn of_grid(&self, grid: &Grid<'static>) -> impl Iterator<Item = Fit> + Send + use<> {
        self.answers(Finder::new(grid, self.query))
    }

    fn of_part(&self, part: &Part<'static>) -> impl Iterator<Item = Fit> + Send + use<> {
        self.answers(Finder::in_part(part, self.query))
    }

    #[inline]
    fn begin_row(&self, answer: Option<Fit>, item: u64, out: &mut Rows) -> Result<()> {
        let on_map = AreaOnMap::of(answer.and_then(Fit::area), &self.map_columns)?;
        out.begin(item).put(self.shape);
        let mut set_cells = None;
        match answer {
            Some(Fit::Place(Placement { height, width, top, left, set, .. })) => {
                set_cells = Some(SetCells { set });
                out.put(WindowSize { height, width }).put(Corner { top, left })
            }
            Some(Fit::Count(places)) => out.put(self.window).put(Count { places }),
            None if self.choice == Selection::Count => {
                out.put(self.window).put(Count { places: 0 })
            }
            None => out.put(self.window).put(None::<Corner>),
        };
        if self.tells_set && self.choice != Selection::Count {
            out.put(set_cells);
        }
        AreaOnMap::put(on_map, out);
        Ok(())
    }

    fn figure(answer: Fit) -> Option<Figure> {
        answer.area().map(Figure::Box)
    }

    fn progress(&self, answer: Fit) -> f64 {
        answer.area().map_or(1.0, |area| area.top as f64 / self.shape.rows as f64)
    }
}
