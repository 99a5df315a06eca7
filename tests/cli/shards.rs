//! Shards, and `merge`, which joins them if they make a whole.

use crate::support::Sandbox;

const GRID: &str = "P1 2 2 1111\n";

fn with_grids() -> Sandbox {
    let sandbox = Sandbox::new();
    (0..6).for_each(|name| _ = sandbox.write(format!("d/{name}.pbm"), GRID));
    sandbox
}

#[test]
fn shards_merge_into_the_single_table() {
    let sandbox = Sandbox::new();
    sandbox.run("gen omok --count 20 --files 7 --to sgf -o d").exits(0);
    sandbox.write("d/named.sgf", "(;PB[=1+1]PW['-x];B[aa])").write("d/bad, really.psq", "?");
    for (parts, whole) in
        [("csv", "csv"), ("tsv", "jsonl"), ("jsonl", "tsv"), ("parquet", "csv"), ("csv", "parquet")]
    {
        sandbox.run(&format!("omok d --details -o whole.{whole}")).exits(1);
        for shard in 0..3 {
            sandbox.run(&format!("omok d --details --shard {shard}/3 -o d/part{shard}.{parts}"));
        }
        sandbox.shell(&format!("$G merge d/part?.{parts} --shards 3 -o merged.{whole}")).exits(1);
        assert_eq!(
            sandbox.read(&format!("merged.{whole}")),
            sandbox.read(&format!("whole.{whole}")),
            "{parts} to {whole}"
        );
    }
    assert!(
        sandbox
            .run("merge d/part0.csv d/part1.csv --shards 3 -o m.csv")
            .exits(2)
            .stderr
            .contains("missing")
    );
    assert!(
        sandbox.run("merge d/part0.csv whole.csv -o m.csv").exits(2).stderr.contains("overlap")
    );
    assert!(!sandbox.path("m.csv").exists());
    for flags in ["--shard 0/2 --unique", "--shard 0/2 --summary", "--shard 2/2"] {
        sandbox.run(&format!("omok d {flags}")).exits(2);
    }
}

#[test]
fn merge_exits_as_the_run_would_and_reads_columns_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("g/a.moves", "h8h9").write("g/b.moves", "white h8h9i8i9j8j9k8k9l8");
    sandbox.run("omok g --check -o t.csv").exits(3);
    sandbox.write("copy.csv", sandbox.read("t.csv")).run("merge copy.csv").exits(3);
    let rows = r#"{"left":2,"item":0,"path":"a","top":1} {"path":"b","item":0,"top":3,"left":4}"#;
    sandbox.write("a.jsonl", rows).write("b.csv", "Squares\n\nPath;item;left;top\nc;0;6;5.0\n");
    let merged = sandbox.run("merge a.jsonl b.csv").exits(0).stdout;
    assert_eq!(merged, "path,item,top,left\na,0,1,2\nb,0,3,4\nc,0,5,6\n");
    sandbox
        .write("a.jsonl", rows.replace("\"left\":4", "\"right\":4"))
        .run("merge a.jsonl")
        .exits(2);
}

#[test]
fn merge_keeps_a_column_of_the_users_whatever_its_name() {
    let sandbox = Sandbox::new();
    let table = "path,item,\"'=a \"\"b\"\", c\",error\nm,0,007,\n";
    sandbox.write("t.csv", table).run("merge t.csv -o t.jsonl").exits(0);
    assert!(sandbox.text("t.jsonl").contains(r#""=a \"b\", c":"007""#));
    assert_eq!(sandbox.run("merge t.jsonl").exits(0).stdout, table);
}

#[test]
fn shards_must_have_seen_the_same_contents_in_the_files_of_their_options() {
    let sandbox = with_grids();
    for (mask, shard, status) in
        [("1 1\n1 1", 0, None), ("1 0\n1 1", 1, Some(2)), ("1 0\n1 1", 0, Some(0))]
    {
        let command = format!("square d --within m.txt --shard {shard}/2 -o {shard}.csv");
        sandbox.write("m.txt", mask).run(&command).exits(0);
        status.map(|status| sandbox.run("merge 0.csv 1.csv").exits(status));
    }
}

#[test]
fn merge_refuses_what_is_not_a_table() {
    let sandbox = Sandbox::new();
    for text in ["{}", "{\"a\":1}", "1,2\n3,4\n", "path,item,error\n,0,\n", "PAR1"] {
        sandbox.write("part", text).run("merge part -o whole.jsonl").exits(2);
    }
    assert!(!sandbox.path("whole.jsonl").exists());
}

#[test]
fn shards_are_even_by_bytes() {
    let sandbox = Sandbox::new();
    for (name, games) in [("a", 10), ("b", 60), ("c", 20), ("d", 30)] {
        sandbox.write(format!("{name}.moves"), "h8\n".repeat(games));
    }
    assert_eq!(
        [0, 1].map(|shard| sandbox.run(&format!("omok . --shard {shard}/2")).rows().len()),
        [60, 60]
    );
}

#[test]
fn shards_that_make_no_whole_are_refused_with_the_cause() {
    let cases = [
        ("$G square d --shard 1/2 --invert -o b.csv", "--shards 2", "other options"),
        ("$G square d --shard 1/2 --invert > b.csv", "", "other options"),
        ("$G square d --shard 1/3 -o b.csv", "--shards 2", "other counts"),
        ("rm d/0.pbm; $G square d --shard 1/2 -o b.csv", "--shards 2", "listing changed"),
        ("echo >> d/5.pbm; $G square d --shard 1/2 -o b.csv", "", "listing changed"),
        (
            "$G square d --shard 0/3 -o a.csv; $G square d --shard 2/3 -o b.csv",
            "",
            "1/3 is missing",
        ),
        (
            "$G square d --shard 0/3 -o a.csv; $G square d --shard 1/3 -o b.csv",
            "--shards 2",
            "not one of 2",
        ),
    ];
    for (second, flags, cause) in cases {
        let sandbox = with_grids();
        sandbox.shell(&format!("$G square d --shard 0/2 -o a.csv; {second}")).exits(0);
        if second.contains("> b.csv") && !sandbox.keeps_attributes() {
            continue;
        }
        let ran = sandbox.run(&format!("merge a.csv b.csv {flags} -o m.csv")).exits(2);
        assert!(ran.stderr.contains(cause) && !sandbox.path("m.csv").exists(), "{second}: {ran:?}");
    }
}

#[test]
fn some_shards_are_merged_on_request_and_copies_with_a_warning() {
    let sandbox = with_grids();
    sandbox.shell("for i in 0 1 2; do $G square d --shard $i/3 -o d/$i.csv.gz; done").exits(0);
    assert_eq!(sandbox.run("merge d/0.csv.gz d/2.csv.gz --partial").exits(0).rows().len(), 4);
    let ran =
        sandbox.shell("cat d/1.csv.gz > copy; $G merge d/0.csv.gz copy d/2.csv.gz --shards 3");
    assert_eq!(ran.stdout, sandbox.run("square d").stdout);
    assert!(ran.exits(0).stderr.contains("do not say which shard"));
}

#[test]
fn more_tables_than_descriptors_are_merged() {
    let sandbox = with_grids();
    let table = sandbox.run("square d/0.pbm").stdout;
    let names: Vec<_> = (0..1100).map(|number| format!("{:04}", number * 7 % 1100)).collect();
    for (index, name) in names.iter().enumerate() {
        sandbox.write(format!("t/{index}.csv"), table.replace("d/0.pbm", name));
    }
    let merge = || sandbox.shell("ulimit -n 64; $G merge t/*.csv");
    assert!(merge().exits(0).columns("path").into_iter().eq((0..1100).map(|n| format!("{n:04}"))));
    sandbox.write("t/again.csv", table.replace("d/0.pbm", "0000"));
    assert!(merge().exits(2).stderr.contains("t/0.csv and t/again.csv overlap"));
}

/// Runs an array's tasks, or the one job, at once and in turn.
const SBATCH: &str = r#"#!/bin/bash
last=0
while [[ $1 == --* ]]; do
    case $1 in --parsable | --requeue) shift ;; --array) last=${2#0-}; shift 2 ;; *) shift 2 ;; esac
done
for task in $(seq 0 "$last"); do
    SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=1 bash "$@" >&2 || exit
done
echo '7;cluster'
"#;

#[test]
fn the_slurm_script_writes_what_one_machine_would_in_any_format() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/slurm.sh");
    let sandbox = with_grids();
    let yaml = "image: d/0.pbm\nresolution: 1\norigin: [0, 0, 0]\nfree_thresh: 2\n";
    sandbox.write("m.yaml", yaml).write("bin/sbatch", SBATCH);
    sandbox.shell("chmod +x bin/sbatch; ln -s $G bin/gridmill").exits(0);
    let cases = [
        ("a.geojson", ""),
        ("b.GeoJSON.gz", ""),
        ("c.out", "--format geojson"),
        ("d.txt", "--format=answer"),
        ("e.parquet", "--top 2"),
    ];
    for (name, flags) in cases {
        let job = format!("rect d m.yaml {flags}");
        sandbox.shell(&format!("PATH=$PWD/bin:$PATH bash {script} 3 {name} {job}")).exits(0);
        sandbox.run(&format!("{job} -o single-{name}")).exits(0);
        assert_eq!(sandbox.read(name), sandbox.read(&format!("single-{name}")), "{name}");
    }
}
