//! The types that flags can have, and the way between them and text.

use std::ffi::OsStr;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use gridmill_core::game::{Move, Rule, move_string, parse_moves};
use gridmill_core::grid::{Number, Rgb};
use gridmill_core::solve::fit::Share;
use gridmill_core::solve::regions::Each;
use gridmill_core::solve::square::Algorithm;
use gridmill_core::support::choice::{Choice, kebab_case};

use super::given::wrong;
use super::{Arity, Field, Flag, FlagWord, Given, Setting, help_of};
use crate::support::escape::path_label;
use crate::table::Format;
use crate::{Error, Io, Result};

/// One value of a flag. [`values!`](crate::values) implements it for most types.
pub trait Value: Sized {
    /// Its type in Python: a built-in one, or a name in `gridmill/_options.py`, which also tells
    /// how a tuple becomes text. If it is empty, the type is a `Literal` of the `words`.
    const HINT: &'static str;

    /// Whether several can be joined by commas, as they can unless one may hold a comma.
    const IS_LISTED: bool = true;

    fn parse(text: &OsStr) -> Result<Self>;

    /// Text that no other value gives.
    fn text(&self) -> String;

    fn words() -> Vec<FlagWord> {
        Vec::new()
    }

    fn path(&self) -> Option<&Path> {
        None
    }
}

/// Lets types be flags. Each line is one of these:
///
/// - `Type: "hint";` for a type with `FromStr` and `Display`;
/// - `Type: "hint" or "why";` to put `why` in place of the error of `FromStr`;
/// - `Type: by choice "hint";` for an enum of `choices!`;
/// - `Type: by hand;` for a type that implements [`Value`] itself.
#[macro_export]
macro_rules! values {
    () => {};
    ($type:ty: by hand; $($rest:tt)*) => {
        impl $crate::options::Field for $type {
            fn list(&self, flag: $crate::options::Flag, out: &mut Vec<$crate::options::Setting>) {
                let one = $crate::options::Arity::One;
                out.push($crate::options::setting_of(flag, one, std::slice::from_ref(self)));
            }

            fn fill(
                &mut self,
                name: &str,
                given: &mut $crate::options::Given,
            ) -> gridmill_core::Result<()> {
                $crate::options::fill_one(name, given, &mut |value| *self = value)
            }
        }
        $crate::values!($($rest)*);
    };
    ($type:ty: by choice $hint:literal; $($rest:tt)*) => {
        impl $crate::options::Value for $type {
            const HINT: &'static str = $hint;

            fn parse(text: &std::ffi::OsStr) -> gridmill_core::Result<Self> {
                gridmill_core::support::choice::Choice::of_word(&text.to_string_lossy())
                    .ok_or_else(|| $crate::options::expected_one_of(&Self::words()))
            }

            fn text(&self) -> String {
                gridmill_core::support::choice::Choice::word(*self)
            }

            fn words() -> Vec<$crate::options::FlagWord> {
                $crate::options::words_of::<Self>()
            }
        }
        $crate::values!($type: by hand; $($rest)*);
    };
    ($type:ty: $hint:literal $(or $why:literal)?; $($rest:tt)*) => {
        impl $crate::options::Value for $type {
            const HINT: &'static str = $hint;

            fn parse(text: &std::ffi::OsStr) -> gridmill_core::Result<Self> {
                let parsed = text.to_string_lossy().parse::<Self>()$(.or(Err($why)))?;
                parsed.map_err(gridmill_core::Error::usage)
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
        $crate::values!($type: by hand; $($rest)*);
    };
}

values! {
    u8: "int" or "expected a whole number from 0 to 255";
    u32: "int" or "expected a whole number, 0 or more";
    u64: "int" or "expected a whole number, 0 or more";
    usize: "int" or "expected a whole number, 0 or more";
    NonZeroU64: "int" or "expected a whole number, 1 or more";
    NonZeroUsize: "int" or "expected a whole number, 1 or more";
    f64: "float" or "expected a number";
    String: "str";
    Share: "Number";
    Each: "Each";
    Rule: by choice "str";
    Algorithm: by choice "";
    Io: by choice "";
    Format: by choice "";
    PathBuf: by hand;
}

impl Value for PathBuf {
    const HINT: &'static str = "Path";
    const IS_LISTED: bool = false;

    fn parse(text: &OsStr) -> Result<Self> {
        if text.is_empty() { Err(Error::usage("expected a path")) } else { Ok(text.into()) }
    }

    fn text(&self) -> String {
        path_label(self).into_owned()
    }

    fn path(&self) -> Option<&Path> {
        Some(self)
    }
}

impl Value for Number {
    const HINT: &'static str = "Number";

    fn parse(text: &OsStr) -> Result<Self> {
        let number: Self = text.to_string_lossy().parse()?;
        if number.to_f64().is_nan() {
            return Err(Error::usage("NaN cells are never set"));
        }
        Ok(number)
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Value for Rgb {
    const HINT: &'static str = "Colour";
    const IS_LISTED: bool = false;

    fn parse(text: &OsStr) -> Result<Self> {
        text.to_string_lossy().parse()
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Value for Vec<Move> {
    const HINT: &'static str = "Moves";

    fn parse(text: &OsStr) -> Result<Self> {
        parse_moves(&text.to_string_lossy())
    }

    fn text(&self) -> String {
        move_string(self).to_string()
    }
}

pub fn words_of<T: Choice>() -> Vec<FlagWord> {
    T::VARIANTS.iter().map(|it| variant_word(it.identifier, it.docs, it.aliases)).collect()
}

fn variant_word(identifier: &str, docs: &str, aliases: &'static str) -> FlagWord {
    let aliases = aliases.split_whitespace().collect();
    FlagWord { name: kebab_case(identifier), help: help_of(docs), aliases }
}

/// The error for a value that is none of a flag's words.
pub fn expected_one_of(words: &[FlagWord]) -> Error {
    let names: Vec<_> = words.iter().map(|word| format!("'{}'", word.name)).collect();
    Error::usage(format!("expected one of {}", names.join(", ")))
}

pub fn setting_of<T: Value>(flag: Flag, arity: Arity, values: &[T]) -> Setting {
    let (mut texts, mut paths) = (Vec::new(), Vec::new());
    for value in values {
        texts.push(value.text());
        if let Some(path) = value.path() {
            paths.push(path.to_owned());
        }
    }
    Setting { flag, arity, hint: T::HINT, words: T::words, texts, paths }
}

/// Hands `set` the one value of a flag, if it is given.
pub fn fill_one<T: Value>(name: &str, given: &mut Given, set: &mut dyn FnMut(T)) -> Result<()> {
    if let Some(text) = given.take_text(name)? {
        set(T::parse(&text).map_err(|why| wrong(name, &text, &why))?);
    }
    Ok(())
}

impl Field for bool {
    fn list(&self, flag: Flag, out: &mut Vec<Setting>) {
        let texts = if *self { vec![String::new()] } else { Vec::new() };
        let (arity, paths) = (Arity::Switch, Vec::new());
        out.push(Setting { flag, arity, hint: "bool", words: Vec::new, texts, paths });
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        *self |= given.take_switch(name)?;
        Ok(())
    }
}

impl<T: Value> Field for Option<T> {
    fn list(&self, flag: Flag, out: &mut Vec<Setting>) {
        out.push(setting_of(flag, Arity::One, self.as_slice()));
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        fill_one(name, given, &mut |value| *self = Some(value))
    }
}

impl<T: Value> Field for Vec<T> {
    fn list(&self, flag: Flag, out: &mut Vec<Setting>) {
        let arity = if T::IS_LISTED { Arity::Listed } else { Arity::Repeated };
        out.push(setting_of(flag, arity, self));
    }

    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()> {
        let Some(texts) = given.take_texts(name)? else { return Ok(()) };
        self.clear();
        for text in &texts {
            let mut add = |one| T::parse(one).map(|value| self.push(value));
            let added = match text.to_str().filter(|_| T::IS_LISTED) {
                Some(list) => list.split(',').try_for_each(|one| add(one.as_ref())),
                None => add(text),
            };
            added.map_err(|why| wrong(name, text, &why))?;
        }
        Ok(())
    }
}
