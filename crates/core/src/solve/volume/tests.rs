use super::*;
use crate::grid::{CellRule, Grid};
use crate::support::parallel::for_each_pool;
use crate::support::random::Random;

/// Noise, a ball, a slanting bar or a lattice, sometimes moved across a word's edge.
fn pattern(random: &mut Random) -> Volume {
    let size = [1 + random.below(11), 1 + random.below(9), 1 + random.below(12)];
    let (front, left) = (random.below(3), [0, 0, 58, 64 - size[2], 123][random.below(5)]);
    let shape = [front + size[0], size[1], left + size[2] + random.below(2)];
    let (family, density) = (random.below(6), [0.0, 0.3, 0.6, 0.9, 0.98, 1.0][random.below(6)]);
    Volume::from_fn(shape, |slice, row, col| {
        let Some((z, x)) = slice.checked_sub(front).zip(col.checked_sub(left)) else {
            return false;
        };
        let [dz, dy, dx] =
            [(z, 0), (row, 1), (x, 2)].map(|(at, axis)| at as f64 / size[axis] as f64 - 0.45);
        match family {
            0 => dz * dz + dy * dy + dx * dx < 0.25 && random.chance(0.97),
            1 => (dz - dx).abs() < 0.3,
            2 => z % 4 != 3 && row % 3 != 2 && x % 5 != 4,
            _ => random.chance(density),
        }
    })
    .unwrap()
}

fn set_cells(volume: &Volume) -> Vec<[usize; 3]> {
    let mut cells = reference::areas(volume, true).concat();
    cells.sort_unstable();
    assert_eq!(cells.len() as u64, volume.count_set());
    cells
}

fn sides(random: &mut Random, most: usize) -> [usize; 3] {
    [(); 3].map(|()| 1 + random.below(most))
}

#[test]
fn boxes_and_cubes_are_those_of_the_reference() {
    let mut random = Random::new(1);
    for case in 0..300 {
        let (volume, least) = (pattern(&mut random), sides(&mut random, 4));
        for least in [[1; 3], least] {
            let expected = reference::largest_box(&volume, least, false);
            assert_eq!(largest_box_within(&volume, least), expected, "case {case}");
        }
        assert_eq!(largest_cube(&volume), reference::largest_box(&volume, [1; 3], true), "{case}");
    }
}

#[test]
fn a_box_in_large_planes_is_the_best_of_all_ranges_on_any_number_of_threads() {
    let mut random = Random::new(2);
    for density in [0.7, 0.995, 1.0] {
        let shape = [13, 70, 200];
        let cells: Vec<bool> = (0..shape.iter().product())
            .map(|at: usize| random.chance(density) && at % 200 + at / 14000 * 9 < 190)
            .collect();
        let volume = Volume::from_samples(&cells, shape, &CellRule::default()).unwrap();
        let ranges = (0..13).flat_map(|first| (first + 1..=13).map(move |end| first..end));
        let boxes = ranges.filter_map(|slices| {
            let is_set = |row, col| slices.clone().all(|slice| volume.get(slice, row, col));
            let common = crate::grid::Bitmap::from_fn(70, 200, is_set);
            let rect = crate::solve::rect::largest(&common.grid())?;
            Some(Cuboid::new(
                [slices.len(), rect.height, rect.width],
                [slices.start, rect.top, rect.left],
            ))
        });
        let expected = boxes.max_by_key(Cuboid::rank);
        for_each_pool(|| assert_eq!(largest_box(&volume), expected));
    }
}

#[test]
fn places_are_those_of_the_reference() {
    let mut random = Random::new(3);
    for case in 0..400 {
        let volume = pattern(&mut random);
        let share = ["1", "1", "0.8", "0.3", "0"][random.below(5)].parse().unwrap();
        let stride = if random.chance(0.5) { [1; 3] } else { sides(&mut random, 3) };
        let query = Query::new(sides(&mut random, 4)).unwrap().stride(stride).unwrap();
        let query = query.share(share).pack(random.chance(0.3));
        let (finder, expected) =
            (Finder::new(&volume, query).unwrap(), reference::places(&volume, query));
        assert_eq!(finder.places().collect::<Vec<_>>(), expected, "case {case}");
        assert_eq!(finder.count(), expected.len() as u64);

        let wanted = random.below(expected.len() + 2);
        let drawn: Vec<_> = finder.sample(wanted as u64, case).collect();
        let mut rest = expected.iter();
        assert_eq!(drawn.len(), wanted.min(expected.len()));
        assert!(drawn.iter().all(|place| rest.any(|other| other == place)), "case {case}");
    }
}

#[test]
fn a_cover_is_that_of_the_reference() {
    let mut random = Random::new(5);
    for case in 0..300 {
        let volume = pattern(&mut random);
        let size = volume.shape().map(|side| 1 + random.below(side.min([5, 70][case % 2])));
        let places: Vec<_> = Finder::covering(&volume, size).unwrap().places().collect();
        assert_eq!(places, reference::cover(&volume, size), "case {case}");
        assert!(Finder::covering(&volume, [volume.shape()[0] + 1, 1, 1]).is_err());
    }
}

#[test]
fn a_window_or_a_step_wider_than_a_word_is_eroded() {
    let volume = Volume::from_fn([2, 2, 400], |_, _, col| col != 30 && col != 331).unwrap();
    for width in [64, 65, 129, 300, 301, usize::MAX] {
        let count = Finder::new(&volume, Query::new([2, 2, width]).unwrap()).unwrap().count();
        assert_eq!(
            count,
            [301usize, 69].map(|room| room.saturating_sub(width) as u64).iter().sum()
        );
    }
    assert_eq!(
        volume.with_margin([0, 0, 140]).bounds(),
        Some(Cuboid::new([2, 2, 20], [0, 0, 171]))
    );
}

#[test]
fn regions_holes_and_margins_are_those_of_the_reference() {
    let mut random = Random::new(4);
    for case in 0..150 {
        let volume = pattern(&mut random);
        let (regions, expected) = (volume.regions().unwrap(), reference::areas(&volume, true));
        assert_eq!(regions.len(), expected.len(), "case {case}");
        for (region, cells) in regions.iter().zip(&expected).take(3) {
            assert_eq!((&set_cells(&region.volume()), region.cells()), (cells, cells.len() as u64));
            assert_eq!(Some(region.bounds()), region.volume().bounds());
            assert_eq!(&set_cells(&volume.region_at(cells[cells.len() / 2]).unwrap()), cells);
        }

        let (most, shape) = ([1, 3, usize::MAX][random.below(3)], volume.shape());
        let is_inside =
            |cell: &[usize; 3]| (0..3).all(|axis| (1..shape[axis] - 1).contains(&cell[axis]));
        let mut filled = reference::areas(&volume, false);
        filled.retain(|area| area.len() <= most && area.iter().all(is_inside));
        let mut filled = [filled.concat(), expected.concat()].concat();
        filled.sort_unstable();
        assert_eq!(set_cells(&volume.with_holes_filled(most as u64).unwrap()), filled, "{case}");

        let margin = [(); 3].map(|()| random.below(3));
        let places =
            reference::places(&volume, Query::new(margin.map(|side| 2 * side + 1)).unwrap());
        let centre =
            |place: &Placement| [0, 1, 2].map(|axis| place.window.corner()[axis] + margin[axis]);
        assert_eq!(
            set_cells(&volume.with_margin(margin)),
            places.iter().map(centre).collect::<Vec<_>>()
        );
    }
}

#[test]
fn labels_and_other_volumes_choose_cells() {
    let values: Vec<u8> = (0..3 * 4 * 70).map(|at| (at * 7 / 11 % 4) as u8).collect();
    let grid = |slice| Grid::from_samples(slice, 4, 70, &CellRule::default()).unwrap();
    let slices: Vec<_> = values.chunks(280).map(grid).collect();
    let (all, labels) =
        (Volume::from_slices(&slices).unwrap(), Labels::from_slices(&slices).unwrap());
    let of = |is_set: &dyn Fn(u8) -> bool| {
        set_cells(
            &Volume::from_fn([3, 4, 70], |z, y, x| is_set(values[280 * z + 70 * y + x])).unwrap(),
        )
    };
    assert!(labels.iter().map(|(label, _)| label).eq(1..=3));
    for (label, part) in labels.iter() {
        assert_eq!(
            set_cells(&all.within(&part.volume()).unwrap()),
            of(&|value| i64::from(value) == label)
        );
        let others = of(&|value| value != 0 && i64::from(value) != label);
        assert_eq!(set_cells(&all.exclude(&part.volume()).unwrap()), others);
    }
    let narrow = slices[0].corner(4, 69);
    let error = Volume::from_slices(&[slices[0].clone(), narrow]).unwrap_err();
    assert_eq!(error.to_string(), "slice 1 is 4x69, not 4x70");
}
