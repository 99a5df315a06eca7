//! The formats behind the `images` feature. Without it they are still recognised, and refused.

#[cfg(feature = "images")]
use super::{drivers, png, ros};
use crate::read::format::{About, SideFiles};
use crate::read::grids::lines::lines;
use crate::read::grids::{GridFormat, sides};

const REFUSED: GridFormat = GridFormat {
    about: About::new("", &[]),
    recognises: |_| false,
    read: |_, _| Err(needs_feature()),
    vet: |_| if cfg!(feature = "images") { Ok(()) } else { Err(needs_feature()) },
};

fn needs_feature() -> crate::Error {
    crate::Error::unsupported("images and ROS maps need the cargo feature `images`")
}

const fn about_image(name: &'static str, extensions: &'static [&'static str]) -> About {
    About {
        compressed: true,
        side_files: SideFiles::Beside(sides::of_image),
        revised: 2,
        ..About::new(name, extensions)
    }
}

#[allow(clippy::needless_update)]
pub(super) static PNG: GridFormat = GridFormat {
    about: about_image("png", &["png"]),
    recognises: |head| head.starts_with(b"\x89PNG"),
    #[cfg(feature = "images")]
    read: drivers::read_png,
    #[cfg(feature = "images")]
    vet: png::vet,
    ..REFUSED
};

pub(super) static TIFF: GridFormat = GridFormat {
    about: about_image("tiff", &["tif", "tiff", "btf", "tf8"]),
    recognises: |head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]),
    #[cfg(feature = "images")]
    read: drivers::read_tiff,
    ..REFUSED
};

pub(super) static JPEG: GridFormat = GridFormat {
    about: about_image("jpeg", &["jpg", "jpeg", "jpe", "jfif"]),
    recognises: |head| head.starts_with(b"\xff\xd8\xff"),
    #[cfg(feature = "images")]
    read: drivers::read_jpeg,
    ..REFUSED
};

pub(super) static BMP: GridFormat = GridFormat {
    about: about_image("bmp", &["bmp"]),
    // The length of the second header tells it from text that starts with these letters.
    recognises: |head| {
        head.starts_with(b"BM") && matches!(head.get(14..18), Some([12..=124, 0, 0, 0]))
    },
    #[cfg(feature = "images")]
    read: drivers::read_bmp,
    ..REFUSED
};

pub(super) static GIF: GridFormat = GridFormat {
    about: about_image("gif", &["gif"]),
    recognises: |head| head.starts_with(b"GIF87a") || head.starts_with(b"GIF89a"),
    #[cfg(feature = "images")]
    read: drivers::read_gif,
    ..REFUSED
};

pub(super) static WEBP: GridFormat = GridFormat {
    about: about_image("webp", &["webp"]),
    recognises: |head| head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP"),
    #[cfg(feature = "images")]
    read: drivers::read_webp,
    ..REFUSED
};

pub(super) static ROS: GridFormat = GridFormat {
    about: About {
        shared_extensions: &["yaml", "yml"],
        compressed: true,
        revised: 2,
        #[cfg(feature = "images")]
        side_files: SideFiles::ReferredTo(ros::side_files),
        ..About::new("ros", &[])
    },
    recognises: is_ros_map,
    #[cfg(feature = "images")]
    read: ros::read,
    ..REFUSED
};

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
