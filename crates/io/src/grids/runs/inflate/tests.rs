use std::io::Write;

use flate2::write::ZlibEncoder;
use gridmill_core::support::random::Random;

use super::reference::{fuzz, library, plain_adler};
use super::*;
use crate::grids::runs::testing::{checked, stream_of_runs};

/// Inflates in pieces of the given lengths, until the stream ends.
fn ours(
    inflater: &mut Inflater,
    stream: &[u8],
    mut piece_len: impl FnMut() -> usize,
) -> Result<Vec<u8>> {
    inflater.start(Box::new(std::io::Cursor::new(stream.to_vec())));
    let mut out = Vec::new();
    while !inflater.is_over() {
        let len = piece_len();
        inflater.decode(len)?;
        out.extend(checked(inflater.take(len.min(inflater.filled - inflater.taken))?));
    }
    out.extend(inflater.take(inflater.filled - inflater.taken)?.bytes);
    inflater.finish(0)?;
    assert!(inflater.stage == Phase::Ended);
    Ok(out)
}

/// Compresses at a level, sometimes with flushes, which end blocks and add empty ones.
fn deflate(random: &mut Random, bytes: &[u8], level: u32) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(level));
    for part in bytes.chunks([700, 40_000, usize::MAX][random.below(3)]) {
        encoder.write_all(part).unwrap();
        encoder.flush().unwrap();
    }
    encoder.finish().unwrap()
}

#[test]
fn streams_of_every_level_inflate_on_every_instruction_set() {
    let mut random = Random::new(1);
    for (name, level) in simd::levels() {
        let mut inflater = Inflater { level, ..Inflater::default() };
        for case in 0..40 {
            let len = random.below([10, 3000, 100_000, 600_000][case / 10]);
            let bytes = stream_of_runs(&mut random, len);
            let stream = deflate(&mut random, &bytes, case as u32 % 10);
            let longest = [50, 5000, 300_000][random.below(3)];
            let inflated = ours(&mut inflater, &stream, || 1 + random.below(longest));
            assert!(inflated.unwrap() == bytes, "{name}, case {case}");
        }
    }
}

#[test]
fn a_damaged_or_cut_stream_is_judged_as_the_library_judges_it() {
    let mut random = Random::new(2);
    let mut inflater = Inflater::default();
    let mut refused = 0;
    for case in 0..150 {
        let len = random.below(6000);
        let bytes = stream_of_runs(&mut random, len);
        let sound = deflate(&mut random, &bytes, case % 10);
        assert!(fuzz(&sound[2..sound.len() - 4]));
        for _ in 0..20 {
            let mut stream = sound.clone();
            let at = random.below(stream.len());
            match random.below(4) {
                0 => stream.truncate(at),
                _ => stream[at] ^= 1 << random.below(8),
            }
            let inflated = ours(&mut inflater, &stream, || 1000).ok();
            assert!(inflated == library(&stream, true), "case {case}, byte {at}");
            refused += usize::from(inflated.is_none());
            fuzz(stream.get(2..).unwrap_or_default());
        }
    }
    assert!(refused > 2500);
}

#[test]
fn the_checksum_of_bytes_and_runs_is_the_plain_one() {
    let mut random = Random::new(3);
    for (name, level) in simd::levels() {
        let mut checksum = Adler::START;
        let mut bytes = Vec::new();
        for case in 0..60 {
            let len = random.below(5000);
            // The greatest bytes come nearest to overflowing a lane.
            let part =
                if case % 3 == 0 { vec![0xff; len] } else { stream_of_runs(&mut random, len) };
            checksum.add_bytes(level, &part);
            bytes.extend(part);
            let (byte, len) = (random.next() as u8, random.below(9000));
            checksum.add_run(byte, len);
            bytes.resize(bytes.len() + len, byte);
        }
        assert_eq!(checksum.value(), plain_adler(&bytes), "{name}");
    }
}
