//! A regular file that is written under a hidden name, and renamed when it is whole.

use std::fs::{self, File, Permissions, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use super::earlier::{is_replaceable, refusal};
use super::place::{hidden_sibling, make_empty};
use crate::os::{self, Stamp};
use crate::{Error, Result};

/// The hidden file. Dropping it before `rename` removes it.
pub(super) struct Partial {
    pub(super) path: PathBuf,
    pub(super) target: PathBuf,
    /// The file that had the target's name at the start.
    pub(super) earlier: Option<(Stamp, Permissions)>,
    /// False where the file system has no locks.
    pub(super) is_locked: bool,
    is_renamed: bool,
}

type Lock = fn(&File) -> Result<(), TryLockError>;

impl Partial {
    pub(super) fn open(target: PathBuf, stamp: Option<Stamp>, lock: Lock) -> Result<(File, Self)> {
        let earlier = stamp.and_then(|it| Some((it, target.metadata().ok()?.permissions())));
        let permissions = earlier.as_ref().map(|(_, permissions)| permissions);
        let mut path = hidden_sibling(&target, "partial");
        let mut file = os::open_working_file(&path, permissions)?;
        let is_locked = match lock(&file) {
            Ok(()) if is_still_at(&file, &path) => true,
            Ok(()) | Err(TryLockError::WouldBlock) => {
                return Err(Error::usage("another run is writing it"));
            }
            Err(TryLockError::Error(_)) => false,
        };
        if !is_locked {
            // Without locks each run uses a random name, so that two runs cannot mix their bytes.
            fs::remove_file(&path).ok();
            let suffix = format!("{:x}.partial", RandomState::new().hash_one(0));
            path = hidden_sibling(&target, &suffix);
            file = os::open_working_file(&path, permissions)?;
        }
        make_empty(&file)?;
        Ok((file, Self { path, target, earlier, is_locked, is_renamed: false }))
    }

    /// Fails if the user has saved a file under the target's name since the start.
    pub(super) fn check_target(&self) -> Result<()> {
        let version = |stamp: &Stamp| (stamp.size, stamp.modified_nanos);
        let before = self.earlier.as_ref().map(|(stamp, _)| version(stamp));
        match Stamp::of_path(&self.target) {
            Ok(now) if Some(version(&now)) != before && !is_replaceable(&self.target, now) => {
                Err(refusal(&self.target))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn rename(&mut self, file: &File) -> std::io::Result<()> {
        if let Some((_, permissions)) = &self.earlier {
            // Some file systems have no permissions to keep.
            file.set_permissions(permissions.clone()).ok();
        }
        fs::rename(&self.path, &self.target).inspect(|()| self.is_renamed = true)
    }
}

/// Whether `path` still names the open file. The run that held the lock before may have renamed it.
fn is_still_at(file: &File, path: &Path) -> bool {
    let both = Stamp::of_file(file).ok().zip(Stamp::of_path(path).ok());
    both.is_some_and(|(open, named)| open.same_file(&named))
}

impl Drop for Partial {
    fn drop(&mut self) {
        if !self.is_renamed {
            fs::remove_file(&self.path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_locks_two_runs_write_files_of_their_own() {
        let folder = tempfile::tempdir().unwrap();
        let unsupported = |_: &File| Err(TryLockError::Error(std::io::ErrorKind::Other.into()));
        let open = || Partial::open(folder.path().join("table.csv"), None, unsupported).unwrap().1;
        let (first, second) = (open(), open());
        assert!(first.path != second.path && first.path.exists() && !first.is_locked);
    }
}
