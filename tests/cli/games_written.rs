//! Games through `convert` and `show`.

use std::io::{Cursor, Read};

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
fn a_loss_that_changes_an_answer_needs_force() {
    let sandbox = Sandbox::new();
    let six = "(;SZ[15]RU[1];B[aa];W[];B[ba];W[];B[ca];W[];B[ea];W[];B[fa];W[];B[da])";
    for (game, output, said) in [
        ("(;RU[4];B[ab])", "a.moves", "--rule renju"),
        ("h8", "a.renju", "--rule standard"),
        (six, "b.moves", "--rule standard"),
        ("h8", "a.txt", "--size 15"),
        ("(;SZ[15];B[pa])", "c.moves", "--size 15"),
        ("white h8 i9", "a.psq", "result"),
        ("(;B[hh]C[good])", "a.omk", "comments"),
        ("(;B[hh](;W[aa])(;W[bb]))", "d.moves", "variations"),
    ] {
        let refused = sandbox.pipe(&format!("convert - -o {output}"), game).exits(2);
        assert!(refused.stderr.contains(said) && !sandbox.path(output).exists(), "{refused:?}");
        let forced = sandbox.pipe(&format!("convert - -o {output} --force"), game).exits(0);
        assert_eq!(forced.stderr.matches(said).count(), 1, "{forced:?}");
    }
    for (game, flags) in [
        ("(;RU[4];B[ab])", "-o e.renju.gz"),
        ("(;RU[1];B[ab])", "-o e.moves"),
        ("white h8 i9", "-o 1_0_1_2.psq"),
        ("h8", "--size 19 -o e.txt"),
        ("(;B[hh](;W[aa]C[good])(;W[bb]))", "-o e.sgf"),
    ] {
        assert_eq!(sandbox.pipe(&format!("convert - -q {flags}"), game).exits(0).stderr, "");
    }
    assert!(sandbox.text("e.sgf").ends_with(";B[hh](;W[aa]C[good])(;W[bb]))\n"));
}

#[test]
fn training_data_has_each_position_with_the_result_for_its_mover() {
    let sandbox = Sandbox::new();
    sandbox.write("in.sgf", "(;SZ[5]RE[W+R];B[ae];W[];B[bc])(;SZ[5];B[aa])(;SZ[5]RE[0];B[ea])");
    assert!(
        sandbox.run("convert in.sgf -o a.binpack").exits(0).stderr.contains("1 game has no result")
    );
    let read =
        sandbox.run("omok a.binpack --moves").exits(0).columns("rule,size,recorded,sequence");
    assert_eq!(read, ["standard,5,white,a1 pass b3", "standard,5,draw,e5"]);

    sandbox.run("convert in.sgf -o a.npz").exits(0);
    let mut archive = zip::ZipArchive::new(Cursor::new(sandbox.read("a.npz"))).unwrap();
    let mut array = |name: &str, shape: &str| {
        let mut bytes = Vec::new();
        archive.by_name(&format!("{name}.npy")).unwrap().read_to_end(&mut bytes).unwrap();
        assert!(String::from_utf8_lossy(&bytes[..128]).contains(shape), "{name}");
        bytes[128..].iter().map(|&byte| byte as i8).collect::<Vec<_>>()
    };
    let mut boards = [0; 100];
    (boards[25], boards[50]) = (1, 1);
    assert_eq!(array("boards", "(4, 5, 5)"), boards);
    assert_eq!(array("moves", "(4, 2)"), [0, 0, -1, -1, 2, 1, 4, 4]);
    assert_eq!(array("results", "(4,)"), [-1, 1, -1, 0]);
    assert!(array("games", "(4,)").into_iter().step_by(8).eq([0, 0, 0, 1]));
    let mixed = sandbox.pipe("convert - -o b.npz", "(;SZ[5]RE[0];B[aa])(;SZ[6]RE[0];B[aa])");
    assert!(mixed.exits(2).stderr.contains("one size"));
}

#[test]
fn what_the_target_cannot_hold_is_refused_or_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("in.moves", "h8\nh8 --\nh8 ?\na2\n");
    let ran = sandbox.run("convert in.moves --size 19 -o a.txt");
    assert!(ran.status != 0 && ran.stderr.contains("item 1: judge text cannot hold a pass"));
    assert!(
        sandbox.pipe("convert - -o a.psq", "h8\nh9").exits(2).stderr.contains("holds one game")
    );
    assert_ne!(sandbox.run("convert in.moves --to psq -o folder").status, 0);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);
    sandbox.run("convert in.moves --size 19 -o a.txt --keep-going").exits(1);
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
