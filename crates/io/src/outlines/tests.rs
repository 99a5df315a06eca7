use gridmill_core::outline::Polygon;

use super::{Feature, best_guess, well_known};
use crate::Result;
use crate::bytes::Input;

const TRIANGLE: &str = r#"{"type":"Polygon","coordinates":[[[0,0],[4,0,9],[0,3.5],[0,0]]]}"#;

fn triangle() -> Polygon {
    Polygon::new(vec![vec![[0.0, 0.0], [4.0, 0.0], [0.0, 3.5], [0.0, 0.0]]])
}

fn read(name: &str, text: &str, keep: &[&str]) -> Vec<Result<Feature>> {
    let input = Input::from_bytes(name, text.into());
    let keep: Vec<_> = keep.iter().map(ToString::to_string).collect();
    let features = (best_guess(&input).unwrap().read)(&input, &keep).unwrap();
    features.map(|pending| (pending.load)()).collect()
}

fn feature(geometry: &str) -> String {
    format!(r#"{{"type":"Feature","id":7,"properties":{{"Name":"a\"}}"}},"geometry":{geometry}}}"#)
}

#[test]
fn geojson_reads_the_same_in_every_layout() {
    let one = feature(TRIANGLE);
    let collection = format!(r#"{{"features":[{one},{one}],"type":"FeatureCollection"}}"#);
    let value: serde_json::Value = serde_json::from_str(&collection).unwrap();
    let layouts = [
        format!("{value:#}").replace('\n', "\r\n"),
        format!("{one}\n\n{one}"),
        format!("\x1e{one}\n\x1e{one}\n"),
        format!("[{one}, {one}]"),
        collection,
    ];
    for text in layouts {
        let features = read("a", &text, &["name", "id", "absent"]);
        assert_eq!(features.len(), 2, "{text}");
        for feature in features.into_iter().map(Result::unwrap) {
            assert_eq!(feature.polygon, triangle());
            assert_eq!(feature.properties, [Some("a\"}".into()), Some("7".into()), None]);
        }
    }
}

#[test]
fn a_bad_feature_costs_only_itself() {
    let good = feature(TRIANGLE);
    let cuts = (2..good.len()).map(|length| good[..length].to_owned());
    let others = ["null", r#"{"type":"Point","coordinates":[1,2]}"#, &TRIANGLE.replace("4,", "x,")];
    for bad in cuts.chain(others.map(feature)) {
        let lines = format!("{good}\n{bad}\n{good}\n{good}\n");
        let collection = format!("{{\"features\":[\n{good},\n{bad},\n{good},\n{good}\n]}}");
        for text in [lines, collection] {
            let are_read: Vec<_> = read("a", &text, &[]).iter().map(Result::is_ok).collect();
            assert_eq!(are_read, [true, false, true, true], "{text}");
        }
    }
    let cut_short = read("a", &format!("{{\"features\":[{good},"), &[]);
    assert!(cut_short[1].as_ref().unwrap_err().to_string().contains("cut short"));
}

#[test]
fn the_system_is_the_stated_one_or_else_follows_from_all_features() {
    let system = |text: String| read("a", &text, &[]).remove(0).unwrap().system.code();
    let (near, far) = (feature(TRIANGLE), feature(&TRIANGLE.replace("3.5", "350")));
    let crs = r#""crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::2180"}}"#;
    assert_eq!(system(format!(r#"{{"features":[{near}],{crs}}}"#)), Some(2180));
    assert_eq!(system(format!(r#"{{"crs":null,"features":[{near}]}}"#)), Some(4326));
    assert_eq!(system(format!("{near}{far}")), None);
}

#[test]
fn a_table_has_its_polygons_as_text_or_binary() {
    let numbers =
        triangle().points().flat_map(|[x, y]| [x, y, 9.0]).flat_map(f64::to_be_bytes).collect();
    // Big-endian, with a height and an SRID as PostGIS flags them.
    let binary = [vec![0, 0xa0, 0, 0, 3, 0, 0, 8, 0x84, 0, 0, 0, 1, 0, 0, 0, 4], numbers].concat();
    let digits: String = binary.iter().map(|byte| format!("{byte:02X}")).collect();
    let text = format!(
        "Shapes of 2020\ngeom_id;WKT\n1;polygon ((0 0, 4 0, 0 3.5, 0 0))\n2;{digits}\n3;POINT (1 2)\n"
    );
    let features = read("a.csv", &text, &["geom_id"]);
    for (feature, (id, code)) in features.iter().zip([("1", 4326), ("2", 2180)]) {
        let Feature { polygon, system, properties } = feature.as_ref().unwrap();
        assert_eq!((polygon, system.code()), (&triangle(), Some(code)));
        assert_eq!(properties, &[Some(id.to_owned())]);
    }
    assert_eq!(
        features[2].as_ref().unwrap_err().to_string(),
        "the geometry is a Point, not a polygon"
    );
    assert!((0..binary.len()).all(|length| well_known::of_binary(&binary[..length]).is_err()));
}
