//! The polygons that [`Inputs`] gives.

use std::path::Path;
use std::sync::Arc;

use gridmill_core::outline::Polygon;
use gridmill_geo::{CoordinateSystem, Plane};

use crate::find::Accepted;
use crate::inputs::only;
use crate::outlines::{Feature, Features, PendingFeature};
use crate::{Inputs, ItemKind, OpenFile, OutlineFile, Result};

impl OutlineFile {
    /// The features with the properties named in `keep`, each found but not yet parsed.
    pub fn features(&self, keep: &[String]) -> Result<Features> {
        crate::open_file::start(&self.input, || (self.format.clone()?.read)(&self.input, keep))
    }
}

/// A polygon, and what its file says about it.
#[derive(Clone, Debug)]
pub struct FeatureRecord {
    path: Arc<Path>,
    item: u64,
    #[doc(hidden)]
    pub feature: Feature,
}

impl FeatureRecord {
    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Which of the file's features it is, counted from 0.
    pub fn item(&self) -> u64 {
        self.item
    }

    /// The polygon in the file's coordinates.
    pub fn polygon(&self) -> &Polygon {
        &self.feature.polygon
    }

    /// The system of those coordinates.
    pub fn system(&self) -> &CoordinateSystem {
        &self.feature.system
    }

    /// The plane in which the polygon has its true shape, in metres if its system is known. Fails if
    /// it is too large for one.
    pub fn plane(&self) -> Result<Plane> {
        Plane::of(self.system(), self.polygon())
    }

    /// The properties that were asked for, as text.
    pub fn properties(&self) -> &[Option<String>] {
        &self.feature.properties
    }
}

impl Inputs {
    /// Every polygon, with the properties named in `keep`. Fails if `from` is a format of another kind.
    ///
    /// ```
    /// # mod gridmill { pub use gridmill_core::*; pub mod read { pub use gridmill_io::*; } }
    /// use gridmill::outline::{Outline, Search};
    /// use gridmill::read::Inputs;
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// for parcel in Inputs::new(["datasets/outlines/parcels.geojson"]).features(&["lot"])? {
    ///     let parcel = parcel?;
    ///     let in_metres = parcel.plane()?.polygon(parcel.polygon())?;
    ///     let building = Outline::new(&in_metres)?.largest_rect(Search::default().margin(3.0))?;
    ///     println!("{:?}: {:?}", parcel.properties(), building.shape);
    /// }
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    pub fn features(
        &self,
        keep: &[&str],
    ) -> Result<impl Iterator<Item = Result<FeatureRecord>> + Send + use<>> {
        let accepted = Accepted::of_kinds(&[ItemKind::Outlines], false, self.from)?;
        let keep: Vec<String> = keep.iter().map(|&name| name.into()).collect();
        Ok(self.items(self.list(accepted)?, accepted, move |entry, file| {
            let OpenFile::Outlines(file) = file else { unreachable!("only polygons are wanted") };
            let path: Arc<Path> = entry.path.as_path().into();
            let features = match file.features(&keep) {
                Ok(features) => features,
                Err(error) => return only(error.in_file(&path)),
            };
            let load = move |(item, pending): (u64, PendingFeature)| {
                let feature =
                    (pending.load)().and_then(|feature| file.input.check().map(|()| feature));
                let feature =
                    feature.map_err(|error| file.input.explain(error).in_item(&path, item))?;
                Ok(FeatureRecord { path: Arc::clone(&path), item, feature })
            };
            Box::new((0..).zip(features).map(load))
        }))
    }
}
