//! `--each`, `fit`, `circle`, and the looser limits of `rect`.

mod map_units;

use crate::grid_formats::png;
use crate::support::{Ran, Sandbox};

/// Label 1 in two regions, one of which touches label 2.
const LABELS: [u8; 28] = [
    1, 1, 1, 2, 2, 0, 1, //
    1, 1, 1, 2, 2, 0, 1, //
    1, 1, 1, 2, 0, 0, 0, //
    0, 0, 0, 0, 0, 7, 7,
];

fn labels() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/labels.png", png(7, png::ColorType::Grayscale, &LABELS));
    sandbox
}

fn on_labels(arguments: &str) -> Ran {
    labels().run(&format!("{arguments} in --threshold 1")).exits(0)
}

fn on_text(arguments: &str, grid: &str) -> Ran {
    Sandbox::new().pipe(&format!("{arguments} -"), grid)
}

fn text_grid(rows: usize, cols: usize, is_set: impl Fn(usize, usize) -> bool) -> String {
    let line = |row| (0..cols).map(|col| if is_set(row, col) { '1' } else { '0' }).collect();
    (0..rows).map(line).collect::<Vec<String>>().join("\n")
}

#[test]
fn every_job_answers_for_each_part() {
    assert_eq!(
        on_labels("rect --each label").columns("label,colour,cells,height,width,top,left"),
        ["1,,11,3,3,0,0", "2,,5,2,2,0,3", "7,,2,1,2,3,5"]
    );
    assert_eq!(
        on_labels("square --each region --count").columns("region,cells,side,squares"),
        ["1,14,3,23", "2,2,1,2", "3,2,1,2"]
    );
    assert_eq!(
        on_labels("info --each label,region").columns("label,region,set,height,width,top,left"),
        ["1,1,9,3,3,0,0", "1,2,2,2,1,0,6", "2,1,5,3,2,0,3", "7,1,2,1,2,3,5"]
    );
    assert_eq!(
        on_labels("circle --each label").columns("label,radius,squared,row,col"),
        ["1,2.0,4,1,1", "2,1.0,1,0,3", "7,1.0,1,3,5"]
    );
    assert_eq!(
        on_labels("fit --size 3x2 --each label").columns("label,top,left"),
        ["1,0,0", "1,0,1", "2,,", "7,,"]
    );
}

#[test]
fn ranks_start_anew_in_each_part_and_small_parts_keep_their_numbers() {
    assert_eq!(
        on_labels("rect --each label --top 2 --min-cells 3").columns("label,rank,area"),
        ["1,1,9", "1,2,2", "2,1,4", "2,2,1"]
    );
    let ran = on_text("info --each region --min-cells 2", "1011\n");
    assert_eq!(ran.columns("region,cells"), ["2,2"]);
}

#[test]
fn colours_are_labels() {
    let image = png(3, png::ColorType::Rgb, &[255, 0, 0, 255, 0, 0, 0, 1, 2]);
    let ran = Sandbox::new().pipe("rect - --each label", image).exits(0);
    assert_eq!(ran.columns("label,colour,area"), ["258,#000102,1", "16711680,#ff0000,2"]);
}

#[test]
fn a_grid_with_no_part_has_one_row() {
    for job in ["square", "rect --top 2", "circle", "fit --size 1", "fit --size 1 --count", "info"]
    {
        let ran = on_text(&format!("{job} --each region"), "00\n00\n").exits(0);
        assert_eq!(ran.columns("region,cells"), [",0"], "{job}");
    }
}

#[test]
fn fit_lists_counts_and_chooses_places() {
    let fit = |flags: &str, columns: &str| {
        on_text(&format!("fit {flags}"), "10111\n11111\n11111\n").exits(0).columns(columns)
    };
    assert_eq!(fit("--size 2x3", "top,left"), ["0,2", "1,0", "1,1", "1,2"]);
    assert_eq!(fit("--size 2x3 --stride 1x2", "top,left"), ["0,2", "1,0", "1,2"]);
    assert_eq!(fit("--size 3x4 --share 0.9", "left,set"), ["0,11", "1,11"]);
    assert_eq!(fit("--size 3x2 --either-way --stride 2", "height,left"), ["2,2", "3,2"]);
    assert_eq!(fit("--size 2x3 --either-way --count", "places"), ["6"]);
    assert_eq!(fit("--size 2x3 --nearest 2,4", "top,left"), ["1,2"]);
    assert_eq!(fit("--size 2x3 --nearest=-9,0", "top,left"), ["0,2"]);
    assert_eq!(fit("--size 4x1", "height,width,top,error"), ["4,1,,"]);
    assert_eq!(on_text("fit --size 1x2 --format answer", "111\n").stdout, "2\n");
}

#[test]
fn circle_gives_an_exact_radius() {
    let ran = on_text("circle", "0111\n1111\n1111\n0110\n");
    assert_eq!(ran.columns("squared,row,col"), ["4,1,2"]);
    assert_eq!(on_text("circle --format answer", "011\n111\n111\n").stdout, "1.4142135623730951\n");
    assert_eq!(on_text("circle", "00\n").columns("radius,squared,row"), ["0.0,0,"]);
}

#[test]
fn limits_may_be_turned_or_loose() {
    let full = text_grid(13, 25, |_, _| true);
    let rect = |flags: &str| on_text(&format!("rect {flags}"), &full).columns("height,width");
    assert_eq!(rect("--aspect 768:1366"), ["0,0"]);
    assert_eq!(rect("--aspect 768:1366 --loose"), ["13,24"]);
    assert_eq!(rect("--min-size 20x10"), ["0,0"]);
    assert_eq!(rect("--min-size 20x10 --aspect 2:1 --either-way"), ["12,24"]);
}

#[test]
fn long_tables_keep_their_order_on_any_number_of_threads() {
    // Two large regions, each with many places, and thousands of single cells between them.
    let is_set = |row: usize, col: usize| !(40..160).contains(&row) || row % 2 + col % 2 == 2;
    let grid = text_grid(200, 120, |row, col| is_set(row, col) && row != 159);
    let run = |flags: &str| on_text(&format!("fit --size 1 {flags}"), &grid).exits(0);
    let whole = run("--threads 3").columns("top,left");
    let cells = (0..200).flat_map(|row| (0..120).map(move |col| (row, col)));
    let set = cells.filter(|&(row, col)| is_set(row, col) && row != 159);
    assert_eq!(whole, set.map(|(row, col)| format!("{row},{col}")).collect::<Vec<_>>());
    assert_eq!(run("--each region --threads 3").columns("top,left"), whole);

    let sample = |flags: &str| run(&format!("--sample 50 {flags}")).columns("top,left");
    assert_eq!(sample("--seed 4 --threads 1"), sample("--seed 4 --threads 3"));
    assert_ne!(sample("--seed 4"), sample("--seed 5"));
    assert_eq!(sample("").len(), 50);
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    for (arguments, named) in [
        ("rect --loose", "--aspect"),
        ("info --min-cells 5", "--each"),
        ("circle --each label --common", "--common"),
        ("square --each colour", "label"),
        ("fit --size 0x3", "--size"),
        ("fit --size 2mx3", "two numbers"),
        ("fit --size 2 --stride 0", "--stride"),
        ("fit --size 2 --seed 1", "--sample"),
        ("fit --size 2 --count --sample 3", "only one"),
        ("fit --size 2 --nearest 1,1 --format answer", "only one"),
        ("fit --size 2 --count --format geojson", "no position"),
        ("rect --crs utm", "wgs84"),
    ] {
        let ran = on_text(arguments, "11\n").exits(2);
        assert!(ran.stderr.contains(named) && ran.stdout.is_empty(), "{arguments}: {ran:?}");
    }
}

#[test]
fn shards_merge_and_runs_resume() {
    let sandbox = labels();
    sandbox.write("in/more.txt", "0111\n1101\n").write("in/none.txt", "00\n");
    for job in ["fit --size 1x2 --share 0.5", "fit --size 2 --count", "circle --world", "info"] {
        let command = format!("{job} in --threshold 1 --each label,region");
        let whole = sandbox.run(&command).exits(0).stdout;
        sandbox.run(&format!("{command} --shard 0/2 -o a.parquet")).exits(0);
        sandbox.run(&format!("{command} --shard 1/2 -o b.jsonl")).exits(0);
        assert_eq!(sandbox.run("merge a.parquet b.jsonl").exits(0).stdout, whole, "{job}");

        sandbox.run(&format!("{command} -o whole.csv")).exits(0);
        sandbox.run(&format!("{command} -o whole.csv --resume")).exits(0);
        assert_eq!(sandbox.text("whole.csv"), whole, "{job}");
    }
}
