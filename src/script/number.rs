//! `number_of` reads a number from a Rhai value. Scripts may write an integer wherever a float is expected.

use rhai::Dynamic;

pub fn number_of(value: &Dynamic) -> Option<f64> {
    value.as_float().ok().or_else(|| value.as_int().ok().map(|integer| integer as f64))
}
