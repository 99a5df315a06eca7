//! Which games are read: those that `--select` names and `--position` matches.

mod position;
mod table;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

pub(crate) use position::SoughtPosition;

use super::GameOptions;
use super::find::Listing;
use crate::support::escape::needs_guard;
use crate::table::Notice;
use crate::{Error, Result};
use gridmill_core::game::{Game, Games};

/// The items of each path in ascending order. No path begins with `./`.
type ItemsByPath = HashMap<String, Arc<[u64]>>;

/// The choice of games for a whole run.
pub struct GameFilter {
    selected: Option<ItemsByPath>,
    position: Option<Arc<SoughtPosition>>,
}

/// The choice of games within one file. The default takes them all.
#[derive(Default)]
pub struct FileFilter {
    items: Option<Arc<[u64]>>,
    position: Option<Arc<SoughtPosition>>,
}

impl GameFilter {
    /// Reads the table that the options name. Fails if they make no sense.
    pub fn new(options: &GameOptions) -> Result<Self> {
        options.validate()?;
        let seek = |moves| SoughtPosition::new(moves, options.size).map(Arc::new);
        let read = |path| table::read(path).map_err(|error| error.in_file(path).at("--select"));
        Ok(Self {
            position: options.position.as_deref().map(seek).transpose()?,
            selected: options.select.as_deref().map(read).transpose()?,
        })
    }

    /// Whether any game may be left out.
    pub fn is_active(&self) -> bool {
        self.selected.is_some() || self.position.is_some()
    }

    pub fn position(&self) -> Option<&SoughtPosition> {
        self.position.as_deref()
    }

    /// Whether any game of the file that is printed as `label` may be chosen.
    pub fn names(&self, label: &str) -> bool {
        self.selected.as_ref().is_none_or(|selected| items_of(selected, label).is_some())
    }

    pub fn for_file(&self, label: &str) -> FileFilter {
        let items = |selected| items_of(selected, label).cloned().unwrap_or_default();
        FileFilter { items: self.selected.as_ref().map(items), position: self.position.clone() }
    }

    /// A warning for a file that is left out only because the table spells its path otherwise.
    pub fn near_miss(&self, label: &str) -> Option<String> {
        if self.names(label) {
            return None;
        }
        let here = std::env::current_dir().ok()?;
        let absolute = here.join(without_dot(label));
        let respelled = Path::new(label).strip_prefix(&here).unwrap_or(&absolute).to_str()?;
        self.names(respelled)
            .then(|| format!("left out, since the table of --select has it as {respelled}"))
    }

    /// Drops the files that the table does not name. Fails if that is all of them.
    pub fn drop_unnamed(&self, listing: &mut Listing, say: &dyn Fn(Notice)) -> Result<()> {
        let Some(first) = listing.entries.first().map(|entry| entry.label().to_owned()) else {
            return Ok(());
        };
        listing.entries.retain(|entry| {
            if let Some(warning) = self.near_miss(entry.label()) {
                say(Notice::warning(Some(entry.label()), warning));
            }
            self.names(entry.label())
        });
        if listing.entries.is_empty() {
            return Err(Error::malformed(format!(
                "no game matches: the table of --select names none of the files, such as {first}"
            )));
        }
        Ok(())
    }
}

fn without_dot(label: &str) -> &str {
    label.trim_start_matches("./")
}

/// A path that looks like a formula is guarded by `./` in our tables, and by `'` in others.
fn items_of<'a>(selected: &'a ItemsByPath, label: &str) -> Option<&'a Arc<[u64]>> {
    let path = without_dot(label);
    match selected.get(path) {
        None if needs_guard(path) => selected.get(&format!("'{path}")),
        found => found,
    }
}

impl FileFilter {
    /// The chosen games of a part, with their items. A record that could not be read may have had
    /// the position, so only the table leaves it out.
    pub fn chosen<'a>(
        &'a self,
        games: &'a Games,
        first_item: u64,
    ) -> impl Iterator<Item = (u64, Result<Game<'a>, &'a Error>)> {
        (first_item..).zip(games.iter()).filter(|(item, game)| {
            self.items.as_ref().is_none_or(|items| items.binary_search(item).is_ok())
                && match (&self.position, game) {
                    (Some(position), Ok(game)) => position.is_in(*game),
                    _ => true,
                }
        })
    }

    /// Whether this item or any later one may be chosen.
    pub fn wants_from(&self, item: u64) -> bool {
        self.items.as_ref().is_none_or(|items| items.last().is_some_and(|&last| last >= item))
    }

    /// A warning if the table names an item that a file of so many does not have.
    pub fn past_the_end(&self, held: u64) -> Option<String> {
        let last = self.items.as_ref()?.last().filter(|&&last| last >= held)?;
        Some(format!("--select names item {last}, but the file holds {held}, numbered from 0"))
    }
}

/// The parts of a round, each with its first item. Moves `next_item` past them.
pub fn numbered(parts: Vec<Games>, next_item: &mut u64) -> Vec<(u64, Games)> {
    let number = |games: Games| {
        let first_item = *next_item;
        *next_item += games.len() as u64;
        (first_item, games)
    };
    parts.into_iter().map(number).collect()
}
