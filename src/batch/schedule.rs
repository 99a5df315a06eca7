//! Running tasks on all threads while their rows leave in order.
//!
//! The calling thread coordinates from outside the pool. Workers never wait for it: a task that
//! has made enough rows is handed back, and goes on when its turn to be written has come.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use gridmill_core::support::parallel::cores;
use gridmill_io::bytes::Io;
use gridmill_io::find::{Entry, Origin};
use rayon::ThreadPool;

use super::task::{Block, Context, Task};
use crate::Result;

const TASK_FILES: usize = 128;
/// The files of a task are solved one after another, so a slow one holds the others up.
const TASK_FILES_OF_LONG_JOBS: usize = 32;
const TASK_BYTES: u64 = 1 << 20;
/// The slots of the task queue, for each thread. A task holds its slots until its rows are written.
/// More would keep threads busy for longer behind a slow file, and cost memory.
const SLOTS_A_THREAD: usize = 8;
/// An uncompressed file takes one slot for every 256 KiB, which limits how many are open. Few need
/// be, since each spreads over all threads.
const PLAIN_BYTES_A_SLOT: u64 = 256 << 10;
const COMPRESSED_BYTES_A_SLOT: u64 = 4 << 20;
/// Each large file may hold a descriptor and a temporary file, and 1,024 descriptors are usual.
const MOST_OPEN_FILES: usize = 200;
const TICK: Duration = Duration::from_millis(100);

/// Whether solving the paths takes less time than starting a thread a core would.
pub(super) fn is_trivial(paths: &[PathBuf]) -> bool {
    let is_small = |path: &PathBuf| {
        !Entry::is_compressed_name(path)
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= 32 << 10)
    };
    paths.len() <= 4 && paths.iter().all(is_small)
}

/// How many slots a large file takes, which bounds how many are open at once.
fn slots_of(entry: &Entry, io: Io, threads: usize) -> usize {
    let all_slots = SLOTS_A_THREAD * threads;
    let share = |bytes_a_slot: u64| (entry.size() / bytes_a_slot) as usize;
    let alone_from = if io == Io::Read { 16 << 20 } else { 256 << 20 };
    let by_size = if entry.is_compressed() || !matches!(entry.origin, Origin::File) {
        // One thread may have to decode it all, so each core must still get a file.
        share(COMPRESSED_BYTES_A_SLOT).min(all_slots / threads.min(cores()))
    } else if entry.size() >= alone_from {
        // It keeps every thread busy, and opening others would only make the disk seek.
        all_slots
    } else {
        share(PLAIN_BYTES_A_SLOT).min(all_slots / 2)
    };
    by_size.max(SLOTS_A_THREAD / 2).max(all_slots.div_ceil(MOST_OPEN_FILES))
}

/// How many of the `entries` make the next task, and how many slots it takes.
fn next_task(entries: &[Entry], io: Io, threads: usize, most: usize) -> (usize, usize) {
    let first = &entries[0];
    if first.size() >= TASK_BYTES {
        return (1, slots_of(first, io, threads));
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
    let is_long = context.tables.iter().any(|table| table.job.has_long_items);
    let most_files = if is_long { TASK_FILES_OF_LONG_JOBS } else { TASK_FILES };
    let most_files = (entries.len() / (16 * threads)).clamp(1, most_files);
    pool.in_place_scope_fifo(|scope| {
        let spawn = |mut task: Task| {
            let (sender, receiver) = sync_channel(1);
            scope.spawn_fifo(move |_| _ = sender.send((task.advance(context), task)));
            receiver
        };
        let mut queue: VecDeque<(Receiver<_>, usize)> = VecDeque::new();
        let (mut next, mut load) = (0, 0);
        let mut coordinate = || {
            let mut blocks = Vec::new();
            loop {
                while next < entries.len() {
                    let (count, slots) =
                        next_task(&entries[next..], context.io, threads, most_files);
                    if load + slots > SLOTS_A_THREAD * threads {
                        break;
                    }
                    queue.push_back((spawn(Task::new(next..next + count)), slots));
                    (next, load) = (next + count, load + slots);
                }
                // Workers have their next tasks before the writing starts.
                deliver(std::mem::take(&mut blocks))?;
                context.control.check()?;
                let Some((receiver, slots)) = queue.front_mut() else { return Ok(()) };
                match receiver.recv_timeout(TICK) {
                    Ok((made, task)) => {
                        blocks = made?;
                        if task.is_done() {
                            load -= *slots;
                            queue.pop_front();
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
