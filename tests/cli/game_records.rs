//! Game records mean what their writers meant.

use crate::support::Sandbox;

#[test]
fn a_walk_finds_each_text_and_binary_format() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d/contest.txt", "{[C5][a][b][][][];B(H,8)}")
        .write("d/game.pos", [2, 112, 113])
        .write("d/game.sav", "15\n15\n3\n7 7\n7 8\n7 9\n")
        .write("d/games.csv", "id,moves\n1,h8 h9 h10 h11\n")
        .write("d/games.jsonl", "{\"moves\":\"h8 h9 h10 h11 h12\"}\n")
        .write("d/heights.csv", "3,4,1\n2,7,7\n1,8,2\n8,1,8\n")
        .write("d/openings.txt", "0,0, 1,1, 2,2, 3,3, 4,4, 5,5\n");
    let expected = [
        "d/contest.txt,1",
        "d/game.pos,2",
        "d/game.sav,3",
        "d/games.csv,4",
        "d/games.jsonl,5",
        "d/openings.txt,6",
    ];
    assert_eq!(sandbox.run("omok d").exits(0).columns("path,moves"), expected);
    assert!(sandbox.run("omok d/heights.csv").exits(1).stdout.contains("--from judge"));
}

#[test]
fn sgf_and_move_strings_agree_on_the_bottom_row() {
    let sandbox = Sandbox::new();
    let sgf = sandbox.pipe("convert - --to sgf -o -", "a1 o15").exits(0).stdout;
    assert!(sgf.ends_with(";B[ao];W[oa])\n"), "{sgf}");
    assert_eq!(sandbox.pipe("convert - --to moves -o -", &sgf).exits(0).stdout, "a1 o15\n");

    sandbox.write("a.sgf", sgf);
    let text = sandbox.run("show a.sgf").exits(0).stdout;
    let rows: Vec<_> = text.lines().skip(1).take(15).collect();
    assert!(rows[0].starts_with("15") && rows[0].ends_with("O2"), "{text}");
    assert!(rows[14].starts_with(" 1  X1"), "{text}");
    sandbox.run("show a.sgf -o a.svg").exits(0);
    assert!(sandbox.text("a.svg").contains(r##"<circle cx="54" cy="558" r="15" fill="#1b1b1b""##));
}

#[test]
fn a_written_psq_keeps_its_rule_on_20x20() {
    let sandbox = Sandbox::new();
    for rule in ["standard", "freestyle", "renju"] {
        sandbox.pipe(&format!("convert - --size 20 --rule {rule} -o {rule}.psq"), "h8").exits(0);
        assert_eq!(sandbox.run(&format!("omok {rule}.psq")).exits(0).columns("rule"), [rule]);
    }
}

#[test]
fn the_encoding_flag_wins_over_a_byte_order_mark_which_wins_over_a_label() {
    let black = |flags: &str| {
        let ran = Sandbox::new()
            .pipe(&format!("omok - --details {flags}"), "\u{feff}(;CA[gbk]PB[é];B[aa])");
        ran.exits(0).columns("black")
    };
    assert_eq!([black(""), black("--encoding latin1")], [["é"], ["Ã©"]]);
}

#[test]
fn a_name_that_does_not_decode_is_an_error_only_where_it_is_needed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sgf", b"(;PB[J\xf6rg]PW[b]RE[B+R];B[hh])");
    assert_eq!(sandbox.run("omok a.sgf -q").exits(0).stderr, "");
    for command in ["omok --details", "omok --standings", "convert -o b.sgf"] {
        assert!(sandbox.run(&format!("{command} a.sgf")).exits(1).stderr.contains("--encoding"));
        sandbox.run(&format!("{command} a.sgf --encoding latin1")).exits(0);
    }
}
