//! Masks and maps that are easy to misread.

use png::ColorType;

use crate::grid_formats::{fixture, png, tiff};
use crate::support::Sandbox;

fn answer(arguments: &str, file: impl AsRef<[u8]>, columns: &str) -> Vec<String> {
    Sandbox::new().pipe(arguments, file).exits(0).columns(columns)
}

fn drawn(rows: &[&str]) -> Vec<u8> {
    let samples: Vec<_> = rows.concat().bytes().map(|cell| u8::from(cell == b'#')).collect();
    png(rows[0].len(), ColorType::Grayscale, &samples)
}

#[test]
fn the_largest_square_need_not_lie_in_the_largest_rectangle() {
    let grid = "1111100\n0000011\n0000011\n";
    assert_eq!(answer("square -", grid, "side,top,left"), ["2,1,5"]);
    assert_eq!(answer("rect -", grid, "area,top,left"), ["5,0,0"]);
}

#[test]
fn a_mask_may_have_holes_and_separate_shapes() {
    assert_eq!(answer("rect -", drawn(&["#####", "#.###", "#####"]), "area,left"), ["9,2"]);
    let shapes = drawn(&["##.###", "##.###", "...###"]);
    assert_eq!(answer("square - --top 2", shapes, "side,left"), ["3,3", "2,0"]);
}

#[test]
fn min_is_white_is_not_inverted() {
    let set = answer("info -", fixture("pattern.txt"), "set");
    assert_eq!(answer("info -", fixture("fax4_min_is_white.tif"), "set"), set);
    assert_eq!(answer("info -", tiff(3, &[0, 0, 255], &[(262, &[0.0])]), "set"), ["1"]);
}

#[test]
fn the_lines_of_a_plain_pbm_are_not_its_rows() {
    assert_eq!(answer("square -", "P1\n4 3\n00000\n011001\n1\n", "side,top,left"), ["2,1,2"]);
}

#[test]
fn pbm_ones_are_set_and_padding_is_not() {
    assert_eq!(answer("square - --count", b"P4 5 3\n\x1f\x1f\x1f", "side,left,squares"), ["2,3,8"]);
}

#[test]
fn a_tiff_mask_applies_under_any_flag_and_is_no_item() {
    let set = answer("info -", fixture("pattern.txt"), "set");
    assert_eq!(answer("info - --valid", fixture("mask_and_overviews.tif"), "set"), set);
    assert_eq!(answer("info - --invert", fixture("mask_and_overviews.tif"), "set"), ["0"]);
}

#[test]
fn chunks_left_out_of_a_sparse_tiff_are_zeros_in_their_place() {
    let (offsets, counts) = ([0., 8., 0., 0.], [0., 16., 0., 0.]);
    let strips: [(_, &[_]); 4] = [(257, &[8.]), (273, &offsets), (278, &[2.]), (279, &counts)];
    let tiles: [(_, &[_]); 5] =
        [(257, &[4.]), (322, &[8.]), (323, &[2.]), (324, &offsets), (325, &counts)];
    let (strips, tiles) = (tiff(8, &[1; 16], &strips), tiff(16, &[1; 16], &tiles));
    let columns = "height,width,top,left";
    assert_eq!(answer("rect -", &strips, columns), ["2,8,2,0"]);
    assert_eq!(answer("rect --invert -", &strips, columns), ["4,8,4,0"]);
    assert_eq!(answer("rect -", &tiles, columns), ["2,8,0,8"]);
    assert_eq!(answer("rect --invert -", &tiles, columns), ["4,8,0,0"]);
}

#[test]
fn sea_level_is_valid_data_when_asked() {
    let heights = "nan 4 0\nnan 0 7\n";
    assert_eq!(answer("square -", heights, "side"), ["1"]);
    assert_eq!(answer("square - --valid", heights, "side,left"), ["2,1"]);
}

fn ros(image: impl AsRef<[u8]>, origin: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let yaml = format!("image: ./map.png\nresolution: 0.5\norigin: [{origin}]\n{settings}\n");
    sandbox.write("maps/map.yaml", yaml).write("maps/map.png", image);
    sandbox
}

#[test]
fn unexplored_grey_is_not_free_in_a_trinary_map() {
    let grey = png(5, ColorType::Grayscale, &[254, 205, 205, 0, 20]);
    for (settings, set) in [
        ("negate: 0\nfree_thresh: 0.25", "1"),
        ("mode: scale\nfree_thresh: 0.25", "3"),
        ("negate: false\nfree_thresh: '0.196'", "1"),
        ("negate: 1\nfree_thresh: 0.25", "2"),
        ("mode: raw\nfree_thresh: 0.1", "1"),
    ] {
        let ran = ros(&grey, "0, 0, 0", settings).run("info maps").exits(0);
        assert_eq!(ran.columns("path,set"), [format!("maps/map.yaml,{set}")]);
    }
}

#[test]
fn alpha_is_not_mixed_into_the_grey_of_a_map() {
    let pixels =
        [[255, 255, 255, 255], [255, 255, 255, 0], [170, 170, 170, 255], [255, 255, 60, 255]];
    let map = ros(png(4, ColorType::Rgba, pixels.as_flattened()), "0, 0, 0", "free_thresh: 0.3");
    assert_eq!(map.run("info maps").exits(0).columns("set"), ["2"]);
    assert_eq!(map.run("info maps --invert").exits(0).columns("set"), ["1"]);
}

const CORNERS: &str = "top_left_x,top_left_y,bottom_right_x,bottom_right_y";

#[track_caller]
fn assert_near(found: &str, expected: [f64; 4]) {
    let numbers = found.split(',').map(|number| number.parse::<f64>().unwrap());
    assert!(numbers.zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found}");
}

#[test]
fn the_rows_of_a_ros_map_run_against_y() {
    let image = png(2, ColorType::Grayscale, &[0, 254, 0, 0, 0, 0]);
    for (origin, expected) in [
        ("10, 20, 0", [10.5, 21.5, 11.0, 21.0]),
        ("10, 20, 1.5707963267948966", [8.5, 20.5, 9.0, 21.0]),
    ] {
        let ran = ros(&image, origin, "free_thresh: 0.1").run("square maps --world").exits(0);
        assert_near(&ran.columns(CORNERS)[0], expected);
    }
}

#[test]
fn geotiff_corners_follow_the_tie_point_or_the_matrix() {
    let keys = |raster, crs| {
        [[1., 1., 0., 3.], [1024., 0., 1., 1.], [1025., 0., 1., raster], [3072., 0., 1., crs]]
    };
    let tied: [(u16, &[f64]); 2] =
        [(33550, &[10., 20., 0.]), (33922, &[1., 0., 0., 500., 900., 0.])];
    let matrix = [[3., 4., 0., 100.], [4., -3., 0., 200.], [0.; 4], [0., 0., 0., 1.]];
    for (tags, keys, expected, crs) in [
        (&tied[..], keys(1., 32618.), [500., 880., 510., 860.], "urn:ogc:def:crs:EPSG::32618"),
        (&tied[..], keys(2., 32618.), [495., 890., 505., 870.], "urn:ogc:def:crs:EPSG::32618"),
        (&[(34264, matrix.as_flattened())], keys(1., 32767.), [107., 201., 114., 202.], "LOCAL_CS"),
    ] {
        let file = tiff(2, &[0, 0, 0, 1], &[tags, &[(34735, keys.as_flattened())]].concat());
        let ran = Sandbox::new().pipe("rect - --world", file).exits(0);
        assert_near(&ran.columns(CORNERS)[0], expected);
        assert!(ran.columns("crs")[0].starts_with(crs));
    }
}
