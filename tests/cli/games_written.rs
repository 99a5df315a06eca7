//! Games through `convert` and `show`.

use crate::support::Sandbox;

const VERDICT: &str = "rule,size,moves,ply,winner,reason,recorded";
const GAMES: &str =
    "(;SZ[20]RU[8]RE[W+R];B[aa];W[tt];B[zz])(;RU[renju]RE[0];B[hh];W[hh])(;SZ[32];B[FF])";

#[test]
fn formats_that_state_everything_keep_every_verdict() {
    let sandbox = Sandbox::new();
    let expected = sandbox.write("in.sgf", GAMES).run("omok in.sgf").exits(0).columns(VERDICT);
    for (flags, output) in [("", "out.omk"), ("", "out.sgf"), ("--to psq", "out")] {
        let ran = sandbox.run(&format!("convert in.sgf {flags} -o {output}")).exits(0);
        assert!(!ran.stderr.contains("warning"), "{ran:?}");
        assert_eq!(sandbox.run(&format!("omok {output}")).exits(0).columns(VERDICT), expected);
    }
}

#[test]
fn a_dropped_rule_size_or_result_is_warned_of_once() {
    let sandbox = Sandbox::new();
    let ran = sandbox.pipe("convert - -o a.txt", "(;RU[4];B[ab])(;RU[4];B[cd])").exits(0);
    assert_eq!(sandbox.text("a.txt"), "1\n14 1\n1\n12 3\n");
    assert_eq!(["--rule renju", "--size 15"].map(|hint| ran.stderr.matches(hint).count()), [1, 1]);
    let warns = |name| {
        sandbox
            .pipe(&format!("convert - -o {name}"), "white h8 i9")
            .exits(0)
            .stderr
            .contains("warning")
    };
    assert_eq!(["a.psq", "1_0_1_2.psq"].map(warns), [true, false]);
}

#[test]
fn what_the_target_cannot_hold_is_refused_or_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("in.moves", "h8\nh8 --\nh8 ?\na2\n");
    let ran = sandbox.run("convert in.moves -o a.txt");
    assert!(ran.status != 0 && ran.stderr.contains("item 1: judge text cannot hold a pass"));
    assert!(
        sandbox.pipe("convert - -o a.psq", "h8\nh9").exits(2).stderr.contains("holds one game")
    );
    assert_ne!(sandbox.run("convert in.moves --to psq -o folder").status, 0);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);
    sandbox.run("convert in.moves -o a.txt --keep-going").exits(1);
    assert_eq!(sandbox.text("a.txt"), "1\n8 8\n1\n2 1\n");
}

#[test]
fn repeats_are_dropped_on_request() {
    let ran = Sandbox::new()
        .pipe("convert - --to moves -o - --unique", "h8 i9\nh8 g7\nh8 h9\nh8 g8\ndraw a1\n");
    assert_eq!(ran.exits(0).stdout, "h8 i9\nh8 h9\ndraw a1\n");
}

#[test]
fn show_draws_the_item_asked_for() {
    let sandbox = Sandbox::new();
    let text = sandbox.write("in.sgf", GAMES).run("show in.sgf --item 1").exits(0).stdout;
    assert!(text.contains("!X1!") && text.contains("renju, 15x15: black wins on move 2"));
    sandbox.run("show in.sgf --item 2 -o game.svg").exits(0);
    assert!(sandbox.text("game.svg").contains("standard, 32x32: unfinished after move 1"));
}
