//! The columns of `fit` on a grid, and the search that fills them.

use gridmill_core::grid::Grid;
use gridmill_core::solve::fit::{Finder, Placement, PlacementStream, Query, Share};
use gridmill_core::solve::rect::Rect;
use gridmill_core::solve::regions::Part;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Column, Fields, Rows, Schema, columns};
use rayon::iter::Either;

use super::FitOptions;
use crate::Result;
use crate::job::areas::{AreaOnMap, GridShape};
use crate::job::map::{MapColumns, MapFlags};
use crate::job::parts::{ChoosesParts, PartChoice};
use crate::job::places::{Among, Count, Places, SetCells};
use crate::job::question::{Figure, Question};
use crate::job::{ItemName, item_schema, only_if};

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
}

fn schema_with(found: &[&[Column]], map_flags: MapFlags, part_choice: PartChoice) -> Schema {
    let own = [
        GridShape::COLUMNS,
        WindowSize::COLUMNS,
        &found.concat(),
        &AreaOnMap::columns(map_flags),
        &part_choice.columns(),
    ];
    item_schema(&own, Some("places"))
}

pub(super) fn schema(options: &FitOptions) -> Schema {
    let found: &[_] = if options.count {
        &[Count::COLUMNS]
    } else {
        &[Corner::COLUMNS, only_if(options.tells_set(), SetCells::COLUMNS)]
    };
    schema_with(found, options.map_flags(), options.part_choice())
}

pub(super) fn widest_schema() -> Schema {
    let found = [Corner::COLUMNS, SetCells::COLUMNS, Count::COLUMNS];
    schema_with(&found, MapFlags::WIDEST, PartChoice::WIDEST)
}

/// The question of `fit`, in the cells of one grid.
pub(super) struct Fits {
    query: Query,
    among: Among,
    places: Places,
    /// The row and column of `--nearest`, which overrules `places`.
    nearest: Option<(i64, i64)>,
    /// The size that was asked for, which rows without a place show.
    window: WindowSize,
    /// Whether rows have the column `set`.
    tells_set: bool,
    shape: GridShape,
    map_columns: MapColumns,
}

#[derive(Clone, Copy)]
pub(super) enum Fit {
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
    pub(super) fn new(
        options: &FitOptions,
        stored: &GridItem,
        name: ItemName<'_>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Self> {
        let (height, width) = options.size.in_cells(stored)?;
        let (down, across) = options.stride.in_cells(stored)?;
        let share = options.share.unwrap_or(Share::WHOLE);
        let mut query = Query::new(height, width)?.stride(down, across)?.share(share);
        if options.either_way {
            let (height, width) = options.size.turned().in_cells(stored)?;
            query = query.turned(height, width)?;
        }
        if options.cover {
            Finder::new(&stored.grid, query).cover()?;
        }
        let takes_metres = options.size.is_in_metres() || options.stride.is_in_metres();
        Ok(Self {
            query,
            among: options.among(),
            places: options.places().for_item(name),
            nearest: options.nearest.map(|point| point.cell(stored.georef.as_ref())).transpose()?,
            window: WindowSize { height, width },
            tells_set: options.tells_set(),
            shape: GridShape::of(stored),
            map_columns: options.map_flags().map_columns(stored, takes_metres, warn)?,
        })
    }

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
        let answers = match (self.nearest, self.places, tiling) {
            (Some((row, col)), ..) => one(finder.nearest_signed(row, col).map(Fit::Place)),
            (_, Places::Count, None) => one(Some(Fit::Count(finder.count()))),
            (_, Places::Count, Some(tiling)) => one(Some(Fit::Count(tiling.count()))),
            (_, Places::All, None) => listed(finder.places()),
            (_, Places::All, Some(tiling)) => tiled(Box::new(tiling.places())),
            (_, Places::Sample { count, seed }, None) => listed(finder.sample(count, seed)),
            (_, Places::Sample { count, seed }, Some(tiling)) => {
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
            None if self.places == Places::Count => out.put(self.window).put(Count { places: 0 }),
            None => out.put(self.window).put(None::<Corner>),
        };
        if self.tells_set && self.places != Places::Count {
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
