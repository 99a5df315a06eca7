//! The library's inflater, as the measure of ours.

use flate2::{Decompress, FlushDecompress, Status};

use super::{Inflater, Phase};
use crate::grids::runs::Decompressor;

/// What the library makes of a stream, if it finds it whole and sound.
pub(super) fn library(stream: &[u8], has_header: bool) -> Option<Vec<u8>> {
    let mut decoder = Decompress::new(has_header);
    let mut out = Vec::new();
    loop {
        out.reserve(64 << 10);
        let before = (decoder.total_in(), decoder.total_out());
        let rest = &stream[before.0 as usize..];
        match decoder.decompress_vec(rest, &mut out, FlushDecompress::None).ok()? {
            Status::StreamEnd => return Some(out),
            _ if (decoder.total_in(), decoder.total_out()) == before => return None,
            _ => {}
        }
    }
}

pub(super) fn plain_adler(bytes: &[u8]) -> u32 {
    let (sum, sum_of_sums) = bytes.iter().fold((1, 0), |(sum, sum_of_sums), &byte| {
        let sum = (sum + u32::from(byte)) % 65521;
        (sum, (sum_of_sums + sum) % 65521)
    });
    sum_of_sums << 16 | sum
}

/// Takes `bytes` as Deflate blocks, panics unless both inflaters make the same of them, and tells
/// whether they are sound. A fuzzer cannot guess a checksum, so ours is compared directly.
pub fn fuzz(bytes: &[u8]) -> bool {
    let checksum_room = [0; 4];
    let stream = [b"\x78\x9c", bytes, &checksum_room].concat();
    let expected = library(bytes, false);
    let piece_len = 1 + bytes.len() % 7 * 997;
    let mut inflater = Inflater::default();
    inflater.start(Box::new(std::io::Cursor::new(stream)));
    let mut out: Vec<u8> = Vec::new();
    // Without the fuzzing build's leniency, the checksum is the one fault of sound blocks.
    let is_sound = loop {
        let decoded = inflater.decode(piece_len);
        out.extend(&inflater.window[inflater.taken..inflater.filled]);
        inflater.taken = inflater.filled;
        if decoded.is_err() || inflater.is_over() {
            let reached_checksum = matches!(inflater.stage, Phase::Checksum | Phase::Ended);
            break reached_checksum;
        }
    };
    assert_eq!(is_sound, expected.is_some());
    if let Some(expected) = expected {
        assert!(out == expected, "the inflaters disagree");
        assert_eq!(inflater.checksum.value(), plain_adler(&out));
    }
    is_sound
}
