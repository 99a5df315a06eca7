//! A job's plan: its columns, its work and its further steps. The runner knows nothing else of a
//! job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_io::find::{Accepted, Entry};
use gridmill_io::options::Field;
use gridmill_io::table::{Format, Out, Schema, Table};
use gridmill_io::{FileFormat, GameOptions, GridOptions, ItemKind, OpenFile};

use super::answer_files::AnswerFiles;
use super::areas::Ranking;
use super::list::Job;
use super::outline::{OutlineFlags, OutlineJob, Sought};
use super::parts::ChoosesParts;
use super::stage::MakeStage;
use super::text_file::TextFile;
use super::volume::VolumeJob;
use super::{GameJob, GridJob};
use crate::{Error, Result};

/// Implemented by each job's options.
pub(crate) trait Describe: Field {
    /// The plan for these options, which have passed `validate`.
    fn plan(&self) -> Result<JobPlan>;

    /// The job's columns with every flag on that adds one.
    fn widest_schema(&self) -> Schema;
}

pub(crate) struct JobPlan {
    /// The command, and the stem of its table under `run`.
    pub(crate) name: &'static str,
    /// What the summary calls an item.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `run` names its items"))]
    pub(crate) noun: &'static str,
    /// Every flag that shapes the table, leaving out defaults. `--resume` and `merge` compare them.
    pub(crate) flags: Vec<String>,
    /// The columns of the rows that `work` makes, before any `stage`.
    pub(crate) schema: Schema,
    pub(crate) work: Work,
    /// The job for files of polygons. It is set if `--angle` is.
    pub(crate) polygons: Option<Arc<OutlineJob>>,
    /// Without `--angle`: the same job with `--angle any`, which replaces this one if the inputs
    /// are polygons.
    pub(crate) for_polygons: Option<Job>,
    /// The error to report if the inputs are not polygons, when a flag such as `--keep` needs them.
    pub(crate) unless_polygons: Option<Error>,
    /// The files that its options name, which every row may depend on.
    pub(crate) also_reads: Vec<PathBuf>,
    /// Whether an item may take far longer to solve, or give far more bytes, than it takes to read.
    pub(crate) has_long_items: bool,

    /// A last step that needs all rows in order, and the flag that asks for it.
    pub(crate) stage: Option<(&'static str, MakeStage)>,
    /// The file of `--puzzles`, which the stage writes.
    pub(crate) text_file: Option<Arc<TextFile>>,
    /// The step of `--cut`.
    pub(crate) files: Option<Arc<dyn AnswerFiles>>,
}

/// The kind of item that a job takes, how those are read, and what answers each.
#[allow(clippy::large_enum_variant, reason = "a run has one for each job")]
pub(crate) enum Work {
    Grids(GridOptions, Arc<dyn GridJob>),
    Volumes(GridOptions, VolumeJob),
    Games(GameOptions, Arc<dyn GameJob>),
}

impl Work {
    /// The work of a job with `--each`, on grids that are read under `grids`.
    pub(super) fn on_grids<J>(job: &J, grids: &GridOptions) -> Result<Self>
    where
        J: GridJob + ChoosesParts + Clone + 'static,
    {
        Ok(Self::Grids(job.part_choice().grid_options(grids)?, Arc::new(job.clone())))
    }
}

impl OutlineFlags<'_> {
    pub(super) fn plan(self, sought: Sought, ranking: Ranking) -> Result<JobPlan> {
        let (job, grids, schema) = self.job(sought, ranking)?;
        let plan = JobPlan::new(schema, Work::Grids(grids, Arc::new(Arc::clone(&job))));
        Ok(JobPlan { noun: "outline", has_long_items: true, polygons: Some(job), ..plan })
    }
}

impl VolumeJob {
    pub(super) fn plan(self, grids: &GridOptions) -> Result<JobPlan> {
        let work = Work::Volumes(self.part_choice.grid_options(grids)?, self);
        Ok(JobPlan { has_long_items: true, ..JobPlan::new(self.schema(), work) })
    }
}

impl JobPlan {
    /// A plan without further steps. `Job::plan` fills in the name, the flags and the files.
    pub(super) fn new(schema: Schema, work: Work) -> Self {
        Self {
            name: "",
            noun: match work {
                Work::Grids(..) => "grid",
                Work::Volumes(..) => "volume",
                Work::Games(..) => "game",
            },
            flags: Vec::new(),
            schema,
            work,
            polygons: None,
            for_polygons: None,
            unless_polygons: None,
            also_reads: Vec::new(),
            has_long_items: false,
            stage: None,
            text_file: None,
            files: None,
        }
    }

    /// Sends the rows' column [`RowText`](super::text_file::RowText) to the file at `path`, which
    /// `flag` names, in place of the table.
    pub(super) fn with_text_file(self, flag: &'static str, path: &Path) -> Self {
        let file = Arc::new(TextFile::new(path));
        let stage = Some((flag, Arc::clone(&file).stage(self.schema.clone())));
        Self { stage, text_file: Some(file), ..self }
    }

    /// The columns of the final table, after any stage.
    pub(crate) fn table_schema(&self) -> Schema {
        self.stage.as_ref().map_or_else(|| self.schema.clone(), |(_, make)| make().schema())
    }

    /// Begins the final table.
    pub(crate) fn table<'a>(
        &self,
        format: Format,
        out: Out<'a>,
        terminal: bool,
    ) -> Result<Table<'a>> {
        let layout = self.stage.as_ref().and_then(|(_, make)| make().layout());
        match layout.filter(|_| format == Format::Table) {
            Some(make) => Ok(Table::of_sink(self.table_schema().columns, make(out))),
            None => Table::new(format, self.table_schema(), out, terminal),
        }
    }

    pub(crate) fn takes(&self, file: &OpenFile) -> bool {
        self.kind() == file.kind() || self.polygons.is_some() && file.kind() == ItemKind::Outlines
    }

    /// Drops the files that `--select` does not name.
    pub(crate) fn drop_unselected(&self, entries: &mut Vec<Entry>) -> Result<()> {
        match &self.work {
            Work::Games(_, job) => job.filter().drop_unnamed(entries),
            _ => Ok(()),
        }
    }

    pub(crate) fn kind(&self) -> ItemKind {
        match self.work {
            Work::Grids(..) | Work::Volumes(..) => ItemKind::Grids,
            Work::Games(..) => ItemKind::Games,
        }
    }

    /// Which files are listed for a run of these jobs.
    pub(crate) fn accepted_by(jobs: &[Self], from: Option<FileFormat>) -> Result<Accepted> {
        let grid_options = jobs.iter().find_map(|job| match &job.work {
            Work::Grids(options, _) | Work::Volumes(options, _) => Some(options),
            Work::Games(..) => None,
        });
        let takes_polygons =
            jobs.iter().any(|job| job.polygons.is_some() || job.for_polygons.is_some());
        if takes_polygons && from.is_some_and(|format| format.kind() == ItemKind::Outlines) {
            let is_raw = grid_options.is_some_and(|options| options.raw.is_some());
            return Accepted::of_kinds(&[ItemKind::Outlines], is_raw, from);
        }
        let takes_games = jobs.iter().any(|job| job.kind() == ItemKind::Games);
        let accepted = Accepted::new(grid_options, takes_games, from)?;
        Ok(if takes_polygons { accepted.with_polygons() } else { accepted })
    }
}
