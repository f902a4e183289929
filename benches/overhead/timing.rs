//! Taking samples so that a change in the machine's load falls on both sides alike.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::Result;

pub struct Medians {
    pub ours: Duration,
    pub baseline: Duration,
}

/// Lets work that a server does after replying finish, or it would slow the other side's sample.
pub fn pause() {
    sleep(Duration::from_millis(2));
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    pause();
    let started = Instant::now();
    let result = work()?;
    Ok((result, started.elapsed()))
}

/// Takes one sample of each side per round, in random order, after a tenth as many warm-up rounds.
pub fn interleave(
    rounds: usize,
    mut ours: impl FnMut() -> Result<Duration>,
    mut baseline: impl FnMut() -> Result<Duration>,
) -> Result<Medians> {
    for _ in 0..rounds.div_ceil(10) {
        ours()?;
        baseline()?;
    }
    let mut order = fastrand::Rng::with_seed(0);
    let (mut our_samples, mut baseline_samples) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        if order.bool() {
            our_samples.push(ours()?);
            baseline_samples.push(baseline()?);
        } else {
            baseline_samples.push(baseline()?);
            our_samples.push(ours()?);
        }
    }
    Ok(Medians {
        ours: median(our_samples),
        baseline: median(baseline_samples),
    })
}

pub fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort_unstable();
    samples[samples.len() / 2]
}

/// Counts the clock ticks of all cores so far: those that a hypervisor withheld, and all of them.
pub fn stolen_and_total_ticks() -> Option<(u64, u64)> {
    let stat = std::fs::read_to_string("/proc/stat").ok()?;
    let fields = stat.split_whitespace().skip(1).take(8);
    let ticks: Vec<u64> = fields.map_while(|field| field.parse().ok()).collect();
    Some((*ticks.get(7)?, ticks.iter().sum()))
}
