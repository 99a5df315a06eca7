//! A file's grids with their cells chosen, and the opening of the further files that choose them.

use std::path::Path;

use crate::bytes::{Input, Io};
use crate::find::Accepted;
use crate::grids::{self, GridItems, Other};
use crate::outlines::PendingFeature;
use crate::support::control::FileProgress;
use crate::{Error, GridFile, GridOptions, Inputs, OpenFile, OutlineFile, Result};

impl GridFile {
    /// The grids, each found but not yet decoded.
    pub fn grids(&self, options: &GridOptions) -> Result<GridItems> {
        let mut items = self.tested(options)?;
        if options.common_files {
            let of_each = options.clone();
            let read = move |file: Self| Ok((file.input.clone(), file.tested(&of_each)?));
            let others = self.joined(options).map(move |(path, file)| (path, file.and_then(&read)));
            items = grids::common_files::of_files(items, Box::new(others), &self.input);
        }
        Ok(grids::chosen(items, &self.input, options, read_other))
    }
}

/// The one file that an option such as `--within` names. `asking` is the file that it is for.
pub(crate) fn open_named(path: &Path, asking: &Input) -> Result<OpenFile> {
    let accepted = Accepted::new(Some(&GridOptions::default()), false, None)?.with_polygons();
    let control = asking.control();
    let inputs = Inputs { io: Io::Read, control: control.clone(), ..Inputs::new([path]) };
    let not_one = || Error::usage("one file that holds one grid or polygons is needed");
    let listing = inputs.list(accepted)?;
    let [entry] = &listing.entries[..] else { return Err(not_one()) };
    entry.open(accepted, inputs.io, FileProgress::new(control, 0))?.ok_or_else(not_one)
}

fn read_other(path: &Path, asking: &Input) -> Result<Other> {
    match open_named(path, asking)? {
        OpenFile::Grids(file) => {
            Other::of_grids(file.grids(&GridOptions::default())?, &file.input, asking)
        }
        OpenFile::Outlines(file) => read_polygons(&file),
        OpenFile::Games(_) => unreachable!("games are not accepted"),
    }
}

fn read_polygons(file: &OutlineFile) -> Result<Other> {
    let load = |(number, pending): (usize, PendingFeature)| {
        file.input.check()?;
        (pending.load)().map_err(|error| error.at(format_args!("feature {number}")))
    };
    let features: Result<Vec<_>> = file.features(&[])?.enumerate().map(load).collect();
    file.input.verify()?;
    features.map(Other::of_features)
}
