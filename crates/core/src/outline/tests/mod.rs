//! Seeded comparisons of the searches with the plain reference.

mod awkward;
mod grids;

use super::queue::Budget;
use super::vector::{Frame, distance};
use super::*;
use crate::support::random::Random;

const CASES: usize = 90;

fn between(random: &mut Random, low: f64, high: f64) -> f64 {
    low + (high - low) * random.below(1 << 30) as f64 / f64::from(1 << 30)
}

fn upright(left: f64, low: f64, width: f64, height: f64) -> Ring {
    vec![[left, low], [left + width, low], [left + width, low + height], [left, low + height]]
}

fn placed(mut polygon: Polygon, origin: Point, degrees: f64) -> Polygon {
    let frame = Frame { origin, axis: shapes::direction(degrees) };
    polygon.points_mut().for_each(|point| *point = frame.outward(*point));
    polygon
}

fn star(random: &mut Random, [x, y]: Point, radius: f64, points: usize, roughness: f64) -> Ring {
    let point = |index: usize| {
        let share = (index as f64 + between(random, 0.0, 0.9)) / points as f64;
        let [cos, sin] = shapes::direction(360.0 * share);
        let reach = radius * between(random, 1.0 - roughness, 1.0);
        [x + reach * cos, y + reach * sin]
    };
    (0..points).map(point).collect()
}

/// Convex, ragged, holed, parted or tangled, about 100 across, stretched, turned and maybe far off.
fn any_polygon(random: &mut Random) -> Polygon {
    let (points, roughness) = ([3, 4, 5, 9, 25, 150][random.below(6)], between(random, 0.0, 0.8));
    let mut rings = vec![star(random, [0.0; 2], 50.0, points, roughness * roughness)];
    match random.below(5) {
        0 => rings[0] = (0..7).map(|_| [0; 2].map(|_| between(random, -50.0, 50.0))).collect(),
        1 | 2 => rings.extend((0..=random.below(5)).map(|_| {
            let (centre, radius) =
                ([0; 2].map(|_| between(random, -40.0, 40.0)), between(random, 1.0, 25.0));
            star(random, centre, radius, 5, 0.5)
        })),
        _ => {}
    }
    let mut polygon = Polygon::new(rings);
    let squeeze = [1.0, 1.0, 0.4, 0.05][random.below(4)];
    polygon.points_mut().for_each(|point| point[1] *= squeeze);
    placed(
        polygon,
        [[0.0; 2], [412_300.0, -5_309_100.0]][random.below(2)],
        between(random, 0.0, 360.0),
    )
}

fn with_margin(rect: TurnedRect, margin: f64) -> TurnedRect {
    TurnedRect::new(
        rect.centre,
        rect.length + 2.0 * margin,
        rect.breadth + 2.0 * margin,
        rect.angle,
    )
}

/// The area of the best rectangle within `room` that the search allows.
fn area_within(room: &TurnedRect, search: &Search) -> f64 {
    let TurnedRect { length, breadth, .. } = with_margin(*room, -search.margin);
    let breadth = search.aspect.map_or(breadth, |aspect| breadth.min(length / aspect));
    let length = search.aspect.map_or(length, |aspect| aspect * breadth);
    if length >= search.min_size[0] && breadth >= search.min_size[1] {
        length * breadth
    } else {
        0.0
    }
}

fn any_search(random: &mut Random) -> Search {
    let mut search = Search::default().tolerance([0.01, 0.01, 0.2, 0.001][random.below(4)]);
    if random.chance(0.25) {
        search = search.angle([0.0, between(random, -400.0, 400.0)][random.below(2)]);
    }
    if random.chance(0.3) {
        search = search.aspect(1.0, [1.0, between(random, 0.1, 8.0)][random.below(2)]);
    }
    if random.chance(0.3) {
        search = search.min_size(between(random, 20.0, 70.0), between(random, 0.0, 20.0));
    }
    if random.chance(0.25) { search.margin(between(random, 0.0, 4.0)) } else { search }
}

#[test]
fn rectangles_are_inside_and_no_plain_one_beats_their_bound() {
    let mut random = Random::new(1);
    for case in 0..CASES {
        let (polygon, search) = (any_polygon(&mut random), any_search(&mut random));
        let Proved { shape, bound } = Outline::new(&polygon).unwrap().largest_rect(search).unwrap();
        let area = shape.map_or(0.0, |rect| rect.area());
        assert!(
            area >= (1.0 - search.tolerance) * bound && area <= bound,
            "{case}: {area} of {bound}"
        );
        if let Some(rect) = shape {
            assert!(reference::holds(&polygon, &with_margin(rect, search.margin)), "{case}");
            let roomy = with_margin(rect, search.margin + 1e-5);
            assert!(
                (area_within(&roomy, &search) / area - 1.0).abs() < 1e-3,
                "{case}: not allowed"
            );
            let turned = search.angle.map_or(0.0, |angle| (rect.angle - angle).to_radians() * 2.0);
            assert!(turned.sin().abs() < 1e-12 && (0.0..180.0).contains(&rect.angle), "{case}");
        }
        let angles = [shape.map_or(0.0, |rect| rect.angle), between(&mut random, 0.0, 90.0)];
        for angle in angles.map(|angle| search.angle.unwrap_or(angle)) {
            let rooms = reference::rectangles(&polygon, angle, 24);
            assert!(rooms.iter().all(|room| area_within(room, &search) <= bound), "{case}");
        }
    }
}

#[test]
fn bounds_hold_when_growth_does_not_find_the_best() {
    let mut random = Random::new(2);
    for case in 0..CASES {
        let (polygon, search) = (any_polygon(&mut random), any_search(&mut random));
        let outline = Outline::new(&polygon).unwrap();
        let best = outline.largest_rect(search).unwrap().shape.map_or(0.0, |rect| rect.area());
        let mut budget = Budget::new(&outline.ground, 0.01, &|| false);
        let ungrown = rect::largest(&outline.ground, &search.tolerance(0.02), false, &mut budget);
        assert!(ungrown.bound >= best * (1.0 - 1e-6), "{case}: {} under {best}", ungrown.bound);
    }
}

#[test]
fn no_side_of_an_answer_can_move_out() {
    let mut random = Random::new(3);
    for case in 0..CASES {
        let polygon = any_polygon(&mut random);
        let found = Outline::new(&polygon).unwrap().largest_rect(Search::default().tolerance(0.1));
        let rect = found.unwrap().shape.unwrap();
        let frame = Frame { origin: rect.centre, axis: shapes::direction(rect.angle) };
        for [x, y] in [[1e-5, 0.0], [-1e-5, 0.0], [0.0, 1e-5], [0.0, -1e-5]] {
            let (x, y) = (x * rect.length, y * rect.breadth);
            let (length, breadth) = (rect.length + 2.0 * x.abs(), rect.breadth + 2.0 * y.abs());
            let longer = TurnedRect::new(frame.outward([x, y]), length, breadth, rect.angle);
            assert!(!reference::holds(&polygon, &longer), "{case}");
        }
    }
}

#[test]
fn circles_are_inside_and_apart_and_no_plain_one_beats_their_bound() {
    let mut random = Random::new(4);
    for case in 0..CASES {
        let (polygon, search) = (any_polygon(&mut random), any_search(&mut random));
        let outline = Outline::new(&polygon).unwrap();
        let Proved { shape, bound } = outline.largest_circle(search).unwrap();
        assert!(reference::largest_radius(&polygon, 30) - search.margin <= bound, "{case}");
        let Some(first) = shape else {
            assert_eq!(bound, 0.0, "{case}");
            continue;
        };
        assert!(
            first.radius >= (1.0 - search.tolerance) * bound && first.radius <= bound,
            "{case}"
        );
        let next = outline.largest_circle_beside(&[first], search).unwrap().shape;
        for disc in [first].into_iter().chain(next) {
            assert!(
                reference::clearance(&polygon, disc.centre) >= disc.radius + search.margin,
                "{case}"
            );
        }
        assert!(
            next.is_none_or(
                |next| distance(next.centre, first.centre) >= first.radius + next.radius
            )
        );
    }
}

#[test]
fn a_size_fits_under_the_largest_and_not_over_its_bound() {
    let mut random = Random::new(5);
    for case in 0..CASES {
        let (polygon, search) =
            (any_polygon(&mut random), any_search(&mut random).min_size(0.0, 0.0));
        let outline = Outline::new(&polygon).unwrap();
        let Proved { shape: Some(most), bound } = outline.largest_rect(search).unwrap() else {
            continue;
        };
        let fit = |scale: f64| {
            outline.fit([scale * most.breadth, scale * most.length], None, search).unwrap()
        };
        let scale = 1.0 - search.tolerance * between(&mut random, 0.1, 4.0);
        let Fit::At(rect) = fit(scale) else { panic!("{case}") };
        assert_eq!((rect.length, rect.breadth), (scale * most.length, scale * most.breadth));
        assert!(reference::holds(&polygon, &with_margin(rect, search.margin)), "{case}");
        assert_ne!(fit(1.0 - 1e-6), Fit::Nowhere, "{case}");
        assert_eq!(fit(1.001 * (bound / most.area()).sqrt()), Fit::Nowhere, "{case}");
    }
}

#[test]
fn no_plain_place_is_nearer_than_the_nearest() {
    let mut random = Random::new(6);
    for case in 0..CASES {
        let polygon = any_polygon(&mut random);
        let outline = Outline::new(&polygon).unwrap();
        let most = outline.largest_rect(Search::default()).unwrap().shape.unwrap();
        let size = [most.length, most.breadth].map(|side| side * between(&mut random, 0.1, 0.9));
        let target = most.centre.map(|value| value + between(&mut random, -60.0, 60.0));
        let Fit::At(rect) = outline.fit(size, Some(target), Search::default()).unwrap() else {
            panic!()
        };
        assert!(reference::holds(&polygon, &rect), "{case}");
        let nearer = distance(rect.centre, target) - 0.01 * rect.breadth;
        for _ in 0..200 {
            let spread = [0.03, 0.3, 3.0][random.below(3)] * rect.length;
            let centre = rect.centre.map(|value| value + between(&mut random, -spread, spread));
            let angle = rect.angle + between(&mut random, -30.0, 30.0) * spread / rect.length;
            let other = TurnedRect::new(centre, rect.length, rect.breadth, angle);
            assert!(
                distance(centre, target) >= nearer || !reference::holds(&polygon, &other),
                "{case}"
            );
        }
        let Fit::At(on) = outline.fit(size, Some(most.centre), Search::default()).unwrap() else {
            panic!()
        };
        assert!(distance(on.centre, most.centre) < 0.01 * on.breadth, "{case}");
    }
}

#[test]
fn what_is_excluded_is_kept_clear_and_counts_once_where_it_overlaps() {
    let mut random = Random::new(7);
    for case in 0..CASES / 3 {
        let polygon = any_polygon(&mut random);
        let mut outline = Outline::new(&polygon).unwrap();
        let first = outline.largest_rect(Search::default()).unwrap().shape.unwrap();
        let taken = Polygon::new(vec![first.corners().to_vec()]);
        let blot = Polygon::new(vec![star(&mut random, first.corners()[0], 15.0, 6, 0.3)]);
        outline.exclude([&taken, &blot, &taken]).unwrap();
        let Proved { shape: Some(next), bound } = outline.largest_rect(Search::default()).unwrap()
        else {
            continue;
        };
        let frame = upright(first.centre[0] - 500.0, first.centre[1] - 500.0, 1e3, 1e3);
        let beside =
            [taken, blot].map(|hole| Polygon::new(vec![frame.clone(), hole.parts[0][0].clone()]));
        let is_clear = |rect: &TurnedRect| beside.iter().all(|rest| reference::holds(rest, rect));
        assert!(reference::holds(&polygon, &next) && is_clear(&next), "{case}");
        assert!(next.area() >= 0.99 * bound, "{case}");
        let rooms = reference::rectangles(&polygon, next.angle, 24);
        assert!(!rooms.iter().any(|room| room.area() > bound && is_clear(room)), "{case}");
    }
}
