//! The games that the table of `--select` names, by its columns `path` and `item`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::columns::NamedColumns;
use crate::support::escape::unguarded;
use crate::text::excerpt;
use crate::{Error, Result};

pub(super) struct Selection {
    /// The items of each file in ascending order, by its resolved path.
    items: HashMap<PathBuf, Arc<[u64]>>,
    /// Each folder that has been resolved, so that a file costs no call to the system.
    folders: Mutex<HashMap<PathBuf, PathBuf>>,
}

impl Selection {
    pub(super) fn read(table: &Path) -> Result<Self> {
        let mut listed = HashMap::<String, Vec<u64>>::new();
        NamedColumns { names: ["path", "item"], required: 2 }.read(table, &mut |[
            path,
            item,
        ]| {
            let item = item_number(item)?;
            match listed.get_mut(path) {
                Some(items) => items.push(item),
                None if path.is_empty() => return Err(Error::malformed("the `path` is empty")),
                None => _ = listed.insert(path.to_owned(), vec![item]),
            }
            Ok(())
        })?;
        let mut selection = Self { items: HashMap::new(), folders: Mutex::default() };
        let mut resolved = HashMap::<PathBuf, Vec<u64>>::new();
        for (path, items) in listed {
            // Other programs put `'` before a path that looks like a formula.
            let bare = unguarded(&path);
            if bare != path {
                resolved.entry(selection.resolve(Path::new(&bare))).or_default().extend(&items);
            }
            resolved.entry(selection.resolve(Path::new(&path))).or_default().extend(items);
        }
        for (path, mut items) in resolved {
            items.sort_unstable();
            selection.items.insert(path, items.into());
        }
        Ok(selection)
    }

    /// Whether it has rows, but none for a file or archive that exists.
    pub(super) fn leads_nowhere(&self) -> bool {
        !self.items.is_empty()
            && !self.items.keys().flat_map(|path| path.ancestors()).any(Path::is_file)
    }

    /// The items of the file that is printed as `label`, however the table spells its path.
    pub(super) fn items_of(&self, label: &str) -> Option<&Arc<[u64]>> {
        self.items.get(&self.resolve(Path::new(label)))
    }

    /// The absolute path, without links in the folders that exist. Those in an archive do not.
    fn resolve(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        let folders = || self.folders.lock().expect("nothing panics under the lock");
        if let Some(resolved) = folders().get(folder) {
            return resolved.join(name);
        }
        let resolved =
            Path::new(".").join(folder).canonicalize().unwrap_or_else(|_| self.resolve(folder));
        folders().entry(folder.to_owned()).or_insert(resolved).join(name)
    }
}

/// A column that once held a missing value has become floats, as in `3.0`, `3,0` or `1e+05`.
fn item_number(text: &str) -> Result<u64> {
    let digits = text.trim();
    let number = digits.strip_suffix(",0").unwrap_or(digits).parse::<f64>().ok();
    let whole = number.filter(|&number| number >= 0.0 && number.fract() == 0.0);
    whole.map(|number| number as u64).ok_or_else(|| {
        let found = excerpt(text.as_bytes());
        Error::malformed(format!("expected a whole number from 0 as `item`, found `{found}`"))
    })
}
