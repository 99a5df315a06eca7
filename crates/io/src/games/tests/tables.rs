use super::*;

#[test]
fn a_column_of_moves_is_read_however_the_table_was_saved() {
    for text in [
        "id,black_name,white_name,result,moves\n1,a,b,W,h8 i9\n2,,,,\n",
        "Spring cup\r\n\r\nMoves;Black;White;Result;\r\n\"h8,i9\";a;b;white;\r\n;;;;\r\n;;;*;\r\n",
        "black\twhite\twinner\tmoves\na\tb\tw\t[[7, 7], [8, 8]]\n\t\tnone\t[]",
        "moves,swap,black,white,result\n\"['h8', 'i9']\",-R--,b,a,B\n,RR,,,\n",
        "path,item,moves,recorded,black,white,result,sequence,error\nx,0,2,white,a,b,draw,h8 i9,\nx,1,0,,,,,,\n",
        "{\"moves\":[[7,7],[8,8]],\"black\":\"a\",\"white\":\"b\",\"result\":\"W\"}\n\n{\"moves\":null}",
    ] {
        assert_eq!(
            read_with_notes("a", text),
            ["a/b// - 15 white: h8 i9", "/// - 15 -:"],
            "{text}"
        );
    }
}

#[test]
fn a_bad_row_costs_one_error() {
    let text = "rule,size,moves\nrenju,9,'-- a2\n1,,h8 ?\n1,\"15,h8\n7,15,\"h8\nh9\"\n1,h8\n,,\"h8";
    let expected = [
        "renju 9 -: pass a2",
        "line 3: expected a move such as h8, found `?`",
        "line 4: a quote is not closed",
        "- 15 -: h8 h9",
        "line 7: the row has 2 cells, but the header has 3",
        "line 8: a quote is not closed",
    ];
    assert_eq!(read("a.csv", text), expected);

    let step = |x: u8, side: &str| format!(r#"{{"x":{x},"y":0,"side":"{side}"}}"#);
    let row = |second| format!("{{\"moves\":[{},{}]}}\n", step(0, "black"), step(1, second));
    let found = read("a.jsonl", row("white") + &row("black") + "{\"moves\n{}\n{\"moves\":[1]}");
    assert_eq!(found[0], "- 15 -: a1 b1");
    assert!(
        found.len() == 5 && (1..5).all(|at| found[at].starts_with(&format!("line {}: ", at + 1)))
    );
}

#[test]
fn quoted_line_breaks_do_not_confuse_the_cuts() {
    let text = "moves,event\n".to_owned() + &"h8,\"a\nh9,b\"\n".repeat(40_000);
    assert_eq!(read("a.csv", text), ["- 15 -: h8"; 40_000]);
}

#[test]
fn a_table_of_counts_holds_no_games() {
    for (name, text) in [("a.csv", "path,item,moves\nx,0,9\n"), ("a.jsonl", "{\"moves\":9}\n")] {
        assert_eq!(format_of(name, text), None);
        assert!(read(name, text)[0].contains("gridmill omok --moves"));
    }
}

#[test]
fn a_score_is_not_taken_for_a_colour() {
    let text = "moves,result\nh8,1-0\nh8,1\n";
    assert_eq!(read("a.csv", text), ["- 15 -: h8"; 2]);
    assert_eq!(warnings(read_with("a.csv", text, &Default::default())).len(), 1);
}

/// Polars wrote the first with zstd, and pyarrow the second with Snappy.
#[cfg(feature = "parquet")]
#[test]
fn parquet_holds_strings_or_lists() {
    let seed = |name| {
        std::fs::read(format!(
            "{}/fuzz/seeds/{name}",
            concat!(env!("CARGO_MANIFEST_DIR"), "/../..")
        ))
    };
    let strings = seed("strings.parquet").unwrap();
    let expected =
        ["a/// - 15 white: h8 i9", "/// - 15 -:", "row 3: expected a move such as h8, found `?`"];
    assert_eq!(read_with_notes("a", &strings), expected);
    assert_eq!(read("a", seed("pairs.parquet").unwrap()), ["- 9 -: a2 c4"]);
    assert!(read("a", &strings[..strings.len() - 1])[0].contains("Parquet"));
}
