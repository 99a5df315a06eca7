//! The groups of set cells that are joined through their sides.
