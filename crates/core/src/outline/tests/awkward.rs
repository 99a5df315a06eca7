//! Polygons whose answers are known, and that invite a wrong answer or a long search.

use std::sync::atomic::AtomicBool;

use super::*;

const FAR: Point = [500_000.0, 5_000_000.0];

fn largest(polygon: &Polygon, search: Search) -> (f64, f64) {
    let found = Outline::new(polygon).unwrap().largest_rect(search).unwrap();
    (found.shape.map_or(0.0, |rect| rect.area()), found.bound)
}

fn assert_area(polygon: &Polygon, exact: f64) {
    let (area, bound) = largest(polygon, Search::default());
    assert!(
        area >= 0.99 * bound && area <= exact * 1.0001 && bound >= exact * 0.9999,
        "{area} {bound}"
    );
}

#[test]
fn upright_answers_are_exact() {
    for [x, y] in [[0.0, 0.0], [-7.0, 3.5], FAR] {
        let outline = Outline::new(&Polygon::new(vec![upright(x, y, 10.0, 20.0)])).unwrap();
        let whole = TurnedRect::new([x + 5.0, y + 10.0], 20.0, 10.0, 90.0);
        for search in [Search::default(), Search::default().angle(0.0).min_size(10.0, 20.0)] {
            assert_eq!(outline.largest_rect(search).unwrap().shape, Some(whole));
            assert_eq!(outline.fit([10.0, 20.0], None, search).unwrap(), Fit::At(whole));
        }
        assert_eq!(outline.largest_circle(Search::default()).unwrap().shape.unwrap().radius, 5.0);
    }
}

#[test]
fn a_least_size_that_just_fits_is_found_and_one_that_just_fails_is_not() {
    let corridor = placed(Polygon::new(vec![upright(0.0, 0.0, 200.0, 10.0)]), FAR, 31.0);
    assert!(largest(&corridor, Search::default().min_size(10.0, 20.0)).0 > 1999.99);
    assert_eq!(largest(&corridor, Search::default().min_size(10.001, 20.0)), (0.0, 0.0));
}

#[test]
fn slivers_are_solved() {
    for (origin, thickness) in [(FAR, 1e-3), ([0.0; 2], 1e-8)] {
        let turned = |ring: Ring| placed(Polygon::new(vec![ring]), origin, 17.0);
        assert_area(&turned(upright(0.0, 0.0, 1000.0, thickness)), 1000.0 * thickness);
        assert_area(
            &turned(vec![[0.0, 0.0], [1000.0, 0.0], [400.0, thickness]]),
            250.0 * thickness,
        );
        let elbow = [
            [0.0, 0.0],
            [100.0, 0.0],
            [100.0, thickness],
            [thickness; 2],
            [thickness, 80.0],
            [0.0, 80.0],
        ];
        assert_area(&turned(elbow.to_vec()), 100.0 * thickness);
    }
    let far_apart = vec![upright(0.0, 0.0, 1e4, 0.1), upright(5e3, 5e3, 9.0, 9.0)];
    assert_area(&placed(Polygon::new(far_apart), [0.0; 2], 40.0), 1000.0);
}

#[test]
fn edges_that_are_drawn_twice_are_no_boundary() {
    let parts = vec![vec![upright(0.0, 0.0, 10.0, 10.0)], vec![upright(10.0, 2.0, 10.0, 12.0)]];
    assert_area(&Polygon { parts }, 160.0);
    let halves =
        [[0.0, 9.0], [9.0, 0.0]].map(|corner| vec![[0.0, 0.0], corner, [9.0, 9.0], [3.0, 3.0]]);
    assert_area(&Polygon::new(halves.to_vec()), 81.0);
    let spike = [
        [0.0, 0.0],
        [5.0, 0.0],
        [5.0, 6.0],
        [5.0, 6.0],
        [5.0, 0.0],
        [10.0, 0.0],
        [10.0, 8.0],
        [0.0, 8.0],
    ];
    assert_area(&Polygon::new(vec![spike.to_vec()]), 80.0);
}

#[test]
fn rings_that_cross_follow_the_even_odd_rule() {
    assert_area(
        &Polygon::new(vec![vec![[0.0, 0.0], [10.0, 10.0], [10.0, 0.0], [0.0, 10.0]]]),
        12.5,
    );
    assert_area(
        &Polygon::new(vec![upright(0.0, 0.0, 10.0, 10.0), upright(1.0, 1.0, 10.0, 10.0)]),
        10.0,
    );
}

#[test]
fn a_disc_of_many_points_holds_its_square() {
    let ring = (0..20_000).map(|index| shapes::direction(f64::from(index) * 0.018)).collect();
    let disc = placed(Polygon::new(vec![ring]), FAR, 0.0);
    assert_area(&disc, 2.0);
    let circle = Outline::new(&disc).unwrap().largest_circle(Search::default()).unwrap();
    assert!((circle.shape.unwrap().radius - 1.0).abs() < 1e-7);
}

#[test]
fn what_encloses_nothing_has_no_shape() {
    let square = upright(0.0, 0.0, 1.0, 1.0);
    let line = vec![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]];
    for rings in
        [vec![], vec![vec![]], vec![vec![FAR; 5]], vec![line], vec![square.clone(), square.clone()]]
    {
        assert_eq!(largest(&Polygon::new(rings), Search::default()), (0.0, 0.0));
    }
    let square = placed(Polygon::new(vec![square]), FAR, 20.0);
    let mut outline = Outline::new(&square).unwrap();
    outline.exclude([&square]).unwrap();
    assert_eq!(
        outline.largest_rect(Search::default()).unwrap(),
        Proved { shape: None, bound: 0.0 }
    );
    assert_eq!(
        outline.largest_circle(Search::default()).unwrap(),
        Proved { shape: None, bound: 0.0 }
    );
    assert_eq!(outline.fit([0.1, 0.1], None, Search::default()).unwrap(), Fit::Nowhere);
}

#[test]
fn senseless_numbers_are_refused_and_a_search_can_be_stopped() {
    for value in [f64::NAN, f64::INFINITY, 1e200] {
        assert!(Outline::new(&Polygon::new(vec![upright(0.0, 0.0, value, 1.0)])).is_err());
    }
    let outline = Outline::new(&Polygon::new(vec![upright(0.0, 0.0, 1.0, 1.0)])).unwrap();
    let any = Search::default();
    for search in [any.tolerance(0.0), any.margin(-1.0), any.aspect(0.0, 1.0), any.angle(f64::NAN)]
    {
        assert!(outline.largest_rect(search).is_err(), "{search:?}");
    }
    assert!(outline.fit([0.0, 1.0], None, any).is_err());
    assert!(outline.stop_on(&AtomicBool::new(true)).largest_rect(any).is_err());
}
