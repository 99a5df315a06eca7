//! `--cut`: a step after any job on grids, which writes the window of each row to a file.
//!
//! It finds a row's window by the columns `top`, `left`, and `height` and `width` or `side`. In a
//! volume it also reads `front` and `depth`.

mod array;
mod file;
mod windows;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::cut::{CutFolder, SourceKind, Sources};
use gridmill_io::find::{Entry, Listing};
use gridmill_io::grids::write::GridEncoding;
use gridmill_io::output::{Output, make_folder};
use gridmill_io::table::{Column, RowFormat};
use gridmill_io::{GridFile, GridOptions, Inputs};

use super::answer_files::AnswerFiles;
use super::volume::AnswersVolumes;
use super::{GridJob, JobPlan, Work};
use crate::{Error, Result};
use array::{ArrayStage, Spool};

/// The heading of these flags in help.
pub(super) const CUTTING: &str = "Cutting";
/// The column that names each row's file.
const FILE: Column = Column::text("file");
/// The column that says where in the array each row's window is.
const INDEX: Column = Column::int("index");

gridmill_io::options! {
    /// Which files are cut out for a job's answers.
    ///
    /// ```
    /// use gridmill::batch::{Batch, Job, RectOptions};
    ///
    /// let folder = std::env::temp_dir().join(format!("crops-{}", std::process::id()));
    /// let mut options = RectOptions::default();
    /// options.cuts.cut = Some(folder.clone());
    /// Batch::new(Job::Rect(options), ["datasets/grids/island.tif"]).for_each_row(&mut (), |row| {
    ///     assert!(folder.join(row.text("file").unwrap()).exists());
    ///     Ok::<(), gridmill::Error>(())
    /// })?;
    /// # std::fs::remove_dir_all(folder)?;
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct CutOptions {
        /// Write each answer's pixels to a file in this directory; for fit, NAME.npy takes all
        /// windows as one array.
        pub cut: Option<PathBuf> => takes("DIR").no_input(),
        /// Take the pixels from this image, or from the file in this directory with the grid's stem.
        pub source: Option<PathBuf> => takes("PATH").no_input(),
        /// Write the cuts as png, tif, npy, pbm or txt, and not in their source's format.
        pub to: Option<GridEncoding> => takes("FORMAT"),
    }
    check = Self::check;
}

impl CutOptions {
    fn check(&self) -> Result<()> {
        match (&self.cut, &self.source, self.to) {
            (None, Some(_), _) => Err(Error::usage("--source needs --cut")),
            (None, _, Some(_)) => Err(Error::usage("--to needs --cut")),
            (_, _, Some(_)) if self.is_array() => {
                Err(Error::usage("--to cannot go with --cut NAME.npy"))
            }
            _ => Ok(()),
        }
    }

    fn is_array(&self) -> bool {
        self.cut.as_ref().is_some_and(|path| extension(&uncompressed_name(path)) == "npy")
    }

    /// Adds the cutting step to `plan`, if `--cut` is given. `have_one_size` says that the job's
    /// windows are all alike, as those of one array must be.
    pub(super) fn added_to(&self, mut plan: JobPlan, have_one_size: bool) -> Result<JobPlan> {
        let Some(path) = self.cut.clone() else { return Ok(plan) };
        let grids = match &plan.work {
            Work::Grids(grids, _) | Work::Volumes(grids, _) => grids,
            // No job on games has `--cut`.
            _ => &GridOptions::default(),
        };
        if plan.polygons.is_none() && plan.schema.index_of("top").is_none() {
            return Err(Error::usage(
                "--cut needs a row for each place, so it cannot go with --count",
            ));
        }
        let spool = self.is_array().then(Arc::<Spool>::default);
        if spool.is_some() && !have_one_size {
            return Err(Error::usage(
                "only the windows of fit make one array; give --cut a directory",
            ));
        }
        let job_rows = RowFormat::cells(plan.schema.columns.clone());
        let before_error = plan.schema.columns.len() - 1;
        plan.schema.columns.insert(before_error, if spool.is_some() { INDEX } else { FILE });
        if let Some(spool) = spool.clone() {
            let schema = plan.schema.clone();
            let make = move || Box::new(ArrayStage::new(Arc::clone(&spool), schema.clone())) as _;
            plan.stage = Some(("--cut NAME.npy", Box::new(make)));
        }
        let (options, grids, started) = (self.clone(), grids.clone(), OnceLock::new());
        let kind = if matches!(plan.work, Work::Volumes(..)) {
            SourceKind::Volumes
        } else {
            SourceKind::Grids
        };
        plan.files =
            Some(Arc::new(Cutter { options, path, grids, kind, job_rows, spool, started }));
        plan.has_long_items = true;
        Ok(plan)
    }
}

/// What the cuts of one run share.
struct Cutter {
    options: CutOptions,
    /// The folder, or the array.
    path: PathBuf,
    grids: GridOptions,
    kind: SourceKind,
    /// The job's own rows, before the step adds its column.
    job_rows: Arc<RowFormat>,
    /// Set for `--cut NAME.npy`.
    spool: Option<Arc<Spool>>,
    started: OnceLock<Started>,
}

/// What is known only once the run has listed its files.
struct Started {
    folder: CutFolder,
    sources: Option<Sources>,
    /// Whether the folder was empty, in which case the cuts of an earlier run are gone.
    was_empty: bool,
}

impl Cutter {
    fn started(&self) -> &Started {
        self.started.get().expect("a run lists its files first")
    }
}

impl AnswerFiles for Cutter {
    /// Lists the sources and makes the folder, and takes earlier cuts out of the walk.
    fn start(
        &self,
        inputs: &Inputs,
        listing: &mut Listing,
        outputs: &[&Output],
        force: bool,
    ) -> Result<()> {
        let sources = self.options.source.as_ref().map(|path| {
            let mut of_source = Inputs::new([path]);
            (of_source.io, of_source.control) = (inputs.io, inputs.control.clone());
            Sources::list(of_source, &self.grids, self.kind)
        });
        let folder = CutFolder { path: self.path.clone(), to: self.options.to, force };
        let source_path = Vec::from_iter(self.options.source.clone());
        outputs.iter().try_for_each(|output| output.spare(&source_path))?;
        let was_empty = self.path.read_dir().map_or(true, |mut files| files.next().is_none());
        if let Some(spool) = &self.spool {
            let output = Output::create(&self.path, force)?;
            output.spare(&[&inputs.paths[..], &source_path].concat())?;
            let earlier = self.path.canonicalize().ok().filter(|_| !output.may_be_refused());
            let name = self.path.file_name();
            listing.entries.retain(|entry| {
                earlier.is_none()
                    || entry.path.file_name() != name
                    || entry.path.canonicalize().ok() != earlier
            });
            spool.start(output)?;
        } else {
            if !was_empty {
                listing.entries.retain(|entry| entry.named || !folder.holds(&entry.path));
            }
            make_folder(&self.path)?;
        }
        self.started.set(Started { folder, sources: sources.transpose()?, was_empty }).ok();
        Ok(())
    }

    fn may_resume(&self) -> bool {
        self.spool.is_none() && !self.started().was_empty
    }

    fn also_reads(&self) -> Vec<&Entry> {
        self.started().sources.iter().flat_map(Sources::entries).collect()
    }

    fn after(
        self: Arc<Self>,
        job: Arc<dyn GridJob>,
        file: &GridFile,
        label: &str,
    ) -> Arc<dyn GridJob> {
        Arc::new(file::Cutting::new(self, job, file, label))
    }

    fn after_volumes(
        self: Arc<Self>,
        job: Arc<dyn AnswersVolumes>,
        file: &GridFile,
        label: &str,
    ) -> Arc<dyn AnswersVolumes> {
        Arc::new(file::Cutting::new(self, job, file, label))
    }

    fn finish(&self) -> Result<()> {
        self.spool.as_ref().map_or(Ok(()), |spool| spool.commit())
    }
}
