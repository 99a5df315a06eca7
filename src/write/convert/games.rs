//! Games of any format to `.omk`, judge text, SGF, `.psq` or move strings.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use super::{Conversion, Converted};
use crate::batch::OmokOptions;
use crate::game::{Game, GameHeader, GameResult, Games, Rule, fingerprint};
use crate::read::bytes::{Input, extension};
use crate::read::games::{self, Encoder, GameFormat, Writer};
use crate::support::escape::path_label;
use crate::support::seen::Seen;
use crate::{Error, ErrorKind, Result};

/// Writes the games of any number of files to one output.
pub(super) struct GameConverter<'a> {
    target: Target,
    sink: Sink<'a>,
    keep_going: bool,
    seen: Seen<0>,
    /// What has been warned of.
    losses: Losses,
    done: Converted,
}

struct Target {
    encoder: &'static Encoder,
    options: OmokOptions,
}

enum Sink<'a> {
    /// With the result that a `.psq` of the output's name would be read with.
    File(Writer<&'a mut dyn Write>, Option<GameResult>),
    /// A `.psq` file for each game.
    Directory(&'a Path),
}

/// The kinds of fact that the output does not keep.
#[derive(Default)]
struct Losses {
    rule: bool,
    size: bool,
}

struct EncodedGame {
    length: usize,
    header: GameHeader,
    /// Only if repeats are dropped.
    fingerprint: Option<u128>,
}

impl<'a> GameConverter<'a> {
    /// Of `options`, the rule and size replace the records', and `unique` drops repeats.
    pub(super) fn new(
        conversion: &Conversion,
        format: &'static GameFormat,
        options: &OmokOptions,
        out: &'a mut dyn Write,
    ) -> Result<Self> {
        let sink =
            Sink::File(Writer::new(format, out)?, games::psq_result_in_name(conversion.output));
        Self::with_sink(conversion, format, options, sink)
    }

    fn with_sink(
        conversion: &Conversion,
        format: &'static GameFormat,
        options: &OmokOptions,
        sink: Sink<'a>,
    ) -> Result<Self> {
        let unwritable = || {
            Error::usage(format!("the {} format can be read but not written", format.about.name))
        };
        let target = Target {
            encoder: format.encoder.as_ref().ok_or_else(unwritable)?,
            options: options.validated()?,
        };
        let (losses, done) = Default::default();
        Ok(Self {
            target,
            sink,
            keep_going: conversion.keep_going,
            seen: Seen::new(),
            losses,
            done,
        })
    }

    /// Adds every game of a file. After an error the output holds the games before it.
    pub(super) fn add(&mut self, input: &Input, warn: &mut dyn FnMut(&str)) -> Result<()> {
        let mut items = 0;
        let added = games::open(input).and_then(|mut rounds| {
            rounds.try_for_each(|round| {
                let target = &self.target;
                let parts: Vec<_> =
                    round?.into_par_iter().map(|games| target.encode(&games)).collect();
                for (bytes, games) in parts {
                    let mut rest = &bytes[..];
                    for game in games {
                        match game.map_err(|error| error.at(format_args!("item {items}"))) {
                            Ok(game) => {
                                self.write(&rest[..game.length], &game, warn)?;
                                rest = &rest[game.length..];
                            }
                            Err(error) if self.keep_going => {
                                warn(&format!("left out {error}"));
                                self.done.failed += 1;
                            }
                            Err(error) => return Err(error),
                        }
                        items += 1;
                    }
                }
                input.check()
            })
        });
        // If the file changed, that is the cause to report.
        input.verify().and(added)?;
        if items == 0 {
            return Err(Error::malformed("the file holds no item"));
        }
        Ok(())
    }

    /// Ends the output. `failed_files` are those that the caller left out.
    pub(super) fn finish(self, failed_files: u64) -> Result<Converted> {
        if let Sink::File(writer, _) = self.sink {
            writer.finish()?;
        }
        Ok(Converted { failed: self.done.failed + failed_files, ..self.done })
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
            Sink::File(..) if self.target.encoder.one_game_a_file && self.done.items > 0 => {
                return Err(Error::usage(
                    "a .psq file holds one game; for more, give --to psq and a directory",
                ));
            }
            Sink::File(writer, _) => writer.append(bytes)?,
            Sink::Directory(path) => {
                std::fs::write(
                    path.join(games::psq_file_name(self.done.items, game.header.recorded)),
                    bytes,
                )?;
            }
        }
        self.done.items += 1;
        self.report_losses(game.header, warn);
        Ok(())
    }

    fn report_losses(
        &mut self,
        GameHeader { rule, size, recorded, .. }: GameHeader,
        warn: &mut dyn FnMut(&str),
    ) {
        if let Some(assumed) = self.target.encoder.assumed_size {
            if let Some(rule) = rule.filter(|&rule| rule != Rule::default() && !self.losses.rule) {
                warn(&format!("the output does not keep the rule; read it with --rule {rule}"));
                self.losses.rule = true;
            }
            if !self.losses.size && size != assumed {
                warn(&format!(
                    "the output does not keep the board size; read it with --size {size}"
                ));
                self.losses.size = true;
            }
        }
        if let Sink::File(_, named) = self.sink
            && self.target.encoder.one_game_a_file
            && named.or(recorded.filter(|&result| result == GameResult::Draw)) != recorded
        {
            warn("the result is lost: a .psq file gives it by a name such as 1_0_1_2.psq");
        }
    }
}

impl Target {
    /// The bytes of the games that are sound and fit the format, and what became of each.
    fn encode(&self, games: &Games) -> (Vec<u8>, Vec<Result<EncodedGame>>) {
        let (mut bytes, mut scratch) = (Vec::new(), Vec::new());
        let encode = |game: Result<Game, &Error>| {
            let game = game.map_err(Error::clone)?;
            let (rule, size) = (self.options.rule.or(game.header.rule), self.options.terms(game).1);
            let (header, start) =
                (GameHeader { rule, size: size as u8, ..game.header }, bytes.len());
            (self.encoder.encode)(Game { header, ..game }, &mut bytes)
                .inspect_err(|_| bytes.truncate(start))
                .map_err(Error::usage)?;
            let fingerprint =
                self.options.unique.then(|| fingerprint(game.moves, size, &mut scratch));
            Ok(EncodedGame { length: bytes.len() - start, header, fingerprint })
        };
        let encoded = games.iter().map(encode).collect();
        (bytes, encoded)
    }
}

impl Conversion<'_> {
    /// Writes a directory, if the format holds one game a file and the output is not named as one.
    /// The directory must be new or empty, and appears only when it is complete.
    pub(super) fn run_into_directory(&self, say: &dyn Fn(String)) -> Option<Result<Converted>> {
        let (format, options) = self.games.as_ref()?;
        let is_file = self.output == Path::new("-")
            || format.about.has_extension(&extension(self.output))
            || self.output.metadata().is_ok_and(|found| !found.is_dir());
        let unwritable = |error| Error::new(ErrorKind::Usage, error).at(path_label(self.output));
        let run = || {
            if self.output.read_dir().is_ok_and(|mut files| files.next().is_some()) {
                return Err(unwritable(std::io::ErrorKind::DirectoryNotEmpty.into()));
            }
            let entries = self.sources.list(self.takes(), None)?;
            let parent = self.output.parent().unwrap_or(self.output);
            let hidden = tempfile::tempdir_in(parent).map_err(unwritable)?;
            let converter =
                GameConverter::with_sink(self, format, options, Sink::Directory(hidden.path()))?;
            let converted = self.add_games(converter, self.open_each(&entries), say)?;
            std::fs::rename(hidden.path(), self.output).map_err(unwritable)?;
            Ok(converted)
        };
        (format.encoder.as_ref()?.one_game_a_file && !is_file).then(run)
    }
}
