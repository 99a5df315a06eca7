//! `forced --threes`, and the flags that turn an archive into puzzles.

use crate::support::Sandbox;

/// Black can make two open threes at h8.
const DOUBLE_THREE: &str = "f8 a1 g8 a15 h6 o1 h7 o15";

/// Black misses that win, then a straight four, and at last wins.
const GAME: &str = "(;SZ[15]RU[standard]PB[Ann \\] A]PW[Bo]EV[Cup];B[fh];W[ao];B[gh];W[aa];B[hj];W[oo]\
                    ;B[hi];W[oa];B[cc];W[mc];B[hh];W[mm];B[cm];W[lb];B[ih];W[eh];B[jh])";

#[test]
fn threes_are_sought_only_where_no_fours_win() {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", format!("{DOUBLE_THREE}\nh8 a1 i8 a15 j8 o1\nh8 h9\n"));
    let rows = |flags: &str| {
        sandbox.run(&format!("forced a.moves --threes {flags}")).exits(0).columns("length,kind")
    };
    assert_eq!(rows("--depth 3"), ["3,threes", "2,fours", "0,threes"]);
    assert_eq!(rows("--depth 3 --rule renju"), ["0,threes", "2,fours", "0,threes"]);
    assert_eq!(rows("--depth 1"), ["0,threes", "2,fours", "0,threes"]);
    assert_eq!(rows("--nodes 1")[0], "-1,threes");
    let ran = sandbox.run("forced a.moves --threes --nodes 1 --min-length 2").exits(0);
    assert!(ran.columns("item") == ["1"] && ran.stderr.contains("--nodes"), "{ran:?}");
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.moves", DOUBLE_THREE).write("caro.sgf", "(;SZ[15]RU[caro];B[hh])");
    for flags in [
        "--threes --rule caro",
        "--depth 8",
        "--threes --depth 0",
        "--puzzles a.txt",
        "--min-length 0",
    ] {
        sandbox.run(&format!("forced a.moves {flags}")).exits(2);
    }
    assert!(sandbox.run("forced caro.sgf --threes").exits(1).stderr.contains("caro"));
}

#[test]
fn missed_wins_are_listed_with_the_move_played_and_the_players() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", GAME);
    let ran = sandbox.run("forced game.sgf --threes --depth 3 --missed --details").exits(0);
    assert_eq!(
        ran.columns("ply,length,kind,kept,played,black,white,result,event"),
        ["8,3,threes,0,c13,Ann ] A,Bo,black,Cup", "12,2,fours,0,c3,Ann ] A,Bo,black,Cup"]
    );
    let ran = sandbox.run("forced game.sgf --threes --depth 3 --every-ply --min-length 3").exits(0);
    assert_eq!(ran.columns("ply,kept,played"), ["8,0,c13", "10,1,h8"]);
}

#[test]
fn puzzles_have_the_position_and_the_proof_and_leave_the_table_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("games/game.sgf", GAME);
    let command = "forced games --threes --depth 3 --missed";
    let table = sandbox.run(command).exits(0).stdout;
    // The second run finds the puzzles among its inputs, and leaves them out.
    for _ in 0..2 {
        assert_eq!(sandbox.run(&format!("{command} --puzzles games/p.sgf")).exits(0).stdout, table);
    }
    let puzzles = sandbox.text("games/p.sgf");
    assert!(puzzles.contains("PB[Ann \\] A]") && puzzles.contains("PL[B]"), "{puzzles}");
    assert!(puzzles.contains("win in 3, by threes") && puzzles.contains("with c13"), "{puzzles}");
    let ran = sandbox.run("forced games/p.sgf --threes --depth 3 --every-ply").exits(0);
    assert_eq!(ran.columns("item,ply,length,kept"), ["0,0,3,1", "0,2,2,1", "1,0,2,1"]);

    // A run that resumes a finished table still owes its puzzles.
    let resumed = "forced games/game.sgf --missed --puzzles again.sgf -o t.csv --resume";
    sandbox.run(resumed).exits(0);
    sandbox.shell("rm again.sgf").exits(0);
    sandbox.run(resumed).exits(0);
    assert!(sandbox.text("again.sgf").contains("win in 2, by fours"));

    sandbox.write("mine.sgf", GAME);
    sandbox.run("forced games/game.sgf --missed --puzzles mine.sgf").exits(2);
    sandbox.run("forced mine.sgf --missed --puzzles mine.sgf --force").exits(2);
    assert_eq!(sandbox.text("mine.sgf"), GAME);
}

#[test]
fn each_reply_that_resists_is_a_variation() {
    let sandbox = Sandbox::new();
    // White can delay the double three with a four at d1 or at e1.
    sandbox.write("a.moves", "f8 a1 g8 b1 h6 c1 h7 o15");
    sandbox.run("forced a.moves --threes --depth 4 --puzzles p.sgf").exits(0);
    let puzzle = sandbox.text("p.sgf");
    assert!(puzzle.contains("(;W[do];B[eo];W[") && puzzle.contains("(;W[eo];B[do];W["), "{puzzle}");
    assert_eq!(puzzle.matches('(').count(), puzzle.matches(')').count());
}

#[test]
fn a_picture_marks_the_move_that_was_played_instead() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", GAME);
    let text = sandbox.run("show game.sgf --ply 8 --threes --depth 3").exits(0).stdout;
    assert!(
        text.contains("< X>") && text.contains("played instead: c13, which missed the win"),
        "{text}"
    );
    let text = sandbox.run("show game.sgf --ply 10 --threes --depth 3").exits(0).stdout;
    assert!(text.contains("( X1)") && !text.contains("instead"), "{text}");
    sandbox.run("show game.sgf --ply 12 -o a.svg").exits(0);
    assert!(sandbox.text("a.svg").contains("stroke-dasharray"));
}

#[test]
fn a_small_grid_is_shown_as_text() {
    let sandbox = Sandbox::new();
    sandbox
        .write("grid.txt", "0 1 1 1\n1 1 1 0\n1 0 0 1\n")
        .write("board.txt", "0 1 1 0\n1 0 0 1\n");
    sandbox.run("show grid.txt --top 2 -o a.txt").exits(0);
    let expected = ". A A B\n# A A .\n# . . #\n3 x 4 cells; 2 squares\nA  2 x 2; top 0, left 1\nB  1 x 1; top 0, left 3\n";
    assert_eq!(sandbox.text("a.txt"), expected);
    assert_eq!(sandbox.run("show grid.txt --top 2 --text").exits(0).stdout, expected);
    assert!(
        sandbox.run("show board.txt --job chess --text").exits(0).stdout.contains("swap columns")
    );
    sandbox.write("wide.txt", format!("1{}\n", " 0".repeat(300)));
    assert!(sandbox.run("show wide.txt --text").exits(2).stderr.contains("--zoom"));
    assert!(sandbox.run("show wide.txt --text --zoom").exits(0).stdout.starts_with("A . . .\n"));
}
