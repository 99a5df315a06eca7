//! The shortest win by continuous fours.
