//! Turned rectangles and circles, in polygons or in an array's set cells.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gridmill::batch::{Answer, Measure, OutlineJob, PolygonIndex};
use gridmill::outline::{Point, Polygon};
use gridmill::read::CoordinateSystem;
use gridmill_core::support::parallel::map_each;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raise;
use crate::interruptible::interruptible;
use crate::keywords::Keywords;
use crate::view::{PartName, Split, Subject, View};

/// The points of each ring of each part. A point may have more than x and y.
type Coordinates = Vec<Vec<Vec<Vec<f64>>>>;

/// The area, radius or `fits`; the bound; the length, breadth and angle; the centre and the rim.
type Found = (f64, f64, [f64; 3], Option<(Point, Vec<Point>)>);

fn polygon(parts: Coordinates) -> PyResult<Polygon> {
    let point = |point: Vec<f64>| {
        point
            .first_chunk()
            .copied()
            .ok_or_else(|| PyValueError::new_err("a point needs an x and a y"))
    };
    let ring = |ring: Vec<Vec<f64>>| ring.into_iter().map(point).collect();
    let parts = parts.into_iter().map(|part| part.into_iter().map(ring).collect());
    Ok(Polygon { parts: parts.collect::<PyResult<_>>()? })
}

fn found(answers: Vec<Answer>) -> Vec<Found> {
    let found = |answer: Answer| {
        let (size, bound, rect) = match answer.measure {
            Measure::Rect { rect, bound } => (rect.area(), bound, Some(rect)),
            Measure::Circle { radius, bound } => (radius, bound, None),
            Measure::Fit { rect, fits } => (fits as f64, 0.0, Some(rect)),
        };
        let sides = rect.map_or([0.0; 3], |rect| [rect.length, rect.breadth, rect.angle]);
        (size, bound, sides, answer.place.map(|place| (place.centre, place.rim)))
    };
    answers.into_iter().map(found).collect()
}

fn job_of(job: &str, options: Keywords) -> PyResult<(Arc<OutlineJob>, usize)> {
    let batch = options.batch(job, &[])?;
    Ok((batch.job.in_outlines().map_err(raise)?, batch.threads))
}

/// The answers of each polygon. `excluded` come with a system if theirs may be another.
#[pyfunction]
pub(crate) fn in_polygons(
    py: Python<'_>,
    job: &str,
    polygons: (Vec<Coordinates>, Option<String>),
    excluded: (Vec<Coordinates>, Option<String>),
    options: Keywords,
) -> PyResult<Vec<Vec<Found>>> {
    let (job, threads) = job_of(job, options)?;
    let read = |(polygons, system): (Vec<Coordinates>, Option<String>)| -> PyResult<_> {
        let system =
            system.map(|text| CoordinateSystem::parse(&text)).transpose().map_err(raise)?;
        Ok((polygons.into_iter().map(polygon).collect::<PyResult<Vec<_>>>()?, system))
    };
    let ((polygons, system), (excluded, their_system)) = (read(polygons)?, read(excluded)?);
    let system = system.unwrap_or_else(CoordinateSystem::local);
    let stop = AtomicBool::new(false);
    let work = || {
        let excluded = PolygonIndex::new(excluded, their_system.unwrap_or_else(|| system.clone()));
        let solve = |(item, polygon): (usize, Polygon)| {
            let near = excluded.near(&polygon, &system, None);
            let answers = near
                .and_then(|near| job.in_polygon(&polygon, &near, &system, &|| stop.load(Relaxed)));
            answers.map(found).map_err(|error| error.at(format_args!("polygon {item}")))
        };
        map_each(polygons.into_iter().enumerate(), solve).into_iter().collect::<Result<_, _>>()
    };
    interruptible(py, threads, work, || stop.store(true, Relaxed))?.map_err(raise)
}

/// The answers in the set cells of an array, or of each of its parts.
#[pyfunction]
pub(crate) fn in_cells(
    py: Python<'_>,
    job: &str,
    view: View<'_>,
    split: Option<Split>,
    options: Keywords,
) -> PyResult<Vec<(PartName, Vec<Found>)>> {
    let (job, _) = job_of(job, options)?;
    let answers = view.solve_each(py, split, |subject| match subject {
        Subject::Whole(grid) => job.in_cells(grid.clone(), [0, 0]),
        Subject::Part(part) => job.in_cells(part.grid(), [part.extent().top, part.extent().left]),
    })?;
    answers.into_iter().map(|(part, answers)| Ok((part, found(answers.map_err(raise)?)))).collect()
}
