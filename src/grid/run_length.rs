//! Grids stored as runs of equal values.
