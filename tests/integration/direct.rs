//! Checks that code which simrun evaluates directly does what Rhai does with it. The text of an `eval` is never
//! translated, and so serves as the reference.

use crate::common::Scratch;

/// Fewer than a term may give up on before it is left to Rhai.
const VALUES: [&str; 15] = [
    "0",
    "7",
    "-2",
    "9223372036854775807",
    "-0.0",
    "7.0",
    "7.000000000000001",
    "-INF",
    "0.0 / 0.0",
    "true",
    "vec(1, -2, 0.5)",
    "ball",
    "[4, 5.5]",
    "\"x\"",
    "#{ x: 1, len: 2 }",
];

/// Runs each body for every pair of values `a` and `b`, in both ways, and compares the results or the errors.
fn assert_agree(bodies: impl IntoIterator<Item = String>) {
    let mut script = format!(
        "let ball = ball(1); let values = [{}];
         fn outcome(f, a, b) {{
             let before = snapshot(); let text = \"\";
             try {{ let result = f.call(a, b); text = `${{type_of(result)}} ${{result}}`; }} catch {{ text = \"error\"; }}
             text += ` ${{[ball.mass, ball.speed, ball.acc, ball.rota, ball.color]}}`;
             restore(before);
             text
         }}\n",
        VALUES.join(", ")
    );
    for body in bodies {
        for a in 0..VALUES.len() {
            // The unused number makes this a closure of its own.
            script += &format!(
                "for b in values {{
                     let direct = outcome(|a, b| {{ {a}; {body} }}, values[{a}], b);
                     let plain = outcome(Fn(\"plain\").curry({body:?}), values[{a}], b);
                     assert(direct == plain, {body:?} + ` for ${{values[{a}]}} and ${{b}}: ${{direct}}, not ${{plain}}`);
                 }}\n"
            );
        }
    }
    let scratch = Scratch::default();
    scratch.write("scene.rhai", script + "fn plain(body, a, b) { eval(body) }");
    let outcome = scratch.run(&["scene.rhai"]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr.split("error").last().unwrap_or_default());
}

#[test]
fn operators_agree() {
    let arithmetic = ["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>"];
    let others = ["<", "<=", ">", ">=", "==", "!=", "&&", "||"];
    assert_agree(arithmetic.iter().chain(&others).map(|operator| format!("a {operator} b")));
    assert_agree(arithmetic.map(|operator| format!("a {operator}= b; a")));
    assert_agree(["-b", "!b", "if b { a } else { 1 }", "b == ()", "[a][0] < [b][0]", "a / 2.0"].map(String::from));
}

#[test]
fn functions_agree() {
    let of_one = ["sqrt", "floor", "abs", "to_int", "to_float", "len", "length", "unit"];
    let of_two = ["min", "max", "hypot", "div", "pow", "atan2", "vec", "dot", "cross", "dist"];
    assert_agree(
        of_one.map(|name| format!("if a == 0 {{ {name}(b) }} else if a == 7 {{ b.{name}() }} else {{ b.{name} }}")),
    );
    assert_agree(of_two.map(|name| format!("{name}(a, b)")));
    assert_agree(["clamp(a, b, 7)", "clamp(3, a, b)", "mix(a, b, 0.25)", "smoothstep(a, b, 3)"].map(String::from));
}

#[test]
fn items_and_properties_agree() {
    let bodies = [
        "a[b]",
        "a.x + b.x",
        "a[b] = 3; a",
        "a[b] *= 2; a",
        "a.x -= b; a",
        "a.y = b; a",
        "a.mass = b",
        "a.mass /= b",
        "a.speed += b",
        "a.speed = b, 2",
        "a.speed += [b, 2]",
        "a.velocity.y = b",
        "a.acc += b",
        "a.acc.x += b",
        "a.rota -= b",
        "a.color = b",
        "let all = [a]; all[0].rota += b",
        "mass vol(a) * b",
        "mass vol(a) *= b",
        "speed vol(a).z += b",
        "const c = a; let copy = [c]; copy[0] = b; copy",
        "a.tag = 3; b = a; b.tag",
    ];
    assert_agree(bodies.map(String::from));
}

#[test]
fn statements_agree() {
    let bodies = [
        "let seen = []; for item in b { seen.push(item); seen.push(a); } seen",
        "let sum = 0; for i in 0..=5 { let a = i; if a == 1 { continue; } if a == 4 { break; } sum += a; } [a, sum]",
        "let found = for i in range(0, 9, 2) { let half = i / 2; if half == 3 { break b; } }; [a, found]",
        "let n = 0; while b { n += 1; let n = 5; break; } loop { n += 1; if n > 2 { return [n, a]; } }",
        "let n = 1; try { for i in 0..3 { let n = i; n -= b; } } catch { n += 1; } n",
        "if true { let n = 1; let n = n + 1; const m = n; b = m; } if true { let a = b; } [a, b]",
        "let n = 1; if a == 0 { let n = 2; return n; } let m = n + 1; if b { return; } if a == 7 { return m; }",
        "let before = a; a += \"!\"; a += a; [before, a]",
        "a.push(b); a",
        "a.x.push(b); a",
        "[b == \"x\", b != \"y\", b != (), b == 'x', 'a' < 'b']",
        "[a][0].to_string() == \"7\" && b || [b].is_empty()",
    ];
    assert_agree(bodies.map(String::from));
}

#[test]
fn closures_share_the_variable_of_a_loop_but_not_those_of_its_body() {
    let script = "let all = []; for i in 0..3 { let own = 0; all.push(|| i + own); own += 10 * i; }
                  assert(all.map(|f| f.call()) == [2, 12, 22]);";
    Scratch::default().eval(script, &[]).succeeds();
}

#[test]
fn a_function_of_the_script_hides_a_built_in_one() {
    let script = "fn length(v) { 1 } fn float.sqrt() { 2 }
                  let v = vec(3, 4); let x = 9.0; assert(length(v) + x.sqrt() == 3);";
    Scratch::default().eval(script, &[]).succeeds();
}

#[test]
fn variables_that_eval_declares_do_not_displace_others() {
    let script = "let a = 1; eval(\"let b = 10\"); let c = a + b; for i in 0..2 { a += i + c; } assert(a == 24);";
    Scratch::default().eval(script, &[]).succeeds();
}
