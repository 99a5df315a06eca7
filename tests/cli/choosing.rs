//! The flags that choose cells.
