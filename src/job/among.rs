//! What `fit` shares between grids and volumes.

/// The windows that `fit` lists, counts or samples.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    All,
    Packed,
    Covering,
}
