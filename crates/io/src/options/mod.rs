//! Options that are declared once.
//!
//! [`options!`](crate::options!) declares a struct whose fields are flags. The command's flags and
//! help, Python's keywords and type hints, the checks and the key that `--resume` compares all
//! follow from it, through the trait [`Field`].

mod cell_rule;
mod flag;
mod given;
mod limits;
mod value;

use std::path::PathBuf;

pub use flag::{Arity, Flag, FlagWord, Setting, help_of};
pub use given::Given;
pub use gridmill_core::text_of_attribute;
pub use value::{Value, expected_one_of, fill_one, setting_of, words_of};

use crate::{Error, Result};

/// A field of an options struct: the value of one flag, or a group of flags.
pub trait Field {
    /// Adds its flags with their present values. `flag` is what the enclosing struct declares.
    fn list(&self, flag: Flag, out: &mut Vec<Setting>);

    /// Takes its values out of `given`, and keeps the present ones of flags that are not there.
    fn fill(&mut self, name: &str, given: &mut Given) -> Result<()>;

    /// Fails if values contradict each other.
    fn validate(&self) -> Result<()> {
        Ok(())
    }
}

/// Every flag of some options, in the order of their fields.
pub fn settings(options: &dyn Field) -> Vec<Setting> {
    let mut all = Vec::new();
    options.list(Flag::new("", ""), &mut all);
    all
}

/// The flags whose values differ from those in `defaults`, which has the same type.
pub fn changed(options: &dyn Field, defaults: &dyn Field) -> Vec<Setting> {
    let pairs = settings(options).into_iter().zip(settings(defaults));
    pairs.filter_map(|(own, usual)| (own.texts != usual.texts).then_some(own)).collect()
}

/// The files that the options name as inputs.
pub fn input_files(options: &dyn Field) -> Vec<PathBuf> {
    let inputs = settings(options).into_iter().filter(|setting| setting.flag.names_input);
    inputs.flat_map(|setting| setting.paths).collect()
}

/// Sets options from text. Fails if a value is wrong, a required flag is missing, or a flag is not
/// one of theirs. `taker` names the job or function in those errors.
pub fn parse(options: &mut dyn Field, mut given: Given, taker: &str) -> Result<()> {
    let mut flags = settings(options).into_iter().map(|setting| setting.flag);
    let missing = flags.find(|flag| flag.is_required && !given.has(flag.name));
    options.fill("", &mut given)?;
    match (given.names().next(), missing) {
        (Some(name), _) => Err(no_option(taker, name)),
        (None, Some(flag)) => {
            Err(Error::usage(format!("{taker} needs the option '--{}'", flag.long())))
        }
        (None, None) => Ok(()),
    }
}

/// The error for a flag, named as its field is, that `taker` does not declare.
pub fn no_option(taker: &str, name: &str) -> Error {
    Error::usage(format!("{taker} has no option '--{}'", name.replace('_', "-")))
}

/// Fails if more than one of these flags is on.
pub fn at_most_one(flags: &[(&str, bool)]) -> Result<()> {
    let mut on = flags.iter().filter(|(_, is_on)| *is_on);
    match on.next().zip(on.next()) {
        Some(((first, _), (second, _))) => {
            Err(Error::usage(format!("{first} cannot go with {second}")))
        }
        None => Ok(()),
    }
}

/// Declares a struct of options, with its `Default` and its [`Field`].
///
/// A field is written `name: Type = default => how(..).how(..),` where all after the type may be
/// left out. Its flag is its name with `-` for `_`, and its help is the first paragraph of its
/// documentation. The methods after `=>` are those of [`Flag`]. The type is `bool` for a switch; a
/// [`Value`], alone or in an `Option` or a `Vec`; or another struct of options.
///
/// Fields that are no flags go in a second block, `without flags { .. }`. A last `check = path;`
/// names a function of `&self` that refuses contradictions.
#[macro_export]
macro_rules! options {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {$(
            $(#[$($attribute:tt)*])*
            $field_vis:vis $field:ident: $type:ty
            $(= $default:expr)?
            $(=> $($how:ident($($argument:expr),*)).+)?,
        )*}
        $(without flags {$($(#[$plain_meta:meta])* $plain_vis:vis $plain:ident: $plain_type:ty,)*})?
        $(check = $check:path;)?
    ) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$($attribute)*])* $field_vis $field: $type,)*
            $($($(#[$plain_meta])* $plain_vis $plain: $plain_type,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $crate::options!(@default $($default)?),)*
                    $($($plain: Default::default(),)*)?
                }
            }
        }

        impl $crate::options::Field for $name {
            fn list(&self, group: $crate::options::Flag, out: &mut Vec<$crate::options::Setting>) {
                $(
                    let flag = const {
                        &$crate::options::Flag::new(
                            stringify!($field),
                            concat!($($crate::options::text_of_attribute!(docs: $($attribute)*)),*),
                        )$($(.$how($($argument),*))+)?
                    };
                    $crate::options::Field::list(&self.$field, flag.within(&group), out);
                )*
            }

            fn fill(
                &mut self,
                _: &str,
                given: &mut $crate::options::Given,
            ) -> gridmill_core::Result<()> {
                $($crate::options::Field::fill(&mut self.$field, stringify!($field), given)?;)*
                Ok(())
            }

            fn validate(&self) -> gridmill_core::Result<()> {
                $($crate::options::Field::validate(&self.$field)?;)*
                $($check(self)?;)?
                Ok(())
            }
        }
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}
