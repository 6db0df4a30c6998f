//! Seeded searches for a script that panics, aborts or hangs.
//!
//! `SIMRUN_FUZZ_SECONDS=600 cargo test hostile::` searches for so long, from the seed in `SIMRUN_FUZZ_SEED`.

mod parsers;
mod words;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::time::Instant;

/// How a panic reaches the user.
const PANIC: &str = "the interpreter could not go on";

struct Dice(Pcg64Mcg);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        (self.0.next_u64() % count.max(1) as u64) as usize
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Tries `usual` seeds, or as many as the time that was asked for allows. Reports all the failures.
fn search(usual: u64, mut attempt: impl FnMut(&mut Dice) -> Result<(), String>) {
    let setting = |name: &str| std::env::var(name).ok().map(|number| number.parse::<u64>().expect(name));
    let (start, seconds, first) =
        (Instant::now(), setting("SIMRUN_FUZZ_SECONDS"), setting("SIMRUN_FUZZ_SEED").unwrap_or(0));
    let (mut count, mut failures) = (0, Vec::new());
    while failures.len() < 12 && seconds.map_or(count < usual, |seconds| start.elapsed().as_secs() < seconds) {
        let seed = first + count;
        failures.extend(
            attempt(&mut Dice(Pcg64Mcg::seed_from_u64(seed))).err().map(|failure| format!("seed {seed}: {failure}")),
        );
        count += 1;
    }
    println!("{count} seeds");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
