//! Outputs that must destroy nothing, under the names that people really give.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Sandbox, zip};

const GRID: &str = "P1 2 2 1111\n";
const MAP: &str = "image: m.pgm\nresolution: 1\norigin: [0, 0, 0]\nfree_thresh: 0.1\n";
const IMAGE: &str = "P2 1 1 255 255\n";

#[test]
fn a_name_of_another_kind_of_file_needs_format() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", GRID).write("b.pbm", GRID).write("a.txt", "1 1").write("b.txt", "1 0");
    for name in ["t.png", "t.TIF", "t.sgf", "t.omk.gz", "t.ods", "t.shp", "t.xlsx", "t.zip"] {
        assert!(sandbox.run(&format!("rect a.pbm -o {name}")).exits(2).stderr.contains("--format"));
        assert!(!sandbox.path(name).exists());
    }
    for name in ["t.txt", "t.out", "t", "t.xlsx --format csv"] {
        sandbox.run(&format!("rect a.pbm -o {name}")).exits(0);
        assert!(sandbox.text(name.split(' ').next().unwrap()).starts_with("path,item,"));
    }
    sandbox.shell("$G rect -o *.pbm").exits(2);
    sandbox.shell("$G rect -o [ab].txt").exits(2);
    assert_eq!([sandbox.text("a.pbm"), sandbox.text("a.txt")], [GRID, "1 1"]);
    sandbox.run("rect a.txt b.txt -o t.txt").exits(0);
}

#[test]
fn a_descriptor_keeps_what_was_written_to_it() {
    let sandbox = Sandbox::new();
    let table = sandbox.write("a.pbm", GRID).run("square a.pbm").stdout;
    let ways = [
        "-o /dev/fd/1 >> log",
        "-o /proc/self/fd/2 2>> log",
        "-o /dev/fd/7 7>> log",
        "-o link.csv >> log",
    ];
    sandbox.shell("ln -s /dev/stdout link.csv").exits(0);
    for way in ways {
        sandbox.write("log", "earlier\n").shell(&format!("$G square a.pbm -q {way}")).exits(0);
        assert_eq!(sandbox.text("log"), format!("earlier\n{table}"), "{way}");
    }
}

#[test]
fn gz_and_zst_names_are_compressed_in_the_format_before_them() {
    let sandbox = Sandbox::new();
    sandbox.run("gen omok --count 9000 -o games.omk.zst").exits(0);
    let table = sandbox.run("omok games.omk.zst --format tsv").exits(0).stdout;
    sandbox
        .shell("$G omok games.omk.zst -o t.tsv.gz; $G omok games.omk.zst -o t.TSV.zst -j 3")
        .exits(0);
    let mut unzipped = String::new();
    flate2::read::GzDecoder::new(&sandbox.read("t.tsv.gz")[..])
        .read_to_string(&mut unzipped)
        .unwrap();
    assert!(unzipped == table);
    assert!(zstd::decode_all(&sandbox.read("t.TSV.zst")[..]).unwrap() == table.as_bytes());
}

#[test]
fn standard_input_an_archive_and_a_side_file_are_inputs_too() {
    let sandbox = Sandbox::new();
    sandbox.write("g.txt", "h8\n").write("m.pgm", IMAGE).write("m.conf", MAP);
    sandbox.write("d/w.png", include_bytes!("../../datasets/grids/office.png"));
    sandbox.write("d/w.pgw", "1\n0\n0\n-1\n0\n0\n").write("a.zip", zip(&[("m.pgm", IMAGE)]));
    sandbox.shell("gzip < m.conf > m.yaml.gz; echo broken > d/b.zip").exits(0);
    let commands = [
        ("omok - < g.txt", "g.txt"),
        ("omok a.zip", "a.zip"),
        ("square a.zip/m.pgm", "a.zip"),
        ("square d", "d/b.zip"),
        ("square m.yaml.gz", "m.pgm"),
        ("square m.conf", "m.pgm"),
        ("square d", "d/w.pgw"),
        ("square m.conf --exclude d/w.png", "d/w.pgw"),
    ];
    sandbox.write("k.pbm", "P1 1 1 1").run("convert m.pgm --within k.pbm -o k.pbm").exits(2);
    for (command, output) in commands {
        let before = sandbox.read(output);
        let ran = sandbox.shell(&format!("$G {command} -o {output} --format csv")).exits(2);
        assert!(ran.stderr.contains("is an input") && sandbox.read(output) == before, "{command}");
    }
}

#[test]
fn a_dangling_link_and_the_longest_name_are_written() {
    let sandbox = Sandbox::new();
    let table = sandbox.write("a.pbm", GRID).run("square a.pbm").stdout;
    sandbox.shell("mkdir d store; ln -s ../store/t.csv d/link.csv; ln -s knot knot").exits(0);
    sandbox.run("square a.pbm -o d/link.csv").exits(0);
    assert!(sandbox.path("d/link.csv").is_symlink() && sandbox.text("store/t.csv") == table);
    let longest = format!("{}.csv", "n".repeat(251));
    sandbox.run(&format!("square a.pbm --resume -o {longest}")).exits(0);
    assert_eq!(sandbox.text(&longest), table);
    sandbox.run("square a.pbm -o knot").exits(2);
}

#[test]
fn working_files_are_private_and_writable_and_the_output_keeps_its_permissions() {
    let sandbox = Sandbox::new();
    let mode = |name: &str| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
    sandbox.run("gen omok --count 100 --files 30 --to txt -o games").exits(0);
    let killed_at_a_pipe = "$G omok games pipe -o t.csv & exec 3> pipe; kill -KILL $!; wait";
    sandbox.shell(&format!("mkfifo pipe; touch t.csv; chmod 440 t.csv; {killed_at_a_pipe}"));
    assert_eq!([mode(".t.csv.resume"), mode(".t.csv.partial")], [0o600, 0o640]);
    sandbox.run("omok games -o t.csv --resume").exits(0);
    assert_eq!((mode("t.csv"), sandbox.text("t.csv")), (0o440, sandbox.run("omok games").stdout));
}

#[test]
fn names_cannot_steer_a_terminal_through_convert() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sgf", "(;GM[4]PB[x\x1b[2J\u{9b}y];B[aa])");
    let in_terminal = "import pty, sys; pty.spawn(sys.argv[1:])";
    let shown =
        sandbox.shell(&format!("python3 -c '{in_terminal}' $G convert a.sgf -q --to sgf -o -"));
    assert!(
        shown.stdout.contains("PB[x\\x1b") && !shown.stdout.contains(['\x1b', '\u{9b}']),
        "{shown:?}"
    );
}

#[test]
fn convert_says_what_it_relabels_or_drops_and_why_it_cannot() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.sgf", "(;GM[4]RU[freestyle]PB[first];B[hh])").write("b.pbm", GRID);
    let said = |arguments: &str, status| {
        sandbox.run(&format!("convert -q {arguments}")).exits(status).stderr
    };
    assert_eq!(said("d -o b.sgf", 0), "");
    assert!(said("d --rule renju -o b.sgf", 0).contains("state freestyle as renju"));
    assert!(said("d -o b.omk", 0).contains("players"));
    assert!(said("d -o b.moves", 2).contains("--rule freestyle"));
    assert!(said("d/a.sgf -o b.npy", 2).contains("it holds games, and the output holds grids"));
    assert!(said("d -o b.npy", 2).contains("the output holds grids"));
    assert!(said("b.pbm -o c.omk", 2).contains("it holds grids, and the output holds games"));
}
