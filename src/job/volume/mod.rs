//! The jobs on volumes: `box`, and `fit` with a size of three numbers.

mod question;
mod rows;

#[cfg(feature = "cli")]
pub(crate) use question::VolumeRow;
pub(crate) use question::{Asked, VolumeJob};
pub(crate) use rows::AnswersVolumes;
pub(super) use rows::widest_fit_schema;
