//! A traced closure must paint exactly what the interpreter paints.

use crate::script::{Config, Origin, Runtime, Source, StandardStreams};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SET_UP: &str = r#"
    import "easing" as easing;
    let calls = 0;
    let gain = 0.7;
    const STOPS = ["navy", "tomato", "gold"];
    let source = image(9, 5, |x, y| rgba(x / 9, y / 5, noise(x, y), 0.5));
    fn fold(v) { if v > 1 { return 2 - v; } if v < 0 { return -v; } v * gain }
    fn count() { calls += 1; }
"#;

/// Whether the closure could be traced. Panics unless the two ways agree.
fn compare(body: &str) -> bool {
    let mut runtime = Runtime::new(Config::default(), std::rc::Rc::new(StandardStreams), Default::default());
    let mut eval = |code: &str| {
        runtime.eval(Source::new(Origin::Typed("test"), code)).unwrap_or_else(|failure| panic!("{body}: {failure:?}"))
    };
    eval(&format!("{SET_UP} let traced = picture(11, 7, |x, y| {{ {body} }});"));
    let is_traced = runtime.session.slow_closures.borrow().is_empty();
    let check = format!(
        "let gap = traced - picture(11, 7, |x, y| {{ count(); {body} }});
         assert(calls == 77);
         for extreme in [gap.min, gap.max] {{ assert_near(rgb(extreme.r, extreme.g, extreme.b), 0, 1e-6); }}"
    );
    runtime.eval(Source::new(Origin::Typed("test"), &check)).unwrap_or_else(|failure| panic!("{body}: {failure:?}"));
    is_traced
}

#[test]
fn the_usual_constructs_are_traced() {
    for body in [
        "fold(x / 4 - y * 0.3)",
        "let sum = 0; for i in 1..=4 { sum += sin(x * i) / i; } sum",
        "let c = hsv(x / 11, 0.8, 1); c.g *= 0.5; if y > 3 { c } else { 0.25 }",
        "mix(STOPS[(x / 4).to_int()], \"white\", smoothstep(0, 7, y))",
        "(color pixel(x * 0.8 - 1, y) image(source)) * gain + [0.1, 0, time]",
        "let p = vec(x, y) - [5, 3]; [p.length() / source.width, unit(p).x, dot(p, p) % 3]",
        "(div(x, 2) + div(y, 2)) % 2 == 0 && !(x >= 9 || y == 0)",
        "let n = 0; let v = x; while n < 3 { v /= 2; n += 1; } easing::smooth(v)",
        "let z = vec(); let n = 0; while n < 20 && z.length() < 2 { z = vec(z.x * z.x - z.y * z.y + x / 5 - 1.5, 2 * z.x * z.y + y / 7); n += 1; } n",
        "let sum = 0; for i in 0..9 { if i == y { continue; } if i > x { break; } for j in 0..3 { if j * 4 > x { break; } sum += j; } sum += i; } sum",
        "for i in 0..9 { if i > x { break; } if i > y { return i * 0.1; } } x ** 3 * 0.001",
        "let n = 0; loop { n += 1; if n > x || n > 6 { break; } } if y > 2 { if x > 4 { return 0.5; } n += 2; } n",
    ] {
        assert!(compare(body), "{body} was not traced");
    }
}

#[test]
fn what_cannot_be_traced_is_interpreted() {
    for body in [
        "let n = 0; while n < x { n += 1; } n",
        "x.to_int() / 2",
        "switch y.to_int() { 1 => 0.5, _ => x }",
        "[1, 2, 3][-x.to_int() % 3]",
    ] {
        assert!(!compare(body), "{body} was traced");
    }
}

#[test]
fn closures_over_vertices_are_traced_and_agree() {
    let mut runtime = Runtime::new(Config::default(), std::rc::Rc::new(StandardStreams), Default::default());
    let mut eval = |code: &str| {
        runtime.eval(Source::new(Origin::Typed("test"), code)).unwrap_or_else(|failure| panic!("{code}: {failure:?}"));
        runtime.session.slow_closures.borrow().len()
    };
    eval(&format!("{SET_UP} let sheets = [0, 1].map(|n| grid(9, 9, 2, 2, #{{ mass: 1, spring: 5 }}));"));
    for (slow, (word, body)) in [
        ("position", "p + [0, sin(3 * p.x) * gain, 0]"),
        ("speed", "[i % 4, fold(p.z)]"),
        ("color", "if i < 40 { hsv(p.x, 1, 1) } else { rgb(0.2, 0.3, 0.4) }"),
        ("mass", "0.01 * (1 + div(i, 9))"),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(eval(&format!("{word} vertex(0..81) vol(sheets[0]) = |i, p| {body};")), slow.min(1), "{body}");
        eval(&format!(
            "{word} vertex(0..81) vol(sheets[1]) = |i, p| {{ count(); {body} }};
             for i in 0..81 {{ assert_near({word} vertex(i) vol(sheets[0]), {word} vertex(i) vol(sheets[1]), 1e-12); }}"
        ));
    }
}

fn expression() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(vec!["x", "y", "gain", "2", "3", "0.5", "x.to_int()", "noise(x * 0.3, y)"])
        .prop_map(String::from);
    leaf.prop_recursive(4, 24, 3, |inner| {
        let forms = vec![
            "(A + B)",
            "(A - B)",
            "(A * B)",
            "(A % 3)",
            "(A / (1.0 + abs(B)))",
            "min(A, B)",
            "max(A, B)",
            "sin(A)",
            "cos(A)",
            "exp(-abs(A))",
            "ln(1 + abs(A))",
            "hypot(A, B)",
            "pow(0.5 + abs(A), 0.3)",
            "({ let s = 0; for i in 0..3 { if A < i { break; } s += B; } s })",
            "floor(A)",
            "sign(A)",
            "(-(A))",
            "clamp(A, 0, 2)",
            "mix(A, B, 0.25)",
            "atan2(A + 0.1, B + 0.1)",
            "fold(A)",
            "div(A, 2)",
            "(if A < B { C } else { A })",
            "(if A == B || C >= 1 { 1 } else { 0.5 })",
        ];
        (prop::sample::select(forms), inner.clone(), inner.clone(), inner)
            .prop_map(|(form, a, b, c)| form.replace('A', &a).replace('B', &b).replace('C', &c))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_expressions_agree(body in expression()) {
        prop_assert!(compare(&body));
    }
}
