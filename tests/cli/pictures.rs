//! What `show` draws.
