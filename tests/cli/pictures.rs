//! What `show` draws on grids. The cells start at the picture's top-left pixel.

use std::io::Cursor;

use crate::support::Sandbox;

type Colour = [u8; 3];

const SET: Colour = [236, 232, 222];
const CLEAR: Colour = [38, 50, 66];
const RED: Colour = [226, 68, 40];
const BLUE: Colour = [24, 132, 196];
const PAPER: Colour = [255; 3];
/// The pixels along a cell of a grid with up to 25 rows and columns.
const CELL: usize = 48;

#[derive(PartialEq)]
struct Picture {
    width: usize,
    pixels: Vec<Colour>,
}

impl Picture {
    fn of(sandbox: &Sandbox, arguments: &str) -> Self {
        sandbox.run(&format!("show {arguments} -o shown.png")).exits(0);
        let png = Cursor::new(sandbox.read("shown.png"));
        let mut reader = png::Decoder::new(png).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    fn at(&self, y: usize, x: usize) -> Colour {
        self.pixels[y * self.width + x]
    }

    /// A pixel near the corner of a cell, clear of outlines.
    fn in_cell(&self, row: usize, col: usize) -> Colour {
        self.at(row * CELL + 5, col * CELL + 5)
    }

    /// It looks at two corners, since the ink of a caption may lie on one.
    fn is_tinted(&self, row: usize, col: usize) -> bool {
        let corners = [5, CELL - 6].map(|at| self.at(row * CELL + at, col * CELL + at));
        corners.iter().any(|corner| ![SET, CLEAR].contains(corner))
    }
}

fn text_grid(rows: usize, cols: usize, value: impl Fn(usize, usize) -> usize) -> String {
    let line = |row| (0..cols).map(|col| format!("{} ", value(row, col))).collect::<String>();
    (0..rows).map(|row| line(row) + "\n").collect()
}

/// Three labels in five regions, with clear cells between some.
fn labels() -> Sandbox {
    let sandbox = Sandbox::new();
    let label = |row, col| match (row, col) {
        (4, _) | (_, 9) => 0,
        (..4, ..5) => 1,
        (..4, _) => 2,
        _ => 3,
    };
    sandbox.write("a.txt", text_grid(8, 12, label));
    sandbox
}

#[test]
fn the_cells_under_shapes_are_those_of_the_table() {
    let sandbox = labels();
    for (job, flags) in [
        ("rect", "--top 3"),
        ("rect", "--aspect 3:1 --either-way --loose --top 2"),
        ("rect", "--each region --min-cells 8 --window 1,1,7x11"),
        ("square", "--value 2,3 --top 2"),
        ("fit", "--size 4x3"),
        ("fit", "--size 2x2 --sample 3 --seed 5"),
        ("fit", "--size 2x3 --nearest 7,11 --either-way"),
    ] {
        let mut covered = Vec::new();
        for row in sandbox.run(&format!("{job} a.txt {flags}")).exits(0).rows() {
            let number = |name| row.get(name).unwrap_or_else(|| &row["side"]).parse().unwrap();
            let [top, left, height, width]: [usize; 4] =
                ["top", "left", "height", "width"].map(number);
            covered.push([top..top + height, left..left + width]);
        }
        let picture = Picture::of(&sandbox, &format!("a.txt --job {job} {flags}"));
        for (row, col) in (0..8).flat_map(|row| (0..12).map(move |col| (row, col))) {
            assert_eq!(
                picture.is_tinted(row, col),
                covered.iter().any(|[rows, cols]| rows.contains(&row) && cols.contains(&col)),
                "{job} {flags}: {row},{col}"
            );
        }
    }
}

#[test]
fn outlines_lie_just_inside_their_rectangles() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "0 1 1 0 1\n0 1 1 0 0\n");
    let picture = Picture::of(&sandbox, "a.txt --top 2");
    let along = [CELL - 1, CELL, 3 * CELL - 1, 4 * CELL].map(|x| picture.at(5, x));
    assert_eq!(along, [CLEAR, RED, RED, BLUE]);
}

#[test]
fn a_circle_reaches_the_centre_of_the_nearest_clear_cell() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", text_grid(7, 7, |row, col| usize::from(row % 6 * (col % 6) > 0)));
    let picture = Picture::of(&sandbox, "a.txt --job circle");
    let along = [CELL / 2 - 2, CELL / 2 + 1].map(|x| picture.at(7 * CELL / 2, x));
    assert_eq!(along, [CLEAR, RED]);
    assert_eq!(picture.in_cell(1, 1), SET);
}

#[test]
fn each_label_has_a_tint_of_its_own() {
    let picture = Picture::of(&labels(), "a.txt --each label");
    let [one, two, also_two, three] =
        [(0, 4), (0, 10), (3, 11), (7, 11)].map(|(row, col)| picture.in_cell(row, col));
    assert!(one != two && two != three && one != three && one != SET);
    assert_eq!(two, also_two);
}

#[test]
fn nodata_differs_from_clear_cells_and_a_map_adds_metres() {
    let sandbox = Sandbox::new();
    let header = "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\nNODATA_value -1\ncellsize";
    sandbox.write("a.asc", format!("{header} 5\n1 0 -1\n"));
    sandbox.write("b.asc", format!("{header} 7\n1 0 -1\n"));
    let picture = Picture::of(&sandbox, "a.asc --window 0,0,1x1");
    assert_eq!(picture.in_cell(0, 1), CLEAR);
    assert!(![CLEAR, SET].contains(&picture.in_cell(0, 2)));
    assert!(picture != Picture::of(&sandbox, "b.asc --window 0,0,1x1"));
}

#[test]
fn zoom_frames_a_speck_with_a_margin() {
    let sandbox = Sandbox::new();
    let mut bits = vec![0; 4000 * 500];
    for row in 3000..3004 {
        bits[row * 500 + 100] = 0xf0;
    }
    sandbox.write("a.pbm", [b"P4 4000 4000\n", &bits[..]].concat());
    let picture = Picture::of(&sandbox, "a.pbm --zoom");
    let diagonal = [3 * CELL - 1, 3 * CELL, 7 * CELL - 1, 10 * CELL - 1, 10 * CELL];
    assert_eq!(diagonal.map(|at| picture.at(at, at)), [CLEAR, RED, RED, CLEAR, PAPER]);
}

#[test]
fn a_crowd_is_shaded_to_its_last_shape() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", text_grid(3, 1100, |row, col| usize::from((row + col) % 2 == 0)));
    for flags in ["--each region", "--job circle --each region", "--size 1x1"] {
        let picture = Picture::of(&sandbox, &format!("a.txt {flags}"));
        let [red, _, blue] = picture.at(31, 1098);
        assert!(red < blue && blue > 200, "{flags}");
        assert_eq!(picture.at(31, 1099), CLEAR);
    }
}

#[test]
fn a_grid_with_no_answer_is_drawn_whole() {
    let sandbox = labels();
    let picture = Picture::of(&sandbox, "a.txt --size 99x99 --zoom");
    assert_eq!([picture.in_cell(0, 0), picture.in_cell(7, 11)], [SET, SET]);
}

#[test]
fn flags_of_another_job_are_refused_and_other_grids_are_spared() {
    let sandbox = labels();
    for (flags, words) in [
        ("--job fit", "needs the option '--size'"),
        ("--job rect --size 2x2", "for --job fit"),
        ("--sample 3", "--job fit needs the option '--size'"),
        ("--job chess --top 2", "'--top', which is for"),
        ("--job square --min-size 2x3", "'--min-size', which is for --job rect"),
        ("--rule renju", "a grid has no option '--rule'"),
        ("--job circle --aspect 1:2", "for --job rect"),
        ("--job square --either-way", "for --job rect, fit"),
        ("--job info", "needs --each"),
        ("--job chess --zoom", "--zoom"),
        ("--min-cells 4", "needs --each"),
        ("--min-size 2x2m", "map"),
    ] {
        let ran = sandbox.run(&format!("show a.txt {flags} -o a.png")).exits(2);
        assert!(ran.stderr.contains(words), "{ran:?}");
        assert!(!sandbox.path("a.png").exists());
    }
    let mask = include_bytes!("../../datasets/grids/office.png");
    sandbox.write("a.png", mask).write("mask.png", mask);
    sandbox.run("show a.png --within mask.png -o mask.png").exits(2);
    assert_eq!(sandbox.read("mask.png"), mask);
}

#[test]
fn size_is_a_board_to_a_game_and_a_window_to_fit() {
    let sandbox = labels();
    sandbox.write("game.txt", "h8 h9\n");
    assert!(sandbox.run("show game.txt --size 21").exits(0).stdout.contains("21"));
    sandbox.run("show game.txt --size 3x4").exits(2);
    let square = Picture::of(&sandbox, "a.txt --job fit --size 4");
    assert!(square == Picture::of(&sandbox, "a.txt --size 4x4"));
}
