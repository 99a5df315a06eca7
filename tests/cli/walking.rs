//! What a walk must not pass over in silence.

use crate::support::Sandbox;

const GRID: &str = "P1 2 2 1111\n";

#[test]
#[cfg(unix)]
fn links_to_files_are_read_and_links_to_folders_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("store/blob", GRID).write("store/x.pbm", GRID);
    let links = "ln -s ../store/blob a.pbm; ln -s gone b.pbm; ln -s ../store c; ln -s .. d.pbm";
    sandbox.shell(&format!("mkdir d; cd d; {links}")).exits(0);
    let ran = sandbox.run("square d").exits(1);
    assert_eq!(ran.columns("path,side"), ["d/a.pbm,2", "d/b.pbm,"]);
    assert!(ran.stderr.contains("2 skipped"), "{ran:?}");
}

#[test]
fn a_mask_that_cannot_be_read_has_an_error_row_and_other_files_have_none() {
    let sandbox = Sandbox::new();
    let (hdf5, xz) = (b"\x89HDF\r\n\x1a\n", b"\xfd7zXZ\0");
    sandbox.write("d/a.AVIF", "\0\0\0 ftypavif").write("d/b.h5", hdf5).write("d/c.png.xz", xz);
    sandbox.write("d/misnamed.jp2", GRID).write("d/g.sgf.xz", xz);
    sandbox.write("d/backup.tar.xz", xz).write("d/wood.mat", "%YAML 1.1").write("d/a.md", "hello");
    let grids = ["d/a.AVIF,", "d/b.h5,", "d/c.png.xz,", "d/misnamed.jp2,2"];
    assert_eq!(sandbox.run("square d").exits(1).columns("path,side"), grids);
    assert_eq!(sandbox.run("omok d").exits(1).columns("path"), ["d/g.sgf.xz"]);
}
