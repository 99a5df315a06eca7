//! Files of one format to a file of another.

mod grids;

use std::path::Path;

use gridmill_io::bytes::{extension, uncompressed_name};
use gridmill_io::find::{Accepted, Entry};
use gridmill_io::games::{Encoder, Layout};
use gridmill_io::grids::write::{GridEncoding, GridWriter};
use gridmill_io::guard::paths_digest;
use gridmill_io::options::{Setting, changed, input_files};
use gridmill_io::output::{Output, OutputFolder};
use gridmill_io::save;
use gridmill_io::save_games::{GameConverter, GameTarget};
use gridmill_io::select::GameFilter;
use gridmill_io::table::Notice;
use gridmill_io::{GameOptions, GridOptions, Inputs, OpenFile};

use crate::{Error, ErrorKind, Result};
use grids::GridConverter;

/// One output made of all the items of some files. The output's format holds grids, games, or
/// (as text does) whichever the first file has.
pub(crate) struct Conversion<'a> {
    pub(crate) inputs: Inputs,
    pub(crate) output: &'a Path,
    pub(crate) is_binary: bool,
    pub(crate) grid_encoding: Option<GridEncoding>,
    pub(crate) game_format: Option<&'static Encoder>,
    pub(crate) grids: GridOptions,
    pub(crate) games: GameOptions,
    /// Whether games that repeat an earlier one are dropped.
    pub(crate) unique: bool,
    /// Whether a bad game or game file is left out, rather than the end of the conversion.
    pub(crate) keep_going: bool,
    /// Whether a file of the user's is replaced.
    pub(crate) force: bool,
}

#[derive(Default)]
pub(crate) struct Converted {
    pub(crate) items: u64,
    pub(crate) repeats: u64,
    pub(crate) failed: u64,
}

enum Converter<'a> {
    Grids(GridConverter<'a>),
    Games(GameConverter<'a>),
}

impl Conversion<'_> {
    /// `say` hears warnings, and the errors that `keep_going` passes over.
    pub(crate) fn run(&self, say: &dyn Fn(Notice)) -> Result<Converted> {
        let filter = &GameFilter::new(&self.games)?;
        if self.game_format.is_none() || self.grid_encoding.is_none() {
            self.refuse_flags_of_other_kind(self.game_format.is_some())?;
        }
        let mut folder =
            self.is_folder().then(|| OutputFolder::create(self.output, self.force)).transpose()?;
        let mut output =
            folder.is_none().then(|| Output::create(self.output, self.force)).transpose()?;
        let also_read = [input_files(&self.grids), input_files(&self.games)].concat();
        output.iter().try_for_each(|output| output.spare(&also_read))?;
        let grids = self.grid_encoding.filter(|_| !filter.is_active()).map(|_| &self.grids);
        let accepted = Accepted::new(grids, self.game_format.is_some(), self.inputs.from)?;
        let mut listing = self.inputs.list_apart_from(accepted, &output)?;
        folder.iter_mut().try_for_each(|it| it.keep_out_of(&mut listing, &self.inputs))?;
        let had_files = !listing.entries.is_empty();
        filter.drop_unnamed(&mut listing.entries)?;
        if had_files && listing.entries.is_empty() {
            return Err(Error::malformed("no game matches"));
        }
        let skipped = listing.skipped.clone();
        // A named file of the other kind is then refused as such, and not as a damaged one.
        let mut files = self.inputs.open_each(listing, accepted.naming_any_kind()).peekable();
        let as_games = match files.peek() {
            None => return Err(self.nothing_to_convert(skipped.iter().map(|(ending, _)| ending))),
            Some((_, Ok(OpenFile::Grids(_)))) => grids.is_none(),
            Some(_) => self.game_format.is_some(),
        };
        self.refuse_flags_of_other_kind(as_games)?;
        if let Some(output) = &output {
            output.refuse_terminal(self.is_binary)?;
        }
        let name = uncompressed_name(self.output);
        let Self { force, unique, keep_going, .. } = *self;
        let target = |encoder| GameTarget {
            encoder,
            name: Some(&name),
            options: &self.games,
            force,
            unique,
            keep_going,
        };
        let mut converter = match (self.game_format.filter(|_| as_games), &folder, &mut output) {
            (Some(encoder), Some(folder), _) => {
                Converter::Games(GameConverter::to_folder(target(encoder), folder))
            }
            (Some(encoder), _, Some(output)) => {
                Converter::Games(GameConverter::to_file(target(encoder), output)?)
            }
            (None, _, Some(output)) => {
                let encoding = self.grid_encoding.expect("every format holds grids or games");
                let writer = GridWriter::new(encoding, None, output, &|_| Ok(()));
                Converter::Grids(GridConverter { writer, encoding, options: &self.grids, force })
            }
            _ => unreachable!("only games go to a folder"),
        };
        let mut failed_files = 0;
        for (entry, file) in files {
            match self.add(&mut converter, &entry, file, filter, say) {
                Err(error) if self.keep_going && as_games && is_fault_of_file(&error) => {
                    say(Notice::error(&error));
                    failed_files += 1;
                }
                added => added?,
            }
        }
        let (converted, leftovers) = match converter {
            Converter::Grids(GridConverter { writer, .. }) => (
                Converted { items: writer.count(), ..Converted::default() },
                Some(writer.finish()?),
            ),
            Converter::Games(converter) => {
                let done = converter.finish()?;
                done.warnings.iter().for_each(|warning| say(Notice::warning(None, warning)));
                (Converted { items: done.games, repeats: done.repeats, failed: done.failed }, None)
            }
        };
        if converted.items == 0 {
            let is_unmatched = filter.is_active() && converted.failed + failed_files == 0;
            let why = if is_unmatched { "no game matches" } else { "nothing could be converted" };
            return Err(Error::malformed(why));
        }
        if let Some(mut output) = output {
            output.set_provenance(paths_digest(&self.inputs.paths));
            match leftovers {
                Some(leftovers) => {
                    let warnings = save::commit(output, leftovers, &self.inputs.paths, self.force)?;
                    warnings.into_iter().for_each(|warning| say(Notice::warning(None, warning)));
                }
                None => output.commit()?,
            }
        }
        folder.map(OutputFolder::commit).transpose()?;
        Ok(Converted { failed: converted.failed + failed_files, ..converted })
    }

    fn refuse_flags_of_other_kind(&self, as_games: bool) -> Result<()> {
        let first = |given: Vec<Setting>| given.first().map(|setting| setting.flag.long());
        let (flag, its_kind, kind) = if as_games {
            (first(changed(&self.grids, &GridOptions::default())), "grids", "games")
        } else {
            let flag = first(changed(&self.games, &GameOptions::default()))
                .or(self.unique.then(|| "unique".into()))
                .or(self.keep_going.then(|| "keep-going".into()));
            (flag, "games", "grids")
        };
        flag.map_or(Ok(()), |flag| {
            Err(Error::usage(format!("--{flag} is for {its_kind}, and the output holds {kind}")))
        })
    }

    /// Whether the format holds one game a file, and the output is not named as one such.
    fn is_folder(&self) -> bool {
        self.game_format.is_some_and(|encoder| {
            let is_file = self.output == Path::new("-")
                || extension(&uncompressed_name(self.output)) == "psq"
                || self.output.metadata().is_ok_and(|found| !found.is_dir());
            !is_file && matches!(encoder.layout, Layout::OneGameAFile(_))
        })
    }

    fn nothing_to_convert<'s>(&self, skipped: impl Iterator<Item = &'s str>) -> Error {
        let kind = match (self.grid_encoding, self.game_format) {
            (Some(_), Some(_)) => "grids or games",
            (Some(_), None) => "grids, and the paths lead to none",
            (None, _) => "games, and the paths lead to none",
        };
        let endings: Vec<_> = skipped.map(|ending| format!(".{ending}")).collect();
        let skipped = if endings.is_empty() {
            "".into()
        } else {
            format!("; skipped {}", endings.join(", "))
        };
        Error::usage(format!("there is nothing to convert: the output holds {kind}{skipped}"))
    }

    fn add(
        &self,
        converter: &mut Converter<'_>,
        entry: &Entry,
        file: Result<OpenFile>,
        filter: &GameFilter,
        say: &dyn Fn(Notice),
    ) -> Result<()> {
        let filter = &filter.for_file(entry.label());
        let warn = &mut |warning: &str| say(Notice::warning(Some(entry.label()), warning));
        let mismatch = |has: &str, holds: &str| {
            Err(Error::usage(format!("it holds {has}, and the output holds {holds}")))
        };
        let added = file.and_then(|file| match (converter, file) {
            (Converter::Grids(converter), OpenFile::Grids(file)) => {
                converter.add(file, &entry.path, warn)
            }
            (Converter::Games(converter), OpenFile::Games(file)) => {
                converter.add_file(&file, filter, warn)
            }
            (_, OpenFile::Outlines(_)) => mismatch("polygons", "grids or games"),
            (Converter::Grids(_), OpenFile::Games(_)) => mismatch("games", "grids"),
            (Converter::Games(converter), OpenFile::Grids(file)) => match file.unless_plain_grids()
            {
                Some(file) => converter.add_file(&file, filter, warn),
                None => mismatch("grids", "games"),
            },
        });
        added.map_err(
            |error| if error.path().is_some() { error } else { error.in_file(&entry.path) },
        )
    }
}

fn is_fault_of_file(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported | ErrorKind::Limit)
}
