//! `rect`, `square`, `circle` and `fit` in outlines. An outline is a polygon or, under `--angle`,
//! the edge of a grid's set cells. Shapes in it may turn, and need not follow the cells.

mod angle;
mod answers;
mod columns;
mod drawing;
mod excluded;
mod features;
mod grids;
mod index;
mod site;

use std::sync::Arc;

use gridmill_core::outline::Search;
use gridmill_io::options::{self, Setting};
use gridmill_io::table::{Column, Schema};
use gridmill_io::{GridOptions, Length, Point};

pub use angle::Angle;
pub use answers::{Answer, Measure, Place};
#[cfg(feature = "cli")]
pub(crate) use drawing::PolygonScene;
use excluded::Excluded;
pub(super) use features::rounds;
pub use index::PolygonIndex;

use super::areas::Ranking;
use super::map::{MapFlags, Size};
use super::parts::PartChoice;
use crate::{Error, Result};

/// The flags that work in outlines, apart from those of `GridOptions`.
const FLAGS: &str = "angle tolerance keep top each min_cells world crs min_size aspect either_way \
                     size nearest cut source to";

/// The shape that a job looks for.
#[derive(Clone, Copy)]
pub(super) enum Sought {
    Rect { min_size: Option<Size>, aspect: Option<(usize, usize)> },
    Circle,
    Fit { size: Size, nearest: Option<Point> },
}

/// The options that all jobs in outlines have.
#[derive(Clone)]
pub(super) struct OutlineFlags<'a> {
    pub(super) angle: Angle,
    pub(super) tolerance: f64,
    pub(super) keep: &'a [String],
    pub(super) part_choice: PartChoice,
    pub(super) map_flags: MapFlags,
    pub(super) grids: &'a GridOptions,
}

/// A job's question about each outline.
pub struct OutlineJob {
    sought: Sought,
    /// The angle and tolerance. Sizes are added for each item, since their unit depends on it.
    search: Search,
    tolerance: f64,
    margin: Option<Length>,
    ranking: Ranking,
    part_choice: PartChoice,
    map_flags: MapFlags,
    /// The properties that are copied, and the column of each.
    keep: Vec<String>,
    kept_columns: Vec<Column>,
    /// The flags given that apply only to grids. A file of polygons warns of them, or fails.
    cell_flags: Vec<&'static str>,
    excluded: Excluded,
}

impl OutlineFlags<'_> {
    /// The job, how it reads grids, and its columns.
    pub(super) fn job(
        self,
        sought: Sought,
        ranking: Ranking,
    ) -> Result<(Arc<OutlineJob>, GridOptions, Schema)> {
        let search = match self.angle {
            Angle::Any => Search::default(),
            Angle::Degrees(degrees) => Search::default().angle(degrees),
        };
        let search = search.tolerance(self.tolerance);
        search.check()?;
        let mut grids = self.part_choice.grid_options(self.grids)?;
        let margin = grids.margin.take();
        let changed = options::changed(&grids, &GridOptions::default()).into_iter();
        let job = OutlineJob {
            sought,
            search,
            tolerance: self.tolerance,
            margin,
            ranking,
            part_choice: self.part_choice,
            map_flags: self.map_flags,
            keep: self.keep.to_vec(),
            kept_columns: columns::kept(self.keep, &sought.widest_schema())?,
            cell_flags: changed.map(|it| it.flag.name).filter(|&name| name != "exclude").collect(),
            excluded: Excluded::new(&grids.exclude),
        };
        let schema = sought.schema(ranking, self.map_flags, self.part_choice, &job.kept_columns);
        Ok((Arc::new(job), grids, schema))
    }
}

/// Fails if one of the flags given does not work in outlines.
pub(super) fn check_flags(changed: &mut dyn Iterator<Item = &Setting>) -> Result<()> {
    let of_grids = options::settings(&GridOptions::default());
    let is_known = |name| {
        FLAGS.split_whitespace().chain(of_grids.iter().map(|it| it.flag.name)).any(|it| it == name)
    };
    match changed.filter(|setting| !is_known(setting.flag.name)).last() {
        Some(setting) => Err(Error::usage(format!(
            "--{} works in whole cells, so it does not go with --angle or polygons",
            setting.flag.long()
        ))),
        None => Ok(()),
    }
}

/// If a flag or a size was given that needs polygons or `--angle`, the error that says so.
pub(super) fn unless_polygons(changed: &[Setting]) -> Option<Error> {
    let is_fraction = |text: &String| matches!(text.parse(), Ok(Size::Units(..)));
    changed.iter().find_map(|setting| {
        let why = match setting.flag.name {
            "tolerance" | "keep" => "needs polygons or --angle",
            _ if setting.hint == "Size" && setting.texts.iter().any(is_fraction) => {
                "is neither whole numbers of cells nor metres, so it needs polygons or --angle"
            }
            _ => return None,
        };
        Some(Error::usage(format!("{setting} {why}")))
    })
}

/// Every column that each shape's table can have, apart from those of `--keep`.
pub(super) fn widest_schemas() -> [Schema; 3] {
    let fit = Sought::Fit { size: Size::Cells(1, 1), nearest: None };
    [Sought::Rect { min_size: None, aspect: None }, Sought::Circle, fit].map(Sought::widest_schema)
}
