//! The columns of the tables in outlines, and an answer's row.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use gridmill_core::outline::{Point, TurnedRect};
use gridmill_geo::CoordinateSystem;
use gridmill_io::table::{Centre, Column, Corners, Fields, Rows, Schema, Value, columns};

use super::answers::{Answer, Measure};
use super::{OutlineJob, Sought};
use crate::job::areas::Ranking;
use crate::job::map::{MapFlags, Placer};
use crate::job::parts::PartChoice;
use crate::job::{item_schema, only_if};
use crate::{Error, Result};

columns! {
    struct ProvedArea {
        area: f64,
        bound: f64,
    }

    struct ProvedRadius {
        radius: f64,
        bound: f64,
    }

    struct Fits {
        fits: i64,
    }

    struct Sides {
        length: f64,
        breadth: f64,
        angle: Option<f64>,
    }

    struct Middle {
        centre_x: f64,
        centre_y: f64,
    }
}

impl Sought {
    pub(super) fn schema(
        self,
        ranking: Ranking,
        map_flags: MapFlags,
        part_choice: PartChoice,
        kept: &[Column],
    ) -> Schema {
        let corners = only_if(map_flags.is_on(), Corners::COLUMNS);
        let (own, corners, answer): (&[_], _, _) = match self {
            Self::Rect { .. } => {
                (&[ProvedArea::COLUMNS, Sides::COLUMNS, Middle::COLUMNS], corners, "area")
            }
            Self::Fit { .. } => {
                (&[Fits::COLUMNS, Sides::COLUMNS, Middle::COLUMNS], corners, "fits")
            }
            Self::Circle if map_flags.is_on() => {
                (&[ProvedRadius::COLUMNS, Centre::COLUMNS], &[], "radius")
            }
            Self::Circle => (&[ProvedRadius::COLUMNS, Middle::COLUMNS], &[], "radius"),
        };
        item_schema(
            &[&own.concat(), ranking.columns(), corners, &part_choice.columns(), kept],
            Some(answer),
        )
    }

    pub(super) fn widest_schema(self) -> Schema {
        self.schema(Ranking::WIDEST, MapFlags::WIDEST, PartChoice::WIDEST, &[])
    }
}

/// The columns of `--keep`. A property that is named like one of `own` gets `feature_` in front.
pub(super) fn kept(properties: &[String], own: &Schema) -> Result<Vec<Column>> {
    // A column's name is `'static`, so each distinct name is leaked, once.
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let mut columns = Vec::new();
    for property in properties {
        let is_taken = own.columns.iter().any(|column| column.name.eq_ignore_ascii_case(property));
        let name = if is_taken { format!("feature_{property}") } else { property.clone() };
        let name = names.get(&*name).copied().unwrap_or_else(|| name.leak());
        names.insert(name);
        if name.is_empty() || columns.contains(&Column::text(name)) {
            return Err(Error::usage(format!("--keep needs distinct names, and has {property:?}")));
        }
        columns.push(Column::text(name));
    }
    Ok(columns)
}

/// What the rows of one item, or of one part of it, have in common.
pub(super) struct RowsOf<'a> {
    pub(super) item: u64,
    /// `None` for a grid on no map.
    pub(super) system: Option<&'a CoordinateSystem>,
    /// Puts the columns of `--each`.
    pub(super) name_part: &'a dyn Fn(&mut Rows),
    pub(super) properties: &'a [Option<String>],
}

impl OutlineJob {
    /// Writes a whole row for each answer, up to one that cannot be placed on the map.
    pub(super) fn write(&self, answers: &[Answer], of: &RowsOf<'_>, out: &mut Rows) -> Result<()> {
        let local = CoordinateSystem::local();
        let placer = || Placer::new(of.system.unwrap_or(&local), self.map_flags.crs);
        let placer = self.map_flags.is_on().then(placer).transpose()?;
        for answer in answers {
            if answer.falls_short(self.tolerance) {
                out.warn(format!(
                    "item {} is too thin or intricate to prove to within the tolerance; its answer \
                     lies inside, and its bound holds",
                    of.item
                ));
            }
            let place = answer.place.as_ref();
            let middle =
                place.map(|place| Middle { centre_x: place.centre[0], centre_y: place.centre[1] });
            let sides = |rect: TurnedRect| Sides {
                length: rect.length,
                breadth: rect.breadth,
                angle: place.map(|_| rect.angle),
            };
            let (mut corners, mut centre) = (None, None);
            if let Some((place, placer)) = place.zip(placer.as_ref()) {
                match <[Point; 4]>::try_from(&place.rim[..]) {
                    Ok(rim) => corners = Some(placer.corners(rim)?),
                    Err(_) => centre = Some(placer.centre(place.centre)?),
                }
            }
            out.begin(of.item);
            match answer.measure {
                Measure::Rect { rect, bound } => {
                    out.put(ProvedArea { area: rect.area(), bound }).put(sides(rect)).put(middle)
                }
                Measure::Fit { rect, fits } => out.put(Fits { fits }).put(sides(rect)).put(middle),
                Measure::Circle { radius, bound } if self.map_flags.is_on() => {
                    out.put(ProvedRadius { radius, bound }).put(centre)
                }
                Measure::Circle { radius, bound } => {
                    out.put(ProvedRadius { radius, bound }).put(middle)
                }
            };
            self.ranking.put_rank(Some(answer.rank), out);
            if self.map_flags.is_on() && !matches!(self.sought, Sought::Circle) {
                out.put(corners);
            }
            (of.name_part)(out);
            for index in 0..self.keep.len() {
                let text = of.properties.get(index).and_then(Option::as_deref);
                out.values(&[text.map_or(Value::Null, Value::Text)]);
            }
            out.end();
        }
        Ok(())
    }
}
