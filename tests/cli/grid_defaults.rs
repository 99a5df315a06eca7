//! Images whose stored numbers are not their values, and what `convert` keeps of them.

use png::{BitDepth, ColorType};

use crate::grid_formats::{png, tiff};
use crate::support::Sandbox;

fn set(flags: &str, file: impl AsRef<[u8]>) -> Vec<String> {
    Sandbox::new().pipe(&format!("info - {flags}"), file).exits(0).columns("set")
}

fn error(flags: &str, file: impl AsRef<[u8]>) -> String {
    Sandbox::new().pipe(&format!("info - {flags}"), file).exits(1).columns("error").remove(0)
}

pub fn npy(shape: &str, fortran: bool, body: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '|u1', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), body].concat()
}

/// One row of indices.
pub fn indexed(palette: &[[u8; 3]], opacities: &[u8], indices: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, indices.len() as u32, 1);
    encoder.set_color(ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    if !opacities.is_empty() {
        encoder.set_trns(opacities);
    }
    encoder.write_header().unwrap().write_image_data(indices).unwrap();
    bytes
}

#[test]
fn a_palette_of_greys_gives_greys_and_one_of_colours_indices() {
    let indices = [0, 0, 0, 1, 2, 2, 3];
    let greys = indexed(&[[255; 3], [0; 3], [90; 3], [90; 3]], &[], &indices);
    assert_eq!([set("", &greys), set("--stored", &greys)], [["6"], ["4"]]);
    assert_eq!(set("--threshold 128 --invert", &greys), ["4"]);
    let labels = Sandbox::new().pipe("rect - --each label", &greys).exits(0);
    assert_eq!(labels.columns("label,width"), ["90,3", "255,3"]);
    assert_eq!(set("", indexed(&[[255; 3], [0; 3], [90, 0, 0], [90; 3]], &[], &indices)), ["4"]);
}

#[test]
fn flags_take_physical_values_under_any_scale() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", png(5, ColorType::Grayscale, &[0, 1, 2, 3, 4]));
    for (scale, offset, flags, set) in [
        (0.1, 0.0, "--threshold 0.3", "2"),
        (0.1, 0.0, "--threshold 3 --stored", "2"),
        (0.1, -0.2, "--below 0", "2"),
        (-0.1, 1.0, "--threshold 0.7", "4"),
        (0.1, 0.0, "--value 0.3,0.1", "2"),
    ] {
        let band = format!("<Offset>{offset}</Offset><Scale>{scale}</Scale>");
        let xml =
            format!("<PAMDataset><PAMRasterBand band='1'>{band}</PAMRasterBand></PAMDataset>");
        sandbox.write("a.png.aux.xml", xml).run("convert a.png -o a.tif").exits(0);
        let ran = sandbox.run(&format!("info a.png a.tif {flags}")).exits(0);
        assert_eq!(ran.columns("set"), [set; 2], "{scale} {offset} {flags}");
    }
}

#[test]
fn a_mask_in_alpha_alone_is_the_mask_or_an_error() {
    let rgba =
        |alphas: [u8; 3]| png(3, ColorType::Rgba, alphas.map(|a| [0, 0, 0, a]).as_flattened());
    let mask = rgba([0, 90, 255]);
    assert_eq!([set("", &mask), set("--threshold 128", &mask)], [["2"], ["1"]]);
    assert_eq!([set("--band 1", &mask), set("--band 4 --invert", &mask)], [["0"], ["1"]]);
    assert!(error("--invert", &mask).contains("--band 4"));
    assert_eq!(set("", rgba([255; 3])), ["0"]);
    assert!(error("", indexed(&[[9; 3], [0; 3]], &[0], &[0, 1, 1])).contains("--valid"));
}

#[test]
fn numbers_beyond_a_narrow_image_and_inks_are_errors() {
    assert!(error("--threshold 128", "P1 2 1 1 0").contains("from 0 to 1"));
    assert_eq!(set("--value 1,255", "P1 2 1 1 0"), ["1"]);
    let inks = tiff(4, &[0; 4], &[(256, &[1.0]), (262, &[5.0]), (277, &[4.0])]);
    assert!(error("", &inks).contains("CMYK"));
    assert_eq!(set("--valid", &inks), ["1"]);
}

#[test]
fn a_short_last_axis_is_bands_or_needs_a_flag() {
    for fortran in [false, true] {
        // Band `b` has `b` cells of the second row set.
        let array = |bands: usize| {
            let cell = |at: usize| match fortran {
                true => (at % 24, at / 24 % 32, at / (24 * 32)),
                false => (at / (32 * bands), at / bands % 32, at % bands),
            };
            let is_set = |(row, col, band)| u8::from(row == 1 && col < band);
            let body: Vec<_> = (0..24 * 32 * bands).map(cell).map(is_set).collect();
            npy(&format!("(24, 32, {bands})"), fortran, &body)
        };
        assert_eq!([set("", array(3)), set("--band 2", array(3))], [["2"], ["1"]]);
        assert_eq!(set("--stack", array(3)).len(), 24);
        assert!(error("", array(6)).contains("--split-bands"));
        assert_eq!(set("--as-bands", array(6)), ["5"]);
        assert_eq!(set("--split-bands", array(6)), ["0", "1", "2", "3", "4", "5"]);
        assert_eq!(set("", array(7)).len(), 24);
    }
    let mut opaque = [[0, 0, 0, 255]; 256];
    opaque[9][1] = 7;
    assert_eq!(set("", npy("(16, 16, 4)", false, opaque.as_flattened())), ["1"]);
    let mut white = [[255, 255, 255, 0]; 256];
    white[9][3] = 7;
    assert_eq!(set("", npy("(16, 16, 4)", false, white.as_flattened())), ["1"]);
}

#[test]
fn each_frame_of_a_png_is_drawn_over_what_the_last_one_left() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 8, 1);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_animated(4, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[1, 0, 0, 0, 0, 0, 0, 0]).unwrap();
    writer.set_frame_dimension(2, 1).unwrap();
    for (left, disposal) in
        [(2, png::DisposeOp::Previous), (4, png::DisposeOp::None), (6, png::DisposeOp::None)]
    {
        writer.set_frame_position(left, 0).unwrap();
        writer.set_dispose_op(disposal).unwrap();
        writer.write_image_data(&[9, 9]).unwrap();
    }
    writer.finish().unwrap();
    assert_eq!(set("", bytes), ["1", "3", "3", "5"]);
}

#[test]
fn a_named_image_is_read_through_its_map_even_one_that_has_moved() {
    let sandbox = Sandbox::new();
    let yaml = |image: &str, free: f64| {
        format!("image: {image}\nresolution: 1\norigin: [0, 0, -nan]\nfree_thresh: {free}\n")
    };
    sandbox
        .write("a.pgm", b"P5 4 1 255\n\xfe\xcd\xc8\0")
        .write("nav.yaml", yaml("/gone/a.pgm", 0.25));
    let ran = sandbox.run("info a.pgm nav.yaml").exits(0);
    assert_eq!(ran.columns("set"), ["2", "2"]);
    assert!(ran.stderr.contains("yaw") && ran.stderr.contains("in its place"), "{ran:?}");
    assert_eq!(sandbox.run("info a.pgm --from pgm").exits(0).columns("set"), ["3"]);
    sandbox.write("other.yaml", yaml("a.pgm", 0.1));
    assert!(sandbox.run("info a.pgm").exits(1).stdout.contains("other.yaml"));
    sandbox.write("a.yaml", yaml("./a.pgm", 0.1));
    assert_eq!(sandbox.run("info ./a.pgm").exits(0).columns("set"), ["1"]);
}

#[test]
fn convert_keeps_every_answer_or_refuses() {
    let sandbox = Sandbox::new();
    let header = "ncols 4\nnrows 1\nxllcorner 5\nyllcorner 6\ncellsize 2\nNODATA_value -9\n";
    sandbox
        .write("labels.pgm", b"P5 4 1 999\n\0\x01\x01\x02\x01\x02\0\0")
        .write("greys.png", indexed(&[[255; 3], [0; 3], [90; 3]], &[], &[0, 1, 2, 2]))
        .write("nodata.asc", format!("{header}-9 0 -3 7"))
        .write("wide.pgm", b"P5 3 1 255\n\xff\xff\0")
        .write("rgba.png", png(2, ColorType::Rgba, &[1, 2, 3, 0, 4, 5, 6, 7]));
    for (source, kept_by) in [
        ("labels.pgm", "tif png npy"),
        ("greys.png", "tif png"),
        ("nodata.asc", "tif"),
        ("rgba.png", "tif png"),
    ] {
        for format in ["tif", "png", "npy", "pbm", "txt"] {
            let copy = format!("{source}.{format}");
            let ran = sandbox.run(&format!("convert {source} -o {copy}"));
            assert_eq!(ran.status == 0, kept_by.contains(format), "{copy}: {ran:?}");
            assert_eq!(sandbox.path(&copy).exists(), ran.status == 0);
            let answers = |file: &str| {
                let ran = sandbox.run(&format!("rect {file} --valid --each label")).exits(0);
                ran.columns("label,left,width")
            };
            if ran.status == 0 {
                assert_eq!(answers(&copy), answers(source), "{copy}");
            } else {
                sandbox.run(&format!("convert {source} -o {copy} --force")).exits(0);
            }
        }
    }
    sandbox.run("convert wide.pgm -o wide.pbm").exits(0);
    assert!(sandbox.run("convert labels.pgm --window 0,0,1x2 -o w.png").stderr.contains("--cut"));
}

#[test]
fn convert_removes_its_own_stale_side_file_and_stops_at_another() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.asc", "ncols 1\nnrows 1\nxllcorner 5\nyllcorner 6\ncellsize 2\n1")
        .write("b.txt", "1 0");
    sandbox.run("convert a.asc -o o.png").exits(0);
    assert!(sandbox.path("o.png.aux.xml").exists());
    sandbox.run("convert b.txt -o o.png").exits(0);
    assert!(!sandbox.path("o.png.aux.xml").exists());
    sandbox.write("o.pgw", "1\n0\n0\n-1\n0\n0\n");
    assert!(sandbox.run("convert b.txt -o o.png").exits(2).stderr.contains("o.pgw"));
}
