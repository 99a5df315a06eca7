//! Games to a file.

use std::path::PathBuf;

use gridmill::game::{Colour, GameResult};
use gridmill::read::GameRecord;
use gridmill_io::save_games::{self, WriteGamesOptions, WrittenGames};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raise;
use crate::games::{Point, move_of};
use crate::interruptible::interruptible;
use crate::keywords::{GameKeywords, Keywords};

/// The attributes of a `gridmill.Game` that are written.
#[derive(FromPyObject)]
pub(crate) struct Game {
    moves: Vec<Point>,
    rule: String,
    size: usize,
    recorded: Option<String>,
    black: Option<String>,
    white: Option<String>,
    date: Option<String>,
    event: Option<String>,
    set_up: usize,
}

impl Game {
    fn record(self) -> PyResult<GameRecord> {
        let results =
            [GameResult::Win(Colour::Black), GameResult::Win(Colour::White), GameResult::Draw];
        let named = |name: String| {
            let result = results.into_iter().find(|result| result.name() == name);
            result.ok_or_else(|| {
                PyValueError::new_err(format!("recorded={name:?}: expected black, white or draw"))
            })
        };
        let [black, white, date, event] =
            [self.black, self.white, self.date, self.event].map(Option::unwrap_or_default);
        let moves = self.moves.into_iter().map(move_of).collect();
        let record =
            GameRecord::new(moves, self.rule.parse().map_err(raise)?, self.size).map_err(raise)?;
        Ok(record
            .with_result(self.recorded.map(named).transpose()?)
            .with_players(&black, &white)
            .with_event(&event, &date)
            .with_set_up(self.set_up))
    }
}

/// Writes `games` and then those that `paths` lead to. Returns how many, and the warnings.
#[pyfunction]
pub(crate) fn write_games(
    py: Python<'_>,
    output: PathBuf,
    games: Vec<Game>,
    paths: Vec<PathBuf>,
    options: Keywords,
    unique: bool,
    force: bool,
) -> PyResult<(u64, Vec<String>)> {
    let GameKeywords { games: reading, opening } =
        options.parse(GameKeywords::default(), "write_games")?;
    let inputs = opening.inputs(&paths);
    let own = games.into_iter().map(Game::record).collect::<PyResult<Vec<_>>>()?;
    let mut writing = WriteGamesOptions::default();
    (writing.unique, writing.force) = (unique, force);
    let work = || {
        save_games::games(&output, own.into_iter().map(Ok).chain(inputs.games(&reading)?), &writing)
    };
    let WrittenGames { games, warnings, .. } =
        interruptible(py, 0, work, || inputs.control.cancel())?.map_err(raise)?;
    Ok((games, warnings))
}
