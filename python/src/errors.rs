//! The library's errors as Python's exceptions.

use std::error::Error as _;
use std::fmt::Display;
use std::io;

use gridmill::{Error, ErrorKind};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

/// For an error about an array, where what is unsupported is its type.
pub(crate) fn raise_for_array(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Unsupported => PyTypeError::new_err(error.to_string()),
        _ => raise(error),
    }
}

pub(crate) fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Io | ErrorKind::Output => {
            let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
            // Given the number, Python picks a subclass such as `FileNotFoundError`.
            match cause.and_then(io::Error::raw_os_error) {
                Some(number) => PyOSError::new_err((number, message)),
                None => PyOSError::new_err(message),
            }
        }
        ErrorKind::Internal => PyRuntimeError::new_err(message),
        ErrorKind::Usage if error.path().is_none() => PyValueError::new_err(respell(&message)),
        _ => PyValueError::new_err(message),
    }
}

pub(crate) fn wrong(name: &str, value: impl Display, why: impl Display) -> PyErr {
    PyValueError::new_err(format!("{name}={value}: {why}"))
}

/// Writes each flag of a message as its keyword: `--min-size` as `min_size`.
fn respell(message: &str) -> String {
    let respelt = message.split(' ').map(|word| {
        let (quote, rest) = word.split_at(word.starts_with(['\'', '(']).into());
        let Some(rest) = rest.strip_prefix("--") else { return word.to_owned() };
        let end = rest.find(|letter: char| letter != '-' && !letter.is_alphanumeric());
        let (flag, rest) = rest.split_at(end.unwrap_or(rest.len()));
        format!(
            "{quote}{}{rest}",
            if flag == "from" { "from_".into() } else { flag.replace('-', "_") }
        )
    });
    respelt.collect::<Vec<_>>().join(" ")
}
