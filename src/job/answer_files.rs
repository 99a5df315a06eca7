//! How the runner drives a step that writes a file for each answer, as `--cut` does.

use std::sync::Arc;

use gridmill_io::find::{Entry, Listing};
use gridmill_io::output::Output;
use gridmill_io::{GridFile, Inputs};

use super::GridJob;
use super::volume::AnswersVolumes;
use crate::Result;

/// A step after a job, which writes a file for each of its rows.
pub(crate) trait AnswerFiles: Send + Sync {
    /// Prepares the step, before any other method is called. It takes its own earlier files out of
    /// `listing`, and fails if one of the run's `outputs` would replace a file that it reads.
    fn start(
        &self,
        inputs: &Inputs,
        listing: &mut Listing,
        outputs: &[&Output],
        force: bool,
    ) -> Result<()>;

    /// Whether the files that an earlier run's rows name may still be there.
    fn may_resume(&self) -> bool;

    /// The files that it reads, beside the run's inputs.
    fn also_reads(&self) -> Vec<&Entry>;

    /// Wraps `job` so that this step follows it on one input file, which rows call `label`.
    fn after(
        self: Arc<Self>,
        job: Arc<dyn GridJob>,
        file: &GridFile,
        label: &str,
    ) -> Arc<dyn GridJob>;

    /// The same for a job on volumes.
    fn after_volumes(
        self: Arc<Self>,
        job: Arc<dyn AnswersVolumes>,
        file: &GridFile,
        label: &str,
    ) -> Arc<dyn AnswersVolumes>;

    /// Completes the files, once every row has been written.
    fn finish(&self) -> Result<()>;
}
