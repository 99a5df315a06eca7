//! Parallel work for a caller that must not wait inside rayon.

use super::pool::Pool;
use crate::{Error, ErrorKind, Result};

/// Does parallel work while the caller sleeps. A caller that waited inside rayon could take up
/// another file, and then wait for the lock that it holds itself.
pub(crate) fn on_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    on_threads(rayon::current_num_threads(), work)
}

/// The same with so many threads.
pub(crate) fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = Pool::new(count).map_err(|error| Error::new(ErrorKind::Io, error))?;
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().spawn_scoped(scope, || pool.install(work))?;
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
