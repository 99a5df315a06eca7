//! The cell of one row that is farthest from any clear cell.

/// The squared distance from each column to the nearest clear cell of column `col`. It is the
/// lowest of all from column `from` until the next one takes over.
#[derive(Clone, Copy)]
struct Parabola {
    col: i64,
    floor: i64,
    from: i64,
}

impl Parabola {
    fn at(self, col: i64) -> i64 {
        (col - self.col).pow(2) + self.floor
    }
}

/// The greatest squared distance and its first column, or zeros if no cell is set. `depths` holds
/// each cell's distance to the nearest clear one in its own column.
pub(super) fn farthest(depths: &[i32]) -> (u64, usize) {
    let mut lowest = Vec::new();
    let mut greatest = 0;
    let mut first = 0;
    let mut start = 0;
    for run in depths.split(|&depth| depth == 0) {
        if (run.len().div_ceil(2) as i64).pow(2) > greatest {
            lower_envelope(run, &mut lowest);
            let ends = lowest[1..].iter().map(|next| next.from).chain([run.len() as i64]);
            for (parabola, end) in lowest.iter().zip(ends) {
                // A parabola is highest at an end of its stretch.
                for col in [parabola.from, end - 1] {
                    if parabola.at(col) > greatest {
                        greatest = parabola.at(col);
                        first = start + col as usize;
                    }
                }
            }
        }
        start += run.len() + 1;
    }
    (greatest as u64, first)
}

/// Lists the parabolas that are lowest somewhere on a run between two clear cells, from the left.
fn lower_envelope(run: &[i32], lowest: &mut Vec<Parabola>) {
    lowest.clear();
    lowest.push(Parabola { col: -1, floor: 0, from: 0 });
    for (col, &depth) in (0..).zip(run.iter().chain([&0])) {
        let mut new = Parabola { col, floor: i64::from(depth).pow(2), from: 0 };
        while lowest.pop_if(|old| new.at(old.from) < old.at(old.from)).is_some() {}
        if let Some(old) = lowest.last() {
            let rise = new.at(0) - old.at(0);
            new.from = 1 + rise / (2 * (new.col - old.col));
        }
        if new.from < run.len() as i64 {
            lowest.push(new);
        }
    }
}
