//! What a block of rows says besides its rows: counts, errors and warnings.

use std::fmt;

/// What a block of rows adds to the summary.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Items dealt with, whether or not they got a row.
    pub items: u64,
    pub failed: u64,
    /// Items that `omok --check` found at odds with their record.
    pub disagreements: u64,
    /// Whether `--resume` should solve the file again, as after an I/O error.
    pub retry: bool,
    pub notices: Vec<Notice>,
}

/// An error that cost an item its answer, or a warning. Its text may hold any characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub(super) path: Option<String>,
    /// The item that failed. A warning has none.
    pub(super) item: Option<u64>,
    pub(super) text: String,
}

impl Notice {
    #[doc(hidden)]
    pub fn warning(path: Option<&str>, text: impl Into<String>) -> Self {
        Self { path: path.map(Into::into), item: None, text: text.into() }
    }

    /// An error that `--keep-going` passes over. Its text already names the file.
    #[doc(hidden)]
    pub fn error(error: &crate::Error) -> Self {
        Self { path: None, item: Some(0), text: error.to_string() }
    }

    /// Whether it is a warning. An error also has a row of its own.
    pub fn is_warning(&self) -> bool {
        self.item.is_none()
    }

    /// The file as the `path` column has it, unless this is about the whole run.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// What happened, without the path.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = &self.text;
        match (&self.path, self.item) {
            (None, None) => write!(f, "warning: {text}"),
            (None, Some(_)) => write!(f, "{text}"),
            (Some(path), None) => write!(f, "{path}: warning: {text}"),
            (Some(path), Some(0)) => write!(f, "{path}: {text}"),
            (Some(path), Some(item)) => write!(f, "{path} (item {item}): {text}"),
        }
    }
}
