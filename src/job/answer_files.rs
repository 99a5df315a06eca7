//! How the runner drives a step that writes a file for each answer, as `--cut` does.

use std::sync::Arc;

use gridmill_io::find::{Entry, Listing};
use gridmill_io::output::Output;
use gridmill_io::{GridFile, Inputs};

use super::GridJob;
use super::volume::AnswersVolumes;
use crate::Result;

/// What writes files for a job's answers, beside its table.
pub(crate) trait AnswerFiles: Send + Sync {
    /// Comes before the other methods. The run's `outputs` may not replace what it reads.
    fn start(
        &self,
        inputs: &Inputs,
        listing: &mut Listing,
        outputs: &[&Output],
        force: bool,
    ) -> Result<()>;

    /// Whether the rows of an earlier run can still name their files.
    fn may_resume(&self) -> bool;

    /// The files that it reads, beside the run's inputs.
    fn also_reads(&self) -> Vec<&Entry>;

    /// The job for the file with this label, followed by the writing.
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

    /// Comes once every row has been written.
    fn finish(&self) -> Result<()>;
}
