use super::*;
use gridmill_core::grid::{Bitmap, CellRule, CellTest};
use gridmill_core::support::random::Random;

use crate::bytes::Input;
use crate::{ErrorKind, Result};

/// The grids of a file, in the format that it seems to have.
fn read(input: &Input, options: &GridOptions) -> Result<GridItems> {
    let format = if options.raw.is_some() { &RAW } else { best_guess(input)? };
    format.read(input, options)
}

/// Each grid of a file as rows of digits, such as `01/10`.
fn grids(bytes: &[u8], options: &GridOptions) -> Result<Vec<String>> {
    let items = read(&Input::from_bytes("a", bytes.to_vec()), options)?;
    items.map(|pending| Ok(digits(&(pending.load)()?.grid))).collect()
}

fn digits(grid: &gridmill_core::grid::Grid) -> String {
    let bitmap = Bitmap::from(grid);
    let row =
        |row| (0..grid.cols()).map(|col| if bitmap.get(row, col) { '1' } else { '0' }).collect();
    (0..grid.rows()).map(row).collect::<Vec<String>>().join("/")
}

fn plainly(bytes: impl AsRef<[u8]>) -> String {
    grids(bytes.as_ref(), &GridOptions::default()).map_or_else(|e| e.to_string(), |g| g.join(" "))
}

fn is_taken(text: &str) -> bool {
    detect(&Input::from_bytes("a", text.into())).is_some()
}

#[test]
fn bitmaps_of_several_sizes_are_each_read_up_to_a_damaged_one() {
    let file = b"P4 1 1\n\x80P4 2 2\n\x40\xc0P4 3 1\n\xa0P5 1 1 255\n\x07P4 2 1\n\x80P4 9 9\n\xff";
    let items = read(&Input::from_bytes("a", file.to_vec()), &GridOptions::default()).unwrap();
    let mut items: Vec<_> =
        items.map(|pending| (pending.load)().map(|it| digits(&it.grid))).collect();
    assert!(items.pop().unwrap().unwrap_err().to_string().contains("cut short"));
    assert_eq!(items, ["1", "01/11", "101", "1", "10"].map(|grid| Ok(grid.to_owned())));
}

#[test]
fn text_as_people_save_it_gives_the_clean_grid() {
    for text in [
        "0 1 1\n1 1 0\n",
        "011\n110",
        "2 3\n011\n110\n",
        "2,3,\n0,1,1\n1,1,0\n",
        "2 3\n0;1;1\n1;1;0\n",
        "0,1,1\r\n1,1,0\r\n",
        "0\t1\t1\r1\t1\t0\r",
        ",,,\n0, 1, 1,\n\n1, 1, 0,\n,,,\n,,,",
        "\t0 \t1\t 1\t\n\t1\t1\t0\n\t\t\t\n",
        "0,1,1;\n1,1,0;\n",
        ",0,1,1\n,1,1,0\n",
        "  0   1   1\n  1   1   0\n\x1a",
        "sep=;\n0,0;1,0;0,5\n1;-2;0,00\n",
        "0,0\t1,0\t1\n1\t1\t0,0\n",
        "\"0,0\",\"1,0\",\"1\"\n\"1\",\"1\",\"0\"\n",
        "\"0,1,1\"\n\"1,1,0\"\n",
        "Floor 2 of the east wing,,\n\na,b,c\n0.0,1.0,1e-3\n+1,1.,nan\n",
        "Exported on 3 May\nFALSE TRUE true\nTrue 1 false\n",
        "# saved by hand\n0 1 1\n# second row\n1 1 NA\n",
        "|a|b|c|\n|-|-|-|\n|0|1|1|\n|1|1|0|\n",
        "[[0,1,1],[1,1,0]]",
        "[\n  [\"0\", \"1\", \"1\"],\n  [\"1\", \"1\", \"0\"]\n]\n",
        "\"[[0,1,1],[1,1,0]]\"",
        "{{0,1,1},{1,1,0}};",
        "int board[2][3] = {{0, 1, 1}, {1, 1, 0},};",
        "[[0. 1. 1.]\n [1. 1. 0.]]",
        "array([[False,  True,  True],\n       [ True,  True, False]], dtype=bool)",
        "[0,1,1]\n[1,1,0]\n",
        "['011', '110']",
    ] {
        assert_eq!(plainly(text), "011/110", "{text:?}");
        assert!(is_taken(text), "{text:?}");
    }
}

#[test]
fn the_first_line_is_a_size_line_only_when_it_matches() {
    for (text, expected) in [
        ("2 2\n1 0\n0 1\n", "10/01"),
        ("2 2\n1 0\n", "11/10"),
        ("3 2\n1 0\n0 1\n", "11/10/01"),
        ("2\n10\n01\n", "10/01"),
        ("1 1\n0\n", "0"),
        ("1\n0\n", "0"),
        ("1\n0\n0\n", "1/0/0"),
        ("10\n01\n", "10/01"),
        ("10\n0\n25\n", "1/0/1"),
        ("3 3\n0,1,2\n1,0,0\n2,0,0\n", "011/100/100"),
        ("1,2,3\n4,0,6\n", "111/101"),
        ("[[[1,0]],[[0,1]]]\n[[1],[1]]", "10 01 1/1"),
    ] {
        assert_eq!(plainly(text), expected, "{text:?}");
    }
}

#[test]
fn faulty_or_ambiguous_text_gets_its_cause_and_line() {
    for (text, expected) in [
        ("0 1 1\r\n\r\n1 1\r\n", "line 3: 2 cells, but the first row has 3"),
        ("0110\n01x0\n", "line 2: cell 3: 'x' is not a number"),
        ("o,1,1\n1,1,0\n", "line 1: 'o' is not a number"),
        ("0,1,1\n#DIV/0!,1,0\n", "line 2: cell 1: '#DIV/0!' is not a number"),
        ("1,0\n' '\n", "line 2: cell 1 is empty"),
        ("0,1,1\n1,,1\n", "line 2: cell 2 is empty"),
        ("1,1\n,\n1,1\n", "line 2: cell 1 is empty"),
        ("1\t\t1\n1\t\t1\n", "line 1: cell 2 is empty"),
        ("\t1\t1\n1\t1\t\n", "line 2: the row starts in another column"),
        ("3 3\n0 1 1\n1 1 0\n", "line 1: the size line declares 3 rows, but 2 follow"),
        ("0,1,2\n0,1,1\n1,1,0\n", "line 1: the row looks like a header"),
        (",a,b\n0,1,1\n1,1,0\n", "line 2: the first column looks like an index"),
        ("1,0,0\n2,1,1\n3,1,0\n", "line 1: the first column looks like an index"),
        (",a,b\nx,1,1\ny,1,0\n", "line 2: 'x' is not a number; if the first column names"),
        ("[[0,1],\n[1]]", "line 2: row 1 has 1 cells, but the first row has 2"),
        ("[[0,1],[1,0]", "line 1: the file ends inside a list"),
        ("[[0,1],[]]", "line 1: a list is empty"),
        ("[[0,1],[1,[0]]]", "line 1: a list stands where a number should"),
        ("[[0 1 ... 1]]", "line 1: '...' is not a number"),
        ("[[[[1]]]]", "line 1: lists are nested more than 3 deep"),
        ("Dear reader,\n", "line 1: not a known grid format"),
    ] {
        assert!(plainly(text).starts_with(expected), "{text:?}: {}", plainly(text));
    }
}

#[test]
fn a_comma_that_may_separate_thousands_is_refused_where_it_matters() {
    let options = GridOptions { cells: CellTest::AtLeast(100.into()).into(), ..Default::default() };
    assert_eq!(plainly("1,200\t0\n"), "10");
    assert_eq!(grids(b"1,200;300\n", &options).unwrap(), ["01"]);
    assert!(grids(b"1,200\t300\n", &options).unwrap_err().to_string().contains("thousands"));
}

#[test]
fn a_walk_leaves_other_text_alone() {
    for text in [
        "",
        "Notes on the masks.\nThey were made in\n2021\nby thresholding.\nSee the paper.\n",
        "name,age\nsome,3\nother,4\n",
        "{\"size\": [3, 4], \"boxes\": [[0, 1], [2, 3]]}",
        "{\n  \"boxes\": [\n    [0, 1],\n    [2, 3]\n  ]\n}",
        "[{\"id\": 1}]",
        "image: ubuntu\nscript: [make]\n",
        "numpy==2.1\npillow>=10\n",
    ] {
        assert!(!is_taken(text), "{text:?}");
    }
}

#[test]
fn wide_and_long_text_gives_the_same_cells_in_every_dialect() {
    let mut random = Random::new(3);
    for (rows, cols) in [(3, 8), (4, 16), (5, 41), (1500, 403)] {
        let clean = digits(&Bitmap::from_fn(rows, cols, |_, _| random.chance(0.5)).grid());
        let join = |cell: &str, row: &str| {
            let cells = |row: &str| row.chars().map(String::from).collect::<Vec<_>>().join(cell);
            clean.split('/').map(cells).collect::<Vec<_>>().join(row)
        };
        let (p1, p2) = (format!("P1 {cols} {rows}\n"), format!("P2 {cols} {rows} 1\n"));
        let lists = format!("[[{}]]", join(",", "],["));
        let texts = [join("", "\n"), join(",", "\r\n"), join(".0 ", "\n"), lists];
        let spaced = ["\", \"", ",  ", ".00 "].map(|gap| format!("[[{}]]", join(gap, "],\n[")));
        let plain = [p1.clone() + &join("", ""), p1 + &join(" ", " #c\n"), p2 + &join(" ", "\n")];
        let inverted = clean.replace('0', "x").replace('1', "0").replace('x', "1");
        let invert = GridOptions {
            cells: CellRule::new(Default::default(), true, None),
            ..Default::default()
        };
        for text in texts.iter().chain(&spaced).chain(&plain) {
            assert!(plainly(text) == clean, "{}", &text[..20]);
            assert!(grids(text.as_bytes(), &invert).unwrap() == [inverted.as_str()]);
        }
    }
}

const NETPBM: [(&[u8], &str); 10] = [
    (b"P1\n# a comment\n3 2\n01\n1110\nmade by hand", "011/110"),
    (b"P2 3 2 300\n0 300 7\n1 1 0", "011/110"),
    (b"P3 2 1 9 0 0 0  0 0 9\n", "01"),
    (b"P4 3 2\n\x7f\xdfP4\n1 1#c\n\x80\n", "011/110 1"),
    (b"P5 3 1 255\n\n\0 ", "101"),
    (b"P5\r\n2 1\r\n255\r\n\0\x01", "01"),
    (b"P5 2 1 65535\n\0\0\x01\0", "01"),
    (b"P6 2 1 255\n\0\x01\0\0\0\0", "10"),
    (b"P7\nWIDTH 2\nHEIGHT 1\nDEPTH 2\nMAXVAL 1\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\x01\0\x01\x01", "01"),
    (b"Pf\n1 2\n-1.0\n\0\0\0\0\0\0\x80\x3f", "1/0"),
];

#[test]
fn every_kind_of_netpbm_is_read() {
    for (bytes, expected) in NETPBM {
        assert_eq!(plainly(bytes), expected, "{}", bytes.escape_ascii());
    }
    assert!(plainly(b"P4 16 2\n\xff\xff\xff").contains("cut short"));
    assert!(plainly(b"P1 2 1\n1 0 1").starts_with("byte 11: data goes on"));
    assert!(plainly(b"P2 1 1 3 4").contains("above the maxval"));
}

fn npy(descr: &str, fortran: &str, shape: &str, body: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), body].concat()
}

#[test]
fn arrays_are_read_in_either_order_and_refused_by_name() {
    let body = [1, 0, 0, 0, 1, 1, 0, 1];
    assert_eq!(plainly(npy("'|b1'", "False", "(2, 2, 2)", &body)), "10/00 11/01");
    assert_eq!(plainly(npy("'|u1'", "True", "(2, 2, 2)", &body)), "11/00 01/01");
    assert_eq!(plainly(npy("'>i2'", "True", "(2L, 2L)", &body)), "11/01");
    for (descr, shape, expected) in [
        ("'<c8'", "(1, 1)", "complex numbers"),
        ("[('a', '<i4')]", "(1, 1)", "structured arrays"),
        ("'|u1'", "(8,)", "1-D array"),
        ("'|u1'", "(3, 3)", "cut short"),
        ("'|u1'", "(99999999999, 9999999, 99999)", "past the limit"),
    ] {
        assert!(plainly(npy(descr, "False", shape, &body)).contains(expected), "{expected}");
    }
}

#[test]
fn raw_files_are_bits_or_bytes_under_the_cell_rule() {
    let read = |shape: &str, bytes: &[u8]| {
        let cells = CellTest::OneOf(vec![1.into(), 7.into()]).into();
        grids(bytes, &GridOptions { cells, raw: Some(shape.parse()?), ..Default::default() })
    };
    assert_eq!(read("2x2", &[0x80, 0x7f]).unwrap(), ["10/01"]);
    assert_eq!(read("2x2", &[7, 2, 0, 1]).unwrap(), ["10/01"]);
    assert_eq!(read("1x2:u8", &[7, 2, 0, 1]).unwrap(), ["10", "01"]);
    assert_eq!(read("2x2", &[0; 3]).unwrap_err().kind(), ErrorKind::Malformed);
    assert_eq!(read("2x0", &[]).unwrap_err().kind(), ErrorKind::Usage);
}

const MOVING_AI: &str = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n@.G\r\nS.T\r\n";

#[test]
fn moving_ai_maps_set_the_passable_cells() {
    assert_eq!(plainly(MOVING_AI), "011/110");
    assert_eq!(plainly(MOVING_AI.replace("S.T", "S.")), "line 6: 2 cells, but the width is 3");
    assert!(plainly(MOVING_AI.replace("height 2", "height 3")).contains("2 rows, but the height"));
}

#[test]
fn damaged_files_never_panic() {
    let array = npy("'<u2'", "True", "(2, 2, 2)", &[1; 16]);
    let others: [&[u8]; 4] =
        [&array, MOVING_AI.as_bytes(), b"t\n2 2\n\"1,0\";0\n0;1\n", b"a = [[\"0\",1],[1,0]];"];
    let (mut random, mut refused) = (Random::new(5), 0);
    for seed in NETPBM.iter().map(|(bytes, _)| *bytes).chain(others) {
        for _ in 0..1500 {
            let mut bytes = seed.to_vec();
            for _ in 0..=random.below(3) {
                let (at, byte) = (random.below(bytes.len()), seed[random.below(seed.len())]);
                match random.below(3) {
                    0 => bytes[at] = byte,
                    1 => bytes.insert(at, byte),
                    _ => drop(bytes.remove(at)),
                }
            }
            detect(&Input::from_bytes("a", bytes.clone()));
            refused += usize::from(grids(&bytes, &GridOptions::default()).is_err());
        }
    }
    assert!(refused > 5000);
}
