//! Polygons in every format, as `--within` and `--exclude` of grids, in pictures, and as GeoPackage.

use crate::support::Sandbox;

/// The files of `tests/fixtures/make_polygons.py`, which GDAL and GeoPandas wrote.
fn polygons() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/polygons");
    for file in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        sandbox.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    let header = "ncols 12\nnrows 8\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n";
    sandbox.write("land.asc", header.to_owned() + &"1 1 1 1 1 1 1 1 1 1 1 1\n".repeat(8));
    sandbox.write("land.prj", "EPSG:32633");
    sandbox
}

const FILES: [&str; 6] =
    ["plots.gpkg", "plots.shp", "plots.zip", "plots.parquet", "plots.csv", "degrees.geojsonl"];

#[test]
fn every_format_gives_the_same_polygons_and_properties() {
    let sandbox = polygons();
    for file in FILES {
        let ran = sandbox.run(&format!("rect {file} --keep name,number")).exits(0);
        assert_eq!(ran.columns("name,number"), ["Zürich,1", "b,2", "c,3", "far,4"], "{file}");
        for (area, expected) in ran.columns("area").iter().zip([1980.0, 1540.0, 576.0, 100.0]) {
            let share = area.parse::<f64>().unwrap() / expected;
            assert!((0.99..1.002).contains(&share), "{file}: {area}, not {expected}");
        }
    }
}

#[test]
fn a_cell_must_be_wholly_within_and_is_excluded_if_it_is_touched() {
    let sandbox = polygons();
    for file in FILES {
        let set = |flag: &str| {
            sandbox.run(&format!("info land.asc {flag} {file}")).exits(0).columns("set")
        };
        assert_eq!([set("--within"), set("--exclude")].concat(), ["30", "37"], "{file}");
    }
    sandbox.write("point.geojson", r#"{"type":"Point","coordinates":[1,2]}"#);
    assert!(sandbox.run("info land.asc --exclude point.geojson").exits(1).stderr.contains("Point"));
}

#[test]
fn each_feature_has_a_row_even_where_they_overlap_or_hold_no_cell() {
    let sandbox = polygons();
    let rows = |job: &str, columns| {
        let command = format!("{job} land.asc --within plots.gpkg --each feature");
        sandbox.run(&command).exits(0).columns(columns)
    };
    assert_eq!(rows("rect", "feature,cells,area"), ["0,16,16", "1,8,8", "2,4,4", "3,0,0"]);
    assert_eq!(rows("info", "feature,cells"), ["0,16", "1,8", "2,4", "3,0"]);
    assert_eq!(rows("rect --angle 0", "feature,cells"), ["0,16", "1,8", "2,4", "3,0"]);
    assert_eq!(rows("square --margin 1", "feature,side"), ["0,2", "1,0", "2,0", "3,0"]);
    assert_eq!(rows("rect --min-cells 5", "feature"), ["0", "1"]);
    sandbox.run("rect land.asc --each feature").exits(2);
    sandbox.run("rect land.asc --within land.asc --each feature").exits(1);
}

#[test]
fn another_grid_must_be_in_the_same_system_however_that_is_spelt() {
    let sandbox = polygons();
    sandbox.write("other.asc", sandbox.read("land.asc"));
    for (meridian, status) in [("15.0", 0), ("3.0", 1)] {
        let system = sandbox.text("plots.prj").replace("15.0", meridian);
        sandbox.write("other.prj", system);
        sandbox.run("rect land.asc --within other.asc").exits(status);
    }
}

#[test]
fn on_a_grid_without_a_map_x_is_the_column() {
    let sandbox = polygons();
    sandbox.write("mask.txt", "1111\n1111\n1111\n");
    sandbox.write("box.geojson", r#"{"type":"Polygon","coordinates":[[[1,0],[4,0],[4,2],[1,2]]]}"#);
    let found = sandbox.run("rect mask.txt --within box.geojson").exits(0);
    assert_eq!(found.columns("height,width,top,left"), ["2,3,0,1"]);
    sandbox.run("rect mask.txt --within plots.gpkg").exits(1);
}

#[test]
fn a_geopackage_of_answers_reads_back() {
    let sandbox = polygons();
    sandbox.run("rect land.asc --window 1,2,3x4 -o found.gpkg").exits(0);
    let inside = sandbox.run("rect land.asc --within found.gpkg").exits(0);
    assert_eq!(inside.columns("height,width,top,left"), ["3,4,1,2"]);
    let kept = sandbox.run("circle found.gpkg --keep map_area --world").exits(0);
    assert_eq!(kept.columns("map_area,crs"), ["1200,urn:ogc:def:crs:EPSG::32633"]);
}

#[test]
fn polygons_and_turned_answers_are_drawn() {
    let sandbox = polygons();
    let mut pictures = Vec::new();
    for what in [
        "plots.gpkg --job rect",
        "plots.gpkg --job circle --zoom",
        "land.asc --job rect --angle 30",
    ] {
        sandbox.run(&format!("show {what} -o a.png")).exits(0);
        let png = sandbox.read("a.png");
        assert!(png.starts_with(b"\x89PNG") && !pictures.contains(&png), "{what}");
        pictures.push(png);
    }
    sandbox.run("show plots.gpkg --item 4 -o a.png").exits(2);
}
