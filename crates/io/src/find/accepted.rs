//! Which files a command reads, and as what.

use std::path::Path;

use super::{is_own_table, unreadable};
use crate::bytes::{Input, extension, file_name_bytes, uncompressed_name};
use crate::kind::{FormatOf, ItemKind};
use crate::{Error, FileFormat, GridOptions, OpenFile, Result, grids};

/// The kinds of item that a command takes, and the format that the user says the files have.
#[derive(Clone, Copy)]
pub struct Accepted {
    /// A bit for each `ItemKind`.
    kinds: u8,
    stated: Option<FileFormat>,
    detects_any_kind: bool,
    /// Whether all the inputs are read as one.
    pub(super) joins_files: bool,
}

const RAW: FileFormat = FileFormat(FormatOf::Grids(&grids::RAW));

impl Accepted {
    pub const ANYTHING: Self =
        Self { kinds: u8::MAX, stated: None, detects_any_kind: false, joins_files: false };

    /// Grids if there are options for them, and games if `games`. Every run starts here, so this
    /// is where options that contradict each other are refused.
    pub fn new(
        grid_options: Option<&GridOptions>,
        games: bool,
        stated: Option<FileFormat>,
    ) -> Result<Self> {
        grid_options.map(GridOptions::begin_run).transpose()?;
        let kinds = grid_options.map(|_| ItemKind::Grids).into_iter();
        let kinds: Vec<_> = kinds.chain(games.then_some(ItemKind::Games)).collect();
        let is_raw = grid_options.is_some_and(|options| options.raw.is_some());
        let joins_files = grid_options.is_some_and(GridOptions::joins_files);
        Ok(Self { joins_files, ..Self::of_kinds(&kinds, is_raw, stated)? })
    }

    /// The same with polygons too, unless a format is stated.
    pub fn with_polygons(self) -> Self {
        let more = u8::from(self.stated.is_none()) << ItemKind::Outlines as u8;
        Self { kinds: self.kinds | more, ..self }
    }

    /// `is_raw` and `stated` are `--raw` and `--from`. Fails if they give a format of another kind.
    pub fn of_kinds(kinds: &[ItemKind], is_raw: bool, stated: Option<FileFormat>) -> Result<Self> {
        if is_raw && stated.is_some() {
            return Err(Error::usage("--raw cannot go with --from"));
        }
        let stated = stated.or(is_raw.then_some(RAW));
        let kinds = match stated {
            Some(format) if !kinds.contains(&format.kind()) => {
                let (held, needed) = (format.kind().noun(), kinds[0].noun());
                return Err(Error::usage(format!(
                    "--from {format} is a format of {held}s, and {needed}s are needed"
                )));
            }
            Some(format) => 1 << format.kind() as u8,
            None => kinds.iter().fold(0, |bits, &kind| bits | 1 << kind as u8),
        };
        Ok(Self { kinds, stated, detects_any_kind: false, joins_files: false })
    }

    /// Detects every kind in files that the user named, so that a file of the wrong kind gets a
    /// clear error.
    pub fn naming_any_kind(self) -> Self {
        Self { detects_any_kind: true, ..self }
    }

    pub fn takes_all(self) -> bool {
        self.kinds == u8::MAX
    }

    pub fn takes(self, kind: ItemKind) -> bool {
        self.kinds >> kind as u8 & 1 != 0
    }

    fn kinds(self) -> impl DoubleEndedIterator<Item = ItemKind> {
        ItemKind::ALL.into_iter().filter(move |&kind| self.takes(kind))
    }

    /// The kind that a file is read as when nothing speaks for another.
    fn last_kind(self) -> ItemKind {
        self.kinds().next_back().expect("a command takes some kind")
    }

    /// Whether it takes grids, and the user has not said in what format.
    pub(super) fn guesses_grids(self) -> bool {
        self.takes(ItemKind::Grids) && self.stated.is_none()
    }

    /// Headerless cells may open with any bytes, so nothing may be read into how they open.
    pub(super) fn is_raw(self) -> bool {
        self.stated == Some(RAW)
    }

    /// Every format that the command can read.
    pub(super) fn formats(self) -> impl Iterator<Item = FileFormat> {
        let fits = move |format| self.stated.is_none_or(|stated| stated == format);
        FileFormat::all().filter(move |&format| self.takes(format.kind()) && fits(format))
    }

    /// The formats that a file of this name may turn out to have.
    pub(super) fn formats_for(self, path: &Path) -> impl Iterator<Item = FileFormat> + use<> {
        let by_name = if self.stated.is_some() { &[] } else { FileFormat::for_name(path) };
        by_name.iter().copied().filter(move |format| self.takes(format.kind())).chain(self.stated)
    }

    /// Whether a walk opens a file of this name.
    pub(super) fn walks(self, path: &Path) -> bool {
        let name = file_name_bytes(path);
        match self.stated {
            // macOS keeps a file's metadata in `._NAME`, in archives and on foreign disks.
            _ if name.starts_with(b"._") => false,
            Some(raw) if self.is_raw() => {
                raw.about().has_extension(&extension(&uncompressed_name(path)))
            }
            Some(_) => !name.starts_with(b"."),
            None => {
                self.formats_for(path).next().is_some()
                    || unreadable::kind_by_name(path).is_some_and(|kind| self.takes(kind))
            }
        }
    }

    /// Whether a walk has to look inside a file of this name before it takes it.
    pub(super) fn doubts(self, path: &Path) -> bool {
        if self.stated.is_some() {
            return !self.is_raw();
        }
        FileFormat::is_shared_name(path)
    }

    /// Tells a file's format. `None` if a walk found the file and skips it after all.
    pub fn sniff(self, input: Input, named: bool) -> Option<OpenFile> {
        let is_doubted = !named && self.doubts(input.name());
        if is_doubted && (input.len() == 0 || is_own_table(&input)) {
            return None;
        }
        match self.stated {
            Some(format) => Some(OpenFile::of_format(format, input)),
            None if is_doubted => Some(OpenFile::of_format(self.detect(&input)?, input)),
            None if named && self.detects_any_kind => Some(Self::ANYTHING.best_guess(input, true)),
            None if named || self.formats_for(input.name()).next().is_some() => {
                Some(self.best_guess(input, named))
            }
            None => unreadable::open(input).filter(|file| self.takes(file.kind())),
        }
    }

    /// The format that a file's contents show, unless that is of a kind that is not taken.
    pub(super) fn detect(self, input: &Input) -> Option<FileFormat> {
        let mut kinds = ItemKind::ALL.into_iter().filter(|&kind| kind <= self.last_kind());
        kinds.find_map(|kind| kind.detect(input)).filter(|format| self.takes(format.kind()))
    }

    /// Detects only the kinds before the last, which a file has to earn by its contents.
    fn detect_early(self, input: &Input) -> Option<FileFormat> {
        self.kinds().filter(|&kind| kind < self.last_kind()).find_map(|kind| kind.detect(input))
    }

    fn best_guess(self, input: Input, named: bool) -> OpenFile {
        let last = self.last_kind();
        if self.kinds.is_power_of_two() {
            // A reader of text grids would only say that GeoJSON is not a number.
            let may_be_json = named && last == ItemKind::Grids && *input.bytes(0..1) == *b"{";
            if may_be_json && ItemKind::Outlines.detect(&input).is_some() {
                let why = "it holds polygons, which square, rect, circle and fit take; \
                           from a pipe, only with --angle";
                return OpenFile::of_kind(last, input).failing(Error::usage(why));
            }
            return OpenFile::of_kind(last, input);
        }
        if named && let Some(format) = self.detect_early(&input) {
            return OpenFile::of_format(format, input);
        }
        let by_name = self.formats_for(input.name()).map(FileFormat::kind).min();
        let is_of_polygons = |format: FileFormat| format.kind() == ItemKind::Outlines;
        let is_sure =
            !self.doubts(input.name()) || self.formats_for(input.name()).all(is_of_polygons);
        OpenFile::of_kind(by_name.filter(|_| is_sure).unwrap_or(last), input)
    }

    /// Refuses a long stream by its start, before the rest is spooled.
    pub fn vet(self, start: &Input) -> Result<()> {
        match self.stated.or_else(|| self.detect_early(start)) {
            Some(format) => format.vet(start),
            None => self.last_kind().vet(start),
        }
    }
}
