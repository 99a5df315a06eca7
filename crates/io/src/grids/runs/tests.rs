use crate::grids::scanline::WIDEST_UNIT;
use std::io::{BufReader, Cursor};

use gridmill_core::grid::testing::{edgy_length, pattern};
use gridmill_core::support::random::Random;
use gridmill_core::support::simd;
use weezl::{BitOrder, encode::Encoder};

use super::cut::expand;
use super::testing::{assert_cells, checked, stream_of_runs};
use super::*;
use crate::bytes::Input;

#[test]
fn cutting_finds_the_runs_on_every_instruction_set() {
    let mut random = Random::new(1);
    for (name, level) in simd::levels() {
        for case in 0..400 {
            let unit = 1 + case % WIDEST_UNIT;
            let len = (72 + edgy_length(&mut random, 64, 900)).next_multiple_of(unit);
            let row = stream_of_runs(&mut random, len);
            let units: Vec<_> = row.chunks(unit).collect();
            let count = units.chunk_by(|unit, next| unit == next).count();
            let mut runs = Vec::new();
            assert!(!cut(level, row[..].into(), unit, count - 1, &mut runs), "{name}, case {case}");
            assert!(cut(level, row[..].into(), unit, count, &mut runs), "{name}, case {case}");
            let mut again = vec![0xa5; len];
            expand(&runs, unit, &mut again);
            assert_eq!((runs.len(), again), (count, row), "{name}, case {case}");
        }
    }
}

/// Asserts that `stream` gives `bytes` in pieces of any length, and then no more.
fn assert_decodes(
    random: &mut Random,
    decoder: &mut dyn Decompressor,
    stream: &[u8],
    bytes: &[u8],
) {
    decoder.start(Box::new(Cursor::new(stream.to_vec())));
    let longest = [40, 5000, 100_000][random.below(3)];
    for piece in bytes.chunks(1 + random.below(longest)) {
        assert!(checked(decoder.take(piece.len()).unwrap()) == piece);
    }
    assert_eq!(decoder.take(1).err(), Some(ends_early()));
}

#[test]
fn the_runs_that_a_decompressor_notes_do_not_change_the_cut() {
    let mut random = Random::new(7);
    let mut inflater = Inflater::default();
    let (mut noted, mut plain) = (Vec::new(), Vec::new());
    for case in 0..80 {
        let unit = 1 + case % WIDEST_UNIT;
        let row_bytes = unit * (72 + random.below(1000));
        let bytes = stream_of_runs(&mut random, 10 * row_bytes);
        inflater.start(Box::new(BufReader::new(flate2::read::ZlibEncoder::new(
            Cursor::new(bytes),
            Default::default(),
        ))));
        for rows in [1, 4, 5] {
            let mut block = inflater.take(rows * row_bytes).unwrap();
            for _ in 0..rows {
                let row = block.advance(row_bytes);
                assert!(cut(simd::level(), row, unit, usize::MAX, &mut noted));
                assert!(cut(simd::level(), row.bytes.into(), unit, usize::MAX, &mut plain));
                assert_eq!(noted, plain);
            }
        }
    }
}

#[test]
fn lzw_gives_what_the_library_encoded_and_survives_damage() {
    let mut random = Random::new(2);
    let mut lzw = Lzw::default();
    for case in 0..60 {
        let len = 1 + random.below([300, 30_000, 900_000][case % 3]);
        let bytes = stream_of_runs(&mut random, len);
        let mut stream = Encoder::with_tiff_size_switch(BitOrder::Msb, 8).encode(&bytes).unwrap();
        assert_decodes(&mut random, &mut lzw, &stream, &bytes);

        let at = random.below(stream.len());
        stream[at] ^= 1 << random.below(8);
        let mut expected = Vec::new();
        let mut library = weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8);
        _ = library.into_vec(&mut expected).decode(&stream);
        lzw.start(Box::new(Cursor::new(stream)));
        assert!(lzw.take(len).ok().map(checked) == expected.get(..len), "case {case}");
    }
}

#[test]
fn lzw_goes_on_with_a_full_table() {
    let mut random = Random::new(3);
    let mut bytes: Vec<u8> = (0..4000).map(|_| random.next() as u8).collect();
    let mut codes: Vec<usize> = bytes.iter().map(|&byte| byte.into()).collect();
    // After single bytes, each free code stands for two that follow one another.
    for _ in 0..200_000 {
        let pair = random.below(4096 - 258);
        codes.push(258 + pair);
        bytes.extend_from_within(pair..pair + 2);
    }
    let mut bits = Vec::new();
    for (index, code) in codes.into_iter().enumerate() {
        let width = 9 + [254, 766, 1790].iter().filter(|&&first| index >= first).count();
        bits.extend((0..width).rev().map(|bit| (code >> bit & 1) as u8));
    }
    bits.resize(bits.len().next_multiple_of(8), 0);
    let stream: Vec<u8> =
        bits.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)).collect();
    for _ in 0..4 {
        assert_decodes(&mut random, &mut Lzw::default(), &stream, &bytes);
    }
}

#[test]
fn packbits_packets_may_cross_rows() {
    let mut random = Random::new(4);
    let mut decoder = PackBits::default();
    for _ in 0..20 {
        let (mut stream, mut bytes) = (Vec::new(), Vec::new());
        for _ in 0..random.below(3000) {
            let header = random.next() as u8;
            let (stored, copies) = match header {
                ..128 => (usize::from(header) + 1, 1),
                128 => (0, 0),
                _ => (1, 257 - usize::from(header)),
            };
            let packet: Vec<_> = (0..stored).map(|_| random.next() as u8).collect();
            stream.push(header);
            stream.extend(&packet);
            bytes.extend(packet.repeat(copies));
        }
        assert_decodes(&mut random, &mut decoder, &stream, &bytes);
    }
}

#[test]
fn slabs_in_any_order_and_with_gaps_make_a_grid_no_larger_than_its_bits() {
    let mut random = Random::new(5);
    let mut in_runs = 0;
    for _ in 0..60 {
        let (rows, cols) = (1 + random.below(120), edgy_length(&mut random, 64, 1500));
        let bitmap = pattern(&mut random, rows, cols);
        let builder = GridBuilder::new(cols, false);
        let height = 1 + random.below(40);
        let gap = random.below(8);
        for top in (0..rows).step_by(height).rev().filter(|top| top / height != gap) {
            let mut writer = builder.rows_from(top);
            for row in top..rows.min(top + height) {
                let draft = writer.draft().unwrap();
                if random.chance(0.02) {
                    bitmap.grid().source().fill(
                        row..row + 1,
                        0..cols.div_ceil(8),
                        draft.packed_rows(1),
                    );
                    continue;
                }
                let set = (0..cols as u32).filter(|&col| bitmap.get(row, col as usize));
                set.for_each(|col| draft.push(col, col + 1, 0));
                draft.end_row();
            }
            writer.flush().unwrap();
        }
        assert!(builder.stored_bytes() <= rows * cols.div_ceil(8));
        let grid = builder.finish(&Input::from_bytes("a", Vec::new()), rows).unwrap();
        let cell = |row, col| (row / height != gap && bitmap.get(row, col)).then_some(0);
        in_runs += usize::from(assert_cells(&mut random, &grid, false, cell));
    }
    assert!((10..50).contains(&in_runs), "{in_runs}");
}

#[test]
fn labels_survive_noise_and_the_move_to_a_file() {
    let (rows, cols) = (360, 2100);
    let cell = |row: usize, col: usize| Some((row * col + col) as i64 - 7).filter(|_| col != row);
    let builder = GridBuilder::new(cols, true);
    let mut writer = builder.rows_from(0);
    for row in 0..rows {
        let draft = writer.draft().unwrap();
        for col in (0..cols).filter(|&col| col != row) {
            draft.push(col as u32, col as u32 + 1, cell(row, col).unwrap());
        }
        draft.end_row();
    }
    writer.flush().unwrap();
    assert!(builder.stored_bytes() > 8 << 20);
    let grid = builder.finish(&Input::from_bytes("a", Vec::new()), rows).unwrap();
    assert_cells(&mut Random::new(6), &grid, true, cell);
}

#[test]
fn labelled_rows_that_are_alike_are_stored_once_with_labels_as_short_as_they_need() {
    let (rows, cols) = (24, 50);
    for (first, label_bytes) in [(0, 1), (250, 2), (70_000, 4), (1 << 40, 8), (-9, 8)] {
        // Four kinds of row come six times each, and one of them is clear.
        let cell =
            |row: usize, col: usize| Some(first + (row / 6 + col) as i64).filter(|_| row / 6 != 1);
        let builder = GridBuilder::new(cols, true);
        let mut writer = builder.rows_from(0);
        for row in 0..rows {
            let draft = writer.draft().unwrap();
            for (col, label) in (0..cols).filter_map(|col| Some((col as u32, cell(row, col)?))) {
                draft.push(col, col + 1, label);
            }
            draft.end_row();
        }
        writer.flush().unwrap();
        assert_eq!(builder.stored_bytes(), 8 * rows + 3 * cols * (8 + label_bytes));
        let grid = builder.finish(&Input::from_bytes("a", Vec::new()), rows).unwrap();
        assert_cells(&mut Random::new(8), &grid, true, cell);
    }
}
