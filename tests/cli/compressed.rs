//! Compressed masks, which are decoded into runs.

use std::io::Write;

use crate::grid_formats::{forged_png, tiff};
use crate::support::Sandbox;

const ROWS: usize = 700;
const COLS: usize = 4001;

/// A disc beside a slanted coast, with rows of noise through both.
fn coast() -> Vec<u8> {
    let cell = |row: usize, col: usize| match row {
        600..640 => (row * 7919 + col * col) % 11 < 6,
        _ => row.abs_diff(300).pow(2) + col.abs_diff(500).pow(2) < 290 * 290 || col > 3000 + row,
    };
    (0..ROWS * COLS).map(|at| u8::from(cell(at / COLS, at % COLS))).collect()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn compressed_tiff(code: f64, strip: &[u8]) -> Vec<u8> {
    tiff(COLS, strip, &[(257, &[ROWS as f64]), (259, &[code])])
}

#[test]
fn every_codec_gives_the_answers_of_the_plain_file() {
    let cells = coast();
    let lines: Vec<u8> = cells.chunks(COLS).flat_map(|row| [&[0], row].concat()).collect();
    let mut lzw = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let sandbox = Sandbox::new();
    sandbox
        .write("a.pgm", [format!("P5 {COLS} {ROWS} 255\n").as_bytes(), &cells].concat())
        .write("b.png", forged_png(COLS as u32, ROWS as u32, false, &lines))
        .write("c.tif", compressed_tiff(5.0, &lzw.encode(&cells).unwrap()))
        .write("d.tif", compressed_tiff(8.0, &deflated(&cells)))
        .write("e.tif", compressed_tiff(50000.0, &zstd::bulk::compress(&cells, 1).unwrap()));
    for (job, columns) in [
        ("square . --top 2", "side,top,left"),
        ("rect . --invert --io read", "height,width,top,left"),
        ("info .", "set"),
    ] {
        let answers = sandbox.run(job).exits(0).columns(columns);
        let plain = &answers[..answers.len() / 5];
        assert!(answers.chunks(plain.len()).all(|answer| answer == plain), "{job}: {answers:?}");
    }
}

#[test]
fn a_large_mask_needs_no_temporary_room() {
    // Its bits would be past what is kept in memory.
    let (rows, row_bytes) = (9000, 1000);
    let mut row = vec![0; row_bytes];
    row[100..300].fill(0xff);
    let tags: [(u16, &[f64]); 3] = [(257, &[rows as f64]), (258, &[1.0]), (259, &[8.0])];
    let sandbox = Sandbox::new();
    sandbox.write("a.tif", tiff(8 * row_bytes, &deflated(&row.repeat(rows)), &tags));
    let ran = sandbox.shell("TMPDIR=absent $G square a.tif").exits(0);
    assert_eq!(ran.columns("side,top,left"), ["1600,0,800"]);
}

#[test]
fn a_wrong_checksum_is_an_error() {
    let mut strip = deflated(&coast());
    *strip.last_mut().unwrap() ^= 1;
    let ran = Sandbox::new().pipe("square -", compressed_tiff(8.0, &strip)).exits(1);
    assert!(ran.columns("error")[0].contains("strip 0: Deflate: the Adler-32"), "{ran:?}");
}
