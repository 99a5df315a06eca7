//! Games from any number of files to one output. They are encoded in parallel and written in order.

use gridmill_core::game::{Game, GameResult, Games, fingerprint};
use gridmill_core::support::parallel::map_each;

use super::losses::{GameTarget, Loss};
use crate::games::{Layout, Writer};
use crate::output::{Output, OutputFolder};
use crate::select::{FileFilter, numbered};
use crate::support::escape::printable;
use crate::support::seen::Seen;
use crate::{Error, GameFile, Result, no_item};

/// What became of the games that were to be written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrittenGames {
    /// Those that the output holds.
    pub games: u64,
    /// Those left out because they repeat an earlier one.
    pub repeats: u64,
    /// Those left out of training data because they have no result.
    pub without_result: u64,
    /// Those left out because they could not be read or written.
    #[doc(hidden)]
    pub failed: u64,
    /// What the output does not keep, and what was left out of it.
    pub warnings: Vec<String>,
}

pub struct GameConverter<'a> {
    target: GameTarget<'a>,
    sink: Sink<'a>,
    seen: Seen<0>,
    warned_of: Vec<Loss>,
    done: WrittenGames,
}

enum Sink<'a> {
    File { writer: Writer<&'a mut Output>, is_terminal: bool },
    Folder(&'a OutputFolder),
}

/// The games of one part, encoded.
#[derive(Default)]
struct EncodedPart {
    /// Those of the games that are sound and fit the format.
    bytes: Vec<u8>,
    /// Each with its item. `None` stands for a game that is left out for want of a result.
    games: Vec<(u64, Result<Option<EncodedGame>>)>,
    /// The first loss of each kind.
    losses: Vec<Loss>,
    warnings: Vec<String>,
}

struct EncodedGame {
    length: usize,
    recorded: Option<GameResult>,
    /// Only if repeats are dropped.
    fingerprint: Option<u128>,
}

impl<'a> GameConverter<'a> {
    pub fn to_file(target: GameTarget<'a>, output: &'a mut Output) -> Result<Self> {
        let is_terminal = output.is_terminal();
        let writer = Writer::new(target.encoder, output)?;
        Ok(Self::new(target, Sink::File { writer, is_terminal }))
    }

    /// For a format that holds one game a file.
    pub fn to_folder(target: GameTarget<'a>, folder: &'a OutputFolder) -> Self {
        Self::new(GameTarget { name: None, ..target }, Sink::Folder(folder))
    }

    fn new(target: GameTarget<'a>, sink: Sink<'a>) -> Self {
        Self {
            target,
            sink,
            seen: Seen::new(),
            warned_of: Vec::new(),
            done: WrittenGames::default(),
        }
    }

    /// Adds the chosen games of a file. After an error the output holds the games before it.
    pub fn add_file(
        &mut self,
        file: &GameFile,
        filter: &FileFilter,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        let mut rounds = file.rounds(self.target.options)?;
        let mut items = 0;
        while filter.wants_from(items)
            && let Some(round) = rounds.next()
        {
            let round = round.map_err(|error| file.input.explain(error))?;
            let target = &self.target;
            let encode_part = |(first_item, games): (u64, Games)| EncodedPart {
                warnings: games.warnings.clone(),
                ..encode(target, &mut filter.chosen(&games, first_item))
            };
            let parts = map_each(numbered(round, &mut items), encode_part);
            file.input.verify()?;
            parts.into_iter().try_for_each(|part| self.write_part(part, warn))?;
        }
        if items == 0 {
            return Err(no_item());
        }
        filter.past_the_end(items).map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Adds one game, which errors call by the number `item`.
    pub(super) fn add_game(
        &mut self,
        item: u64,
        game: Game,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        self.write_part(encode(&self.target, &mut [(item, Ok(game))].into_iter()), warn)
    }

    pub fn finish(mut self) -> Result<WrittenGames> {
        if let Sink::File { writer, .. } = self.sink {
            writer.finish()?;
        }
        self.done.warnings.extend(match self.done.without_result {
            0 => None,
            1 => Some("1 game has no result, and is left out".into()),
            games => Some(format!("{games} games have no result, and are left out")),
        });
        Ok(self.done)
    }

    fn write_part(&mut self, part: EncodedPart, warn: &mut dyn FnMut(&str)) -> Result<()> {
        part.warnings.iter().for_each(|warning| warn(warning));
        for loss in part.losses {
            if loss.add_once(&mut self.warned_of) {
                warn(&loss.warning());
            }
        }
        let mut rest = &part.bytes[..];
        for (item, game) in part.games {
            match game.map_err(|error| error.at(format_args!("item {item}"))) {
                Ok(Some(game)) => {
                    let (bytes, after) = rest.split_at(game.length);
                    self.write(bytes, &game)?;
                    rest = after;
                }
                Ok(None) => self.done.without_result += 1,
                Err(error) if self.target.keep_going => {
                    warn(&format!("left out {error}"));
                    self.done.failed += 1;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8], game: &EncodedGame) -> Result<()> {
        if game.fingerprint.is_some_and(|fingerprint| self.seen.earlier(fingerprint, []).is_some())
        {
            self.done.repeats += 1;
            return Ok(());
        }
        match (&mut self.sink, self.target.encoder.layout) {
            (Sink::Folder(folder), Layout::OneGameAFile(name_of)) => {
                folder.write(&name_of(self.done.games, game.recorded), bytes)?;
            }
            (Sink::Folder(_), _) => unreachable!("only a format of one game a file fills a folder"),
            (_, Layout::OneGameAFile(_)) if self.done.games > 0 => {
                return Err(Error::usage(
                    "a .psq file holds one game; for more, give --to psq and a directory",
                ));
            }
            (Sink::File { writer, is_terminal: true }, _) => {
                let text = String::from_utf8_lossy(bytes);
                text.lines().try_for_each(|line| {
                    writer.append(format!("{}\n", printable(line)).as_bytes())
                })?;
            }
            (Sink::File { writer, .. }, _) => writer.append(bytes)?,
        }
        self.done.games += 1;
        Ok(())
    }
}

fn encode(
    target: &GameTarget,
    games: &mut dyn Iterator<Item = (u64, Result<Game, &Error>)>,
) -> EncodedPart {
    let mut part = EncodedPart::default();
    let mut scratch = Vec::new();
    for (item, game) in games {
        let encoded = game.map_err(Error::clone).and_then(|read| {
            let Some(game) = target.fit(read, &mut part.losses)? else { return Ok(None) };
            let start = part.bytes.len();
            (target.encoder.encode)(game, &mut part.bytes)
                .inspect_err(|_| part.bytes.truncate(start))
                .map_err(Error::usage)?;
            Ok(Some(EncodedGame {
                length: part.bytes.len() - start,
                recorded: game.header.recorded,
                fingerprint: target
                    .unique
                    .then(|| fingerprint(game, game.header.size.into(), &mut scratch)),
            }))
        });
        part.games.push((item, encoded));
    }
    part
}
