// Mutual gravity and pair closures, among rigid volumes and particles together.
import "../modules/expect" as expect;

// The figure-eight orbit of three equal masses closes after 6.3259 s (Chenciner and Montgomery 2000).
let start = vec(0.97000436, -0.24308753, 0);
let fast = vec(-0.93240737, -0.86473146, 0);
let a = ball(0.01, #{ mass: 1, position: start, speed: -fast / 2 });
let two = particles([-start, [0, 0, 0]], #{ mass: 2 });
speed vertex(0) vol(two) = -fast / 2;
speed vertex(1) vol(two) = fast;
let pull = field(#{ mutual: 1 });
let total = energy() + pull.energy;
assert_near(total, -1.28714, 1e-5);
yes dynamic; dynamic(4);
run(380);
assert_near(a.position, start - fast / 2 * (380 / 60.0 - 6.32591), 1e-3);
assert_near(energy() + pull.energy, total, 1e-6);
assert_near(momentum(), [0, 0, 0], 1e-12);

// Bodies that collide while they attract each other keep their momentum, and a snapshot replays them.
reset();
let balls = [];
for n in 0..40 {
    let at = vec(n % 4, div(n, 4) % 4, div(n, 16)) + vec(random(), random(), random()) * 0.3;
    balls.push(ball(0.2, #{ mass: 1 + n % 3, bounce: 1, friction: 0, position: at }));
}
field(#{ mutual: 0.5 });
yes dynamic; yes collision;
run(40);
let saved = snapshot();
run(40);
assert_near(momentum(), [0, 0, 0], 1e-4);
let reached = balls.map(|it| it.position);
restore(saved);
run(40);
assert(balls.map(|it| it.position) == reached);

// The energy of a softened central field is that whose slope gives its force.
for law in [2, 1, -1] {
    reset();
    ball(0.01, #{ mass: 2, position: [1, 0, 0], speed: [0, 0.3, 0] });
    let well = field(#{ center: [0, 0, 0], strength: 1.5, law: law, softening: 0.3 });
    let total = energy() + well.energy;
    yes dynamic; dynamic(8);
    run(150);
    assert_near(energy() + well.energy, total, 1e-4);
}

// A pair closure acts only within its range, sees all four properties, and gives the same compiled or not.
fn kicks(closure, count) {
    reset();
    let points = [];
    for n in 0..count { points.push([n, 0, 0]); }
    let row = particles(points, #{ mass: 2 * count, charge: 3 * count, speed: [0, 0, 1] });
    field(#{ pair: closure, range: 2.5 });
    yes dynamic; dynamic(1);
    run(1);
    acc vertex(0..count) vol(row)
}
let compiled = |a, b| vec(b.position.x - a.position.x, b.mass * a.charge, b.speed.z);
let interpreted = |a, b| { random(); compiled.call(a, b) };
let found = kicks(compiled, 30);
assert_near(found[0], [1.5, 6, 1], 1e-9);
assert_near(found[15], [0, 12, 2], 1e-9);
assert(found == kicks(interpreted, 30));

expect::error(|| kicks(|a, b| "push", 30), "expected a finite force");
expect::error(|| kicks(|a| a.position, 30), "|a, b|");
expect::error(|| field(#{ pair: 3 }), "a closure |a, b|");
