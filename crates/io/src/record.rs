//! The grids and games that [`Inputs`](super::Inputs) gives.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use gridmill_core::game::{
    Game, GameHeader, GameResult, Games, Move, Notes, Rule, check_length, check_size,
};
use gridmill_core::grid::Grid;
use gridmill_core::solve::referee::{self, Position, Verdict};

use super::bytes::Input;
use super::grids::{GridItem, PendingGrid};
use super::select::FileFilter;
use super::{GameOptions, Georef};
use crate::Result;

/// A grid, and what its file says about it.
///
/// A large grid is not copied out of its file. If that is changed or fails, or the reading is
/// cancelled, cells read as clear and solvers end early: call [`verify`](Self::verify) after
/// solving, before you trust the answer.
pub struct GridRecord {
    path: Arc<Path>,
    item: u64,
    #[doc(hidden)]
    pub stored: GridItem,
    input: Input,
}

impl GridRecord {
    pub(super) fn load(
        path: &Arc<Path>,
        item: u64,
        grid: PendingGrid,
        input: &Input,
    ) -> Result<Self> {
        let mut stored = (grid.load)().map_err(|error| input.explain(error).in_item(path, item))?;
        stored.grid = input.stoppable(stored.grid);
        let record = Self { path: Arc::clone(path), item, stored, input: input.clone() };
        record.verify().map(|()| record)
    }

    /// The same record, cheap to read row by row.
    #[doc(hidden)]
    pub fn by_rows(mut self) -> Result<Self> {
        let by_rows = self.stored.by_rows(&self.input);
        self.stored = by_rows.map_err(|error| error.in_item(&self.path, self.item))?;
        self.stored.grid = self.input.stoppable(self.stored.grid);
        Ok(self)
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Which of the file's grids it is, counted from 0.
    pub fn item(&self) -> u64 {
        self.item
    }

    /// The cells.
    pub fn grid(&self) -> &Grid<'static> {
        &self.stored.grid
    }

    /// Where it lies on a map, if its file says.
    pub fn georef(&self) -> Option<&Georef> {
        self.stored.georef.as_ref()
    }

    /// The format and its variant in words, such as `pbm (P4)`.
    pub fn format(&self) -> &str {
        &self.stored.format
    }

    /// What may make the cells other than was meant.
    pub fn warnings(&self) -> &[String] {
        &self.stored.warnings
    }

    /// Fails if the cells that were read so far may not be those of the file as it was opened.
    pub fn verify(&self) -> Result<()> {
        self.input.verify().map_err(|error| error.in_item(&self.path, self.item))
    }
}

impl fmt::Debug for GridRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GridRecord({:?}, item {}, {:?})", self.path, self.item, self.grid())
    }
}

/// A game, and what its file says about it. Text that the record leaves out is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    path: Arc<Path>,
    item: u64,
    moves: Vec<Move>,
    set_up: usize,
    /// With the rule and size that the game is judged under.
    header: GameHeader,
    notes: Notes,
    warnings: Vec<String>,
}

impl GameRecord {
    /// A game of one's own, to be written. Black's moves are at the even indices.
    ///
    /// # Errors
    ///
    /// If the size or the number of moves is out of range.
    pub fn new(moves: Vec<Move>, rule: Rule, size: usize) -> Result<Self> {
        check_length(moves.len())?;
        let header = GameHeader { rule: Some(rule), ..GameHeader::of_size(check_size(size)?) };
        let (notes, warnings) = Default::default();
        Ok(Self { path: Path::new("").into(), item: 0, moves, set_up: 0, header, notes, warnings })
    }

    /// The same game with this recorded result.
    pub fn with_result(mut self, recorded: Option<GameResult>) -> Self {
        (self.header.recorded, self.header.has_unread_result) = (recorded, false);
        self.edited()
    }

    /// The same game with these players.
    pub fn with_players(mut self, black: &str, white: &str) -> Self {
        (self.notes.black, self.notes.white) = (black.into(), white.into());
        self.edited()
    }

    /// The same game with this event and date.
    pub fn with_event(mut self, event: &str, date: &str) -> Self {
        (self.notes.event, self.notes.date) = (event.into(), date.into());
        self.edited()
    }

    /// The same game, with up to `count` of its first moves taken as [set up](Self::set_up).
    pub fn with_set_up(mut self, count: usize) -> Self {
        self.set_up = count.min(self.moves.len());
        self.edited()
    }

    /// Drops the SGF tree that the game was read from, which would be written in its place.
    fn edited(mut self) -> Self {
        self.notes.sgf_tree.clear();
        self
    }

    pub(super) fn all_of<'a>(
        games: &'a Games,
        path: &Arc<Path>,
        first_item: u64,
        options: &GameOptions,
        filter: &'a FileFilter,
    ) -> impl Iterator<Item = Result<Self>> {
        let (mut warnings, mut has_warned) = (games.warnings.clone(), false);
        filter.chosen(games, first_item).map(move |(item, game)| {
            let game = game.map_err(|error| error.clone().in_item(path, item))?;
            let (rule, size) =
                options.checked_terms(game).map_err(|error| error.in_item(path, item))?;
            if !has_warned && let Some(Err(error)) = game.notes.map(Notes::check_decoded) {
                has_warned = true;
                warnings.push(error.to_string());
            }
            Ok(Self {
                path: Arc::clone(path),
                item,
                moves: game.moves.to_vec(),
                set_up: game.set_up,
                header: GameHeader { rule: Some(rule), ..game.header.with_size(size as u8) },
                notes: game.notes.cloned().unwrap_or_default(),
                warnings: std::mem::take(&mut warnings),
            })
        })
    }

    #[doc(hidden)]
    pub fn game(&self) -> Game<'_> {
        Game {
            moves: &self.moves,
            set_up: self.set_up,
            header: self.header,
            notes: Some(&self.notes),
        }
    }

    /// The file that it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Which of the file's games it is, counted from 0.
    pub fn item(&self) -> u64 {
        self.item
    }

    /// Every stone and pass in order, black's at even indices.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// How many of the [`moves`](Self::moves) were placed before play began, as in a puzzle. Passes
    /// among them keep each stone at an index of its colour.
    pub fn set_up(&self) -> usize {
        self.set_up
    }

    /// The rule of the options, or else the record's, or else the format's, or else standard.
    pub fn rule(&self) -> Rule {
        self.header.rule.unwrap_or_default()
    }

    /// The board size of the options, or else the record's, or else the format's usual one.
    pub fn size(&self) -> usize {
        self.header.size.into()
    }

    /// The result that the record states, which the moves may contradict.
    pub fn recorded(&self) -> Option<GameResult> {
        self.header.recorded
    }

    /// Who played black.
    pub fn black(&self) -> &str {
        &self.notes.black
    }

    /// Who played white.
    pub fn white(&self) -> &str {
        &self.notes.white
    }

    /// When it was played, as the record writes it.
    pub fn date(&self) -> &str {
        &self.notes.date
    }

    /// The event, or else the league.
    pub fn event(&self) -> &str {
        &self.notes.event
    }

    /// What may be misread in this game's file. Each warning comes with one game only.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How the game ended, by its moves.
    pub fn replay(&self) -> Result<Verdict> {
        referee::replay_after(&self.moves, self.set_up, self.rule(), self.size())
    }

    /// The board before the first move was played.
    pub fn start(&self) -> Result<Position> {
        Position::after_set_up(&self.moves[..self.set_up], self.set_up, self.rule(), self.size())
    }
}
