//! `--cut` and `--source`.

use std::fs;
use std::path::Path;

use gridmill::grid::CellTest;
use gridmill::read::{GridOptions, Inputs};
use png::ColorType;

use crate::grid_defaults::npy;
use crate::grid_formats::png;
use crate::support::{Ran, Sandbox};

/// A PGM in which each pixel holds its own row and column.
fn numbered(rows: usize, cols: usize) -> Vec<u8> {
    let pixels = (0..rows * cols).flat_map(|at| [(at / cols) as u8, (at % cols) as u8]);
    format!("P5 {cols} {rows} 65535\n").bytes().chain(pixels).collect()
}

/// The top, left, height and width in `numbered` of each cut.
fn windows(sandbox: &Sandbox, ran: &Ran) -> Vec<String> {
    let window = |name: String| {
        let info = sandbox.run(&format!("info out/{name} --valid --each label")).exits(0);
        let first = &info.rows()[0];
        let label: usize = first["label"].parse().unwrap();
        format!("{},{},{},{}", label / 256, label % 256, first["rows"], first["cols"])
    };
    ran.columns("file").into_iter().filter(|name| !name.is_empty()).map(window).collect()
}

const MASK: &str = "0 0 0 0\n0 1 1 1\n0 1 1 1\n";

#[test]
fn a_cut_of_any_fixture_has_the_cells_and_the_place_of_its_window() {
    let (sandbox, mut compared) = (Sandbox::new(), 0);
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let folders = ["grids", "rasters"].map(|folder| fs::read_dir(fixtures.join(folder)).unwrap());
    let tests = [CellTest::Valid, CellTest::AtLeast(1.into()), CellTest::Below(100.into())];
    for path in folders.into_iter().flatten().map(|file| file.unwrap().path()) {
        let read = |path: &Path, test: &CellTest| {
            let mut options = GridOptions::default();
            (options.cells.test, options.stored) = (test.clone(), true);
            Inputs::new([path]).grid(0, &options)
        };
        // The arrays of the archive differ in type, and so make no stack.
        if path.is_dir() || path.ends_with("deflated.npz") || read(&path, &tests[0]).is_err() {
            continue;
        }
        let whole = read(&path, &tests[0]).unwrap();
        let (rows, cols) = (whole.grid().rows(), whole.grid().cols());
        // A world file passes for a grid of one column, which has no such window.
        if cols < 4 {
            continue;
        }
        let line = |row| {
            (0..cols).map(move |col| if row > 0 && col > 2 { '1' } else { '0' }).chain(['\n'])
        };
        sandbox.write(
            "mask.pbm",
            format!("P1 {cols} {rows}\n") + &(0..rows).flat_map(line).collect::<String>(),
        );
        let mut command = sandbox.command("rect mask.pbm --cut out --source");
        command.arg(&path);
        let name = Ran::of(command, b"").exits(0).columns("file").remove(0);
        for test in &tests {
            let cut = read(&sandbox.path("out").join(&name), test);
            let cut = cut.unwrap_or_else(|error| panic!("{path:?} {name}: {error}"));
            let expected = read(&path, test).unwrap().grid().window(1..rows, 3..cols);
            assert!(cut.grid().to_bools() == expected.to_bools(), "{path:?} {test:?}");
            let [found, expected] = [(&cut, 0, 0), (&whole, 1, 3)]
                .map(|(grid, row, col)| grid.georef().map(|georef| georef.corner(row, col)));
            assert_eq!(found.is_some(), expected.is_some(), "{path:?}");
            let pairs = found.into_iter().flatten().zip(expected.into_iter().flatten());
            pairs.for_each(|(one, other)| assert!((one - other).abs() < 1e-6, "{path:?}"));
        }
        fs::remove_dir_all(sandbox.path("out")).unwrap();
        compared += 1;
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn a_source_of_another_size_is_cut_by_proportion_with_edges_rounded_inwards() {
    let sandbox = Sandbox::new();
    for (name, rows, cols) in [("same", 3, 4), ("double", 6, 8), ("odd", 8, 10), ("wide", 3, 9)] {
        sandbox
            .write(format!("masks/{name}.txt"), MASK)
            .write(format!("photos/{name}.pgm"), numbered(rows, cols));
    }
    sandbox.write("masks/lost.txt", MASK);
    let ran = sandbox.run("rect masks --source photos --cut out").exits(1);
    assert_eq!(windows(&sandbox, &ran), ["2,2,4,6", "3,3,5,7", "1,1,2,3"]);
    let errors = ran.columns("error");
    assert!(errors[1].contains("no image named lost") && errors[4].contains("another shape"));
}

#[test]
fn a_source_on_the_map_is_cut_by_position() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.asc",
        format!("ncols 4\nnrows 3\nxllcorner 100\nyllcorner 200\ncellsize 10\n{MASK}"),
    );
    sandbox.write("s.pgm", numbered(20, 20)).run("convert s.pgm -o s.png").exits(0);
    sandbox.write("s.pgw", "4\n0\n0\n-4\n92\n238\n");
    let ran = sandbox.run("rect m.asc --source s.png --cut out").exits(0);
    assert_eq!(windows(&sandbox, &ran), ["5,5,5,7"]);
    sandbox.write("s.pgw", "4\n0\n0\n-4\n122\n238\n");
    assert!(sandbox.run("rect m.asc --source s.png --cut out").exits(1).stdout.contains("beyond"));
}

#[test]
fn an_array_has_the_windows_in_the_order_of_the_rows() {
    let sandbox = Sandbox::new();
    for file in 0..40u8 {
        let pixels: Vec<_> = (0..12).flat_map(|at| [file, at, 255]).collect();
        sandbox.write(format!("d/{file:02}.png"), png(4, ColorType::Rgb, &pixels));
    }
    sandbox.write("d/05.png", "damaged");
    let ran = sandbox.run("fit d --size 2x2 --cut all.npy -j 3").exits(1);
    let array = sandbox.read("all.npy");
    assert!(String::from_utf8_lossy(&array[..128]).contains("(234, 2, 2, 3)"));
    for row in ran.rows().iter().filter(|row| row["error"].is_empty()) {
        let number = |column: &str| row[column].parse::<usize>().unwrap();
        let first =
            [row["path"][2..4].parse().unwrap(), (4 * number("top") + number("left")) as u8];
        assert_eq!(array[128 + 12 * number("index")..][..2], first);
    }
    sandbox.write("d/05.png", png(4, ColorType::Grayscale, &[1; 12]));
    assert!(sandbox.run("fit d --size 2x2 --cut all.npy").exits(2).stderr.contains("one array"));
    assert_eq!(sandbox.read("all.npy"), array);
}

#[test]
fn with_common_a_cut_has_every_frame_and_else_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("s.npy", npy("(2, 1, 3)", false, &[1, 2, 0, 0, 4, 5]));
    let bodies = |flags: &str| -> Vec<_> {
        let names = sandbox.run(&format!("rect s.npy --cut out {flags}")).exits(0).columns("file");
        names.iter().map(|name| sandbox.read(&format!("out/{name}"))[128..].to_vec()).collect()
    };
    assert_eq!(bodies(""), [[1, 2], [4, 5]]);
    assert_eq!(bodies("--common"), [[2, 4]]);
}

#[test]
fn a_cut_of_a_ros_map_is_a_map_in_the_same_frame() {
    let sandbox = Sandbox::new();
    sandbox.write("m.pgm", b"P5 3 3 255\n\0\0\0\0\xfe\xfe\xcd\0\0");
    sandbox
        .write("m.yaml", "image: m.pgm\nresolution: 0.5\norigin: [3, 4, 0.3]\nfree_thresh: 0.25\n");
    let place = |ran: &Ran| {
        ["top_left_x", "top_left_y"].map(|name| ran.columns(name)[0].parse::<f32>().unwrap())
    };
    let whole = sandbox.run("rect m.yaml --world --cut out").exits(0);
    let part = sandbox.run(&format!("rect out/{} --world", whole.columns("file")[0])).exits(0);
    assert_eq!(
        (part.columns("rows,cols,area"), place(&part)),
        (vec!["1,2,2".into()], place(&whole))
    );
}

#[test]
fn names_differ_stay_in_the_folder_and_spare_the_users_files() {
    let sandbox = Sandbox::new();
    let members = [("a/x.txt", MASK), ("b/x.txt", MASK), ("b/-..x .txt", MASK)];
    sandbox
        .write("d/m.zip", crate::support::zip(&members))
        .write(format!("d/{}.txt", "é".repeat(120)), MASK);
    let names = sandbox.run("rect d --cut d").exits(0).columns("file");
    assert!(names.iter().all(|name| !name.contains(['/', ' ']) && !name.starts_with(['-', '.'])));
    assert_eq!(fs::read_dir(sandbox.path("d")).unwrap().count(), 2 + 4);
    assert_eq!(sandbox.run("rect d --cut d").exits(0).columns("file"), names);
    let shard =
        |index| sandbox.run(&format!("rect d --cut d --shard {index}/2")).exits(0).columns("file");
    assert_eq!(shard(0).len() + shard(1).len(), 4);

    let taken = format!("mine/{}", names[0]);
    sandbox.write(&taken, "mine");
    assert!(sandbox.run("rect d/m.zip --cut mine").exits(1).stdout.contains("--force"));
    assert_eq!(sandbox.text(&taken), "mine");
    sandbox.run("rect d/m.zip --cut mine --force").exits(0);
}

#[test]
fn resuming_cuts_again_when_the_source_or_the_folder_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("m/a.txt", MASK).write("m/b.txt", MASK).write("s/a.pgm", numbered(3, 4));
    let resume = |status| {
        sandbox.run("rect m --source s --cut out -o t.csv --resume").exits(status);
        windows(&sandbox, &Ran { status, stdout: sandbox.text("t.csv"), stderr: String::new() })
    };
    assert_eq!(resume(1), ["1,1,2,3"]);
    sandbox.write("s/a.pgm", numbered(6, 8)).write("s/b.pgm", numbered(3, 4));
    assert_eq!(resume(0), ["2,2,4,6", "1,1,2,3"]);
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    assert_eq!(resume(0).len(), 2);
}

#[test]
fn flags_that_cannot_be_obeyed_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", MASK);
    for flags in [
        "rect --source a.txt",
        "rect --to png",
        "rect --cut a.npy",
        "fit --size 1x1 --count --cut o",
    ] {
        assert!(
            sandbox.run(&format!("{flags} a.txt")).exits(2).stderr.contains("--cut"),
            "{flags}"
        );
    }
    assert!(sandbox.run("rect a.txt --angle any --cut o").exits(1).stdout.contains("turned"));
}

#[test]
fn a_picture_shows_the_source_and_tells_walls_from_unexplored_cells() {
    let sandbox = Sandbox::new();
    sandbox
        .write("m.pgm", b"P5 4 1 255\n\0\xcd\xfe\0")
        .write("s/m.png", png(4, ColorType::Rgb, &[200, 0, 0].repeat(4)));
    sandbox.write("m.yaml", "image: m.pgm\nresolution: 1\norigin: [0, 0, 0]\nfree_thresh: 0.2\n");
    // A cell is 48 pixels wide, and a caption lies in its middle.
    let cells = |flags: &str| {
        sandbox.run(&format!("show m.yaml -o p.png {flags}")).exits(0);
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(sandbox.read("p.png"))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let line = reader.next_frame(&mut pixels).unwrap().line_size;
        [0, 1, 2, 3].map(|cell| pixels[6 * line + 3 * (48 * cell + 6)..][..3].to_vec())
    };
    let [wall, unexplored, free, other_wall] = cells("");
    assert!(wall == other_wall && wall != unexplored && unexplored != free);
    let [dimmed, _, shown, _] = cells("--source s");
    assert!(
        shown[0] > 190 && shown[1] < 30 && (80..120).contains(&dimmed[0]),
        "{shown:?} {dimmed:?}"
    );
}
