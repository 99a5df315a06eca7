//! Decoding compressed images straight into runs.
