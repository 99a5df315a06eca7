//! The tables of `omok` that add games up.

use crate::support::Sandbox;

const GAMES: &str = "event,black,white,result,moves
cup,a,b,B,h8 h9 h10
cup,b,a,,h8 g8 f8
open,a,b,D,h8 i9 j10
open,c,a,W,h8 a1 i8 a2 j8 a3 k8 a4 l8
cup,b,a,W,h8 h7
";

fn table(flags: &str) -> String {
    Sandbox::new().pipe(&format!("omok - {flags}"), GAMES).exits(0).stdout
}

#[test]
fn by_counts_results_for_each_value() {
    assert_eq!(table("--by event"), "event,games,black,white,draws\ncup,3,1,1,0\nopen,2,1,0,1\n");
    assert_eq!(table("--by rule"), "rule,games,black,white,draws\nstandard,5,2,1,1\n");
    assert_eq!(
        table("--by opening"),
        "opening,games,black,white,draws\n,2,1,1,0\nD1,2,1,0,0\nI1,1,0,0,1\n"
    );
    assert_eq!(
        table("--by next --position h8"),
        "next,games,black,white,draws\ng8,3,1,1,0\na1,1,1,0,0\ng7,1,0,0,1\n"
    );
    assert_eq!(table("--by next"), "next,games,black,white,draws\nh8,5,2,1,1\n");
    for flags in ["--by rule --standings", "--by event --summary", "--by event --details"] {
        Sandbox::new().pipe(&format!("omok - {flags}"), GAMES).exits(2);
    }
}

#[test]
fn each_event_may_have_its_own_standings() {
    let ran = Sandbox::new().pipe("omok - --standings --by event", GAMES).exits(0);
    assert!(ran.stderr.contains("overrule the recorded result in 1 of"));
    assert_eq!(
        ran.columns("event,player,score"),
        ["cup,a,2.0", "cup,b,0.0", "open,c,1.0", "open,a,0.5", "open,b,0.5"]
    );
}

#[test]
fn the_crosstable_is_a_matrix_for_people() {
    let expected = "\
standard: wins-draws-losses
   player      1      2      3  score
1  a           .  0-0-1  2-1-0    2.5
2  c       1-0-0      .      .      1
3  b       0-1-2      .      .    0.5
";
    assert_eq!(table("--crosstable --format table"), expected);
}

#[test]
fn the_summary_counts_results_beside_wins_on_the_board() {
    let ran = Sandbox::new().pipe("omok - --summary", GAMES).exits(0);
    assert_eq!(
        ran.columns("black_wins,white_wins,black_results,white_results,draws,no_result"),
        ["1,0,2,1,1,1"]
    );
}

#[test]
fn a_result_without_a_colour_is_not_dropped_in_silence() {
    let games = "black,white,result,moves\na,b,1-0,h8\na,b,1-0,h8 a1 i8 a2 j8 a3 k8 a4 l8\n";
    let ran = Sandbox::new().pipe("omok - --standings", games).exits(1);
    assert_eq!(ran.columns("player,wins"), ["a,1", "b,0"]);
}
