//! Finding the YAML of a ROS map whose image the user has named.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Accepted, Entry, Origin};
use crate::bytes::{HEAD_BYTES, Io};
use crate::grids::{has_yaml_name, images_named_by, may_be_picture};
use crate::os;

/// Makes each map's YAML a side file of its image. A walk needs none of this: it takes the YAML in
/// place of the image.
pub(super) fn attach_to_named_images(files: &mut [Entry], accepted: Accepted, io: Io) {
    let is_image = |entry: &&mut Entry| {
        entry.named
            && matches!(entry.origin, Origin::File)
            && accepted.guesses_grids()
            && may_be_picture(&entry.path)
    };
    let mut folders = HashMap::new();
    for entry in files.iter_mut().filter(is_image) {
        let folder = entry.path.parent().unwrap_or(Path::new("")).to_owned();
        let maps = folders.entry(folder).or_insert_with(|| maps_beside(&entry.path, io));
        if let Some(yamls) = maps.get(&tidy(&entry.path)) {
            entry.set_sides([entry.sides(), yamls].concat(), 0, 0);
        }
    }
}

/// The maps in a file's folder, by the paths of their images.
fn maps_beside(file: &Path, io: Io) -> HashMap<PathBuf, Vec<Entry>> {
    let names = os::folder_of(file).read_dir().into_iter().flatten().flatten();
    let names = names.map(|found| found.file_name()).filter(|name| has_yaml_name(name.as_ref()));
    let mut paths: Vec<_> = names.map(|name| file.with_file_name(name)).collect();
    paths.sort();
    let mut maps = HashMap::<_, Vec<_>>::new();
    for yaml in paths.into_iter().filter_map(|path| Entry::stat(path, false)) {
        let is_small = yaml.is_stored() && yaml.stamp.size <= 2 * HEAD_BYTES as u64;
        let opening =
            is_small.then(|| yaml.open_as_stored(io).and_then(|stored| stored.peek()).ok());
        let images = opening.flatten().map(|opening| images_named_by(&opening)).unwrap_or_default();
        // A full path may lead to this very folder, or to another map's image of the same name.
        let Some(image) = images.iter().find(|image| image.is_file()) else { continue };
        let beside = file.with_file_name(image.file_name().unwrap_or_default());
        if *image == beside || image.canonicalize().ok() == beside.canonicalize().ok() {
            maps.entry(tidy(&beside)).or_default().push(yaml);
        }
    }
    maps
}

fn tidy(path: &Path) -> PathBuf {
    path.components().collect()
}
