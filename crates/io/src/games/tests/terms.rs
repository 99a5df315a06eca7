//! What a record's silence on its rule or size means.

use super::*;

const SIX: &str = "c8 a1 d8 a3 e8 a5 g8 a7 h8 a9 f8";
const DOUBLE_THREE: &str = "g8 a1 i8 a3 h7 a5 h9 a7 h8";

fn plainly(name: &str, text: &str) -> String {
    judged(name, text, &GameOptions::default()).join("; ")
}

fn under(rule: Rule) -> GameOptions {
    GameOptions { rule: Some(rule), ..GameOptions::default() }
}

#[test]
fn a_format_may_give_the_rule() {
    assert_eq!(plainly("a.RENJU", DOUBLE_THREE), "renju 15 double-three");
    assert_eq!(plainly("a.moves", DOUBLE_THREE), "standard 15 unfinished");
    assert_eq!(plainly("a.txt", "{[C5][a][b][][][];B(H,8)}"), "renju 15 unfinished");
    assert_eq!(plainly("a.rec", "a\nb\n1,1,0\n"), "freestyle 20 unfinished");
    assert_eq!(plainly("a.txt", &format!("[GameType \"61,15\"]\n{SIX}")), "standard 15 unfinished");
    let psq = "Piskvorky 15x15, 11:11, 0\n1,1,0\na\nb\n-1\n";
    assert_eq!(plainly("2017/Renju/0_1_2.psq", psq), "renju 15 unfinished");
}

#[test]
fn a_rule_that_was_assumed_decides_no_game() {
    let numbered = format!("rule,moves\n3,{DOUBLE_THREE}\n");
    let set_up = "(;SZ[15]AB[aa][ba][ca][ea][fa]PL[B];B[da])";
    for (name, text) in [("a.moves", SIX), ("a.csv", &numbered), ("a.sgf", set_up)] {
        assert!(plainly(name, text).ends_with("give --rule"), "{text}");
        assert_eq!(judged(name, text, &under(Rule::Standard)), ["standard 15 unfinished"]);
    }
}

#[test]
fn a_size_that_was_assumed_decides_no_game() {
    for (name, text) in [
        ("a.moves", "h8 a16"),
        ("a.sgf", "(;B[pa])"),
        ("a.sgf", "(;B[ap])"),
        ("a.csv", "id,moves\n1,p1"),
    ] {
        assert!(plainly(name, text).ends_with("give --size"), "{text}");
        assert_eq!(judged(name, text, &of_size(15)), ["standard 15 off-board"]);
        assert_eq!(judged(name, text, &of_size(16)), ["standard 16 unfinished"]);
    }
    assert_eq!(plainly("a.moves", "o15 -- a0"), "standard 15 off-board");
    assert_eq!(plainly("a.sgf", "(;SZ[15];B[pa])"), "standard 15 off-board");
}

#[test]
fn other_games_and_unknown_rules_need_the_flag() {
    for root in [
        "GM[1]SZ[15]KM[6.5]",
        "KM[7]",
        "GM[1]SZ[19]",
        "SZ[19]HA[2]",
        "RE[W+2.5]",
        "GM[11]",
        "GM[4]RU[Japanese]",
        "RU[2]",
    ] {
        let tree = format!("(;{root};B[hh])");
        assert!(plainly("a.sgf", &tree).ends_with("give --rule"), "{root}");
        assert!(judged("a.sgf", &tree, &under(Rule::Caro))[0].starts_with("caro"), "{root}");
    }
    for root in
        ["GM[1]SZ[15]KM[0.0]", "GM[5]", "GM[4]SZ[19]KM[6.5]", "GM[1]SZ[19]RU[連珠]", "RU[Gomoku]"]
    {
        assert!(plainly("a.sgf", &format!("(;{root};B[hh])")).ends_with("unfinished"), "{root}");
    }
    assert!(
        plainly("a.csv", "rule,moves\npente,h8\nrenju,h8")
            .contains("`pente` is not known; give --rule")
    );
}
