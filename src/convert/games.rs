//! Games of any format to `.omk`, judge text, SGF, `.psq` or move strings.

use std::io::Write;
use std::path::Path;

use rayon::prelude::*;

use crate::batch::OmokOptions;
use crate::format::games::{self, Encoding, GameFormat, Writer};
use crate::game::{Game, Games, Outcome, Rule, Seen, Setting, fingerprint};
use crate::input::Input;
use crate::{Error, Result};

/// Writes the games of any number of files to one output.
pub(crate) struct GameConverter<'a> {
    target: Target,
    writer: Writer<&'a mut dyn Write>,
    seen: Seen<0>,
    /// What has been warned of.
    losses: Losses,
    written: u64,
    repeats: u64,
}

struct Target {
    name: &'static str,
    encoding: &'static Encoding,
    options: OmokOptions,
    /// The result that a `.psq` of the output's name would be read with.
    named_result: Option<Outcome>,
}

/// The first of each kind of fact that the output does not keep.
#[derive(Default)]
struct Losses {
    rule: Option<Rule>,
    size: Option<u8>,
    result: bool,
}

#[derive(Default)]
struct Encoded {
    bytes: Vec<u8>,
    /// Where each game ends, and its fingerprint if repeats are dropped.
    games: Vec<(usize, u128)>,
    losses: Losses,
}

impl<'a> GameConverter<'a> {
    /// Of `options`, the rule and size replace the records', and `unique` drops repeats. `path` is
    /// where `out` leads.
    pub(crate) fn new(
        format: &'static GameFormat,
        options: &OmokOptions,
        path: &Path,
        out: &'a mut dyn Write,
    ) -> Result<Self> {
        let unwritable =
            || Error::usage(format!("the {} format can be read but not written", format.name));
        let target = Target {
            name: format.name,
            encoding: format.encoding.as_ref().ok_or_else(unwritable)?,
            options: options.validated()?,
            named_result: games::psq_result_in_name(path),
        };
        let writer = Writer::new(format, out)?;
        Ok(Self {
            target,
            writer,
            seen: Seen::new(),
            losses: Losses::default(),
            written: 0,
            repeats: 0,
        })
    }

    /// Adds every game of a file. After an error the output is unfit to keep.
    pub(crate) fn add(&mut self, input: &Input, warn: &mut dyn FnMut(&str)) -> Result<()> {
        let mut items = 0;
        let added = games::open(input).and_then(|mut rounds| {
            rounds.try_for_each(|round| {
                let target = &self.target;
                let parts: Vec<_> =
                    round?.into_par_iter().map(|games| target.encode(&games)).collect();
                for part in parts {
                    let part = part.map_err(|(index, error)| {
                        error.at(format_args!("item {}", items + index))
                    })?;
                    items += part.games.len();
                    self.write(&part)?;
                    self.report(part.losses, warn);
                }
                if input.stopped() { input.verify() } else { Ok(()) }
            })
        });
        // If the file changed, that is the cause to report.
        input.verify().and(added)?;
        if items == 0 {
            return Err(Error::malformed("the file holds no item"));
        }
        Ok(())
    }

    /// Ends the output, and returns how many games it holds and how many repeats were dropped.
    pub(crate) fn finish(self) -> Result<(u64, u64)> {
        self.writer.finish()?;
        Ok((self.written, self.repeats))
    }

    fn write(&mut self, part: &Encoded) -> Result<()> {
        let (mut unwritten, mut start) = (0, 0);
        for &(end, fingerprint) in &part.games {
            if self.target.options.unique && self.seen.earlier(fingerprint, []).is_some() {
                self.writer.append(&part.bytes[unwritten..start])?;
                (unwritten, self.repeats) = (end, self.repeats + 1);
            } else {
                self.written += 1;
            }
            start = end;
        }
        if self.target.encoding.one_game_a_file && self.written > 1 {
            return Err(Error::unsupported(format!(
                "a .{} file cannot hold more than one game",
                self.target.name
            )));
        }
        self.writer.append(&part.bytes[unwritten..])
    }

    fn report(&mut self, losses: Losses, warn: &mut dyn FnMut(&str)) {
        if let (None, Some(rule)) = (self.losses.rule, losses.rule) {
            warn(&format!("the output does not keep the rule; read it with --rule {rule}"));
            self.losses.rule = Some(rule);
        }
        if let (None, Some(size)) = (self.losses.size, losses.size) {
            warn(&format!("the output does not keep the board size; read it with --size {size}"));
            self.losses.size = Some(size);
        }
        if losses.result && !std::mem::replace(&mut self.losses.result, true) {
            warn(
                "a .psq file's winner is the last digit of a name such as 1_0_1_2.psq, and this name does not give the recorded result",
            );
        }
    }
}

impl Target {
    /// Fails with the index of the first game that is damaged or does not fit the format.
    fn encode(&self, games: &Games) -> Result<Encoded, (usize, Error)> {
        let (mut encoded, mut scratch) = (Encoded::default(), Vec::new());
        for (index, game) in games.iter().enumerate() {
            let game = game.map_err(|error| (index, error.clone()))?;
            let (rule, size) =
                (self.options.rule.or(game.setting.rule), self.options.terms(game).1);
            let setting = Setting { rule, size: size as u8, ..game.setting };
            (self.encoding.encode)(Game { setting, ..game }, &mut encoded.bytes)
                .map_err(|error| (index, error))?;
            let fingerprint =
                if self.options.unique { fingerprint(game.moves, size, &mut scratch) } else { 0 };
            encoded.games.push((encoded.bytes.len(), fingerprint));
            self.note_losses(setting, &mut encoded.losses);
        }
        Ok(encoded)
    }

    fn note_losses(&self, setting: Setting, losses: &mut Losses) {
        if let Some(assumed) = self.encoding.assumed_size {
            losses.rule = losses.rule.or(setting.rule.filter(|&rule| rule != Rule::default()));
            losses.size = losses.size.or((setting.size != assumed).then_some(setting.size));
        }
        let read_back =
            self.named_result.or(setting.recorded.filter(|&result| result == Outcome::Draw));
        losses.result |= self.encoding.one_game_a_file && read_back != setting.recorded;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The output, and the warnings.
    fn convert(text: &str, name: &str, unique: bool) -> Result<(String, Vec<String>)> {
        let format = games::by_extension(name.rsplit('.').next().unwrap()).unwrap();
        let (mut out, mut warnings) = (Vec::new(), Vec::new());
        let options = OmokOptions { unique, ..OmokOptions::default() };
        let mut converter = GameConverter::new(format, &options, Path::new(name), &mut out)?;
        converter.add(&Input::from_bytes("-", text.into()), &mut |warning| {
            warnings.push(warning.to_owned())
        })?;
        converter.finish()?;
        Ok((String::from_utf8(out).unwrap(), warnings))
    }

    #[test]
    fn repeats_are_dropped_on_request() {
        let games = "h8 i9\nh8 g7\nh8 h9\nh8 g8\ndraw a1\n";
        assert_eq!(convert(games, "a.moves", false), Ok((games.to_owned(), vec![])));
        assert_eq!(convert(games, "a.moves", true).unwrap().0, "h8 i9\nh8 h9\ndraw a1\n");
    }

    #[test]
    fn a_dropped_rule_size_or_result_is_warned_of_once() {
        let (text, warnings) = convert("(;RU[4];B[ab])(;RU[4];B[cd])", "a.txt", false).unwrap();
        assert_eq!(text, "1\n2 1\n1\n4 3\n");
        assert!(
            matches!(&warnings[..], [rule, size] if rule.ends_with("--rule renju") && size.ends_with("--size 15"))
        );
        assert_eq!(convert("white h8 i9", "a.psq", false).unwrap().1.len(), 1);
        assert_eq!(convert("white h8 i9", "1_0_1_2.psq", false).unwrap().1.len(), 0);
    }

    #[test]
    fn what_the_target_cannot_hold_is_refused() {
        let message = |text, name| convert(text, name, false).unwrap_err().to_string();
        assert_eq!(message("h8\nh8 --", "a.txt"), "item 1: judge text cannot hold a pass");
        assert_eq!(message("h8\nh9", "a.psq"), "a .psq file cannot hold more than one game");
        assert_eq!(message("h8", "a.rec"), "the rec format can be read but not written");
    }
}
