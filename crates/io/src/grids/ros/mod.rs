//! ROS occupancy maps: a YAML file that names an image and says which shades are free.

mod description;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::codec::Codec;
use super::image::{Image, Images, Meaning};
use super::layout::FileLayout;
use super::lines::lines;
use crate::bytes::{Input, extension};
use crate::format::{About, SideFiles};
use crate::support::escape::path_label;
use crate::{Error, Result};
use description::Description;
pub use description::{UNEXPLORED, yaml_for_part};

/// Opens the first picture of a file in any image format.
pub(super) type OpenPicture = fn(&Input) -> Result<Image>;

pub(super) const fn codec(open: fn(&Input, &FileLayout) -> Result<Images>) -> Codec {
    let about = About {
        shared_extensions: &["yaml", "yml"],
        compressed: true,
        side_files: SideFiles::ReferredTo(images_named_by),
        ..About::new("ros", &[])
    };
    Codec::new(about, recognises, open)
}

/// YAML with an `image` and one of the other keys of a map at its top level.
fn recognises(head: &[u8]) -> bool {
    let has = |key: &[u8]| {
        lines(head).any(|(_, line)| {
            let is_flow = line.starts_with(b"{");
            let mut entries = line.split(|&byte| is_flow && matches!(byte, b'{' | b','));
            entries.any(|entry| {
                let entry = if is_flow { entry.trim_ascii_start() } else { entry };
                let name = entry.split(|&byte| byte == b':').next().unwrap_or_default();
                name.trim_ascii_end().iter().filter(|byte| !b"\"'".contains(byte)).eq(key)
            })
        })
    };
    memchr::memchr(b':', head).is_some()
        && has(b"image")
        && (has(b"free_thresh") || (has(b"resolution") && has(b"origin")))
}

pub(crate) fn has_yaml_name(path: &Path) -> bool {
    matches!(&*extension(path), "yaml" | "yml")
}

/// Where the image of a map may be. Nothing, if the file is no map.
pub(crate) fn images_named_by(yaml: &Input) -> Vec<PathBuf> {
    let head = yaml.head();
    let description = recognises(&head).then(|| Description::parse(&head).ok()).flatten();
    description.map_or_else(Vec::new, |map| map.image_paths(yaml.name()))
}

pub(super) fn open_map(yaml: &Input, open_picture: OpenPicture) -> Result<Images> {
    let description = Description::parse(&yaml.head())?;
    let paths = description.image_paths(yaml.name());
    let context = format!("image {}", path_label(&paths[0]));
    let mut warnings = Vec::new();
    let file = yaml.open_related(&paths[0]).or_else(|error| {
        let moved = paths.get(1).and_then(|path| yaml.open_side(path)).ok_or(error)??;
        let name = path_label(moved.name());
        warnings.push(format!("there is no {context}, so {name} is read in its place"));
        Ok(moved)
    });
    let picture = file.and_then(|file| open_picture(&file)).map_err(|error| error.at(&context))?;
    Ok(as_map(Image { context: Some(context), warnings, ..picture }, &description)?.alone())
}

/// The map whose image the user has named, if its YAML was found beside it.
pub(super) fn open_through_yaml(file: &Input, open_picture: OpenPicture) -> Result<Option<Images>> {
    let mut maps = Vec::new();
    for path in file.side_files().into_iter().filter(|path| has_yaml_name(path)) {
        let Some(yaml) = file.open_side(path).transpose()? else { continue };
        let names_it = |named: &PathBuf| named.file_name() == file.name().file_name();
        if images_named_by(&yaml).iter().any(names_it) {
            maps.push((path, Description::parse(&yaml.head())?));
        }
    }
    let of_same_stem = maps.iter().find(|(path, _)| path.file_stem() == file.name().file_stem());
    let Some((_, description)) = of_same_stem.or(maps.first()) else { return Ok(None) };
    if of_same_stem.is_none() && maps[1..].iter().any(|(_, other)| other != description) {
        let names: Vec<_> = maps.iter().map(|(path, _)| path_label(path)).collect();
        return Err(Error::usage(format!(
            "it is the image of several ROS maps: name one of {}, or give its format with --from",
            names.join(", ")
        )));
    }
    Ok(Some(as_map(open_picture(file)?, description)?.alone()))
}

fn as_map(mut image: Image, description: &Description) -> Result<Image> {
    let words = format!("occupancy <= {}", description.free_thresh.0);
    image.meaning = Some(Meaning { words, sets_shade: Some(Arc::new(description.freedom()?)) });
    image.georef = description.georef(image.rows, &mut image.warnings);
    image.format = format!("ros, {}", image.format).into();
    image.ros_settings = Some(description.settings());
    image.slices = 1;
    Ok(image)
}
