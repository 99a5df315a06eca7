//! Grid formats.
