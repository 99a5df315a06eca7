//! Work on the current pool. Every use of a rayon iterator compiles all of rayon's machinery anew,
//! so these functions share one use of it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use rayon::prelude::*;

use crate::Result;

/// How many threads can run at once, or `usize::MAX` if the system does not tell.
pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(usize::MAX, usize::from));
    *CORES
}

/// The results of `task` for all the items, in their order. Each is a task of its own, so it should
/// be worth a microsecond or more.
pub fn map_each<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    // No lock is ever contended: only one task touches each slot.
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let slot = &mut *slots[index].lock().unwrap();
        slot.1 = slot.0.take().map(&task);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().unwrap().1).collect()
}

#[inline(never)]
fn for_each_index(count: usize, task: &(dyn Fn(usize) + Sync)) {
    match count {
        // Outside a pool, rayon would start the global one.
        0 | 1 => (0..count).for_each(task),
        _ => (0..count).into_par_iter().with_max_len(1).for_each(task),
    }
}

/// Runs `task` for `0..count`, each index claimed after all lower ones, so that a file is read
/// roughly from front to back. Returns the state of each worker. A task that returns false ends its worker.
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
    map_each(0..if count <= 1 { 1 } else { count.min(rayon::current_num_threads()) }, work)
}

/// The results of `task` for `0..count` in order, a wave at a time. A wave has so many tasks for each
/// thread, and runs only when it is asked for, which bounds the results in memory.
pub fn in_waves<T: Send>(
    count: usize,
    tasks_a_thread: usize,
    task: impl Fn(usize) -> Result<T> + Sync,
) -> impl Iterator<Item = Result<Vec<T>>> {
    let length = tasks_a_thread * rayon::current_num_threads();
    let wave = move |first| map_each(first..count.min(first + length), &task).into_iter().collect();
    (0..count).step_by(length).map(wave)
}

/// Runs `check` in pools of one, two and five threads.
pub fn for_each_pool(mut check: impl FnMut() + Send) {
    for threads in [1, 2, 5] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&mut check);
    }
}
