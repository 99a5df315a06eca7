//! The polygons of `--exclude`, read once for a run, and those of them that are near a feature.

use std::path::PathBuf;
use std::sync::OnceLock;

use gridmill_core::outline::Polygon;
use gridmill_geo::CoordinateSystem;
use gridmill_io::support::control::Control;
use gridmill_io::{Inputs, Io};

use super::PolygonIndex;
use crate::Result;

pub(super) struct Excluded {
    paths: Vec<PathBuf>,
    layers: OnceLock<Result<Vec<PolygonIndex>>>,
}

impl Excluded {
    pub(super) fn new(paths: &[PathBuf]) -> Self {
        Self { paths: paths.to_vec(), layers: OnceLock::new() }
    }

    /// Reads the files on the first call. Fails if any feature in them cannot be read.
    pub(super) fn load(&self, control: &Control) -> Result<()> {
        let read = |path: &PathBuf| {
            let mut inputs = Inputs::new([path]).controlled_by(control);
            inputs.io = Io::Read;
            let features = inputs.features(&[])?.map(|record| Ok(record?.feature));
            let features =
                features.collect::<Result<Vec<_>>>().map_err(|error| error.at("--exclude"))?;
            let system =
                features.first().map_or_else(CoordinateSystem::local, |it| it.system.clone());
            let polygons = features.iter().map(|it| it.system.convert(&it.polygon, &system));
            Ok(PolygonIndex::new(polygons.collect::<Result<_>>()?, system))
        };
        let layers = self.layers.get_or_init(|| self.paths.iter().map(read).collect());
        layers.as_ref().map(drop).map_err(Clone::clone)
    }

    /// The excluded polygons near `polygon`, converted to its `system`. Call `load` first.
    pub(super) fn near(
        &self,
        polygon: &Polygon,
        system: &CoordinateSystem,
    ) -> Result<Vec<Polygon>> {
        let mut near = Vec::new();
        for layer in self.layers.get().into_iter().flatten().flatten() {
            near.append(&mut layer.near(polygon, system, None)?);
        }
        Ok(near)
    }
}
