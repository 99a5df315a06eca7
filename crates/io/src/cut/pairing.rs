//! Which file `--source` gives to each mask.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gridmill_core::grid::CellTest;

use super::source::{SourceFile, SourceKind};
use super::write::CUT_PROVENANCE;
use crate::bytes::uncompressed_name;
use crate::find::{Accepted, Entry};
use crate::output::read_provenance;
use crate::support::control::FileProgress;
use crate::support::escape::path_label;
use crate::{Error, ErrorKind, GridOptions, Inputs, OpenFile, Result};

/// One file for all masks, or a folder with a file for each.
pub struct Sources {
    inputs: Inputs,
    options: GridOptions,
    kind: SourceKind,
    accepted: Accepted,
    entries: Vec<Entry>,
    /// The file, if the path is one.
    only: Option<Result<Arc<SourceFile>>>,
    /// Indices into `entries`.
    by_stem: HashMap<OsString, Vec<usize>>,
}

impl Sources {
    /// Lists the one path of `inputs`. Of the options for masks, those on an array's axes apply.
    pub fn list(inputs: Inputs, of_masks: &GridOptions, kind: SourceKind) -> Result<Self> {
        let mut options = GridOptions::default();
        (options.stack, options.as_bands) = (of_masks.stack, of_masks.as_bands);
        options.cells.test = CellTest::Valid;
        let accepted = Accepted::new(Some(&options), false, None)?;
        let entries = inputs.list(accepted)?.entries;
        let mut by_stem = HashMap::<_, Vec<_>>::new();
        for (index, entry) in entries.iter().enumerate() {
            by_stem.entry(stem_of(&entry.path)).or_default().push(index);
        }
        let mut sources = Self { inputs, options, kind, accepted, entries, only: None, by_stem };
        if let [entry @ Entry { named: true, .. }] = &sources.entries[..] {
            sources.only = Some(sources.open(entry));
        }
        Ok(sources)
    }

    /// The files that may be cut from, without the cuts of an earlier run among them.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let is_cut =
            |entry: &Entry| read_provenance(&entry.path).is_some_and(|it| it == CUT_PROVENANCE);
        self.entries.iter().filter(move |entry| entry.named || !is_cut(entry))
    }

    /// The source of the mask at this path, and what its errors call it.
    pub fn of(&self, mask: &Path) -> (String, Result<Arc<SourceFile>>) {
        let name = |path: &Path| format!("--source {}", path_label(path));
        match (&self.only, self.pair(mask)) {
            (Some(only), _) => (name(&self.inputs.paths[0]), only.clone()),
            (None, Ok(entry)) => (name(&entry.path), self.open(entry)),
            (None, Err(error)) => (name(&self.inputs.paths[0]), Err(error)),
        }
    }

    /// The file with the mask's stem. Among several, the mask itself is skipped, and the one whose
    /// folders are named most like the mask's wins, and then the least deep one.
    fn pair(&self, mask: &Path) -> Result<&Entry> {
        let stem = stem_of(mask);
        let same_stem = self.by_stem.get(&stem).into_iter().flatten().map(|&at| &self.entries[at]);
        let own = Entry::stat(mask.to_owned(), false).map(|entry| entry.stamp);
        let mut found: Vec<_> = same_stem.collect();
        if found.len() > 1 {
            found.retain(|entry| !own.is_some_and(|own| own.same_file(&entry.stamp)));
        }
        let root = &self.inputs.paths[0];
        let fit = |entry: &Entry| {
            let inner = entry.path.strip_prefix(root).unwrap_or(&entry.path);
            let shared = inner.iter().rev().zip(mask.iter().rev()).skip(1);
            let shared = shared.take_while(|(one, other)| one == other).count();
            (std::cmp::Reverse(shared), inner.iter().count())
        };
        found.sort_by_key(|entry| fit(entry));
        let stem = path_label(Path::new(&stem));
        match found[..] {
            [] => Err(Error::new(ErrorKind::Io, format!("it has no image named {stem}"))),
            [first, second, ..] if fit(first) == fit(second) => Err(Error::usage(format!(
                "both {} and {} could belong to {stem}",
                first.label(),
                second.label()
            ))),
            [first, ..] => Ok(first),
        }
    }

    fn open(&self, entry: &Entry) -> Result<Arc<SourceFile>> {
        let progress = FileProgress::new(&self.inputs.control, 0);
        match entry.open(self.accepted, self.inputs.io, progress)? {
            Some(OpenFile::Grids(file)) => {
                SourceFile::open(&file, &self.options, self.kind).map(Arc::new)
            }
            _ => Err(Error::malformed("it is no image")),
        }
    }
}

fn stem_of(path: &Path) -> OsString {
    PathBuf::from(&*uncompressed_name(path)).file_stem().unwrap_or_default().to_owned()
}
