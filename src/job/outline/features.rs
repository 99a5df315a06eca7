//! Files of polygons: rounds of features, each parsed once and solved in parallel.

use std::sync::Arc;

use gridmill_core::outline::Polygon;
use gridmill_core::solve::regions::Each;
use gridmill_core::support::parallel::map_each;
use gridmill_io::OutlineFile;
use gridmill_io::bytes::Input;
use gridmill_io::outlines::{Feature, PendingFeature};
use gridmill_io::table::{Rows, Value};

use super::answers::Answer;
use super::columns::RowsOf;
use super::site::Site;
use super::{OutlineJob, PolygonIndex, Sought};
use crate::job::rounds::{self, MoreRows, RowRounds, Solvers};
use crate::{Error, Result};

/// Rounds are measured in cells. Each stored byte of a feature counts as this many.
const CELLS_A_BYTE: u64 = 64;

/// The flags for grids that limit where an answer may lie. Ignoring them for polygons would give
/// wrong answers, so they are errors, while other such flags only warn.
const PLACE_FLAGS: [&str; 6] = ["within", "window", "bbox", "at", "common", "common_files"];

/// Starts some jobs on a file, each with an empty block for its rows.
pub(in crate::job) fn rounds(
    file: OutlineFile,
    jobs: Vec<(Arc<OutlineJob>, Rows)>,
) -> Result<RowRounds> {
    jobs.iter().try_for_each(|(job, _)| job.check_for_polygons(&file.input))?;
    let pending = file.features(&jobs[0].0.keep)?;
    let has_many_rows = jobs.iter().any(|(job, _)| job.ranking.most() > 1);
    let (jobs, empty_blocks): (Vec<_>, _) = jobs.into_iter().unzip();
    Ok(rounds::of(pending, file.input, jobs, empty_blocks, has_many_rows))
}

impl Solvers for Vec<Arc<OutlineJob>> {
    type Pending = PendingFeature;
    type Item = (Feature, Input);

    fn cells(pending: &PendingFeature) -> u64 {
        CELLS_A_BYTE * pending.bytes as u64
    }

    fn load(&self, pending: PendingFeature, input: &Input) -> Result<Self::Item> {
        Ok(((pending.load)()?, input.clone()))
    }

    fn answer(
        &self,
        job: usize,
        (feature, input): &Self::Item,
        item: u64,
        out: &mut Rows,
    ) -> Result<Option<MoreRows>> {
        self[job].feature_rows(feature, item, input, out).map(|()| None)
    }
}

impl OutlineJob {
    /// Fails if a flag cannot apply to polygons, and loads those of `--exclude`.
    pub(super) fn check_for_polygons(&self, input: &Input) -> Result<()> {
        let flag = if self.part_choice.each.is_some_and(|each| each != Each::Region) {
            "each, but for region,"
        } else if self.part_choice.min_cells > 0 {
            "min-cells"
        } else if let Some(flag) = self.cell_flags.iter().find(|flag| PLACE_FLAGS.contains(flag)) {
            flag
        } else {
            return self.excluded.load(input.control());
        };
        Err(Error::usage(format!(
            "--{} applies to grids, and it holds polygons",
            flag.replace('_', "-")
        )))
    }

    fn feature_rows(
        &self,
        feature: &Feature,
        item: u64,
        input: &Input,
        out: &mut Rows,
    ) -> Result<()> {
        if item == 0 {
            self.warn_of_file(feature, out);
        }
        for (region, answers) in (1..).zip(self.of_feature(feature, input, false)?) {
            let name_part = &|out: &mut Rows| {
                for column in self.part_choice.columns() {
                    out.values(&[if column.name == "region" {
                        Value::Int(region)
                    } else {
                        Value::Null
                    }]);
                }
            };
            let (system, properties) = (Some(&feature.system), &feature.properties[..]);
            self.write(&answers, &RowsOf { item, system, name_part, properties }, out)?;
        }
        Ok(())
    }

    fn warn_of_file(&self, feature: &Feature, out: &mut Rows) {
        for flag in &self.cell_flags {
            out.warn(format!(
                "it holds polygons, which --{} does not apply to",
                flag.replace('_', "-")
            ));
        }
        let size = match self.sought {
            Sought::Rect { min_size, .. } => min_size,
            Sought::Fit { size, .. } => Some(size),
            Sought::Circle => None,
        };
        if size.into_iter().chain(self.margin_size()).any(|size| size.is_in_metres())
            && feature.system.is_local()
        {
            out.warn("the unit of its coordinates is unknown, and is taken for the metre");
        }
    }

    /// The answers of the whole feature, or under `--each` those of each of its parts.
    pub(crate) fn of_feature(
        &self,
        feature: &Feature,
        input: &Input,
        with_rims: bool,
    ) -> Result<Vec<Vec<Answer>>> {
        let is_stopped = &|| input.check().is_err();
        let solve = |polygon: &Polygon, mut excluded: Vec<Polygon>| {
            excluded.append(&mut self.excluded.near(polygon, &feature.system)?);
            self.answers(
                Site::of_polygon(polygon, &excluded, &feature.system, is_stopped)?,
                with_rims,
            )
        };
        if self.part_choice.each.is_none() || feature.polygon.parts.len() <= 1 {
            return Ok(vec![solve(&feature.polygon, Vec::new())?]);
        }
        // Where two parts overlap is outside, by the even-odd rule.
        let parts: Vec<_> = feature.polygon.parts.iter().cloned().map(Polygon::new).collect();
        let others = PolygonIndex::new(parts.clone(), feature.system.clone());
        let of_part = |(index, part): (usize, &Polygon)| {
            solve(part, others.near(part, &feature.system, Some(index))?)
        };
        map_each(parts.iter().enumerate(), of_part).into_iter().collect()
    }
}
