//! The cuts of one input file.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use gridmill_core::grid::{Area, Grid};
use gridmill_core::support::parallel::map_each;
use gridmill_io::GridFile;
use gridmill_io::bytes::Input;
use gridmill_io::cut::{Alignment, CutFolder, Frame, MaskFrame, SourceFile};
use gridmill_io::grids::GridItem;
use gridmill_io::table::{Row, Rows, Value, for_each_row};

use super::Cutter;
use crate::job::{GridJob, MoreRows};
use crate::{Error, Result};

/// The columns that tell apart two rows with one window, and how a file's name says them.
const PART_COLUMNS: [(&str, char); 3] = [("label", 'l'), ("region", 'r'), ("feature", 'f')];

/// A job on one file, with the step after it.
pub(super) struct Cutting {
    job: Arc<dyn GridJob>,
    file: Arc<FileCutter>,
}

impl Cutting {
    pub(super) fn new(
        cutter: Arc<Cutter>,
        job: Arc<dyn GridJob>,
        file: &GridFile,
        label: &str,
    ) -> Self {
        let own = || SourceFile::open(file, &cutter.grids).map(Arc::new);
        let (context, source, items) = match &cutter.started().sources {
            None => (None, own(), None),
            Some(sources) => {
                let (name, source) = sources.of(file.input.name());
                let has_frames = source.as_ref().is_ok_and(|source| source.frames() > 1);
                let items = has_frames.then(|| own().map_or(1, |own| own.frames()));
                (Some(name), source, items)
            }
        };
        let (mask, prefix) = (file.input.clone(), CutFolder::prefix(label));
        Self { job, file: Arc::new(FileCutter { cutter, mask, prefix, context, source, items }) }
    }
}

impl GridJob for Cutting {
    fn reads_columns(&self, grid: &Grid<'_>) -> bool {
        self.job.reads_columns(grid)
    }

    fn answer(&self, stored: &GridItem, item: u64, out: &mut Rows) -> Result<Option<MoreRows>> {
        let shape = [stored.grid.rows(), stored.grid.cols()];
        let mask = MaskFrame { shape, georef: stored.georef.clone() };
        let file = Arc::clone(&self.file);
        let mut cutter = ItemCutter { file, item, mask, first: None };
        let mut found = Rows::new(Arc::clone(&self.file.cutter.job_rows)).for_path(out.label());
        let more = self.job.answer(stored, item, &mut found);
        cutter.cut_rows(&mut found, out)?;
        Ok(more?.map(|mut more| -> MoreRows {
            Box::new(move |out| {
                let step = more(&mut found);
                cutter.cut_rows(&mut found, out).and(step)
            })
        }))
    }
}

struct FileCutter {
    cutter: Arc<Cutter>,
    mask: Input,
    /// How the names of its files begin.
    prefix: String,
    /// What errors call the source, if it is another file.
    context: Option<String>,
    source: Result<Arc<SourceFile>>,
    /// How many items the mask's file has, if the source is another with several frames.
    items: Option<usize>,
}

impl FileCutter {
    /// The frames that belong to an item: all if it stands for the whole file, and else its own.
    fn frames_of(&self, item: usize, source: &SourceFile) -> Result<Range<usize>> {
        let frames = source.frames();
        match self.items {
            _ if self.cutter.grids.common || frames == 1 => Ok(0..frames),
            Some(1) => Ok(0..frames),
            Some(items) if items != frames => {
                Err(Error::usage(format!("it has {frames} frames for {items} grids")))
            }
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
    mask: MaskFrame,
    /// The item's frames and the first of them, once a row has needed them.
    first: Option<(Range<usize>, Frame)>,
}

/// What a row gets in the column that the step adds.
enum Cut {
    Nothing,
    File(String),
    Spooled(u64),
}

impl ItemCutter {
    /// Moves the job's rows to the table, each once its window has been written. It fails for a
    /// source that no window can be cut from; one window that fails costs only its row.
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
        if self.first.is_none() && rows.iter().any(|&row| window_of(row).is_some()) {
            // The source may be there, or whole, when the run is resumed.
            let opened = self.open().inspect_err(|_| out.tally.retry = true);
            self.first = Some(opened.map_err(|error| file.blame_source(error))?);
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
        // The spool does not outlive the run.
        out.tally.retry |= file.cutter.spool.is_some();
        Ok(())
    }

    fn open(&self) -> Result<(Range<usize>, Frame)> {
        let source = self.file.source.clone()?;
        let frames = self.file.frames_of(self.item as usize, &source)?;
        let first = source.frame(frames.start)?;
        Alignment::of(&self.mask, &first.samples.image)?;
        Ok((frames, first))
    }

    fn cut(&self, row: Row) -> Result<Cut> {
        let FileCutter { cutter, mask, prefix, source, .. } = &*self.file;
        let (Some(window), Some((frames, first)), Ok(source)) =
            (window_of(row), &self.first, source)
        else {
            return Ok(Cut::Nothing);
        };
        // What a solver finds in a mask that has changed under it means nothing.
        mask.check()?;
        let frame = |index: usize| {
            let frame =
                if index == 0 { first.clone() } else { source.frame(frames.start + index)? };
            let area = Alignment::of(&self.mask, &frame.samples.image)?.pixels_within(&window)?;
            Ok((frame, area))
        };
        let Area { rows, cols } = &window;
        let cut = if let Some(spool) = &cutter.spool {
            spool.add(frames.len(), &frame).map(Cut::Spooled)
        } else {
            let mut stem = format!("{prefix}-{}", self.item);
            for (column, letter) in PART_COLUMNS {
                if let Some(part) = row.int(column) {
                    _ = write!(stem, "-{letter}{part}");
                }
            }
            _ = write!(stem, "-y{}-x{}-{}x{}", rows.start, cols.start, rows.len(), cols.len());
            cutter.started().folder.write(&stem, source, frames.len(), &frame).map(Cut::File)
        };
        cut.map_err(|error| {
            self.file
                .blame_source(error)
                .at(format_args!("the cut at {},{}", rows.start, cols.start))
        })
    }
}

fn window_of(row: Row) -> Option<Area> {
    let span = |start: &str, length: &str| {
        let (start, length) =
            (row.int(start)? as usize, row.int(length).or(row.int("side"))? as usize);
        (length > 0).then_some(start..start + length)
    };
    Some(Area { rows: span("top", "height")?, cols: span("left", "width")? })
}
