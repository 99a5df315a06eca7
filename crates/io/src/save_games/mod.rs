//! Writing games to a file, without losing what their answers rest on.

mod converter;
mod losses;

use std::path::Path;

pub use converter::{GameConverter, WrittenGames};
pub use losses::GameTarget;

use crate::bytes::{extension, uncompressed_name};
use crate::games::encoder_for;
use crate::output::Output;
use crate::{Error, GameOptions, GameRecord, Result};

/// The options of [`games`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteGamesOptions {
    /// Drop games that repeat an earlier one, turned or mirrored or not.
    pub unique: bool,
    /// Replace a file that gridmill did not write, and write games even if the format loses their
    /// rule, size, result, variations or comments.
    pub force: bool,
}

/// Writes games as `gridmill convert` does, in the format of the path's extension: `omk`, `sgf`,
/// `psq`, `moves`, `renju`, `txt`, or `binpack`, `bin` or `npz` for training. `.gz` or `.zst` may follow.
///
/// The file is complete or absent. The first error among `records` ends the writing.
///
/// ```
/// # mod gridmill { pub use gridmill_core::*; pub mod read { pub use gridmill_io::*; }
/// # pub mod write { pub use gridmill_io::save_games::*; } }
/// use gridmill::game::{Colour, GameResult, Rule, parse_moves};
/// use gridmill::read::{GameOptions, GameRecord, Inputs};
///
/// let game = GameRecord::new(parse_moves("h8 h9 j10")?, Rule::Renju, 15)?
///     .with_players("Ann", "Bob")
///     .with_result(Some(GameResult::Win(Colour::White)));
/// let path = std::env::temp_dir().join(format!("game-{}.sgf", std::process::id()));
/// assert_eq!(gridmill::write::games(&path, [Ok(game)], &Default::default())?.games, 1);
/// let read = Inputs::new([&path]).games(&GameOptions::default())?.next().unwrap()?;
/// assert_eq!((read.rule(), read.white()), (Rule::Renju, "Bob"));
/// # std::fs::remove_file(path)?;
/// # Ok::<(), gridmill::Error>(())
/// ```
pub fn games(
    path: impl AsRef<Path>,
    records: impl IntoIterator<Item = Result<GameRecord>>,
    options: &WriteGamesOptions,
) -> Result<WrittenGames> {
    let name = uncompressed_name(path.as_ref());
    let encoder = encoder_for(&extension(&name)).ok_or_else(|| {
        Error::usage(
            "games can be written as omk, sgf, psq, moves, renju, txt, binpack, bin or npz",
        )
    })?;
    let WriteGamesOptions { unique, force } = *options;
    let mut output = Output::create(path.as_ref(), force)?;
    let options = &GameOptions::default();
    let target =
        GameTarget { encoder, name: Some(&name), options, force, unique, keep_going: false };
    let mut converter = GameConverter::to_file(target, &mut output)?;
    let mut warnings = Vec::new();
    for (item, record) in (0..).zip(records) {
        converter
            .add_game(item, record?.game(), &mut |warning| warnings.push(warning.to_owned()))?;
    }
    let mut written = converter.finish()?;
    if written.games == 0 {
        return Err(Error::malformed("there is no game to write"));
    }
    written.warnings.append(&mut warnings);
    output.commit().map(|()| written)
}
