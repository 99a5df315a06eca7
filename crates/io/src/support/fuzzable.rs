//! What a fuzzing build changes, so that inputs of a few KiB reach every path of a parser.

/// The size of a piece of work, which may be anything without changing the result.
pub const fn piece(size: usize) -> usize {
    if cfg!(fuzzing) { 200 } else { size }
}

/// Whether a checksum is the stored one. A fuzzer cannot guess it, but a faulty writer can.
pub fn checksum_holds(computed: u32, stored: u32) -> bool {
    computed == stored || cfg!(fuzzing)
}
