//! Polygons, and turned shapes in grids.

use crate::support::{Row, Sandbox, shared};

/// A rectangle of 1000 by 500 at about 53.13 degrees, whose middle is at 500, 550.
const PLOT: &str = "[[0,300],[400,0],[1000,800],[600,1100],[0,300]]";
const BOX: &str = "[[1000,0],[1400,0],[1400,200],[1000,200],[1000,0]]";

fn feature(kind: &str, coordinates: &str) -> String {
    format!(
        r#"{{"type":"Feature","properties":{{"name":"a","area":7}},"geometry":{{"type":"{kind}","coordinates":{coordinates}}}}}"#
    )
}

fn collection(features: &[String]) -> String {
    format!(r#"{{"type":"FeatureCollection","features":[{}]}}"#, features.join(","))
}

fn polygons(rings: &[&str]) -> String {
    collection(
        &rings.iter().map(|ring| feature("Polygon", &format!("[{ring}]"))).collect::<Vec<_>>(),
    )
}

#[track_caller]
fn assert_near(row: &Row, expected: &[(&str, f64)]) {
    for (name, value) in expected {
        let found: f64 = row[*name].parse().unwrap();
        assert!((found - value).abs() <= 1e-6 * value.abs(), "{name} in {row:?}");
    }
}

#[test]
fn polygons_give_proved_rows_and_a_bad_feature_one_error() {
    let sandbox = Sandbox::new();
    let features = [
        feature("Polygon", &format!("[{PLOT}]")),
        feature("Point", "[1,2]"),
        feature("Polygon", &format!("[{BOX}]")),
    ];
    sandbox.write("a.geojson", collection(&features));
    let ran = sandbox.run("rect a.geojson --keep name,area").exits(1);
    let header =
        "path,item,area,bound,length,breadth,angle,centre_x,centre_y,name,feature_area,error\n";
    assert!(ran.stdout.starts_with(header), "{ran:?}");
    let rows = ran.rows();
    assert_near(
        &rows[0],
        &[("area", 5e5), ("angle", 53.130_102), ("centre_x", 500.0), ("centre_y", 550.0)],
    );
    assert!(rows[1]["error"].contains("Point"));
    assert_eq!(ran.columns("area,angle,centre_x,name,feature_area")[2], "80000.0,0.0,1200.0,a,7");

    sandbox.write("b.geojson", polygons(&[PLOT]));
    let first = |flags: &str| sandbox.run(&format!("{flags} b.geojson")).exits(0).rows().remove(0);
    assert_near(&first("square"), &[("length", 500.0), ("breadth", 500.0)]);
    assert_near(&first("circle --margin 10"), &[("radius", 240.0)]);
    assert_near(&first("rect --margin 0.5"), &[("length", 999.0), ("breadth", 499.0)]);
    assert_near(&first("rect --aspect 1:4"), &[("length", 1000.0), ("breadth", 250.0)]);
    assert_near(&first("square --angle 0"), &[("length", 500.0 / 1.4)]);
    assert_eq!(first("rect --min-size 501x600")["area"], "0.0");
    assert_near(
        &first("fit --size 20.5x10 --nearest x=480,y=500"),
        &[("fits", 1.0), ("centre_x", 480.0)],
    );
    assert_eq!(first("fit --size 501x600")["fits"], "0");
    assert_eq!(sandbox.run("fit b.geojson --size 9x9 --format answer").exits(0).stdout, "1\n");
    assert!(sandbox.run("chess b.geojson").exits(1).stderr.contains("it holds polygons"));
}

#[test]
fn parts_ranks_and_exclusions_keep_their_meanings() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.geojson", collection(&[feature("MultiPolygon", &format!("[[{BOX}],[{PLOT}]]"))]));
    sandbox.write("out.geojson", polygons(&["[[1300,-900],[2000,-900],[2000,250],[1300,250]]"]));
    let parts = sandbox.run("rect a.geojson --each region --exclude out.geojson").exits(0).rows();
    assert_near(&parts[0], &[("region", 1.0), ("area", 6e4)]);
    assert_near(&parts[1], &[("region", 2.0), ("area", 5e5)]);
    let ranks = sandbox.run("rect a.geojson --top 3 --min-size 1x1").exits(0).rows();
    assert_near(&ranks[1], &[("rank", 2.0), ("area", 8e4)]);
    assert_eq!(ranks.len(), 2);
    assert_eq!(
        sandbox.run("circle a.geojson --top 4").exits(0).columns("rank"),
        ["1", "2", "3", "4"]
    );
    assert!(
        sandbox.run("rect a.geojson --window 0,0,5x5").exits(1).stdout.contains("applies to grids")
    );
}

#[test]
fn polygons_imply_any_angle_unless_a_walk_finds_them_among_grids() {
    let sandbox = Sandbox::new();
    sandbox.write("both/a.geojson", polygons(&[BOX])).write("both/b.txt", "011\n011\n011\n");
    sandbox.write("both/c.json", polygons(&[BOX])).write("only/a.json", polygons(&[BOX]));
    let areas = |arguments: &str| sandbox.run(arguments).exits(0).columns("area");
    assert_eq!(areas("rect both"), ["6"]);
    assert_eq!(areas("rect both --angle any"), ["80000.0", "6.0", "80000.0"]);
    assert_eq!(areas("rect both/b.txt both/c.json"), ["6.0", "80000.0"]);
    assert_eq!(areas("rect only"), ["80000.0"]);
    assert_eq!(sandbox.pipe("rect -", polygons(&[BOX])).exits(0).columns("area"), ["80000.0"]);
    for misuse in [
        "rect both --tolerance 0.1",
        "square only --count",
        "fit only --size 3 --count",
        "fit both --size 2.5x1",
        "rect only --tolerance 2",
    ] {
        sandbox.run(misuse).exits(2);
    }
}

#[test]
fn a_grid_turns_in_cells_or_on_its_map() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "0000000\n0111101\n0111101\n");
    let ran = sandbox.run("rect a.txt --angle any --each region").exits(0);
    assert_eq!(
        ran.columns("area,angle,centre_x,centre_y,cells"),
        ["8.0,0.0,3.0,2.0,8", "2.0,90.0,6.5,2.0,2"]
    );
    sandbox.write(
        "a.asc",
        "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 50\ncellsize 10\n0 1 1\n0 0 0\n",
    );
    let ran = sandbox.run("rect a.asc --angle any").exits(0);
    assert_eq!(ran.columns("length,breadth,centre_x,centre_y"), ["20.0,10.0,120.0,65.0"]);
    let fits =
        |size: &str| sandbox.run(&format!("fit a.asc --angle any --size {size}")).columns("fits");
    assert_eq!([fits("2x1"), fits("3x1"), fits("3x1m")], [["1"], ["0"], ["1"]]);
}

#[test]
fn a_rectangle_in_degrees_is_one_on_the_ground() {
    let sandbox = Sandbox::new();
    sandbox.write("a.geojson", polygons(&["[[10,60],[10.002,60],[10.002,60.002],[10,60.002]]"]));
    let row = sandbox.run("rect a.geojson").exits(0).rows().remove(0);
    let number = |name: &str| row[name].parse::<f64>().unwrap();
    // At 60 degrees north, a degree is 111,412 m northwards and 55,800 m eastwards.
    assert!(
        (number("length") - 222.82).abs() < 0.02 && (number("breadth") - 111.6).abs() < 0.02,
        "{row:?}"
    );
    assert!(
        (number("angle") - 90.0).abs() < 0.01 && (number("centre_y") - 60.001).abs() < 1e-7,
        "{row:?}"
    );
}

#[test]
fn generated_polygons_check_out_on_any_threads_and_through_shards() {
    let sandbox = Sandbox::new();
    sandbox.run("gen polygons --count 6 --files 3 --points 8 -o data").exits(0);
    sandbox.run("run data --jobs square,rect,circle -j 3").exits(0);
    assert!(sandbox.run("check data results").exits(0).stdout.starts_with("54 of 54"));
    for shard in 0..2 {
        sandbox.run(&format!("rect data -j 1 --shard {shard}/2 -o part-{shard}.csv")).exits(0);
    }
    let merged = sandbox.run("merge part-0.csv part-1.csv").exits(0).stdout;
    assert_eq!(merged, sandbox.text("results/rect.csv"));
    assert_eq!(sandbox.run("rect data --resume -o results/rect.csv").exits(0).stdout, "");
    assert_eq!(merged, sandbox.text("results/rect.csv"));
    sandbox.run("rect data --angle 0 -o results/rect.csv").exits(0);
    sandbox.run("check data results").exits(3);
}

#[test]
#[ignore = "needs ../shared"]
fn real_sites_are_within_their_known_bounds() {
    let folder = shared("outlines");
    let known =
        crate::support::parse_csv(&std::fs::read_to_string(folder.join("sites.csv")).unwrap());
    let rows =
        Sandbox::new().run(&format!("rect {}/sites.geojson", folder.display())).exits(0).rows();
    assert_eq!(rows.len(), known.len());
    for (row, known) in rows.iter().zip(&known) {
        let [area, bound, least, most] =
            [(row, "area"), (row, "bound"), (known, "area"), (known, "bound")]
                .map(|(row, name)| row[name].parse::<f64>().unwrap());
        assert!(area >= 0.99 * bound && area <= most && bound >= least, "{row:?}");
    }
}
