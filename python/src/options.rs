//! Keyword arguments, which are taken by name and parsed as the flags of the same names are.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// What `gridmill._options.spelt` makes of a value that is neither `None` nor `False`.
#[derive(FromPyObject)]
enum Given {
    /// Always true: a switch that is off is left out.
    Switch(#[expect(dead_code, reason = "it tells the variant")] bool),
    Text(OsString),
    /// The values of a flag that may be repeated.
    Repeated(Vec<OsString>),
}

/// The options that nothing has taken yet.
#[derive(FromPyObject)]
pub(crate) struct Options(BTreeMap<String, Given>);

impl Options {
    pub(crate) fn switch(&mut self, name: &str) -> PyResult<bool> {
        match self.0.remove(name) {
            None => Ok(false),
            Some(Given::Switch(_)) => Ok(true),
            Some(Given::Text(text)) => Err(wrong(name, text.display(), "expected True or False")),
            Some(Given::Repeated(_)) => Err(wrong(name, "[...]", "expected True or False")),
        }
    }

    fn texts(&mut self, name: &str) -> PyResult<Vec<OsString>> {
        match self.0.remove(name) {
            None => Ok(Vec::new()),
            Some(Given::Switch(_)) => Err(wrong(name, "True", "expected a value")),
            Some(Given::Text(text)) => Ok(vec![text]),
            Some(Given::Repeated(texts)) => Ok(texts),
        }
    }

    fn text(&mut self, name: &str) -> PyResult<Option<OsString>> {
        let mut texts = self.texts(name)?;
        if texts.len() > 1 {
            return Err(wrong(name, "[...]", "expected one value"));
        }
        Ok(texts.pop())
    }

    pub(crate) fn path(&mut self, name: &str) -> PyResult<Option<PathBuf>> {
        Ok(self.text(name)?.map(PathBuf::from))
    }

    pub(crate) fn paths(&mut self, name: &str) -> PyResult<Vec<PathBuf>> {
        Ok(self.texts(name)?.into_iter().map(PathBuf::from).collect())
    }

    pub(crate) fn parse_each<T: FromStr<Err: Display>>(&mut self, name: &str) -> PyResult<Vec<T>> {
        let parse = |text: OsString| {
            text.to_string_lossy().parse().map_err(|why| wrong(name, text.display(), why))
        };
        self.texts(name)?.into_iter().map(parse).collect()
    }

    pub(crate) fn parse_with<T, E: Display>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let text = text.to_string_lossy();
        parse(&text).map(Some).map_err(|why| wrong(name, &text, why))
    }

    pub(crate) fn parse<T: FromStr<Err: Display>>(&mut self, name: &str) -> PyResult<Option<T>> {
        self.parse_with(name, str::parse)
    }

    pub(crate) fn whole<T: FromStr>(&mut self, name: &str) -> PyResult<Option<T>> {
        self.parse_with(name, |text| text.parse().or(Err("expected a whole number, 0 or more")))
    }

    /// For the `NonZero` types.
    pub(crate) fn positive<T: FromStr>(&mut self, name: &str) -> PyResult<Option<T>> {
        self.parse_with(name, |text| text.parse().or(Err("expected a whole number, 1 or more")))
    }

    pub(crate) fn pair<T: FromStr>(&mut self, name: &str) -> PyResult<Option<(T, T)>> {
        self.parse_with(name, |text| {
            let (first, second) = text.split_once(['x', 'X', ':']).unwrap_or((text, ""));
            let numbers = first.parse().ok().zip(second.parse().ok());
            numbers.ok_or("expected two positive whole numbers, such as (3, 4)")
        })
    }

    pub(crate) fn choice<T: Copy>(
        &mut self,
        name: &str,
        choices: &[(&str, T)],
    ) -> PyResult<Option<T>> {
        self.parse_with(name, |text| {
            let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
            chosen.map(|&(_, choice)| choice).ok_or_else(|| {
                let words: Vec<_> = choices.iter().map(|(word, _)| format!("'{word}'")).collect();
                format!("expected one of {}", words.join(", "))
            })
        })
    }

    /// Fails if more than one of these is given.
    pub(crate) fn at_most_one(&self, names: &[&str]) -> PyResult<()> {
        let mut given = names.iter().filter(|&&name| self.0.contains_key(name));
        match given.next().zip(given.next()) {
            Some((first, second)) => {
                Err(PyValueError::new_err(format!("{first} cannot go with {second}")))
            }
            None => Ok(()),
        }
    }

    /// Fails if any is left, as it is no option of the `taker`.
    pub(crate) fn finish(self, taker: &str) -> PyResult<()> {
        match self.0.keys().next() {
            Some(name) => Err(PyValueError::new_err(format!("{taker} has no option '{name}'"))),
            None => Ok(()),
        }
    }
}

pub(crate) fn wrong(name: &str, value: impl Display, why: impl Display) -> PyErr {
    PyValueError::new_err(format!("{name}={value}: {why}"))
}
