//! Games of any format to `.omk`, judge text, SGF, `.psq` or move strings.

use std::path::Path;

use gridmill_core::game::{Game, GameHeader, GameResult, Games, Rule, fingerprint};
use gridmill_io::games::{self, Encoder, GameFormat, Writer};
use gridmill_io::output::{Output, OutputFolder};
use gridmill_io::select::{FileFilter, numbered};
use gridmill_io::support::escape::printable;
use gridmill_io::support::seen::Seen;
use gridmill_io::{GameFile, no_item};
use rayon::prelude::*;

use super::losses::Loss;
use super::{Conversion, Converted};
use crate::{Error, Result};

/// Writes the games of any number of files to one output.
pub(super) struct GameConverter<'a> {
    conversion: &'a Conversion<'a>,
    encoder: &'static Encoder,
    sink: GameSink<'a>,
    seen: Seen<0>,
    warned_of: Vec<Loss>,
    done: Converted,
}

pub(super) enum GameSink<'a> {
    File {
        writer: Writer<&'a mut Output>,
        is_terminal: bool,
    },
    /// A `.psq` file for each game.
    Folder(&'a OutputFolder),
}

impl<'a> GameSink<'a> {
    pub(super) fn file(format: &GameFormat, output: &'a mut Output) -> Result<Self> {
        Ok(Self::File { is_terminal: output.is_terminal(), writer: Writer::new(format, output)? })
    }
}

/// The games of one part, encoded.
#[derive(Default)]
struct EncodedPart {
    /// Those of the games that are sound and fit the format.
    bytes: Vec<u8>,
    /// Each with its item.
    games: Vec<(u64, Result<EncodedGame>)>,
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
    pub(super) fn new(
        conversion: &'a Conversion<'a>,
        format: &'static GameFormat,
        sink: GameSink<'a>,
    ) -> Result<Self> {
        let encoder = format.encoder.as_ref().ok_or_else(|| {
            Error::usage(format!("the {} format can be read but not written", format.about.name))
        })?;
        let (warned_of, done) = Default::default();
        Ok(Self { conversion, encoder, sink, seen: Seen::new(), warned_of, done })
    }

    /// Adds the chosen games of a file. After an error the output holds the games before it.
    pub(super) fn add(
        &mut self,
        file: &GameFile,
        filter: &FileFilter,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        let (conversion, encoder) = (self.conversion, self.encoder);
        let mut rounds = file.rounds(&conversion.games)?;
        let mut items = 0;
        while filter.wants_from(items)
            && let Some(round) = rounds.next()
        {
            let round = round.map_err(|error| file.input.explain(error))?;
            let parts: Vec<_> = numbered(round, &mut items)
                .into_par_iter()
                .map(|(first_item, games)| encode(&games, first_item, filter, conversion, encoder))
                .collect();
            file.input.verify()?;
            parts.into_iter().try_for_each(|part| self.write_part(part, warn))?;
        }
        if items == 0 {
            return Err(no_item());
        }
        filter.past_the_end(items).iter().for_each(|warning| warn(warning));
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Converted> {
        if let GameSink::File { writer, .. } = self.sink {
            writer.finish()?;
        }
        Ok(self.done)
    }

    fn write_part(&mut self, part: EncodedPart, warn: &mut dyn FnMut(&str)) -> Result<()> {
        part.warnings.iter().for_each(|warning| warn(warning));
        for loss in part.losses {
            if note_once(&mut self.warned_of, loss) {
                warn(&loss.warning());
            }
        }
        let mut rest = &part.bytes[..];
        for (item, game) in part.games {
            match game.map_err(|error| error.at(format_args!("item {item}"))) {
                Ok(game) => {
                    let (bytes, after) = rest.split_at(game.length);
                    self.write(bytes, &game, warn)?;
                    rest = after;
                }
                Err(error) if self.conversion.keep_going => {
                    warn(&format!("left out {error}"));
                    self.done.failed += 1;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        bytes: &[u8],
        game: &EncodedGame,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        if game.fingerprint.is_some_and(|fingerprint| self.seen.earlier(fingerprint, []).is_some())
        {
            self.done.repeats += 1;
            return Ok(());
        }
        match &mut self.sink {
            GameSink::Folder(folder) => {
                let name = games::psq_file_name(self.done.items, game.recorded);
                folder.write(&name, bytes)?;
            }
            GameSink::File { writer, is_terminal } => {
                if self.encoder.one_game_a_file {
                    check_lone_game(self.done.items, self.conversion.output, game.recorded, warn)?;
                }
                if *is_terminal {
                    let text = String::from_utf8_lossy(bytes);
                    text.lines().try_for_each(|line| {
                        writer.append(format!("{}\n", printable(line)).as_bytes())
                    })?;
                } else {
                    writer.append(bytes)?;
                }
            }
        }
        self.done.items += 1;
        Ok(())
    }
}

/// A `.psq` file holds one game, and has its result in its name.
fn check_lone_game(
    written: u64,
    output: &Path,
    recorded: Option<GameResult>,
    warn: &mut dyn FnMut(&str),
) -> Result<()> {
    if written > 0 {
        return Err(Error::usage(
            "a .psq file holds one game; for more, give --to psq and a directory",
        ));
    }
    let read_back =
        games::psq_result_in_name(output).or(recorded.filter(|&result| result == GameResult::Draw));
    if read_back != recorded {
        warn("the result is lost: a .psq file gives it by a name such as 1_0_1_2.psq");
    }
    Ok(())
}

/// Adds a loss unless one of its kind is there, and tells whether it did.
fn note_once(losses: &mut Vec<Loss>, loss: Loss) -> bool {
    let is_new = !losses.iter().any(|known| known.is_like(loss));
    if is_new {
        losses.push(loss);
    }
    is_new
}

fn encode(
    games: &Games,
    first_item: u64,
    filter: &FileFilter,
    conversion: &Conversion<'_>,
    encoder: &Encoder,
) -> EncodedPart {
    let mut part = EncodedPart { warnings: games.warnings.clone(), ..Default::default() };
    let mut scratch = Vec::new();
    let options = &conversion.games;
    for (item, game) in filter.chosen(games, first_item) {
        let encoded = game.map_err(Error::clone).and_then(|read| {
            let (_, size) = options.terms(read);
            let mut header = GameHeader {
                rule: options.rule.or(read.header.rule),
                rule_is_assumed: options.rule.is_none() && read.header.rule_is_assumed,
                size: size as u8,
                ..read.header
            };
            if header.rule.is_none() && (encoder.stored_rule)(header).is_some() {
                // The format would read its silence as a rule, so it must state the one assumed.
                header.rule = Some(Rule::default());
            }
            let game = Game { header, ..read };
            let start = part.bytes.len();
            (encoder.encode)(game, &mut part.bytes)
                .inspect_err(|_| part.bytes.truncate(start))
                .map_err(Error::usage)?;
            for loss in Loss::all_of(read.header, game, encoder) {
                note_once(&mut part.losses, loss);
            }
            Ok(EncodedGame {
                length: part.bytes.len() - start,
                recorded: header.recorded,
                fingerprint: conversion.unique.then(|| fingerprint(game, size, &mut scratch)),
            })
        });
        part.games.push((item, encoded));
    }
    part
}
