//! The one error type: a kind and a place for programs, and a message for people.

pub mod label;

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// A result whose failure is a gridmill [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks the rules of its format.
    Malformed,
    /// The input uses a feature that gridmill does not read.
    Unsupported,
    /// The input is past one of the limits in the manual.
    Limit,
    /// The system failed to read an input, or it changed while it was read.
    Io,
    /// The output could not be written.
    Output,
    /// The options or arguments make no sense.
    Usage,
    /// The reader of the output went away.
    BrokenPipe,
    /// The caller asked for the work to stop.
    Interrupted,
    /// A fault in gridmill itself. The input may be sound.
    Internal,
}

/// Where in a file an error lies, once any compression is undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of text, counted from 1.
    Line(u64),
    /// An offset, counted from 0.
    Byte(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
        }
    }
}

/// A failure, with a message that names its cause and place.
///
/// Errors are equal when their kinds and messages are.
#[derive(Clone, Debug)]
pub struct Error(Box<ErrorParts>);

#[derive(Clone, Debug)]
struct ErrorParts {
    kind: ErrorKind,
    /// All that is shown, with the path and place in it.
    message: String,
    path: Option<PathBuf>,
    item: Option<u64>,
    place: Option<Place>,
    /// Never changed once made, so a panic cannot leave it broken.
    source: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self(Box::new(ErrorParts {
            kind,
            message,
            path: None,
            item: None,
            place: None,
            source: None,
        }))
    }

    /// An error of the system, of a kind that the caller knows better than [`From`] would.
    #[doc(hidden)]
    pub fn caused_by(kind: ErrorKind, source: io::Error) -> Self {
        let mut error = Self::new(kind, &source);
        error.0.source = Some(Arc::new(AssertUnwindSafe(source)));
        error
    }

    #[doc(hidden)]
    pub fn malformed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    #[doc(hidden)]
    pub fn unsupported(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    #[doc(hidden)]
    pub fn limit(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    #[doc(hidden)]
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    #[doc(hidden)]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Puts what was being read or done, such as `gzip` or `tile 3`, before the message.
    #[doc(hidden)]
    pub fn at(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Puts `line N` before the message.
    #[doc(hidden)]
    pub fn at_line(self, line: usize) -> Self {
        self.at_place(Place::Line(line as u64))
    }

    /// Puts `byte N` before the message.
    #[doc(hidden)]
    pub fn at_byte(self, offset: usize) -> Self {
        self.at_place(Place::Byte(offset as u64))
    }

    fn at_place(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self.at(place)
    }

    /// Puts the path before the message.
    #[doc(hidden)]
    pub fn in_file(mut self, path: &Path) -> Self {
        self.0.path = Some(path.to_owned());
        self.at(label::path_label(path))
    }

    /// Puts the path before the message, and the item unless it is the first.
    #[doc(hidden)]
    pub fn in_item(mut self, path: &Path, item: u64) -> Self {
        self.0.item = Some(item);
        if item == 0 { self } else { self.at(format_args!("item {item}")) }.in_file(path)
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that the error is about.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The grid or game of that file, counted from 0.
    pub fn item(&self) -> Option<u64> {
        self.0.item
    }

    /// Where in that file the fault lies.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind == other.0.kind && self.0.message == other.0.message
    }
}

impl Eq for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    /// The [`io::Error`] behind this one, if the system or a decoder reported it.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0.source.as_ref()?.0)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Our own errors pass through `Read` and `Write` adapters and keep their kind.
        let error = match error.downcast::<Error>() {
            Ok(ours) => return ours,
            Err(other) => other,
        };
        let kind = match error.kind() {
            io::ErrorKind::BrokenPipe => ErrorKind::BrokenPipe,
            // Decoders report bad data without an OS error code.
            _ if error.raw_os_error().is_none() => ErrorKind::Malformed,
            _ => ErrorKind::Io,
        };
        Self::caused_by(kind, error)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        io::Error::other(error)
    }
}
