//! Users who come from Python, VPython or JavaScript are shown their own line as Rhai wants it.

use crate::common::{Scratch, files_with_extension, in_repository};

/// The first line of each scene.
const SET_UP: &str = "let v = 2.5; let n = 7; let list = [3, 1, 2]; let p = vec(3, 4); let a = ball(1);\n";

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Each line of `table` is a slip, an arrow, and the spelling that its message must end with. That spelling must run
/// without a warning.
#[track_caller]
fn assert_mended(label: &str, table: &str) {
    let (scratch, mut faults) = (Scratch::default(), Vec::new());
    for (slip, mended) in table.trim().lines().map(|row| row.trim().split_once("  ->  ").unwrap()) {
        let outcome = scratch.eval(&format!("{SET_UP}{slip}"), &[]);
        let ending = if mended.contains('`') { format!("write: {mended}") } else { format!("write `{mended}`") };
        let message = first_line(&outcome.stderr);
        let is_right = message.starts_with(&format!("{label}: <-e>:2:")) && message.ends_with(&ending);
        if !is_right || outcome.status != Some(i32::from(label == "error")) {
            faults.push(format!("{slip}\n  expected {ending}\n  got {message}"));
        }
        let outcome = scratch.eval(&format!("{SET_UP}{}", mended.replace('…', "")), &[]);
        if outcome.status != Some(0) || !outcome.stderr.is_empty() {
            faults.push(format!("{mended}\n  does not run: {}", outcome.stderr));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn comments_quotes_and_symbols() {
    assert_mended(
        "error",
        r##"
        # note  ->  // note
        #note  ->  //note
        n = 1; # it's the mass of the ball  ->  n = 1; // it's the mass of the ball
        ## Set up  ->  // Set up
        '''A falling ball.'''  ->  /* A falling ball. */
        a.color = 'red';  ->  a.color = "red";
        print('say "é"');  ->  print("say \"é\"");
        a.color = #ff8800;  ->  a.color = "#ff8800";
        print(f"v = {v:.2f} at {n}");  ->  print(`v = ${fixed(v, 2)} at ${n}`);
        print(f'{v}');  ->  print(`${v}`);
        let area = π × v²;  ->  let area = PI * v**2;
        a.angle = 30°;  ->  a.angle = 30 * PI / 180;
        print(3 * n // 2)  ->  print(div(3 * n, 2))
        "##,
    );
}

#[test]
fn blocks_loops_and_declarations() {
    assert_mended(
        "error",
        r#"
        b = ball(0.1);  ->  let b = ball(0.1);
        ball = ball(0.1);  ->  let ball = ball(0.1);
        for i in range(3):  ->  for i in 0..3 { … }
        for i in range(1, 9, 2): print(i)  ->  for i in range(1, 9, 2) { print(i) }
        for i in range(len(list)) { }  ->  for i in 0..len(list) { }
        for i, x in enumerate(list):  ->  for (x, i) in list { … }
        while False:  # for ever  ->  while false { … }  // for ever
        if v > 1 and not n == 2:  ->  if v > 1 && !(n == 2) { … }
        if v > 9 { } elif n is not None { }  ->  if v > 9 { } else if n != () { }
        if (v > 1) print(v);  ->  if (v > 1) { print(v); }
        if n = 1 { }  ->  if n == 1 { }
        def square(x): return x^2  ->  fn square(x) { return x**2 }
        function twice(x) { return 2 * x; }  ->  fn twice(x) { return 2 * x; }
        for (let i = 0; i < n; i++) { }  ->  for i in 0..n { }
        for (var i = 1; i <= n; i += 1) { }  ->  for i in 1..=n { }
        for (let i = n; i >= 0; i--) { }  ->  for i in range(n, 0 - 1, -1) { }
        for (const x of list) { }  ->  for x in list { }
        var k = 1;  ->  let k = 1;
        let k: float = 1.5;  ->  let k = 1.5;
        float k = 1.5;  ->  let k = 1.5;
        let j = 1, k = 2;  ->  let j = 1; let k = 2;
        let q = 1, 2, 3;  ->  let q = [1, 2, 3];
        import easing  ->  import "easing" as easing;
        "#,
    );
}

#[test]
fn operators_lists_maps_and_closures() {
    assert_mended(
        "error",
        r#"
        ball(0.1, {mass: 1});  ->  ball(0.1, #{mass: 1});
        ball(0.1, {mass = 1});  ->  ball(0.1, #{mass: 1});
        let d = {'a': 1, 'bc': True};  ->  let d = #{"a": 1, "bc": true};
        let d = #{ v, n };  ->  let d = #{ v: v, n: n };
        a.position = (0, 5, 0);  ->  a.position = [0, 5, 0];
        position vol(a) = (0, 5, 0);  ->  position vol(a) = [0, 5, 0];
        ball(1, #{ position: (0, 5, 0) });  ->  ball(1, #{ position: [0, 5, 0] });
        fn square(x) { x^2 } square(v);  ->  fn square(x) { x**2 } square(v);
        print(v^2);  ->  print(v**2);
        print(0.5 * p.x ^ 2 + v^2);  ->  print(0.5 * p.x ** 2 + v**2);
        print(6.67*10^-11);  ->  print(6.67e-11);
        print(exp(-v^2));  ->  print(exp(-(v**2)));
        n++;  ->  n += 1;
        --list[0];  ->  list[0] -= 1;
        print(n === 7);  ->  print(n == 7);
        print(n<-1);  ->  print(n< -1);
        print(4 not in list or true);  ->  print(4 !in list || true);
        let k = n + 1 > 2 ? -1 : p.x;  ->  let k = if n + 1 > 2 { -1 } else { p.x };
        let k = 2 * n if v > 0 else 0;  ->  let k = if v > 0 { 2 * n } else { 0 };
        let f = lambda x, y: x + y;  ->  let f = |x, y| x + y;
        list.map(x => 2 * x);  ->  list.map(|x| 2 * x);
        let f = (x, y) => x + y;  ->  let f = |x, y| x + y;
        let f = function (x) { x };  ->  let f = |x| { x };
        let f = |x| x; f(2);  ->  let f = |x| x; f.call(2);
        let k = [x * x for x in range(3) if x > 0];  ->  let k = { let list = []; for x in 0..3 { if x > 0 { list.push(x * x); } } list };
        print(list[1:]);  ->  print(list.extract(1));
        print(list[:2]);  ->  print(list.extract(0..2));
        print(2v + 3(n - 1));  ->  print(2 * v + 3 * (n - 1));
        a.mass = 5kg;  ->  a.mass = 5;
        gravity(9.8 m/s^2);  ->  gravity(9.8);
        let k = new Vector3(1, 2, 3);  ->  let k = vec(1, 2, 3);
        print "hello"  ->  print("hello")
        "#,
    );
}

#[test]
fn calls_and_names() {
    assert_mended(
        "error",
        r#"
        ball(0.1, mass=1);  ->  ball(0.1, #{ mass: 1 });
        ball(mass=1, radius=0.1, color='red');  ->  ball(0.1, #{ mass: 1, color: "red" });
        vec(y=2, x=1, z=3);  ->  vec(1, 2, 3);
        fn f(x, y) { x } f(y=1, x=2);  ->  fn f(x, y) { x } f(2, 1);
        sphere(0.1);  ->  ball(0.1);
        sphere();  ->  ball(1);
        b = sphere(pos=vector(0,5,0), radius=0.5, color=color.red, make_trail=True)  ->  let b = ball(0.5, #{ position: vec(0,5,0), color: "red", trail: 200 })
        box(pos=vector(0,0,0), size=vector(4,0.1,3));  ->  box(4, 0.1, 3, #{ position: vec(0,0,0) });
        box(length=4, height=0.1, width=3);  ->  box(4, 0.1, 3);
        ball(1, #{ vel: [1, 0] });  ->  ball(1, #{ speed: [1, 0] });
        print(mag(p));  ->  print(length(p));
        print(p.mag);  ->  print(p.length);
        print(p.norm() * mag2(p));  ->  print(p.unit() * dot(p, p));
        print(abs(p));  ->  print(length(p));
        a.vel = [1, 0];  ->  a.speed = [1, 0];
        a.pos = a.pos + a.vel * p.mag2;  ->  a.position = a.position + a.speed * p.length**2;
        a.color = red;  ->  a.color = "red";
        key('a');  ->  key("a");
        ball(#{ radius: 2, mass: 1 });  ->  ball(2, #{ mass: 1 });
        print(a.y);  ->  print(a.position.y);
        print("v =", v);  ->  print(`v = ${v}`);
        print("n", n + 1, "m", end="");  ->  print(`n ${n + 1} m`);
        console.log("v =", v.toFixed(2));  ->  print(`v = ${fixed(v, 2)}`);
        a.visible = True;  ->  a.visible = true;
        let k = null;  ->  let k = ();
        print(Math.sin(Math.PI) + math.log(math.e) + np.ceil(pi));  ->  print(sin(PI) + ln(exp(1)) + ceiling(PI));
        print(random.uniform(0, 1));  ->  print(random(0, 1));
        print(round(v, 1) + str(n));  ->  print(fixed(v, 1) + to_string(n));
        print(max(1, v, n));  ->  print(max(max(1, v), n));
        list.append(4);  ->  list.push(4);
        print(list.length);  ->  print(list.len());
        help(ball)  ->  help ball
        "#,
    );
}

#[test]
fn slips_without_a_rewrite_get_advice() {
    let table = [
        ("from vpython import *", "leave this line out"),
        ("import numpy as np", "leave this line out"),
        ("Web VPython 3.2", "leave this line out"),
        ("class Ball:", "Rhai has no classes"),
        ("let [x, y] = list;", "let a = pair[0];"),
        ("x, y = 1, 2", "a statement of its own"),
        ("fn f(x, y = 1) { x }", "a parameter has no default"),
        ("fn F2() { global n; }", "top-level variables"),
        ("loop { rate(100); }", "`fn F2() { … }`"),
        ("scene.background = 1;", "`background(\"white\")`"),
        ("dt = 0.01;", "write `dt(0.01)`, or `let dt = 0.01`"),
        ("let height = 1; hieght = 2;", "did you mean `height`?"),
        ("if true { let k = 1; } print(k);", "declare it with `let` before that block"),
        ("fn F2() { t = t + dt; } run(1);", "`let t = 0;`"),
        ("run(frames=10);", "arguments have no names; write `run(n)`"),
        ("print(n ** -1);", "`pow(x, y)`"),
        ("print(list[v]);", "`to_int(x)`"),
        ("let d = {}; d.k = 1;", "an empty map is `#{}`"),
        ("if n { }", "`n != 0`"),
        ("print(p**2);", "`dot(v, v)`"),
        ("fit(|q| [2 * q.K - 1, q.K], #{ k: 1 });", "`q.K` has no value, so check the spelling"),
        ("let cells = [1.0, ()]; print(v - cells[1]);", "`cells[1]` has no value, as an empty cell"),
        ("let ts = #{ T: [1] }[\"t\"]; fit(|q| { for t in ts { } [q.k] }, #{ k: 1 });", "`ts` has no value"),
        ("let d = #{ g: 1 }; print(sqrt(d.G));", "`d.G` has no value"),
        (
            "particles([[0, 0, 0], [1, 0, 0]], #{ mass: 1 }); field(#{ pair: |a, b| b.postion - a.position }); yes dynamic; run(1);",
            "`b.postion` has no value",
        ),
        ("print(\"%f\" % v);", "between backticks"),
        ("let zeros = [0] * 10;", "`list.pad(10, 0)`"),
        ("print(sqrt(list));", "`list.map(|x| …)`"),
        ("run(1s);", "counts frames"),
        ("slider(\"L\", 0, 2);", "`param("),
        ("for i in 0..v { }", "`to_int(x)`"),
        ("let d = {}; d[\"k\"] = 1;", "an empty map is `#{}`"),
    ];
    for (slip, advice) in table {
        Scratch::default().eval(&format!("{SET_UP}{slip}"), &[]).ends_with(1, advice);
    }
}

#[test]
fn a_misnamed_callback_is_pointed_out_unless_something_calls_it() {
    let scratch = Scratch::default();
    scratch.write("unused.rhai", "fn f3() { print(1); }\nrun(1);");
    scratch.run(&["unused.rhai"]).ends_with(0, "nothing calls `f3`; simrun would if it were named `F3`");
    scratch.write("parts.rhai", "fn draw() { }");
    scratch
        .write("used.rhai", "import \"parts\" as parts; fn update() { parts::draw(); } fn F2() { update(); } run(1);");
    scratch.run(&["used.rhai"]).succeeds();
}

#[test]
fn slips_are_found_over_several_lines_and_in_modules() {
    let scratch = Scratch::default();
    scratch
        .eval("ball(\n  0.1,\n  mass=1,\n  bounce=0.5\n);", &[])
        .ends_with(1, "ball(0.1, #{ mass: 1, bounce: 0.5 });");
    scratch.eval("ball(0.1, {\n  mass: 1\n});", &[]).ends_with(1, "write `ball(0.1, #{`");
    scratch.eval("let half = 7 // 2;\nprint(half);", &[]).ends_with(1, "write `let half = div(7, 2);`");
    scratch.eval("b = sphere()\nb.mass = 1", &[]).ends_with(1, "write `let b = ball(1);`");
    scratch.eval("\"\"\"\nA falling ball.\n\"\"\"\nball(1);", &[]).ends_with(1, "write `/* A falling ball. */`");
    scratch.write("paint.rhai", "fn red() { 'red' }");
    scratch.eval("import \"paint\" as paint;", &[]).ends_with(1, "paint.rhai:1:12: a text goes in double quotes");
    scratch.write("light.rhai", "export const C = 3*10^8;");
    scratch.eval("import \"light\" as light;", &[]).ends_with(0, "warning: light.rhai:1:18: `^` is the exclusive or");
}

#[test]
fn a_slip_may_be_the_first_token() {
    for (code, message) in [("b = 1", "write `let b = 1`"), ("(True)", "write `(true)`"), ("True", "write `true`")] {
        Scratch::default().eval(code, &[]).ends_with(1, message);
    }
}

#[test]
fn a_name_of_the_users_own_is_not_rewritten() {
    let code = "fn mag(x) { x } let pi = 3; print('is ', mag(pi));";
    Scratch::default().eval(code, &[]).ends_with(1, "print(`is  ${mag(pi)}`);");
    Scratch::default().eval("fn mag(x) { x } mag(1, 2);", &[]).ends_with(1, "`mag(x)` does not take 2 arguments");
}

#[test]
fn valid_code_that_misleads_keeps_its_value_and_warns() {
    assert_mended(
        "warning",
        "
        print(-v**2);  ->  print(-(v**2));
        print(exp(-p.x ** 2 / 2));  ->  print(exp(-(p.x ** 2) / 2));
        print(1 + -3**2);  ->  print(1 + -(3**2));
        print(-mass vol(a)**2);  ->  print(-(mass vol(a)**2));
        print(3*10^8);  ->  print(3e8);
        print(1.0 / (10 ^ 3));  ->  print(1.0 / (1e3));
        print(n^2 + 2^n);  ->  print(n**2 + 2**n);
        a.color = rgb(255, 128, 0);  ->  a.color = rgb(255, 128, 0) / 255;
        print(0 < v + 1 <= 5);  ->  print(0 < v + 1 && v + 1 <= 5);
        ",
    );
    let code = "let v = 3; print(-v**2);\nprint(3*10^8);";
    let outcome = Scratch::default().eval(code, &[]);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.lines().count()), ("9\n22\n", 2));
    assert_eq!(Scratch::default().eval(code, &["--check"]).stderr, outcome.stderr);
    assert_eq!(Scratch::default().eval(code, &["--quiet"]).succeeds(), "9\n22\n");
}

#[test]
fn code_that_means_what_it_says_gets_no_warning() {
    let lines = [
        "print(1 - v**2); print((-v)**2); print(-(v**2)); print(-v**3); print(2.0**-v); print(n -3**2);",
        "print(n ^ n); print(n ^ 1); print(5 ^ 3); print(n ^ 255); print(true ^ false); print(\"x^2\"); // 10^8",
        "print((n >> 1) ^ 2);",
        "print(n ^ 0x2);",
        "print(rgb(255, 0, 0) / 255); print(rgb(100, 0, 0));",
        "print(0 < n && n < 9); print([n < 1, n > 2]); print(n < 1 == n > 2);",
        "let sea = fluid(#{ size: [4, 4] }); sea.surface = image(8, 8); fluid(#{ level: 2 });",
    ];
    for line in lines {
        Scratch::default().eval(&format!("{SET_UP}{line}"), &[]).succeeds();
    }
}

#[test]
fn a_fluid_with_a_size_and_no_surface_warns_once() {
    let frames = "cube(1, #{ mass: 1 }); yes dynamic; run(2); run(2);";
    for made in ["fluid(#{ size: [10, 10] });", "fluid(#{ height: 3 });", "let sea = fluid(); sea.size = [2, 2];"] {
        for code in [made.to_string(), format!("{made} {frames}")] {
            let outcome = Scratch::default().eval(&code, &[]);
            outcome.ends_with(0, "do nothing without a `surface`");
            assert_eq!(outcome.stderr.lines().count(), 1, "{code}");
        }
    }
}

#[test]
fn the_names_that_rhai_gives_to_closures_are_never_shown() {
    let caught = "let f = |x| x * \"a\"; try { f.call(1) } catch (error)";
    let outcome = Scratch::default().eval(&format!("{caught} {{ print(error); throw error; }}"), &[]);
    outcome.ends_with(1, "had caught: function not found: * (integer, string)\n");
    assert!(outcome.stdout.contains("\"function\": \"closure\""), "{}", outcome.stdout);
    Scratch::default().eval("let f = |x| x; f + 1", &[]).ends_with(1, "`+` does not work on (closure, integer)");
}

/// Valid code must neither warn, nor be taken for a slip when there is a real error beside it.
#[test]
fn no_slip_is_found_in_the_scenes_of_the_repository() {
    let scratch = Scratch::default();
    for path in ["scripts", "stdlib"].iter().flat_map(|folder| files_with_extension(&in_repository(folder), "rhai")) {
        let text = std::fs::read_to_string(&path).unwrap();
        scratch.write("scene.rhai", &text);
        scratch.run(&["--check", "scene.rhai"]).succeeds();
        // The search covers the line of the error, so the whole scene is put on that line.
        let lines: Vec<&str> = text.lines().filter_map(|line| line.split("//").next()).collect();
        scratch.write("scene.rhai", lines.join(" ") + "; let = 1;");
        scratch.run(&["--check", "scene.rhai"]).ends_with(1, "expected name of a variable");
    }
}
