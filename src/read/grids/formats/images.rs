//! The formats behind the `images` feature. Without it they are still recognised, and refused.

use super::{png, ros, tiff};
use crate::read::format::{About, SideFiles};
use crate::read::grids::GridFormat;
use crate::read::grids::lines::lines;
#[cfg(feature = "images")]
use crate::read::grids::reading::Reading;

const REFUSED: GridFormat = GridFormat {
    about: About::new("", &[]),
    recognises: |_| false,
    read: |_, _| Err(needs_feature()),
    vet: |_| if cfg!(feature = "images") { Ok(()) } else { Err(needs_feature()) },
};

fn needs_feature() -> crate::Error {
    crate::Error::unsupported("PNG, TIFF and ROS maps need the cargo feature `images`")
}

#[allow(clippy::needless_update)]
pub(super) static PNG: GridFormat = GridFormat {
    about: About { compressed: true, ..About::new("png", &["png"]) },
    recognises: |head| head.starts_with(b"\x89PNG"),
    #[cfg(feature = "images")]
    read: |input, options| png::images(input, Reading::Stored(options.cells.clone())),
    #[cfg(feature = "images")]
    vet: png::vet,
    ..REFUSED
};

pub(super) static TIFF: GridFormat = GridFormat {
    about: About {
        compressed: true,
        revised: 2,
        ..About::new("tiff", &["tif", "tiff", "btf", "tf8"])
    },
    recognises: is_tiff,
    #[cfg(feature = "images")]
    read: |input, options| tiff::images(input, Reading::Stored(options.cells.clone())),
    ..REFUSED
};

pub(super) static ROS: GridFormat = GridFormat {
    about: About {
        shared_extensions: &["yaml", "yml"],
        compressed: true,
        #[cfg(feature = "images")]
        side_files: SideFiles::ReferredTo(ros::side_files),
        ..About::new("ros", &[])
    },
    recognises: is_ros_map,
    #[cfg(feature = "images")]
    read: ros::read,
    ..REFUSED
};

pub(super) fn is_tiff(head: &[u8]) -> bool {
    matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

/// YAML with an `image` and one of the other keys of a map at its top level.
fn is_ros_map(head: &[u8]) -> bool {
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
