//! Sharing out tasks among threads, when a few of them take a million times as long as the rest.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use rayon::prelude::*;

/// The tasks that each thread runs before all try to stop.
const STRIDE: usize = 1 << 14;
/// How long a thread waits for the others to stop, before it takes more tasks instead.
const PATIENCE: Duration = Duration::from_millis(1);

struct Deal {
    next: AtomicUsize,
    /// No task from here on is claimed. It only grows, and never past `end`.
    goal: AtomicUsize,
    end: usize,
    is_closed: AtomicBool,
    working: Mutex<usize>,
    all_stopped: Condvar,
}

/// Runs a prefix of `tasks` in parallel. Returns the first task that was not run, and each thread's
/// state.
///
/// The threads stop at a moment when none is on a slow task, so that none waits for long. They also
/// stop when the tasks run out, or when a task returns false.
pub(super) fn some_of<S: Default + Send>(
    tasks: Range<usize>,
    task: impl Fn(&mut S, usize) -> bool + Sync,
) -> (usize, Vec<S>) {
    let threads = rayon::current_num_threads().min(tasks.len());
    let deal = Deal {
        next: AtomicUsize::new(tasks.start),
        goal: AtomicUsize::new(tasks.end.min(tasks.start + threads * STRIDE)),
        end: tasks.end,
        is_closed: AtomicBool::new(false),
        working: Mutex::new(0),
        all_stopped: Condvar::new(),
    };
    let work = |_| {
        let mut state = S::default();
        loop {
            deal.work_to_goal(|index| task(&mut state, index));
            if !deal.is_held_up() {
                return state;
            }
            let further = deal.next.load(Relaxed) + threads * STRIDE;
            deal.goal.fetch_max(further.min(deal.end), Relaxed);
        }
    };
    let states = (0..threads).into_par_iter().with_max_len(1).map(work).collect();
    (deal.next.into_inner(), states)
}

impl Deal {
    fn work_to_goal(&self, mut task: impl FnMut(usize) -> bool) {
        *self.working.lock().expect("no task runs under the lock") += 1;
        let claim = |next| (next < self.goal.load(Relaxed)).then_some(next + 1);
        while !self.is_closed.load(Relaxed)
            && let Ok(index) = self.next.fetch_update(Relaxed, Relaxed, claim)
        {
            if !task(index) {
                self.is_closed.store(true, Relaxed);
            }
        }
        *self.working.lock().expect("no task runs under the lock") -= 1;
        self.all_stopped.notify_all();
    }

    /// Whether another thread is still on a slow task, and tasks are left for this one meanwhile.
    fn is_held_up(&self) -> bool {
        if self.is_closed.load(Relaxed) || self.next.load(Relaxed) == self.end {
            return false;
        }
        let working = self.working.lock().expect("no task runs under the lock");
        let waited = self.all_stopped.wait_timeout_while(working, PATIENCE, |count| *count > 0);
        waited.is_ok_and(|(_, wait)| wait.timed_out())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;
    use gridmill_core::support::parallel::for_each_pool;

    #[test]
    fn every_task_before_the_stop_is_run_once() {
        for_each_pool(|| {
            for last in [10, usize::MAX] {
                let (next, lists) = some_of(3..12 * STRIDE, |run: &mut Vec<usize>, index| {
                    run.push(index);
                    index != last
                });
                let mut run = lists.concat();
                run.sort_unstable();
                assert!(next > 10 && run.into_iter().eq(3..next));
            }
        });
    }

    #[test]
    fn the_other_thread_goes_on_past_its_goal_while_one_is_held() {
        let (release, released) = channel();
        let released = Mutex::new(released);
        let far = 7 * STRIDE;
        let task = |_: &mut (), index| {
            if index == 0 {
                released.lock().unwrap().recv_timeout(Duration::from_secs(60)).unwrap();
            } else if index == far {
                release.send(()).unwrap();
            }
            true
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        assert!(pool.install(|| some_of(0..10 * STRIDE, task)).0 > far);
    }
}
