//! All that one pass over a grid has found of its parts.

use std::fmt;
use std::sync::Arc;

use super::cells::Fragments;
use super::extent::{Each, Extent};
use super::numbering::Numbering;
use super::stripe::{Links, Reading, Stripe};
use crate::Result;

/// The extent of every part of a grid, in order. Cloning is cheap.
#[derive(Clone)]
pub struct Extents(Arc<Survey>);

struct Survey {
    each: Each,
    stripes: Vec<Stripe>,
    numbering: Numbering,
}

impl Extents {
    pub(super) fn of(reading: &Reading<'_>) -> Result<Self> {
        if reading.each == Each::Feature {
            return Err(crate::Error::usage("parts go by feature only in a job with --within"));
        }
        let mut stripes = reading.all_stripes()?;
        let numbering = Numbering::of(&stripes, reading)?;
        reading.allowance.hold(numbering.heap_bytes())?;
        stripes.iter_mut().for_each(|stripe| stripe.links = Links::default());
        Ok(Self(Arc::new(Survey { each: reading.each, stripes, numbering })))
    }

    /// The number of parts.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.numbering.len()
    }

    /// Whether there is no part.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The extent of a part, counted from 0. Panics past the last.
    #[inline]
    pub fn get(&self, index: usize) -> Extent {
        let extent = self.0.numbering.extent(&self.0.stripes, index);
        Extent { region: extent.region.filter(|_| self.0.each != Each::Label), ..extent }
    }

    /// Every extent in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Extent> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The cells of a part, if the stripes have kept them.
    #[inline]
    pub(super) fn fragments(&self, index: usize) -> Fragments<'_> {
        let Survey { stripes, numbering, .. } = &*self.0;
        Fragments { stripes, ids: numbering.fragments(index), extent: self.get(index) }
    }
}

impl fmt::Debug for Extents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
