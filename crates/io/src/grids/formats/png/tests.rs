use std::io::{Cursor, Write};

use gridmill_core::grid::CellTest;
use gridmill_core::grid::testing::edgy_length;
use gridmill_core::support::random::Random;

use super::*;
use crate::grids::runs::testing::{TestImage, assert_cells, cells_of, rule_of_first_band};
use gridmill_core::grid::CellRule;

/// The colour types of the specification, each with its bands and depths.
const TYPES: [(u8, usize, &[usize]); 5] = [
    (0, 1, &[1, 2, 4, 8, 16]),
    (2, 3, &[8, 16]),
    (3, 1, &[1, 2, 4, 8]),
    (4, 2, &[8, 16]),
    (6, 4, &[8, 16]),
];

type Chunk = (&'static [u8; 4], Vec<u8>);

fn file(chunks: &[Chunk]) -> Vec<u8> {
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in chunks.iter().chain([&(b"IEND", Vec::new())]) {
        let named = [&name[..], data].concat();
        bytes.extend((data.len() as u32).to_be_bytes().iter().chain(&named));
        bytes.extend(crc32fast::hash(&named).to_be_bytes());
    }
    bytes
}

fn header(image: &TestImage, colour: u8, is_interlaced: bool) -> Chunk {
    let [width, height] = [image.cols, image.rows].map(|side| (side as u32).to_be_bytes());
    let rest = [image.depth as u8, colour, 0, 0, is_interlaced.into()];
    (b"IHDR", [&width[..], &height, &rest].concat())
}

/// The rows with a filter chosen at random for each, as the specification defines them.
fn filtered(random: &mut Random, image: &TestImage, passes: &[Pass]) -> Vec<u8> {
    let unit = (image.bands * image.depth).div_ceil(8);
    let mut lines = Vec::new();
    for pass in passes {
        let mut above = Vec::new();
        for row in (pass.top..image.rows).step_by(pass.row_step).filter(|_| pass.left < image.cols)
        {
            let cols = (pass.left..image.cols).step_by(pass.col_step);
            let samples: Vec<_> = cols.flat_map(|col| image.pixel(row, col)).copied().collect();
            let bytes = image.store(&samples, true);
            let filter = random.below(5);
            lines.push(filter as u8);
            for (at, byte) in bytes.iter().enumerate() {
                let get =
                    |row: &[u8], back| i32::from(*row.get(at.wrapping_sub(back)).unwrap_or(&0));
                let near @ [left, up, corner] =
                    [get(&bytes, unit), get(&above, 0), get(&above, unit)];
                let paeth =
                    near.into_iter().min_by_key(|n| (left + up - corner - n).abs()).unwrap();
                lines.push(byte.wrapping_sub([0, left, up, (left + up) / 2, paeth][filter] as u8));
            }
            above = bytes;
        }
    }
    lines
}

fn deflate(bytes: &[u8], level: usize) -> Vec<u8> {
    let level = flate2::Compression::new(level as u32);
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), level);
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn load(file: Vec<u8>, rule: &CellRule, keeps_labels: bool) -> Result<Grid<'static>> {
    let input = Input::from_bytes("a.png", file);
    let image = open(&input, &Default::default())?.next().unwrap()?;
    cells_of(&image, rule, keeps_labels, None)
}

/// Asserts that the plain decoder finds the image in the file.
fn assert_library_reads(file: &[u8], image: &TestImage) {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut frame = vec![0; reader.output_buffer_size().unwrap()];
    let row_bytes = reader.next_frame(&mut frame).unwrap().line_size;
    for (row, bytes) in frame.chunks(row_bytes).enumerate() {
        let samples: Vec<_> =
            (0..image.cols).flat_map(|col| image.pixel(row, col)).copied().collect();
        assert!(bytes == image.store(&samples, true));
    }
}

#[test]
fn every_colour_type_depth_filter_and_interlace_gives_the_cells_and_labels() {
    let mut random = Random::new(1);
    let mut in_runs = 0;
    for (colour, bands, depths) in TYPES {
        for (&depth, case) in depths.iter().flat_map(|depth| (0..8).map(move |case| (depth, case)))
        {
            let widest = if case == 0 { 9 } else { 600 + 2400 / depth };
            let shape = [1 + random.below(40), edgy_length(&mut random, 8, widest)];
            let image = TestImage::new(&mut random, shape, bands, depth);
            let is_interlaced = case % 4 == 0;
            let passes = if is_interlaced { &Pass::ADAM7[..] } else { &[Pass::WHOLE] };
            let stream = deflate(&filtered(&mut random, &image, passes), random.below(10));
            let mut chunks = vec![header(&image, colour, is_interlaced)];
            chunks.extend((colour == 3).then(|| (b"PLTE", vec![9; 3 << depth])));
            let parts = stream.chunks(1 + random.below(2000));
            chunks.extend(parts.flat_map(|part| [(b"IDAT", part.to_vec()), (b"IDAT", Vec::new())]));
            let file = file(&chunks);
            assert_library_reads(&file, &image);

            let (rule, sets) = rule_of_first_band(&mut random);
            let cell = |row, col| {
                let pixel = image.pixel(row, col);
                let is_opaque = bands % 2 == 1 || pixel[bands - 1] != 0;
                (is_opaque && sets(pixel[0])).then_some(pixel[0] as i64)
            };
            assert_cells(&mut random, &load(file.clone(), &rule, true).unwrap(), true, cell);
            image.assert_samples(
                &mut random,
                open(&Input::from_bytes("a", file.clone()), &Default::default()).unwrap(),
            );
            let grid = load(file, &rule, false).unwrap();
            in_runs += usize::from(assert_cells(&mut random, &grid, false, cell));
        }
    }
    assert!((20..110).contains(&in_runs), "{in_runs}");
}

#[test]
fn a_colour_is_one_label_and_its_transparent_key_is_none() {
    let mut random = Random::new(2);
    let image = TestImage::new(&mut random, [60, 300], 3, 8);
    let pixels = (b"IDAT", deflate(&filtered(&mut random, &image, &[Pass::WHOLE]), 6));
    let key = image.pixel(59, 150);
    let transparency = (b"tRNS", key.iter().flat_map(|&value| [0, value as u8]).collect());
    let file = file(&[header(&image, 2, false), transparency, pixels]);
    let grid = load(file, &CellTest::Valid.into(), true).unwrap();
    assert_cells(&mut random, &grid, true, |row, col| {
        let pixel = image.pixel(row, col);
        (pixel != key).then_some((65536 * pixel[0] + 256 * pixel[1] + pixel[2]) as i64)
    });
}

#[test]
fn damage_is_an_error_and_a_loose_end_is_not() {
    let mut random = Random::new(3);
    let image = TestImage::new(&mut random, [20, 300], 1, 8);
    let lines = filtered(&mut random, &image, &[Pass::WHOLE]);
    let with_stream = |stream: &[u8]| file(&[header(&image, 0, false), (b"IDAT", stream.to_vec())]);
    let error = |file| load(file, &CellRule::default(), false).err().map(|error| error.to_string());
    let mut stream = deflate(&lines, 6);
    let sound = with_stream(&stream);
    // All but the IEND chunk is covered.
    for at in 0..sound.len() - 12 {
        let mut damaged = sound.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(error(damaged).is_some() && error(sound[..at].to_vec()).is_some(), "byte {at}");
    }
    assert_eq!(error(with_stream(&stream[..stream.len() - 4])), None);
    assert_eq!(error(with_stream(&[&stream[..], &[7; 5000]].concat())), None);
    assert_eq!(error(with_stream(&deflate(&lines.repeat(2), 6))), None);
    let short = error(with_stream(&deflate(&lines[..lines.len() - 1], 6)));
    assert_eq!(short.unwrap(), "row 19: the data ends before the last row");
    *stream.last_mut().unwrap() ^= 1;
    assert!(error(with_stream(&stream)).unwrap().contains("Adler-32"));
    let unknown = error(file(&[header(&image, 0, false), (b"QRST", Vec::new())]));
    assert_eq!(unknown.unwrap(), "byte 33: the QRST chunk is critical, and unknown");
    assert!(error(b"II*\0".to_vec()).unwrap().contains("png"));
}
