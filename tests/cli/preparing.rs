//! Preparing a mask, and trimming, packing and covering it.

use crate::support::Sandbox;

/// A 5x7 mask with a hole of one cell, one of two, and a notch in its border.
const SPECKLED: &str = "1111111\n1011111\n1111001\n1111111\n1110111\n";

fn with(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    sandbox
}

fn raster(rows: &str) -> String {
    let (height, width) = (rows.lines().count(), rows.lines().next().unwrap().split(' ').count());
    format!(
        "ncols {width}\nnrows {height}\nxllcorner 0\nyllcorner 0\ncellsize 0.5\nNODATA_value -9\n{rows}"
    )
}

#[test]
fn holes_come_before_the_margin_and_that_before_the_box() {
    let sandbox = with("a.txt", SPECKLED);
    for (flags, set) in [
        ("--fill-holes 1", "32"),
        ("--fill-holes 2", "34"),
        ("--fill-holes 2 --window 1,1,1x1", "1"),
        ("--margin 1", "1"),
        ("--fill-holes 2 --margin 1", "12"),
        ("--fill-holes 2 --margin 1 --window 0,0,2x3", "2"),
        ("--fill-holes 2 --exclude a.txt", "3"),
    ] {
        assert_eq!(
            sandbox.run(&format!("info a.txt {flags}")).exits(0).columns("set"),
            [set],
            "{flags}"
        );
    }
}

#[test]
fn nodata_is_filled_and_a_margin_may_be_in_metres() {
    let sandbox = with(
        "a.asc",
        &raster("1 1 1 1 1\n1 1 1 1 1\n1 1 -9 1 1\n1 1 1 1 1\n1 1 1 1 1\n")
            .replace("corner 0", "corner 500000"),
    );
    let set =
        |flags: &str| sandbox.run(&format!("info a.asc --fill-holes 1 {flags}")).columns("set");
    assert_eq!([set(""), set("--margin 0.5m"), set("--margin 0.6m")].concat(), ["25", "9", "1"]);
    assert!(
        sandbox.run("info a.asc --margin 0.5").exits(1).stdout.contains("whole number of cells")
    );
    assert!(
        with("a.txt", SPECKLED).run("info a.txt --margin 1m").exits(1).stdout.contains("no map")
    );
}

#[test]
fn a_label_is_filled_over_a_speck_of_another_which_stays() {
    let sandbox = with("a.txt", "1 1 1 2 2 2\n1 2 1 2 1 2\n1 1 1 2 2 2\n");
    let parts = |flags: &str| {
        sandbox
            .run(&format!("rect a.txt --each label {flags}"))
            .exits(0)
            .columns("label,cells,area")
    };
    assert_eq!(parts("--fill-holes 1"), ["1,10,9", "2,10,9"]);
    assert_eq!(parts("--fill-holes 1 --window 1,0,1x6 --at 1,0"), ["1,4,3", "2,4,3"]);
    assert_eq!(parts("--fill-holes 1 --margin 1"), ["1,1,1", "2,1,1"]);
}

#[test]
fn bits_and_every_band_are_tests_of_value() {
    let sandbox = with("a.asc", &raster("0 1 2 3 6 -9\n"));
    sandbox.write("a.txt", "0 1 2 3 6\n").write("a.ppm", "P3 3 1 9  0 0 0  9 0 9  9 9 9\n");
    for (flags, set) in [
        ("a.asc a.txt --bits-set 1", "3 3"),
        ("a.asc a.txt --bits-set 1 --bits-clear 0,2", "1 1"),
        ("a.asc a.txt --bits-clear 0 --invert", "2 2"),
        ("a.ppm --every-band", "1"),
        ("a.ppm --every-band --invert", "2"),
    ] {
        assert_eq!(
            sandbox.run(&format!("info {flags}")).exits(0).columns("set").join(" "),
            set,
            "{flags}"
        );
    }
    assert!(sandbox.run("info a.ppm --bits-set 8").exits(1).stdout.contains("no bit 8"));
    for flags in [
        "--bits-set 1 --bits-clear 1",
        "--bits-set 64",
        "--bits-set 1 --valid",
        "--every-band --band 1",
    ] {
        sandbox.run(&format!("info a.txt {flags}")).exits(2);
    }
}

#[test]
fn common_files_are_one_item_on_the_cells_of_the_first() {
    let sandbox = with("b.asc", &raster("1 1 1 1\n1 1 1 1\n1 1 1 1\n"));
    let at = |x: &str, y: &str, rows: &str| {
        raster(rows)
            .replace("xllcorner 0", &format!("xllcorner {x}"))
            .replace("yllcorner 0", &format!("yllcorner {y}"))
    };
    sandbox
        .write("a.asc", at("0.5", "0.5", "0 0 0 0 0\n1 1 1 1 1\n1 1 0 1 1\n"))
        .write("off.asc", at("0.2", "0", "1 1\n"));
    sandbox.write("plain.txt", "1111\n1011\n1111\n").write("small.txt", "1\n");
    let common = |inputs: &str| sandbox.run(&format!("rect {inputs} --common-files"));
    let found =
        |inputs: &str| common(inputs).exits(0).columns("path,rows,cols,height,width,top,left");
    assert_eq!(found("b.asc a.asc"), ["b.asc,3,4,2,2,0,1"]);
    assert_eq!(found("b.asc a.asc plain.txt"), ["b.asc,3,4,1,3,0,1"]);
    assert_eq!(found("b.asc a.asc --window 1,2,2x2"), ["b.asc,3,4,1,1,1,2"]);
    for (other, why) in [("off.asc", "resampled"), ("small.txt", "shape"), ("gone.txt", "")] {
        let said = common(&format!("b.asc {other}")).exits(1).stdout;
        assert!(said.contains(other) && said.contains(why), "{said}");
    }
    common("b.asc a.asc --each label").exits(2);
}

#[test]
fn trim_gives_the_box_of_a_grid_or_of_each_part() {
    let sandbox = with("a.txt", "00000\n01001\n01000\n");
    let boxes = |flags: &str| {
        sandbox.run(&format!("trim a.txt {flags}")).exits(0).columns("height,width,area,top,left")
    };
    assert_eq!(boxes(""), ["2,4,8,1,1"]);
    assert_eq!(boxes("--each region"), ["2,1,2,1,1", "1,1,1,1,4"]);
    assert_eq!(boxes("--window 0,0,1x5"), ["0,0,0,,"]);
}

#[test]
fn windows_pack_without_overlap_and_cover_without_loss() {
    let sandbox = with("a.txt", SPECKLED);
    let fit = |flags: &str| sandbox.run(&format!("fit a.txt --size 2x3 {flags}"));
    assert_eq!(fit("--pack").columns("top,left"), ["0,2", "2,0", "3,4"]);
    assert_eq!(fit("--pack --count").columns("places"), ["3"]);
    assert_eq!(fit("--pack --sample 2").rows().len(), 2);
    let cover = ["0,0,5", "0,3,6", "0,4,6", "2,0,6", "2,3,4", "2,4,4", "3,0,6", "3,4,6"];
    assert_eq!(fit("--cover").columns("top,left,set"), cover);
    assert!(
        sandbox.run("fit a.txt --size 6 --cover").exits(1).stdout.contains("larger than the grid")
    );
    for flags in
        ["--pack --cover", "--cover --share 0.5", "--cover --stride 2", "--pack --nearest 0,0"]
    {
        fit(flags).exits(2);
    }
    assert_eq!(fit("--nearest -4,-1").columns("top,left"), ["0,2"]);
}

#[test]
fn each_grid_draws_a_sample_of_its_own() {
    let full = "111111111111\n".repeat(12);
    let sandbox = with("one/a.txt", &full);
    sandbox.write("two/a.txt", &full);
    let sample =
        |paths: &str| sandbox.run(&format!("fit {paths} --size 2 --sample 4")).columns("top,left");
    assert_ne!(sample("one"), sample("two"));
    assert_eq!(sample("one two"), [sample("./one"), sample("two/a.txt")].concat());
}

#[test]
fn a_flag_that_no_job_or_item_of_the_command_takes_is_refused() {
    let sandbox = with("a.txt", SPECKLED);
    sandbox.write("g.moves", "h8 h9\n");
    for (command, flag) in [
        ("run a.txt --jobs square", "--rule=renju"),
        ("convert a.txt -o b.txt", "--unique"),
        ("convert a.txt -o b.pbm", "--size=15"),
        ("convert g.moves -o b.txt", "--margin=1"),
        ("show g.moves", "--zoom"),
        ("show g.moves", "--invert"),
    ] {
        let said = sandbox.run(&format!("{command} {flag}")).exits(2).stderr;
        assert!(said.contains(flag.split('=').next().unwrap()), "{command}: {said}");
    }
}
