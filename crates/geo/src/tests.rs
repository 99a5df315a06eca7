use gridmill_core::outline::{Point, Polygon};

use crate::{CoordinateSystem, Georef, Plane};

fn system(text: &str) -> CoordinateSystem {
    CoordinateSystem::parse(text).unwrap()
}

fn square([x, y]: Point, side: f64) -> Polygon {
    Polygon::new(vec![vec![[x, y], [x + side, y], [x + side, y + side], [x, y + side]]])
}

fn distance(one: Point, other: Point) -> f64 {
    (one[0] - other[0]).hypot(one[1] - other[1])
}

#[test]
fn systems_differ_by_their_meaning_and_not_their_spelling() {
    let differ = |one: &str, other: &str| system(one).differs_from(&system(other), [5e5, 5e6]);
    assert!(!differ("EPSG:32633", "+proj=utm +zone=33 +datum=WGS84"));
    assert!(!differ("EPSG:3857", "ESRI:102100"));
    assert!(!differ("EPSG:32633", &system("+proj=utm +zone=33 +datum=WGS84").wkt().unwrap()));
    assert!(differ("EPSG:32631", "+proj=utm +zone=33 +datum=WGS84"));
    assert!(differ("EPSG:32633", "+proj=utm +zone=33 +datum=WGS84 +units=ft"));
    assert!(differ("EPSG:32633", "EPSG:23033") && differ("EPSG:3857", "EPSG:3395"));
}

#[test]
fn a_polygon_is_converted_across_datums() {
    // By pyproj.
    let converted =
        system("EPSG:4326").convert(&square([-3.199425, 55.900167], 0.5), &system("EPSG:27700"));
    let ring = converted.unwrap().parts.remove(0).remove(0);
    assert!(distance(ring[0], [325_100.0, 668_100.0]) < 0.2 && ring.len() > 40);
}

#[test]
fn a_plane_has_the_metres_of_the_ground() {
    // The length of the southern edge by pyproj's `Geod`.
    for (text, corner, side, metres) in [
        ("EPSG:4326", [10.0, 60.0], 0.01, 558.000),
        ("EPSG:4326", [179.995, 60.0], 0.01, 558.000),
        ("EPSG:3857", [0.0, 8_399_737.89], 1113.195, 558.000),
        ("EPSG:2222", [7e5, 1e6], 1000.0, 304.8),
    ] {
        let plane = Plane::of(&system(text), &square(corner, side)).unwrap();
        let [from, to] =
            [0.0, side].map(|east| plane.to_plane([corner[0] + east, corner[1]]).unwrap());
        assert!((distance(from, to) - metres).abs() < 0.01, "{text}");
        if corner[0] < 179.0 {
            assert!(distance(plane.from_plane(from).unwrap(), corner) < side * 1e-6, "{text}");
        }
    }
    assert!(Plane::of(&system("EPSG:4326"), &square([0.0, 0.0], 20.0)).is_err());
}

#[test]
fn a_window_has_the_same_cells_in_the_same_places() {
    let whole = Georef::new([10.0, 2.0, 0.5, 90.0, 0.25, -2.0], system("EPSG:32633")).unwrap();
    let window = whole.window(3, 4);
    assert_eq!((window.corner(1, 2), window.crs()), (whole.corner(4, 6), whole.crs()));
}
