//! Every grid format gives the answer of the cells that it stores.

use std::io::Write;

use crate::support::{Sandbox, parse_csv, shared};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/grids");

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

pub fn png(width: usize, colour: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let (mut bytes, height) = (Vec::new(), samples.len() / colour.samples() / width);
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(colour);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

/// A PNG with a hand-made header, and `pixels` as its filtered rows.
pub fn forged_png(width: u32, height: u32, interlaced: bool, pixels: &[u8]) -> Vec<u8> {
    let mut deflated = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    deflated.write_all(pixels).unwrap();
    let header =
        [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 0, 0, 0, interlaced.into()]]
            .concat();
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in
        [(b"IHDR", header), (b"IDAT", deflated.finish().unwrap()), (b"IEND", vec![])]
    {
        let chunk = [&name[..], &data].concat();
        bytes.extend((data.len() as u32).to_be_bytes().iter().chain(&chunk));
        bytes.extend(crc32fast::hash(&chunk).to_be_bytes());
    }
    bytes
}

/// A TIFF of one strip of bytes. `tags` replace the usual ones; those of GeoTIFF are doubles.
pub fn tiff(width: usize, strip: &[u8], tags: &[(u16, &[f64])]) -> Vec<u8> {
    let len = strip.len() as f64;
    let usual = [
        (256, [width as f64]),
        (257, [len / width as f64]),
        (258, [8.0]),
        (273, [8.0]),
        (279, [len]),
    ];
    let mut all: std::collections::BTreeMap<_, &[f64]> =
        usual.iter().map(|(tag, v)| (*tag, &v[..])).collect();
    all.extend(tags.iter().copied());
    let (mut bytes, mut directory) = ([b"II*\0\0\0\0\0", strip].concat(), vec![all.len() as u8, 0]);
    for (tag, values) in all {
        let (kind, mut data): (u16, Vec<u8>) = match tag {
            33550 | 33922 | 34264 => (12, values.iter().flat_map(|v| v.to_le_bytes()).collect()),
            _ => (4, values.iter().flat_map(|&v| (v as u32).to_le_bytes()).collect()),
        };
        if data.len() > 4 {
            let offset = (bytes.len() as u32).to_le_bytes();
            bytes.append(&mut data);
            data.extend(offset);
        }
        directory.extend([tag.to_le_bytes(), kind.to_le_bytes()].as_flattened());
        directory.extend((values.len() as u32).to_le_bytes().iter().chain(&data));
    }
    let offset = (bytes.len() as u32).to_le_bytes();
    bytes[4..8].copy_from_slice(&offset);
    [bytes, directory, vec![0; 4]].concat()
}

#[test]
#[ignore = "needs ../shared"]
fn real_masks_match_their_expected_answers() {
    let masks = shared("masks");
    let mut expected = parse_csv(&std::fs::read_to_string(masks.join("expected.csv")).unwrap());
    expected.sort_by_key(|row| row["path"].clone());
    let mut paths: Vec<_> = expected.iter().map(|row| row["path"].as_str()).collect();
    paths.dedup();
    for (job, columns, names) in [
        ("square --count", "rows,cols,side,top,left,squares", "rows,cols,side,top,left,squares"),
        ("rect", "area", "rect_area"),
    ] {
        let script = format!("cd '{}' && $G {job} {}", masks.display(), paths.join(" "));
        let found = Sandbox::new().shell(&script).exits(0).columns(&format!("path,item,{columns}"));
        assert_eq!(found.len(), expected.len());
        for (found, row) in found.iter().zip(&expected) {
            let names = ["path", "item"].into_iter().chain(names.split(','));
            assert_eq!(*found, names.map(|name| row[name].as_str()).collect::<Vec<_>>().join(","));
        }
    }
}

#[test]
fn every_encoding_of_one_pattern_gives_its_answer() {
    let ran = Sandbox::new().shell(&format!("$G square --count --stored '{FIXTURES}'")).exits(0);
    let answers = ran.columns("rows,cols,side,top,left,squares");
    // The compressed archive holds three grids; masks and overviews are none.
    assert_eq!(answers.len(), std::fs::read_dir(FIXTURES).unwrap().count() + 2);
    assert!(answers[0].starts_with("21,43,"));
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{}", ran.stdout);
}

#[test]
fn interlace_passes_land_in_their_places() {
    // The passes of a 3x3 image hold the cells 0; none; none; 2; 6 8; 1, 7; and 3 4 5.
    let pixels = [0, 0, 0, 9, 0, 0, 9, 0, 9, 0, 0, 0, 0, 9, 9];
    let ran = Sandbox::new().pipe("square - --count", forged_png(3, 3, true, &pixels));
    assert_eq!(ran.exits(0).columns("side,top,left,squares"), ["2,0,1,6"]);
}

#[test]
fn flags_change_the_rule_but_never_set_transparent_cells() {
    let sandbox = Sandbox::new();
    let rgba = [[0, 0, 0, 255], [9, 0, 0, 255], [0, 200, 0, 1], [9, 9, 9, 0], [0, 0, 0, 0]];
    sandbox.write("a.png", png(5, png::ColorType::Rgba, rgba.as_flattened()));
    sandbox.write("b.txt", "0 -3 9 200 nan\n").write("c.pbm", b"P4 5 1\n\xc7");
    for (flags, set) in [
        ("", ["2", "3", "2"]),
        ("--invert", ["1", "1", "3"]),
        ("--valid", ["3", "4", "5"]),
        ("--threshold 9.5 --stored", ["1", "1", "0"]),
        ("--threshold -3", ["3", "4", "5"]),
        ("--value -3,9 --stored", ["1", "2", "0"]),
        ("--band 1 --invert", ["2", "1", "3"]),
    ] {
        assert_eq!(sandbox.run(&format!("info . {flags}")).exits(0).columns("set"), set, "{flags}");
    }
    assert!(sandbox.run("info b.txt --band 2").exits(1).stdout.contains("no band 2"));
    sandbox.run("info b.txt --valid --threshold 1").exits(2);
}

#[test]
fn info_tells_what_was_understood() {
    let ran = Sandbox::new().pipe("info - --threshold 0.5", fixture("float_nodata.tif")).exits(0);
    assert_eq!(
        ran.columns("format,rows,cols,sample,rule"),
        ["tiff (Deflate, strips),21,43,float32,value >= 0.5, unless nodata (-3.4e38)"]
    );
    assert_eq!(Sandbox::new().pipe("info -", "0 1 1 1").columns("set,share"), ["3,0.75"]);
}

#[test]
fn saved_as_variants_give_the_clean_answer() {
    let sandbox = Sandbox::new();
    let clean = "0,1,1\n1,1,1\n1,0,1\n";
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t").replace('\n', "\r\n"));
    sandbox
        .write("clean.csv", clean)
        .write("BOM.CSV", format!("\u{feff}Floor plan\na,b,c\n{clean}"));
    sandbox
        .write("unicode.txt", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.write("german.csv", clean.replace(',', ",0;").replace('\n', ";\r\n\r\n") + ";;\r\n");
    sandbox.write("words.tsv", clean.replace('0', "FALSE").replace('1', "TRUE").replace(',', "\t"));
    sandbox.write("packed.csv.zst", zstd::encode_all(clean.as_bytes(), 1).unwrap());
    sandbox.write("notes.txt", "These are the same grid.\n").write("settings.json", "{\"a\": [1]}");
    assert_eq!(
        sandbox.run("square .").exits(0).columns("rows,cols,side,top,left"),
        ["3,3,2,0,1"; 6]
    );
}

fn npy_header(descr: &str, fortran: &str, rows: usize, cols: usize) -> Vec<u8> {
    let text = format!("{{'descr':'{descr}','fortran_order':{fortran},'shape':({rows},{cols})}}\n");
    [b"\x93NUMPY\x01\0", &[text.len() as u8, 0][..], text.as_bytes()].concat()
}

#[test]
fn large_arrays_give_one_answer_in_either_order_and_by_either_io() {
    let (sandbox, rows, cols) = (Sandbox::new(), 1100usize, 1300usize);
    let cell = |row: usize, col: usize| u8::from(!(row * 31 + col * col).is_multiple_of(997));
    for (order, by_rows) in [("False", true), ("True", false)] {
        let mut bytes = npy_header("|u1", order, rows, cols);
        let at = |at| if by_rows { cell(at / cols, at % cols) } else { cell(at % rows, at / rows) };
        bytes.extend((0..rows * cols).map(at));
        sandbox.write(format!("{order}.npy"), bytes);
    }
    for (job, columns) in [
        ("square", "side,top,left"),
        ("square --count", "side,top,left,squares"),
        ("square --algorithm bitwise", "side,top,left"),
        ("square --top 2", "side,top,left"),
        ("rect", "height,width,top,left"),
        ("rect --min-size 40x3", "height,width,top,left"),
        ("rect --aspect 2:3", "height,width,top,left"),
        ("chess", "reason,row,col"),
        ("info", "rows,cols,set"),
    ] {
        let answer = |file: &str| sandbox.run(&format!("{job} {file}")).exits(0).columns(columns);
        let expected = answer("False.npy --io mmap");
        for file in ["False.npy --io read", "True.npy --io mmap", "True.npy --io read"] {
            assert_eq!(answer(file), expected, "{job} {file}");
        }
    }
}

#[test]
fn an_array_in_fortran_order_is_solved_without_a_temporary_file() {
    // Packed, these cells are too many to keep in memory.
    let (sandbox, side) = (Sandbox::new(), 8200);
    let header = npy_header("|b1", "True", side, side);
    sandbox.write("a.npy", [&header[..], &[0, 1]].concat());
    let file = std::fs::File::options().write(true).open(sandbox.path("a.npy")).unwrap();
    file.set_len((header.len() + side * side) as u64).unwrap();
    let run = |job: &str| sandbox.shell(&format!("TMPDIR=absent $G {job} a.npy"));
    assert_eq!(run("square").exits(0).columns("side,top,left"), ["1,1,0"]);
    assert_eq!(run("rect").exits(0).columns("area,top,left"), ["1,1,0"]);
    assert_eq!(run("chess").exits(0).columns("reason,row,col"), ["pattern,1,1"]);
    assert!(run("square --top 2").exits(1).columns("error")[0].contains("TMPDIR"));
}

#[test]
fn the_example_grids_are_valid() {
    let script = format!("$G info '{}/datasets/grids'", env!("CARGO_MANIFEST_DIR"));
    let ran = Sandbox::new().shell(&script).exits(0);
    assert!(ran.stdout.contains("office.yaml") && !ran.stdout.contains("office.png"));
}
