//! Five-in-a-row games as recorded.
