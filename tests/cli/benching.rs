//! `bench`. Its times are not judged, only what is made of them.

use crate::support::Sandbox;

/// A table with the columns that version 0.1.0 wrote.
fn first_release_table(rows: &[(&str, u8, u32, f64)]) -> String {
    let header = "job,threads,items,bytes,seconds,gb_per_s,speedup,efficiency,vs_reference,vs_read,simd,cpu\n";
    let line = |(job, threads, bytes, seconds): &(&str, u8, u32, f64)| {
        format!("{job},{threads},1,{bytes},{seconds},1,1,1,1,1,avx2,Some CPU\n")
    };
    header.to_owned() + &rows.iter().map(line).collect::<String>()
}

#[test]
fn the_jobs_that_have_inputs_are_measured_at_each_thread_count() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "h8 h9\n");
    let ran = sandbox.run("bench games.txt -j 3 --plot plot.svg").exits(0);
    let each_count = |job| [1, 2, 3].map(|threads| format!("{job},{threads},1,6,games"));
    assert_eq!(
        ran.columns("job,threads,items,bytes,unit"),
        ["omok", "forced"].map(each_count).concat()
    );
    assert!(ran.rows().iter().all(|row| row.values().all(|value| !value.is_empty())), "{ran:?}");
    assert_eq!(ran.rows()[0]["version"], env!("CARGO_PKG_VERSION"));
    for line in ["ideal", "best", "spread"] {
        assert!(sandbox.text("plot.svg").contains(&format!("class=\"{line}\"")), "{line}");
    }
}

#[test]
fn saved_tables_are_compared_where_their_inputs_were_the_same() {
    let sandbox = Sandbox::new();
    let old = [("square", 1, 100, 0.8), ("square", 2, 100, 0.5), ("omok", 1, 100, 2.0)];
    let new = [("square", 1, 100, 0.2), ("square", 4, 100, 0.1), ("omok", 1, 999, 1.0)];
    sandbox.write("old.csv", first_release_table(&old)).write("new.csv", first_release_table(&new));
    let ran = sandbox.run("bench --compare old.csv new.csv --plot both.svg").exits(0);
    assert_eq!(
        ran.columns("job,threads,old_seconds,new_seconds,new_speed"),
        ["square,1,0.8,0.2,4.0", "square,2,0.5,,", "square,4,,0.1,", "omok,1,2.0,1.0,"]
    );
    assert!(ran.stderr.contains("other inputs for omok"), "{ran:?}");
    assert!(sandbox.text("both.svg").contains("Some CPU"));
}

#[test]
fn a_table_of_any_format_is_compared_and_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "h8 h9\n").write("other.csv", "path,item\na,0\n");
    for table in ["a.parquet", "b.jsonl"] {
        sandbox.run(&format!("bench games.txt -j 1 -o {table}")).exits(0);
    }
    let rows = sandbox.run("bench --compare a.parquet b.jsonl").exits(0).rows();
    assert!(rows.len() == 2 && rows.iter().all(|row| !row["b_speed"].is_empty()));
    let saved = sandbox.read("b.jsonl");
    sandbox.run("bench --compare a.parquet b.jsonl -o b.jsonl").exits(2);
    assert!(sandbox.read("b.jsonl") == saved);
    assert!(sandbox.run("bench --compare a.parquet other.csv").stderr.contains("other.csv"));
}

#[test]
fn only_the_jobs_and_thread_counts_that_are_listed_are_measured() {
    let sandbox = Sandbox::new();
    sandbox.write("games.txt", "h8 h9\n");
    let ran = sandbox.run("bench games.txt --jobs forced -j 3,2").exits(0);
    assert_eq!(ran.columns("job,threads"), ["forced,2", "forced,3"]);
    assert!(sandbox.run("bench --jobs sqare").exits(2).stderr.contains("square --count"));
    sandbox.run("bench games.txt -j 0,2").exits(2);
}

#[test]
fn a_table_from_a_spreadsheet_has_its_thousands_read_and_its_total_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "job,threads,items,bytes,seconds\nsquare,1,10000,1234567,0.5\n").write(
        "b.csv",
        "job;threads;items;bytes;seconds\nsquare;1;10.000;1.234.567;0,25\nTotal;1;10.000;1.234.567;0,25\n",
    );
    let ran = sandbox.run("bench --compare a.csv b.csv").exits(0);
    assert_eq!(ran.columns("job,b_speed"), ["square,2.0"]);
}
