//! Table formats, names that must stay text, and outputs that are complete or absent.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::Sandbox;

const GRID: &str = "P1 2 2 1111\n";

#[test]
fn each_format_writes_the_same_row() {
    let table = |format: &str| {
        Sandbox::new().pipe(&format!("square - --format {format}"), GRID).exits(0).stdout
    };
    assert_eq!(
        table("tsv"),
        "path\titem\trows\tcols\tside\tarea\ttop\tleft\terror\n-\t0\t2\t2\t2\t4\t0\t0\t\n"
    );
    assert_eq!(
        table("jsonl"),
        "{\"path\":\"-\",\"item\":0,\"rows\":2,\"cols\":2,\"side\":2,\"area\":4,\"top\":0,\"left\":0,\"error\":null}\n"
    );
    assert_eq!(
        table("table"),
        "path  item  rows  cols  side  area  top  left  error\n-        0     2     2     2     4    0     0\n"
    );
}

#[test]
fn names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox
        .write("=SUM(1).pbm", GRID)
        .write("a,\"b\"\t\n\x1b[2J\u{9b}.pbm", "bad")
        .write(OsStr::from_bytes(b"z\xff.pbm"), GRID);
    let run = |format: &str| sandbox.shell(&format!("$G square --format {format} *.pbm")).exits(1);
    let expected = ["./=SUM(1).pbm", "a,\"b\"\t\n\x1b[2J\u{9b}.pbm", "z\\xff.pbm"];
    assert_eq!(run("csv").columns("path"), expected);
    assert!(run("tsv").stdout.contains("\n\"a,\"\"b\"\"\t\n"));
    let json = run("jsonl").stdout;
    let path =
        |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap()["path"].clone();
    assert_eq!(json.lines().map(path).collect::<Vec<_>>(), expected);
    let table = run("table");
    for shown in [json, table.stdout, table.stderr] {
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "h8\n".repeat(400_000));
    for format in ["csv", "table", "parquet"] {
        let ran = sandbox
            .shell(&format!(
                "set -o pipefail; $G omok games.txt --format {format} --progress none | head -c 1"
            ))
            .exits(0);
        assert_eq!(ran.stderr, "", "{format}");
    }
}

#[test]
fn an_unwritable_output_is_status_2() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", GRID);
    for format in ["csv", "parquet"] {
        assert!(
            sandbox
                .shell(&format!("$G square a.pbm --format {format} > /dev/full"))
                .exits(2)
                .stderr
                .contains("No space")
        );
    }
    sandbox.run("square a.pbm -o nowhere/table.csv").exits(2);
}

#[test]
fn a_full_disk_leaves_the_earlier_output_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.run("gen omok --count 3000 -o in/games.omk").exits(0);
    for (command, output) in [("omok in", "a.csv"), ("convert in", "b.txt"), ("gen grid", "c.pbm")]
    {
        sandbox.write(output, "earlier");
        let command = format!("{command} --force");
        sandbox.shell(&format!("ulimit -f 20; exec $G {command} -o {output}")).exits(2);
        assert!(!sandbox.path(format!(".{output}.partial")).exists());
        assert_eq!(sandbox.text(output), "earlier");
        sandbox.run(&format!("{command} -o {output}")).exits(0);
        assert!(sandbox.read(output).len() > 20 << 10);
    }
    assert_eq!(sandbox.shell("ls -A | tr '\\n' ' '").stdout, "a.csv b.txt c.pbm in ");
}

#[test]
fn an_output_never_overwrites_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("d/grid.csv", "1,1\n1,1\n");
    sandbox.shell("ln -s d/grid.csv link.csv").exits(0);
    let commands = [
        "square d/grid.csv -o d/grid.csv",
        "square d -o link.csv",
        "convert d --to txt -o d/grid.csv",
        "show link.csv -o d/grid.csv",
    ];
    for command in commands {
        assert!(sandbox.run(command).exits(2).stderr.contains("is an input"), "{command}");
    }
    sandbox.shell("$G square d/grid.csv >> d/grid.csv").exits(2);
    assert_eq!(sandbox.text("d/grid.csv"), "1,1\n1,1\n");
}

#[test]
fn an_output_never_becomes_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.pbm", GRID);
    for _ in 0..2 {
        sandbox.run("square d -o d/table.csv").exits(0);
        assert_eq!(sandbox.text("d/table.csv").lines().count(), 2);
        sandbox.shell("$G square d --format answer > d/answers.txt").exits(0);
        assert_eq!(sandbox.text("d/answers.txt"), "4\n");
        std::fs::remove_file(sandbox.path("d/answers.txt")).unwrap();
    }
}
