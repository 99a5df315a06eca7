//! Compressed masks give the answers of their cells.
