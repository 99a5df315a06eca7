//! `check`, which compares a run with the answers that `gen` wrote.

use crate::support::Sandbox;

/// Three grids with the same names as three others, two boards and forty games.
fn with_dataset() -> Sandbox {
    let sandbox = Sandbox::new();
    let script = "set -e
        $G gen grid --pattern planted --size 60 --side 9 --files 3 -o data
        $G gen grid --pattern planted --size 60 --side 7 --files 3 -o data/more
        $G gen chess --size 8 --count 2 -o data/boards.pbm
        $G gen omok --count 40 -o data/more/games.omk";
    sandbox.shell(script).exits(0);
    sandbox
}

#[test]
fn right_results_pass_in_any_format_from_any_directory() {
    let sandbox = with_dataset();
    let here = sandbox.path("").display().to_string();
    let runs = [
        "$G run data --format parquet -o r",
        "cd data; $G run . --format jsonl -o ../r",
        "$G gen grid --pattern planted --size 60 --files 3 -o other; $G run other $PWD/data -o r",
    ];
    for run in runs {
        sandbox.shell(&format!("rm -rf r; {run}")).exits(0);
        let ran = sandbox.shell(&format!("cd /; $G check {here}/data {here}/r")).exits(0);
        assert_eq!(ran.stdout, "48 of 48 answers right, 0 wrong, 0 missing\n", "{run}");
    }
}

#[test]
fn wrong_missing_and_doubled_rows_fail() {
    let sandbox = with_dataset();
    sandbox.run("run data -o good").exits(0);
    let cases = [
        ("sed -i s/,7,49,/,6,36,/ r/square.csv", "side is 6, not 7"),
        ("sed -i 5d r/omok.csv", "47 of 48 answers right, 0 wrong, 1 missing"),
        ("sed -i 5p r/omok.csv", "item 3: it has a row too many"),
        ("rm r/chess.csv", "no chess table"),
    ];
    for (damage, report) in cases {
        let ran =
            sandbox.shell(&format!("rm -rf r; cp -R good r; {damage}; $G check data r")).exits(3);
        assert!(ran.stdout.contains(report), "{damage}: {ran:?}");
    }
    sandbox.run("check good r").exits(2);
}

#[test]
fn a_job_that_run_leaves_out_by_default_is_checked_once_it_has_a_table() {
    let sandbox = Sandbox::new();
    sandbox.run("gen grid --pattern disc --size 50 --answers square,rect -o data/a.pbm").exits(0);
    sandbox.run("run data -o r").exits(0);
    assert!(sandbox.run("check data r").exits(0).stdout.contains("rect"));
    sandbox.run("rect data --invert -o r/rect.csv").exits(0);
    assert!(sandbox.run("check data r").exits(3).stdout.contains("1 wrong"));
}

#[test]
fn the_small_suite_has_right_answers_for_every_job() {
    let sandbox = Sandbox::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/suite.sh");
    let ran = sandbox.shell(&format!("GRIDMILL=$G {script} small suite results")).exits(0);
    assert!(
        ran.stdout.ends_with(
            " answers right, 0 wrong, 0 missing
"
        ),
        "{ran:?}"
    );
    let answers = sandbox.shell("cat $(find suite -name answers.jsonl)").stdout;
    for job in ["square", "rect", "circle", "fit", "info", "chess", "omok", "forced"] {
        assert!(answers.contains(&format!("\"job\":\"{job}\"")), "{job}");
        assert!(sandbox.path(format!("results/{job}.csv")).exists(), "{job}");
    }
}
