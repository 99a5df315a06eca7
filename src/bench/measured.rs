//! What a benchmark has measured.

use super::machine::Machine;
use crate::batch::Summary;

/// One job on one number of threads.
pub(super) struct Measurement {
    pub(super) job: &'static str,
    pub(super) threads: usize,
    pub(super) summary: Summary,
    /// How many cells or games one run solves. `unit` says which.
    pub(super) units: f64,
    pub(super) unit: &'static str,
    /// The time of each run, fastest first.
    pub(super) seconds: Vec<f64>,
    pub(super) one_thread_seconds: f64,
    pub(super) read_seconds: f64,
    pub(super) reference_seconds: f64,
}

pub(crate) struct Measured {
    pub(crate) machine: Machine,
    pub(super) measurements: Vec<Measurement>,
}
