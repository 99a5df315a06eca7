//! A file to cut from, as frames: one for each item that it would give as a mask.

use std::sync::{Arc, OnceLock};

use super::patch::VolumeFootprint;
use crate::bytes::Input;
use crate::grids::{GridFormat, Image, ImageSamples, VolumeSlices};
use crate::support::own_threads::on_threads;
use crate::{Error, GridFile, GridOptions, Result, no_item};

/// Frames whose samples are all kept while a window is cut from each. Each may hold a few MiB.
const MOST_KEPT_IMAGES: usize = 32;

/// Whether a file's frames are taken one by one, or as the slices of volumes.
#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Grids,
    Volumes,
}

/// The frames that are the slices of one volume.
#[derive(Clone, Copy)]
pub struct SourceVolume {
    pub first: usize,
    pub step: usize,
    pub footprint: VolumeFootprint,
}

pub struct SourceFile {
    pub(super) format: &'static GridFormat,
    pub input: Input,
    /// Each image with the number of its first frame.
    images: Vec<(usize, Result<Image>)>,
    kept: Vec<OnceLock<Result<Arc<ImageSamples>>>>,
    frames: usize,
    /// Empty unless the file was opened as `SourceKind::Volumes`.
    volumes: Vec<SourceVolume>,
}

/// One picture of a source.
#[derive(Clone)]
pub struct Frame {
    pub samples: Arc<ImageSamples>,
    pub slice: usize,
}

fn volumes_of(images: Vec<Result<Image>>, options: &GridOptions) -> Result<Vec<SourceVolume>> {
    let describe = |volume: VolumeSlices| SourceVolume {
        first: volume.first_grid,
        step: volume.step,
        footprint: VolumeFootprint { shape: volume.shape(), place: volume.place },
    };
    let volumes = VolumeSlices::of_images(Box::new(images.into_iter()), options.stack);
    volumes.map(|volume| volume.map(describe)).collect()
}

impl SourceFile {
    /// Finds the file's images. None is decoded until it is asked for.
    pub fn open(file: &GridFile, options: &GridOptions, kind: SourceKind) -> Result<Self> {
        let (mut images, mut frames) = (Vec::new(), 0);
        let found =
            if kind == SourceKind::Volumes { file.slices(options) } else { file.images(options) };
        for image in found? {
            let slices = image.as_ref().map_or(1, |image| image.slices);
            images.push((frames, image));
            frames += slices;
        }
        if frames == 0 {
            return Err(no_item());
        }
        let kept = images.iter().map(|_| OnceLock::new()).collect();
        let volumes = match kind {
            SourceKind::Grids => Vec::new(),
            SourceKind::Volumes => {
                volumes_of(images.iter().map(|it| it.1.clone()).collect(), options)?
            }
        };
        Ok(Self {
            format: file.format()?,
            input: file.input.clone(),
            images,
            kept,
            frames,
            volumes,
        })
    }

    pub fn volumes(&self) -> &[SourceVolume] {
        &self.volumes
    }

    /// How many items it would give as a mask.
    pub fn items(&self) -> usize {
        if self.volumes.is_empty() { self.frames } else { self.volumes.len() }
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The samples of a stack, and of a file with few images, are decoded once and kept. Those of
    /// other images live as long as the frame.
    pub fn frame(&self, index: usize) -> Result<Frame> {
        if index >= self.frames {
            return Err(Error::usage(format!("it has no item {index}")));
        }
        let at = self.images.partition_point(|&(first, _)| first <= index) - 1;
        let (first, image) = &self.images[at];
        let image = image.as_ref().map_err(Error::clone)?;
        let decode = || ImageSamples::new(image.clone()).map(Arc::new);
        let samples = if image.slices > 1 || self.images.len() <= MOST_KEPT_IMAGES {
            self.kept[at].get_or_init(|| on_threads(1, decode)?).clone()
        } else {
            decode()
        };
        Ok(Frame {
            samples: samples.map_err(|error| self.input.explain(error))?,
            slice: index - first,
        })
    }
}
