//! Files of one format to a file of another.

mod games;
mod grids;

use std::path::Path;

use crate::batch::{GridOptions, OmokOptions};
use crate::read::bytes::Input;
use crate::read::find::Takes;
use crate::read::find::entry::Entry;
use crate::read::find::guard::origin_mark;
pub(crate) use crate::read::find::sources::Sources;
use crate::read::games::GameFormat;
use crate::write::grids::GridEncoding;
use crate::write::output::Output;
use crate::{Error, ErrorKind, Result};
use games::GameConverter;
use grids::GridConverter;

/// One output made of all the items of some files. The output's format holds grids, games, or
/// (as text does) whichever the first file has.
pub(crate) struct Conversion<'a> {
    pub(crate) sources: Sources<'a>,
    pub(crate) output: &'a Path,
    pub(crate) is_binary: bool,
    pub(crate) grids: Option<(GridEncoding, GridOptions)>,
    pub(crate) games: Option<(&'static GameFormat, OmokOptions)>,
    /// Whether a bad game or game file is left out, rather than the end of the conversion.
    pub(crate) keep_going: bool,
}

type Opened<'e> = (&'e Entry, Result<Input>);

#[derive(Default)]
pub(crate) struct Converted {
    pub(crate) items: u64,
    pub(crate) repeats: u64,
    pub(crate) failed: u64,
}

impl Conversion<'_> {
    fn takes(&self) -> Takes<'_> {
        match (&self.grids, &self.games) {
            (Some((_, options)), Some(_)) => Takes::Both(options),
            (Some((_, options)), None) => Takes::Grids(options),
            (None, _) => Takes::Games,
        }
    }

    /// `say` hears warnings, and the errors that `keep_going` passes over.
    pub(crate) fn run(&self, say: &dyn Fn(String)) -> Result<Converted> {
        if let Some(converted) = self.run_into_directory(say) {
            return converted;
        }
        let mut output = Output::create(self.output)?;
        let entries = self.sources.list(self.takes(), Some(&output))?;
        let mut inputs = self.open_each(&entries).peekable();
        let as_games =
            match inputs.peek().ok_or_else(|| Error::usage("there is nothing to convert"))? {
                (_, Ok(first)) => self.takes().holds_games(first),
                (_, Err(_)) => self.games.is_some(),
            };
        output.refuse_terminal(self.is_binary)?;
        let converted = match (&self.games, &self.grids) {
            (Some((format, options)), _) if as_games => self.add_games(
                GameConverter::new(self, format, options, &mut output)?,
                inputs,
                say,
            )?,
            (_, Some((encoding, options))) => {
                let mut converter = GridConverter::new(*encoding, &mut output);
                self.add_each(inputs, false, say, |input, warn| {
                    converter.add(input, options, warn)
                })?;
                Converted { items: converter.finish()? as u64, ..Converted::default() }
            }
            _ => unreachable!("every format holds grids or games"),
        };
        output.mark(&origin_mark(self.sources.paths))?;
        output.commit()?;
        Ok(converted)
    }

    fn open_each<'e>(&self, entries: &'e [Entry]) -> impl Iterator<Item = Opened<'e>> {
        entries
            .iter()
            .filter_map(|entry| Some((entry, self.sources.open(entry, self.takes()).transpose()?)))
    }

    fn add_games<'e>(
        &self,
        mut converter: GameConverter<'_>,
        inputs: impl Iterator<Item = Opened<'e>>,
        say: &dyn Fn(String),
    ) -> Result<Converted> {
        let failed = self.add_each(inputs, true, say, |input, warn| converter.add(input, warn))?;
        let converted = converter.finish(failed)?;
        if converted.items == 0 {
            return Err(Error::malformed("nothing could be converted"));
        }
        Ok(converted)
    }

    /// Returns the number of files that were left out.
    fn add_each<'e>(
        &self,
        inputs: impl Iterator<Item = Opened<'e>>,
        as_games: bool,
        say: &dyn Fn(String),
        mut add: impl FnMut(&Input, &mut dyn FnMut(&str)) -> Result<()>,
    ) -> Result<u64> {
        let mut failed = 0;
        for (entry, input) in inputs {
            let added = input.and_then(|input| {
                if !self.takes().is_raw() && holds_other_kind(&input, as_games) {
                    let (has, wanted) =
                        if as_games { ("grids", "games") } else { ("games", "grids") };
                    return Err(Error::usage(format!(
                        "it holds {has}, and the output holds {wanted}"
                    )));
                }
                add(&input, &mut |warning| say(format!("{}: warning: {warning}", entry.label())))
            });
            match added.map_err(|error| error.at(entry.label())) {
                Err(error)
                    if self.keep_going
                        && as_games
                        && matches!(
                            error.kind(),
                            ErrorKind::Malformed | ErrorKind::Unsupported | ErrorKind::Limit
                        ) =>
                {
                    say(error.to_string());
                    failed += 1;
                }
                other => other?,
            }
        }
        Ok(failed)
    }
}

/// Whether the file plainly holds the kind of item that the output does not.
fn holds_other_kind(input: &Input, as_games: bool) -> bool {
    let is_games = crate::read::games::detect(input).is_some();
    if as_games { !is_games && crate::read::grids::detect(input).is_some() } else { is_games }
}
