//! Flags and keywords as users gave them, before they are parsed.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;

use crate::{Error, Result};

/// The texts of some flags, by the names of their fields. A switch has `None`.
#[derive(Clone, Default)]
pub struct Given(Vec<(String, Option<Vec<OsString>>)>);

impl Given {
    pub fn switch_on(&mut self, name: &str) {
        self.0.push((name.to_owned(), None));
    }

    pub fn add(&mut self, name: &str, texts: Vec<OsString>) {
        self.0.push((name.to_owned(), Some(texts)));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|given| given == name)
    }

    /// Takes out the flags whose names pass a test.
    pub fn split_off(&mut self, is_taken: &dyn Fn(&str) -> bool) -> Self {
        Self(self.0.extract_if(.., |(name, _)| is_taken(name)).collect())
    }

    fn take(&mut self, name: &str) -> Option<Option<Vec<OsString>>> {
        let index = self.0.iter().position(|(given, _)| given == name)?;
        Some(self.0.remove(index).1)
    }

    pub(super) fn take_switch(&mut self, name: &str) -> Result<bool> {
        match self.take(name) {
            Some(Some(texts)) => {
                Err(wrong(name, &texts.join(OsStr::new(",")), &"expected True or False"))
            }
            given => Ok(given.is_some()),
        }
    }

    pub(super) fn take_texts(&mut self, name: &str) -> Result<Option<Vec<OsString>>> {
        match self.take(name) {
            Some(None) => Err(wrong(name, "True".as_ref(), &"expected a value")),
            given => Ok(given.flatten()),
        }
    }

    pub(super) fn take_text(&mut self, name: &str) -> Result<Option<OsString>> {
        let mut texts = self.take_texts(name)?.unwrap_or_default();
        if texts.len() > 1 {
            return Err(wrong(name, &texts.join(OsStr::new(",")), &"expected one value"));
        }
        Ok(texts.pop())
    }
}

/// The error for a value that a flag cannot take.
pub(super) fn wrong(name: &str, text: &OsStr, why: &dyn Display) -> Error {
    Error::usage(format!("--{}={}: {why}", name.replace('_', "-"), text.display()))
}
