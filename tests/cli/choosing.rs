//! The flags that choose cells.

use gridmill::grid::Rgb;
use gridmill::read::{CellBox, GridOptions, Inputs, MapBox, Point};

use crate::grid_formats::{fixture, png};
use crate::support::Sandbox;

/// Cells of half a unit, with the bottom-left corner at (10, 20), and 9 for nodata.
const HEIGHTS: &str = "ncols 5\nnrows 3\nxllcorner 10\nyllcorner 20\ncellsize 0.5\n\
                       NODATA_value 9\n0 1 2 3 4\n1 1 9 2 2\n5 1 0 2 2\n";

/// The chosen cells, with a slash between rows.
#[track_caller]
fn cells(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(&format!("convert --force {arguments} -o chosen.txt")).exits(0);
    sandbox.text("chosen.txt").trim().replace(' ', "").replace('\n', "/")
}

#[track_caller]
fn error_row(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(arguments).exits(1).columns("error").remove(0)
}

#[test]
fn the_flags_apply_in_order_and_never_set_nodata() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", HEIGHTS).write("wall.pbm", "P1 5 3 00010 00010 00010");
    for (flags, expected) in [
        ("--below 2", "11000/11000/01100"),
        ("--below 2 --invert", "00111/00011/10011"),
        ("--threshold 1 --below 3", "01100/11011/01011"),
        ("--below -1", "00000/00000/00000"),
        ("--window 1,1,9x3", "00000/01010/01010"),
        ("--window -1,-2,2x4 --valid", "11000/00000/00000"),
        ("--window 0,0,1x2 --invert", "10000/00000/00000"),
        ("--bbox 10.5,20.2,12.4,30", "01110/01010/00000"),
        ("--within wall.pbm --below 3", "00000/00010/00010"),
        ("--exclude wall.pbm", "01101/11001/11001"),
        ("--exclude wall.pbm --at 0,4", "00001/00001/00001"),
        ("--window 1,0,2x5 --at x=10.1,y=20.1", "00000/11000/11000"),
        ("--at 0,0", "00000/00000/00000"),
        ("--at 7,-1", "00000/00000/00000"),
    ] {
        assert_eq!(cells(&sandbox, &format!("a.asc {flags}")), expected, "{flags}");
    }
    let found = sandbox.run("rect a.asc --window 1,2,2x3").exits(0);
    assert_eq!(found.columns("rows,cols,height,width,top,left"), ["3,5,2,2,1,3"]);
    assert!(sandbox.run("info a.asc --at 0,0").exits(0).stderr.contains("clear cell"));
    assert!(sandbox.run("info a.asc --window 3,0,1x1").exits(0).stderr.contains("no whole cell"));
}

#[test]
fn a_colour_is_found_however_it_is_stored() {
    let sandbox = Sandbox::new();
    let pixels = [255, 0, 0, 255, 255, 0, 0, 0, 255, 0, 0, 0];
    let mut indexed = Vec::new();
    let mut encoder = png::Encoder::new(&mut indexed, 4, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&pixels[..]);
    encoder.write_header().unwrap().write_image_data(&[0, 1, 2, 3]).unwrap();
    sandbox.write("rgb", png(4, png::ColorType::Rgb, &pixels)).write("palette", indexed);
    sandbox.write("deep", "P3 4 1 65535 65535 0 0 65535 65535 0 0 0 65535 0 0 0");
    for name in ["rgb", "palette", "deep"] {
        assert_eq!(cells(&sandbox, &format!("{name} --colour 255,0,0")), "1000");
        assert_eq!(cells(&sandbox, &format!("{name} --color #0000FF --colour 0,0,0")), "0011");
        assert_eq!(cells(&sandbox, &format!("{name} --colour 255,0,0 --invert")), "0111");
    }
    sandbox.write("alpha", png(2, png::ColorType::Rgba, &[1, 2, 3, 0, 1, 2, 3, 9]));
    assert_eq!(cells(&sandbox, "alpha --colour 1,2,3"), "01");
    sandbox.write("bits", "P1 2 1 10").write("grey", "P2 2 1 255 7 8").write("text", "0 1");
    assert_eq!(cells(&sandbox, "bits --colour 255,255,255"), "01");
    assert_eq!(cells(&sandbox, "grey --colour 7,7,7 --colour 8,0,0"), "10");
    assert!(error_row(&sandbox, "info text --colour 1,1,1").contains("needs an image"));
}

#[test]
fn common_makes_one_item_of_any_number() {
    let frame = |clear: usize| {
        let cells: String = (0..80).map(|col| if col == clear { '0' } else { '1' }).collect();
        format!("P1 80 1 {cells}\n")
    };
    let stack: String = (0..75).map(frame).collect();
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", &stack).write("b.pbm", stack + "P1 1 1 1");
    assert_eq!(sandbox.run("rect a.pbm --common").exits(0).columns("item,width,left"), ["0,5,75"]);
    assert_eq!(sandbox.run("info a.pbm --common --invert").columns("set"), ["0"]);
    assert_eq!(sandbox.run("info a.pbm --common --window 0,0,1x77").columns("set"), ["2"]);
    assert!(error_row(&sandbox, "rect b.pbm --common").contains("item 75: its shape is 1x1"));
}

#[test]
fn another_grid_that_does_not_match_gives_an_error_row() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", HEIGHTS).write("moved.asc", HEIGHTS.replace("corner 10", "corner 10.5"));
    sandbox.write("small.pbm", "P1 1 1 1").write("two.pbm", "P1 1 1 1 P1 1 1 1");
    for (arguments, expected) in [
        (
            "a.asc --exclude small.pbm",
            "--exclude small.pbm: its shape is 1x1, but the grid's is 3x5",
        ),
        ("a.asc --within moved.asc", "map position differs"),
        ("a.asc --within missing.pbm", "--within missing.pbm"),
        ("small.pbm --within two.pbm", "one grid"),
        ("small.pbm --bbox 0,0,1,1", "needs map coordinates"),
        ("small.pbm --at x=0,y=0", "needs map coordinates"),
    ] {
        let error = error_row(&sandbox, &format!("square {arguments}"));
        assert!(error.contains(expected), "{arguments}: {error}");
    }
}

#[test]
fn another_grid_is_read_once_for_all_files() {
    let sandbox = Sandbox::new();
    for index in 0..200 {
        sandbox.write(format!("in/{index}.pbm"), "P1 3 1 111");
    }
    // Standard input can be read only once.
    let ran = sandbox.pipe("info in --within - --threads 4", "P1 3 1 101").exits(0);
    assert_eq!(ran.columns("set"), ["2"; 200]);
}

#[test]
fn another_grid_is_spared_and_a_change_to_it_is_noticed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", "P1 3 1 111").write("mask.csv", "1,0,0\n");
    assert_ne!(sandbox.run("info a.pbm --within mask.csv -o mask.csv").status, 0);
    assert_eq!(sandbox.text("mask.csv"), "1,0,0\n");

    let mut options = GridOptions::default();
    options.within.push(sandbox.path("mask.csv"));
    for (mask, expected) in [("1,0,0\n", 1), ("1, 1, 0\n", 2)] {
        sandbox.write("mask.csv", mask);
        sandbox.run("info a.pbm --within mask.csv -o out.csv --resume").exits(0);
        assert_eq!(
            crate::support::parse_csv(&sandbox.text("out.csv"))[0]["set"],
            expected.to_string()
        );
        let record = Inputs::new([sandbox.path("a.pbm")]).grid(0, &options).unwrap();
        assert_eq!(record.grid().count_set(), expected);
    }
}

#[test]
fn a_window_leaves_other_tiles_undecoded() {
    let mut file = fixture("lzw_tiles.tif");
    let sandbox = Sandbox::new();
    sandbox.write("whole.tif", &file);
    // The last tile ends the file.
    let end = file.len();
    file[end - 100..].fill(0xff);
    sandbox.write("damaged.tif", file);
    assert!(error_row(&sandbox, "info damaged.tif").contains("tile"));
    let expected = cells(&sandbox, "whole.tif --window 1,20,9x20");
    assert!(expected.contains('1'));
    assert_eq!(cells(&sandbox, "damaged.tif --window 1,20,9x20"), expected);
}

#[test]
fn flags_that_make_no_sense_are_a_usage_error() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asc", HEIGHTS);
    for flags in [
        "--threshold 3 --below 3",
        "--below 3 --value 1",
        "--below nan",
        "--colour 1,2,3 --band 1",
        "--colour 1,2,3 --threshold 1",
        "--colour 256,0,0",
        "--window 0,0,1x1 --bbox 0,0,1,1",
        "--window 0,0,0x1",
        "--bbox 1,0,0,1",
        "--at 1.5,2",
        "--at x=1,x=2",
    ] {
        sandbox.run(&format!("square a.asc {flags}")).exits(2);
    }
    sandbox.run("convert a.asc --colour 1,2,3 --band 1 -o a.pbm").exits(2);
}

#[test]
fn values_are_read_as_typed_and_written_plainly() {
    assert_eq!(" Y = -3, x=12.5".parse::<Point>().unwrap().to_string(), "x=12.5,y=-3");
    assert_eq!("4, 5".parse::<Point>().unwrap().cell(None), Ok((4, 5)));
    assert_eq!("1, 2, 3 X 4".parse::<CellBox>().unwrap().to_string(), "1,2,3x4");
    assert_eq!("-1e1, 0.5, 2, 3".parse::<MapBox>().unwrap().to_string(), "-10,0.5,2,3");
    assert_eq!("255, 0, 16".parse::<Rgb>().unwrap().to_string(), "#ff0010");
}
