//! Where a window fits among the set cells.
