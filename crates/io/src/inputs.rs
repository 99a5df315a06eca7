//! Paths, and the items that they lead to one after another.

use std::path::Path;
use std::sync::Arc;

use super::find::{Accepted, Entry, Listing};
use super::select::{FileFilter, GameFilter};
use super::{
    GameFile, GameOptions, GameRecord, GridFile, GridOptions, GridRecord, Inputs, OpenFile, no_item,
};
use crate::bytes::Input;
use crate::chosen_cells::open_named;
use crate::grids::{PendingVolumes, pending_volumes};
use crate::support::control::FileProgress;
use crate::volume_record::VolumeRecord;
use crate::{Error, Result};

/// A file's items, or the one error that stands for them.
pub(crate) type FileItems<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

impl Inputs {
    /// Every grid, each decoded when its turn comes. Fails if the options contradict each other.
    pub fn grids(
        &self,
        options: &GridOptions,
    ) -> Result<impl Iterator<Item = Result<GridRecord>> + Send + use<>> {
        let accepted = Accepted::new(Some(options), false, self.from)?;
        let options = options.clone();
        Ok(self.items(self.list(accepted)?, accepted, move |entry, file| match file {
            OpenFile::Grids(file) => file.records(entry.path.into(), &options),
            _ => unreachable!("only grids are accepted"),
        }))
    }

    /// Every volume, each decoded when its turn comes. Fails if the options contradict each other.
    pub fn volumes(
        &self,
        options: &GridOptions,
    ) -> Result<impl Iterator<Item = Result<VolumeRecord>> + Send + use<>> {
        let accepted = Accepted::new(Some(options), false, self.from)?;
        let options = options.clone();
        Ok(self.items(self.list(accepted)?, accepted, move |entry, file| {
            let OpenFile::Grids(file) = file else { unreachable!("only grids are wanted") };
            let (path, volumes): (Arc<Path>, _) = (entry.path.into(), file.volumes(&options));
            let own_path = Arc::clone(&path);
            let load =
                move |(item, volume)| VolumeRecord::load(&own_path, item, volume, &file.input);
            match volumes {
                Ok(volumes) => at_least_one((0..).zip(volumes).map(load), &path),
                Err(error) => only(error.in_file(&path)),
            }
        }))
    }

    /// Every game that the options pick. Fails if they make no sense, or name a table that cannot
    /// be read.
    pub fn games(
        &self,
        options: &GameOptions,
    ) -> Result<impl Iterator<Item = Result<GameRecord>> + Send + use<>> {
        let filter = GameFilter::new(options)?;
        let options = options.clone();
        let accepted = Accepted::new(None, true, self.from)?;
        let mut listing = self.list(accepted)?;
        filter.drop_unnamed(&mut listing.entries)?;
        Ok(self.items(listing, accepted, move |entry, file| {
            let OpenFile::Games(file) = file else { unreachable!("only games are accepted") };
            let filter = filter.for_file(entry.label());
            file.chosen_records(entry.path.into(), &options, filter)
        }))
    }

    /// One grid, counted from 0, of the only file that the paths lead to.
    ///
    /// ```
    /// # mod gridmill { pub use gridmill_core::*; pub mod read { pub use gridmill_io::*; } }
    /// use gridmill::read::{GridOptions, Inputs};
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// let map = Inputs::new(["datasets/grids/office.yaml"]).grid(0, &GridOptions::default())?;
    /// let room = gridmill::rect::largest(map.grid()).unwrap();
    /// let [x, y] = map.georef().unwrap().corner(room.top, room.left);
    /// println!("the largest room has a corner at {x}, {y}");
    /// # Ok::<(), gridmill::Error>(())
    /// ```
    pub fn grid(&self, item: u64, options: &GridOptions) -> Result<GridRecord> {
        let accepted = Accepted::new(Some(options), false, self.from)?;
        match self.open_only(self.list(accepted)?, accepted)? {
            (path, OpenFile::Grids(file)) => file.record(path, item, options),
            _ => unreachable!("only grids are accepted"),
        }
    }

    pub(crate) fn items<T: Send + 'static, F: Fn(Entry, OpenFile) -> FileItems<T> + Send>(
        &self,
        listing: Listing,
        accepted: Accepted,
        items_of: F,
    ) -> impl Iterator<Item = Result<T>> + Send + use<T, F> {
        self.open_each(listing, accepted).flat_map(move |(entry, file)| match file {
            Ok(file) => items_of(entry, file),
            Err(error) => only(error.in_file(&entry.path)),
        })
    }

    /// Opens the files one after another, and leaves out those that a walk passes over.
    pub fn open_each(
        &self,
        listing: Listing,
        accepted: Accepted,
    ) -> impl Iterator<Item = (Entry, Result<OpenFile>)> + Send + use<> {
        self.control.begin(listing.bytes());
        let (io, control) = (self.io, self.control.clone());
        let mut archive = None;
        listing.entries.into_iter().filter_map(move |entry| {
            drop(std::mem::replace(&mut archive, entry.hold_archive(&control)));
            let file = entry.open(accepted, io, FileProgress::new(&control, entry.size()));
            Some((entry, file.transpose()?))
        })
    }

    /// Opens the one file of a listing.
    pub fn open_only(&self, listing: Listing, accepted: Accepted) -> Result<(Arc<Path>, OpenFile)> {
        let mut files = self.open_each(listing, accepted);
        let Some((entry, file)) = files.next() else {
            return Err(Error::usage("one file is needed, and the path leads to none"));
        };
        if files.next().is_some() {
            return Err(Error::usage("one file is needed, and the path leads to several"));
        }
        let file = file.map_err(|error| error.in_file(&entry.path))?;
        Ok((entry.path.into(), file))
    }
}

pub(crate) fn only<T: Send + 'static>(error: Error) -> FileItems<T> {
    Box::new(std::iter::once(Err(error)))
}

/// The items, or an error if there is none.
fn at_least_one<T: Send + 'static>(
    items: impl Iterator<Item = Result<T>> + Send + 'static,
    path: &Path,
) -> FileItems<T> {
    let mut items = items.peekable();
    if items.peek().is_some() { Box::new(items) } else { only(no_item().in_file(path)) }
}

fn past_the_end(item: u64, held: u64, path: &Path) -> Error {
    Error::usage(format!("there is no item {item}: the file holds {held}, numbered from 0"))
        .in_file(path)
}

fn nth<T>(items: Result<impl Iterator<Item = T>>, item: u64, path: &Path) -> Result<T> {
    let mut held = 0;
    let found =
        items.map_err(|error| error.in_file(path))?.inspect(|_| held += 1).nth(item as usize);
    found.ok_or_else(|| past_the_end(item, held, path))
}

impl GridFile {
    pub fn records(self, path: Arc<Path>, options: &GridOptions) -> FileItems<GridRecord> {
        match self.grids(options) {
            Ok(grids) => {
                let own_path = Arc::clone(&path);
                let load = move |(item, grid)| GridRecord::load(&own_path, item, grid, &self.input);
                at_least_one((0..).zip(grids).map(load), &path)
            }
            Err(error) => only(error.in_file(&path)),
        }
    }

    /// Decodes one grid, and none of those before it.
    pub fn record(self, path: Arc<Path>, item: u64, options: &GridOptions) -> Result<GridRecord> {
        GridRecord::load(&path, item, nth(self.grids(options), item, &path)?, &self.input)
    }

    /// The volumes, each found but not yet decoded.
    pub fn volumes(&self, options: &GridOptions) -> Result<PendingVolumes> {
        let open_named = |path: &Path, asking: &Input| match open_named(path, asking)? {
            OpenFile::Grids(file) => file.slices(&GridOptions::default()),
            _ => Err(Error::usage("it holds no grid or volume")),
        };
        let mut files = vec![self.slices(options)?];
        for (path, file) in self.joined(options) {
            files.push(
                file.and_then(|file| file.slices(options)).map_err(|error| error.in_file(&path))?,
            );
        }
        Ok(pending_volumes(files, &self.input, options, open_named))
    }

    /// Decodes one volume, and none of those before it.
    pub fn volume_record(
        self,
        path: Arc<Path>,
        item: u64,
        options: &GridOptions,
    ) -> Result<VolumeRecord> {
        VolumeRecord::load(&path, item, nth(self.volumes(options), item, &path)?, &self.input)
    }
}

impl GameFile {
    pub fn records(self, path: Arc<Path>, options: &GameOptions) -> FileItems<GameRecord> {
        self.chosen_records(path, options, FileFilter::default())
    }

    fn chosen_records(
        self,
        path: Arc<Path>,
        options: &GameOptions,
        filter: FileFilter,
    ) -> FileItems<GameRecord> {
        let mut rounds = match self.rounds(options) {
            Ok(rounds) => rounds,
            Err(error) => return only(error.in_file(&path)),
        };
        let options = options.clone();
        // `None` once the file has failed, after which nothing in it can be trusted.
        let mut next_item = Some(0);
        let next_round = move || {
            let mut item = next_item.take().filter(|&item| filter.wants_from(item))?;
            let Some(round) = rounds.next() else {
                let lacking = filter.past_the_end(item).map(|(_, error)| error);
                let error = if item == 0 { Some(no_item()) } else { lacking };
                return error.map(|error| vec![Err(error.in_file(&path))]);
            };
            let parts = match self.input.verify().and(round) {
                Ok(parts) => parts,
                Err(error) => return Some(vec![Err(error.in_item(&path, item))]),
            };
            let mut records = Vec::new();
            for games in &parts {
                records.extend(GameRecord::all_of(games, &path, item, &options, &filter));
                item += games.len() as u64;
            }
            next_item = Some(item);
            Some(records)
        };
        Box::new(std::iter::from_fn(next_round).flatten())
    }

    pub fn record(self, path: Arc<Path>, item: u64, options: &GameOptions) -> Result<GameRecord> {
        let mut held = 0;
        for record in self.records(Arc::clone(&path), options) {
            let ends_file = record.as_ref().is_err_and(|error| error.item().is_none());
            if held == item || ends_file {
                return record;
            }
            held += 1;
        }
        Err(past_the_end(item, held, &path))
    }
}
