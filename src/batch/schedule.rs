//! Running tasks on all threads while their rows leave in order.
//!
//! The calling thread coordinates from outside the pool. Workers never wait for it: a task that
//! has made enough rows is handed back, and goes on when its turn to be written has come.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use rayon::ThreadPool;

use super::task::{Block, Context, Task};
use crate::Result;
use crate::read::bytes::{Io, extension};
use crate::read::find::entry::{Entry, Origin};

const TASK_FILES: usize = 128;
const TASK_BYTES: u64 = 1 << 20;
/// Unwritten tasks to a thread. More would hide a slow file for longer, and cost memory.
const WINDOW: usize = 8;
const TICK: Duration = Duration::from_millis(100);

/// Whether a file's size says little of its work, much of which one thread may have to do.
fn is_packed(path: &Path) -> bool {
    ["gz", "zst", "zip", "png", "npz", "tif", "tiff", "btf", "tf8", "yaml", "yml"]
        .contains(&extension(path).as_str())
}

/// Whether solving the paths takes less time than starting a thread a core would.
pub(super) fn is_trivial(paths: &[PathBuf]) -> bool {
    let is_small = |path: &PathBuf| {
        !is_packed(path)
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= 32 << 10)
    };
    paths.len() <= 4 && paths.iter().all(is_small)
}

/// Whether a file keeps every thread busy, so that opening others would only make the disk seek.
fn runs_alone(entry: &Entry, io: Io) -> bool {
    let large = if io == Io::Read { 16 << 20 } else { 256 << 20 };
    entry.size() >= large && matches!(entry.origin, Origin::File) && !is_packed(&entry.path)
}

/// How many of the `entries` make the next task, and how much of the window it takes.
fn next_task(entries: &[Entry], io: Io, threads: usize, most: usize) -> (usize, usize) {
    let first = &entries[0];
    if first.size() >= TASK_BYTES {
        return (1, if runs_alone(first, io) { WINDOW * threads } else { WINDOW / 2 });
    }
    let mut bytes = 0;
    let fits = |entry: &&Entry| {
        bytes += entry.size();
        bytes < TASK_BYTES
    };
    (entries.iter().take(most).take_while(fits).count(), 1)
}

/// Calls `deliver` with every block in order, and with none about ten times a second while it
/// waits. The first error ends the run.
pub(super) fn run(
    pool: &ThreadPool,
    context: &Context<'_>,
    mut deliver: impl FnMut(Vec<Block>) -> Result<()>,
) -> Result<()> {
    let (entries, threads) = (context.entries, pool.current_num_threads());
    // A few small files can be slow to decode, so they are not bundled as thousands are.
    let most_files = (entries.len() / (16 * threads)).clamp(1, TASK_FILES);
    pool.in_place_scope_fifo(|scope| {
        let spawn = |mut task: Task| {
            let (sender, receiver) = sync_channel(1);
            scope.spawn_fifo(move |_| _ = sender.send((task.advance(context), task)));
            receiver
        };
        let mut window: VecDeque<(Receiver<_>, usize)> = VecDeque::new();
        let (mut next, mut load) = (0, 0);
        let mut coordinate = || {
            let mut blocks = Vec::new();
            loop {
                while next < entries.len() {
                    let (count, weight) =
                        next_task(&entries[next..], context.io, threads, most_files);
                    if load + weight > WINDOW * threads {
                        break;
                    }
                    window.push_back((spawn(Task::new(next..next + count)), weight));
                    (next, load) = (next + count, load + weight);
                }
                // Workers have their next tasks before the writing starts.
                deliver(std::mem::take(&mut blocks))?;
                context.control.check()?;
                let Some((receiver, weight)) = window.front_mut() else { return Ok(()) };
                match receiver.recv_timeout(TICK) {
                    Ok((made, task)) => {
                        blocks = made?;
                        if task.is_done() {
                            load -= *weight;
                            window.pop_front();
                        } else {
                            *receiver = spawn(task);
                        }
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => panic!("a task ended without its rows"),
                }
            }
        };
        coordinate().inspect_err(|_| context.control.cancel())
    })
}
