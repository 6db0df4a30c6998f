//! The words `random`, `random_normal`, `noise` and `seed`, whose results are repeatable from the seed.

use super::super::Outcome;
use super::super::random::RandomSource;
use super::{Call, Word, word};
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::Dynamic;

pub const WORDS: &[Word] = &[
    word(
        &["random()", "random(a, b)", "random(key)"],
        0..=2,
        random,
        "Returns a random float from 0 up to 1, or from a up to b. With a key, which is a number, a vector or an array \
         of numbers, the float depends only on the key and the seed, and a closure that asks for it can be compiled.",
        "print(random(-1, 1)); image(64, 48, |x, y| random([x, y]));",
    ),
    word(
        &["random_normal(mean, deviation)"],
        2..=2,
        random_normal,
        "Returns a random float from the normal distribution with this mean and standard deviation.",
        "print(random_normal(9.81, 0.02));",
    ),
    word(
        &["noise(x, y, z)"],
        1..=3,
        noise,
        "Returns smooth noise: a value from −1 to 1 that changes gradually from point to point, with features about 1 \
         apart. y and z may be left out.",
        "image(64, 48, |x, y| 0.5 + 0.5 * noise(x / 20, y / 20));",
    ),
    word(
        &["seed(n)"],
        1..=1,
        seed,
        "Restarts `random` and `noise` from this seed. The same seed always gives the same values. At first the seed \
         is 0, or the number given to --seed.",
        "seed(7);",
    ),
];

const KEY: BasicType<Vec<f64>> = BasicType::new(
    "a finite number, a vector, or an array of finite numbers",
    |value, _| finite_numbers(value),
    Value::list,
);

fn random(call: &Call) -> Outcome {
    if call.arguments.len() == 1 {
        return Ok(call.session.random.borrow().at_key(&call.get(0, "key", KEY)?).into());
    }
    let (from, to) = if call.arguments.is_empty() {
        (0.0, 1.0)
    } else {
        (call.get(0, "start", NUMBER)?, call.get(1, "end", NUMBER)?)
    };
    let fraction = call.session.random.borrow_mut().fraction();
    Ok((from + (to - from) * fraction).into())
}

fn random_normal(call: &Call) -> Outcome {
    let (mean, deviation) = (call.get(0, "mean", NUMBER)?, call.get(1, "deviation", NOT_NEGATIVE)?);
    Ok((mean + deviation * call.session.random.borrow_mut().normal()).into())
}

fn noise(call: &Call) -> Outcome {
    let at = match finite(&call.value(0)) {
        Some(x) if call.arguments.len() == 1 => [x, 0.0, 0.0],
        _ => call.accept(&call.rest(0), "place", VECTOR)?.into(),
    };
    Ok(call.session.random.borrow().noise().at(at).into())
}

fn seed(call: &Call) -> Outcome {
    call.session.random.replace(RandomSource::new(call.get(0, "number", INTEGER)?));
    Ok(Dynamic::UNIT)
}
