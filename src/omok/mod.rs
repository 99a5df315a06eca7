//! The five-in-a-row referee.
