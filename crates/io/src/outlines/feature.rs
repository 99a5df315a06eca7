//! What every reader of polygons gives.

use std::path::{Path, PathBuf};

use gridmill_core::outline::Polygon;
use gridmill_geo::CoordinateSystem;

use crate::bytes::Input;
use crate::format::About;
use crate::text::string;
use crate::{Error, Result};

/// The stored bytes of one feature.
pub(super) const MAX_FEATURE_BYTES: usize = 256 << 20;

/// One way to store polygons.
pub struct OutlineFormat {
    pub about: About,
    /// Whether a file, which opens with these bytes, is of this format.
    pub(super) recognises: fn(&Input, &[u8]) -> bool,
    /// Finds the features, with the properties of these names. It may be given any bytes.
    pub read: fn(&Input, &[String]) -> Result<Features>,
}

/// A polygon of a file.
#[derive(Clone, Debug)]
pub struct Feature {
    pub polygon: Polygon,
    pub system: CoordinateSystem,
    /// The properties that were asked for, as text.
    pub properties: Vec<Option<String>>,
}

/// A feature that has been found. Parsing it is the greater work, which any thread may do.
pub struct PendingFeature {
    /// Its size in the file.
    pub bytes: usize,
    pub load: Box<dyn FnOnce() -> Result<Feature> + Send>,
}

pub type Features = Box<dyn Iterator<Item = PendingFeature> + Send>;

impl PendingFeature {
    pub(super) fn new(
        bytes: usize,
        load: impl FnOnce() -> Result<Feature> + Send + 'static,
    ) -> Self {
        Self { bytes, load: Box::new(move || check_size(bytes).and_then(|()| load()?.checked())) }
    }

    pub(super) fn failed(error: Error) -> Self {
        Self::new(0, || Err(error))
    }
}

impl Feature {
    fn checked(self) -> Result<Self> {
        if self.polygon.points().next().is_none() {
            return Err(no_geometry());
        }
        if !self.polygon.points().flatten().all(f64::is_finite) {
            return Err(Error::malformed("a coordinate is not a finite number"));
        }
        Ok(self)
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_FEATURE_BYTES {
        let mib = MAX_FEATURE_BYTES >> 20;
        return Err(Error::limit(format!("the feature is past the limit of {mib} MiB")));
    }
    Ok(())
}

pub(super) fn no_geometry() -> Error {
    Error::malformed("the feature has no geometry")
}

pub(super) fn not_a_polygon(kind: &str) -> Error {
    Error::unsupported(format!("the geometry is a {kind}, not a polygon"))
}

pub(super) fn no_property(name: &str, names: &[impl AsRef<str>]) -> Error {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    Error::usage(format!("--keep: it has no property {name:?}, only {}", names.join(", ")))
}

/// Whether all of a polygon could be in longitude and latitude.
pub(super) fn could_be_degrees(polygon: &Polygon) -> bool {
    polygon.points().all(CoordinateSystem::could_be_degrees)
}

/// The names that a side file with this extension may have.
pub(super) fn side_names(path: &Path, extension: &str) -> [PathBuf; 2] {
    [extension.to_owned(), extension.to_ascii_uppercase()].map(|end| path.with_extension(end))
}

pub(super) fn side_file(input: &Input, extension: &str) -> Result<Option<Input>> {
    let found = side_names(input.name(), extension).iter().find_map(|path| input.open_side(path));
    found.transpose().map_err(|error| error.at(format_args!("its .{extension}")))
}

/// The system in the `.prj` beside a file, if there is one that is not empty.
pub(super) fn system_beside(input: &Input) -> Result<Option<CoordinateSystem>> {
    let text = side_file(input, "prj")?.map(|file| string(&file.head()));
    let system =
        text.filter(|text| !text.trim().is_empty()).map(|text| CoordinateSystem::parse(&text));
    system.transpose().map_err(|error| error.at("its .prj"))
}
