//! Timing that the benchmarks share.

use simrun::Interpreter;
use std::time::Instant;

pub fn scene(code: &str) -> Interpreter {
    let mut simrun = Interpreter::new();
    simrun.eval(code).unwrap_or_else(|error| panic!("{error}"));
    simrun
}

/// In milliseconds.
pub fn timed<R>(work: impl FnOnce() -> R) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

/// Prints the median and the slowest of some times, and returns the median.
pub fn report(name: &str, times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{name}: median {median:.2} ms ({:.0} a second), slowest {slowest:.2} ms", 1e3 / median);
    median
}
