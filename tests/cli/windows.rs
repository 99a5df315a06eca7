//! What people on Windows expect. `scripts/check-windows.sh test` runs these.

use crate::support::{Sandbox, zip};

const GRID: &str = "P1 2 2 1111\n";

#[test]
#[cfg_attr(not(windows), ignore = "needs gridmill.exe")]
fn wildcards_match_in_any_case_and_brackets_are_letters() {
    let sandbox = Sandbox::new();
    for name in ["d[1]/a.pbm", "d[1]/B.PBM", "d[1]/cc.pbm"] {
        sandbox.write(name, GRID);
    }
    let paths = sandbox.run(r"square d[1]\?.pbm").exits(0).columns("path");
    assert_eq!(paths, ["d[1]/B.PBM", "d[1]/a.pbm"]);
    assert_eq!(sandbox.run("square */c*").exits(0).columns("path"), ["d[1]/cc.pbm"]);
    assert_eq!(sandbox.run("square *.png").exits(1).columns("path"), ["*.png"]);
}

#[test]
#[cfg_attr(not(windows), ignore = "needs gridmill.exe")]
fn backslashes_and_drive_letters_are_taken_and_paths_are_printed_with_slashes() {
    let sandbox = Sandbox::new();
    sandbox.write("d/x/한글.pbm", GRID).write("d/a.zip", zip(&[("m/a.pbm", GRID)]));
    let expected = ["d/a.zip/m/a.pbm", "d/x/한글.pbm"];
    for arguments in ["d", r"d\", r"d\x\한글.pbm d\a.zip\m\a.pbm"] {
        assert_eq!(sandbox.run(&format!("square {arguments}")).exits(0).columns("path"), expected);
    }
    // Wine shows the root of the file system as drive Z.
    let drive = if cfg!(windows) { "" } else { "Z:" };
    let folder = format!("{drive}{}", sandbox.path("d").display());
    let typed = folder.replace('/', "\\");
    sandbox.run(&format!(r"square {typed}\x -o {typed}\t.csv")).exits(0);
    assert!(
        sandbox.text("d/t.csv").contains(&format!("{}/x/한글.pbm,0,", folder.replace('\\', "/")))
    );
    sandbox.run(r"square d\x\한글.pbm --format csv -o D\X\한글.PBM --force").exits(2);
    sandbox.run("square d -o NUL").exits(0);
}

#[test]
#[cfg(unix)]
#[ignore = "needs gridmill.exe"]
fn a_run_holds_its_output_against_a_second_until_ctrl_c_ends_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pbm", GRID).run("gen grid --pattern full --size 20000 -o full.pbm").exits(0);
    let mut first = sandbox.command("fit full.pbm --size 1x1 -q -o t.csv").spawn().unwrap();
    while !sandbox.path(".t.csv.resume").exists() && first.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let second = sandbox.run("square a.pbm -o t.csv");
    // Wine turns SIGINT into Ctrl-C.
    sandbox.shell(&format!("kill -INT {}", first.id())).exits(0);
    assert_eq!(first.wait().unwrap().code(), Some(130));
    assert!(second.exits(2).stderr.contains("another run") && !sandbox.path("t.csv").exists());
}
