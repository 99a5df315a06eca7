//! What `gridmill show` draws of a volume: the largest of a job's boxes.

use std::path::Path;
use std::sync::Arc;

use gridmill_io::support::escape::path_label;
use gridmill_io::{GridFile, GridOptions};

use crate::Result;
use crate::job::ItemName;
use crate::job::volume::{VolumeJob, VolumeRow};
use crate::picture::volume::VolumePicture;
use crate::volume::Cuboid;

/// No more rows than these are looked at, which bounds the time that a picture takes.
const MOST_ROWS: usize = 1_000_000;

pub(super) struct VolumeDrawing<'a> {
    pub(super) job: &'a VolumeJob,
    pub(super) grids: &'a GridOptions,
    pub(super) zoom: bool,
}

impl VolumeDrawing<'_> {
    pub(super) fn png(
        &self,
        file: GridFile,
        path: Arc<Path>,
        item: u64,
        warn: &dyn Fn(&str),
    ) -> Result<Vec<u8>> {
        let record = file.volume_record(Arc::clone(&path), item, self.grids)?;
        record.warnings().iter().for_each(|text| warn(text));
        let draw = || {
            let (stored, size) = (&record.stored, |row: &VolumeRow| row.found.map(Cuboid::volume));
            let mut rows = self
                .job
                .rows(stored, ItemName { label: &path_label(&path), item })?
                .take(MOST_ROWS);
            let first = rows.next().expect("a volume has a row")?;
            let best = rows.try_fold(first, |best, row| {
                row.map(|row| if size(&row) > size(&best) { row } else { best })
            })?;
            let part = best.part.unwrap_or_default();
            let mut caption = best.found.map_or(
                "no box".into(),
                |Cuboid { depth, height, width, front, top, left, .. }| {
                    format!("{depth}x{height}x{width} at {front},{top},{left}")
                },
            );
            caption.extend(part.label.map(|label| format!(", label {label}")));
            caption.extend(part.region.map(|region| format!(", region {region}")));
            let cell_size = stored.place.map_or([1.0; 3], |place| place.cell_size());
            let cells = &stored.cells.volume(part.label)?;
            VolumePicture { cells, found: best.found, cell_size, caption, zoom: self.zoom }.png()
        };
        let png = draw().map_err(|error| error.in_item(&path, item));
        record.verify().and(png)
    }
}
