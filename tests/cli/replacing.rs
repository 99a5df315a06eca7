//! An output replaces what gridmill wrote, and nothing of the user's.

use std::fs;

use crate::support::Sandbox;

const MINE: &str = "mine\n";

fn with_inputs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", "P1 2 2 1111\n").write("g.moves", "h8h9\nh8i9\n");
    sandbox.run("square a.pbm -o part.csv").exits(0);
    sandbox
}

/// Each command, and a file that it writes.
const WRITERS: [(&str, &str); 12] = [
    ("square a.pbm -o t.csv", "t.csv"),
    ("square a.pbm -o t.parquet", "t.parquet"),
    ("omok g.moves --summary -o t.tsv.gz", "t.tsv.gz"),
    ("merge part.csv -o m.jsonl", "m.jsonl"),
    ("run a.pbm -o out", "out/chess.csv"),
    ("convert a.pbm -o o.png", "o.png"),
    ("convert g.moves -o o.sgf.zst", "o.sgf.zst"),
    ("show a.pbm -o s.png", "s.png"),
    ("gen grid --size 8 -o g.tif", "g.tif"),
    ("gen grid --size 8 --files 2 -o d", "d/random-0000001.pbm"),
    ("gen omok -o e/g.omk", "e/answers.jsonl"),
    ("man -o man", "man/gridmill-gen-grid.1"),
];

#[test]
fn a_file_of_the_users_needs_force_and_gridmills_own_does_not() {
    let sandbox = with_inputs();
    for (command, name) in WRITERS {
        let ran = sandbox.write(name, MINE).run(command).exits(2);
        assert!(ran.stderr.contains("--force") && sandbox.text(name) == MINE, "{command}");
        sandbox.run(&format!("{command} --force")).exits(0);
        sandbox.run(command).exits(0);
        let edited = [sandbox.read(name), MINE.into()].concat();
        sandbox.write(name, &edited).run(command).exits(2);
        assert_eq!(sandbox.read(name), edited, "{command}");
    }
    assert!(!sandbox.path(".t.csv.resume").exists() && !sandbox.path(".t.csv.partial").exists());
}

#[test]
fn a_copy_without_its_signature_is_replaced_only_by_the_same_bytes() {
    let sandbox = with_inputs();
    let unsign = |name: &str| {
        let bytes = sandbox.read(name);
        fs::remove_file(sandbox.path(name)).unwrap();
        fs::remove_file(gridmill_io::output::hidden_sibling(&sandbox.path(name), "note")).ok();
        sandbox.write(name, bytes)
    };
    for (command, name) in WRITERS {
        sandbox.run(command).exits(0);
        unsign(name).run(command).exits(0);
    }
    sandbox.run("rect a.pbm -o t.csv").exits(0);
    unsign("t.csv").run("square a.pbm -o t.csv").exits(2);
    sandbox.write("empty.csv", "").run("square a.pbm -o empty.csv").exits(0);
}

#[test]
fn a_folder_of_games_is_replaced_as_a_whole_and_force_deletes_nothing() {
    let sandbox = Sandbox::new();
    let count = || fs::read_dir(sandbox.path("out")).unwrap().count();
    let command = "convert . --to psq -o out";
    for (games, files) in [("h8h9\nh8i9\n", 2), ("h8h9\n", 1)] {
        sandbox.write("g.moves", games).run(command).exits(0);
        assert_eq!(count(), files);
    }
    assert!(sandbox.run("convert out --to psq -o out").exits(2).stderr.contains("is an input"));
    sandbox.write("out/notes.md", MINE).run("convert g.moves --to psq -o out").exits(2);
    sandbox.run("convert g.moves --to psq -o out --force").exits(0);
    assert_eq!((count(), sandbox.text("out/notes.md")), (2, MINE.into()));
}

#[test]
#[cfg(unix)]
fn a_limit_on_file_size_is_an_error_with_a_message() {
    let sandbox = Sandbox::new();
    for output in ["-o big.pbm", "-o - > big"] {
        let ran = sandbox.shell(&format!("ulimit -f 1; $G gen grid --size 999 {output}")).exits(2);
        assert!(ran.stderr.contains("File too large") && !sandbox.path("big.pbm").exists());
    }
}
