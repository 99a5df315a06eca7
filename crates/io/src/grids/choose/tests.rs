//! Every way of reading a chosen grid, against the definition.

use std::sync::Arc;

use gridmill_core::grid::testing::{by_columns, edgy_length, pattern, views};
use gridmill_core::grid::{Bitmap, CellRule, CellTest, Layout};
use gridmill_core::support::random::Random;

use super::*;
use crate::grids::best_guess;
use crate::grids::runs::GridBuilder;
use crate::grids::runs::testing::assert_cells;
use crate::{Georef, MapBox};

/// Values from 0 to 3 in stretches of any length.
#[derive(Clone)]
struct Classes {
    rows: usize,
    cols: usize,
    values: Arc<[u8]>,
}

impl Classes {
    fn new(random: &mut Random, rows: usize, cols: usize) -> Self {
        let change = [0.01, 0.1, 1.0][random.below(3)];
        let mut value = 1;
        let next = |_| {
            if random.chance(change) {
                value = random.below(4) as u8;
            }
            value
        };
        Self { rows, cols, values: (0..rows * cols).map(next).collect() }
    }

    fn get(&self, row: usize, col: usize) -> u8 {
        self.values[row * self.cols + col]
    }

    fn label(&self, row: usize, col: usize) -> Option<i64> {
        Some(self.get(row, col).into()).filter(|&label| label != 0)
    }

    fn as_runs(&self, keeps_labels: bool) -> Grid<'static> {
        let builder = GridBuilder::new(self.cols, keeps_labels);
        let mut writer = builder.rows_from(0);
        for row in self.values.chunks(self.cols) {
            let draft = writer.draft().unwrap();
            for (col, &value) in (0..).zip(row).filter(|&(_, &value)| value != 0) {
                draft.push(col, col + 1, value.into());
            }
            draft.end_row();
        }
        writer.flush().unwrap();
        builder.finish(&Input::from_bytes("a", Vec::new()), self.rows).unwrap()
    }

    fn by_columns(&self) -> Vec<u8> {
        (0..self.values.len()).map(|at| self.get(at % self.rows, at / self.rows)).collect()
    }

    /// The values between `gap`s, each row between `open` and `close`.
    fn text(&self, open: &str, gap: &str, close: &str) -> String {
        let line = |row: &[u8]| {
            let cells: Vec<_> = row.iter().map(u8::to_string).collect();
            format!("{open}{}{close}\n", cells.join(gap))
        };
        self.values.chunks(self.cols).map(line).collect()
    }
}

fn any_range(random: &mut Random, len: usize) -> std::ops::Range<usize> {
    let start = random.below(len) * random.below(2);
    start..start + 1 + random.below(len + 2)
}

#[test]
fn views_keep_the_cells_runs_and_labels_that_they_should() {
    let random = &mut Random::new(14);
    for _ in 0..60 {
        let rows = 1 + random.below(12);
        let cols = edgy_length(random, 64, 200);
        let classes = Classes::new(random, rows, cols);
        let bitmap = Bitmap::from_fn(rows, cols, |row, col| classes.get(row, col) != 0);
        let turned = classes.by_columns();
        let layout = Layout::new("u1", [rows, cols], [1, rows as isize]).unwrap();
        let rule = CellRule::default();
        let [lent, read] = views(&bitmap);
        let grids = [
            (Grid::from_samples(&classes.values, rows, cols, &rule).unwrap(), true),
            (Grid::from_strided(&turned, &layout, &rule).unwrap(), true),
            (classes.as_runs(true), true),
            (classes.as_runs(false), false),
            (lent, false),
            (read, false),
        ];
        let mask = pattern(random, rows, cols);
        let masks = [views(&mask)[1].clone(), by_columns(&mask)];
        for (grid, has_labels) in grids {
            let area = Area { rows: any_range(random, rows), cols: any_range(random, cols) };
            let other = &masks[random.below(2)];
            let mut check = |view: Grid, cell: &dyn Fn(usize, usize) -> Option<i64>| {
                assert_cells(random, &view, has_labels, cell);
                assert_eq!(view.count_set(), Bitmap::from(&view).grid().count_set());
            };
            let only = |row, col, is_kept: bool| classes.label(row, col).filter(|_| is_kept);
            let is_inside = |row, col| area.rows.contains(&row) && area.cols.contains(&col);
            check(grid.within(other).unwrap(), &|row, col| only(row, col, mask.get(row, col)));
            check(grid.exclude(other).unwrap(), &|row, col| only(row, col, !mask.get(row, col)));
            check(grid.clipped(&area), &|row, col| only(row, col, is_inside(row, col)));
            check(grid.clipped_by_row(&area, |row| 3 * row..9 * row), &|row, col| {
                only(row, col, is_inside(row, col) && (3 * row..9 * row).contains(&col))
            });
            check(grid.window(area.rows.clone(), area.cols.clone()), &|row, col| {
                classes.label(area.rows.start + row, area.cols.start + col)
            });
        }
    }
}

fn load(file: &[u8], options: &GridOptions) -> Result<Vec<GridItem>> {
    let input = Input::from_bytes("a", file.to_vec());
    let items = best_guess(&input)?.read(&input, options)?;
    let items = chosen(items, &input, options, |_, _| unreachable!("no other file is named"));
    items.map(|grid| (grid.load)()?.by_rows(&input)).collect()
}

fn labelled(test: CellTest) -> GridOptions {
    GridOptions { cells: test.into(), keeps_labels: true, ..GridOptions::default() }
}

fn npy(dtype: &str, order: &str, shape: &str, cells: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape})}}\n");
    [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), cells].concat()
}

#[test]
fn arrays_netpbm_and_text_keep_their_labels() {
    let random = &mut Random::new(15);
    for _ in 0..12 {
        let rows = 3 + random.below(6);
        let cols = 20 + random.below(60);
        let classes = Classes::new(random, rows, cols);
        let shape = format!("{rows}, {cols}");
        let floats: Vec<_> =
            classes.values.iter().flat_map(|&value| f32::from(value).to_be_bytes()).collect();
        let spaced = classes.text("", " ", "");
        let files = [
            npy(">f4", "False", &shape, &floats),
            npy("|u1", "True", &shape, &classes.by_columns()),
            [format!("P5 {cols} {rows} 9\n").as_bytes(), &classes.values].concat(),
            format!("P2 {cols} {rows} 9\n{spaced}").into(),
            format!("ncols {cols}\nnrows {rows}\n{spaced}").into(),
            format!("{rows} {cols}\n{spaced}").into(),
            classes.text("", ".0;", ";").into(),
            format!("[{}]", classes.text("[", ",", "],")).into(),
        ];
        for file in files {
            for (test, kept) in [(CellTest::NonZero, 1..4), (CellTest::Below(3.into()), 0..3)] {
                let item = load(&file, &labelled(test)).unwrap().remove(0);
                assert_cells(random, &item.grid, true, |row, col| {
                    Some(classes.get(row, col).into()).filter(|label| kept.contains(label))
                });
            }
        }
    }
}

#[test]
fn each_grid_of_a_stack_in_fortran_order_keeps_its_labels() {
    let random = &mut Random::new(16);
    let all = Classes::new(random, 3 * 5, 70);
    let file = npy("|u1", "True", "3, 5, 70", &all.by_columns());
    let items = load(&file, &labelled(CellTest::NonZero)).unwrap();
    assert_eq!(items.len(), 3);
    for (index, item) in items.iter().enumerate() {
        assert_cells(random, &item.grid, true, |row, col| all.label(3 * row + index, col));
    }
}

#[test]
fn a_bit_is_its_own_label() {
    let item = load(b"P1 3 2 011 100", &labelled(CellTest::Valid)).unwrap().remove(0);
    let bits = [[0, 1, 1], [1, 0, 0]];
    assert_cells(&mut Random::new(1), &item.grid, true, |row, col| Some(bits[row][col]));
}

#[test]
fn cells_that_make_no_label_are_refused() {
    let refusal = |file: &[u8]| load(file, &labelled(CellTest::NonZero)).err().unwrap().to_string();
    let halves = npy("<f4", "False", "1, 2", bytemuck::cast_slice(&[1.0f32, 2.5]));
    for file in [&halves[..], b"1 2.5\n1 1", b"[[1, 2.5]]", b"ncols 2\nnrows 1\n1 2.5"] {
        assert!(refusal(file).contains("2.5 is no label"), "{}", refusal(file));
        assert!(load(file, &labelled(CellTest::Below(2.into()))).is_ok());
    }
    assert!(refusal(b"P3 1 1 999 1 2 3").contains("--band"));
    assert!(refusal(b"1\t1,000\n1\t1").contains("thousands"));
    assert!(GridOptions { common: true, ..labelled(CellTest::NonZero) }.validate().is_err());
}

#[test]
fn a_box_on_a_map_keeps_the_cells_whose_corners_are_inside() {
    let random = &mut Random::new(17);
    let full = views(&Bitmap::from_fn(30, 45, |_, _| true))[0].clone();
    for case in 0..200 {
        // Whole steps keep the definition exact, with many corners on the box's edges.
        let mut step = || random.below(7) as f64 - 3.0;
        let transform = if case % 3 == 0 {
            [5.0, step(), 0.0, 7.0, 0.0, step()]
        } else {
            [5.0, step(), step(), 7.0, step(), step()]
        };
        let georef = Georef::new(transform, gridmill_geo::CoordinateSystem::unnamed()).unwrap();
        let least = georef
            .corner(random.below(30), random.below(45))
            .map(|at| at - random.below(40) as f64);
        let most = least.map(|at| at + 1.0 + random.below(80) as f64);
        let clipped = Bounds::Map(MapBox::new(least, most).unwrap()).clip(&full, Some(&georef));
        if transform[1] * transform[5] == transform[2] * transform[4] {
            assert!(clipped.is_err());
            continue;
        }
        let is_inside = |(row, col)| {
            let corner = georef.corner(row, col);
            (0..2).all(|axis| (least[axis]..=most[axis]).contains(&corner[axis]))
        };
        let expected = Bitmap::from_fn(30, 45, |row, col| {
            [(row, col), (row + 1, col), (row, col + 1), (row + 1, col + 1)]
                .into_iter()
                .all(is_inside)
        });
        assert_eq!(Bitmap::from(&clipped.unwrap()), expected, "case {case}");
        let [x, y] = georef.corner(11, 13);
        assert_eq!(Point::Map { x, y }.cell(Some(&georef)), Ok((11, 13)));
    }
}
