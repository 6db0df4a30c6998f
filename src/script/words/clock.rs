//! Rhai's `timestamp`, by the host's clock. Rhai has none of its own on bare WebAssembly.

use super::super::session::Session;
use rhai::{Engine, INT};
use std::rc::Rc;

/// A moment, in seconds on the host's clock.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Timestamp(f64);

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let system = session.host.system.clone();
    let now = move || system.now().as_secs_f64();
    let elapsed = {
        let now = now.clone();
        move |then: &mut Timestamp| now() - then.0
    };
    engine
        .register_type_with_name::<Timestamp>("timestamp")
        .register_fn("timestamp", move || Timestamp(now()))
        .register_fn("elapsed", elapsed.clone())
        .register_get("elapsed", elapsed)
        .register_fn("-", |later: Timestamp, earlier: Timestamp| later.0 - earlier.0);
    for (name, sign) in [("+", 1.0), ("-", -1.0)] {
        engine
            .register_fn(name, move |then: Timestamp, seconds: f64| Timestamp(then.0 + sign * seconds))
            .register_fn(name, move |then: Timestamp, seconds: INT| Timestamp(then.0 + sign * seconds as f64));
    }
    type Comparison = fn(&Timestamp, &Timestamp) -> bool;
    let comparisons: [(&str, Comparison); 6] = [
        ("==", PartialEq::eq),
        ("!=", PartialEq::ne),
        ("<", PartialOrd::lt),
        ("<=", PartialOrd::le),
        (">", PartialOrd::gt),
        (">=", PartialOrd::ge),
    ];
    for (name, compare) in comparisons {
        engine.register_fn(name, move |left: Timestamp, right: Timestamp| compare(&left, &right));
    }
}
