//! Running work without the GIL, while the calling thread listens for Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) const SIGNAL_INTERVAL: Duration = Duration::from_millis(25);
const MAX_THREADS: usize = 4096;

/// The pool of one thread a core, with the process that it belongs to: threads do not survive a
/// fork, so rayon's global pool would hang a `multiprocessing` worker.
static SHARED: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    let build = || match ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => Ok(Arc::new(pool)),
        Err(error) => Err(PyValueError::new_err(format!("cannot start the threads: {error}"))),
    };
    match threads {
        0 => {}
        1..=MAX_THREADS => return build(),
        _ => {
            return Err(PyValueError::new_err(format!(
                "at most {MAX_THREADS} threads can be used"
            )));
        }
    }
    let mut shared = SHARED.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    match shared.as_ref().filter(|(owner, _)| *owner == std::process::id()) {
        Some((_, pool)) => Ok(Arc::clone(pool)),
        // Dropping the parent's pool would signal threads that are not there.
        None => build().inspect(|pool| {
            std::mem::forget(shared.replace((std::process::id(), Arc::clone(pool))))
        }),
    }
}

/// Runs `work` on a pool of `threads` (0 for one a core). If a signal handler raises meanwhile,
/// calls `cancel`, waits for the work to give up, and raises in turn.
pub(crate) fn interruptible<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> T + Send,
    cancel: impl Fn() + Sync,
) -> PyResult<T> {
    let (pool, cancel) = (pool(threads)?, &cancel);
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(work()));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => return Ok(result),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| cancel())?
                    }
                    // The scope passes the panic on before this error is seen.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyValueError::new_err("the solver failed"));
                    }
                }
            }
        })
    })
}
