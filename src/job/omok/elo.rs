//! Maximum-likelihood Elo ratings, by Newton's method.
//!
//! Strengths are natural logarithms of the odds. Each player's extra draw against strength 0 makes
//! the log-likelihood strictly concave, so it has one maximum whoever met whom. A step is solved by
//! conjugate gradients, in time and memory that follow the pairs who met.

const ELO_A_UNIT: f64 = 400.0 / std::f64::consts::LN_10;
/// A step this small moves no rating by a ten-thousandth of a point.
const SETTLED: f64 = 1e-7;
/// A step up to this length cannot lower the likelihood, since the curvature barely changes.
const SAFE_STEP: f64 = 0.25;
const MOST_STEPS: usize = 200;
/// Conjugate gradients stop at this fraction of the first squared residual. The next Newton step
/// corrects the rest.
const SOLVED: f64 = 1e-6;

/// Some games between two players.
pub(super) struct Encounter {
    pub(super) players: [u32; 2],
    pub(super) games: u32,
    /// The first player's share of the points.
    pub(super) share: f32,
}

impl Encounter {
    fn indices(&self) -> [usize; 2] {
        self.players.map(|player| player as usize)
    }
}

/// The rating of each player, with a mean of 0.
pub(super) fn ratings(players: usize, encounters: &[Encounter]) -> Vec<f64> {
    let mut strengths = vec![0.0; players];
    for _ in 0..MOST_STEPS {
        let step = Curvature::at(&strengths, encounters).solve(surplus(&strengths, encounters));
        let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
        let moved = |share: f64| plus(&strengths, share, &step);
        let overshoots = |share| dot(&surplus(&moved(share), encounters), &step) < 0.0;
        let mut share = 1.0;
        while share * longest > SAFE_STEP && overshoots(share) {
            share /= 2.0;
        }
        strengths = moved(share);
        if longest < SETTLED {
            break;
        }
    }
    let mean = strengths.iter().sum::<f64>() / players as f64;
    strengths.iter().map(|strength| (strength - mean) * ELO_A_UNIT).collect()
}

fn expected_score(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

/// Each player's score less the one expected, which is the gradient of the log-likelihood.
fn surplus(strengths: &[f64], encounters: &[Encounter]) -> Vec<f64> {
    let mut surplus: Vec<f64> = strengths.iter().map(|&own| 0.5 - expected_score(own)).collect();
    for encounter in encounters {
        let [player, opponent] = encounter.indices();
        let expected = expected_score(strengths[player] - strengths[opponent]);
        let more = f64::from(encounter.games) * (f64::from(encounter.share) - expected);
        surplus[player] += more;
        surplus[opponent] -= more;
    }
    surplus
}

/// The negated Hessian of the log-likelihood.
struct Curvature<'a> {
    diagonal: Vec<f64>,
    encounters: &'a [Encounter],
    /// For each encounter, its two entries off the diagonal, negated.
    weights: Vec<f64>,
}

impl<'a> Curvature<'a> {
    fn at(strengths: &[f64], encounters: &'a [Encounter]) -> Self {
        let variance = |lead: f64| {
            let odds = (-lead.abs()).exp();
            odds / (1.0 + odds).powi(2)
        };
        let mut diagonal: Vec<f64> = strengths.iter().map(|&own| variance(own)).collect();
        let mut weights = Vec::with_capacity(encounters.len());
        for encounter in encounters {
            let [player, opponent] = encounter.indices();
            let weight =
                f64::from(encounter.games) * variance(strengths[player] - strengths[opponent]);
            diagonal[player] += weight;
            diagonal[opponent] += weight;
            weights.push(weight);
        }
        Self { diagonal, encounters, weights }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = self.diagonal.iter().zip(vector).map(|(a, b)| a * b).collect();
        for (encounter, weight) in self.encounters.iter().zip(&self.weights) {
            let [player, opponent] = encounter.indices();
            product[player] -= weight * vector[opponent];
            product[opponent] -= weight * vector[player];
        }
        product
    }

    /// The vector that `times` turns into `residual`, preconditioned by the diagonal.
    fn solve(&self, mut residual: Vec<f64>) -> Vec<f64> {
        let scaled = |residual: &[f64]| -> Vec<f64> {
            residual.iter().zip(&self.diagonal).map(|(part, scale)| part / scale).collect()
        };
        let mut solution = vec![0.0; residual.len()];
        let mut direction = scaled(&residual);
        let mut error = dot(&residual, &direction);
        let goal = error * SOLVED;
        // Exact arithmetic needs one round a player at most.
        for _ in 0..2 * residual.len() + 10 {
            if error <= goal {
                break;
            }
            let image = self.times(&direction);
            let length = error / dot(&direction, &image);
            solution = plus(&solution, length, &direction);
            residual = plus(&residual, -length, &image);
            let steepest = scaled(&residual);
            let next_error = dot(&residual, &steepest);
            direction = plus(&steepest, next_error / error, &direction);
            error = next_error;
        }
        solution
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// `base + factor * more`.
fn plus(base: &[f64], factor: f64, more: &[f64]) -> Vec<f64> {
    base.iter().zip(more).map(|(base, more)| base + factor * more).collect()
}
