//! What `gridmill show` draws of a polygon: its inside as set cells, and a job's answers on them.

use std::path::Path;

use gridmill_io::OutlineFile;

use crate::batch::Job;
use crate::figure::{Finding, Findings};
use crate::job::outline::PolygonScene;
use crate::picture::grid::{Answers, Backdrop, CellMetres, GridPicture};
use crate::{Error, Result};

pub(super) fn png(
    job: &Job,
    file: OutlineFile,
    path: &Path,
    item: u64,
    zoom: bool,
) -> Result<Vec<u8>> {
    let mut plan = job.plan()?;
    if let Some(turned) = &plan.for_polygons {
        plan = turned.plan()?;
    }
    let no_job = || Error::usage("a polygon is drawn with --job square, rect, circle or fit");
    let job = plan.polygons.ok_or_else(no_job)?;
    let mut features = file.features(&[]).map_err(|error| error.in_file(path))?;
    let missing = || Error::usage(format!("it has no item {item}")).in_file(path);
    let feature = (features.nth(item as usize).ok_or_else(missing)?.load)();
    let scene = feature.and_then(|feature| job.scene(&feature, &file.input));
    let PolygonScene { cells, cell_metres, findings } =
        scene.map_err(|error| error.in_item(path, item))?;
    let picture = GridPicture {
        backdrop: Backdrop::plain(&cells),
        cell: Some(CellMetres { height: cell_metres, width: cell_metres }),
        answers: &Found { noun: job.noun(), findings },
        zoom,
        backdrop_name: Some(format!("polygon {item}")),
    };
    file.input.verify().and(picture.png())
}

struct Found {
    noun: &'static str,
    findings: Vec<Finding>,
}

impl Answers for Found {
    fn noun(&self) -> &'static str {
        self.noun
    }

    fn all(&self) -> Result<Findings> {
        Ok(Box::new(self.findings.clone().into_iter()))
    }
}
