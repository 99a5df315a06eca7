//! Runs that are interrupted and resumed.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::support::Sandbox;

const JOURNAL: &str = ".table.csv.resume";

fn with_games() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("gen omok --count 60 --files 100 --to txt -o games").exits(0);
    sandbox
}

/// Runs until a limit on the size of files cuts the journal off at this many KiB.
fn cut_short(sandbox: &Sandbox, arguments: &str, kib: u64) -> i32 {
    sandbox.shell(&format!("ulimit -f {kib}; exec $G {arguments}")).status
}

/// Sends a signal once the journal has this many KiB. The run may beat it to the end.
fn signal_at(sandbox: &Sandbox, arguments: &str, kib: u64, signal: &str) -> i32 {
    let mut child = sandbox.command(arguments).stderr(Stdio::null()).spawn().unwrap();
    let is_due =
        || sandbox.path(JOURNAL).metadata().is_ok_and(|journal| journal.len() >= kib << 10);
    while !is_due() {
        if let Some(status) = child.try_wait().unwrap() {
            return status.code().unwrap();
        }
    }
    match signal {
        "KILL" => child.kill().unwrap(),
        _ => {
            _ = Command::new("bash")
                .args(["-c", &format!("kill -{signal} {}", child.id())])
                .status()
                .unwrap()
        }
    }
    child.wait().unwrap().code().unwrap_or(-1)
}

#[test]
fn a_hundred_kills_at_seeded_points_lose_nothing() {
    let sandbox = with_games();
    let mut state = 7u64;
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % bound
    };
    let mut kills = 0;
    while kills < 120 {
        let flags =
            ["", "--unique", "--format parquet", "--format table --details"][below(4) as usize];
        let arguments = format!("omok games -o table.csv {flags} -j {}", 1 + below(3));
        sandbox.run(&arguments).exits(0);
        let expected = sandbox.read("table.csv");
        std::fs::remove_file(sandbox.path("table.csv")).unwrap();
        let mut kib = 0;
        for attempt in 0..5 {
            let arguments =
                if attempt == 0 { arguments.clone() } else { format!("{arguments} --resume") };
            kib += 1 + below(80);
            let status = match below(5) {
                0..2 => cut_short(&sandbox, &arguments, kib),
                way => {
                    signal_at(&sandbox, &arguments, kib, ["KILL", "TERM", "INT"][way as usize - 2])
                }
            };
            assert!([-1, 0, 2, 130].contains(&status));
            assert!(!sandbox.path("table.csv").exists() || sandbox.read("table.csv") == expected);
            kills += u32::from(status != 0);
        }
        sandbox.run(&format!("{arguments} --resume")).exits(0);
        assert!(sandbox.read("table.csv") == expected, "{arguments}");
        assert!(!sandbox.path(JOURNAL).exists());
    }
}

#[test]
fn only_missing_and_changed_files_are_solved_again() {
    let sandbox = with_games();
    assert_eq!(cut_short(&sandbox, "omok games -o table.csv", 200), 2);
    let saved = sandbox.read(JOURNAL);
    let resumed = || {
        let ran = sandbox.write(JOURNAL, &saved).run("omok games -o table.csv --resume").exits(0);
        assert_eq!(sandbox.text("table.csv"), sandbox.run("omok games").stdout);
        ran.stderr
            .split(" resumed")
            .next()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    let before = resumed();
    assert!((30..100).contains(&before));
    sandbox.write("games/games-0000001.txt", "1\n5 5\n").write("games/a.txt", "h8\n");
    std::fs::remove_file(sandbox.path("games/games-0000002.txt")).unwrap();
    assert_eq!(resumed(), before - 2);
}

#[test]
fn other_options_are_refused_and_cost_nothing() {
    let sandbox = with_games();
    cut_short(&sandbox, "omok games -o table.csv", 100);
    for other in ["omok --rule renju", "omok --format tsv", "square"] {
        assert!(
            sandbox
                .run(&format!("{other} games -o table.csv --resume"))
                .exits(2)
                .stderr
                .contains("other options")
        );
    }
    assert!(
        sandbox
            .run("omok games -o table.csv --resume -j 1 --io read")
            .exits(0)
            .stderr
            .contains("resumed")
    );
    assert!(sandbox.run("omok games --resume").exits(2).stderr.contains("needs -o"));
}

#[test]
fn resuming_from_nothing_or_from_a_finished_run_gives_the_table() {
    let sandbox = with_games();
    for (change, is_reused) in [(false, false), (false, true), (true, false)] {
        if change {
            sandbox.write("games/new.txt", "h8\n");
        }
        let ran = sandbox.run("omok games -o table.csv --resume").exits(0);
        assert_eq!(ran.stderr.contains("100 resumed"), is_reused);
        assert_eq!(sandbox.text("table.csv"), sandbox.run("omok games").stdout);
    }
}

#[test]
fn an_interrupted_run_exits_130_and_holds_its_output_against_a_second() {
    let sandbox = Sandbox::new();
    sandbox.write("game.txt", "h8\n").shell("mkfifo pipe").exits(0);
    let child = sandbox.command("omok pipe -o table.csv").stderr(Stdio::piped()).spawn().unwrap();
    let pipe = File::options().write(true).open(sandbox.path("pipe")).unwrap();
    assert!(sandbox.run("omok game.txt -o table.csv").exits(2).stderr.contains("another run"));
    sandbox.shell(&format!("kill -INT {}", child.id())).exits(0);
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("--resume"));
    assert!(!sandbox.path("table.csv").exists());
    drop(pipe);
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let script = "mkfifo pipe; nohup $G omok pipe -o table.csv & exec 3> pipe; kill -HUP $!; echo h8 >&3; exec 3>&-; wait $!";
    let sandbox = Sandbox::new();
    sandbox.shell(script).exits(0);
    assert_eq!(sandbox.text("table.csv").lines().count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_under_a_limit_of_memory_loses_one_file_and_resumes_it() {
    let sandbox = Sandbox::new();
    let specks = [[0xaa; 250], [0; 250]].concat().repeat(1000);
    sandbox.write("d/a.txt", "11\n11\n").write("d/c.txt", "111\n");
    sandbox.write("d/b.pbm", [b"P4 2000 2000\n", &specks[..]].concat());
    let command = "info d --each region --min-cells 2 -j 16 -o t.csv";
    // Each arena of the allocator would reserve 64 MiB of the limit.
    let ran = sandbox.shell(&format!("ulimit -v 600000; MALLOC_ARENA_MAX=1 $G {command}")).exits(1);
    assert!(ran.stderr.contains("b.pbm") && ran.stderr.contains("memory"), "{ran:?}");
    assert!(sandbox.run(&format!("{command} --resume")).exits(0).stderr.contains("3 items"));
    assert_eq!(sandbox.text("t.csv").lines().count(), 4);

    for job in ["box --each region", "box --at 0,0,0", "circle --angle any"] {
        let script = format!("ulimit -v 600000; MALLOC_ARENA_MAX=1 $G {job} d -j 16 --format csv");
        let errors = sandbox.shell(&script).exits(1).columns("error");
        let refused: Vec<_> = errors.iter().map(|error| error.contains("memory")).collect();
        assert_eq!(refused, [false, true, false], "{job}: {errors:?}");
    }
}

#[test]
fn a_changed_side_file_is_noticed_however_its_map_is_stored() {
    let sandbox = Sandbox::new();
    let map = "image: m.pgm\nresolution: 1\norigin: [0, 0, 0]\nfree_thresh: 0.1\n";
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(map.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    sandbox.write("m.conf", map).write("u.yaml", utf16).shell("gzip < m.conf > m.yaml.gz").exits(0);
    for name in ["m.conf", "u.yaml", "m.yaml.gz"] {
        for (image, area) in [("P2 1 1 9 9", 1), ("P2 2 1 9 9 9", 2)] {
            sandbox
                .write("m.pgm", image)
                .run(&format!("rect {name} -o t --format answer --resume"))
                .exits(0);
            assert_eq!(sandbox.text("t"), format!("{area}\n"), "{name}");
        }
    }
}

#[test]
fn a_journal_of_another_build_is_dropped() {
    let sandbox = with_games();
    cut_short(&sandbox, "omok games -o table.csv --rule renju", 100);
    let mut journal = sandbox.read(JOURNAL);
    let end_of_line = journal.iter().position(|&byte| byte == b'\n').unwrap();
    journal[end_of_line - 1] ^= 1;
    let ran = sandbox.write(JOURNAL, journal).run("omok games -o table.csv --resume").exits(0);
    assert!(!ran.stderr.contains("resumed"));
    assert_eq!(sandbox.text("table.csv"), sandbox.run("omok games").stdout);
}
