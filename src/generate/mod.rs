//! Seeded datasets, with the answers that their construction fixes.

pub(crate) mod omok;
