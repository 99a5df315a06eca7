//! Sizes in metres, `--world`, `--crs wgs84` and GeoJSON.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

/// A system, a point in it, and the longitude and latitude that pyproj gives with PROJ 9.5.1.
const POINTS: &[(&str, [f64; 2], [f64; 2])] = &[
    ("EPSG:32633", [523200.0, 5105200.0], [15.300158, 46.099981]),
    ("EPSG:32756", [333600.0, 6247500.0], [151.200341, -33.899765]),
    ("EPSG:3857", [-6501100.0, -4109700.0], [-58.400375, -34.600335]),
    ("EPSG:4326", [127.0, 37.5], [127.000000, 37.500000]),
    ("EPSG:4269", [-100.0, 40.0], [-100.000000, 40.000000]),
    ("EPSG:2263", [1012000.0, 194300.0], [-73.899921, 40.699942]),
    ("EPSG:5070", [-1814300.0, 2898000.0], [-119.999326, 46.999961]),
    ("EPSG:3035", [5142500.0, 4209000.0], [24.900484, 60.200167]),
    ("EPSG:2154", [648600.0, 6855800.0], [2.300225, 48.800229]),
    ("EPSG:27700", [325100.0, 668100.0], [-3.199425, 55.900167]),
    ("EPSG:28992", [121800.0, 490400.0], [4.899381, 52.400432]),
    ("EPSG:2056", [2680100.0, 1250500.0], [8.499742, 47.400450]),
    ("EPSG:31370", [152200.0, 165500.0], [4.399959, 50.799954]),
    ("EPSG:27572", [848900.0, 1815700.0], [5.399541, 43.300026]),
    ("EPSG:5514", [-744100.0, -1041400.0], [14.400312, 50.100248]),
    ("EPSG:2193", [1750700.0, 5426400.0], [174.800024, -41.299789]),
    ("EPSG:5186", [200000.0, 544500.0], [127.000000, 37.499963]),
    ("EPSG:9473", [99800.0, -2703000.0], [133.000048, -25.000343]),
    ("EPSG:3031", [343100.0, -1376200.0], [166.000988, -77.000030]),
    ("EPSG:6933", [2894600.0, -255100.0], [30.000120, -2.000030]),
    ("EPSG:2048", [46200.0, 3752700.0], [18.500504, -33.900166]),
    ("ESRI:54009", [7144800.0, 3408900.0], [76.999791, 28.000255]),
    ("+proj=sinu +R=6371007.181 +units=m", [-6662600.0, -333600.0], [-60.000370, -3.000133]),
    (
        "+proj=utm +zone=32 +ellps=intl +towgs84=-87,-98,-121",
        [500100.0, 4983100.0],
        [9.000214, 44.999564],
    ),
];

/// British National Grid as ArcGIS writes it, without a code.
const ESRI_TEXT: &str = r#"PROJCS["British_National_Grid",GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",
    SPHEROID["Airy_1830",6377563.396,299.3249646]],PRIMEM["Greenwich",0.0],
    UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],
    PARAMETER["False_Easting",400000.0],PARAMETER["False_Northing",-100000.0],
    PARAMETER["Central_Meridian",-2.0],PARAMETER["Scale_Factor",0.9996012717],
    PARAMETER["Latitude_Of_Origin",49.0],UNIT["Meter",1.0]]"#;

/// Writes a wholly set map of 4 rows and 6 columns, from its top-left corner and its cell's height
/// and width.
fn write_map(sandbox: &Sandbox, name: &str, system: &str, [x, y]: [f64; 2], [dy, dx]: [f64; 2]) {
    let bottom = y - 4.0 * dy;
    let header = format!("ncols 6\nnrows 4\nxllcorner {x}\nyllcorner {bottom}\ndx {dx}\ndy {dy}\n");
    sandbox.write(format!("{name}.asc"), header + &"1 1 1 1 1 1\n".repeat(4));
    if !system.is_empty() {
        sandbox.write(format!("{name}.prj"), system);
    }
}

fn on_map(arguments: &str, system: &str, corner: [f64; 2], cell: [f64; 2]) -> Ran {
    let sandbox = Sandbox::new();
    write_map(&sandbox, "map", system, corner, cell);
    sandbox.run(&format!("{arguments} map.asc"))
}

fn in_utm(arguments: &str, cell: [f64; 2]) -> Ran {
    on_map(arguments, "EPSG:32633", [500_000.0, 4_000_000.0], cell).exits(0)
}

fn geometry(ran: &Ran) -> Value {
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["features"][0]["geometry"].clone()
}

#[test]
fn metres_are_turned_and_then_rounded_up_to_cells() {
    let sizes = |flags: &str, cell| in_utm(flags, cell).columns("height,width");
    assert_eq!(sizes("fit --size 0.9x0.91m --count", [0.3, 0.3]), ["3,4"]);
    assert_eq!(sizes("fit --size 20x40m --either-way --stride 900m", [10.0, 20.0]), ["2,2", "4,1"]);
    assert_eq!(sizes("rect --min-size 120x40m", [10.0, 20.0]), ["0,0"]);
    assert_eq!(sizes("rect --min-size 120x40m --either-way", [10.0, 20.0]), ["4,6"]);
    assert_eq!(sizes("rect --min-size 121x40m --either-way", [10.0, 20.0]), ["0,0"]);
}

#[test]
fn sizes_come_out_in_metres() {
    let columns = "map_height,map_width,map_area";
    assert_eq!(in_utm("rect --world", [10.0, 20.0]).columns(columns), ["40.0,120.0,4800.0"]);
    let in_feet = on_map("rect --world", "EPSG:2222", [7e5, 1e6], [10.0, 10.0]);
    assert_eq!(in_feet.columns(columns), ["12.192,18.288,222.967296"]);
    assert_eq!(
        in_utm("circle --world", [10.0, 10.0]).columns("map_radius,centre_x,centre_y"),
        ["15.0,500015.0,3999985.0"]
    );
    assert_eq!(
        in_utm("fit --size 0.02kmx100ft --count", [10.0, 10.0]).columns("height,width"),
        ["2,4"]
    );
    assert_eq!(in_utm("info", [10.0, 20.0]).columns("cell_height,cell_width"), ["10.0,20.0"]);
}

#[test]
fn metres_are_those_on_the_ground() {
    // The height, width and area by pyproj's `Geod`.
    for (system, corner, side, expected) in [
        ("EPSG:4326", [10.0, 50.0], 0.5, [222419.45, 219515.38, 4.88219e+10]),
        ("EPSG:4267", [-100.0, 40.0], 0.001, [444.14, 512.38, 2.27567e+05]),
        ("EPSG:3857", [1200000.0, 8400000.0], 40.0, [80.06, 120.30, 9.63174e+03]),
        ("EPSG:3395", [1200000.0, 8400000.0], 50000.0, [101109.90, 151661.80, 1.53358e+10]),
        ("EPSG:3031", [30000.0, 20000.0], 100.0, [411.19, 616.79, 2.53621e+05]),
        ("ESRI:54008", [5000000.0, 5000000.0], 500.0, [2544.23, 3000.00, 6.00000e+06]),
    ] {
        let sizes = on_map("rect --world", system, corner, [side; 2]).exits(0);
        let sizes = sizes.columns("map_height,map_width,map_area").remove(0);
        for (got, expected) in sizes.split(',').zip::<[f64; 3]>(expected) {
            assert!(
                (got.parse::<f64>().unwrap() / expected - 1.0).abs() < 1e-3,
                "{system}: {sizes}"
            );
        }
    }
    let at_oslo = on_map("fit --size 45m --count", "EPSG:3857", [1.2e6, 8.4e6], [40.0; 2]);
    assert_eq!(at_oslo.columns("height,width"), ["3,3"]);
}

#[test]
fn the_largest_rectangle_is_the_largest_on_the_ground() {
    let sandbox = Sandbox::new();
    let header = "ncols 4\nnrows 3\nxllcorner 0\nyllcorner 40\ncellsize 10\n";
    sandbox.write("a.asc", format!("{header}1 1 1 1\n0 0 0 0\n1 1 1 0\n"));
    sandbox.write("a.prj", "EPSG:4326");
    let found = |flags: &str| sandbox.run(&format!("rect a.asc {flags}")).columns("top,width");
    assert_eq!(found("--top 3"), ["0,4", "2,3"]);
    assert_eq!(found("--top 3 --world"), ["2,3", "0,4"]);
    assert_eq!(found("--each region --min-size 1000x2000km"), [",0", "2,3"]);
    sandbox.run("rect a.asc --aspect 1:2 --world").exits(1);
    sandbox.run("fit a.asc --size 9km").exits(1);
    sandbox.run("fit a.asc --size 9km --window 2,0,1x4").exits(0);
}

#[test]
fn metres_need_a_map_that_has_them() {
    let in_doubt = on_map("fit --size 5m", "", [10.0, 50.0], [0.5, 0.5]).exits(1);
    assert!(in_doubt.columns("error")[0].contains("could be in degrees"));
    on_map("fit --size 5m --angle any", "", [10.0, 50.0], [0.5, 0.5]).exits(1);
    let on_no_map = Sandbox::new().pipe("rect - --min-size 1x1m", "11\n").exits(1);
    assert!(on_no_map.columns("error")[0].contains("no map coordinates"));
}

#[test]
fn doubtful_shapes_and_metres_get_a_warning() {
    let said =
        |arguments, system, cell| on_map(arguments, system, [0.0, 9e5], cell).exits(0).stderr;
    assert!(said("square", "EPSG:32633", [1.0, 2.0]).contains("not square"));
    assert!(said("circle", "EPSG:32633", [1.0, 2.0]).contains("not square"));
    assert!(said("rect --world", "", [1.0, 1.0]).contains("unit"));
    assert!(!said("rect", "EPSG:3857", [1.0, 2.0]).contains("warning"));
    assert!(!said("square --world", "EPSG:32633", [1.0, 1.0]).contains("warning"));
}

#[test]
fn a_square_or_circle_on_the_map_needs_cells_that_are_square_on_the_ground() {
    for job in ["square --world", "circle --format geojson"] {
        on_map(job, "EPSG:32633", [5e5, 4e6], [10.0, 10.05]).exits(0);
        on_map(job, "EPSG:32633", [5e5, 4e6], [10.0, 10.2]).exits(1);
        on_map(job, "EPSG:4326", [10.0, 60.0], [0.001, 0.001]).exits(1);
        on_map(job, "EPSG:4326", [10.0, 60.0], [0.001, 0.002]).exits(0);
    }
}

#[test]
fn longitudes_and_latitudes_are_those_of_pyproj() {
    let british = POINTS.iter().find(|(system, ..)| *system == "EPSG:27700").unwrap();
    for &(system, corner, expected) in POINTS.iter().chain([&(ESRI_TEXT, british.1, british.2)]) {
        let ran = on_map("rect --crs wgs84", system, corner, [0.125, 0.125]).exits(0);
        for (column, expected) in ["top_left_x", "top_left_y"].into_iter().zip(expected) {
            let degrees: f64 = ran.columns(column)[0].parse().unwrap();
            assert!((degrees - expected).abs() < 5e-6, "{system}: {degrees}, not {expected}");
        }
    }
}

#[test]
fn what_cannot_be_converted_to_two_metres_is_an_error() {
    for (system, corner, why) in [
        ("EPSG:26714", [5e5, 4.4e6], "datum"),
        ("EPSG:31467", [3.45e6, 5.4e6], "datum"),
        ("EPSG:4301", [139.0, 35.0], "datum"),
        ("+proj=utm +zone=32 +ellps=intl", [5e5, 5e6], "no datum"),
        ("+proj=utm +zone=14 +ellps=clrk66 +nadgrids=conus", [5e5, 4e6], "datum"),
        ("+proj=vandg +datum=WGS84", [0.0, 0.0], "vandg"),
        ("ESRI:54009", [1.7e7, 8e6], "outside"),
        ("", [0.0, 0.0], "local"),
    ] {
        let ran = on_map("fit --size 1 --crs wgs84", system, corner, [0.5, 0.5]).exits(1);
        assert!(ran.columns("error")[0].contains(why), "{system}: {ran:?}");
    }
}

#[test]
fn maps_in_different_systems_share_a_geojson_file() {
    let sandbox = Sandbox::new();
    write_map(&sandbox, "in/a", "EPSG:32633", [5e5, 4e6], [10.0, 10.0]);
    write_map(&sandbox, "in/b", "EPSG:4326", [10.0, 50.0], [0.5, 0.5]);
    let in_source = sandbox.run("rect in --crs source --format geojson").exits(2);
    assert!(in_source.stderr.contains("--crs wgs84"));
    sandbox.run("rect in --world -o table.csv").exits(0);
    let merged = sandbox.run("merge table.csv --format geojson").exits(0);
    assert_eq!(merged.stdout, sandbox.run("rect in --format geojson").stdout);
    let last_geometry = |job: &str| {
        let ran = sandbox.run(&format!("{job} in --format geojson")).exits(0);
        let collection: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(collection.get("crs").is_none());
        collection["features"][1]["geometry"].clone()
    };
    assert_eq!(
        last_geometry("fit --size 4x6")["coordinates"],
        json!([[[10.0, 50.0], [10.0, 48.0], [13.0, 48.0], [13.0, 50.0], [10.0, 50.0]]])
    );
}

#[test]
fn geojson_is_cut_at_the_antimeridian_and_nowhere_else() {
    let shape = |system, corner, cell| {
        geometry(&on_map("rect --crs wgs84 --format geojson", system, corner, cell).exits(0))
    };
    assert_eq!(
        shape("EPSG:4326", [178.0, 4.0], [1.0, 1.0])["coordinates"],
        json!([
            [[[178.0, 4.0], [178.0, 0.0], [180.0, 0.0], [180.0, 4.0], [178.0, 4.0]]],
            [[[-180.0, 4.0], [-180.0, 0.0], [-176.0, 0.0], [-176.0, 4.0], [-180.0, 4.0]]]
        ])
    );
    assert_eq!(shape("EPSG:32760", [8e5, 8.1e6], [1e4, 1e4])["type"], "MultiPolygon");
    assert_eq!(
        shape("EPSG:4326", [-180.0, 90.0], [45.0, 60.0])["coordinates"],
        json!([[[-180.0, 90.0], [-180.0, -90.0], [180.0, -90.0], [180.0, 90.0], [-180.0, 90.0]]])
    );
    assert!(shape("EPSG:3031", [-3e5, 2e5], [1e5, 1e5]).to_string().contains("[180.0,-90.0]"));
}
