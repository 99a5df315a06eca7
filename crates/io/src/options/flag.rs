//! What is known of one flag.

use std::fmt;
use std::path::PathBuf;

use crate::table::Format;

/// What a field's declaration says of its flag.
#[derive(Clone, Copy)]
pub struct Flag {
    /// The field's name.
    pub name: &'static str,
    docs: &'static str,
    /// What stands for the value in help, such as `HxW`.
    pub value_name: &'static str,
    pub heading: Option<&'static str>,
    pub short: Option<char>,
    pub alias: Option<&'static str>,
    pub implied_by: Option<Format>,
    pub is_required: bool,
    pub is_positional: bool,
    pub takes_several: bool,
    pub is_drawn: bool,
    pub changes_rows: bool,
    pub names_input: bool,
}

impl Flag {
    pub const fn new(name: &'static str, docs: &'static str) -> Self {
        Self {
            name,
            docs,
            value_name: "VALUE",
            heading: None,
            short: None,
            alias: None,
            implied_by: None,
            is_required: false,
            is_positional: false,
            takes_several: false,
            is_drawn: false,
            changes_rows: true,
            names_input: true,
        }
    }

    /// Names its value in help.
    pub const fn takes(self, value_name: &'static str) -> Self {
        Self { value_name, ..self }
    }

    /// Lists it, or every flag of a group, under this heading in help.
    pub const fn heading(self, heading: &'static str) -> Self {
        Self { heading: Some(heading), ..self }
    }

    pub const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    /// The switch is on whenever the table is written in this format.
    pub const fn implied_by(self, format: Format) -> Self {
        Self { implied_by: Some(format), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// Its values are given without a flag.
    pub const fn positional(self) -> Self {
        Self { is_positional: true, ..self }
    }

    /// One flag takes all the values that follow it.
    pub const fn several(self) -> Self {
        Self { takes_several: true, ..self }
    }

    /// `show` takes it, or every flag of a group, since it changes the picture.
    pub const fn drawn(self) -> Self {
        Self { is_drawn: true, ..self }
    }

    /// The table is the same whatever its value, so a run may resume with another.
    pub const fn same_rows(self) -> Self {
        Self { changes_rows: false, ..self }
    }

    /// Its path is not a file whose content every row depends on, as other paths are taken to be.
    pub const fn no_input(self) -> Self {
        Self { names_input: false, ..self }
    }

    /// This flag with what it inherits from its group.
    pub fn within(&self, group: &Self) -> Self {
        let heading = self.heading.or(group.heading).filter(|_| !self.is_positional);
        Self { heading, is_drawn: self.is_drawn || group.is_drawn, ..*self }
    }

    /// Its name on the command line, without the leading hyphens.
    pub fn long(&self) -> String {
        self.name.replace('_', "-")
    }

    pub fn help(&self) -> String {
        help_of(self.docs)
    }
}

/// The first paragraph of some documentation, on one line and without its full stop.
pub fn help_of(docs: &str) -> String {
    let lines: Vec<_> = docs.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    lines.join(" ").trim_end_matches('.').to_owned()
}

/// How many values a flag takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    Switch,
    One,
    /// Any number, one each time that the flag is given.
    Repeated,
    /// Any number, which may also be joined by commas.
    Listed,
}

/// One of the words that a flag takes.
#[derive(Clone)]
pub struct FlagWord {
    pub name: String,
    pub help: String,
    pub aliases: Vec<&'static str>,
}

/// A flag with what its field's type says of it, and with its value.
#[derive(Clone)]
pub struct Setting {
    pub flag: Flag,
    pub arity: Arity,
    /// The type of one value in Python; see [`Value::HINT`](super::Value::HINT).
    pub hint: &'static str,
    /// All the values that it takes, or none if they are not words.
    pub words: fn() -> Vec<FlagWord>,
    /// Its values as they would be typed. A switch that is on has one, which is empty.
    pub texts: Vec<String>,
    /// Its values, if they are paths.
    pub paths: Vec<PathBuf>,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.flag.long())?;
        let mut texts = self.texts.iter().filter(|_| self.arity != Arity::Switch);
        texts.try_for_each(|text| match text.contains(' ') {
            true => write!(f, " {text:?}"),
            false => write!(f, " {text}"),
        })
    }
}
