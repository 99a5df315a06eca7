//! The `gridmill` binary, run as its users run it.

mod games;
mod support;
