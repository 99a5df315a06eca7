//! The cells that a polygon covers, as runs.

use gridmill_core::outline::Point;

use crate::grids::places::ON_EDGE;

/// Which cells on a polygon's edge count as covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::grids) enum Coverage {
    /// Only cells that lie wholly inside.
    Whole,
    /// Every cell whose inside meets the polygon's.
    Any,
}

/// The columns `start..end` of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::grids) struct Run {
    pub(in crate::grids) row: u32,
    pub(in crate::grids) start: u32,
    pub(in crate::grids) end: u32,
}

/// What changes along a row, from a column on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// The cells' centres pass to the other side of the outline.
    Side,
    /// An edge passes through the cells.
    CutBegins,
    CutEnds,
}

/// The runs, in order, of a grid of `shape`. Each end of an edge is a row and a column with their
/// fractions, and inside is by the even-odd rule.
pub(in crate::grids) fn covered(
    edges: Vec<[Point; 2]>,
    shape: [usize; 2],
    coverage: Coverage,
) -> Vec<Run> {
    let [rows, cols] = shape.map(|length| length as f64);
    let column = |at: f64| at.clamp(0.0, cols) as u32;
    let mut changes = Vec::new();
    for [[top, from], [bottom, to]] in without_pairs(edges) {
        let across = |row: f64| from + (row - top) / (bottom - top) * (to - from);
        for row in top.floor().max(0.0) as u32..bottom.ceil().min(rows) as u32 {
            let upper = f64::from(row);
            if (top..bottom).contains(&(upper + 0.5)) {
                changes.push((row, column((across(upper + 0.5) - 0.5).ceil()), Change::Side));
            }
            let [one, other] = if top == bottom {
                [from, to]
            } else {
                [upper.max(top), bottom.min(upper + 1.0)].map(across)
            };
            let start = column((one.min(other) + ON_EDGE).floor());
            let end = column((one.max(other) - ON_EDGE).ceil());
            if start < end {
                changes.extend([(row, start, Change::CutBegins), (row, end, Change::CutEnds)]);
            }
        }
    }
    changes.sort_unstable();
    let (mut runs, mut is_inside, mut cuts) = (Vec::new(), false, 0);
    for (index, &(row, start, change)) in changes.iter().enumerate() {
        match change {
            Change::Side => is_inside = !is_inside,
            Change::CutBegins => cuts += 1,
            Change::CutEnds => cuts -= 1,
        }
        // After a row's last change, every ring has been left and every cut has ended.
        let is_covered = if cuts > 0 { coverage == Coverage::Any } else { is_inside };
        if is_covered {
            runs.push(Run { row, start, end: changes[index + 1].1 });
        }
    }
    merged(runs)
}

/// An edge from its upper end, and on the cells' own edges where it nearly is.
pub(in crate::grids) fn normalised(edge: [Point; 2]) -> [Point; 2] {
    let snapped = |at: f64| if (at - at.round()).abs() < ON_EDGE { at.round() + 0.0 } else { at };
    let [from, to] = edge.map(|end| end.map(snapped));
    if to < from { [to, from] } else { [from, to] }
}

/// The edges, less the pairs that coincide: those have the same on both sides.
fn without_pairs(mut edges: Vec<[Point; 2]>) -> impl Iterator<Item = [Point; 2]> {
    edges.iter_mut().for_each(|edge| *edge = normalised(*edge));
    edges.sort_unstable_by_key(|edge| edge.map(|end| end.map(f64::to_bits)));
    let odd = edges.chunk_by(PartialEq::eq).filter(|same| same.len() % 2 == 1);
    odd.map(|same| same[0]).filter(|[from, to]| from != to).collect::<Vec<_>>().into_iter()
}

/// The same cells as runs that are in order, not empty, and do not touch.
pub(in crate::grids) fn merged(mut runs: Vec<Run>) -> Vec<Run> {
    runs.retain(|run| run.start < run.end);
    runs.sort();
    runs.dedup_by(|next, run| {
        let joins = next.row == run.row && next.start <= run.end;
        if joins {
            run.end = run.end.max(next.end);
        }
        joins
    });
    runs
}

#[cfg(test)]
mod tests {
    use gridmill_core::outline::Polygon;

    use super::*;

    fn drawn(rings: &[&[Point]], coverage: Coverage) -> String {
        let polygon = Polygon::new(rings.iter().map(|ring| ring.to_vec()).collect());
        let mut cells = [*b"...../"; 4];
        for run in covered(polygon.edges().collect(), [4, 5], coverage) {
            cells[run.row as usize][run.start as usize..run.end as usize].fill(b'#');
        }
        String::from_utf8(cells.concat()).unwrap()
    }

    #[test]
    fn a_cut_cell_is_not_within_but_is_excluded() {
        let triangle: &[Point] = &[[0.0, 0.0], [4.0, 4.0], [9.0, 4.0], [9.0, 0.0]];
        assert_eq!(drawn(&[triangle], Coverage::Whole), "...../#..../##.../###../");
        assert_eq!(drawn(&[triangle], Coverage::Any), "#..../##.../###../####./");
        let all: &[Point] = &[[-1.0, -1.0], [-1.0, 9.0], [3.5, 9.0], [3.5, -1.0]];
        let speck: &[Point] = &[[1.1, 1.1], [1.2, 1.1], [1.1, 1.2]];
        assert_eq!(drawn(&[all, speck], Coverage::Whole), "#####/#.###/#####/...../");
        assert_eq!(drawn(&[speck], Coverage::Any), "...../.#.../...../...../");
    }

    #[test]
    fn a_shared_edge_cuts_no_cell() {
        let left: &[Point] = &[[0.0, 0.0], [0.0, 1.5], [2.0, 2.5], [2.0, 0.0]];
        let right: &[Point] = &[[0.0, 1.5], [0.0, 4.0], [2.0, 4.0], [2.0, 2.5]];
        assert_eq!(drawn(&[left, right], Coverage::Whole), "####./####./...../...../");
    }
}
