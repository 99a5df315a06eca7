//! The image formats, and ROS maps.

use super::{drivers, png, ros};
use crate::format::{About, SideFiles};
use crate::grids::lines::lines;
use crate::grids::{GridFormat, sides};

const fn about_image(name: &'static str, extensions: &'static [&'static str]) -> About {
    About {
        compressed: true,
        side_files: SideFiles::Beside(sides::of_image),
        ..About::new(name, extensions)
    }
}

pub(super) static PNG: GridFormat = GridFormat {
    about: about_image("png", &["png"]),
    recognises: |head| head.starts_with(b"\x89PNG"),
    read: drivers::read_png,
    vet: png::vet,
};

pub(super) static TIFF: GridFormat = GridFormat {
    about: about_image("tiff", &["tif", "tiff", "btf", "tf8"]),
    recognises: |head| matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]),
    read: drivers::read_tiff,
    vet: |_| Ok(()),
};

pub(super) static JPEG: GridFormat = GridFormat {
    about: about_image("jpeg", &["jpg", "jpeg", "jpe", "jfif"]),
    recognises: |head| head.starts_with(b"\xff\xd8\xff"),
    read: drivers::read_jpeg,
    vet: |_| Ok(()),
};

pub(super) static BMP: GridFormat = GridFormat {
    about: about_image("bmp", &["bmp"]),
    // The length of the second header tells it from text that starts with these letters.
    recognises: |head| {
        head.starts_with(b"BM") && matches!(head.get(14..18), Some([12..=124, 0, 0, 0]))
    },
    read: drivers::read_bmp,
    vet: |_| Ok(()),
};

pub(super) static GIF: GridFormat = GridFormat {
    about: about_image("gif", &["gif"]),
    recognises: |head| head.starts_with(b"GIF87a") || head.starts_with(b"GIF89a"),
    read: drivers::read_gif,
    vet: |_| Ok(()),
};

pub(super) static WEBP: GridFormat = GridFormat {
    about: about_image("webp", &["webp"]),
    recognises: |head| head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP"),
    read: drivers::read_webp,
    vet: |_| Ok(()),
};

pub(super) static ROS: GridFormat = GridFormat {
    about: About {
        shared_extensions: &["yaml", "yml"],
        compressed: true,
        side_files: SideFiles::ReferredTo(ros::side_files),
        ..About::new("ros", &[])
    },
    recognises: is_ros_map,
    read: ros::read,
    vet: |_| Ok(()),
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
