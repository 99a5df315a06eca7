//! Small tools that readers, writers and jobs share.

pub mod control;
pub mod escape;
pub mod fuzzable;
pub(crate) mod own_threads;
pub mod pool;
pub mod seen;
pub(crate) mod sqlite;
