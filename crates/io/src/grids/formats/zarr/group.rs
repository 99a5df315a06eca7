//! The arrays of a Zarr folder, and what OME and xarray say of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::bytes::Input;
use crate::grids::axes::{Stacking, VoxelPlace};
use crate::{Error, Result};

/// The files that describe an array or a group.
pub(super) const MARKERS: [&str; 3] = ["zarr.json", ".zarray", ".zgroup"];
const MAX_JSON_BYTES: usize = 64 << 20;

/// An array or a group.
pub(super) struct Node {
    pub(super) folder: PathBuf,
    pub(super) json: Value,
    pub(super) attributes: Value,
    /// If it is a level of an OME image: that image's `multiscales` entry, and the level's.
    ome: Option<(Value, Value)>,
}

/// The JSON in a file of the store, and null if there is no such file.
fn read_json(store: &Input, path: &Path) -> Result<Value> {
    let Some(file) = store.open_side(path) else { return Ok(Value::Null) };
    let parsed = file.and_then(|file| {
        if file.len() > MAX_JSON_BYTES {
            return Err(Error::limit(format!("past the limit of {} MiB", MAX_JSON_BYTES >> 20)));
        }
        // Python writes a NaN among the attributes as a bare word, which JSON does not have.
        let text =
            String::from_utf8_lossy(&file.bytes(0..file.len())).replace(": NaN", ": \"NaN\"");
        serde_json::from_str(&text).map_err(Error::malformed)
    });
    parsed.map_err(|error| error.in_file(path))
}

impl Node {
    /// `None` if the folder is neither.
    fn open(store: &Input, folder: &Path) -> Result<Option<Self>> {
        for marker in MARKERS {
            let mut json = read_json(store, &folder.join(marker))?;
            if !json.is_object() {
                continue;
            }
            let attributes = match json.get_mut("attributes") {
                Some(attributes) => attributes.take(),
                None => read_json(store, &folder.join(".zattrs"))?,
            };
            return Ok(Some(Self { folder: folder.to_owned(), json, attributes, ome: None }));
        }
        Ok(None)
    }

    pub(super) fn is_ome(&self) -> bool {
        self.ome.is_some()
    }

    fn rank(&self) -> Option<usize> {
        Some(self.json["shape"].as_array()?.len())
    }

    /// Its first OME image, under version 0.5's key or as earlier versions have it.
    fn image(&self) -> Option<&Value> {
        self.attributes["ome"]["multiscales"].get(0).or(self.attributes["multiscales"].get(0))
    }

    /// The array at `path` in this group, as a level of its image if it is one.
    fn level(&self, store: &Input, path: &str) -> Result<Option<Self>> {
        let ome = self.image().and_then(|image| {
            let level = image["datasets"].as_array()?.iter().find(|level| level["path"] == path)?;
            Some((image.clone(), level.clone()))
        });
        Ok(Self::open(store, &self.folder.join(path))?.map(|node| Self { ome, ..node }))
    }

    /// Adds its arrays of two or more axes. An image gives only its full resolution, the first.
    fn add_arrays(
        self,
        store: &Input,
        folders: &BTreeSet<&Path>,
        arrays: &mut Vec<Self>,
    ) -> Result<()> {
        if self.rank().is_some() {
            arrays.push(self);
        } else if let Some(image) = self.image() {
            let path = image["datasets"][0]["path"].as_str().unwrap_or_default();
            let missing =
                || Error::malformed(format!("the image's first level, {path:?}, is missing"));
            arrays.push(
                self.level(store, path)?.filter(|it| it.rank().is_some()).ok_or_else(missing)?,
            );
        } else {
            let inside =
                folders.range(&*self.folder..).take_while(|it| it.starts_with(&self.folder));
            for folder in inside.filter(|folder| folder.parent() == Some(&self.folder)) {
                let child = Self::open(store, folder)?
                    .filter(|child| child.rank().is_none_or(|rank| rank >= 2));
                child.map(|child| child.add_arrays(store, folders, arrays)).transpose()?;
            }
        }
        Ok(())
    }

    /// Each axis as a name, with its OME type and unit if it has them.
    fn axes(&self) -> Vec<[&str; 3]> {
        let lists = [&self.json["dimension_names"], &self.attributes["_ARRAY_DIMENSIONS"]];
        let of_image = self.ome.as_ref().map(|(image, _)| &image["axes"]);
        let listed = of_image.into_iter().chain(lists).find_map(Value::as_array);
        let axes = listed.into_iter().flatten().map(|axis| {
            [axis.as_str().or(axis["name"].as_str()), axis["type"].as_str(), axis["unit"].as_str()]
                .map(Option::unwrap_or_default)
        });
        axes.collect()
    }

    /// Where an OME image's first cell lies and how large a cell is, along one axis.
    fn placed(&self, axis: usize) -> Option<(f64, f64)> {
        let (image, level) = self.ome.as_ref()?;
        let steps = [level, image].map(|of| of["coordinateTransformations"].as_array());
        let apply = |(origin, side): (f64, f64), step: &Value| {
            let scale = step["scale"][axis].as_f64().unwrap_or(1.0);
            (origin * scale + step["translation"][axis].as_f64().unwrap_or(0.0), side * scale)
        };
        steps[0]?;
        Some(steps.into_iter().flatten().flatten().fold((0.0, 1.0), apply))
    }

    /// Axes that are named as times or channels are no slices. Of the others, the last is.
    pub(super) fn stacking(&self, shape: &[usize]) -> Stacking {
        let (axes, rows_axis) = (self.axes(), shape.len() - 2);
        let is_spatial = |axis: usize| {
            let [name, kind, _] = axes.get(axis).copied().unwrap_or_default();
            let others = ["t", "time", "c", "channel", "band"];
            kind == "space" || kind.is_empty() && !others.contains(&&*name.to_lowercase())
        };
        let leading: Vec<_> = (0..rows_axis).map(|axis| (shape[axis], is_spatial(axis))).collect();
        let slices_axis = leading.iter().rposition(|axis| axis.1);
        let place = self.placed(rows_axis).zip(self.placed(rows_axis + 1)).and_then(|(y, x)| {
            let z = slices_axis.and_then(|axis| self.placed(axis)).unwrap_or((0.0, 1.0));
            let unit = |axis: usize| axes.get(axis).map_or("", |axis| axis[2]);
            let units = [slices_axis.unwrap_or(rows_axis), rows_axis, rows_axis + 1].map(unit);
            VoxelPlace::upright_in([z.0, y.0, x.0], [z.1, y.1, x.1], units)
        });
        Stacking::of_axes(&leading, place)
    }
}

/// The arrays to read of the store whose marker file is `store`, or only those at `name` in it.
pub(super) fn arrays(store: &Input, name: Option<&str>) -> Result<Vec<Node>> {
    let root = store.name().parent().unwrap_or(Path::new(""));
    let is_marker = |path: &&Path| MARKERS.iter().any(|marker| path.ends_with(marker));
    let folders: BTreeSet<_> =
        store.side_files().into_iter().filter(is_marker).filter_map(Path::parent).collect();
    let not_a_store =
        || Error::malformed("no Zarr: name the folder that holds zarr.json, .zarray or .zgroup");
    let mut node = Node::open(store, root)?.ok_or_else(not_a_store)?;
    for part in name.iter().flat_map(|name| name.split('/')).filter(|part| !part.is_empty()) {
        node = node.level(store, part)?.ok_or_else(|| {
            let inner =
                folders.iter().filter_map(|folder| folder.strip_prefix(root).ok()?.to_str());
            let names: Vec<_> = inner.filter(|name| !name.is_empty()).take(20).collect();
            let name = name.unwrap_or_default();
            Error::usage(format!("--array: there is no {name:?}, but only {names:?}"))
        })?;
    }
    let mut arrays = Vec::new();
    node.add_arrays(store, &folders, &mut arrays)?;
    Ok(arrays)
}
