//! Which files a batch takes, in what order, and what a bad one costs.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::support::{Sandbox, parse_csv, zip};

const GRID: &str = "P1 2 2 1111\n";

#[test]
fn rows_are_sorted_bytewise_across_arguments_and_each_path_comes_once() {
    let sandbox = Sandbox::new();
    for name in ["d/a/x.pbm", "d/a.pbm", "d/B.PBM", "c.pbm"] {
        sandbox.write(name, GRID);
    }
    let paths = sandbox.pipe("square d/a.pbm d - c.pbm d", GRID).exits(0).columns("path");
    assert_eq!(paths, ["-", "c.pbm", "d/B.PBM", "d/a.pbm", "d/a/x.pbm"]);
}

#[test]
fn a_walk_skips_and_counts_what_a_name_would_have_it_try() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/grid.pbm", GRID)
        .write("d/grid.data", GRID)
        .write("d/notes.txt", "hello")
        .write("d/._grid.pbm", "\0\x05");
    sandbox.write("d/old.csv", sandbox.run("square d/grid.pbm").stdout);
    let walked = sandbox.run("square d").exits(0);
    assert_eq!(walked.columns("path"), ["d/grid.pbm"]);
    assert!(walked.stderr.starts_with("1 item in 1 file, 4 skipped;"), "{walked:?}");
    assert_eq!(
        sandbox.run("square d/grid.data d/notes.txt --format answer").exits(1).stdout,
        "4\nerror\n"
    );
}

#[test]
fn hostile_directory_entries_neither_hang_nor_stop_the_batch() {
    let sandbox = Sandbox::new();
    sandbox.write("d/empty.pbm", "").write("d/cut.pbm", "P4 80 80 x").write("d/good.pbm", GRID);
    symlink(".", sandbox.path("d/loop")).unwrap();
    symlink("knot", sandbox.path("knot")).unwrap();
    sandbox.shell("mkfifo d/pipe.pbm").exits(0);
    let ran = sandbox.run("square d knot missing /proc/self/mem").exits(1);
    let failed: Vec<_> =
        ran.rows().iter().map(|row| (row["path"].clone(), !row["error"].is_empty())).collect();
    let expected = ["/proc/self/mem", "d/cut.pbm", "d/empty.pbm", "d/good.pbm", "knot", "missing"];
    assert_eq!(failed, expected.map(|path| (path.to_owned(), path != "d/good.pbm")));
}

#[test]
fn files_that_change_during_the_run_get_error_rows() {
    let sandbox = Sandbox::new();
    for name in ["b-cut.pbm", "c-gone.pbm", "d-new.pbm", "e-same.pbm", "spare"] {
        sandbox.write(name, GRID);
    }
    sandbox.shell("mkfifo a").exits(0);
    let mut command = sandbox.command("square -j 1 a b-cut.pbm c-gone.pbm d-new.pbm e-same.pbm");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // This returns once the files are listed and the only worker waits for the pipe.
    let mut pipe = File::options().write(true).open(sandbox.path("a")).unwrap();
    sandbox.write("b-cut.pbm", "P1 1 1 1");
    fs::remove_file(sandbox.path("c-gone.pbm")).unwrap();
    fs::rename(sandbox.path("spare"), sandbox.path("d-new.pbm")).unwrap();
    pipe.write_all(GRID.as_bytes()).unwrap();
    drop(pipe);
    let rows = parse_csv(&String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
    let causes: Vec<_> =
        rows.iter().map(|row| row["error"].split(' ').nth(3).unwrap_or(&row["side"])).collect();
    assert_eq!(causes, ["2", "truncated", "removed", "replaced", "2"]);
}

#[test]
fn archives_and_compressed_files_are_opened() {
    let sandbox = Sandbox::new();
    let archive =
        zip(&[("z/last.txt", "h8 h8"), ("readme.md", "hello"), ("a.moves", "h8\nh9 h10")]);
    sandbox
        .write("d/t.zip", &archive)
        .write("d/t.zip-2.moves.zst", zstd::encode_all(&b"h8"[..], 1).unwrap());
    let expected = [
        "d/t.zip-2.moves.zst,0,1",
        "d/t.zip/a.moves,0,1",
        "d/t.zip/a.moves,1,2",
        "d/t.zip/z/last.txt,0,2",
    ];
    assert_eq!(sandbox.run("omok d").exits(0).columns("path,item,moves"), expected);
    assert_eq!(sandbox.pipe("omok - --format answer", &archive).exits(0).stdout, "-1\n-1\n2\n");
    assert!(sandbox.run("show d/t.zip/z/last.txt").exits(0).stdout.contains("occupied"));

    let stored = archive.windows(6).position(|bytes| bytes == b"h9 h10").unwrap();
    sandbox.write("bad.zip", [&archive[..stored], b"i", &archive[stored + 1..]].concat());
    let errors = sandbox.run("omok bad.zip").exits(1).columns("error");
    assert!(errors[0].contains("checksum") && errors[1].is_empty(), "{errors:?}");
}

#[test]
fn an_endless_stream_of_nonsense_is_refused_under_a_memory_cap() {
    for job in ["square", "omok"] {
        let ran = Sandbox::new()
            .shell(&format!("ulimit -v 1048576; $G {job} -j 2 - < /dev/zero"))
            .exits(1);
        assert!(ran.rows()[0]["error"].contains("not a known"), "{ran:?}");
    }
}

#[test]
fn a_file_larger_than_the_memory_cap_is_solved() {
    let sandbox = Sandbox::new();
    sandbox.write("sparse.pbm", b"P4 100000 100000\n\xc0");
    File::options()
        .write(true)
        .open(sandbox.path("sparse.pbm"))
        .unwrap()
        .set_len(17 + 1_250_000_000)
        .unwrap();
    let ran = sandbox.shell("ulimit -v 1048576; $G square -j 2 sparse.pbm").exits(0);
    assert_eq!(ran.columns("side,top,left"), ["1,0,0"]);
}

#[test]
fn many_files_need_few_descriptors() {
    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern full --size 3 --files 500 -o d").exits(0);
    assert_eq!(
        sandbox.shell("ulimit -n 64; $G square d -j 16 --format answer").exits(0).stdout,
        "9\n".repeat(500)
    );
}

#[test]
fn from_takes_the_place_of_the_guess_and_of_the_extension() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.dat", "1\n1 1\n").write("d/b.png", "1\n2 2\n").write("d/.hidden", "?");
    assert_eq!(sandbox.run("omok d --from JUDGE").exits(0).columns("moves"), ["1", "1"]);
    sandbox.write("a.pbm", GRID);
    assert!(sandbox.run("square a.pbm --from png").exits(1).columns("error")[0].contains("png"));
    assert_eq!(sandbox.run("square a.pbm --from pbm --format answer").exits(0).stdout, "4\n");
    for flags in ["--from sgf", "--from nifty", "--from npy --raw 2x2"] {
        sandbox.run(&format!("square a.pbm {flags}")).exits(2);
    }
}

#[test]
fn run_reads_a_file_once_for_all_its_jobs_and_tells_of_an_error_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", GRID).write("bad.pbm", "P1 2 2 1");
    // A pipe can be read only once.
    let script = "mkfifo pipe; cat a.pbm > pipe & $G run pipe bad.pbm --jobs rect,square,info";
    let ran = sandbox.shell(script).exits(1);
    assert_eq!(ran.stderr.matches("bad.pbm").count(), 1, "{ran:?}");
    assert!(ran.stderr.contains("2 items in 2 files, 1 failed"), "{ran:?}");
    for job in ["rect", "square", "info"] {
        let alone = sandbox.run(&format!("{job} a.pbm bad.pbm")).stdout.replace("a.pbm,", "pipe,");
        let mut rows = parse_csv(&alone);
        rows.reverse();
        assert_eq!(parse_csv(&sandbox.text(&format!("results/{job}.csv"))), rows);
    }
    assert!(!sandbox.path("results/omok.csv").exists());
    sandbox.run("run a.pbm --jobs rect,rect").exits(2);
}

#[test]
fn every_printed_path_is_accepted_back() {
    let sandbox = Sandbox::new();
    let map = "image: ../img/./m.pgm\nresolution: 1\norigin: [0, 0, 0]\nfree_thresh: 0.1\n";
    let members = [("maps/m.yaml", map), ("img/m.pgm", "P2 2 1 255 255 0"), ("x\\xy.pbm", GRID)];
    sandbox.write("d/a.zip", zip(&members)).write("d/\\x41.pbm", GRID).write("=b.pbm", GRID);
    sandbox.write(std::ffi::OsStr::from_bytes(b"d/\xff.pbm"), GRID);
    let walked = sandbox.run("rect d =b.pbm").exits(0).columns("path,area");
    let expected = [
        "./=b.pbm,4",
        "d/\\x5cx41.pbm,4",
        "d/\\xff.pbm,4",
        "d/a.zip/maps/m.yaml,1",
        "d/a.zip/x\\x5cxy.pbm,4",
    ];
    assert_eq!(walked, expected);
    for row in expected {
        let path = row.split(',').next().unwrap();
        assert_eq!(sandbox.run(&format!("rect {path}")).exits(0).columns("path,area"), [row]);
    }
    assert_eq!(sandbox.run("rect d/a.zip/maps").exits(0).columns("area"), ["1"]);
    assert!(sandbox.run("rect d/a.zip/none.pbm").exits(1).stderr.contains("holds nothing"));
}

#[test]
fn side_files_are_found_among_few_files_or_many_and_are_not_solved_or_skipped() {
    for count in [2, 40] {
        let sandbox = Sandbox::new();
        for name in 0..count {
            sandbox
                .write(format!("d/{name}.png"), include_bytes!("../../datasets/grids/office.png"));
        }
        sandbox.write("d/0.pgw", "1\n0\n0\n-1\n0.5\n0\n");
        let ran = sandbox.run("square d --world").exits(0);
        assert_eq!(ran.columns("top_left_x").iter().filter(|x| !x.is_empty()).count(), 1);
        assert!(ran.stderr.contains(&format!("{count} items in {count} files;")), "{ran:?}");
    }
}

#[test]
fn large_files_on_many_threads_need_few_descriptors() {
    let sandbox = Sandbox::new();
    for name in 0..300 {
        let path =
            sandbox.write(format!("d/{name}.pbm"), "P4 8192 1100\n").path(format!("d/{name}.pbm"));
        File::options().write(true).open(path).unwrap().set_len(13 + 1024 * 1100).unwrap();
    }
    let ran = sandbox.shell("ulimit -n 256; $G square d -j 512 --io read --format answer").exits(0);
    assert_eq!(ran.stdout, "0\n".repeat(300));
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_starts_only_the_threads_that_it_was_given() {
    use std::io::BufRead;
    use std::process::Stdio;

    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern full --size 600 -o full.pbm").exits(0);
    let mut command = sandbox.command("fit full.pbm --size 1x1 -j 2 --quiet");
    let mut child = command.env("RAYON_NUM_THREADS", "9").stdout(Stdio::piped()).spawn().unwrap();
    // The header comes once the files are listed, and the rows are more than a pipe holds.
    let mut table = std::io::BufReader::new(child.stdout.take().unwrap());
    table.read_line(&mut String::new()).unwrap();
    let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
    drop(table);
    child.wait().unwrap();
    // The main thread, one that waits for signals, and the workers.
    assert_eq!(threads, 4);
}
