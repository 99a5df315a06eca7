//! `gridmill omok`.

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::{BINARY, Ran, Sandbox, parse_csv, shared};

const FIVE: &str = "h8 a1 i8 a2 j8 a3 k8 a4 l8";

#[test]
fn judge_text_gives_the_known_answers() {
    let games = "25\n3 3 2 3 3 4 2 2 3 2 3 1 3 5 2 4 2 5 2 1 1 5 4 1 4 5 5 5 1 4 5 1 1 3 1 1 5 3 5 2 \
                 1 2 5 4 4 2 4 4 4 3\n9\n1 1 2 1 1 2 2 2 1 3 2 3 1 4 2 4 1 5\n";
    assert_eq!(Sandbox::new().pipe("omok - --format answer", games).exits(0).stdout, "18\n9\n");
    let table = "path,item,rule,size,moves,ply,winner,reason,recorded,error\n\
                 -,0,standard,19,25,18,white,five,,\n-,1,standard,19,9,9,black,five,,\n";
    assert_eq!(Sandbox::new().pipe("omok -", games).exits(0).stdout, table);
}

#[test]
fn the_examples_of_every_format_agree_with_their_records() {
    let sandbox = Sandbox::new();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/datasets/games");
    std::os::unix::fs::symlink(examples, sandbox.path("games")).unwrap();
    assert!(sandbox.run("omok games --check").exits(0).rows().is_empty());
    let expected = [
        "games/1_0_1_1.psq,freestyle,20,11,five,black",
        "games/database.rif,renju,15,11,five,black",
        "games/friendly.rec,freestyle,20,10,five,",
        "games/judge.txt,standard,19,9,five,",
        "games/judge.txt,standard,19,14,five,",
        "games/lines.moves,standard,15,15,five,black",
        "games/lines.moves,standard,15,-1,unfinished,",
        "games/lines.moves,standard,15,-1,unfinished,draw",
        "games/playok.txt,standard,15,9,five,black",
        "games/renju.sgf,renju,15,10,five,white",
        "games/renju.sgf,renju,15,9,double-three,white",
    ];
    assert_eq!(
        sandbox.run("omok games").exits(0).columns("path,rule,size,ply,reason,recorded"),
        expected
    );
}

#[test]
#[ignore = "needs ../shared"]
fn real_archives_give_the_expected_verdicts() {
    const COLUMNS: &str = "path,item,rule,size,moves,ply,winner,reason,recorded";
    let folder = shared("games");
    let mut by_terms = BTreeMap::<_, Vec<_>>::new();
    for row in parse_csv(&std::fs::read_to_string(folder.join("expected.csv")).unwrap()) {
        by_terms.entry((row["rule"].clone(), row["size"].clone())).or_default().push(row);
    }
    for ((rule, size), rows) in by_terms {
        let mut command = Command::new(BINARY);
        command.current_dir(&folder).args(["omok", "--rule", &rule, "--size", &size]);
        command.args(rows.iter().filter(|row| row["item"] == "0").map(|row| &row["path"]));
        let found = Ran::of(command, b"").exits(0).columns(COLUMNS);
        assert_eq!(found.len(), rows.len());
        for row in rows {
            let expected = COLUMNS.split(',').map(|name| &*row[name]).collect::<Vec<_>>().join(",");
            assert!(found.contains(&expected), "{expected}");
        }
    }
}

#[test]
fn flags_override_the_record() {
    let six = "(;SZ[20]RU[0];B[aa];W[];B[ba];W[];B[ca];W[];B[ea];W[];B[fa];W[];B[da])";
    let verdict = |flags: &str| {
        Sandbox::new().pipe(&format!("omok - {flags}"), six).exits(0).columns("rule,size,reason")
    };
    assert_eq!(verdict(""), ["freestyle,20,five"]);
    assert_eq!(verdict("--rule renju"), ["renju,20,overline"]);
    assert_eq!(verdict("--size 5"), ["freestyle,5,off-board"]);
    Sandbox::new().pipe("omok - --size 33", six).exits(2);
}

#[test]
fn a_bad_game_costs_one_row() {
    let ran = Sandbox::new().pipe("omok -", format!("{FIVE}\nh8 oops\n{FIVE}\n")).exits(1);
    let error = "1,,line 2: expected a move such as h8, found `oops`";
    assert_eq!(ran.columns("item,ply,error"), ["0,9,", error, "2,9,"]);
}

#[test]
fn check_lists_disagreements_but_not_resignations() {
    let games = format!(
        "black {FIVE}\nwhite {FIVE}\nwhite h8 i9\n{FIVE} a5\nblack h8 h8\ndraw {FIVE} b1\n"
    );
    let expected = [
        "1,other-winner",
        "3,moves-after-end",
        "4,impossible-move",
        "5,other-winner moves-after-end",
    ];
    assert_eq!(
        Sandbox::new().pipe("omok - --check", &games).exits(3).columns("item,cause"),
        expected
    );
    assert_eq!(
        Sandbox::new().pipe("omok - --check --unique", &games).exits(3).columns("item,cause"),
        expected
    );
}

#[test]
fn details_keep_names_as_text() {
    let games = "(;PB[=engine-a]PW[engine,b]DT[2026-03-01];B[hh];W[aa];B[ih];W[ab];B[jh];W[ac];B[kh];W[ad])\
                 (;B[hh];W[hh])(;B[aa];W[];B[bb];W[];B[cc];W[];B[ee];W[];B[dd])";
    let ran = Sandbox::new().pipe("omok - --details", games).exits(0);
    let expected =
        ["'=engine-a,engine,b,2026-03-01,,,g8 l8,a11", ",,,,h8,,", ",,,e11 d12 c13 b14 a15,,,"];
    assert_eq!(ran.columns("black,white,date,line,foul,black_fives,white_fives"), expected);
}

#[test]
fn unique_points_at_the_first_of_turned_and_mirrored_games() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.moves", "h8 i9\nh8 h9 a2\n")
        .write("b.moves", "h8 g8 n1\nh8 ?\nh8 h9 a3\nh8 g7\nh8 h7 a13\n");
    let expected = [",", ",", "a.moves,1", ",", ",", "a.moves,0", "b.moves,2"];
    assert_eq!(
        sandbox
            .run("omok a.moves b.moves --unique")
            .exits(1)
            .columns("duplicate_path,duplicate_item"),
        expected
    );
}

#[test]
fn summary_has_a_row_for_each_rule() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.moves", format!("{FIVE}\n{FIVE}\nh8 i9 h8\nh8\n"))
        .write("b.sgf", "(;RU[4];B[hh])");
    let ran = sandbox.run("omok . --summary --unique").exits(0);
    let columns = "rule,games,black_wins,white_wins,five,occupied,unfinished,moves_min,moves_median,moves_max,moves_mean,duplicates";
    assert_eq!(
        ran.columns(columns),
        ["standard,4,2,1,2,1,1,1,3,9,5.5,1", "renju,1,0,0,0,0,1,1,1,1,1.0,1"]
    );
}

#[test]
fn a_large_file_gives_one_table_however_it_is_read() {
    let sandbox = Sandbox::new();
    let game = |index: usize| match index % 1000 {
        999 => "2\n1 1\n".to_owned(),
        _ => format!("3\n{0} 1\n2 {1}\n{1} {0}\n", index % 21, index % 17),
    };
    sandbox.write("games.txt", (0..200_000).map(game).collect::<String>());
    let one = sandbox.run("omok games.txt -j 1 --io read").exits(1).stdout;
    assert_eq!((one.lines().count(), one.matches("move count").count()), (200_001, 200));
    assert!(sandbox.run("omok games.txt -j 5 --io mmap").exits(1).stdout == one);
}
