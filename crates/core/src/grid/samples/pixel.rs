//! What one cell of an image stores.

use super::{SampleType, Scaling, Values};
use crate::grid::Number;

/// What one cell stores, and which values mean that it holds nothing.
#[derive(Clone, Debug)]
pub struct Pixel {
    pub sample: SampleType,
    pub bands: usize,
    /// The bands that are opacity.
    pub alpha: Vec<usize>,
    /// Values that are transparent in any band, such as palette entries.
    pub hidden: Vec<Number>,
    /// The value that means no data, for each of the first bands.
    pub nodata: Vec<Option<Number>>,
    /// The colour that is transparent, a value for each band.
    pub key: Vec<Number>,
    /// What the values of each band stand for. Empty if they stand for themselves.
    pub scalings: Vec<Scaling>,
}

impl Pixel {
    pub fn new(sample: SampleType, bands: usize) -> Self {
        Self {
            sample,
            bands,
            alpha: Vec::new(),
            hidden: Vec::new(),
            nodata: Vec::new(),
            key: Vec::new(),
            scalings: Vec::new(),
        }
    }

    pub fn colour_bands(&self) -> impl Iterator<Item = usize> {
        (0..self.bands).filter(|band| !self.alpha.contains(band))
    }

    pub fn nodata_of(&self, band: usize) -> Option<Number> {
        self.nodata.get(band).copied().flatten()
    }

    pub fn scaling_of(&self, band: usize) -> Option<Scaling> {
        self.scalings.get(band).copied().filter(|&scaling| scaling != Scaling::NONE)
    }

    pub(super) fn valid(&self, band: usize) -> Values {
        let mut valid = self.sample.numbers();
        if !self.hidden.is_empty() {
            valid = valid.without(&self.sample.equal_to(&self.hidden));
        }
        if let Some(nodata) = self.nodata_of(band) {
            valid = valid.without(&self.sample.taken_for(nodata));
        }
        valid
    }
}
