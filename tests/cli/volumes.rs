//! `box` and `fit` on volumes, and the formats that hold them, as their main writers write them.

use std::fs;
use std::path::Path;

use crate::support::{Sandbox, parse_csv, shared};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/volumes");
const BOX: &str = "depth,height,width,front,top,left";

/// As in tests/fixtures/make_volumes.py.
pub fn pattern(z: usize, y: usize, x: usize) -> u8 {
    let is_set = !(z + 2 * y + 3 * x).is_multiple_of(41) && (x < 16 || y >= 8);
    ((z / 4 + y / 7 + x / 9) % 4) as u8 * u8::from(is_set)
}

/// An array of bytes whose last three axes are slices, rows and columns.
fn npy(shape: &[usize], value: impl Fn(usize, usize, usize) -> u8) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let fields = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({sides})}}\n");
    let [rows, cols] = *shape.last_chunk().unwrap();
    let cells = (0..shape.iter().product())
        .map(|at: usize| value(at / cols / rows, at / cols % rows, at % cols));
    [
        &b"\x93NUMPY\x01\0"[..],
        &[fields.len() as u8, 0],
        fields.as_bytes(),
        &cells.collect::<Vec<_>>(),
    ]
    .concat()
}

pub fn with_fixtures() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in walkdir::WalkDir::new(FIXTURES).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            sandbox
                .write(file.path().strip_prefix(FIXTURES).unwrap(), fs::read(file.path()).unwrap());
        }
    }
    sandbox
}

/// Every set cell of `pattern` as its item, label, slice, row and column. A second item has the
/// cells of label 2.
fn cells_of(items: usize) -> Vec<String> {
    let all = || (0..6 * 20 * 24).map(|at| (at / 480, at / 24 % 20, at % 24));
    let parts =
        [(0, 1, 1), (0, 2, 2), (0, 3, 3), (1, 1, 2)].into_iter().filter(|part| part.0 < items);
    let of_part = |(item, label, value): (usize, u8, u8)| {
        all()
            .filter(move |&(z, y, x)| pattern(z, y, x) == value)
            .map(move |(z, y, x)| format!("{item},{label},{z},{y},{x}"))
    };
    parts.flat_map(of_part).collect()
}

#[test]
fn every_format_gives_every_cell() {
    let sandbox = with_fixtures();
    let single = "matrix.nii.gz quaternion_2.nii.gz pair.hdr.gz gzip.nrrd detached.nhdr text.nrrd blosclz_2.zarr \
                  lz4_2.zarr zlib_2.zarr zstd_2.zarr fortran_2.zarr lz4_block_2.zarr turned_3.zarr shards_3.zarr pages.tif";
    let double = "layers.seg.nrrd ome.zarr imagej.tif channels.ome.tif shaped.tif";
    for (items, names) in [(1, single), (2, double)] {
        for name in names.split(' ') {
            let ran = sandbox.run(&format!("fit {name} --size 1x1x1 --each label")).exits(0);
            assert!(ran.columns("item,label,front,top,left") == cells_of(items), "{name}");
            let slices = sandbox.run(&format!("info {name}")).exits(0);
            assert_eq!(slices.columns("rows,cols"), vec!["20,24"; 6 * items], "{name}");
        }
    }
}

#[test]
fn a_box_lies_where_its_file_says() {
    let sandbox = with_fixtures();
    let world = "centre_x,centre_y,centre_z,map_depth,map_height,map_width,map_volume";
    for (names, numbers, unit) in [
        (
            "matrix.nii.gz quaternion_2.nii.gz pair.hdr.gz gzip.nrrd",
            [28.0, 5.75, 1.0, 16.0, 6.0, 6.0, 576.0],
            "mm",
        ),
        ("ome.zarr", [45.75, -8.0, 13.0, 16.0, 6.0, 6.0, 576.0], "um"),
        ("imagej.tif channels.ome.tif", [15.75, 2.0, 6.0, 16.0, 6.0, 6.0, 576.0], "um"),
    ] {
        for name in names.split(' ') {
            let flags =
                format!("--valid --window 0,9,3x4 --size 16x6x6{unit} --stride 4x1x1 --world");
            let ran = sandbox.run(&format!("fit {name} {flags}")).exits(0);
            assert_eq!(
                ran.columns(&format!("{BOX},unit"))[0],
                format!("4,3,4,0,0,9,{unit}"),
                "{name}"
            );
            for (found, expected) in ran.columns(world)[0].split(',').zip(numbers) {
                assert!((found.parse::<f64>().unwrap() - expected).abs() < 0.02, "{name}: {found}");
            }
        }
    }
    assert!(
        sandbox.run("box pages.tif --min-size 1x1x1mm").exits(1).stdout.contains("size of a cell")
    );
    assert!(sandbox.run("box times.tif").exits(1).stdout.contains("--stack"));
    assert_eq!(sandbox.run("box times.tif --stack").exits(0).columns("slices"), ["6"]);
    assert_eq!(sandbox.run("box ome.zarr --array 1").exits(0).columns("rows,cols"), ["10,12"; 2]);
}

#[test]
fn the_flags_choose_cells_in_three_dimensions() {
    let sandbox = Sandbox::new();
    // Two blocks, the first with a hole and the second of another label.
    let blocks = |z, y, x| match (z, y, x) {
        (2, 2, 2) => 0,
        (..5, ..6, ..7) => 1,
        (1..3, _, 9..) => 2,
        _ => 0,
    };
    sandbox
        .write("a.npy", npy(&[6, 8, 12], blocks))
        .write("front.npy", npy(&[6, 8, 12], |z, _, _| u8::from(z < 1)));
    sandbox.write("flat.npy", npy(&[8, 12], |_, y, _| u8::from(y >= 4)));
    sandbox.write("two.npy", npy(&[2, 3, 8, 12], blocks));
    for (flags, expected) in [
        ("a.npy", &["5,6,4,0,0,3"][..]),
        ("a.npy --fill-holes 1", &["5,6,7,0,0,0"]),
        ("a.npy --cube", &["4,4,4,0,0,3"]),
        ("a.npy --min-size 1x7x1", &["2,8,3,1,0,9"]),
        ("a.npy --min-size 6x1x1", &["0,0,0,,,"]),
        ("a.npy --each label", &["5,6,4,0,0,3", "2,8,3,1,0,9"]),
        ("a.npy --each region --min-cells 100", &["5,6,4,0,0,3"]),
        ("a.npy --at 1,7,10", &["2,8,3,1,0,9"]),
        ("a.npy --at 1,7,10 --each label", &["2,8,3,1,0,9"]),
        ("a.npy --margin 1", &["3,4,2,1,1,4"]),
        ("a.npy --margin 1 --window 0,5,8x1", &["3,4,1,1,1,5"]),
        ("a.npy --exclude front.npy", &["4,6,4,1,0,3"]),
        ("a.npy --within flat.npy", &["5,2,7,0,4,0"]),
        ("a.npy --value 3 --each region", &["0,0,0,,,"]),
        ("two.npy", &["2,6,7,0,0,0", "2,6,7,0,0,0"]),
        ("two.npy --common --value 2", &["0,0,0,,,"]),
    ] {
        assert_eq!(sandbox.run(&format!("box {flags}")).exits(0).columns(BOX), expected, "{flags}");
    }
    let places = |flags: &str| sandbox.run(&format!("fit a.npy {flags}")).exits(0);
    assert_eq!(places("--size 5x6x3 --count").columns("places"), ["2"]);
    assert_eq!(places("--size 5x6x7 --share 0.99").columns("front,top,left,set"), ["0,0,0,209"]);
    assert_eq!(places("--size 1x1x1 --sample 9 --each label").rows().len(), 18);
    assert_eq!(sandbox.run("box a.npy --format answer").stdout, "120\n");
    sandbox.run("fit a.npy --size 2x2x2 --nearest 0,0").exits(2);
    sandbox.run("rect a.npy --min-size 2x2x2").exits(2);
}

#[test]
fn a_missing_chunk_is_the_fill_value_only_if_there_is_one_and_a_damaged_one_is_an_error() {
    let sandbox = with_fixtures();
    let error_of =
        |name: &str| sandbox.run(&format!("box {name}")).exits(1).columns("error").concat();
    let described = sandbox.text("fortran_2.zarr/.zarray");
    assert!(!sandbox.path("fortran_2.zarr/0.0.1").exists());
    sandbox.write(
        "fortran_2.zarr/.zarray",
        described.replace("\"fill_value\": 0.0", "\"fill_value\": null"),
    );
    assert!(error_of("fortran_2.zarr").contains("chunk 0.0.1: it is missing"));
    for (name, chunk) in
        [("zstd_2.zarr", "0.0.0"), ("turned_3.zarr", "c/0/0/0"), ("shards_3.zarr", "c/0/0/0")]
    {
        let stored = sandbox.read(&format!("{name}/{chunk}"));
        for len in [0, stored.len() - 1] {
            sandbox.write(format!("{name}/{chunk}"), &stored[..len]);
            assert!(error_of(name).contains(&format!("chunk {chunk}")), "{name} {len}");
        }
    }
    let cut = sandbox.read("detached.raw");
    sandbox.write("detached.raw", &cut[1..]);
    assert!(error_of("detached.nhdr").contains("cut short"));
}

#[test]
fn volumes_go_through_run_shards_and_resume() {
    let sandbox = Sandbox::new();
    sandbox.run("gen volume --size 9x20x70 --files 5 -o data").exits(0);
    sandbox.run("run data --jobs rect,box").exits(0);
    assert!(sandbox.run("check data results").exits(0).stdout.contains("5 of 5"));
    let whole = sandbox.run("box data").exits(0).stdout;
    assert_eq!(sandbox.text("results/box.csv"), whole);
    sandbox.run("box data --shard 0/2 -o a.csv").exits(0);
    sandbox.run("box data --shard 1/2 -o b.csv").exits(0);
    assert_eq!(sandbox.run("merge a.csv b.csv").exits(0).stdout, whole);

    let sandbox = with_fixtures();
    sandbox.run("box turned_3.zarr -o t.csv").exits(0);
    let before = sandbox.text("t.csv");
    fs::remove_file(sandbox.path("turned_3.zarr/c/0/0/0")).unwrap();
    sandbox.run("box turned_3.zarr -o t.csv --resume").exits(0);
    assert_ne!(sandbox.text("t.csv"), before);
    sandbox.run("show ome.zarr --job box --each label -o box.png").exits(0);
    assert!(sandbox.read("box.png").starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "needs ../shared"]
fn real_volumes_have_the_expected_boxes() {
    let folder = shared("volumes");
    let expected = parse_csv(&fs::read_to_string(folder.join("expected.csv")).unwrap());
    let found = Sandbox::new().run(&format!("box {} --each label", folder.display())).rows();
    for row in expected {
        let is_same = |other: &&crate::support::Row| {
            Path::new(&other["path"]).ends_with(&row["path"]) && other["label"] == row["label"]
        };
        let other = found.iter().find(is_same).unwrap();
        assert!(row.iter().all(|(name, value)| name == "path" || other[name] == *value), "{row:?}");
    }
}

/// The rows of `fit --size 1` in a file, without its path: every set cell, with its label and place.
fn placed_cells(sandbox: &Sandbox, path: &str, more: &str) -> Vec<String> {
    let command = format!("fit {path} --size 1x1x1 --each label --world {more}");
    let mut cells = sandbox.run(&command).columns("item,label,centre_x,centre_y,centre_z");
    let round = |text: &str| format!("{:.3}", text.parse::<f64>().unwrap() + 1e-4);
    cells.iter_mut().for_each(|row| *row = row.split(',').map(round).collect::<Vec<_>>().join(","));
    cells
}

#[test]
fn a_patch_has_its_sources_values_in_their_place() {
    let sandbox = with_fixtures();
    for (index, (source, ending)) in [
        ("matrix.nii.gz", ".nii.gz"),
        ("quaternion_2.nii.gz", ".nii.gz"),
        ("gzip.nrrd", ".nrrd"),
        ("imagej.tif", ".tif"),
        ("ome.zarr", ".tif"),
    ]
    .into_iter()
    .enumerate()
    {
        let command = format!("fit {source} --size 3x9x11 --share 0.5 --sample 1 --cut out{index}");
        let name = sandbox.run(&command).columns("file").remove(0);
        assert!(name.ends_with(ending), "{name}");
        let (patch, whole) = (
            placed_cells(&sandbox, &format!("out{index}/{name}"), ""),
            placed_cells(&sandbox, source, ""),
        );
        assert!(patch.len() >= 149 && patch.iter().all(|cell| whole.contains(cell)), "{source}");
    }
}

#[test]
fn patches_make_one_array_with_every_volume_of_the_source() {
    let sandbox = Sandbox::new();
    sandbox.write("mask.npy", npy(&[4, 6, 8], |z, y, x| u8::from(z > 1 && y > 2 && x > 3)));
    sandbox.write("scan.npy", npy(&[2, 4, 6, 8], |z, y, x| (z * 30 + y * 3 + x) as u8));
    let rows = sandbox.run("fit mask.npy --size 2x3x3 --source scan.npy --stack --cut all.npy");
    assert_eq!(rows.columns("front,top,left,index"), ["2,3,4,0", "2,3,5,1"]);
    let bytes = fs::read(sandbox.path("all.npy")).unwrap();
    assert!(String::from_utf8_lossy(&bytes).contains("(2, 2, 2, 3, 3)"));
    let patch = |left| {
        let rows = [2, 3, 6, 7].into_iter().flat_map(|z| (3..6).map(move |y| z * 30 + y * 3));
        rows.flat_map(move |start: u8| (left..left + 3).map(move |x| start + x))
    };
    assert!(bytes.ends_with(&Vec::from_iter(patch(4).chain(patch(5)))));

    sandbox.write("fine.npy", npy(&[8, 12, 16], |z, _, _| z as u8));
    let name = sandbox.run("box mask.npy --source fine.npy --cut fine").columns("file").remove(0);
    let labels = sandbox.run(&format!("box fine/{name} --each label"));
    assert_eq!(
        labels.columns("label,slices,rows,cols"),
        [4, 5, 6, 7].map(|z| format!("{z},4,6,8"))
    );
    sandbox.write("other.npy", npy(&[40, 6, 8], |_, _, _| 1));
    let refused = sandbox.run("box mask.npy --source other.npy --cut other");
    assert!(refused.columns("error")[0].contains("another shape"));
}

#[test]
fn a_cover_holds_every_cell() {
    let sandbox = Sandbox::new();
    sandbox.write("a.npy", npy(&[5, 6, 8], |z, y, x| u8::from(z == y && y + 2 == x)));
    let rows = sandbox.run("fit a.npy --size 3x4x4 --cover");
    assert_eq!(rows.columns("front,top,left,set"), ["0,0,2,3", "2,2,4,3"]);
}
