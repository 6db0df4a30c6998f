// `fit` agrees with closed forms, leaves the world as it was, and says why it does not converge.
fn error_of(action) { let message = "no error"; try { action.call(); } catch (error) { message = `${error}`; } message }

// Linear regression gives the slope Sxy / Sxx, with the standard error s / √Sxx.
let xs = [1, 2, 3, 4, 5];
let ys = [2.1, 3.9, 6.2, 7.8, 10.1];
let straight = fit(|p| xs.map(|x, i| p.a + p.b * x - ys[i]), #{ a: 0, b: 0 });
let s = sqrt(0.107 / 3);
assert_near([straight.values.a, straight.values.b, straight.rms], [0.05, 1.99, sqrt(0.107 / 5)], 1e-8);
assert_near([straight.errors.a, straight.errors.b], [s * sqrt(1.1), s / sqrt(10)], 1e-8);

// Rosenbrock's valley, parameters of very different sizes, a best value of 0, vectors, and bounds.
let valley = fit(|p| [10 * (p.y - p.x * p.x), 1 - p.x], #{ x: -1.2, y: 1 });
assert_near([valley.values.x, valley.values.y], [1, 1], 1e-7);
assert(valley.errors.x == INF);
let decay = fit(|p| xs.map(|x| p.n * exp(-x * 1e-9 / p.tau) - 6e23 * exp(-x / 2.0)), #{ n: 1e23, tau: 1e-9 }).values;
assert_near([decay.n / 6e23, decay.tau / 2e-9], [1, 1], 1e-7);
assert_near(fit(|p| [p.a - 1, p.a + 1], #{ a: 3 }).errors.a, 1, 1e-6);
assert_near(fit(|p| [vec(p.a, p.a, p.a) - vec(1, 2, 6)], #{ a: 0 }).values.a, 3, 1e-8);
assert(fit(|p| [p.a + 1, p.a + 2], #{ a: 3 }, #{ min: #{ a: 0 } }).values.a == 0);

// A step to a value that the closure refuses is taken back.
assert_near(fit(|p| [ln(ball(1, #{ mass: p.m }).mass) + 5], #{ m: 10 }).values.m, exp(-5), 1e-9);

// Each call starts from the same world, ids and random numbers, and runs all callbacks.
let puck = ball(0.1, #{ mass: 2 });
let pushed = 0;
fn F1() { pushed += 1; }
yes dynamic;
run(3);
let launch = fit(|p| {
    assert(simulating && frame == 3 && ball(1, #{ position: [0, 9, 0] }).id == 2);
    puck.speed = [p.v + random(), 0, 0];
    interaction(30);
    run(20, #{ skip: 10 });
    [puck.position.x - 4]
}, #{ v: 1 });
assert_near(launch.values.v + random(), 4, 1e-7);
assert(frame == 3 && puck.position.x == 0 && volumes().len() == 1 && !simulating && pushed > 63);

// Friction is solved in single precision. A block that starts at v slides v·t − μ·g·t² / 2.
let sliding = fit(|p| {
    reset(); gravity(10); ground(#{ friction: p.mu }); yes collision; yes dynamic;
    let block = box(1, 0.2, 1, #{ mass: 1, position: [0, 0.1, 0], speed: [5, 0, 0], friction: p.mu });
    [0.25, 0.5, 0.75, 1.0].map(|t| { run(15); block.position.x - (5 * t - 1.5 * t * t) })
}, #{ mu: 0.1 });
assert_near(sliding.values.mu, 0.3, 0.005);

let in_frame = ();
interaction func(3) = || { in_frame = fit(|p| [p.a - frame], #{ a: 0 }).values.a; };
run(1);
assert_near(in_frame, 3, 1e-9);

for attempt in [
    [|| fit(|p| [p.a - 1, p.a - 2], #{ a: 0, b: 1 }), "`b` has no effect"],
    [|| fit(|p| xs.map(|x, i| p.a * p.b * x + p.c - ys[i]), #{ a: 1, b: 3, c: 0 }), "cannot tell `a` and `b` apart"],
    [|| fit(|p| [10 * (p.y - p.x * p.x), 1 - p.x], #{ x: -1.2, y: 1 }, #{ iterations: 2 }), "after 2 iterations"],
    [|| fit(|p| { if p.a < 1 { throw "too small"; } [p.a, p.a] }, #{ a: 3 }), "too small"],
    [|| fit(|p| [abs(p.a) + 1, 1], #{ a: 3 }), "smoothly"],
    [|| fit(|p| [sqrt(p.a)], #{ a: -1 }), "residual 0 of `fit` is NaN at a = -1"],
    [|| fit(|p| if p.a == 1 { [1] } else { [1, 2] }, #{ a: 1 }), "equally many"],
    [|| fit(|p| [p.a], #{ a: 1, b: 1 }), "got 1 for 2"],
    [|| fit(|p| p.a, #{ a: 1 }), "expected an array"],
    [|| fit(|p| [p.a], #{ a: 1 }, #{ max: #{ a: 0 } }), "between two different bounds"],
    [|| fit(|| [1], #{ a: 1 }), "must take one parameter"],
] {
    let message = error_of(attempt[0]);
    assert(attempt[1] in message && !simulating, message);
}
