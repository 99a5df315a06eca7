//! Grids that are damaged, unsupported or past a limit get an error that says so.

use crate::grid_formats::{fixture, forged_png, tiff};
use crate::support::Sandbox;

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, cause: &str) {
    let sandbox = Sandbox::new();
    let ran = sandbox.write("grid", file).shell("ulimit -v 1048576; $G info -j 2 grid").exits(1);
    assert!(ran.columns("error").concat().contains(cause), "{}", ran.stdout);
}

#[test]
fn declared_sizes_are_refused_under_a_memory_cap() {
    assert_refused("P4 4000000000 4000000000\n", "past the limit");
    assert_refused("P5 2000000 2000000 255\n", "cut short");
    assert_refused("P1 2000000 2000000\n1", "cut short");
    assert_refused("type octile\nheight 2000000\nwidth 2000000\nmap\n", "past the limit of 32 GiB");
    assert_refused(b"\x93NUMPY\x02\0\xff\xff\xff\xff", "past the limit");
    assert_refused(forged_png(2_000_000, 2_000_000, false, &[]), "past the limit of 32 GiB");
    assert_refused(forged_png(2_000_000_000, 1, false, &[]), "past the limit of 16 MiB");
    assert_refused(forged_png(60_000, 60_000, true, &[0; 9]), "bytes can hold");
    assert_refused(tiff(1, &[1], &[(256, &[4e9]), (257, &[4e9])]), "past the limit");
    assert_refused(tiff(1, &[1], &[(256, &[6e4]), (257, &[6e4]), (259, &[8.])]), "cannot hold");
    assert_refused(tiff(1, &[1], &[(257, &[1e9]), (278, &[1.])]), "but 1 are listed");
    assert_refused(tiff(1, &[1], &[(277, &[60000.])]), "bands");
}

#[test]
fn pictures_that_lie_about_their_size_are_refused() {
    let patched = |name: &str, marker: &[u8], offset: usize, size: &[u8]| {
        let mut file = fixture(&format!("../rasters/{name}"));
        let at = file.windows(marker.len()).position(|found| found == marker).unwrap() + offset;
        file[at..at + size.len()].copy_from_slice(size);
        file
    };
    let huge = [0, 0, 1, 0, 0, 0, 1, 0];
    assert_refused(patched("sides.jpg", b"\xff\xc0", 5, &[0xf0; 4]), "bytes can hold");
    assert_refused(patched("progressive.jpg", b"\xff\xc2", 5, &[0xf0; 4]), "limit of 1 GiB");
    assert_refused(patched("sides.gif", b",\0\0\0\0", 5, &[0xf0; 4]), "can hold");
    assert_refused(patched("rgb.bmp", b"BM", 18, &huge), "cut short");
    assert_refused(patched("run_length.bmp", b"BM", 18, &huge), "limit of 1 GiB");
    assert_refused("ncols 100000\nnrows 100000\n1 2 3", "cut short");
    assert_refused("ncols 1e30\nnrows 1\n1", "past the limit");
    let webp: &[(u16, &[f64])] = &[(256, &[6e4]), (257, &[6e4]), (259, &[50001.]), (277, &[3.])];
    assert_refused(tiff(1, &[1], webp), "limit of 1 GiB");
}

#[test]
fn endless_lines_and_nesting_are_refused() {
    assert_refused(vec![b'1'; 66 << 20], "line 1: the line is past the limit of 64 MiB");
    assert_refused("[".repeat(1000) + "1", "nested more than 3 deep");
}

#[test]
fn unsupported_variants_are_named() {
    assert_refused(tiff(1, &[1], &[(259, &[6.])]), "compression old-style JPEG is not supported");
    assert_refused(tiff(1, &[1], &[(259, &[34925.])]), "LZMA");
    assert_refused(tiff(1, &[1], &[(339, &[6.])]), "complex samples");
    assert_refused(tiff(1, &[1], &[(262, &[6.])]), "subsampled YCbCr");
    assert_refused(b"\xff\xd8\xff\xe0\0\x10JFIF\0", "JPEG header: the data is cut short");
    assert_refused([1, 0, 0, 1], "--raw");
    assert_refused(
        "image: gone.pgm\nresolution: 1\norigin: [0, 0, 0]\nfree_thresh: 0.2",
        "gone.pgm",
    );
    assert_refused("image: map.pgm\nresolution: 1\norigin: [0, 0, 0]\n", "free_thresh");
}

#[test]
fn a_loop_of_tiff_directories_ends() {
    let mut file = tiff(1, &[1], &[]);
    let end = file.len() - 4;
    file.copy_within(4..8, end);
    assert_refused(file, "loop");
}

#[test]
fn a_file_cut_anywhere_gives_an_error_or_the_whole_answer() {
    let sandbox = Sandbox::new();
    let whole = sandbox.pipe("info -", fixture("pattern.txt")).columns("set").remove(0);
    let names = [
        "fax3.tif",
        "lzw_tiles.tif",
        "mask_and_overviews.tif",
        "16_bit.png",
        "deflated.npz",
        "fortran_half.npy",
    ];
    for name in names {
        let file = fixture(name);
        for len in (1..file.len()).step_by(7) {
            sandbox.write(format!("{len}-{name}"), &file[..len]);
        }
    }
    for row in sandbox.run("info .").exits(1).rows() {
        let is_refused = !row["error"].is_empty() && !row["error"].contains("internal");
        assert!(is_refused || row["set"] == whole, "{row:?}");
    }
}
