//! The cooling schedule and the acceptance rules that both searches use. Costs are in nits.

use rand::RngExt;

use crate::job::Rng;

/// `steps` temperatures that fall geometrically from `hot` to `cold`.
pub fn schedule(hot: f64, cold: f64, steps: usize) -> impl Iterator<Item = f64> {
    let ratio = (cold / hot).powf(1.0 / steps.saturating_sub(1).max(1) as f64);
    std::iter::successors(Some(hot), move |temperature| Some(temperature * ratio)).take(steps)
}

/// The Metropolis rule: whether to take a move that lengthens the message by `delta`.
pub fn accept(delta: f64, temperature: f64, rng: &mut Rng) -> bool {
    delta < 0.0 || rng.random::<f64>() < (-delta / temperature).exp()
}

/// The heat-bath rule: draws an option with probability proportional to `exp(-cost / temperature)`,
/// or takes the first cheapest at temperature 0. Overwrites `costs`.
pub fn heat_bath(costs: &mut [f64], temperature: f64, rng: &mut Rng) -> usize {
    /// Options this many temperatures above the best have no chance worth an `exp`.
    const HOPELESS: f64 = 20.0;
    let best = (1..costs.len()).fold(0, |best, i| if costs[i] < costs[best] { i } else { best });
    if temperature <= 0.0 {
        return best;
    }
    let least = costs[best];
    let mut total = 0.0;
    for cost in costs.iter_mut() {
        let excess = (*cost - least) / temperature;
        if excess < HOPELESS {
            total += (-excess).exp();
        }
        *cost = total;
    }
    let drawn = rng.random::<f64>() * total;
    costs.iter().position(|&sum| drawn < sum).unwrap_or(best)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::task_rng;

    #[test]
    fn the_heat_bath_follows_the_boltzmann_distribution() {
        let mut rng = task_rng(1, &[]);
        let mut drawn = [0.0_f64; 3];
        for _ in 0..20_000 {
            let mut costs = [2.0 * 3_f64.ln(), f64::INFINITY, 0.0];
            drawn[heat_bath(&mut costs, 2.0, &mut rng)] += 1.0 / 20_000.0;
        }
        assert!((drawn[0] - 0.25).abs() < 0.01 && drawn[1] == 0.0, "{drawn:?}");
    }

    #[test]
    fn a_schedule_runs_from_hot_to_cold() {
        assert_eq!(schedule(8.0, 2.0, 3).collect::<Vec<_>>(), [8.0, 4.0, 2.0]);
    }
}
