use super::*;

/// The cells under `b` and `a` of each row, or its error.
fn read(text: impl Into<Vec<u8>>) -> Option<Vec<String>> {
    let input = Input::from_bytes("t", text.into()).unwrapped(&|_| Ok(())).unwrap();
    let is_header = |names: &[String]| position(names, "a").and(position(names, "b")).is_some();
    let mut reader = TableReader::open(&input, &is_header).unwrap()?;
    reader.select(["b", "a"].map(|name| position(reader.names(), name)));
    let shown = |cells: Vec<Cell>| format!("{} {}", cells[0].text(), cells[1].text());
    Some(reader.map(|row| row.map_or_else(|error| error.to_string(), shown)).collect())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let saved = [
        "a,b\n1,x\n2,y",
        "\u{feff}Title, of a kind\r\n\r\nB;c;A;\r\nx;;1;\r\n;;;\r\n\"y\";;2;\r\n",
        "a|b\r1|x\r# a comment\ra|b\r2|y\r",
        "a  b\n1  x\n2  y\n",
        r#"{"a":1,"b":"x"} {"b":"y","c":[],"a":2}"#,
        r#"[{"a":1,"b":"x"}, {"a":2,"b":"y"}]"#,
        r#"{"a":{"0":1,"1":2},"b":{"1":"y","0":"x"}}"#,
    ];
    for text in saved {
        assert_eq!(read(text).unwrap(), ["x 1", "y 2"], "{text}");
    }
    assert_eq!((read(" \n"), read("a,c\n1,2\n")), (Some(vec![]), None));
}

#[test]
fn a_bad_row_costs_only_itself() {
    let expected = [
        "line 2: the row has 1 cells, but the header has 2",
        "line 3: a quote is not closed",
        "=z 3",
    ];
    assert_eq!(read("a,b\n1\n2,\"y\n3,'=z\n").unwrap(), expected);
}

#[test]
fn quoted_cells_may_span_lines_and_blocks() {
    let cell = |row: usize| "x,\n".repeat(if row == 7 { 400_000 } else { row % 50 }) + "y";
    let rows: String = (0..9000).map(|row| format!("{row},\"{}\"\n", cell(row))).collect();
    let expected: Vec<_> = (0..9000).map(|row| format!("{} {row}", cell(row))).collect();
    assert!(read(format!("a,b\n{rows}")).unwrap() == expected);
}
