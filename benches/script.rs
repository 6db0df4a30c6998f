//! Runs plain Rhai programs in simrun and in a plain Rhai engine, and prints the ratio of their times:
//! `cargo bench --bench script`. Both use the allocator of the command.

use simrun::Interpreter;
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: usize = 15;

/// Each program gives an integer, on which the two must agree.
const PROGRAMS: [(&str, &str); 12] = [
    ("counting", "let sum = 0; for i in 0..300000 { sum += i; } sum"),
    (
        "branches",
        "let steps = 0;
         for start in 1..1000 {
             let n = start;
             while n != 1 { if n % 2 == 0 { n = n / 2; } else { n = 3 * n + 1; } steps += 1; }
         }
         steps",
    ),
    (
        "floats",
        "let x = 1.0; let v = 0.0;
         for i in 0..50000 { let a = -4.0 * x - 0.1 * v + sqrt(abs(x)); v += a * 0.01; x += v * 0.01; }
         (x * 1e6).to_int()",
    ),
    ("recursion", "fn fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } } fib(23)"),
    (
        "calls",
        "fn twice(x) { let y = x; y + x } fn pick(a, b) { if a > b { return a; } b }
         let sum = 0; for i in 0..40000 { sum += pick(twice(i), 500); } sum",
    ),
    (
        "closures",
        "let list = []; for i in 0..20000 { list.push(i); }
         let k = 3; list.map(|x| x * k).filter(|x| x % 2 == 0).reduce(|sum, x| sum + x, 0)",
    ),
    (
        "array items",
        "let sieve = []; sieve.pad(60000, true); let count = 0;
         for p in 2..sieve.len() { if sieve[p] { count += 1; let i = 2 * p; while i < 60000 { sieve[i] = false; i += p; } } }
         count",
    ),
    (
        "array methods",
        "let stack = []; let count = 0;
         for i in 0..40000 { stack.push([i, i]); stack.push(i); stack.pop(); count += stack.pop().len(); }
         count",
    ),
    (
        "map fields",
        "let p = #{ x: 0, y: 0, step: #{ x: 1, y: 2 } };
         for i in 0..60000 { p.x += p.step.x; p.y = p.y + p.step.y; }
         p.x + p.y",
    ),
    (
        "map keys",
        r#"let counts = #{};
           for i in 0..30000 { let key = "k" + i % 100; if key in counts { counts[key] += 1; } else { counts[key] = 1; } }
           counts.len()"#,
    ),
    (
        "building text",
        r#"let length = 0;
           for i in 0..20000 { let text = `item ${i}`; let tail = "!"; text += tail; text += ".";
                               length += text.to_upper().len(); }
           length"#,
    ),
    (
        "scanning text",
        r#"let text = ""; text.pad(500, "the quick brown fox "); let count = 0; let last = 'a';
           for i in 0..100 {
               for letter in text { if letter == ' ' && letter != last { count += 1; } last = letter; }
               for word in text.split(" ") { if word == "fox" || word.starts_with("q") { count += 1; } }
           }
           count"#,
    ),
];

/// Returns the result, and lowers `best` to the milliseconds that it took.
fn timed(best: &mut f64, work: impl FnOnce() -> String) -> String {
    let start = Instant::now();
    let result = work();
    *best = best.min(start.elapsed().as_secs_f64() * 1e3);
    result
}

fn main() {
    let engine = rhai::Engine::new();
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, code) in PROGRAMS.into_iter().filter(|(name, _)| name.contains(&wanted)) {
        let (mut ours, mut plain) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            let mut simrun = Interpreter::new();
            let result = timed(&mut ours, || simrun.eval(code).unwrap().unwrap());
            assert_eq!(result, timed(&mut plain, || engine.eval::<i64>(code).unwrap().to_string()), "{name}");
        }
        println!("{name}: {ours:.1} ms against {plain:.1} ms, {:.2} times as long", ours / plain);
    }
}
