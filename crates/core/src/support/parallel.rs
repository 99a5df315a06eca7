//! Work handed out in order, so that a file is read roughly from front to back.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::Result;

/// How many threads can run at once, or `usize::MAX` if the system does not tell.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(usize::MAX, usize::from));
    *CORES
}

/// Runs `task` for `0..count` on the current pool, each index claimed after all lower ones, and
/// returns the state of each worker. A task that returns false ends its worker.
///
/// A task may wait for a lower one, as long as tasks make no rayon call themselves.
pub fn in_order<S: Send>(
    count: usize,
    init: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, usize) -> bool + Sync,
) -> Vec<S> {
    let next = AtomicUsize::new(0);
    let work = |_| {
        let mut state = init();
        loop {
            let index = next.fetch_add(1, Relaxed);
            if index >= count || !task(&mut state, index) {
                return state;
            }
        }
    };
    match count {
        0 | 1 => vec![work(0)],
        _ => (0..count.min(rayon::current_num_threads()))
            .into_par_iter()
            .with_max_len(1)
            .map(work)
            .collect(),
    }
}

/// The results of `task` for `0..count` in order, a wave at a time. A wave has so many tasks for each
/// thread, and runs only when it is asked for, which bounds the results in memory.
pub fn in_waves<T: Send>(
    count: usize,
    tasks_a_thread: usize,
    task: impl Fn(usize) -> Result<T> + Sync,
) -> impl Iterator<Item = Result<Vec<T>>> {
    let length = tasks_a_thread * rayon::current_num_threads();
    let wave = move |first| (first..count.min(first + length)).into_par_iter().map(&task).collect();
    (0..count).step_by(length).map(wave)
}

/// Runs `check` in pools of one, two and five threads.
pub fn for_each_pool(mut check: impl FnMut() + Send) {
    for threads in [1, 2, 5] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&mut check);
    }
}
