//! The largest circle of set cells.
