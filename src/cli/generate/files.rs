//! The flags of `gen` that say where it writes, and the writing itself.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use gridmill_core::support::choice::Choice;
use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::grids::write::GridEncoding;
use gridmill_io::output::{Output, make_folder};

use crate::batch::Control;
use crate::cli::Status;
use crate::cli::console::{Console, ConsoleArgs, counted, warn};
use crate::cli::convert::Target;
use crate::cli::table::ForceArg;
use crate::generate::dataset::Dataset;
use crate::generate::items::Items;
use crate::generate::sizes::Sizes;
use crate::{Error, Result};

/// The limit of `--files`, all of which go into one directory.
const MAX_FILES: usize = 10_000_000;

gridmill_io::options! {
    pub(super) struct FileArgs {
        /// A file, - for standard output, or a directory if the name has no extension.
        output: PathBuf => takes("PATH").short('o').required(),
        /// The format; by default by the extension of -o, else pbm, png for labels, or omk.
        to: Option<Target> => takes("FORMAT"),
        /// Items in each file.
        pub(super) count: NonZeroU64 = NonZeroU64::MIN => takes("N"),
        /// Make -o a directory of this many files.
        files: Option<NonZeroUsize> => takes("N"),
        /// The same seed gives the same bytes, on any machine and number of threads.
        seed: u64 = 1 => takes("N"),
        force: ForceArg,
        console: ConsoleArgs,
    }
}

impl FileArgs {
    fn is_folder(&self) -> bool {
        let is_bare = self.output.extension().is_none()
            && !self.output.exists()
            && self.output != Path::new("-");
        self.files.is_some() || self.output.is_dir() || is_bare
    }

    /// The format to write: by `--to`, else by the output's extension, else `usual`.
    pub(super) fn target(&self, usual: Target) -> Result<Target> {
        match self.to {
            Some(target) => Ok(target),
            None if self.is_folder() || self.output.extension().is_none() => Ok(usual),
            None => Target::of_path(&self.output),
        }
    }

    /// The encoding for `target`. Fails if one such file cannot hold `--count` grids of these
    /// sizes.
    pub(super) fn encoding(&self, target: Target, sizes: Sizes) -> Result<GridEncoding> {
        let (encoding, count) = (target.for_grids()?, self.count.get());
        let fault = |why: &str| Error::usage(format!("--count {count}: {why}; --files makes more"));
        encoding.check_count(count).map_err(|error| fault(&error.to_string()))?;
        if encoding == GridEncoding::Npy && count > 1 && sizes.least != sizes.most {
            return Err(fault("a .npy stack has one shape, and --size is a range"));
        }
        Ok(encoding)
    }

    /// Writes the items. In a directory, the files are named `STEM-0000000` and so on.
    pub(super) fn write(
        &self,
        items: Items,
        stem: &str,
        target: Target,
        control: &Control,
    ) -> Result<Status> {
        self.write_as(items, stem, &target.word(), target.is_binary(), control)
    }

    pub(super) fn write_geojson(
        &self,
        items: Items,
        stem: &str,
        control: &Control,
    ) -> Result<Status> {
        let ending = extension(&uncompressed_name(&self.output));
        if self.to.is_some() || !self.is_folder() && !["", "geojson", "json"].contains(&&*ending) {
            return Err(Error::usage(
                "polygons are written as GeoJSON, to a .geojson file or a directory",
            ));
        }
        self.write_as(items, stem, "geojson", false, control)
    }

    fn write_as(
        &self,
        items: Items,
        stem: &str,
        ending: &str,
        is_binary: bool,
        control: &Control,
    ) -> Result<Status> {
        let (seed, force) = (self.seed, self.force.force);
        let dataset = Dataset { items, items_a_file: self.count.get(), seed, force, control };
        let files = self.files.map_or(1, usize::from);
        if files > MAX_FILES {
            return Err(Error::usage(format!("--files {files} is more than {MAX_FILES}")));
        }
        let total_items = self
            .count
            .get()
            .checked_mul(files as u64)
            .ok_or_else(|| Error::usage("--count times --files is more than can be counted"))?;
        control.begin(dataset.file_bytes().saturating_mul(files as u64));
        let name = |index| PathBuf::from(format!("{stem}-{index:07}.{ending}"));
        let mut console = Console::new(self.console, control, false);
        let bytes = console.follow(self.console.pool.threads, |_| {
            if !self.is_folder() {
                return self.write_one(dataset, is_binary);
            }
            make_folder(&self.output)?;
            dataset.write_files(&self.output, &(0..files).map(name).collect::<Vec<_>>())
        })?;
        let made = format!("{} in {}", counted(total_items, "item"), counted(files as u64, "file"));
        console.conclude(&made, bytes);
        items.warning(&self.output).into_iter().for_each(warn);
        Ok(Status::Success)
    }

    fn write_one(&self, dataset: Dataset, is_binary: bool) -> Result<u64> {
        let path = self.output.as_path();
        path.parent().map_or(Ok(()), make_folder)?;
        let mut output = Output::create(path, dataset.force)?;
        if let (Some(_), Some(folder), Some(name)) =
            (output.target(), path.parent(), path.file_name())
        {
            drop(output);
            return dataset.write_files(folder, &[name.into()]);
        }
        output.refuse_terminal(is_binary)?;
        let bytes = dataset.write(0, "-", &mut output, &mut |_| Ok(()))?;
        output.commit().map(|()| bytes)
    }
}
