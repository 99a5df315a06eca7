//! What `fit` on grids and `fit` on volumes share: which places are wanted, and their columns.

use gridmill_io::table::columns;

/// The windows that `fit` lists, counts or samples.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    All,
    /// Those of `--pack`.
    Packed,
    /// Those of `--cover`.
    Covering,
}

/// What is wanted of those windows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Places {
    All,
    Count,
    Sample { count: u64, seed: u64 },
}

impl Places {
    /// Gives a sample the seed of one item, so that equal items get different places.
    pub(super) fn for_item(self, name: super::ItemName<'_>) -> Self {
        match self {
            Self::Sample { count, seed } => Self::Sample { count, seed: name.seed(seed) },
            other => other,
        }
    }
}

columns! {
    pub(super) struct SetCells {
        set: u64,
    }

    pub(super) struct Count {
        places: u64,
    }
}
