//! Seeded datasets, with the answers that their construction fixes.

pub(crate) mod board;
pub(crate) mod check;
pub(crate) mod dataset;
pub(crate) mod grid;
mod omok;
