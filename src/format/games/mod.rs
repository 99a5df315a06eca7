//! Game formats.
