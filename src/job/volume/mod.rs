//! The jobs on volumes: `box`, and `fit` with a size of three numbers.

mod question;
mod rows;

pub(crate) use question::{Asked, Places, VolumeJob, VolumeRow};
pub(crate) use rows::AnswersVolumes;
pub(super) use rows::widest_fit_schema;
