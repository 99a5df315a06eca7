//! Which of a file's grids are the slices of one volume.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::grids::axes::{Stacking, VoxelPlace};
use crate::grids::image::{Image, Images};
use crate::grids::item::until_error;
use crate::{Error, Result};

/// The slices that wait while the volumes that they take turns with are completed.
const MAX_SLICES: usize = 1 << 24;

/// A volume that has been found, but not yet decoded.
pub struct VolumeSlices {
    /// Each slice's image, and its number in that. Never empty.
    pub(super) slices: Vec<(Arc<Image>, usize)>,
    pub place: Option<VoxelPlace>,
    /// The number of its first slice among the file's grids, and the step to that of the next.
    pub first_grid: usize,
    pub step: usize,
}

impl VolumeSlices {
    /// The image of the first slice, which speaks for all.
    pub fn image(&self) -> &Image {
        &self.slices[0].0
    }

    pub fn shape(&self) -> [usize; 3] {
        [self.slices.len(), self.image().rows, self.image().cols]
    }

    /// The volumes in the order of their first slices. A file that says nothing of its axes is one
    /// volume, and so under `is_stack` is one that says it has no slices.
    pub fn of_images(
        images: Images,
        is_stack: bool,
    ) -> Box<dyn Iterator<Item = Result<VolumeSlices>> + Send> {
        let mut grids = images.flat_map(|image| {
            let image = image.map(Arc::new);
            (0..image.as_ref().map_or(1, |image| image.slices))
                .map(move |slice| Ok((image.clone()?, slice)))
        });
        let (mut ready, mut grids_before) = (VecDeque::new(), 0);
        let mut next_group =
            move |first: (Arc<Image>, usize), grids: &mut dyn Iterator<Item = Result<_>>| {
                let Stacking { depth, step, place } = first
                    .0
                    .stacking
                    .clone()
                    .unwrap_or(Stacking { depth: None, step: 1, place: None });
                if depth.is_none() && first.0.stacking.is_some() && !is_stack {
                    return Err(Error::usage(
                        "the file's grids are channels or times, and no slices; --stack takes them as one volume",
                    ));
                }
                let count = depth.map(|depth| depth.saturating_mul(step));
                let rest = grids.take(count.unwrap_or(usize::MAX).min(MAX_SLICES + 1) - 1);
                let group: Vec<_> = [Ok(first)].into_iter().chain(rest).collect::<Result<_>>()?;
                match count {
                    _ if group.len() > MAX_SLICES => Err(Error::limit(format!(
                        "a volume is past the limit of {MAX_SLICES} slices"
                    ))),
                    Some(count) if group.len() < count => Err(Error::malformed(format!(
                        "the file's axes need {count} grids, and it ends after {}",
                        group.len()
                    ))),
                    _ => {
                        let volume = |start| VolumeSlices {
                            slices: group[start..].iter().step_by(step).cloned().collect(),
                            place,
                            first_grid: grids_before + start,
                            step,
                        };
                        let volumes = (0..step).map(volume).collect();
                        grids_before += group.len();
                        Ok(volumes)
                    }
                }
            };
        until_error(move || {
            if ready.is_empty()
                && let Some(first) = grids.next()
            {
                ready = next_group(first?, &mut grids)?;
            }
            Ok(ready.pop_front())
        })
    }
}
