//! Rasters as GDAL reads them: coordinate systems, nodata, side files and further formats.
//!
//! `tests/fixtures/make_rasters.py` writes the fixtures, and records what GDAL makes of them.

use crate::grid_formats::png;
use crate::support::{Ran, Sandbox, parse_csv};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/rasters");

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

/// A folder with a copy of every fixture.
fn rasters() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -r '{FIXTURES}/.' .")).exits(0);
    sandbox
}

fn run_on(file: impl AsRef<[u8]>, arguments: &str) -> Ran {
    Sandbox::new().write("grid", file).run(&format!("{arguments} grid"))
}

fn npy(dtype: &str, shape: &str, cells: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape})}}\n");
    [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), cells].concat()
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(',').filter_map(|number| number.parse().ok()).collect()
}

#[test]
fn cells_and_corners_are_those_of_gdal() {
    let sandbox = rasters();
    let cases = parse_csv(&sandbox.text("cells.csv"));
    assert!(cases.len() > 20);
    for case in cases {
        let (name, threshold) = (&case["name"], &case["threshold"]);
        sandbox
            .run(&format!("convert {name} --stored --band 1 --threshold {threshold} -o {name}.pbm"))
            .exits(0);
        let written = sandbox.read(&format!("{name}.pbm"));
        let cells = written.strip_prefix(b"P4\n43 21\n").unwrap();
        let hex: String = cells.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hex, case["cells"], "{name}");

        let [x, x_per_col, x_per_row, y, y_per_col, y_per_row] = numbers(&case["transform"])[..]
        else {
            continue;
        };
        let found = sandbox.run(&format!("rect {name} --valid --world")).exits(0);
        let found = numbers(&found.columns("top,left,top_left_x,top_left_y")[0]);
        let (row, col) = (found[0], found[1]);
        let expected_x = x + col * x_per_col + row * x_per_row;
        let expected_y = y + col * y_per_col + row * y_per_row;
        assert_eq!(found[2..], [expected_x, expected_y], "{name}");
    }
}

#[test]
fn coordinate_systems_are_those_checked_against_gdal() {
    let sandbox = rasters();
    let expected = parse_csv(&sandbox.text("systems.csv"));
    let expected: Vec<_> =
        expected.iter().map(|row| format!("{},{}", row["path"], row["crs"])).collect();
    assert_eq!(sandbox.run("info systems").exits(0).columns("path,crs"), expected);

    let systems = ["sides.tif", "sides.asc", "external.tif"]
        .map(|name| sandbox.run(&format!("info {name}")).exits(0).columns("crs").remove(0));
    assert_eq!(systems[0], "urn:ogc:def:crs:EPSG::32610");
    assert!(systems[1].starts_with(r#"PROJCS["NAD_1983_UTM_Zone_10N""#));
    assert!(systems[2].starts_with("LOCAL_CS"));
    sandbox.write("sides.prj", "Projection UTM\nZone 10\nDatum NAD27\nUnits METERS\nParameters\n");
    let system = sandbox.run("info sides.asc").columns("crs");
    assert_eq!(system, ["type=crs +proj=utm +zone=10 +units=m +datum=NAD27"]);
}

#[test]
fn a_damaged_side_file_is_an_error_if_it_may_say_which_cells_are_valid() {
    for (side, text) in [("a.pgw", "1\n0\n0\nnorth"), ("a.png.aux.xml", "<a>"), ("a.png.msk", "0")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("a.png", png(1, png::ColorType::Grayscale, &[1])).write(side, text);
        let ran = sandbox.run("info a.png").exits(i32::from(side != "a.pgw"));
        assert!(ran.stderr.contains(side), "{}", ran.stderr);
    }
    let sandbox = rasters();
    sandbox.write("external.png.msk", &fixture("external.png.msk")[..40]);
    assert!(sandbox.run("info external.png").exits(1).stdout.contains("external.png.msk"));
}

#[test]
fn each_band_has_its_own_nodata() {
    let band = |band, value| {
        format!("<PAMRasterBand band='{band}'><NoDataValue>{value}</NoDataValue></PAMRasterBand>")
    };
    let sandbox = Sandbox::new();
    sandbox.write("a.png", png(3, png::ColorType::Rgb, &[1, 2, 3, 3, 2, 1, 1, 1, 3]));
    let bands = [band(1, 1), band(2, 2), band(3, 3)].concat();
    sandbox.write("a.png.aux.xml", format!("<PAMDataset>{bands}</PAMDataset>"));
    for (flags, set) in [("--valid", "2"), ("--valid --band 3", "1"), ("--value 3 --invert", "1")] {
        assert_eq!(sandbox.run(&format!("info a.png {flags}")).columns("set"), [set], "{flags}");
    }
}

#[test]
fn an_esri_grid_is_read_however_it_is_typed() {
    for text in [
        "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 2\nNODATA_value -9\n-9 0 1\n2 0 3\n",
        "NROWS\t2\r\nNCOLS\t3\r\n\r\nXLLCENTER 11,0\r\nYLLCENTER 21\r\nDX 2\r\nDY 2\r\nnan 0 1,5 2 0 3",
        "Heights\nncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 2\nnodata_value -3.4028235e38\n\
         -3.40282e+38 0\n1 2\n0 3\n",
    ] {
        let found = run_on(text, "square --valid --world").exits(0);
        assert_eq!(numbers(&found.columns("side,top_left_x,top_left_y")[0]), [2.0, 12.0, 24.0]);
    }
    for (body, cause) in [("1 2 3 4 5", "5 values follow"), ("1 2\n3 x", "line 4: 'x'")] {
        let refused = run_on(format!("ncols 2\nnrows 2\n{body}"), "info").exits(1);
        assert!(refused.stdout.contains(cause), "{}", refused.stdout);
    }
}

#[test]
fn a_stack_with_one_directory_is_read_whole() {
    for name in ["stack_imagej.tif", "stack_tifffile.tif"] {
        let file = fixture(name);
        assert_eq!(run_on(&file, "info").exits(0).columns("set"), ["1", "2", "3", "4", "5"]);
        let cut = run_on(&file[..file.len() - 31], "info").exits(1);
        assert_eq!(cut.columns("set"), ["1", "2", "3", ""]);
        assert!(run_on(&file[..file.len() - 120], "info").stderr.contains("stack of 5 slices"));
    }
}

#[test]
fn axes_of_length_one_make_no_stack() {
    for (shape, flags, grids) in [
        ("3, 4, 1", "", &["3,4"][..]),
        ("3, 4, 1", "--stack", &["4,1"; 3]),
        ("2, 1, 2, 3", "", &["2,3"; 2]),
        ("2, 2, 3, 1", "", &["2,3"; 2]),
        ("1, 1, 1, 6, 2", "", &["6,2"]),
        ("2, 1, 6", "", &["1,6"; 2]),
    ] {
        let ran = run_on(npy("|u1", shape, &[1; 12]), &format!("info {flags}")).exits(0);
        assert_eq!(ran.columns("rows,cols"), grids, "{shape}");
    }
}

#[test]
fn doubtful_flags_get_a_warning_or_an_error_and_sound_ones_do_not() {
    let grey = png(1, png::ColorType::Grayscale, &[1]);
    let colour = png(1, png::ColorType::Rgb, &[1, 2, 3]);
    for (file, doubtful, sound, words) in [
        (fixture("progressive.jpg"), "--each label", "--threshold 128", "--threshold"),
        (fixture("lossy.webp"), "--value 255", "--valid", "lossy"),
        (fixture("ycbcr.tif"), "--colour 0,0,0", "--valid", "lossy"),
        (fixture("scaled.tif"), "--threshold 1e6", "--threshold 0.5", "is stored as"),
        (grey.clone(), "--value 1,256", "--value 255", "--value 256"),
        (grey, "--value 0.5", "--threshold 0.5", "from 0 to 255"),
        (b"P4 1 1\n\x80".to_vec(), "--threshold 128", "--value 1", "from 0 to 1"),
        (npy("|b1", "1, 1", &[1]), "--value 255", "--value 0", "from 0 to 1"),
        (npy("<f2", "1, 1", &[0; 2]), "--value 1e6", "--value 0.1", "float16"),
        (colour, "--value 1,2,3", "--value 1,2,3 --band 1", "--colour"),
    ] {
        let ran = run_on(&file, &format!("info {doubtful}"));
        assert!(ran.stderr.contains(words), "{doubtful}: {}", ran.stderr);
        assert!(
            !run_on(&file, &format!("info {sound}")).exits(0).stderr.contains("warning"),
            "{sound}"
        );
    }
    assert!(run_on(fixture("three_slices.tif"), "info").exits(1).stderr.contains("--stack"));
    assert_eq!(run_on(fixture("three_slices.tif"), "info --stack").exits(0).rows().len(), 3);
    assert!(!run_on(fixture("sides.webp"), "info").stderr.contains("warning"));
}

#[test]
fn formats_that_are_not_read_are_named() {
    let at = |offset: usize, magic: &[u8]| [&vec![0; offset][..], magic].concat();
    for (name, file) in [
        ("MATLAB", b"MATLAB 5.0 MAT-file".to_vec()),
        ("FITS", b"SIMPLE  =                    T".to_vec()),
        ("DICOM", at(128, b"DICM\x02\0")),
        ("COCO", br#"[{"image_id": 1, "segmentation": [[0, 1, 1, 0]]}]"#.to_vec()),
        ("labelme", b"{\"shapes\": [{\"points\": [\n[\n1,\n1\n]]}]}".to_vec()),
    ] {
        let ran = run_on(file, "info").exits(1);
        assert!(ran.stdout.contains(&format!("{name} files are not supported")), "{}", ran.stdout);
    }
}

#[test]
fn a_ros_map_is_free_where_nav2_finds_it_so() {
    let sandbox = rasters();
    let free = |image: &str, keys: &str| {
        let yaml = format!("image: {image}\nresolution: 1\norigin: [0, 0, 0]\n{keys}");
        sandbox.write("map.yaml", yaml).run("info map.yaml").exits(0).columns("set").remove(0)
    };
    let expected = free("external.png", "free_thresh: 0.4");
    for image in ["rgb.bmp", "1_bit.bmp", "sides.gif", "sides.webp", "sides.jpg", "jpeg_planes.tif"]
    {
        assert_eq!(free(image, "free_thresh: 0.4\nnegate: no"), expected, "{image}");
    }
    sandbox.write("a.png", png(3, png::ColorType::GrayscaleAlpha, &[255, 255, 255, 254, 254, 255]));
    assert_eq!(free("a.png", "free_thresh: 0\nmode: scale"), "1");

    let mut paletted = Vec::new();
    let mut encoder = png::Encoder::new(&mut paletted, 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[255; 6][..]);
    encoder.set_trns(&[255, 128][..]);
    encoder.write_header().unwrap().write_image_data(&[0, 1]).unwrap();
    sandbox.write("a.png", paletted);
    assert_eq!(free("a.png", "free_thresh: 0.2"), "1");

    sandbox.write("map.pgm", b"P5 1 1 255\n\0");
    assert_eq!(free("map.pgm", "free_thresh: 0.2\nnegate: On"), "1");
    assert_eq!(sandbox.run("info map.pgm").exits(0).columns("set"), ["1"]);
}

#[test]
fn a_moving_ai_map_needs_no_type() {
    let ran = run_on("height 1\nwidth 3\nmap\n.@.\n", "info").exits(0);
    assert_eq!(ran.columns("format,set"), ["movingai,2"]);
}

#[test]
fn a_picture_cut_anywhere_gives_an_error_or_the_whole_answer() {
    for name in [
        "progressive.jpg",
        "sides.jpg",
        "lossy.webp",
        "interlaced.gif",
        "1_bit.bmp",
        "run_length.bmp",
    ] {
        let file = fixture(name);
        let whole = run_on(&file, "info --threshold 1").exits(0).columns("set").remove(0);
        let sandbox = Sandbox::new();
        for len in (1..file.len()).step_by(7) {
            sandbox.write(format!("{len}-{name}"), &file[..len]);
        }
        for row in sandbox.run("info . --threshold 1").exits(1).rows() {
            let is_refused = !row["error"].is_empty() && !row["error"].contains("internal");
            assert!(is_refused || row["set"] == whole, "{row:?}");
        }
    }
}
