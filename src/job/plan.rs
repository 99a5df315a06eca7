//! What a job says of itself. The runner knows jobs by this alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_io::find::{Accepted, Entry, Listing};
use gridmill_io::options::Field;
use gridmill_io::output::Output;
use gridmill_io::table::{Format, Out, Row, RowSink, Rows, Schema, Table};
use gridmill_io::{FileFormat, GameOptions, GridFile, GridOptions, Inputs, ItemKind, OpenFile};

use super::areas::Ranking;
use super::list::Job;
use super::outline::{self, OutlineFlags, OutlineJob, Sought};
use super::rounds::{self, RowRounds, Solvers};
use super::side_file::SideFile;
use super::volume::{AnswersVolumes, VolumeJob};
use super::{GameJob, GridJob, games};
use crate::{Error, Result};

/// What a job's options are for.
pub(crate) trait Describe: Field {
    /// The options have passed `validate`.
    fn plan(&self) -> Result<JobPlan>;

    /// The columns of its rows for items with every flag on.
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
    /// The rows that `work` makes.
    pub(crate) schema: Schema,
    pub(crate) work: Work,
    /// What it does with polygons, if it takes them as well as grids.
    pub(crate) polygons: Option<Arc<OutlineJob>>,
    /// The job that it becomes if its inputs are polygons, which imply `--angle any`.
    pub(crate) for_polygons: Option<Job>,
    /// Its error if they are not.
    pub(crate) unless_polygons: Option<Error>,
    /// The files that its options name, which every row may depend on.
    pub(crate) also_reads: Vec<PathBuf>,
    /// Whether an item may take far longer to solve, or give far more bytes, than it takes to read.
    pub(crate) has_long_items: bool,

    /// A last step that needs all rows in order, and the flag that asks for it.
    pub(crate) stage: Option<(&'static str, MakeStage)>,
    /// What the stage writes besides the table.
    pub(crate) side_file: Option<Arc<SideFile>>,
    pub(crate) files: Option<Arc<dyn AnswerFiles>>,
}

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

pub(crate) type MakeStage = Box<dyn Fn() -> Box<dyn Stage> + Send + Sync>;

pub(crate) type MakeLayout = for<'a> fn(Out<'a>) -> Box<dyn RowSink + 'a>;

#[allow(clippy::large_enum_variant, reason = "a run has one for each job")]
pub(crate) enum Work {
    Grids(GridOptions, Arc<dyn GridJob>),
    Volumes(GridOptions, VolumeJob),
    Games(GameOptions, Arc<dyn GameJob>),
}

/// Turns the rows that a job's workers made into the rows of its table, on one thread.
pub(crate) trait Stage {
    /// The final table.
    fn schema(&self) -> Schema;

    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()>;

    fn finish(&mut self, _out: &mut Rows) {}

    /// What lays its rows out for people in place of aligned columns, if anything does.
    fn layout(&self) -> Option<MakeLayout> {
        None
    }
}

/// The stage of a side file, with the columns that it leaves to the table.
struct Splitting(Arc<SideFile>, Schema);

impl Stage for Splitting {
    fn schema(&self) -> Schema {
        self.1.clone()
    }

    fn row(&mut self, row: Row<'_>, out: &mut Rows) -> Result<()> {
        self.0.split(row, out)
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
        let work = Work::Volumes(self.part_choice.reading(grids)?, self);
        Ok(JobPlan { has_long_items: true, ..JobPlan::new(self.schema(), work) })
    }
}

impl JobPlan {
    /// A plan for jobs to start from. `Job::plan` adds the name, the flags and the files.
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
            side_file: None,
            files: None,
        }
    }

    /// Has the rows' column [`SideText`](super::side_file::SideText) written to `path`, which
    /// `flag` names, and not to the table.
    pub(super) fn with_side_file(self, flag: &'static str, path: &Path) -> Self {
        let (file, schema) =
            (Arc::new(SideFile::new(path)), SideFile::table_schema(self.schema.clone()));
        let side_file = Some(Arc::clone(&file));
        let make: MakeStage =
            Box::new(move || Box::new(Splitting(Arc::clone(&file), schema.clone())));
        Self { stage: Some((flag, make)), side_file, ..self }
    }

    /// The columns that are written in the end.
    pub(crate) fn table_schema(&self) -> Schema {
        self.stage.as_ref().map_or_else(|| self.schema.clone(), |(_, make)| make().schema())
    }

    /// Begins the table that is written in the end.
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

    /// The files that some of these jobs take.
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

/// Starts some jobs that all take this file, each with an empty block for its rows. The jobs on one
/// kind of item share one decoding, under the first one's options.
pub(crate) fn rounds(file: OpenFile, jobs: Vec<(&JobPlan, Rows)>) -> Result<RowRounds> {
    if jobs.iter().any(|(job, _)| job.polygons.is_some() && job.files.is_some()) {
        return Err(Error::usage("a turned answer cannot be cut out"));
    }
    if let OpenFile::Outlines(file) = file {
        let jobs = jobs.into_iter().filter_map(|(job, empty)| Some((job.polygons.clone()?, empty)));
        return outline::rounds(file, jobs.collect());
    }
    let has_long_items = jobs.iter().any(|(job, _)| job.has_long_items);
    let (mut on_grids, mut on_volumes, mut on_games) =
        (Team::default(), Team::default(), Team::default());
    for (index, (job, empty)) in jobs.into_iter().enumerate() {
        match &job.work {
            Work::Grids(options, own) => {
                let own = match (&job.files, &file) {
                    (Some(files), OpenFile::Grids(file)) => {
                        Arc::clone(files).after(Arc::clone(own), file, empty.label())
                    }
                    _ => Arc::clone(own),
                };
                on_grids.add(index, options, own, empty);
            }
            Work::Volumes(options, own) => {
                let mut own: Arc<dyn AnswersVolumes> = Arc::new(*own);
                if let (Some(files), OpenFile::Grids(file)) = (&job.files, &file) {
                    own = Arc::clone(files).after_volumes(own, file, empty.label());
                }
                on_volumes.add(index, options, own, empty);
            }
            Work::Games(options, job) => on_games.add(index, options, Arc::clone(job), empty),
        }
    }
    let file = match (file, on_games.options) {
        (OpenFile::Grids(file), _) => file,
        (OpenFile::Games(file), Some(options)) => {
            return games::rounds(
                file,
                options,
                on_games.jobs.into_iter().zip(on_games.empty_blocks).collect(),
            );
        }
        _ => unreachable!("the jobs take this file"),
    };
    let of_grids = on_grids.rounds(&file, GridFile::grids, has_long_items)?;
    let of_volumes = on_volumes.rounds(&file, GridFile::volumes, has_long_items)?;
    let chained = |first: RowRounds, second| Box::new(first.chain(second)) as RowRounds;
    Ok(of_grids.into_iter().chain(of_volumes).reduce(chained).expect("the jobs take this file"))
}

/// The jobs on one kind of item, with their places among all the jobs.
struct Team<'a, O, J> {
    options: Option<&'a O>,
    jobs: Vec<J>,
    indices: Vec<usize>,
    empty_blocks: Vec<Rows>,
}

impl<O, J> Default for Team<'_, O, J> {
    fn default() -> Self {
        Self { options: None, jobs: Vec::new(), indices: Vec::new(), empty_blocks: Vec::new() }
    }
}

impl<'a, O, J> Team<'a, O, J> {
    fn add(&mut self, index: usize, options: &'a O, job: J, empty: Rows) {
        self.options.get_or_insert(options);
        self.jobs.push(job);
        self.indices.push(index);
        self.empty_blocks.push(empty);
    }

    fn rounds<P>(
        self,
        file: &GridFile,
        find: impl FnOnce(&GridFile, &O) -> Result<Box<dyn Iterator<Item = P> + Send>>,
        has_long_items: bool,
    ) -> Result<Option<RowRounds>>
    where
        Vec<J>: Solvers<Pending = P>,
    {
        let Self { options: Some(options), jobs, indices, empty_blocks } = self else {
            return Ok(None);
        };
        let rounds = rounds::of(
            find(file, options)?,
            file.input.clone(),
            jobs,
            empty_blocks,
            has_long_items,
        );
        Ok(Some(Box::new(rounds.map(move |mut blocks| {
            blocks.iter_mut().for_each(|(job, _)| *job = indices[*job]);
            blocks
        }))))
    }
}
