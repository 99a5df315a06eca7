//! What the rows of `square` and `rect` share: the ranks of `--top`, and the corners of `--world`.

use std::num::NonZeroUsize;

use super::{MoreRows, Step, flag, only_if};
use crate::read::Georef;
use crate::read::grids::GridItem;
use crate::solve::rect::Rect;
use crate::write::table::{Column, Corners, Fields, Rows, columns};

columns! {
    /// The shape of the whole grid.
    #[derive(Clone, Copy)]
    pub(super) struct Shape {
        rows: usize,
        cols: usize,
    }

    struct Rank {
        rank: usize,
    }
}

impl Shape {
    pub(super) fn of(stored: &GridItem) -> Self {
        Self { rows: stored.grid.rows(), cols: stored.grid.cols() }
    }
}

/// How many areas of a grid get a row, and whether that places them on the map.
#[derive(Clone, Copy)]
pub(super) struct Ranking {
    pub(super) top: Option<NonZeroUsize>,
    pub(super) world: bool,
}

impl Ranking {
    pub(super) const WIDEST: Self = Self { top: Some(NonZeroUsize::MIN), world: true };

    /// The columns that follow the job's own.
    pub(super) fn columns(self) -> Vec<Column> {
        [only_if(self.top.is_some(), Rank::COLUMNS), only_if(self.world, Corners::COLUMNS)].concat()
    }

    pub(super) fn flags(self) -> [Option<String>; 2] {
        [self.top.map(|top| format!("--top {top}")), flag(self.world, "--world")]
    }

    /// A row for each of the areas wanted, or one with no answer if there is none. `put_own` adds
    /// the job's columns.
    pub(super) fn rows(
        self,
        mut areas: impl Iterator<Item = Rect> + Send + 'static,
        put_own: impl Fn(&mut Rows, Option<Rect>) + Send + 'static,
        stored: &GridItem,
        item: u64,
        out: &mut Rows,
    ) -> Option<MoreRows> {
        let georef = self.world.then(|| stored.georef.clone()).flatten();
        if self.world && georef.is_none() {
            out.warn("it has no map coordinates, so its corners are left empty");
        }
        let shape = Shape::of(stored);
        let write = move |out: &mut Rows, rank: usize, area: Option<Rect>| {
            put_own(out.begin(item).put(shape), area);
            if self.top.is_some() {
                out.put(Rank { rank });
            }
            if self.world {
                out.put(area.zip(georef.as_ref()).map(|(area, georef)| corners(area, georef)));
            }
            out.end();
        };
        let largest = areas.next();
        write(out, 1, largest);
        let top = self.top.map(usize::from).filter(|&top| top > 1 && largest.is_some())?;
        let mut ranked = (2..=top).zip(areas);
        Some(Box::new(move |out| {
            let Some((rank, area)) = ranked.next() else { return Ok(Step::Done) };
            write(out, rank, Some(area));
            Ok(Step::More(rank as f64 / top as f64))
        }))
    }
}

fn corners(area: Rect, georef: &Georef) -> Corners {
    let (bottom, right) = (area.top + area.height, area.left + area.width);
    let [top_left_x, top_left_y] = georef.corner(area.top, area.left);
    let [top_right_x, top_right_y] = georef.corner(area.top, right);
    let [bottom_right_x, bottom_right_y] = georef.corner(bottom, right);
    let [bottom_left_x, bottom_left_y] = georef.corner(bottom, area.left);
    Corners {
        top_left_x,
        top_left_y,
        top_right_x,
        top_right_y,
        bottom_right_x,
        bottom_right_y,
        bottom_left_x,
        bottom_left_y,
        crs: georef.crs().map(Into::into),
    }
}
