//! A pool of threads, none of which outlives it.

use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Dropping a `ThreadPool` only tells its threads to end. This also waits for them, because under
/// Wine a process can hang if it exits while one of its threads is ending.
pub struct Pool {
    // Fields are dropped in this order.
    pool: ThreadPool,
    _threads: JoinedOnDrop,
}

struct JoinedOnDrop(Vec<JoinHandle<()>>);

impl Pool {
    /// 0 threads means one for each core.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let mut handles = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|worker| {
            Builder::new().spawn(|| worker.run()).map(|handle| handles.push(handle))
        });
        Ok(Self { pool: builder.build()?, _threads: JoinedOnDrop(handles) })
    }
}

impl std::ops::Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.pool
    }
}

impl Drop for JoinedOnDrop {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

#[cfg(test)]
mod tests {
    use std::cell::OnceCell;
    use std::sync::Arc;

    #[test]
    fn the_threads_have_ended_once_the_pool_is_dropped() {
        thread_local!(static HELD: OnceCell<Arc<()>> = const { OnceCell::new() });
        let (pool, shared) = (super::Pool::new(3).unwrap(), Arc::new(()));
        pool.broadcast(|_| HELD.with(|held| held.set(Arc::clone(&shared)).unwrap()));
        assert_eq!(Arc::strong_count(&shared), 4);
        drop(pool);
        assert_eq!(Arc::strong_count(&shared), 1);
    }
}
