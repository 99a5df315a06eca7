//! Ending the work on an outline early.

use crate::{Error, ErrorKind, Result};

/// Tells whether the work should end.
pub(super) type IsStopped<'a> = &'a dyn Fn() -> bool;

pub(super) fn unless_stopped(is_stopped: IsStopped<'_>) -> Result<()> {
    if is_stopped() { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { Ok(()) }
}
