use encoding_rs::{GBK, WINDOWS_1251};

use super::*;

#[test]
fn psq_takes_the_colour_from_the_name_and_the_rule_from_the_league() {
    let text = "Piskvorky 20x20, 11:11, 0\r\n8,9,0\r\n-1,0,6\r\n2,3\r\nengine-a\r\nengine-b\r\n-1\r\n2,Renju\r\n";
    assert_eq!(read("1_2_3_1.psq", text), ["renju 20 black: h9 off-board b3"]);
    assert_eq!(read("old.psq", text), ["renju 20 -: h9 off-board b3"]);
    assert_eq!(players("1_2_3_1.psq", text), ["engine-a/engine-b/"]);
    assert_eq!(players("1_2_3_2.psq", text), ["engine-a/engine-b/"]);
    assert_eq!(
        read("a.psq", "Piskvorky 15x20, 0:0, 0"),
        ["line 1: the board is 15x20, not square"]
    );
    for end in ["", "9,9,0\n-1"] {
        let text = format!("Piskvorky 15x15, 0:0, 0\n8,8,0\n7,x,0\n{end}");
        assert_eq!(read("a.psq", text), ["line 3: expected a move `x,y,time`, found `7,x,0`"]);
    }
}

#[test]
fn rec_counts_from_zero() {
    let text = "engine-a\nengine-b\n0,0,5\n7,8,900\n0\n";
    assert_eq!(read("a.REC", text), ["- 20 -: a1 h9"]);
    assert_eq!(players("0102AlBi01.rec", text), ["engine-a/engine-b/"]);
    assert_eq!(players("0102AlBi02.rec", text), ["engine-b/engine-a/"]);
    assert_eq!(
        read("a.rec", "a\nb\nx,1,5\n7,8,9\n"),
        ["line 3: expected a move `x,y,time`, found `x,1,5`"]
    );
}

#[test]
fn move_strings_may_be_spaced_numbered_or_run_together() {
    let text = "result,moves\nh8h9j10\nWHITE H8_I9 -- pass\n\n1. h8 h9 2. af32\nh8 h\nunknown\n";
    let error = "line 6: expected a move such as h8, found `h`";
    assert_eq!(
        read("a.txt", text),
        [
            "- 15 -: h8 h9 j10",
            "- 15 white: h8 i9 pass pass",
            "- 15 -: h8 h9 af32",
            error,
            "- 15 -:"
        ]
    );
}

#[test]
fn playok_results_name_a_seat() {
    let tags =
        "[Event \"?\"]\n[Black \"a\"]\n[White \"b\"]\n[Result \"1-0\"]\n[GameType \"61,15\"]\n\n";
    let text =
        format!("{tags}1. h8 i9 2. j8 white 3. -- h7 1-0\n\n{tags}1. h8 i9 2.\nj8 black 1-0\n");
    assert_eq!(read("a.txt", &text), ["- 15 black: h8 i9 j8 h7", "- 15 white: h8 i9 j8"]);
    assert_eq!(players("a.txt", &text), ["a/b/", "b/a/"]);
}

#[test]
fn rif_games_look_up_their_rule_and_players() {
    let text = r#"<database><rules><rule id="1" category="1"/><rule id="7" category="2"/></rules>
        <players><player id="1" name="a &amp;" surname="b"/><player id="2" name="c & d"/></players>
        <tournaments><tournament id="3" start="2020-01-02"/></tournaments><games>
        <game rule="1" black="1" white="2" tournament="3" bresult="0.5"><move>h8 i9</move><info>x & y</info></game>
        <!-- <game rule="1"><move>a1</move></game> -->
        <game rule="7" bresult="0"><move>h8 ?</move></game>
        <game rule="7" bresult="1"><move/></game>"#;
    let found = read("a.xml", format!("{text}</games></database>"));
    assert_eq!(
        found,
        [
            "renju 15 draw: h8 i9",
            "line 6: expected a move such as h8, found `?`",
            "standard 15 black:"
        ]
    );
    assert_eq!(players("a.rif", text)[0], "a & b/c & d/2020-01-02");
    assert_eq!(read("a.rif", text)[3], "line 7: the file is cut short: <games> is not closed");
}

#[test]
fn a_psq_on_20x20_is_freestyle_unless_its_league_says_otherwise() {
    let rule = |text: &str| {
        drain(open(&input("a.psq", text)), |game| {
            format!("{:?} {}", game.header.rule, game.header.rule_is_assumed)
        })
    };
    assert_eq!(rule("Piskvorky 20x20, 7:7, 0\n1,1,0\n0"), ["Some(Freestyle) true"]);
    assert_eq!(rule("Piskvorky 15x15, 7:7, 0\n1,1,0\n0"), ["None false"]);
    assert_eq!(rule("Piskvorky 20x20, 11:11, 0\n1,1,0\n-1\n1,Fastgame"), ["Some(Freestyle) false"]);
    assert_eq!(rule("Piskvorky 20x20, 11:11, 0\n1,1,0\n-1\n0,unstated"), ["None false"]);
}

#[test]
fn piskvork_names_the_owner_of_the_first_stone_in_its_header() {
    for (header, status, expected) in [
        ("7:7, 0", -1, "a/b/"),
        ("7:7, 1", 0, "b/a/"),
        ("11:11, 0", 0, "a/b/"),
        ("11:11, 0", -1, "a/b/"),
    ] {
        let text = format!("Piskvorky 20x20, {header}\n1,1,0\n2,2,70\na\nb\n{status}\n");
        assert_eq!(players("a.psq", &text), [expected], "{text}");
    }
}

#[test]
fn c_gomoku_cli_scores_with_white_first() {
    let game = |score: &str, ending: &str| {
        format!(
            "[Event \"7\"]\n[Result \"{score}\"]\n[Termination \"{ending}\"]\n[PlyCount \"9\"]\n{score}\n\n"
        )
    };
    let text = game("0-1", "Black win by five connection")
        + &game("1-0", "Black play forbidden move - overline")
        + &game("1/2-1/2", "Draw by adjudication");
    assert_eq!(read("a.txt", text), ["- 15 black:", "- 15 white:", "- 15 draw:"]);
    assert_eq!(read("a.txt", "[GameType \"60,15\"]\n1. h8 1-0"), ["- 15 black: h8"]);
}

#[test]
fn rif_dates_leave_out_their_zeros() {
    for (attributes, date) in [
        (r#"start="0000-00-00" year="1989" month="7""#, "1989-07"),
        (r#"start="0000-00-00" year="1989" month="0""#, "1989"),
        (r#"start="1989-07-00""#, "1989-07"),
        (r#"start="0000-00-00""#, ""),
    ] {
        let text = format!(
            r#"<database><tournament id="1" name="Cup" {attributes}/><game tournament="1"/></database>"#
        );
        assert_eq!(read_with_notes("a.rif", text), [format!("//{date}/Cup - 15 -:")]);
    }
}

#[test]
fn names_are_read_in_the_encoding_given_or_declared() {
    let rif = r#"<database><player id="1" name="Иван"/><game black="1"/></database>"#;
    for (name, text) in [
        ("a.psq", "Piskvorky 15x15, 7:7, 0\n1,1,0\nИван\nb\n0\n"),
        ("a.rec", "Иван\nb\n1,1,0\n"),
        ("a.pgn", "[Black \"Иван\"]\n1. h8"),
        ("a.csv", "black,moves\nИван,h8\n"),
        ("a.rif", rif),
    ] {
        let bytes = WINDOWS_1251.encode(text).0;
        let found = drain(Ok(read_with(name, &bytes, &encoded_in("cp1251"))), describe_with_notes);
        assert!(found[0].starts_with("Иван/"), "{found:?}");
        assert!(read_with_notes(name, &bytes)[0].starts_with(char::REPLACEMENT_CHARACTER));
    }
    let declared = format!("<?xml version='1.0' encoding='windows-1251'?>{rif}");
    assert!(read_with_notes("a.rif", WINDOWS_1251.encode(&declared).0)[0].starts_with("Иван/"));
}

#[test]
fn contest_records_need_no_flag() {
    let text = "{[C5][東队][西队][后手胜][2021.08.07 09:30 南京][决赛];B(H,8)MARK[1];W(I,10)}\r\n\
                {[C5][a][b][][][];B(H,8);B(A,1)}\n{C5}[a][b][先手胜][][];b(o, 15)}\n{[C5][a][b][][][];B(H,8)";
    let expected = [
        "東队/西队/2021.08.07 09:30/决赛 - 15 white: h8 i10",
        "line 2: the colours do not alternate: move 2 is black's",
        "a/b// - 15 black: o15",
        "line 4: the record is not closed with `}`",
    ];
    assert_eq!(read_with_notes("a.txt", GBK.encode(text).0), expected);
    assert!(read("a.txt", text)[0].contains("--encoding"));
    assert_eq!(
        drain(Ok(read_with("a.txt", text, &encoded_in("utf-8"))), describe_with_notes),
        expected
    );
}

#[test]
fn offsets_count_from_the_centre_of_the_board_in_force() {
    let text = "Openings\n0,0, -1,2\n3,-3\n-9,0, 1,1\n1,1, 2,2, 3,3\n1,1, 2\n";
    let found = read("a.txt", text);
    assert_eq!(found[..2], ["- 15 -: h8 g10", "- 15 -: k5"]);
    assert_eq!(found[2], "line 4: the offset -9 is off a board of size 15; give --size");
    assert_eq!(found[4], "line 6: expected a pair `dx,dy`, found `2`");
    assert_eq!(drain(Ok(read_with("a.txt", text, &of_size(20))), describe)[2], "- 20 -: b11 l12");
    assert_eq!(format_of("a.txt", "2\n1,1 2,2\n3\n1,1 2,2 3,3\n"), Some("judge"));
    assert_eq!(format_of("a.csv", "-1,2,3,4\n5,6,-7,8\n"), None);
}

#[test]
fn sav_counts_from_zero() {
    for name in ["a.sav", "a.txt"] {
        assert_eq!(read(name, "19\n19\n2\n0 1\n18 3\n"), ["- 19 -: b1 d19"]);
    }
    assert_eq!(read("a.sav", "15\n15\n2\n0 1\n"), ["line 4: the file ends before a row"]);
    assert_eq!(
        read("a.sav", "15\n15\n0\n4 1\n"),
        ["line 4: expected no more moves than the count says, found `4`"]
    );
}

#[test]
fn a_sample_is_its_position_and_the_next_move() {
    let found = read("a.csv", ",h8,2\nh8,i9,0\nh8i9,j9,1\nh8,i9,3\n");
    assert_eq!(found[..3], ["- 15 black: h8", "- 15 black: h8 i9", "- 15 draw: h8 i9 j9"]);
    assert!(found[3].starts_with("line 4: expected `position,next move,result`"));
}

#[test]
fn a_damaged_first_line_is_no_title() {
    for (name, text) in [
        ("a.csv", "Run 7\nh8,i9,?\nh8,i9,0\nh8,i9,0\n"),
        ("a.csv", "Run 7\n?,i9,0\nh8,i9,0\nh8,i9,0\n"),
        ("a.txt", "Set 7\n?,0, 1,1\n0,0, 1,1\n0,0, 1,1\n"),
    ] {
        let found = read(name, text);
        assert!(found.len() == 3 && found[0].starts_with("line 2: expected"), "{found:?}");
    }
}

#[test]
fn the_puzzle_lists_a_move_a_line() {
    let text = "Sample 1\n2\n• 1 - (3,4)\n• 2 –  ( 19, 1 )\nGame 2\n1. (1;1) black\n3. (2,2)\n1-(1,2)\n2 - (3,)\n1 (5,5)";
    let expected = [
        "- 19 -: d3 a19",
        "line 7: expected move 2, found move 3",
        "line 9: expected a move such as `1 - (3,3)`, found `2 - (3,)`",
        "- 19 -: e5",
    ];
    assert_eq!(read("a.txt", text), expected);
}

#[test]
fn the_results_that_gomocup_lists_as_chess_are_no_games() {
    let text = "[White \"1#A\"]\n[Black \"2#B\"]\n[Result \"1-0\"]\n\n1. d4 d5 1-0\n";
    assert_eq!(format_of("result.pgn", text), None);
    assert!(read("result.pgn", text)[0].contains("list of results"));
}
