//! Forced wins, and game archives as a database.
