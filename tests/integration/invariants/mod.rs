//! Laws that hold in any scene, tried on random ones. A failure names the seed of `random_scene.rhai`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use simrun::Interpreter;

const SCENES: &str = include_str!("random_scene.rhai");

/// The value of `call` in the scene of this seed.
fn evaluate(seed: u32, call: &str) -> Result<Option<String>, TestCaseError> {
    Interpreter::new()
        .eval(&format!("{SCENES}\nseed({seed}); {call}"))
        .map_err(|error| TestCaseError::fail(format!("seed({seed}); {call}: {error}")))
}

proptest! {
    // Shrinking is off, since a smaller seed is no simpler a scene.
    #![proptest_config(ProptestConfig {
        cases: 32,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn free_bodies_keep_momentum_and_angular_momentum(seed in any::<u32>()) {
        evaluate(seed, "keeps_momentum()")?;
    }

    #[test]
    fn free_bodies_gain_no_energy(seed in any::<u32>()) {
        evaluate(seed, "gains_no_energy(false)")?;
    }

    #[test]
    fn bodies_falling_on_the_ground_gain_no_energy(seed in any::<u32>()) {
        evaluate(seed, "gains_no_energy(true)")?;
    }

    #[test]
    fn hostile_scenes_stay_finite(seed in any::<u32>()) {
        evaluate(seed, "outcome(true)")?;
    }

    #[test]
    fn hostile_scenes_do_not_explode(seed in any::<u32>()) {
        evaluate(seed, "does_not_explode()")?;
    }

    #[test]
    fn a_scene_gives_the_same_bits_twice(seed in any::<u32>(), hostile in any::<bool>()) {
        let call = format!("outcome({hostile})");
        let first = evaluate(seed, &call)?;
        prop_assert!(first.is_some());
        prop_assert_eq!(first, evaluate(seed, &call)?);
    }
}
