//! The grids of any number of files to one output, with their places on the map.

use std::io::Write;
use std::path::Path;

use gridmill_io::bytes::uncompressed_name;
use gridmill_io::grids::write::{GridWriter, Raster, Unplaced};
use gridmill_io::output::Output;
use gridmill_io::support::escape::path_label;
use gridmill_io::table::Notice;
use gridmill_io::{GridRecord, Inputs};

use crate::Result;

/// Adds every grid of a file.
pub(super) fn add(
    writer: &mut GridWriter<'_>,
    records: impl Iterator<Item = Result<GridRecord>>,
    warn: &mut dyn FnMut(&str),
) -> Result<()> {
    for record in records {
        let record = record?.by_rows()?;
        record.warnings().iter().for_each(|warning| warn(warning));
        let added = writer.add(Raster::Mask(record.grid()), record.georef());
        // An input that failed midway is the cause of whatever the writer then found lacking.
        record.verify().and(added)?;
    }
    Ok(())
}

/// Commits the output, after an `.aux.xml` with what it cannot hold itself.
pub(super) fn commit(
    mut output: Output,
    unplaced: Unplaced,
    inputs: &Inputs,
    force: bool,
    say: &dyn Fn(Notice),
) -> Result<()> {
    output.finish()?;
    let path = output.target().map(Path::to_owned);
    let warn = |warning: &str| say(Notice::warning(None, warning));
    let mut own_side = None;
    match (unplaced, &path) {
        (Unplaced::Nothing, _) => {}
        (Unplaced::AuxXml(text), Some(path)) => {
            let name = uncompressed_name(path).with_added_extension("aux.xml");
            let mut side = Output::create(&name, force)?;
            side.spare(&inputs.paths)?;
            side.write_all(text.as_bytes())?;
            side.commit()?;
            own_side = Some(name);
        }
        _ => warn("the output does not keep map coordinates; a .tif of one grid does"),
    }
    output.commit()?;
    for written in Inputs::new(path).list_named() {
        for side in written.sides().iter().filter(|side| Some(&side.path) != own_side.as_ref()) {
            let name = path_label(&side.path);
            warn(&format!("{name} was there before, and will be read as part of the output"));
        }
    }
    Ok(())
}
