//! Seeded datasets, with the answers that their construction fixes.

pub(crate) mod answers;
pub(crate) mod board;
pub(crate) mod check;
pub(crate) mod dataset;
pub(crate) mod grid;
pub(crate) mod items;
pub(crate) mod omok;
pub(crate) mod polygons;
pub(crate) mod sizes;
pub(crate) mod volume;
