use encoding_rs::{BIG5, GBK, SHIFT_JIS};

use super::*;

#[test]
fn sgf_follows_the_main_line_of_each_tree() {
    let text = "(;GM[4]SZ[20]RU[9]RE[W+R]C[a \\] (;B[aa\\])];B[hh](;W[tt];B[])(;W[aa]))\n\
                (;FF[4]RU[Soosyrv-8]RE[0]B[ab]W[tt])\n(;FF[4];B[hh];AB[aa])\n(;FF[4];B[aa];B[bb])\n\
                (;FF[4];B[aa]\n(;SZ[9:10])\n(;FF[4]RU[Gomoku];B[cc])";
    let expected = [
        "caro 20 white: h13 t1 pass",
        "renju 15 draw: a14 pass",
        "line 3: set-up stones (AB, AW, AE) after a move are not supported",
        "line 4: the colours do not alternate: move 2 is not white's",
        "line 5: the game tree is not closed",
        "line 6: the board is 9x10, not square",
        "- 15 -: c13",
    ];
    assert_eq!(read("a.txt", text), expected);
    assert_eq!(players("a.sgf", "(;PB[a\\]]PW[b]DT[2020-01-02])"), ["a]/b/2020-01-02"]);
}

#[test]
fn row_a_is_the_top_of_the_stated_board_or_else_of_the_given_one() {
    let text = "(;B[aa];W[bo])(;SZ[9];B[aa];W[bi])(;SZ[9];B[aa];W[tt];B[bl])";
    assert_eq!(read("a.sgf", text), ["- 15 -: a15 b1", "- 9 -: a9 b1", "- 9 -: a9 pass b12"]);
    let found = drain(Ok(read_with("a.sgf", text, &of_size(19))), describe);
    assert_eq!(found, ["- 19 -: a19 b5", "- 9 -: a9 b1", "- 9 -: a19 pass b8"]);
}

#[test]
fn characters_that_end_like_a_backslash_or_bracket_hide_nothing() {
    for (encoding, name) in [(GBK, "淺"), (GBK, "乚"), (BIG5, "許功"), (SHIFT_JIS, "十表")] {
        let tree = |label: &str| format!("(;PB[{name}]{label}EV[\\]{name}];B[hh]C[{name}];W[hg])");
        let expected = format!("{name}///]{name} - 15 -: h8 h9");
        let labelled = tree(&format!("CA[{}]", encoding.name()));
        let many = labelled.repeat(4000);
        assert_eq!(read_with_notes("a.sgf", encoding.encode(&many).0), [expected.as_str(); 4000]);
        for text in [tree(""), tree("CA[UTF-8]"), tree("CA[koi8-r]")] {
            let rounds = read_with("a.sgf", encoding.encode(&text).0, &encoded_in(encoding.name()));
            assert_eq!(drain(Ok(rounds), describe_with_notes), [expected.as_str()]);
        }
        assert!(read("a.sgf", encoding.encode(&tree("")).0)[0].contains("--encoding"), "{name}");
    }
}

#[test]
fn text_in_another_encoding_fails_a_game_only_if_it_may_have_changed_it() {
    assert_eq!(read("a.sgf", b"(;PB[J\xf6rg]C[caf\xe9];B[hh])"), ["- 15 -: h8"]);
    let two_labels = [b"(;CA[UTF-8];B[hh])", &*GBK.encode("(;CA[gbk]PB[王];B[hh])").0].concat();
    for text in [
        &*GBK.encode("(;RE[黑胜];B[hh])").0,
        // As GBK, the last byte of the comment takes the bracket with it.
        "(;CA[gbk];B[hh]C[好];W[hg])".as_bytes(),
        &two_labels,
    ] {
        assert!(read("a.sgf", text).last().unwrap().contains("--encoding"), "{text:?}");
    }
}

#[test]
fn plain_nodes_read_as_spaced_ones_do() {
    let mut random = Random::new(4);
    for _ in 0..500 {
        let size = 5 + random.below(28);
        let (mut plain, mut spaced) = (format!("(;SZ[{size}]"), format!("(;SZ[{size}]"));
        for index in 0..random.below(300) {
            let mover = ["B", "W"][(index + random.below(400) / 399) % 2];
            let mut letter = || {
                char::from(
                    b"`abcdefghijklmnopqrstuvwxyz{A"
                        [[1 + random.below(26), random.below(29)][random.below(50) / 49]],
                )
            };
            let point = format!("{}{}", letter(), letter());
            let gap = ["", "", "", "\r\n", "C[;B[aa\\]]"][random.below(5)];
            plain += &format!(";{mover}[{point}]{gap}");
            spaced += &format!("; {mover} [{point}]{gap}");
        }
        assert_eq!(read("a.sgf", plain + ")"), read("a.sgf", spaced + ")"));
    }
}

#[test]
fn a_root_within_a_comment_begins_no_part() {
    let tree = "(;GM[4];B[hh]C[a\\] (;GM[4];W[hg]C[\\\\](;B[aa])(;B[bb]))\n";
    assert_eq!(read("a.sgf", tree.repeat(20_000)), ["- 15 -: h8 h9 a15"; 20_000]);
    assert_eq!(read("a.sgf", "(;B[hh](;W[hg])(;W[aa]))".repeat(20_000)), ["- 15 -: h8 h9"; 20_000]);
}

#[test]
fn a_tree_is_written_with_all_that_it_held() {
    let tree = "(;FF[3]CA[latin1]RU[Sakata]SZ[9]GN[x];B[aa](;W[bb]C[SZ[1\\]])(;W[cc]))";
    let games = read_with("a.sgf", tree, &Default::default()).next().unwrap().unwrap();
    assert!(games[0].get(0).unwrap().header.is_annotated);
    assert_eq!(
        String::from_utf8(write(named("sgf"), &games[0]).unwrap()).unwrap(),
        "(;GM[4]FF[4]CA[UTF-8]SZ[9]RU[Sakata]GN[x];B[aa](;W[bb]C[SZ[1\\]])(;W[cc]))\n"
    );
}

#[test]
fn gomoku_quest_openings_are_moves() {
    assert_eq!(
        read("a.sgf", "(;SZ[15];QPR[hh,hg,jf];QSLW[ig];B[gg])"),
        ["- 15 -: h8 h9 j10 i9 g9"]
    );
}

#[test]
fn set_up_stones_keep_their_colours_and_the_turn() {
    let describe = |game: Game| format!("{} {}", game.set_up, describe(game));
    for (tree, expected) in [
        ("(;AB[aa][bb]AW[cc]SZ[5];W[dd])", "3 - 5 -: a5 c3 b4 d2"),
        ("(;AB[aa][bb]AW[cc]SZ[5]PL[B])", "4 - 5 -: a5 c3 b4 pass"),
        ("(;SZ[5]AB[aa][bb]AW[cc])", "3 - 5 -: a5 c3 b4"),
        ("(;SZ[5]AW[aa:ba]PL[W])", "5 - 5 -: pass a5 pass b5 pass"),
        ("(;SZ[5];AB[aa:ca];AE[ba]AW[ca];B[ee])", "2 - 5 -: a5 c5 e1"),
        ("(;SZ[5]PL[W];W[aa])", "1 - 5 -: pass a5"),
    ] {
        assert_eq!(drain(open(&input("a.sgf", tree)), describe), [expected]);
        let games = read_with("a.sgf", tree, &Default::default()).next().unwrap().unwrap();
        let written = write(named("sgf"), &games[0]).unwrap();
        assert_eq!(drain(open(&input("a.sgf", written)), describe), [expected]);
    }
    assert_eq!(
        read("a.sgf", "(;SZ[5]AB[ff])"),
        ["line 1: expected set-up stones on a board of size 5 (see --size), found `ff`"]
    );
}
