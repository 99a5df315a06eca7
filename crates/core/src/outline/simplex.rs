//! Small linear programs, by the dual simplex method.

/// The number of variables. Each lies from -1 to 1.
const VARIABLES: usize = 5;
/// Violations below this count as none.
const ROUNDING: f64 = 1e-14;
/// Ties can make the method cycle, which this ends.
const MOST_PIVOTS: usize = 60;

pub(super) type Vector = [f64; VARIABLES];

/// Conditions of the form `weights · variables <= most`.
#[derive(Default)]
pub(super) struct Program {
    rows: Vec<(Vector, f64)>,
}

#[derive(PartialEq)]
enum End {
    Best,
    Impossible,
    Early,
}

impl Program {
    pub(super) fn clear(&mut self) {
        self.rows.clear();
    }

    pub(super) fn require(&mut self, weights: Vector, most: f64) {
        let reach: f64 = weights.iter().map(|weight| weight.abs()).sum();
        if reach > most {
            let scale = 1.0 / (reach + most.abs());
            self.rows.push((weights.map(|weight| weight * scale), most * scale));
        }
    }

    /// The variables with the greatest `gains · variables`, unless none meet the conditions.
    pub(super) fn maximise(&self, gains: Vector) -> Option<Vector> {
        let (point, end) = self.solve(gains, f64::NEG_INFINITY);
        (end == End::Best).then_some(point)
    }

    /// A number that `gains · variables` cannot exceed. It is the least such, or else low `enough`.
    pub(super) fn bound(&self, gains: Vector, enough: f64) -> f64 {
        let (point, end) = self.solve(gains, enough);
        if end == End::Impossible { f64::NEG_INFINITY } else { dot(&gains, &point) }
    }

    fn solve(&self, gains: Vector, enough: f64) -> (Vector, End) {
        // `point` is the best that five of the conditions allow. Each ray leaves one of those and
        // keeps the other four, and its cost, which is never negative, is the gain along it.
        let mut point = gains.map(|gain| if gain < 0.0 { -1.0 } else { 1.0 });
        let mut rays: [Vector; VARIABLES] = std::array::from_fn(|k| along(k, point[k]));
        let mut costs = gains.map(f64::abs);
        for _ in 0..MOST_PIVOTS {
            if dot(&gains, &point) < enough {
                break;
            }
            let Some((weights, excess)) = self.most_violated(&point) else {
                return (point, End::Best);
            };
            let slopes = rays.map(|ray| dot(&weights, &ray));
            let least_slope = 1e-11 * slopes.iter().fold(1.0, |most, slope| slope.abs().max(most));
            let price = |k: usize| (costs[k] + ROUNDING) / slopes[k];
            let usable = (0..VARIABLES).filter(|&k| slopes[k] > least_slope);
            let Some(leaving) = usable.min_by(|&a, &b| price(a).total_cmp(&price(b))) else {
                return (point, if excess > 1e-6 { End::Impossible } else { End::Early });
            };
            let scale = 1.0 / slopes[leaving];
            let (ray, cost) = (rays[leaving].map(|value| value * scale), costs[leaving] * scale);
            point = less(point, excess, &ray);
            for k in 0..VARIABLES {
                rays[k] = less(rays[k], slopes[k], &ray);
                costs[k] = (costs[k] - slopes[k] * cost).max(0.0);
            }
            (rays[leaving], costs[leaving]) = (ray, cost);
        }
        (point, End::Early)
    }

    fn most_violated(&self, point: &Vector) -> Option<(Vector, f64)> {
        let (mut worst, mut excess) = (None, ROUNDING);
        for (weights, most) in &self.rows {
            if dot(weights, point) - most > excess {
                (worst, excess) = (Some(*weights), dot(weights, point) - most);
            }
        }
        for (k, value) in point.iter().enumerate() {
            if value.abs() - 1.0 > excess {
                (worst, excess) = (Some(along(k, value.signum())), value.abs() - 1.0);
            }
        }
        Some((worst?, excess))
    }
}

pub(super) fn dot(a: &Vector, b: &Vector) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + a[4] * b[4]
}

fn less(from: Vector, factor: f64, ray: &Vector) -> Vector {
    std::array::from_fn(|k| from[k] - factor * ray[k])
}

fn along(variable: usize, value: f64) -> Vector {
    std::array::from_fn(|k| if k == variable { value } else { 0.0 })
}
