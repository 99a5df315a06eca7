//! Seeded datasets. Items are built so that their answers are known without solving them, and
//! `check` compares a run's tables with those answers.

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
