//! The cuts of one input file.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::grid::Grid;
use gridmill_core::support::parallel::map_each;
use gridmill_core::volume::Cuboid;
use gridmill_io::GridFile;
use gridmill_io::bytes::Input;
use gridmill_io::cut::{CutFolder, GridFootprint, SourceFile, SourceKind, VolumeFootprint};
use gridmill_io::grids::{GridItem, VolumeItem};
use gridmill_io::table::{Row, Rows, Value, for_each_row};

use super::Cutter;
use super::windows::{Mask, Paired, window_of};
use crate::job::volume::AnswersVolumes;
use crate::job::{GridJob, MoreRows};
use crate::{Error, Result};

/// The columns that name a part, each with its letter in file names. Two parts may have the same
/// window.
const PART_COLUMNS: [(&str, char); 3] = [("label", 'l'), ("region", 'r'), ("feature", 'f')];

/// A job on one file, followed by the cutting of its answers.
pub(super) struct Cutting<J> {
    job: J,
    file: Arc<FileCutter>,
}

impl<J> Cutting<J> {
    pub(super) fn new(cutter: Arc<Cutter>, job: J, file: &GridFile, label: &str) -> Self {
        let own = || SourceFile::open(file, &cutter.grids, cutter.kind).map(Arc::new);
        let (context, source, items) = match &cutter.started().sources {
            None => (None, own(), None),
            Some(sources) => {
                let (name, source) = sources.of(file.input.name());
                let has_frames = source.as_ref().is_ok_and(|source| source.items() > 1);
                let items = has_frames.then(|| own().map_or(1, |own| own.items()));
                (Some(name), source, items)
            }
        };
        let (mask, prefix) = (file.input.clone(), CutFolder::prefix(label));
        Self { job, file: Arc::new(FileCutter { cutter, mask, prefix, context, source, items }) }
    }

    /// Runs `answer` and cuts its rows, including those that it writes later.
    fn cut(
        &self,
        (mask, item): (Mask, u64),
        out: &mut Rows,
        answer: impl FnOnce(&mut Rows) -> Result<Option<MoreRows>>,
    ) -> Result<Option<MoreRows>> {
        let file = Arc::clone(&self.file);
        let mut cutter = ItemCutter { file, item, mask, paired: None };
        let mut found = Rows::new(Arc::clone(&self.file.cutter.job_rows)).for_path(out.label());
        let more = answer(&mut found);
        cutter.cut_rows(&mut found, out)?;
        Ok(more?.map(|mut more| -> MoreRows {
            Box::new(move |out| {
                let step = more(&mut found);
                cutter.cut_rows(&mut found, out).and(step)
            })
        }))
    }
}

impl GridJob for Cutting<Arc<dyn GridJob>> {
    fn reads_columns(&self, grid: &Grid<'_>) -> bool {
        self.job.reads_columns(grid)
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let shape = [stored.grid.rows(), stored.grid.cols()];
        let mask = Mask::Grid(GridFootprint { shape, georef: stored.georef.clone() });
        self.cut((mask, item), out, |found| self.job.answer(stored, item, found))
    }
}

impl AnswersVolumes for Cutting<Arc<dyn AnswersVolumes>> {
    fn answer(&self, stored: &VolumeItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let mask =
            Mask::Volume(VolumeFootprint { shape: stored.cells.shape(), place: stored.place });
        self.cut((mask, item), out, |found| self.job.answer(stored, item, found))
    }
}

struct FileCutter {
    cutter: Arc<Cutter>,
    mask: Input,
    /// How the names of its files begin.
    prefix: String,
    /// The source's name in errors, if `--source` gave it.
    context: Option<String>,
    source: Result<Arc<SourceFile>>,
    /// The number of items in the mask's file. It is counted only if `--source` has several.
    items: Option<usize>,
}

impl FileCutter {
    /// The source's frames for an item of the mask: all of them if the mask has one item, and else
    /// the frame with the same number.
    fn frames_of(&self, item: usize, source: &SourceFile) -> Result<Range<usize>> {
        let frames = source.items();
        match self.items {
            _ if self.cutter.grids.common || frames == 1 => Ok(0..frames),
            Some(1) => Ok(0..frames),
            Some(items) if items != frames => Err(Error::usage(match self.cutter.kind {
                SourceKind::Grids => format!("it has {frames} frames for {items} grids"),
                SourceKind::Volumes => format!("it has {frames} volumes for the mask's {items}"),
            })),
            _ => Ok(item..item + 1),
        }
    }

    fn blame_source(&self, error: Error) -> Error {
        match &self.context {
            Some(context) if error.kind() != crate::ErrorKind::Output => error.at(context),
            _ => error,
        }
    }
}

struct ItemCutter {
    file: Arc<FileCutter>,
    item: u64,
    mask: Mask,
    /// The source's frames, opened for the first row that has a window.
    paired: Option<Paired>,
}

/// What a row gets in the column that the step adds.
enum Cut {
    Nothing,
    File(String),
    Spooled(u64),
}

impl ItemCutter {
    /// Cuts each row of `found`, and moves it to `out` with the added column. A window that fails
    /// gets an error row. A source that cannot be opened fails the whole item.
    fn cut_rows(&mut self, found: &mut Rows, out: &mut Rows) -> Result<()> {
        out.tally.notices.append(&mut found.tally.notices);
        let (bytes, file) = (std::mem::take(&mut found.bytes), Arc::clone(&self.file));
        let (columns, mut values) = (&file.cutter.job_rows.columns, Vec::new());
        for_each_row(&bytes, columns.len(), |row| {
            values.extend_from_slice(row);
            Ok(())
        })?;
        let rows: Vec<_> =
            values.chunks(columns.len()).map(|values| Row { columns, values }).collect();
        if self.paired.is_none() && rows.iter().any(|&row| window_of(row).is_some()) {
            // `--resume` tries again, since the source may have been added or mended.
            let opened = self.open().inspect_err(|_| out.tally.retry = true);
            self.paired = Some(opened.map_err(|error| file.blame_source(error))?);
        }
        let cuts = map_each(&rows, |&row| self.cut(row));
        file.mask.check()?;
        for (row, cut) in rows.into_iter().zip(cuts) {
            let added = match &cut {
                Ok(Cut::Nothing) => Value::Null,
                Ok(Cut::File(name)) => Value::Text(name),
                Ok(Cut::Spooled(place)) => Value::Int(*place as i64),
                Err(error) => {
                    out.fail(self.item, error);
                    out.tally.retry = true;
                    continue;
                }
            };
            out.begin(self.item).values(&row.values[2..columns.len() - 1]).values(&[added]).end();
        }
        // The spool is deleted when the run ends, so `--resume` must cut these rows again.
        out.tally.retry |= file.cutter.spool.is_some();
        Ok(())
    }

    fn open(&self) -> Result<Paired> {
        let source = self.file.source.clone()?;
        Paired::new(&self.mask, &source, self.file.frames_of(self.item as usize, &source)?)
    }

    fn cut(&self, row: Row) -> Result<Cut> {
        let FileCutter { cutter, mask, prefix, source, .. } = &*self.file;
        let (Some(window), Some(paired), Ok(source)) = (window_of(row), &self.paired, source)
        else {
            return Ok(Cut::Nothing);
        };
        // If the mask changed while it was solved, the window may be nonsense.
        mask.check()?;
        let Cuboid { depth, height, width, front, top, left, .. } = window;
        let is_box = cutter.kind == SourceKind::Volumes;
        let cut = paired.frames(source, window).and_then(|(count, patch)| {
            let frame = |index| paired.frame((&self.mask, source), (window, patch), index);
            if let Some(spool) = &cutter.spool {
                let stack = || Vec::from_iter((count > 1).then_some(count));
                let leading = patch.map_or_else(stack, |patch| patch.leading());
                return spool.add(&leading, &frame).map(Cut::Spooled);
            }
            let mut stem = format!("{prefix}-{}", self.item);
            for (column, letter) in PART_COLUMNS {
                if let Some(part) = row.int(column) {
                    _ = write!(stem, "-{letter}{part}");
                }
            }
            _ = match is_box {
                true => write!(stem, "-z{front}-y{top}-x{left}-{depth}x{height}x{width}"),
                false => write!(stem, "-y{top}-x{left}-{height}x{width}"),
            };
            cutter.started().folder.write(&stem, source, (count, patch), &frame).map(Cut::File)
        });
        cut.map_err(|error| {
            let front = if is_box { format!("{front},") } else { String::new() };
            self.file.blame_source(error).at(format_args!("the cut at {front}{top},{left}"))
        })
    }
}
