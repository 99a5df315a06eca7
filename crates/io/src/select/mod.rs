//! Which games are read: those that `--select` names and `--position` matches.

mod position;
mod table;

use std::sync::Arc;

use gridmill_core::game::{Game, Games};
pub use position::SoughtPosition;
use table::Selection;

use crate::find::{Entry, Origin};
use crate::games::GameOptions;
use crate::{Error, Result};

/// The choice of games for a whole run.
pub struct GameFilter {
    selected: Option<Selection>,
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
        let read = |path| Selection::read(path).map_err(|error| error.in_file(path).at("--select"));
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

    /// The choice within the file that is printed as `label`.
    pub fn for_file(&self, label: &str) -> FileFilter {
        let items = |selected: &Selection| selected.items_of(label).cloned().unwrap_or_default();
        FileFilter { items: self.selected.as_ref().map(items), position: self.position.clone() }
    }

    /// Drops the files that the table does not name. Fails if that is all of them, and its own
    /// paths lead nowhere, as when it was made in another directory.
    pub fn drop_unnamed(&self, entries: &mut Vec<Entry>) -> Result<()> {
        let (Some(selected), Some(first)) = (&self.selected, entries.first()) else {
            return Ok(());
        };
        let first = first.label().to_owned();
        // A path that leads nowhere keeps its error, since the selected games may lie there.
        entries.retain(|entry| {
            matches!(entry.origin, Origin::Failed(_)) || selected.items_of(entry.label()).is_some()
        });
        if entries.is_empty() && selected.leads_nowhere() {
            return Err(Error::malformed(format!(
                "no game matches: the table of --select names none of the files, such as {first}"
            )));
        }
        Ok(())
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
                    (Some(position), Ok(game)) => position.may_be_in(*game),
                    _ => true,
                }
        })
    }

    /// Whether this item or any later one may be chosen.
    pub fn wants_from(&self, item: u64) -> bool {
        self.items.as_ref().is_none_or(|items| items.last().is_some_and(|&last| last >= item))
    }

    /// The first item that the table names and a file of so many games lacks, with its error.
    pub fn past_the_end(&self, held: u64) -> Option<(u64, Error)> {
        let &item = self.items.as_ref()?.iter().find(|&&item| item >= held)?;
        let message =
            format!("--select names item {item}, but the file holds {held}, numbered from 0");
        Some((item, Error::malformed(message)))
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
