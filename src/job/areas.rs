//! What the rows of `square`, `rect` and `fit` share: the ranks of `--top`, and the columns of
//! `--world`.

use std::num::NonZeroUsize;

use gridmill_core::solve::rect::Rect;
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Column, Corners, Fields, Rows, columns};

use super::map::{MapColumns, MapFlags};
use super::only_if;
use crate::Result;

columns! {
    /// The shape of the whole grid.
    #[derive(Clone, Copy)]
    pub(super) struct GridShape {
        rows: usize,
        cols: usize,
    }

    struct Rank {
        rank: usize,
    }

    struct MapSize {
        map_height: f64,
        map_width: f64,
        map_area: f64,
    }
}

impl GridShape {
    pub(super) fn of(stored: &GridItem) -> Self {
        Self { rows: stored.grid.rows(), cols: stored.grid.cols() }
    }
}

/// The value of `--top`: how many answers of a grid or part get a row.
#[derive(Clone, Copy)]
pub(super) struct Ranking(pub(super) Option<NonZeroUsize>);

/// An area and its rank, from 1.
#[derive(Clone, Copy)]
pub(super) struct Ranked {
    pub(super) area: Rect,
    pub(super) rank: usize,
}

impl Ranking {
    /// The value that gives the most columns.
    pub(super) const WIDEST: Self = Self(Some(NonZeroUsize::MIN));

    pub(super) fn most(self) -> usize {
        self.0.map_or(1, usize::from)
    }

    pub(super) fn columns(self) -> &'static [Column] {
        only_if(self.0.is_some(), Rank::COLUMNS)
    }

    /// Numbers the first `most` areas. The iterator is lazy, so later ones are never searched for.
    pub(super) fn rank(self, areas: impl Iterator<Item = Rect>) -> impl Iterator<Item = Ranked> {
        areas.take(self.most()).zip(1..).map(|(area, rank)| Ranked { area, rank })
    }

    #[inline]
    pub(super) fn put(self, ranked: Option<Ranked>, out: &mut Rows) {
        self.put_rank(ranked.map(|ranked| ranked.rank), out);
    }

    #[inline]
    pub(super) fn put_rank(self, rank: Option<usize>, out: &mut Rows) {
        if self.0.is_some() {
            out.put(Rank { rank: rank.unwrap_or(1) });
        }
    }

    pub(super) fn progress(self, ranked: Ranked) -> f64 {
        ranked.rank as f64 / self.most() as f64
    }
}

/// The columns that `--world` adds to an area's row. Working them out can fail, so it comes before
/// the row is begun.
pub(super) struct AreaOnMap {
    corners: Option<Corners>,
    size: Option<MapSize>,
}

impl AreaOnMap {
    pub(super) fn columns(map_flags: MapFlags) -> Vec<Column> {
        [Corners::COLUMNS, MapSize::COLUMNS].map(|some| only_if(map_flags.is_on(), some)).concat()
    }

    /// `None` if the table has no such columns.
    #[inline]
    pub(super) fn of(area: Option<Rect>, map_columns: &MapColumns) -> Result<Option<Self>> {
        Ok(match (map_columns, area) {
            (MapColumns::Unwanted, _) => None,
            (MapColumns::Placed(map), Some(area)) => Some(Self {
                corners: Some(map.corners(area)?),
                size: map.scale().and_then(|scale| scale.size_of(area)).map(|size| MapSize {
                    map_height: size.height,
                    map_width: size.width,
                    map_area: size.area,
                }),
            }),
            _ => Some(Self { corners: None, size: None }),
        })
    }

    #[inline]
    pub(super) fn put(on_map: Option<Self>, out: &mut Rows) {
        if let Some(Self { corners, size }) = on_map {
            out.put(corners).put(size);
        }
    }
}
