//! Checks that a traced closure gives the same values as the interpreter, and that a large one warns if it is not traced.

use crate::common::Scratch;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SET_UP: &str = r#"
    import "easing" as easing;
    let calls = 0;
    let gain = 0.7;
    const STOPS = ["navy", "tomato", "gold"];
    let source = image(9, 5, |x, y| rgba(x / 9, y / 5, noise(x, y), 0.5));
    let other = image(3, 3, "teal");
    let halve = |v| v / 2;
    let darken = |v| rgb(v, 0, 0) * 0.5;
    const PAINTS = [#{ color: rgb(1, 0, 0) }, #{ color: rgba(0, 1, 0, 0.5) }];
    fn fold(v) { if v > 1 { return 2 - v; } if v < 0 { return -v; } v * gain }
    fn hit(x, y) { if x > y { rgb(x / 11, 0.5, 0) } }
    fn count() { calls += 1; }
"#;

/// Runs code that must succeed, and returns how many of its closures were interpreted.
fn count_interpreted(code: &str) -> usize {
    let outcome = Scratch::default().eval(&format!("{SET_UP} {code}"), &["--stats", "--threads", "1"]);
    assert_eq!(outcome.status, Some(0), "{code}: {}", outcome.stderr);
    outcome.stderr.matches("slow closure:").count()
}

/// Paints with the closure both ways, and panics unless they agree. Returns whether it could be traced.
fn compare(body: &str) -> bool {
    // The call of `count` keeps the second closure from being traced.
    let interpreted = count_interpreted(&format!(
        "let traced = picture(11, 7, |x, y| {{ {body} }});
         let interpreted = picture(11, 7, |x, y| {{ count(); {body} }});
         let gap = traced - interpreted;
         assert(calls == 77);
         for extreme in [gap.min, gap.max] {{ assert_near(rgb(extreme.r, extreme.g, extreme.b), 0, 1e-6); }}
         let alpha_gap = traced.a - interpreted.a;
         assert_near([alpha_gap.min.r, alpha_gap.max.r], [0, 0], 1e-6);"
    ));
    interpreted == 1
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
fn switch_and_keyed_random_numbers_are_traced() {
    for body in [
        "switch y.to_int() { 1 => 0.5, 2 | 4 => \"red\", _ => x }",
        "switch x { 1 => 0.1, 2.0 => 0.2, 3..5 => 0.3, 5..=7 if y > 2 => 0.4, _ => 1 }",
        "switch (x - 3) * (y - 2) { 0.0 => 0.1, _ => 1 }",
        "switch x.to_int() { 3 if y > 4 => 0.1, 3 if y > 2 => 0.2, 0..6 => 0.3, _ => 0.4 }",
        "switch if x > 4 { 2 } else { y } { 2 => 0.1, 2.0 => 0.2, _ => 0.3 }",
        "switch if x > 4 { \"sea\" } else if y > 3 { 'c' } else { 1 } { \"sea\" => 0.1, 'c' => 0.2, 1 => 0.3 }",
        "switch [x > 4, div(y, 3)] { [true, 0] => 0.1, [false, 1] => 0.2, [true] => 0.3, _ => 0.4 }",
        "(switch x > y { true => 0.25 }) ?? 1",
        "switch STOPS[1] { \"navy\" => random(), \"tomato\" => x }",
        "let sum = 0; for i in 0..5 { switch (x.to_int() + i) % 7 { 0 => continue, 1 => break, 2 => return y, _ => sum += i } } sum",
        "random(x) + random(vec(x, y)) + random([x, -y]) + random(5)",
        "[random([x, y, 1, 2]), random([1, 2, 3, x, y]), random([x, 2, 3, 4, 5, y])]",
    ] {
        assert!(compare(body), "{body} was not traced");
    }
}

#[test]
fn a_function_that_is_defined_anew_is_traced_anew() {
    let mut simrun = simrun::Interpreter::new();
    simrun.eval("fn shade(x) { x } let paint = |x, y| shade(x); picture(4, 4, paint);").unwrap();
    simrun.eval("fn shade(x) { 2 * x }").unwrap();
    simrun.eval("assert(picture(4, 4, paint).max.r == 6)").unwrap();
    simrun.eval("import \"easing\" as m; let eased = |x, y| m::smooth(x / 3); picture(4, 4, eased);").unwrap();
    assert!(simrun.eval("import \"rigs\" as m; picture(4, 4, eased)").is_err());
}

#[test]
fn the_time_of_a_field_acts_as_a_constant_would() {
    // `t.to_int()` as the end of a range makes the time a constant of the trace.
    let speeds = |extra: &str| {
        let script = format!(
            "let dust = particles([[1, 2, 3]] + [[0, 0, 0]].reduce(|all, p| {{ all.pad(30, p); all }}, []), #{{ mass: 31 }});
             field(|p, v, t| {{ {extra} vec(sin(7 * t) * p.x, exp(t), if t > 0.1 {{ noise(t) }} else {{ cos(t) }}) }});
             yes dynamic; run(20); let v = speed vertex(0) vol(dust); print([v.x, v.y, v.z]);"
        );
        Scratch::default().eval(&script, &[]).succeeds()
    };
    assert_eq!(speeds(""), speeds("for i in 0..t.to_int() { }"));
}

#[test]
fn branches_may_give_different_kinds_of_value() {
    let bodies = [
        "mix(if x > 4 { rgb(1, 0, y / 7) } else { color pixel(x, y) image(source) }, \"white\", 0.25)",
        "mix(if x > 4 { \"red\" } else { 0.5 }, if y > 3 { [0, 1, 0, 0.5] } else { hsv(x / 11, 1, 1) }, y / 7)",
        "let c = if x > y { 0.25 } else { rgba(1, 0, 1, 0.5) }; c * gain + c",
        "let c = if x > y { rgb(0.25) } else { rgba(1, 0, 1, 0.5) }; c.g = c.a; c *= 0.5; c",
        "let c = 0.1; for i in 0..40 { c = mix(c, if (x + i) % 3 < 1 { \"gold\" } else { color pixel(i, y) image(source) }, 0.1); } c",
        "let p = if x > 5 { vec(x, y) } else { [y, 1] }; length(p) / 20 + dot(p, [0.01, 0.02])",
        "let a = if x > 5 { vec(x, y, 1) } else { y }; let b = if x > 5 { vec(1, 2, 3) } else { 0.5 }; (a + b) * 0.1",
        "let list = if x > 5 { [x, 1] } else { [y, 2, 3] }; let sum = list[-1] + list.len(); for item in list { sum += item; } sum",
        "let list = if x > 5 { [x, 1] }; let sum = 0; if list != () { for item in list { sum += item; } } sum",
        "let c = hit(x, y); if c == () { \"navy\" } else { c * 0.5 }",
        "(hit(x, y) ?? hit(y, 5) ?? 0.25) * gain",
        "let v = if x > 3 { y }; if v == () { 0 } else { rgb([v, 0, 1]) }",
        "let ground = if y > 4 { \"rock\" } else if x > 4 { \"sea\" } else { 0 }; if ground == \"sea\" { 1 } else { 0.5 }",
        "mix([\"navy\", 0.5, \"#ff000080\"][(x / 4).to_int()], \"white\", 0.5)",
        "(if x > 3 { 0 } else { y }) / 7",
        "let v = if x > 3 { 4 } else { y + 0.5 }; v /= 2; v ** 2 / 4 + (if y > 9 { 1 } else { y + 1 }) ** -1",
        "STOPS[if x > 20 { 0.5 } else { 1 }]",
        "min(if x > 3 { 1 } else { INF }, 2)",
        "color pixel(x, y) image(if x > 4 { source } else { other })",
        "(if x > 4 { darken } else { halve }).call(y / 3)",
        "(if x > 4 { PAINTS[0] } else { PAINTS[1] }).color * 0.5",
    ];
    let interpreted: Vec<_> = bodies.into_iter().filter(|body| !compare(body)).collect();
    assert!(interpreted.is_empty(), "these were not traced: {interpreted:#?}");
}

#[test]
fn a_kind_that_does_not_suit_an_operation_gives_the_error_of_the_interpreter() {
    let outcome = Scratch::default().eval("picture(200, 100, |x, y| sin(if x > 150 { vec(x, y) } else { x }))", &[]);
    outcome.ends_with(1, "sin");
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    Scratch::default().eval("picture(9, 9, |x, y| if y < 8 { 1 })", &[]).ends_with(1, "at pixel (0, 8)");
}

/// Runs a script that must succeed, and returns the warnings about its closures.
fn warnings_of(script: &str) -> Vec<String> {
    let scratch = Scratch::default();
    scratch.write("scene.rhai", script);
    let outcome = scratch.run(&["scene.rhai"]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stderr.lines().filter(|line| line.contains("is interpreted")).map(String::from).collect()
}

#[test]
fn a_large_closure_that_is_interpreted_warns_once_with_the_place_the_reason_and_the_remedy() {
    for (body, reason, remedy) in [
        ("random()", "a call of `random`", "`random(key)`"),
        ("total += 1; 0", "a change to something other than a local variable", "assign only to"),
        ("x.to_int() / 2", "a division of integers that leaves a remainder", "`div`"),
        ("let levels = [1, 0]; levels[-x.to_int() % 2]", "this index", "from 0 up"),
    ] {
        let script = format!("let total = 0;\nfor i in 0..2 {{ picture(100, 100, |x, y| {{\n{body}\n}}); }}");
        let [warning] = &warnings_of(&script)[..] else { panic!("{body} did not warn exactly once") };
        for part in ["warning: scene.rhai:2:", "10000 pixels", &format!("{reason} at scene.rhai:3:"), remedy] {
            assert!(warning.contains(part), "no {part:?} in {warning}");
        }
    }
}

#[test]
fn large_closures_over_vertices_and_of_fields_warn_too() {
    let vertices = "let sheet = grid(100, 100, 1, 1);\ncolor vertex(0..10000) vol(sheet) = |i, p| rgb(random());";
    let field =
        "grid(32, 32, 1, 1, #{ mass: 1, spring: 0.01 });\nfield(|p, v, t| vec(random(), 0)); yes dynamic; run(2);";
    for (script, items) in [(vertices, "10000 vertices"), (field, "points at each step")] {
        let [warning] = &warnings_of(script)[..] else { panic!("{script} did not warn exactly once") };
        assert!(warning.contains("warning: scene.rhai:2:") && warning.contains(items), "{warning}");
    }
}

#[test]
fn a_small_or_compiled_closure_does_not_warn() {
    Scratch::default().eval("picture(64, 48, |x, y| random()); picture(200, 100, |x, y| noise(x, y));", &[]).succeeds();
}

#[test]
fn what_cannot_be_traced_is_interpreted() {
    for body in [
        "let n = 0; while n < x { n += 1; } n",
        "x.to_int() / 2",
        "(if x > 3 { 1 } else { y }) / 2",
        "[1, 2, 3][-x.to_int() % 3]",
    ] {
        assert!(!compare(body), "{body} was traced");
    }
}

#[test]
fn closures_over_vertices_are_traced_and_agree() {
    for (word, body) in [
        ("position", "p + [0, sin(3 * p.x) * gain, 0]"),
        ("speed", "[i % 4, fold(p.z)]"),
        ("color", "if i < 40 { hsv(p.x, 1, 1) } else { rgb(0.2, 0.3, 0.4) }"),
        ("mass", "0.01 * (1 + div(i, 9))"),
        ("speed", "if i < 40 { p * 2 } else if i < 60 { [p.z, 1] } else { [0, 0, 1] }"),
        ("color", "if i < 40 { \"teal\" } else { rgba(p.x * p.x, 0.3, 0.4, 0.5) }"),
    ] {
        let interpreted = count_interpreted(&format!(
            "let sheets = [0, 1].map(|n| grid(9, 9, 2, 2, #{{ mass: 1, spring: 5 }}));
             {word} vertex(0..81) vol(sheets[0]) = |i, p| {body};
             {word} vertex(0..81) vol(sheets[1]) = |i, p| {{ count(); {body} }};
             for i in 0..81 {{ assert_near({word} vertex(i) vol(sheets[0]), {word} vertex(i) vol(sheets[1]), 1e-12); }}"
        ));
        assert_eq!(interpreted, 1, "{body}");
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

/// Gives numbers, colours and colours with an alpha, mixed at random.
fn color_expression() -> impl Strategy<Value = String> {
    let leaves =
        vec!["1", "(x / 11)", "rgb(0.2, y / 7, 1)", "rgba(1, 0, 0, x / 11)", "(color pixel(x, y) image(source))"];
    prop::sample::select(leaves).prop_map(String::from).prop_recursive(4, 24, 3, |inner| {
        let forms = vec![
            "(if x > y { A } else { B })",
            "(if x % 3 < 1 { A } else if y > 2 { B } else { C })",
            "[A, B, C][x.to_int() % 3]",
            "(A + B)",
            "(A * B)",
            "(-(A))",
            "mix(A, B, y / 7)",
            "rgb(A).a",
            "rgba(A, 0.25)",
            "clamp(A, 0, 1)",
            "({ let c = A; for i in 0..3 { if y < i { break; } c -= B; } c })",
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

    #[test]
    fn random_mixtures_of_kinds_agree(body in color_expression()) {
        prop_assert!(compare(&body));
    }
}
